library;

pub struct Box {
    pub weight: u64,
}

pub fn limit() -> u64 {
    30
}
