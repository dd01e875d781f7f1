// What `fueldbg record` is tried on. The SDK starts a `fuel-core` for each test.
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout } from "node:timers/promises";
import { ContractFactory, Predicate, defaultSnapshotConfigs } from "fuels";
import { launchTestNode } from "fuels/test-utils";
import { describe, expect, onTestFinished, test } from "vitest";

const read = (path) => readFileSync(`${process.env.RECORDED}/${path}`);
const json = (path) => JSON.parse(read(path));

const port = process.env.NODE_PORT ?? "0";
const prices = process.env.GAS_COSTS && { V4: undefined, ...JSON.parse(process.env.GAS_COSTS) };

const isListening = () =>
  new Promise((resolve) => {
    const probe = connect(port, "127.0.0.1", () => resolve(probe.destroy()));
    probe.on("error", () => resolve(false));
  });

async function launch() {
  // The SDK does not wait for the end of the last test's node.
  while (port !== "0" && (await isListening())) await setTimeout(10);
  const [version] = Object.keys(defaultSnapshotConfigs.chainConfig.consensus_parameters);
  const chainConfig = { consensus_parameters: { [version]: prices ? { gas_costs: prices } : {} } };
  const { wallets, cleanup } = await launchTestNode({
    nodeOptions: { port, snapshotConfig: { chainConfig } },
  });
  onTestFinished(cleanup);
  return wallets[0];
}

async function deploy() {
  const factory = new ContractFactory(read("vault/debug/program.bin"), json("vault/debug/abi.json"), await launch());
  const deployment = await factory.deploy({ storageSlots: json("vault/storage_slots.json") });
  return (await deployment.waitForResult()).contract.functions;
}

async function call(invocation) {
  const { value } = await (await invocation.call()).waitForResult();
  return value.toNumber();
}

describe("withdrawals", () => {
  test("take a fee", async () => {
    const vault = await deploy();
    await call(vault.deposit(7, 1000));
    expect(await call(vault.withdraw(7, 400))).toBe(590);
  });

  test("need funds", async () => {
    const vault = await deploy();
    await call(vault.deposit(7, 11));
    await expect(call(vault.withdraw(7, 1000))).rejects.toThrow(/revert/);
  });
});

test("the gate stays shut", async () => {
  const wallet = await launch();
  const gate = new Predicate({
    bytecode: read("gate/debug/program.bin"),
    abi: json("gate/debug/abi.json"),
    provider: wallet.provider,
    data: [4242, { tier: 2, amount: 1001 }],
  });
  await (await wallet.transfer(gate.address, 1_000_000)).waitForResult();
  await expect(gate.transfer(wallet.address, 5)).rejects.toThrow(/Predicate/);
});
