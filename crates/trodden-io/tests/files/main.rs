//! The readers and writers, on small generated files and on real ones.

mod real_data;
mod scene;
mod support;
