library;

#[inline(never)]
pub fn keep(n: u64) -> u64 {
    asm(n: n, r) {
        addi r n i0;
        r: u64
    }
}

#[inline(never)]
pub fn blend(a: u64, b: u64) -> u64 {
    keep(a) * 3 + b
}

pub fn twice(n: u64) -> u64 {
    keep(n) * 2
}

#[inline(never)]
pub fn lift(ref mut level: u64) {
    level += 10;
}
