//! The program, its pictures and its window. They need a graphics adapter, and fail without one.

mod bricks;
mod commands;
mod details;
mod drawing;
mod editing;
mod formulas;
mod holes;
mod looks;
mod pipelines;
mod references;
mod seams;
mod support;
mod weather;
mod window;
