//! What a benchmark returns.

use std::error::Error;

pub(crate) type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// One figure.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    /// What was measured. No two measurements share a name.
    pub name: String,
    /// The figure.
    pub value: f64,
    /// Its unit. `x` is a ratio.
    pub unit: &'static str,
}

impl Measurement {
    pub(crate) fn new(name: impl Into<String>, value: f64, unit: &'static str) -> Self {
        let name = name.into();
        Self { name, value, unit }
    }
}
