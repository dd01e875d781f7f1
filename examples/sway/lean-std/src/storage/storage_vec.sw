library;

use ::ops::*;
use ::codec::*;
use ::debug::*;
use ::assert::assert;
use ::hash::*;
use ::option::Option::{self, *};
use ::storage::storage_key::*;

/// Holds nothing itself. The length is in the slot of the field id. The elements, each padded to
/// whole words, start at the hash of that.
pub struct StorageVec<V> {}

impl<V> StorageKey<StorageVec<V>> {
    fn length(self) -> StorageKey<u64> { StorageKey::<u64>::new(self.field_id(), 0, self.field_id()) }

    fn element(self, index: u64) -> StorageKey<V> {
        let first = sha256(self.field_id());
        StorageKey::<V>::new(first, index * ((__size_of::<V>() + 7) / 8), sha256((index, first)))
    }

    #[storage(read)]
    pub fn len(self) -> u64 { self.length().try_read().unwrap_or(0) }

    #[storage(read)]
    pub fn get(self, index: u64) -> Option<StorageKey<V>> {
        if index < self.len() { Some(self.element(index)) } else { None }
    }

    #[storage(read, write)]
    pub fn set(self, index: u64, value: V) {
        let len = self.len();
        assert(index < len);
        self.element(index).write(value);
    }

    #[storage(read, write)]
    pub fn push(self, value: V) {
        let len = self.len();
        self.element(len).write(value);
        self.length().write(len + 1);
    }
}
