//! Calls of each kind through the Rust SDK, for tests of what a recording makes of them.
//!
//!     cargo run --example calls URL RECORDED

use fuels::accounts::signers::private_key::PrivateKeySigner;
use fuels::core::codec::encode_fn_selector;
use fuels::prelude::*;
use fuels::programs::calls::CallHandler;
use fuels::types::Token;

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let key = std::env::var("PRIVATE_KEY").unwrap().parse().unwrap();
    let provider = Provider::connect(&arguments[1]).await?;
    let wallet = Wallet::new(PrivateKeySigner::new(key), provider);
    let recorded = format!("{}/vault", arguments[2]);
    let storage = StorageConfiguration::default()
        .with_autoload(false)
        .add_slot_overrides_from_file(format!("{recorded}/storage_slots.json"))?;
    let configuration = LoadConfiguration::default().with_storage_configuration(storage);
    let vault = Contract::load_from(format!("{recorded}/debug/program.bin"), configuration)?
        .deploy(&wallet, TxPolicies::default())
        .await?
        .contract_id;
    let method = |name: &str, words: &[u64]| -> CallHandler<_, _, u64> {
        let words: Vec<Token> = words.iter().map(|&word| Token::U64(word)).collect();
        let selector = encode_fn_selector(name);
        let (logs, encoding) = Default::default();
        CallHandler::new_contract_call(vault, wallet.clone(), selector, &words, logs, false, encoding)
    };

    method("deposit", &[1, 500]).call().await?;
    for _ in 0..2 {
        method("balance_of", &[1]).simulate(Execution::state_read_only()).await?;
    }
    method("deposit", &[2, 7]).simulate(Execution::state_read_only()).await?;
    method("deposit", &[2, 7]).simulate(Execution::realistic()).await?;
    method("deposit", &[2, 7]).call().await?;
    method("deposit", &[3, 1])
        .with_variable_output_policy(VariableOutputPolicy::EstimateMinimum)
        .call()
        .await?;
    let sent = method("deposit", &[4, 1]).submit().await?;
    wallet.provider().await_transaction_commit::<ScriptTransaction>(sent.tx_id()).await?;
    for _ in 0..2 {
        assert!(method("withdraw", &[1, 900]).call().await.is_err());
    }
    Ok(())
}
