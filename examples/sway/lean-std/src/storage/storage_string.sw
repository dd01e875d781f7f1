library;

use ::ops::*;
use ::raw_ptr::*;
use ::codec::*;
use ::debug::*;
use ::bytes::*;
use ::string::String;
use ::hash::*;
use ::option::Option::{self, *};
use ::storage::storage_key::*;

/// Holds nothing itself. The length is in the slot of the field id, and the bytes start at the
/// hash of that.
pub struct StorageString {}

impl StorageKey<StorageString> {
    #[storage(read, write)]
    pub fn write_slice(self, string: String) {
        let bytes = string.as_bytes();
        let slots = (bytes.len() + 31) / 32;
        let image = __alloc::<b256>(slots);
        bytes.ptr().copy_bytes_to(image, bytes.len());
        let _ = __state_store_quad(sha256(self.field_id()), image, slots);
        StorageKey::<u64>::new(self.field_id(), 0, self.field_id()).write(bytes.len());
    }

    #[storage(read)]
    pub fn read_slice(self) -> Option<String> {
        let size = StorageKey::<u64>::new(self.field_id(), 0, self.field_id()).try_read().unwrap_or(0);
        if size == 0 {
            return None;
        }
        let slots = (size + 31) / 32;
        let image = __alloc::<b256>(slots);
        let _ = __state_load_quad(sha256(self.field_id()), image, slots);
        let mut bytes = Bytes::new();
        bytes.extend(image, size);
        Some(String::from_ascii(bytes))
    }
}
