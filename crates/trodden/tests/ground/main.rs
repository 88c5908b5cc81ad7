//! The ground through its public API.

mod agreement;
mod breakage;
mod brushes;
mod earthworks;
mod edits;
mod holes;
mod memory;
mod passes;
mod procedural;
mod queries;
mod scenarios;
mod seams;
mod shapes;
mod snapshots;
mod soils;
mod surroundings;
mod sync;
mod traction;
mod weather;
