//! The ground through its public API.

mod agreement;
mod memory;
mod queries;
mod scenarios;
mod shapes;
mod soils;
