script;

mod tools;

use tools::*;

enum Light {
    Red: (),
    Amber: u64,
    Green: (),
}

struct Spot {
    x: u64,
    y: u64,
}

#[inline(never)]
fn delay(light: Light) -> u64 {
    match light {
        Light::Red => 30,
        Light::Amber(seconds) => seconds,
        Light::Green => 0,
    }
}

#[inline(never)]
fn toll(axles: u64) -> u64 {
    let fee = match axles {
        2 => 5,
        3 => keep(8),
        4 | 5 => 13,
        _ => 21,
    };
    fee + 1
}

#[inline(never)]
fn arms() -> u64 {
    let mut sum = delay(Light::Green) + delay(Light::Amber(3)) + delay(Light::Red);
    let mut axles = 7;
    while axles > 1 {
        sum += toll(axles);
        axles -= 1;
    }
    sum
}

#[inline(never)]
fn settle(owed: u64, paid: u64, rate: u64) -> u64 {
    let due = keep(owed * rate);
    let spot = Spot {
        x: keep(due + 1),
        y: keep(paid + 2),
    };
    let left = keep(spot.x + spot.y);
    let rounded = keep(keep(left * 3) + keep(7));
    assert(rounded < 1_000);
    keep(rounded)
}

#[inline(never)]
fn rounds(count: u64) -> u64 {
    let seed = keep(count * 11);
    let mut sum = keep(seed + 1);
    let mut i = 0;
    while i < count {
        let square = keep(i * i);
        sum = keep(keep(sum + square) % 1_000);
        i += 1;
    }
    keep(sum)
}

#[inline(never)]
fn long_calls(n: u64) -> u64 {
    let first = blend(
        n + 1,
        n * 2,
    );
    let second = blend(
        twice(first),
        twice(n),
    );
    blend(
        first,
        second + 1,
    )
}

#[inline(never)]
fn history(start: u64) -> u64 {
    let nothing = keep(0);
    let mut spot = Spot {
        x: keep(start),
        y: keep(2),
    };
    let mut list = Vec::<u64>::new();
    list.push(keep(0));
    list.push(keep(4));
    spot.y = keep(9);
    let mut level = keep(1);
    if start > 0 {
        level = keep(6);
    }
    list.push(keep(5));
    lift(level);
    spot.x = keep(start);
    keep(nothing + spot.x + spot.y + level + list.len())
}

fn main(owed: u64, count: u64) -> u64 {
    let a = arms();
    let b = long_calls(a);
    let c = history(3) + history(3);
    let d = rounds(count);
    a + b + c + d + settle(owed, 4, 5)
}
