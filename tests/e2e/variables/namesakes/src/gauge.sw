library;

trait Gauge {
    fn level(self) -> u64;
    fn grade() -> u64;
}

impl Gauge for &u64 {
    fn level(self) -> u64 {
        *self + 9 // runs 2
    }
    fn grade() -> u64 {
        5 // runs 0
    }
}

impl Gauge for &mut u64 {
    fn level(self) -> u64 {
        *self + 9 // runs 1
    }
    fn grade() -> u64 {
        5 // runs 1
    }
}

impl & &u64 {
    fn depth(self) -> u64 {
        2 // runs 2
    }
}

type Pen = &mut u64;

pub fn read_all(seed: u64) -> u64 {
    let mut tank = seed;
    let reader = &tank;
    let writer = &mut tank;
    let lent: &u64 = writer;
    let sum = reader.level() + writer.level() + lent.level() + Pen::grade();
    let far = & &tank;
    let far_writer = &mut &mut tank;
    sum + far.depth() + far_writer.depth()
}
