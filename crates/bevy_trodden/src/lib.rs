//! Trodden.
