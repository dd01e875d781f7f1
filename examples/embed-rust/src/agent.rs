//! The calls into the C agent, and its callbacks. All the unsafe code is here.

use std::cell::RefCell;
use std::ffi::c_void;
use std::{ptr, slice};

use anyhow::{ensure, Result};
use fuel_vm::prelude::Receipt;

use crate::machine::{Effects, Machine};
use crate::sys::*;

const MEMORY_SIZE: usize = 4 << 20;
const MAX_REQUEST: u32 = 1 << 20;

/// This embedder has no watchpoints, writes or profile, so its greeting leaves them out.
const FEATURES: fueldbg_features = fueldbg_features {
    triggers: ((1 << FUELDBG_TRIGGER_COUNT) - 1)
        & !(1 << FUELDBG_ON_MEMORY_CHANGE | 1 << FUELDBG_ON_SLOT_CHANGE),
    readable: ((1 << FUELDBG_SPACE_COUNT) - 1) & !(1 << FUELDBG_SPACE_PROFILE),
    writable: 0,
    rewinds: 1,
};

/// What the callbacks get. The machine is never borrowed across a call into the agent.
struct Context<'a> {
    machine: &'a RefCell<Machine>,
    last_read: RefCell<Vec<u8>>,
}

/// One connection. The agent keeps pointers to it, so it lives in a box until `disconnect`.
#[derive(Default)]
pub struct Peer {
    state: RefCell<fueldbg_peer>,
    pub output: RefCell<Vec<u8>>,
}

pub struct Agent<'a> {
    raw: *mut fueldbg_agent,
    context: Box<Context<'a>>,
    _memory: Vec<u64>,
    _token: Vec<u8>,
}

unsafe extern "C" fn on_send(connection: *mut c_void, data: *const u8, size: usize) {
    let peer = &*connection.cast::<Peer>();
    peer.output.borrow_mut().extend(slice::from_raw_parts(data, size));
}

unsafe extern "C" fn on_read(
    context: *mut c_void,
    access: *const fueldbg_access,
    data: *mut fueldbg_bytes,
) -> u32 {
    let (context, access) = (&*context.cast::<Context>(), &*access);
    let [id, key] = [access.id, access.key].map(|id| id.cast::<[u8; 32]>().as_ref().copied());
    let machine = context.machine.borrow();
    let Some(bytes) = machine.read(access, id.unwrap_or_default(), key.unwrap_or_default()) else {
        return FUELDBG_ABSENT;
    };
    *data = fueldbg_bytes { data: bytes.as_ptr(), size: bytes.len() };
    context.last_read.replace(bytes);
    FUELDBG_OK
}

unsafe extern "C" fn on_mapping(context: *mut c_void, index: u32) -> *const fueldbg_mapping {
    let machine = (*context.cast::<Context>()).machine.borrow();
    machine.mappings().get(index as usize).map_or(ptr::null(), ptr::from_ref)
}

fn trigger_of(receipt: &Receipt) -> fueldbg_trigger {
    match receipt {
        Receipt::Call { .. } => FUELDBG_ON_CALL,
        Receipt::Return { .. } | Receipt::ReturnData { .. } => FUELDBG_ON_RETURN,
        Receipt::Log { .. } | Receipt::LogData { .. } => FUELDBG_ON_LOG,
        _ => FUELDBG_ON_OTHER_RECEIPT,
    }
}

impl<'a> Agent<'a> {
    pub fn new(machine: &'a RefCell<Machine>, token: &str) -> Result<Self> {
        let context = Box::new(Context { machine, last_read: RefCell::default() });
        let (mut memory, token) = (vec![0; MEMORY_SIZE / 8], token.as_bytes().to_vec());
        let config = fueldbg_config {
            callbacks: fueldbg_callbacks {
                send: Some(on_send),
                read: Some(on_read),
                write: None,
                mapping: Some(on_mapping),
            },
            vm: ptr::from_ref(&*context).cast_mut().cast(),
            features: FEATURES,
            token: fueldbg_bytes { data: token.as_ptr(), size: token.len() },
            max_request: MAX_REQUEST,
            wait_for_host: 1,
        };
        let raw = unsafe { fueldbg_agent_init(memory.as_mut_ptr().cast(), MEMORY_SIZE, &config) };
        ensure!(!raw.is_null(), "a token has 1 to {FUELDBG_MAX_TOKEN_SIZE} bytes");
        Ok(Self { raw, context, _memory: memory, _token: token })
    }

    pub fn decide(&mut self) -> fueldbg_order {
        let (moment, mut order) = (self.context.machine.borrow().moment(), Default::default());
        unsafe { fueldbg_agent_decide(self.raw, &moment, &mut order) };
        order
    }

    /// The agent decides before every instruction here, so these calls' results do not matter.
    pub fn tell(&mut self, effects: &Effects) {
        for index in effects.receipts.clone() {
            let trigger = trigger_of(&self.context.machine.borrow().receipts()[index]);
            unsafe { fueldbg_agent_made_receipt(self.raw, trigger, index as u32) };
        }
        if let Some(mapping) = &effects.entered {
            unsafe { fueldbg_agent_entered(self.raw, mapping) };
        }
        if let text @ [_, ..] = effects.printed.as_slice() {
            unsafe { fueldbg_agent_printed(self.raw, text.as_ptr(), text.len()) };
        }
    }

    pub fn connect(&mut self) -> Box<Peer> {
        let peer = Box::<Peer>::default();
        let connection = ptr::from_ref(&*peer).cast_mut().cast();
        unsafe { fueldbg_agent_connect(self.raw, peer.state.as_ptr(), connection) };
        peer
    }

    /// Says whether the connection lives on.
    pub fn receive(&mut self, peer: &Peer, input: &[u8]) -> bool {
        unsafe { fueldbg_agent_receive(self.raw, peer.state.as_ptr(), input.as_ptr(), input.len()) }
    }

    pub fn is_host(&self, peer: &Peer) -> bool {
        ptr::eq(unsafe { fueldbg_agent_host(self.raw) }, peer.state.as_ptr())
    }

    pub fn disconnect(&mut self, peer: &Peer) {
        unsafe { fueldbg_agent_disconnect(self.raw, peer.state.as_ptr()) };
    }
}
