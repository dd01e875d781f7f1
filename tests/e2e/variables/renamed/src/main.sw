script;

pub mod parts;
pub mod shelf;

use shelf::{Crate, capacity};

#[inline(never)]
fn room(held: Crate) -> u64 {
    capacity() - held.weight
}

fn main() -> u64 {
    room(Crate { weight: 5 })
}
