library;

use ::ops::*;
use ::codec::*;
use ::marker::*;
use ::debug::*;
use ::address::Address;
use ::contract_id::ContractId;

/// Whoever can own coins or make a call.
pub enum Identity {
    Address: Address,
    ContractId: ContractId,
}

impl Identity {
    pub fn is_address(self) -> bool {
        match self {
            Self::Address(_) => true,
            Self::ContractId(_) => false,
        }
    }

    pub fn bits(self) -> b256 {
        match self {
            Self::Address(wallet) => wallet.bits(),
            Self::ContractId(id) => id.bits(),
        }
    }
}

impl PartialEq for Identity {
    fn eq(self, rhs: Self) -> bool { self.is_address() == rhs.is_address() && self.bits() == rhs.bits() }
}
