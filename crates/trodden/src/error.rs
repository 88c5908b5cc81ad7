use std::fmt::Display;
use std::ops::RangeInclusive;

/// Why a value was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or an argument is outside what it may be.
    #[error("{name} is {found}, expected {expected}")]
    #[non_exhaustive]
    Invalid {
        /// What was given, such as `tile_size`.
        name: String,
        /// Its value.
        found: String,
        /// What it may be.
        expected: String,
    },
}

impl Error {
    pub(crate) fn invalid(name: impl Display, found: impl Display, expected: impl Display) -> Self {
        Self::Invalid {
            name: name.to_string(),
            found: found.to_string(),
            expected: expected.to_string(),
        }
    }
}

/// Refuses a value outside `range`, and NaN.
pub(crate) fn check_range<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let expected = format!("{} to {}", range.start(), range.end());
    Err(Error::invalid(name, value, expected))
}
