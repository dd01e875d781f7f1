//! The command line, which is that of `fuel-sim run`, and the files that it names.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, Context, Result};
use fuel_vm::checked_transaction::Ready;
use fuel_vm::interpreter::InterpreterParams;
use fuel_vm::prelude::*;
use fuel_vm::storage::BlobData;
use serde::{de::DeserializeOwned, Deserialize};

use crate::machine::Vm;

#[derive(clap::Parser)]
#[command(about)]
pub struct Options {
    /// A script transaction, as JSON
    #[arg(long, required_unless_present = "script", conflicts_with = "script")]
    tx: Option<PathBuf>,
    /// The bytecode of a script
    #[arg(long)]
    script: Option<PathBuf>,
    /// Contracts and blobs, as in fuel-core's state_config.json
    #[arg(long)]
    state: Option<PathBuf>,
    /// Gas costs and limits, as in fuel-core's chain_config.json
    #[arg(long)]
    chain: Option<PathBuf>,
    /// The byte offset of a unit test to enter
    #[arg(long)]
    pub entry: Option<u64>,
    /// Where to wait for a debugger
    #[arg(long, default_value = "127.0.0.1:0")]
    pub listen: String,
}

#[derive(Deserialize)]
struct Chain {
    consensus_parameters: ConsensusParameters,
}

#[derive(Deserialize)]
struct Hex(#[serde(with = "hex")] Vec<u8>);

#[derive(Default, Deserialize)]
struct State {
    contracts: Vec<DeployedContract>,
    blobs: Vec<DeployedBlob>,
}

#[derive(Deserialize)]
struct DeployedContract {
    contract_id: ContractId,
    code: Hex,
    states: Vec<Slot>,
    balances: Vec<Balance>,
}

#[derive(Deserialize)]
struct Slot {
    key: Bytes32,
    value: Hex,
}

#[derive(Deserialize)]
struct Balance {
    asset_id: AssetId,
    amount: Word,
}

#[derive(Deserialize)]
struct DeployedBlob {
    blob_id: BlobId,
    payload: Hex,
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn read_json<T: DeserializeOwned>(path: &Option<PathBuf>) -> Result<Option<T>> {
    let Some(path) = path else { return Ok(None) };
    serde_json::from_slice(&read(path)?).with_context(|| format!("cannot parse {}", path.display()))
}

fn transaction(options: &Options, params: &ConsensusParameters) -> Result<Script> {
    match (read_json(&options.tx)?, &options.script) {
        (Some(Transaction::Script(script)), _) => Ok(script),
        (None, Some(path)) => Ok(TransactionBuilder::script(read(path)?, Vec::new())
            .script_gas_limit(params.tx_params().max_gas_per_tx() / 10 * 9)
            .add_fee_input()
            .finalize()),
        _ => bail!("the transaction is not a script"),
    }
}

fn storage(state: State) -> Result<MemoryStorage> {
    use fuel_vm::storage::ContractsAssetsStorage;
    let mut storage = MemoryStorage::default();
    for DeployedContract { contract_id: id, code, states, balances } in state.contracts {
        storage.storage_contract_insert(&id, &code.0)?;
        for slot in states {
            storage.contract_state_insert(&id, &slot.key, &slot.value.0)?;
        }
        for balance in balances {
            storage.contract_asset_id_balance_insert(&id, &balance.asset_id, balance.amount)?;
        }
    }
    for blob in state.blobs {
        storage.storage_as_mut::<BlobData>().insert(&blob.blob_id, &blob.payload.0)?;
    }
    Ok(storage)
}

pub fn load(options: &Options) -> Result<(Vm, Ready<Script>)> {
    let chain: Option<Chain> = read_json(&options.chain)?;
    let params = chain.map_or_else(ConsensusParameters::standard, |c| c.consensus_parameters);
    let storage = storage(read_json(&options.state)?.unwrap_or_default())?;
    let ready = transaction(options, &params)?
        .into_checked_basic(storage.block_height()?, &params)
        .and_then(|tx| tx.into_ready(0, params.gas_costs(), params.fee_params(), None))
        .map_err(|error| anyhow!("invalid transaction: {error:?}"))?;
    let vm = Vm::with_storage(MemoryInstance::new(), storage, InterpreterParams::new(0, &params));
    Ok((vm, ready))
}
