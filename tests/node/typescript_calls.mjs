// Calls of each kind through the TypeScript SDK, for tests of what a recording makes of them.
//
//     node typescript_calls.mjs URL RECORDED SCENE
import { readFileSync } from "node:fs";
import { Contract, ContractFactory, Predicate, Provider, Wallet, ZeroBytes32 } from "fuels";

const [url, recorded, scene] = process.argv.slice(2);
const read = (path) => readFileSync(`${recorded}/${path}`);
const json = (path) => JSON.parse(read(path));
const provider = Provider.create ? await Provider.create(url) : new Provider(url); // the first up to 0.97
const wallet = Wallet.fromPrivateKey(process.env.PRIVATE_KEY, provider);

const factory = (name) => new ContractFactory(read(`${name}/debug/program.bin`), json(`${name}/debug/abi.json`), wallet);
const options = (name) => ({ salt: ZeroBytes32, storageSlots: json(`${name}/storage_slots.json`) });
const deploy = async (name, how = "deployAsCreateTx") =>
  (await (await factory(name)[how](options(name))).waitForResult()).contract;
const deployed = (name) =>
  new Contract(factory(name).createTransactionRequest(options(name)).contractId, json(`${name}/debug/abi.json`), wallet);
const call = async (invocation) => (await invocation.call()).waitForResult();
const fails = (promise) => promise.then(() => Promise.reject(new Error("it did not fail")), () => {});

const scenes = {
  async calls() {
    const vault = (await deploy("vault")).functions;
    const router = (await deploy("router")).functions;
    await call(vault.deposit(1, 500));
    await vault.balance_of(1).get();
    await vault.balance_of(1).get();
    await vault.deposit(2, 7).simulate();
    await vault.deposit(2, 7).dryRun();
    await call(vault.deposit(2, 7));
    await fails(call(vault.withdraw(1, 900)));
    await fails(call(vault.withdraw(1, 900)));
    await fails(call(vault.withdraw(1, 800)));
    await provider.produceBlocks(20);
    // The vault is not among the inputs at first. Older SDKs then cannot decode its logs.
    await call(router.transfer(1, 2, 100)).catch((error) => error.code === "log-type-not-found" || Promise.reject(error));
    await fails(call(router.transfer(1, 2, 900)));
    await call(vault.deposit(1, 1));
  },

  // A transaction that is funded early fails in its block, and a second copy of it is refused.
  async late() {
    const vault = (await deploy("vault")).functions;
    await call(vault.deposit(1, 500));
    const other = Wallet.generate({ provider });
    await (await wallet.transfer(other.address, 1_000_000)).waitForResult();
    const early = new Contract(deployed("vault").id, json("vault/debug/abi.json"), other);
    const request = await early.functions.withdraw(1, 400).fundWithRequiredCoins();
    await provider.dryRunMultipleTransactions(
      [await vault.withdraw(1, 300).fundWithRequiredCoins(), request],
      { utxoValidation: false, estimateTxDependencies: false },
    );
    await call(vault.withdraw(1, 200));
    const send = async () => (await other.sendTransaction(request, { estimateTxDependencies: false })).waitForResult();
    await fails(send());
    await fails(send());
  },

  async predicates() {
    const gate = (amount) =>
      new Predicate({
        bytecode: read("gate/debug/program.bin"),
        abi: json("gate/debug/abi.json"),
        provider,
        data: [4242, { tier: 2, amount }],
      });
    await (await wallet.transfer(gate(0).address, 1_000_000)).waitForResult();
    await (await gate(500).transfer(wallet.address, 5)).waitForResult();
    await fails(gate(1001).transfer(wallet.address, 5).then((sent) => sent.waitForResult()));
  },

  async blobs() {
    const vault = (await deploy("vault", "deployAsBlobTx")).functions;
    await call(vault.deposit(1, 500));
    await fails(call(vault.withdraw(1, 900)));
  },

  // What others have done to a node, before and beside the next scene.
  async deploy() {
    await call((await deploy("vault")).functions.deposit(1, 500));
  },
  async age() {
    await provider.produceBlocks(100);
  },
  async use() {
    const vault = deployed("vault").functions;
    await call(vault.deposit(1, 10));
    await fails(call(vault.withdraw(1, 9000)));
  },

  async crowd() {
    const vault = await deploy("vault");
    const users = Array.from({ length: 8 }, () => Wallet.generate({ provider }));
    for (const user of users) await (await wallet.transfer(user.address, 10_000_000)).waitForResult();
    await Promise.all(
      users.map(async (user) => {
        const { functions } = new Contract(vault.id, vault.interface, user);
        for (let i = 0; i < 5; i++) {
          await call(functions.deposit(1, 10));
          await functions.balance_of(1).get();
        }
      }),
    );
  },
};
await scenes[scene]();
