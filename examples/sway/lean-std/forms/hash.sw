//! Hashing as upstream's library does it, where a variant's tag is one byte.
library;

use ::primitives::*;
use ::ops::*;
use ::raw_ptr::*;
use ::codec::*;
use ::debug::*;
use ::bytes::*;
use ::string::String;
use ::address::Address;
use ::identity::Identity;

pub struct Hasher {
    bytes: Bytes,
}

pub trait Hash {
    fn hash(self, ref mut state: Hasher);
}

impl Hash for u8 { fn hash(self, ref mut state: Hasher) { state.bytes.push(self); } }
impl Hash for b256 { fn hash(self, ref mut state: Hasher) { state.bytes.extend(__addr_of(self), 32); } }
impl Hash for Address { fn hash(self, ref mut state: Hasher) { self.bits().hash(state); } }

impl Hash for u64 {
    fn hash(self, ref mut state: Hasher) {
        let cell = [self];
        state.bytes.extend(__addr_of(cell), 8);
    }
}

impl Hash for Identity {
    fn hash(self, ref mut state: Hasher) {
        state.bytes.push(if self.is_address() { 0u8 } else { 1u8 });
        self.bits().hash(state);
    }
}

#[cfg(experimental_new_hashing = false)]
impl Hash for Bytes {
    fn hash(self, ref mut state: Hasher) { state.bytes.extend(self.ptr(), self.len()); }
}

#[cfg(experimental_new_hashing = true)]
impl Hash for Bytes {
    fn hash(self, ref mut state: Hasher) {
        self.len().hash(state);
        state.bytes.extend(self.ptr(), self.len());
    }
}

#[cfg(experimental_new_hashing = false)]
impl<T> Hash for [T; 2] where T: Hash {
    fn hash(self, ref mut state: Hasher) {
        self[0].hash(state);
        self[1].hash(state);
    }
}

#[cfg(experimental_new_hashing = true)]
impl<T> Hash for [T; 2] where T: Hash {
    fn hash(self, ref mut state: Hasher) {
        2u64.hash(state);
        self[0].hash(state);
        self[1].hash(state);
    }
}

impl Hash for String { fn hash(self, ref mut state: Hasher) { self.as_bytes().hash(state); } }

impl<A, B> Hash for (A, B) where A: Hash, B: Hash {
    fn hash(self, ref mut state: Hasher) {
        self.0.hash(state);
        self.1.hash(state);
    }
}

impl<A, B, C> Hash for (A, B, C) where A: Hash, B: Hash, C: Hash {
    fn hash(self, ref mut state: Hasher) {
        self.0.hash(state);
        self.1.hash(state);
        self.2.hash(state);
    }
}

pub fn sha256<T>(value: T) -> b256 where T: Hash {
    let mut state = Hasher { bytes: Bytes::new() };
    value.hash(state);
    let mut digest = b256::zero();
    asm(digest: digest, bytes: state.bytes.ptr(), size: state.bytes.len()) {
        s256 digest bytes size;
        digest: b256
    }
}
