//! Trodden.
fn main() {}
