//! Packed bytes on the heap. In memory a `Bytes` is three words: address, capacity, length.
library;

use ::primitives::*;
use ::ops::*;
use ::raw_ptr::*;
use ::codec::*;
use ::debug::*;
use ::assert::assert;
use ::option::Option::{self, *};

struct RawBytes {
    ptr: raw_ptr,
    cap: u64,
}

pub struct Bytes {
    buf: RawBytes,
    len: u64,
}

impl Bytes {
    pub fn new() -> Self { Self { buf: RawBytes { ptr: __alloc::<u8>(0), cap: 0 }, len: 0 } }
    pub fn len(self) -> u64 { self.len }
    pub fn ptr(self) -> raw_ptr { self.buf.ptr }

    pub fn get(self, index: u64) -> Option<u8> {
        if index < self.len { Some(self.buf.ptr.add::<u8>(index).read::<u8>()) } else { None }
    }

    pub fn set(ref mut self, index: u64, value: u8) {
        assert(index < self.len);
        self.buf.ptr.add::<u8>(index).write::<u8>(value);
    }

    /// Copies `size` bytes to the end. The VM never frees the old block.
    pub fn extend(ref mut self, source: raw_ptr, size: u64) {
        if self.len + size > self.buf.cap {
            let cap = (self.len + size) * 2;
            let ptr = __alloc::<u8>(cap);
            if self.len > 0 {
                self.buf.ptr.copy_bytes_to(ptr, self.len);
            }
            self.buf = RawBytes { ptr, cap };
        }
        if size > 0 {
            source.copy_bytes_to(self.buf.ptr.add::<u8>(self.len), size);
        }
        self.len += size;
    }

    pub fn push(ref mut self, byte: u8) {
        let cell = [byte];
        self.extend(__addr_of(cell), 1);
    }
}

impl AbiEncode for Bytes {
    fn is_encode_trivial() -> bool { false }
    fn abi_encode(self, buffer: Buffer) -> Buffer {
        let mut out = self.len.abi_encode(buffer);
        let mut at = 0;
        while at < self.len {
            out = self.buf.ptr.add::<u8>(at).read::<u8>().abi_encode(out);
            at += 1;
        }
        out
    }
}

impl AbiDecode for Bytes {
    fn is_decode_trivial() -> bool { false }
    fn abi_decode(ref mut buffer: BufferReader) -> Bytes {
        let count = buffer.read::<u64>();
        let mut bytes = Bytes::new();
        while bytes.len() < count {
            bytes.push(buffer.read::<u8>());
        }
        bytes
    }
}

impl Debug for Bytes { fn fmt(self, ref mut f: Formatter) { f.debug_struct("Bytes").field("len", self.len).finish(); } }
