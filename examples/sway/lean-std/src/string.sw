library;

use ::primitives::*;
use ::codec::*;
use ::debug::*;
use ::bytes::*;

/// Text on the heap.
pub struct String {
    bytes: Bytes,
}

impl String {
    pub fn from_ascii(bytes: Bytes) -> Self { Self { bytes } }
    pub fn as_bytes(self) -> Bytes { self.bytes }

    pub fn from_ascii_str(text: str) -> Self {
        let mut bytes = Bytes::new();
        bytes.extend(text.as_ptr(), text.len());
        Self { bytes }
    }
}
