//! The commands that need no window.

mod files;
mod render;
mod simulate;

use std::io::Write;

pub use files::{export, inspect, new};
pub use render::{render, write_picture};
pub use simulate::simulate;

/// Unlike `println!`, does not panic when a pipe is closed.
pub fn print(text: impl std::fmt::Display) -> anyhow::Result<()> {
    Ok(writeln!(
        std::io::stdout(),
        "{}",
        text.to_string().trim_end()
    )?)
}
