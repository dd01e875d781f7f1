library;

enum Size {
    Small: (),
    Medium: (),
    Large: (),
}

fn classify(size: u64) -> Size {
    if size < 2 {
        Size::Small
    } else if size < 5 {
        Size::Medium
    } else {
        Size::Large
    }
}

pub fn total(size: u64) -> u64 {
    let mut parts = Vec::new();
    parts.push(1);
    parts.push(size);
    let mut sum = 0;
    for part in parts.iter() {
        assert(part > 0);
        sum += match classify(part) {
            Size::Small => 10,
            Size::Medium => 20,
            Size::Large => 30,
        };
    }
    sum
}

pub fn refund(paid: u64) -> u64 {
    if paid > 5 { paid - 5 } else { 0 }
}

#[cfg(experimental_new_encoding = false)]
pub fn older() -> u64 {
    1
}
