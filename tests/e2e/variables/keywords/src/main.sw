script;

mod r#trait;

use r#trait::{r#enum, r#struct};

configurable {
    r#const: u64 = 2,
}

#[inline(never)]
fn r#match(r#type: u64) -> u64 {
    let r#in = r#struct { r#let: r#type * r#const };
    let r#else = r#enum::r#if(r#in.r#fn());
    match r#else {
        r#enum::r#if(r#return) => r#return,
    }
}

fn main() -> u64 {
    r#match(20)
}
