//! Statements and calls of which a release build keeps no span.
script;

struct Pair {
    low: u64,
    high: u64,
}

#[inline(never)]
fn pair(seed: u64) -> Pair {
    Pair {
        low: seed,
        high: seed + 1,
    }
}

#[inline(never)]
fn sum(pair: Pair) -> u64 {
    pair.low + pair.high
}

/// Opens with a call that has lost its metadata.
fn widened(from: Pair) -> Pair {
    let wide = pair(7);
    Pair {
        low: from.low,
        high: wide.high * from.high,
    }
}

#[inline(never)]
fn assign(ref mut kept: Pair, other: Pair) -> u64 {
    if sum(kept) > 100 {
        return 0;
    }
    kept = other;
    kept.low ^ 5
}

fn main() -> u64 {
    let mut total = 0;
    let mut kept = widened(pair(1));
    while total < 50 {
        if sum(kept) == 9 {
            break;
        }
        if total == 7 {
            break;
        }
        total += assign(kept, pair(total));
    }
    sum(pair(total))
}
