library;

pub use ::parts::{Box as Crate, limit as capacity};
