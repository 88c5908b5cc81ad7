//! Heights in each format, with what another tool needs to scale them.

use std::io::Write;

use image::ExtendedColorType;
use rayon::prelude::*;

use super::lattice::SampleGrid;
use super::{Exporter, Preset, Product};
use crate::Error;
use crate::heightmap::{ByteOrder, Sidecar};
use crate::output::encode_exr;
use crate::raster::flip_rows;

impl Exporter<'_> {
    pub(super) fn write_heights(&mut self, lattice: SampleGrid) -> Result<(), Error> {
        let (options, surface) = (self.options, self.surface);
        let heights = lattice.sample(1, self.reading.progress, &|at, height| {
            height[0] = surface.height(at) as f32
        });
        let low = f64::from(heights.iter().copied().fold(f32::MAX, f32::min));
        let high = f64::from(heights.iter().copied().fold(f32::MIN, f32::max));
        // Level ground still needs a range that can be divided by.
        let range @ [low, high] = [low, if high > low { high } else { low + 1.0 }];
        self.reading
            .note(self.folder, advice(options.preset, lattice, range));

        if options.wants(Product::Png) || options.wants(Product::R16) {
            let scale = f64::from(u16::MAX) / (high - low);
            let level = |&height: &f32| ((f64::from(height) - low) * scale + 0.5) as u16;
            let mut levels: Vec<u16> = heights.par_iter().map(level).collect();
            // Unity's z points the other way, and its raw files start at the least z.
            let is_unity = options.preset == Preset::Unity;
            if is_unity {
                flip_rows(&mut levels, lattice.samples.x);
            }
            if options.wants(Product::Png) {
                self.write_png(
                    "height.png",
                    lattice,
                    ExtendedColorType::L16,
                    bytemuck::cast_slice(&levels),
                )?;
            }
            if options.wants(Product::R16) {
                levels.iter_mut().for_each(|level| *level = level.to_le());
                let name = if is_unity { "height.raw" } else { "height.r16" };
                self.write(name, |sink| {
                    Ok(sink.write_all(bytemuck::cast_slice(&levels))?)
                })?;
            }
            self.write_sidecar("height.json", lattice, 16, range, is_unity)?;
        }
        if options.wants(Product::Exr) {
            self.write("height_metres.exr", |sink| {
                encode_exr(sink, lattice.samples, heights)
            })?;
            self.write_sidecar("height_metres.json", lattice, 32, [0.0, 1.0], false)?;
        }
        Ok(())
    }

    fn write_sidecar(
        &mut self,
        name: &str,
        lattice: SampleGrid,
        bits: u32,
        range: [f64; 2],
        flipped: bool,
    ) -> Result<(), Error> {
        let sidecar = Sidecar {
            width: lattice.samples.x,
            height: lattice.samples.y,
            bbp: Some(bits),
            byte_order: Some(ByteOrder::Little),
            size: Some(lattice.size.to_array()),
            height_range: Some(range),
            flip_rows: Some(flipped),
            center: Some(lattice.center().to_array()),
        };
        self.write(name, |sink| {
            Ok(serde_json::to_writer_pretty(sink, &sidecar)?)
        })
    }
}

/// The numbers to enter where the heights are imported.
fn advice(preset: Preset, lattice: SampleGrid, [low, high]: [f64; 2]) -> String {
    let ([columns, rows], [x, z]) = (lattice.samples.to_array(), lattice.size.to_array());
    let [step_x, step_z] = lattice.spacing().to_array();
    match preset {
        Preset::Generic => {
            format!("{columns} x {rows} heights over {x} x {z} m, from {low:.3} to {high:.3} m")
        }
        Preset::Unity => format!(
            "in Unity's Import Raw: depth 16 bits, resolution {columns}, byte order Windows, no \
             flip, terrain size {x} x {:.4} x {z}; then put the terrain at y = {low:.4}",
            high - low
        ),
        // At a scale of 1, a landscape's samples are 1 cm apart and span 512 cm around level 32768.
        Preset::Unreal => format!(
            "in Unreal's landscape import: resolution {columns} x {rows}, scale {:.4}, {:.4}, \
             {:.4}, location z = {:.2}",
            100.0 * step_x,
            100.0 * step_z,
            100.0 * (high - low) / 65535.0 * 128.0,
            100.0 * (low + (high - low) / 65535.0 * 32768.0)
        ),
        Preset::Godot => format!(
            "in Terrain3D's importer: scale 1 and height offset 0, with a vertex spacing of \
             {step_x:.5} m (along z it is {step_z:.5} m)"
        ),
    }
}
