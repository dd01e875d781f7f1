//! Items that are declared within a function.
script;

struct Count {
    n: u64,
}

#[inline(never)]
fn seed(n: u64) -> u64 {
    n + 1
}

fn main() -> u64 {
    use std::option::Option;
    enum Side {
        Left: (),
        Right: u64,
    }
    let side = Side::Right(seed(4));
    impl Count {
        #[inline(never)]
        fn twice(self) -> u64 {
            let doubled = self.n * 2;
            seed(doubled)
        }

        fn thrice(self) -> u64 {
            seed(self.n * 3)
        }
    }
    let count = Count { n: seed(2) };
    let sum = count.twice() + count.thrice();
    match side {
        Side::Left => sum,
        Side::Right(more) => sum + more,
    }
}
