library;

use ::ops::*;
use ::codec::*;
use ::debug::*;

/// The id of a wallet or a predicate.
pub struct Address {
    bits: b256,
}

impl Address {
    pub fn from(bits: b256) -> Self { Self { bits } }
    pub fn bits(self) -> b256 { self.bits }
}

impl PartialEq for Address { fn eq(self, rhs: Self) -> bool { self.bits == rhs.bits } }
