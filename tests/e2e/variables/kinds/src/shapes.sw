//! Has no code, so nothing in the compiler's output names this file.
library;

pub struct Address {
    pub bits: b256,
}

pub enum Identity {
    Address: Address,
    Nobody: (),
}

pub struct Bytes {
    pub buf: (raw_ptr, u64),
    pub len: u64,
}

pub struct String {
    pub bytes: Bytes,
}

pub struct Pair<A, B> {
    pub left: A,
    pub right: B,
}

pub struct Metres {
    pub metres: u64,
}

pub struct Seconds {
    pub seconds: u64,
}
