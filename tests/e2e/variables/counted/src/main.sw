library;

pub enum Shape { Dot: (), Line: u64, Pair: (u64, u64) }
pub struct Box { pub low: u64, pub high: u64 }
pub trait Weigh {
    fn weight(self) -> u64;
}
fn hide(x: u64) -> u64 {
    asm(r: x) { r: u64 }
}
pub fn limit() -> u64 {
    7
}
pub fn idle() -> u64 {
    8
}
fn boxed(x: u64) -> Box {
    Box { low: x, high: 3 }
}
impl Weigh for Box {
    fn weight(self) -> u64 {
        self.low
    }
}
impl Weigh for u64 {
    fn weight(self) -> u64 {
        2
    }
}
impl Weigh for bool {
    fn weight(self) -> u64 {
        1
    }
}
fn weigh<T>(it: T) -> u64 where T: Weigh {
    it.weight()
}
pub fn f0(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + b) % 11;
    let v21: u64 = a;
    sum
}
pub fn f1(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + weigh(boxed(((a + b) % 11)))) % 11;
    match (a % 3, sum % 3) {
        (0, 0) => {
            sum = (sum + 1) % 11;
            if ((b + sum) % 11) >= 2 {
                sum = (sum + ((1 + limit()) % 9)) % 11;
                let v39: u64 = ((((a + 8) % 11) + limit()) % 9);
                sum = (sum + v39) % 11;
            } else if (3 % 2 != 0 && !(sum == 4)) {
                sum = (sum + sum) % 11;
            } else if (a % 2 != 0 && b % 2 != 0) {
                sum = (sum + boxed(a).low) % 11;
                require(b != 7u64, "no");
                require((if !(b == 5) { a } else { 4 }) != 2u64, "no");
            }
        },
        (1, _) => {
            sum = (sum + a) % 11;
        },
        (0, 1) | (2, 2) => {
            sum = (sum + 5) % 11;
        },
        _ => {
            sum = (sum + (if !(b == 8) { ((4 + b) % 11) } else { 4 })) % 11;
            sum = (sum + f0(boxed(sum).low, ((sum + sum) % 11))) % 11;
        },
    };
    match b {
        0 => {
            sum = (sum + ((((a + limit()) % 9) + sum) % 11)) % 11;
            if let Shape::Line(v92) = (if sum % 3 == 0 { Shape::Dot } else if sum % 3 == 1 { Shape::Line(sum) } else { Shape::Pair((sum, 1)) }) {
                sum = (sum + b) % 11;
            } else if weigh(boxed(b)) % 2 != 0 {
                sum = (sum + ((sum + sum) % 11)) % 11;
                let v103: u64 = sum;
            } else if b < 2 || 2 >= 2 {
                sum = (sum + 7) % 11;
                let v113: u64 = boxed(a).low;
            }
        },
        1 | 2 | 7 => {
            sum = (sum + 7) % 11;
            let v117: u64 = 5;
            if a % 2 != 0 {
                sum = (sum + 7) % 11;
                assert_ne(((a + b) % 11), 17u64);
                return ((a + b) % 11);
            }
        },
        3 => {
            sum = (sum + a) % 11;
            let v131: u64 = f0(b, ((a + limit()) % 9));
            sum = (sum + ((b + 2) % 11)) % 11;
        },
        _ => {
            sum = (sum + ((a + b) % 11)) % 11;
            require(sum != 12u64, "no");
        },
    };
    sum
}
pub fn f2(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + (((if 2 % 2 != 0 { b } else { 4 }) + 2) % 11)) % 11;
    sum
}
#[inline(never)]
pub fn f3(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + ((b + limit()) % 9)) % 11;
    sum
}
#[inline(never)]
pub fn f4(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + (if sum < 6 { a } else { 4 })) % 11;
    sum
}
pub fn f5(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + f4(sum, 1)) % 11;
    sum
}
#[inline(never)]
pub fn f6(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + ((weigh(boxed(a)) + limit()) % 9)) % 11;
    let v169: u64 = (if b % 2 != 0 { f5(b, a) } else { 4 });
    let mut v171: u64 = 0;
    while v171 < v169 % 4 {
        v171 += 1;
        sum = (sum + weigh::<u64>(((1 + 0) % 11))) % 11;
        let v178: u64 = a;
    }
    sum
}
pub fn f7(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + ((f0(b, a) + weigh::<u64>(b)) % 11)) % 11;
    sum
}
pub fn f8(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + f2(3, a)) % 11;
    sum
}
pub fn f9(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + ((f4(8, b) + a) % 11)) % 11;
    sum
}
pub fn f10(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + f6(a, a)) % 11;
    if let Shape::Line(v202) = (if sum % 3 == 0 { Shape::Dot } else if sum % 3 == 1 { Shape::Line(sum) } else { Shape::Pair((sum, 1)) }) {
        sum = (sum + ((weigh(boxed(v202)) + boxed(sum).low) % 11)) % 11;
        if sum < 4 || !(b == 2) {
            sum = (sum + a) % 11;
        } else {
            sum = (sum + a) % 11;
            let mut v217: u64 = 0;
            while v217 < b % 4 {
                v217 += 1;
                sum = (sum + ((f9(a, b) + v217) % 11)) % 11;
                let v224: u64 = a;
                let v226: u64 = sum;
            }
            assert_ne(b, 7u64);
            revert(1);
        }
    }
    sum
}
pub fn f11(a: u64, b: u64) -> u64 {
    let mut sum: u64 = 0;
    sum = (sum + f2(b, sum)) % 11;
    if 0 < 1 {
        sum = (sum + weigh::<u64>(((a + limit()) % 9))) % 11;
        let v242: u64 = ((((sum + a) % 11) + b) % 11);
        if let Shape::Line(v250) = (if v242 % 3 == 0 { Shape::Dot } else if v242 % 3 == 1 { Shape::Line(v242) } else { Shape::Pair((v242, 1)) }) {
            sum = (sum + v250) % 11;
            revert(1);
        }
        return boxed(a).low;
    } else if !(sum == 3) {
        sum = (sum + ((8 + ((sum + b) % 11)) % 11)) % 11;
        let v263: u64 = ((sum + sum) % 11);
        if let Shape::Line(v271) = (if sum % 3 == 0 { Shape::Dot } else if sum % 3 == 1 { Shape::Line(sum) } else { Shape::Pair((sum, 1)) }) {
            sum = (sum + a) % 11;
            let v277: u64 = v271;
        } else {
            sum = (sum + 0) % 11;
            if ((b + 0) % 11) % 2 != 0 {
                sum = (sum + ((sum + v263) % 11)) % 11;
            }
            return f10(b, 7);
        }
    } else if 8 % 2 != 0 {
        sum = (sum + 6) % 11;
        if (6 % 2 != 0 && sum < 6) {
            sum = (sum + a) % 11;
            sum += match (a % 3, sum % 3) {
                (0, 0) => b,
                (1, _) => ((b + 1) % 11),
                (0, 1) | (2, 2) => b,
                _ => 4,
            };
            return sum;
        }
        sum = (sum + b) % 11;
    } else if (sum < 2 && b >= 8) {
        sum = (sum + 2) % 11;
        return sum;
    }
    sum
}
#[test]
fn t0() {
    assert(f7(6, 5) < 999);
    assert(f5(10, 4) < 999);
}
#[test]
fn t1() {
    assert(f1(2, 9) < 999);
    assert(f6(2, 3) < 999);
    assert(f9(8, 3) < 999);
}
#[test]
fn t2() {
    assert(f9(hide(10), hide(8)) < 999);
}
#[test]
fn t3() {
    assert(f9(hide(8), hide(10)) < 999);
    assert(f0(hide(9), hide(4)) < 999);
}
#[test]
fn t4() {
    assert(f6(hide(4), hide(3)) < 999);
    assert(f9(hide(4), hide(9)) < 999);
}
#[test]
fn t5() {
    assert(f2(hide(3), hide(6)) < 999);
    assert(f7(hide(2), hide(5)) < 999);
    assert(f9(hide(1), hide(6)) < 999);
}
#[test]
fn t6() {
    assert(f5(hide(0), hide(4)) < 999);
    assert(f7(hide(0), hide(9)) < 999);
}
#[test]
fn t7() {
    assert(f6(hide(7), hide(7)) < 999);
    assert(f8(hide(5), hide(10)) < 999);
}
#[test]
fn t8() {
    assert(f7(hide(5), hide(4)) < 999);
}
#[test]
fn t9() {
    assert(f5(hide(8), hide(2)) < 999);
}
#[test]
fn t10() {
    assert(f9(hide(5), hide(9)) < 999);
    assert(f4(hide(9), hide(4)) < 999);
}
#[test]
fn t11() {
    assert(f9(hide(3), hide(3)) < 999);
}
