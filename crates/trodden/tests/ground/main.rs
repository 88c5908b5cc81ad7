//! The ground through its public API.

mod agreement;
mod breakage;
mod earthworks;
mod holes;
mod memory;
mod passes;
mod queries;
mod scenarios;
mod shapes;
mod soils;
mod surroundings;
mod traction;
mod weather;
