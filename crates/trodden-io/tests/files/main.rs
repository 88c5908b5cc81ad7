//! The readers and writers, on small generated files and on real ones.

mod autosave;
mod compressed_meshes;
mod editing;
mod elevation;
mod engines;
mod export;
mod fixtures;
mod geotiff;
mod heightmaps;
mod levels;
mod meshes;
mod pictures;
mod real_data;
mod rehearsal;
mod saving;
mod scatter;
mod scene;
mod starter;
mod strokes;
mod support;
mod text_grids;
mod texture_maps;
mod textures;
mod tiffs;
mod tracks;
mod weights;
