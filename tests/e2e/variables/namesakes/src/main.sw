script;

mod gauge;

struct Shelf {}

impl Shelf {
    fn width(self) -> u64 {
        30 // runs 1
    }
}

#[inline(never)]
fn width<T>() -> u64 {
    __size_of::<T>() // runs 1
}

trait Within {
    fn within(self, limit: Self) -> bool;
}

impl Within for u64 {
    fn within(self, limit: Self) -> bool {
        self < limit
    }
}

struct Size {
    across: u64,
    down: u64,
}

impl Within for Size {
    #[inline(never)]
    fn within(self, limit: Self) -> bool {
        self.across.within(limit.across) && self.down.within(limit.down) // runs 1
    }
}

impl Within for (u64, u64) {
    #[inline(never)]
    fn within(self, limit: Self) -> bool {
        self.0.within(limit.0) && self.1.within(limit.1) // runs 2
    }
}

#[inline(never)]
fn fits<T>(value: T, limit: T) -> bool
where
    T: Within,
{
    value.within(limit) // runs 3
}

fn main(seed: u64) -> u64 {
    let mut sum = gauge::read_all(seed);
    let shelf = Shelf {};
    sum += shelf.width();
    sum += __dbg(width::<u64>());

    assert(fits(Size { across: 1, down: seed }, Size { across: 50, down: 60 }));
    assert(fits((2, seed), (70, 80)));
    assert(fits((seed, 3), (90, 95)));
    sum
}
