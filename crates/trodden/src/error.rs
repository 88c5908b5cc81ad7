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
    /// Bytes that should hold saved tracks or a tick do not: they are cut short, corrupt, of a
    /// newer version, or something else.
    #[error("{0}")]
    Unreadable(String),
    /// Saved tracks belong to other ground, soils or rule, or a tick does not follow the last one.
    #[error("{0}")]
    Mismatch(String),
    /// The store that tiles are paged to failed. No track was lost by it.
    #[error("cannot page tracks to or from disk: {0}")]
    Paging(String),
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
#[inline(always)]
pub(crate) fn check_range<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    match range.contains(&value) {
        true => Ok(()),
        false => Err(out_of_range(name, value, range)),
    }
}

#[cold]
fn out_of_range<T: Display>(name: &str, value: T, range: RangeInclusive<T>) -> Error {
    Error::invalid(name, value, format!("{} to {}", range.start(), range.end()))
}
