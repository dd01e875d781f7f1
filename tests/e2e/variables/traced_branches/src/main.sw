script;

struct Point { x: u64, tiny: u8, y: u64, on: bool }
struct Boxed<T> { tag: u32, item: T }
enum Shape { Dot: (), Small: u8, Line: u64, At: Point, Pair: (u64, bool) }

#[inline(never)]
fn seed(n: u64) -> u64 { asm(n: n, r) { addi r n i0; r: u64 } }
fn pick<T>(first: T, second: T, which: bool) -> T { if which { first } else { second } }
fn f0(x0: (u64, bool), a: u64, k_1: u64, x: b256, total: u64, n: (u64, bool), b: Point, rhs: u64) -> Option<u64> {
let (x, value) = (b.x, ((x0.0 != a)));
let mut total = 528157;
let rhs = pick(Boxed { tag: 524452u32, item: Point { x: k_1, tiny: b.tiny, y: total, on: x0.1 } }, Boxed { tag: 144814u32, item: b }, x0.1);
let _ = seed((x0.0) ^ (rhs.item.x) ^ (x));
Some(b.x)
}
fn f1(b: Point, x0: Shape, k_1: u64, rhs: Shape, a: Point, value: [u64; 3], total: (u64, bool), n: Point) -> u64 {
let mut total: u64 = b.x;
let value = value;
let mut v19 = Vec::<u64>::new();
v19.push(((((n.x * a.x) % 1000003) + ((a.x + n.y) % 1000003)) % 1000003));
v19.push(total);
for item in v19.iter() {
let value = (b.x, a.on);
let rhs = f0(pick(value, value, a.on), pick(value.0, total, a.on), b.y, 0xa32fdf8bca94c3e605314446b19ce70a7febd81f73b536a3a77ed5fce4aef511, 502439, (total, value.1), Point { x: seed(87746), tiny: a.tiny, y: seed(451618), on: b.on }, n.y);
let n = pick(0xb3602a3e358cc2fbf325e49dc050bc17c3e3ffaabd669cdffe37e0b7f3af62f8, 0x12efc48c20c7f981133f18a3a3afef687e999119be369b7576cc0c7922bcc0dc, pick(a.on, a.on, n.on));
let mut i26 = 0;
while i26 < seed(2) {
i26 += 1;
let mut rhs = Boxed { tag: 896470u32, item: a };
let mut k_1 = ((((a.x + k_1) % 1000003) * pick(value.0, b.y, b.on)) % 1000003);
let mut item: Option<u64> = f0((176802, b.on), ((rhs.item.y * 445990) % 1000003), i26, n, k_1, value, (if b.on { b } else { rhs.item }), ((k_1 + k_1) % 1000003));
rhs.item.x = i26;
let _ = seed((a.y) ^ (seed(449936)) ^ (value.0));
}
let _ = seed((seed(265461)) ^ (201883) ^ (item));
}
let _ = seed((k_1) ^ (total) ^ (n.x));
((((n.x + n.y) % 1000003) * a.x) % 1000003)
}
#[inline(never)]
fn f2(ref mut x: Point, total: u64) -> u64 {
x.x = total;
let rhs: [u64; 3] = [x.y, ((882588 ^ x.x) % 1000003), ((x.y + x.y) % 1000003)];
let (n, rhs) = pick((total, x.on), (x.y, x.on), x.on);
let total = f0((n, rhs), 287268, total, 0xb8a7a601e479da6f464fff7902e3bbeb0fb04005516ec94274abb14fa17e9059, x.x, pick((x.x, rhs), (x.y, rhs), false), Point { x: 988287, tiny: x.tiny, y: x.y, on: rhs }, seed(459187));
let mut a = f1(Point { x: x.y, tiny: x.tiny, y: x.x, on: x.on }, Shape::Dot, n, Shape::Small(x.tiny), x, [228211, n, x.x], (x.x, false), Point { x: n, tiny: x.tiny, y: seed(57090), on: x.on });
let _ = seed((x.x) ^ (x.x) ^ (x.y));
pick(x.y, 170340, x.on)
}
fn f3(item: u64) -> Point {
let mut value = item;
let (n, x0) = (value, ((item == seed(812785))));
let _ = seed((n) ^ (n) ^ (seed(112539)));
Point { x: pick(item, value, x0), tiny: (if x0 { 12u8 } else { 111u8 }), y: ((item + n) % 1000003), on: x0 }
}
fn f4(ref mut item: Point, x0: Boxed<Point>, x: Boxed<Point>, b: Boxed<Point>) -> u64 {
let (x0, item) = (x.item.y, b.item.on);
let mut i58 = 0;
while i58 < seed(3) {
i58 += 1;
let item = x.item.x;
let a = 0x7b276ec810932b349b748c151bc60a57e292c8bfdbbd33bc030ba1b17c40d2b3;
let mut b = a;
let item = 0xc65a285701abaace3460c0b6cd9d019e8ad7e67004047e2809ab11e35a494f9a;
let _ = seed((x.item.y) ^ (x.item.y) ^ (x.item.x));
}
let (value, k_1) = (((x.item.y ^ x.item.x) % 1000003), ((b.item.x > i58)));
let mut value = pick(Point { x: 80137, tiny: x.item.tiny, y: b.item.y, on: b.item.on }, Point { x: seed(195075), tiny: x.item.tiny, y: i58, on: x.item.on }, item);
let _ = seed((value.y) ^ (b.item.y) ^ (value.x));
((((x0 + seed(225442)) % 1000003) * ((380238 ^ x.item.y) % 1000003)) % 1000003)
}
#[inline(never)]
fn f5(k_1: Option<Point>, x: bool, rhs: Option<Point>) -> [u64; 3] {
if ((((seed(633554) + seed(221351)) % 1000003) < seed(41960))) {
let mut i75 = 0;
while i75 < seed(2) {
i75 += 1;
let mut rhs = f1(Point { x: i75, tiny: 61u8, y: i75, on: x }, Shape::At(Point { x: 28396, tiny: 161u8, y: 969444, on: x }), ((i75 * i75) % 1000003), Shape::Small(183u8), Point { x: i75, tiny: 81u8, y: i75, on: x }, [i75, i75, i75], (i75, x), Point { x: i75, tiny: 25u8, y: 97923, on: true });
let mut a: u64 = pick(i75, rhs, pick(x, x, x));
let total = ((((rhs ^ seed(662661)) % 1000003) + ((a * a) % 1000003)) % 1000003);
let total = 221u8;
let _ = seed((rhs) ^ (i75) ^ (i75));
}
let mut x = pick(i75, i75, x);
if ((pick(i75, x, true) == 929735)) {
let mut n = Boxed { tag: 825703u32, item: Point { x: x, tiny: 153u8, y: x, on: false } };
let a: b256 = (if ((x < n.item.x)) { 0xd33fdb786830745ba2dec50058af6383d2cb539d336f9b2d8c69ad28b9019444 } else { 0x0364a8e23de1364cab344f89eb12bb885cdaf4c5548b473a1e14ee596dfabba3 });
let mut k_1 = n.item;
let _ = seed((x) ^ (x) ^ (x));
}
let _ = seed((i75) ^ (seed(402656)) ^ (x));
} else {
if ((seed(399536) > ((222275 + 330447) % 1000003))) {
return [(if x { 504236 } else { seed(257781) }), ((seed(948906) * 798442) % 1000003), (if x { 328832 } else { seed(741633) })];
}
let k_1 = (((seed(58107) + seed(859020)) % 1000003), ((seed(665792) != seed(98380))));
let _ = seed((870169) ^ (k_1.0) ^ (k_1.0));
}
let total = ((269109 ^ seed(756523)) % 1000003);
if ((total != ((total * total) % 1000003))) {
let mut v101 = Vec::<u64>::new();
v101.push(total);
v101.push(total);
for n in v101.iter() {
let n = ((((n ^ total) % 1000003) ^ ((n ^ n) % 1000003)) % 1000003);
let mut x0: u64 = n;
let _ = seed((seed(732616)) ^ (n) ^ (n));
}
if ((((total + total) % 1000003) <= ((total * total) % 1000003))) {
let mut k_1 = ((((total + total) % 1000003) + ((total ^ total) % 1000003)) % 1000003);
let mut x = Point { x: total, tiny: 105u8, y: total, on: ((47188 > seed(453526))) };
let mut k_1 = x.tiny;
let _ = seed((x.x) ^ (x.x) ^ (142228));
} else {
let (item, x0) = pick((total, true), (total, false), ((total != 715635)));
let x0: u64 = 589233;
let mut k_1 = Shape::Small(133u8);
let x = total;
let _ = seed((167383) ^ (total) ^ (total));
}
let _ = seed((total) ^ (total) ^ (831682));
} else {
let mut i123 = 0;
while i123 < seed(2) {
i123 += 1;
let x: u64 = seed(949912);
let (total, a) = (((x * x) % 1000003), ((total < total)));
let n = [((seed(111165) * 480426) % 1000003), total, seed(989689)];
let mut total = Point { x: ((x + x) % 1000003), tiny: 154u8, y: seed(346292), on: a };
let _ = seed((total.x) ^ (total.y) ^ (150665));
}
let a: u64 = total;
let mut x0: u64 = (if ((i123 < total)) { total } else { i123 });
x0 += x0;
let _ = seed((908998) ^ (x0) ^ (seed(119304)));
}
let mut v137 = Vec::<u64>::new();
v137.push(((seed(533065) * total) % 1000003));
v137.push(((((total + total) % 1000003) + ((total + seed(444510)) % 1000003)) % 1000003));
for b in v137.iter() {
let x = ((935440 + total) % 1000003);
let mut item = Some(Point { x: 52406, tiny: 126u8, y: x, on: true });
if ((b > total)) {
continue ;
}
let mut k_1: Point = Point { x: ((x ^ total) % 1000003), tiny: 58u8, y: ((x * total) % 1000003), on: ((total != x)) };
let _ = seed((k_1.y) ^ (k_1.y) ^ (k_1.x));
}
let b: Point = Point { x: ((355894 * total) % 1000003), tiny: 152u8, y: total, on: ((total != total)) };
let _ = seed((b.x) ^ (b.x) ^ (total));
[((total + b.x) % 1000003), ((total + seed(664671)) % 1000003), ((seed(418290) + total) % 1000003)]
}
fn main() -> u64 {
let x = ((((669649 ^ seed(821339)) % 1000003) + ((993883 * seed(741686)) % 1000003)) % 1000003);
let a = Some(((513840 ^ x) % 1000003));
let mut i156 = 0;
while i156 < seed(3) {
i156 += 1;
if ((((i156 + x) % 1000003) <= ((i156 * 95764) % 1000003))) {
let mut n = ((i156 + i156) % 1000003);
let (total, b) = (((n + i156) % 1000003), false);
let mut k_1: u64 = total;
let b = Point { x: ((seed(286639) + total) % 1000003), tiny: 88u8, y: x, on: b };
let _ = seed((n) ^ (k_1) ^ (seed(295765)));
} else {
let mut a: u64 = i156;
let k_1 = f3(((i156 + a) % 1000003));
let _ = seed((x) ^ (seed(238402)) ^ (i156));
}
let mut n = (if ((i156 <= x)) { Boxed { tag: 147971u32, item: Point { x: i156, tiny: 74u8, y: i156, on: false } } } else { Boxed { tag: 429044u32, item: Point { x: x, tiny: 169u8, y: x, on: false } } });
let _ = seed((i156) ^ (x) ^ (509009));
}
let mut x: u64 = x;
if ((((i156 + i156) % 1000003) <= ((x ^ i156) % 1000003))) {
x = ((x ^ i156) % 1000003);
if ((pick(seed(291719), x, true) != 118805)) {
let a = ((i156 <= x));
let mut total = i156;
let mut rhs = Point { x: i156, tiny: (if false { 100u8 } else { 58u8 }), y: ((total + x) % 1000003), on: ((i156 == x)) };
let _ = seed((rhs.x) ^ (rhs.y) ^ (x));
} else {
let mut value = a;
x = ((((x + x) % 1000003) * x) % 1000003);
let _ = seed((x) ^ (x) ^ (i156));
}
let _ = seed((x) ^ (x) ^ (i156));
} else {
let a: [u64; 3] = f5(Some(Point { x: x, tiny: 11u8, y: i156, on: false }), ((i156 > x)), Option::<Point>::None);
let mut a = Shape::At(pick(Point { x: x, tiny: 248u8, y: 244718, on: true }, Point { x: i156, tiny: 157u8, y: i156, on: false }, true));
let mut rhs: u64 = x;
let (a, b) = (rhs, ((i156 == rhs)));
let _ = seed((i156) ^ (rhs) ^ (i156));
}
let mut x = Point { x: x, tiny: 210u8, y: seed(219425), on: ((x == x)) };
let mut item: [u64; 3] = f5(Some(x), (if x.on { x.on } else { x.on }), Some(x));
let x = f1(Point { x: i156, tiny: x.tiny, y: i156, on: x.on }, Shape::Line(x.y), ((170406 + x.y) % 1000003), Shape::At(x), Point { x: x.y, tiny: 148u8, y: x.x, on: x.on }, item, (x.y, x.on), pick(x, x, true));
let rhs = f1(Point { x: x, tiny: 105u8, y: 577291, on: true }, Shape::Dot, ((x + x) % 1000003), (if true { Shape::Small(36u8) } else { Shape::At(Point { x: x, tiny: 197u8, y: 35183, on: false }) }), Point { x: i156, tiny: 49u8, y: x, on: false }, [89731, i156, x], (331736, true), Point { x: x, tiny: 144u8, y: i156, on: false });
let n = Point { x: ((x * i156) % 1000003), tiny: 93u8, y: ((x + rhs) % 1000003), on: ((i156 == rhs)) };
let value = ((((i156 * n.x) % 1000003) ^ ((i156 + n.y) % 1000003)) % 1000003);
let value = ((rhs * ((115528 + n.x) % 1000003)) % 1000003);
let mut x0 = x;
x0 = n.x;
let _ = seed((x) ^ (n.y) ^ (value));
n.x
}
