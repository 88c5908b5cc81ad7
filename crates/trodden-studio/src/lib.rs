//! The `trodden` program. It is a library only so that its tests can draw; none of it is an API.
#![doc(hidden)]
#![allow(missing_docs)]

mod bench;
mod cli;
mod commands;
mod editor;
mod engine;
mod faults;
pub mod offscreen;
mod progress;
pub mod simulation;
pub mod stage;

use std::process::ExitCode;

use clap::Parser;

use self::cli::{Cli, Command};

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => editor::open(&cli.studio),
        Some(Command::Render(render)) => commands::render(&render),
        Some(Command::Simulate(simulate)) => commands::simulate(&simulate),
        Some(Command::Inspect(inspect)) => commands::inspect(&inspect),
        Some(Command::Bench(bench)) => bench::bench(&bench),
        Some(Command::New(new)) => commands::new(new),
        Some(Command::Export(export)) => commands::export(export),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
