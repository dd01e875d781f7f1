//! What `fueldbg record` is tried on. The SDK starts a `fuel-core` for each test.

use fuels::core::codec::encode_fn_selector;
use fuels::prelude::*;
use fuels::programs::calls::CallHandler;
use fuels::types::Token;
use tokio::net::{TcpListener, TcpStream};

const RECORDED: &str = "../../../examples/recorded/vault";

/// By hand, since `abigen!` cannot spell the name of the package `vault-abi`.
struct Vault(ContractId, Wallet);

impl Vault {
    async fn call(&self, method: &str, account: u64, amount: u64) -> Result<u64> {
        let call: CallHandler<_, _, u64> = CallHandler::new_contract_call(
            self.0,
            self.1.clone(),
            encode_fn_selector(method),
            &[Token::U64(account), Token::U64(amount)],
            Default::default(),
            false,
            Default::default(),
        );
        Ok(call.call().await?.value)
    }
}

async fn deploy(wallet: Wallet) -> Result<Vault> {
    let storage = StorageConfiguration::default()
        .with_autoload(false)
        .add_slot_overrides_from_file(format!("{RECORDED}/storage_slots.json"))?;
    let configuration = LoadConfiguration::default().with_storage_configuration(storage);
    let deployed = Contract::load_from(format!("{RECORDED}/debug/program.bin"), configuration)?
        .deploy(&wallet, TxPolicies::default())
        .await?;
    Ok(Vault(deployed.contract_id, wallet))
}

async fn overdraw(wallet: Wallet, balance: u64) -> Result<()> {
    let vault = deploy(wallet).await?;
    assert_eq!(vault.call("deposit", 7, balance).await?, balance);
    assert!(vault.call("withdraw", 7, 1000).await.is_err());
    Ok(())
}

mod withdrawals {
    use super::*;

    #[tokio::test]
    async fn take_a_fee() -> Result<()> {
        let vault = deploy(launch_provider_and_get_wallet().await?).await?;
        vault.call("deposit", 7, 1000).await?;
        assert_eq!(vault.call("withdraw", 7, 400).await?, 590);
        Ok(())
    }

    #[tokio::test]
    async fn need_funds() -> Result<()> {
        overdraw(launch_provider_and_get_wallet().await?, 11).await
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn need_funds_on_many_threads() -> Result<()> {
        overdraw(launch_provider_and_get_wallet().await?, 12).await
    }

    /// As with `fuel-core-lib`, the node answers only while the test's thread is free.
    #[tokio::test]
    async fn need_funds_on_the_nodes_thread() -> Result<()> {
        let mut wallet = launch_provider_and_get_wallet().await?;
        let node = wallet.provider().clone();
        let address = node.url().split('/').nth(2).unwrap().to_owned();
        let front = TcpListener::bind("127.0.0.1:0").await?;
        let url = front.local_addr()?.to_string();
        tokio::spawn(async move {
            while let Ok((mut client, _)) = front.accept().await {
                // A duplicate, so that only the test's own connection counts as one to a node.
                let direct = std::net::TcpStream::connect(&address)
                    .unwrap()
                    .try_clone()
                    .unwrap();
                direct.set_nonblocking(true).unwrap();
                let mut node = TcpStream::from_std(direct).unwrap();
                tokio::spawn(
                    async move { tokio::io::copy_bidirectional(&mut client, &mut node).await },
                );
            }
        });
        wallet.set_provider(Provider::connect(url).await?);
        overdraw(wallet, 13).await
    }
}
