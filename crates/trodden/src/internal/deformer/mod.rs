//! Turns something that an engine moves into contacts: a foot, a wheel or a crate.
//!
//! In each frame the engine calls [`Trace::touch`], and presses what the trace then owes. Before each
//! tick it presses what [`Trace::advance`] gives.

mod pace;
mod touch;
mod trace;

pub use self::touch::{Report, Underside};
pub use self::trace::{Footfall, Load, Trace};
