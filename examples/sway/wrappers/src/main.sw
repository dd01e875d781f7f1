//! Functions of which the compiler's output keeps no span, even in a debug build.
script;

mod convert;

use convert::{Become, Make};

const FEE: u64 = 30;

struct Gram {
    count: u64,
    spare: u64,
}

struct Cent {
    count: u64,
    bonus: bool,
}

struct Pair {
    low: u64,
    high: u64,
}

impl Gram {
    #[inline(never)]
    fn pair(self) -> Pair {
        log(self.count);
        Pair {
            low: self.count,
            high: self.spare,
        }
    }
}

impl Cent {
    #[inline(never)]
    fn pair(self) -> Pair {
        log(self.count + 1);
        Pair {
            low: self.count,
            high: 1,
        }
    }
}

impl Make<Gram> for Pair {
    fn make(gram: Gram) -> Self {
        gram.pair()
    }
}

impl Make<Cent> for Pair {
    fn make(cent: Cent) -> Self {
        cent.pair()
    }
}

#[inline(never)]
fn entry_fee() -> u64 {
    FEE
}

#[inline(never)]
fn exit_fee() -> u64 {
    FEE
}

#[inline(never)]
fn on_entry(_amount: u64) {}

#[inline(never)]
fn on_exit(_amount: u64) {}

#[inline(never)]
fn kept(amount: u64) -> u64 {
    amount
}

#[inline(never)]
fn spent(amount: u64) -> u64 {
    amount
}

fn main(amount: u64) -> u64 {
    let gram = Gram {
        count: amount,
        spare: 2,
    };
    let cent = Cent {
        count: amount,
        bonus: true,
    };
    let weighed: Pair = gram.becomes();
    let paid: Pair = cent.becomes();
    on_entry(amount);
    on_exit(amount);
    let fees = entry_fee() + exit_fee();
    kept(weighed.low) + spent(paid.low) + fees
}
