//! Functions that a release build merges. Each logs, so that a run shows which of them ran.
script;

mod loans;

use loans::{book_loan, check_ceiling};

fn check_cap(deposited: u64, cap: u64) -> u64 {
    require(deposited <= cap, deposited);
    let room = cap - deposited;
    log(room);
    room * 3 / 7
}

fn book_deposit(amount: u64) -> u64 {
    let first = check_cap(amount, 1000);
    let second = check_cap(amount + first, 2000);
    log(second);
    first + second
}

// These two are merged, and then inlined.
fn per_head(total: u64, count: u64) -> u64 {
    total / count
}

fn per_day(total: u64, count: u64) -> u64 {
    total / count
}

struct Price {
    whole: u64,
    cents: u64,
}

struct Weight {
    kilos: u64,
    grams: u64,
}

trait Scale {
    fn scaled(self, factor: u64) -> Self;
}

impl Scale for Price {
    fn scaled(self, factor: u64) -> Self {
        log(self.whole * factor);
        Self {
            whole: self.whole * factor + self.cents * factor / 100,
            cents: self.cents * factor % 100,
        }
    }
}

impl Scale for Weight {
    fn scaled(self, factor: u64) -> Self {
        log(self.kilos * factor);
        Self {
            kilos: self.kilos * factor + self.grams * factor / 100,
            grams: self.grams * factor % 100,
        }
    }
}

#[inline(never)]
fn squared<T>(value: T, factor: u64) -> T
where
    T: Scale,
{
    let once = value.scaled(factor);
    once.scaled(factor)
}

#[inline(never)]
fn lower(pair: (u64, u64)) -> u64 {
    log(pair.0);
    pair.0 + 1
}

#[inline(never)]
fn earlier(pair: (u64, u64)) -> u64 {
    log(pair.0);
    pair.0 + 1
}

#[inline(never)]
fn sum_to(last: u64) -> u64 {
    let mut sum = 0;
    let mut next = 0;
    while next < last {
        next += 1;
        sum += next;
    }
    log(sum);
    sum
}

#[inline(never)]
fn handshakes(guests: u64) -> u64 {
    let mut shakes = 0;
    let mut seen = 0;
    while seen < guests {
        seen += 1;
        shakes += seen;
    }
    log(shakes);
    shakes
}

#[inline(never)]
fn area(width: u64, height: u64) -> u64 {
    log(width);
    asm(a: width, b: height, c) {
        mul c a b;
        addi c c i1;
        c: u64
    }
}

#[inline(never)]
fn cost(price: u64, count: u64) -> u64 {
    log(price);
    asm(a: price, b: count, c) {
        mul c a b;
        addi c c i1;
        c: u64
    }
}

// One does in a helper what the other does in place.
#[inline(never)]
fn gross(net: u64, rate: u64) -> u64 {
    log(net);
    net + net * rate / 10_000
}

fn share(base: u64, points: u64) -> u64 {
    base * points / 10_000
}

#[inline(never)]
fn with_tip(bill: u64, points: u64) -> u64 {
    log(bill);
    bill + share(bill, points)
}

fn main(amount: u64, days: u64) -> u64 {
    let mut sum = book_deposit(amount);
    sum += book_loan(amount);
    sum += book_deposit(amount + 1);
    sum += book_loan(amount + 1);
    sum += check_ceiling(amount, 700);
    sum += per_head(sum, amount);
    sum += per_day(sum, days);
    let price = squared(Price { whole: amount, cents: 50 }, 2);
    let weight = squared(Weight { kilos: days, grams: 25 }, 3);
    let pair = (price.whole, weight.kilos);
    sum += earlier(pair);
    sum += lower(pair);
    sum += earlier(pair);
    sum += sum_to(days) + handshakes(days + 1);
    sum += area(amount, days) + cost(days, amount);
    sum + gross(amount, days) + with_tip(days, amount)
}

/// It fails in `per_day`, so that the rest of main never runs.
#[test(should_revert)]
fn divides_by_no_days() {
    let _ = main(100, 0);
}
