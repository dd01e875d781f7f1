library;

use ::primitives::*;
use ::ops::*;
use ::codec::*;
use ::marker::*;
use ::debug::*;
use ::assert::assert;
use ::result::Result::{self, *};

pub struct U128 {
    upper: u64,
    lower: u64,
}

pub enum U128Error {
    LossOfPrecision: (),
}

impl U128 {
    pub fn from(words: (u64, u64)) -> Self { Self { upper: words.0, lower: words.1 } }

    pub fn as_u64(self) -> Result<u64, U128Error> {
        if self.upper == 0 { Ok(self.lower) } else { Err(U128Error::LossOfPrecision) }
    }
}

impl PartialEq for U128 {
    fn eq(self, rhs: Self) -> bool { self.upper == rhs.upper && self.lower == rhs.lower }
}

impl Ord for U128 {
    fn gt(self, rhs: Self) -> bool { self.upper > rhs.upper || self.upper == rhs.upper && self.lower > rhs.lower }
    fn lt(self, rhs: Self) -> bool { self.upper < rhs.upper || self.upper == rhs.upper && self.lower < rhs.lower }
}

impl Add for U128 {
    fn add(self, other: Self) -> Self {
        let room = u64::max() - self.lower;
        let (carry, lower) = if other.lower > room { (1, other.lower - room - 1) } else { (0, self.lower + other.lower) };
        let spare = u64::max() - self.upper;
        assert(other.upper < spare || other.upper == spare && carry == 0);
        Self { upper: self.upper + other.upper + carry, lower }
    }
}

impl Subtract for U128 {
    fn subtract(self, other: Self) -> Self {
        assert(!(self < other));
        if self.lower < other.lower {
            Self { upper: self.upper - other.upper - 1, lower: u64::max() - (other.lower - self.lower - 1) }
        } else {
            Self { upper: self.upper - other.upper, lower: self.lower - other.lower }
        }
    }
}
