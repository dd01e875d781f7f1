library;

pub struct r#struct {
    pub r#let: u64,
}

pub enum r#enum {
    r#if: u64,
}

impl r#struct {
    pub fn r#fn(self) -> u64 {
        self.r#let + 1
    }
}
