script;

struct Point { x: u64, tiny: u8, y: u64, on: bool }
struct Boxed<T> { tag: u32, item: T }
enum Shape { Dot: (), Small: u8, Line: u64, At: Point, Pair: (u64, bool) }

#[inline(never)]
fn seed(n: u64) -> u64 { asm(n: n, r) { addi r n i0; r: u64 } }
fn pick<T>(first: T, second: T, which: bool) -> T { if which { first } else { second } }
fn f0(x0: u64, rhs: u64) -> Shape {
let (a, b) = (((rhs ^ x0) % 1000003), false);
let rhs = Point { x: ((rhs + rhs) % 1000003), tiny: 235u8, y: ((966984 * a) % 1000003), on: b };
let rhs = rhs.y;
let mut a = ((a * ((x0 * a) % 1000003)) % 1000003);
let _ = seed((a) ^ (rhs) ^ (x0));
Shape::Dot
}
fn f1(x: Option<u64>, k_1: Point) -> b256 {
let mut i18 = 0;
while i18 < seed(2) {
i18 += 1;
let n = [i18, ((seed(433481) + k_1.x) % 1000003), ((i18 + k_1.y) % 1000003)];
let mut x0: Shape = f0(((i18 + k_1.x) % 1000003), k_1.y);
match x0 {
Shape::Dot => {
let x = f0(((k_1.x * i18) % 1000003), k_1.y);
let mut n = k_1.x;
n += ((((k_1.x + k_1.y) % 1000003) ^ ((i18 * 325439) % 1000003)) % 1000003);
n += ((k_1.y * i18) % 1000003);
let _ = seed((k_1.y) ^ (k_1.y) ^ (k_1.y));
},
Shape::Small(x0) => {
let a: u64 = k_1.x;
let rhs = Boxed { tag: 223377u32, item: k_1 };
let mut n: u64 = rhs.item.y;
n = ((a ^ k_1.y) % 1000003);
let _ = seed((k_1.y) ^ (a) ^ (i18));
},
Shape::Line(value) => {
let x0: u32 = 112963u32;
let n = ((k_1.y + k_1.y) % 1000003);
let _ = seed((k_1.x) ^ (k_1.y) ^ (seed(308306)));
},
Shape::At(item) => {
let (k_1, total) = (i18, item.on);
let mut total = k_1;
total = item.y;
let _ = seed((909759) ^ (total) ^ (i18));
},
Shape::Pair(x0) => {
let mut item: u64 = k_1.y;
let mut n = k_1.x;
let _ = seed((item) ^ (i18) ^ (k_1.y));
},
}
let _ = seed((i18) ^ (i18) ^ (k_1.x));
}
let x0 = Shape::Dot;
let mut v58 = Vec::<u64>::new();
v58.push(k_1.x);
v58.push(k_1.y);
for n in v58.iter() {
if ((((k_1.x + n) % 1000003) > ((n ^ k_1.y) % 1000003))) {
let k_1: u64 = ((((i18 + k_1.x) % 1000003) ^ i18) % 1000003);
let mut n = Boxed { tag: 271699u32, item: Point { x: n, tiny: 205u8, y: k_1, on: false } };
let _ = seed((n.item.y) ^ (670156) ^ (n.item.y));
}
let mut b = 288594;
let _ = seed((b) ^ (n) ^ (b));
}
let a = ((seed(598980) + k_1.x) % 1000003);
if ((a < ((k_1.x ^ k_1.x) % 1000003))) {
return 0x702938155351d2c1e8fb46b52a2d551f65b184f76ed3f30be746ebebcd7e80a2;
}
let _ = seed((k_1.y) ^ (seed(124976)) ^ (i18));
0x45f21e94335082dc8ad6c1c425fe3a1848e772ba2c400b9534e41e7542a95d35
}
fn f2(n: Shape, value: Option<u64>, rhs: (u64, bool), k_1: u64, total: u64, b: Point, a: u8, x: u64) -> Boxed<Point> {
if ((((b.x ^ rhs.0) % 1000003) == ((b.y ^ x) % 1000003))) {
return Boxed { tag: 599172u32, item: Point { x: total, tiny: b.tiny, y: b.y, on: false } };
}
let mut x = f1(Some(rhs.0), Point { x: k_1, tiny: b.tiny, y: 352332, on: rhs.1 });
let n = Point { x: ((k_1 + b.y) % 1000003), tiny: b.tiny, y: ((b.x + b.x) % 1000003), on: pick(b.on, rhs.1, rhs.1) };
let mut b = f1(value, b);
let mut rhs = Shape::Dot;
let _ = seed((total) ^ (n.y) ^ (n.x));
Boxed { tag: 233117u32, item: n }
}
fn f3(value: Option<Point>) -> u32 {
let mut x = ((((957501 * 155378) % 1000003) * ((seed(816277) * seed(750518)) % 1000003)) % 1000003);
if ((x == pick(x, x, false))) {
let mut k_1: b256 = f1(Some(x), (if true { Point { x: x, tiny: 230u8, y: x, on: false } } else { Point { x: x, tiny: 236u8, y: x, on: false } }));
if ((x < ((x + x) % 1000003))) {
let mut a = (if ((x < x)) { Some(x) } else { Some(x) });
let mut x0 = true;
x = ((((seed(949010) ^ x) % 1000003) + ((x + x) % 1000003)) % 1000003);
let _ = seed((seed(893559)) ^ (x) ^ (x));
}
let mut rhs = Shape::Small(228u8);
let mut i99 = 0;
while i99 < seed(2) {
i99 += 1;
let mut value = pick(Point { x: x, tiny: 133u8, y: x, on: true }, Point { x: x, tiny: 105u8, y: i99, on: true }, ((i99 <= x)));
let (value, x0) = (x, value.on);
let n = k_1;
let _ = seed((x) ^ (x) ^ (seed(502999)));
}
let _ = seed((i99) ^ (x) ^ (seed(840294)));
} else {
let k_1: Shape = f0(((seed(674759) ^ x) % 1000003), (if false { x } else { x }));
match value {
None => {
let (k_1, total) = (x, ((x < x)));
x = seed(936161);
let b = Option::<u64>::None;
x = k_1;
let _ = seed((k_1) ^ (k_1) ^ (k_1));
},
Some(a) => {
x = 330880;
x = 428134;
let _ = seed((x) ^ (a.y) ^ (x));
},
}
if ((((x + x) % 1000003) == ((x * x) % 1000003))) {
let (k_1, x0) = (x, pick(false, true, true));
x = ((((k_1 + x) % 1000003) + x) % 1000003);
let (total, a) = (((x ^ x) % 1000003), x0);
let _ = seed((seed(971022)) ^ (k_1) ^ (total));
} else {
x += ((x + ((x * 121799) % 1000003)) % 1000003);
x = 302611;
x = pick(x, seed(743231), ((x <= x)));
let _ = seed((x) ^ (x) ^ (x));
}
let _ = seed((seed(283285)) ^ (x) ^ (x));
}
let _ = seed((x) ^ (x) ^ (x));
608747u32
}
fn f4(rhs: u64, k_1: u32, x: u64, total: u32) -> (u64, bool) {
if ((((rhs + rhs) % 1000003) != ((x * rhs) % 1000003))) {
if ((x < x)) {
let mut b = 0x58d51a050a807a9092f233a4ae634acc24adef7dc51d7956e60b483d4035d97c;
let n = ((((rhs + x) % 1000003) ^ 369478) % 1000003);
let _ = seed((seed(424844)) ^ (n) ^ (n));
} else {
let mut rhs = f1(Option::<u64>::None, (if false { Point { x: rhs, tiny: 123u8, y: x, on: true } } else { Point { x: x, tiny: 138u8, y: seed(274459), on: true } }));
let mut k_1: Option<Point> = Option::<Point>::None;
let mut rhs = ((400277 + ((x ^ x) % 1000003)) % 1000003);
let _ = seed((rhs) ^ (x) ^ (x));
}
let mut rhs = f0(rhs, seed(872168));
let _ = seed((x) ^ (x) ^ (seed(651996)));
}
let _ = seed((rhs) ^ (rhs) ^ (seed(328936)));
(rhs, ((x != rhs)))
}
#[inline(never)]
fn f5(ref mut b: Point, x: [u64; 3], k_1: Option<u64>, rhs: u32, value: u64, total: u64, item: u64, n: u64) -> u64 {
let item = ((((n ^ value) % 1000003) + ((n ^ value) % 1000003)) % 1000003);
let n = f1(k_1, (if false { b } else { b }));
let mut a = Option::<Point>::None;
let _ = seed((value) ^ (seed(759824)) ^ (b.y));
((pick(b.x, value, b.on) + ((seed(327163) ^ total) % 1000003)) % 1000003)
}
fn main() -> u64 {
let mut n = Some(((seed(732477) * seed(210469)) % 1000003));
if ((((seed(766548) * seed(973458)) % 1000003) > ((seed(592936) * 156271) % 1000003))) {
let b: Option<Point> = Some(Point { x: seed(251478), tiny: 235u8, y: 410326, on: false });
let a = Point { x: ((135450 + seed(572889)) % 1000003), tiny: 71u8, y: ((seed(416469) * seed(879332)) % 1000003), on: ((seed(561369) > 539266)) };
let _ = seed((a.x) ^ (a.y) ^ (a.x));
} else {
if ((((seed(108309) + 456437) % 1000003) == ((seed(416098) + 950030) % 1000003))) {
let x0 = Boxed { tag: (if false { 126763u32 } else { 847897u32 }), item: Point { x: 571470, tiny: 137u8, y: 39539, on: false } };
let n: u64 = x0.item.x;
let b: Shape = Shape::At(x0.item);
let x0 = Point { x: x0.item.y, tiny: x0.item.tiny, y: ((793923 * n) % 1000003), on: x0.item.on };
let _ = seed((n) ^ (seed(876083)) ^ (x0.x));
}
let mut x0 = f3(Some(Point { x: 493490, tiny: 25u8, y: 579014, on: true }));
if ((((seed(291269) * 636644) % 1000003) != seed(829295))) {
let mut b = Boxed { tag: x0, item: Point { x: 386237, tiny: 17u8, y: seed(668429), on: false } };
let mut rhs = f2(Shape::Pair((b.item.x, true)), n, (b.item.y, b.item.on), ((b.item.x * b.item.y) % 1000003), ((b.item.x + seed(998661)) % 1000003), b.item, b.item.tiny, b.item.y);
let _ = seed((213813) ^ (rhs.item.x) ^ (rhs.item.x));
}
let _ = seed((seed(139726)) ^ (seed(853678)) ^ (seed(783778)));
}
let mut item = ((((seed(915319) + 193326) % 1000003) + ((seed(615224) + seed(756594)) % 1000003)) % 1000003);
let total = ((seed(41804) * pick(item, seed(209979), true)) % 1000003);
item = total;
let k_1 = f4(((item ^ total) % 1000003), 355352u32, total, 539200u32);
let mut a = f4(((total * item) % 1000003), 549926u32, total, 271738u32);
let mut a = f0(((total ^ k_1.0) % 1000003), 56885);
let mut n = f4(((k_1.0 + 864059) % 1000003), 344605u32, k_1.0, (if k_1.1 { 818992u32 } else { 724319u32 }));
let total: (u64, bool) = f4(((k_1.0 + item) % 1000003), 242857u32, ((k_1.0 ^ total) % 1000003), 779945u32);
let b = Point { x: ((seed(458219) ^ seed(538136)) % 1000003), tiny: pick(149u8, 141u8, total.1), y: pick(total.0, n.0, k_1.1), on: n.1 };
let mut a: Point = b;
a.x += ((((k_1.0 + b.x) % 1000003) + b.y) % 1000003);
a = a;
let _ = seed((n.0) ^ (k_1.0) ^ (a.x));
(if n.1 { total.0 } else { b.y })
}
