//! Programs that were written against the first release. Never change them.

mod core;
mod plugin;
