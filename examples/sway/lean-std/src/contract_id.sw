library;

use ::ops::*;
use ::codec::*;
use ::debug::*;

/// The id of a deployed contract.
pub struct ContractId {
    bits: b256,
}

impl ContractId {
    pub fn from(bits: b256) -> Self { Self { bits } }
    pub fn bits(self) -> b256 { self.bits }
}

impl PartialEq for ContractId { fn eq(self, rhs: Self) -> bool { self.bits == rhs.bits } }
