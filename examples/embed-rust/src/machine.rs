//! fuel-vm, one instruction at a time, in the terms that the agent uses.

use std::ops::Range;

use anyhow::{anyhow, Context, Result};
use fuel_vm::checked_transaction::Ready;
use fuel_vm::error::SimpleResult;
use fuel_vm::fuel_asm::Instruction;
use fuel_vm::fuel_tx::field::Script as _;
use fuel_vm::fuel_types::canonical::Serialize;
use fuel_vm::interpreter::EcalHandler;
use fuel_vm::prelude::*;
use fuel_vm::storage::{BlobData, ContractsAssetsStorage};

use crate::sys::*;

pub type Vm = Interpreter<MemoryInstance, MemoryStorage, Script, Printer>;

/// Collects what `__dbg` writes.
#[derive(Clone, Default)]
pub struct Printer(Vec<u8>);

impl EcalHandler for Printer {
    fn ecal<M: Memory, S, Tx, V>(
        vm: &mut Interpreter<M, S, Tx, Self, V>,
        call: RegId,
        _descriptor: RegId,
        text: RegId,
        length: RegId,
    ) -> SimpleResult<()> {
        const WRITE: Word = 1000;
        let [call, text, length] = [call, text, length].map(|id| vm.registers()[id]);
        if call == WRITE {
            vm.ecal_state_mut().0 = vm.memory().read(text, length).unwrap_or_default().to_vec();
        }
        Ok(())
    }
}

/// What one instruction did.
#[derive(Default)]
pub struct Effects {
    pub receipts: Range<usize>,
    pub entered: Option<fueldbg_mapping>,
    pub printed: Vec<u8>,
}

#[derive(Clone)]
struct State {
    vm: Vm,
    count: u64,
    phase: fueldbg_phase,
    panic_reason: u32,
    mappings: Vec<fueldbg_mapping>,
    /// forc test leaves the prelude at the first address for the test at the second.
    detour: Option<(Word, Word)>,
}

pub struct Machine {
    start: State,
    now: State,
}

fn mapping(kind: u32, id: [u8; 32], addresses: Range<Word>, offset: Word) -> fueldbg_mapping {
    let (address, size) = (addresses.start as u32, (addresses.end - addresses.start) as u32);
    fueldbg_mapping { kind, id, address, size, offset: offset as u32 }
}

fn phase_of(state: ProgramState) -> fueldbg_phase {
    match state {
        ProgramState::RunProgram(_) => FUELDBG_READY,
        ProgramState::Revert(_) => FUELDBG_FAILED,
        _ => FUELDBG_SUCCEEDED,
    }
}

impl State {
    fn register(&self, id: RegId) -> Word {
        self.vm.registers()[id]
    }

    fn resume(&mut self) -> Result<()> {
        self.phase = phase_of(self.vm.resume().map_err(|error| anyhow!("{error:?}"))?);
        Ok(())
    }

    fn id_at(&self, address: Word) -> Option<[u8; 32]> {
        self.vm.memory().read_bytes(address).ok()
    }

    /// The code that the next instruction loads from a contract or a blob, but for its size.
    fn loading(&self) -> Option<(u32, [u8; 32], Word)> {
        let word: [u8; 4] = self.vm.memory().read_bytes(self.register(RegId::PC)).ok()?;
        let Ok(Instruction::LDC(load)) = Instruction::try_from(word) else { return None };
        let (id, offset, _length, mode) = load.unpack();
        let kinds = [FUELDBG_CODE_LOADED_CONTRACT, FUELDBG_CODE_LOADED_BLOB];
        let kind = *kinds.get(usize::from(mode.to_u8()))?;
        Some((kind, self.id_at(self.register(id))?, self.register(offset)))
    }

    fn execute(&mut self) -> Result<Effects> {
        let (frame, code_end) = (self.register(RegId::FP), self.register(RegId::SSP));
        let (loading, first_receipt) = (self.loading(), self.vm.receipts().len());
        self.resume()?;
        self.count += 1;
        let pc = self.register(RegId::PC);
        if let Some((_, test)) = self.detour.take_if(|d| d.0 == pc).filter(|d| d.1 != pc) {
            self.vm.registers_mut()[RegId::PC] = test;
            self.resume()?; // runs nothing, and stops at the new place
        }

        let (new_frame, new_end) = (self.register(RegId::FP), self.register(RegId::SSP));
        self.mappings.retain(|mapping| Word::from(mapping.address) < new_end);
        let entered = if new_frame > frame {
            let code = self.register(RegId::IS)..new_end;
            self.id_at(new_frame).map(|id| mapping(FUELDBG_CODE_CONTRACT, id, code, 0))
        } else {
            let loaded = loading.filter(|_| new_end > code_end);
            loaded.map(|(kind, id, offset)| mapping(kind, id, code_end..new_end, offset))
        };
        self.mappings.extend(entered);
        let printed = std::mem::take(&mut self.vm.ecal_state_mut().0);
        Ok(Effects { receipts: first_receipt..self.vm.receipts().len(), entered, printed })
    }
}

impl Machine {
    pub fn new((mut vm, tx): (Vm, Ready<Script>), entry: Option<Word>) -> Result<Self> {
        const PRELUDE_ENDS: [[u8; 4]; 2] = [[0x1a, 0xec, 0x50, 0x00], [0x5d, 0x40, 0x60, 0x49]];
        vm.set_single_stepping(true);
        let phase = phase_of(*vm.transact(tx).map_err(|error| anyhow!("{error:?}"))?.state());
        let (script, base) = (vm.transaction().script(), vm.registers()[RegId::IS]);
        let detour = entry.map(|entry| {
            let end = script.chunks(4).position(|word| PRELUDE_ENDS.iter().any(|end| end == word));
            end.map(|end| (base + 4 * end as Word, base + entry)).context("no test prelude")
        });
        let code = base..base + script.len() as Word;
        let mappings = vec![mapping(FUELDBG_CODE_SCRIPT, [0; 32], code, 0)];
        let start =
            State { vm, count: 0, phase, panic_reason: 0, mappings, detour: detour.transpose()? };
        Ok(Self { now: start.clone(), start })
    }

    /// The only checkpoint is the start. More of them would only make going back faster.
    pub fn restart(&mut self) {
        self.now = self.start.clone();
    }

    /// fuel-vm cannot stop before a failure, so that is found by running into it and going back.
    pub fn step(&mut self) -> Result<Effects> {
        let (count, was_ready) = (self.now.count, self.now.phase == FUELDBG_READY);
        let effects = self.now.execute()?;
        if self.now.phase != FUELDBG_FAILED || !was_ready {
            return Ok(effects);
        }
        let failure = match self.receipts() {
            [.., Receipt::Panic { reason, .. }, _] => (FUELDBG_PANICKING, *reason.reason() as u32),
            _ => (FUELDBG_REVERTING, 0),
        };
        self.restart();
        while self.now.count < count {
            self.now.execute()?;
        }
        (self.now.phase, self.now.panic_reason) = failure;
        Ok(Effects::default())
    }

    pub fn count(&self) -> u64 {
        self.now.count
    }

    pub fn is_over(&self) -> bool {
        self.now.phase >= FUELDBG_SUCCEEDED
    }

    pub fn receipts(&self) -> &[Receipt] {
        self.now.vm.receipts()
    }

    pub fn mappings(&self) -> &[fueldbg_mapping] {
        &self.now.mappings
    }

    /// Points into the machine, and so holds until the next step.
    pub fn moment(&self) -> fueldbg_moment {
        let pc = self.now.register(RegId::PC) as u32;
        let code = self.mappings().iter().find(|code| pc.wrapping_sub(code.address) < code.size);
        fueldbg_moment {
            count: self.now.count,
            code: code.map_or(std::ptr::null(), |code| code.id.as_ptr()),
            offset: code.map_or(0, |code| pc - code.address + code.offset),
            phase: self.now.phase,
            panic_reason: if self.is_over() { 0 } else { self.now.panic_reason },
            receipts: self.receipts().len() as u32,
        }
    }

    pub fn read(&self, access: &fueldbg_access, id: [u8; 32], key: [u8; 32]) -> Option<Vec<u8>> {
        let (vm, address, length) = (&self.now.vm, access.address as usize, access.length as usize);
        let storage: &MemoryStorage = vm.as_ref();
        match access.space {
            FUELDBG_SPACE_REGISTERS => {
                let all: Vec<u8> = vm.registers().iter().flat_map(|r| r.to_be_bytes()).collect();
                Some(all.get(address..address + length)?.to_vec())
            }
            FUELDBG_SPACE_MEMORY => Some(vm.memory().read(address, length).ok()?.to_vec()),
            FUELDBG_SPACE_STORAGE => {
                let value = InterpreterStorage::contract_state(storage, &id.into(), &key.into());
                Some(value.ok()??.as_ref().as_ref().to_vec())
            }
            FUELDBG_SPACE_BALANCE => {
                let amount = storage.contract_asset_id_balance(&id.into(), &key.into()).ok()?;
                Some(amount.unwrap_or(0).to_be_bytes().to_vec())
            }
            FUELDBG_SPACE_CODE if id == [0; 32] => Some(vm.transaction().script().to_vec()),
            FUELDBG_SPACE_CODE => match storage.storage_contract(&id.into()).ok()? {
                Some(contract) => Some(contract.as_ref().as_ref().to_vec()),
                None => {
                    Some(storage.storage_as_ref::<BlobData>().get(&id.into()).ok()??.0.to_vec())
                }
            },
            FUELDBG_SPACE_BLOCK => {
                let height = storage.block_height().ok()?;
                let time = storage.timestamp(height).ok()?;
                Some([u64::from(*height).to_be_bytes(), time.to_be_bytes()].concat())
            }
            _ => self.receipts().get(address).map(encode_receipt),
        }
    }
}

fn encode_receipt(receipt: &Receipt) -> Vec<u8> {
    let mut bytes = receipt.to_bytes();
    bytes.extend(receipt.data().unwrap_or_default());
    if let Receipt::Panic { reason, contract_id, .. } = receipt {
        bytes.push(*reason.reason() as u8);
        bytes.extend(contract_id.iter().flat_map(|id| **id));
    }
    bytes
}
