script;

struct Point { x: u64, tiny: u8, y: u64, on: bool }
struct Boxed<T> { tag: u32, item: T }
enum Shape { Dot: (), Small: u8, Line: u64, At: Point, Pair: (u64, bool) }

#[inline(never)]
fn seed(n: u64) -> u64 { asm(n: n, r) { addi r n i0; r: u64 } }
fn pick<T>(first: T, second: T, which: bool) -> T { if which { first } else { second } }
struct Ledger { count: u64, sum: u256, top: u256 }
#[inline(never)]
fn grow(n: u256) -> u256 { asm(n: n) { n: u256 } }
#[inline(never)]
fn f0(item: bool, b: u256) -> u256 {
let mut x = ((26885u256 | ((b & b) % 1000003)) % 1000003);
let mut x0 = pick(Some(x), Option::<u256>::None, ((x < b)));
let total = ((x & x) % 1000003);
let _ = grow((x) ^ (b) ^ (x));
((b + b) % 1000003)
}
fn f1(total: Ledger, value: u256, item: Ledger) -> u256 {
let (a, rhs) = (item.count, ((total.sum <= value)));
let k_1 = ((a + ((a ^ a) % 1000003)) % 1000003);
let mut x = 683264u256;
let item: u256 = f0(rhs, total.top);
let value = total;
let _ = grow((item) ^ (grow(329794)) ^ (422536u256));
((total.top | x) % 1000003)
}
fn f2(total: (u256, u64), k_1: Point) -> u256 {
let mut v30 = Vec::<u64>::new();
v30.push(k_1.x);
v30.push(((699599 + ((k_1.x + 229157) % 1000003)) % 1000003));
for item in v30.iter() {
let rhs = f0(k_1.on, grow(211465));
let b: u256 = f0(k_1.on, ((total.0 ^ rhs) % 1000003));
let _ = grow((b) ^ (b) ^ (b));
}
let total = k_1.y;
let mut k_1 = ((((k_1.x * 184917) % 1000003) + ((seed(745025) ^ total) % 1000003)) % 1000003);
let _ = grow((grow(79360)) ^ (431150u256) ^ (grow(374122)));
1774u256
}
fn f3(k_1: Option<u256>, rhs: Ledger, item: Option<u256>, b: bool, total: Ledger, x: u64, value: u256, x0: u256) -> u256 {
let b = ((rhs.top + ((x0 | value) % 1000003)) % 1000003);
let (k_1, x) = (((797181 ^ 180377) % 1000003), ((total.sum == total.sum)));
let mut rhs = total.count;
let _ = grow((grow(419657)) ^ (grow(328336)) ^ (b));
total.top
}
fn f4(value: u64, a: bool, n: u256, rhs: Option<u256>) -> u64 {
let value: u256 = f3(rhs, Ledger { count: value, sum: grow(72434), top: grow(171253) }, Some(n), a, Ledger { count: seed(85924), sum: n, top: n }, 921154, n, ((n & n) % 1000003));
let _ = grow((grow(268509)) ^ (n) ^ (grow(344375)));
pick(seed(29414), seed(709060), ((value == value)))
}
fn f5(total: bool, k_1: u256, b: u256, value: (u256, u64)) -> u64 {
let item = value.0;
if ((690317u256 != item)) {
let mut rhs = k_1;
let mut x = ((item + value.0) % 1000003);
let mut total = value.0;
let _ = grow((b) ^ (b) ^ (662899u256));
} else {
let (value, item) = (((value.1 + value.1) % 1000003), true);
let mut x0 = Option::<u256>::None;
let n = pick(Ledger { count: 174053, sum: b, top: b }, Ledger { count: value, sum: k_1, top: k_1 }, pick(item, total, false));
let _ = grow((n.sum) ^ (n.sum) ^ (grow(170242)));
}
if ((60279u256 < value.0)) {
let n = ((((seed(190034) * value.1) % 1000003) + ((value.1 + value.1) % 1000003)) % 1000003);
if ((item <= 521489u256)) {
let total = value.1;
let n: u256 = f1(Ledger { count: value.1, sum: b, top: item }, (if false { b } else { grow(552587) }), Ledger { count: total, sum: b, top: b });
let mut n = f1(Ledger { count: value.1, sum: item, top: grow(877411) }, ((value.0 ^ b) % 1000003), Ledger { count: seed(518324), sum: value.0, top: b });
let x0 = pick(823091, total, ((item <= n)));
let _ = grow((item) ^ (item) ^ (n));
}
let _ = grow((k_1) ^ (b) ^ (b));
}
let (rhs, a) = (value.1, ((item != b)));
let _ = grow((k_1) ^ (b) ^ (grow(799017)));
((((rhs ^ value.1) % 1000003) * ((seed(160023) ^ rhs) % 1000003)) % 1000003)
}
fn main() -> u64 {
let mut n = ((((grow(731020) * grow(348876)) % 1000003) ^ ((331454u256 ^ grow(559304)) % 1000003)) % 1000003);
let mut value = ((seed(325194) + pick(909222, 918792, false)) % 1000003);
let a: u64 = f5(((n == n)), n, ((grow(359840) ^ grow(139075)) % 1000003), (if true { (n, value) } else { (n, value) }));
let (value, total) = (((seed(333152) ^ a) % 1000003), (if false { true } else { true }));
let mut total: u256 = f1(Ledger { count: a, sum: n, top: n }, ((n & n) % 1000003), Ledger { count: a, sum: n, top: grow(785726) });
let mut total = f4(((seed(810792) * a) % 1000003), ((n <= total)), grow(562035), pick(Some(n), Option::<u256>::None, true));
let total = f4(value, ((n != n)), ((n | n) % 1000003), Some(n));
let value = f5(pick(true, true, false), ((grow(403339) & n) % 1000003), 795295u256, (n, a));
let mut a = f0(((n == 384239u256)), n);
let x0 = f5(true, ((n & 169843u256) % 1000003), ((n ^ n) % 1000003), (if false { (n, value) } else { (n, value) }));
let total: u256 = f2(pick((n, x0), (360256u256, total), false), Point { x: x0, tiny: 16u8, y: 197935, on: true });
let b = f1(Ledger { count: x0, sum: a, top: total }, (if true { a } else { n }), Ledger { count: 528085, sum: a, top: a });
n = a;
let _ = grow((n) ^ (a) ^ (a));
x0
}
