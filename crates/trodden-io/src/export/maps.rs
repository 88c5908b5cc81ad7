//! Weights, holes, textures and the mesh.

use glam::{DVec2, Vec3, Vec4};
use image::ExtendedColorType::{L8, Rgb8, Rgba8};
use trodden::{Grid, Material};

use super::appearance::Appearance;
use super::lattice::{SampleGrid, Texels};
use super::settings::MapChannel;
use super::surface::normal;
use super::{Exporter, Preset, Product, glb};
use crate::Error;
use crate::error::InFile;
use crate::output::encode_png;
use crate::raster::level;

impl Exporter<'_> {
    pub(super) fn write_weights(&mut self, lattice: SampleGrid) -> Result<(), Error> {
        let terrain = self.surface.terrain;
        let layers = terrain.material().layers.len();
        let levels = lattice.sample(layers, self.reading.progress, &|at, levels| {
            let uv = at / terrain.heightfield().size() + 0.5;
            let mut weights = [0.0; Material::MAX_LAYERS];
            for (map, weights) in terrain.blend_maps().iter().zip(weights.chunks_mut(4)) {
                bilinear(map, uv, |levels| levels).write_to_slice(weights);
            }
            // The first layer makes up for less than one level of paint, as it does when drawn.
            weights[0] += (1.0 - weights[..layers].iter().sum::<f32>()).max(0.0);
            quantise(&weights[..layers], levels);
        });
        self.write_layers("weights", lattice, &levels)
    }

    pub(super) fn write_shares(&mut self, lattice: SampleGrid) -> Result<(), Error> {
        let appearance = Appearance::new(self.surface, lattice.spacing().max_element())?;
        let layers = self.surface.terrain.material().all_layers().count();
        let levels = lattice.sample(layers, self.reading.progress, &|at, levels| {
            quantise(appearance.shares(at).all(), levels);
        });
        self.write_layers("shares", lattice, &levels)
    }

    pub(super) fn write_holes(&mut self, lattice: SampleGrid) -> Result<(), Error> {
        let terrain = self.surface.terrain;
        let levels = lattice.sample(1, self.reading.progress, &|at, levels: &mut [u8]| {
            let uv = at / terrain.heightfield().size() + 0.5;
            if let Some(mask) = terrain.holes() {
                levels[0] = bilinear(mask, uv, |level| [level; 4]).x.round() as u8;
            }
        });
        self.write_png("holes.png", lattice, L8, &levels)
    }

    /// Splits `levels`, which hold every layer's for each point, into files.
    fn write_layers(
        &mut self,
        kind: &'static str,
        lattice: SampleGrid,
        levels: &[u8],
    ) -> Result<(), Error> {
        let count = levels.len() / lattice.len();
        let each = if self.options.preset == Preset::Unreal {
            1
        } else {
            4
        };
        for (index, first) in (0..count).step_by(each).enumerate() {
            let group = first..count.min(first + each);
            // Unity takes a missing alpha for a full one, and editors mangle an empty one.
            let (color, channels) = match self.options.preset {
                Preset::Unreal => (L8, 1),
                preset if preset == Preset::Unity || group.len() == 4 => (Rgba8, 4),
                _ => (Rgb8, 3),
            };
            let mut samples = vec![0; lattice.len() * channels];
            for (sample, levels) in samples.chunks_mut(channels).zip(levels.chunks(count)) {
                sample[..group.len()].copy_from_slice(&levels[group.clone()]);
            }
            let mut png = Vec::new();
            encode_png(&mut png, lattice.samples, color, &samples).in_file(self.folder)?;
            let mut name = format!("{kind}_{index}.png");
            self.write_bytes(&name, &png)?;
            if each == 1 {
                // People pick a layer's file by its name, and scripts by its number.
                name = format!("{kind}_{}.png", self.settings.layers[first].stem);
                self.write_bytes(&name, &png)?;
            }
            let layers = &mut self.settings.layers[group];
            for (layer, channel) in layers.iter_mut().zip(["r", "g", "b", "a"]) {
                let file = name.clone();
                layer.maps.insert(kind, MapChannel { file, channel });
            }
            let names: Vec<&str> = layers.iter().map(|layer| &*layer.name).collect();
            let message = format!("holds {}", names.join(", "));
            self.reading.note(&self.folder.join(name), message);
        }
        Ok(())
    }

    /// How much of each texel is trodden, from 0 to 255.
    pub(super) fn marks(&self, texels: Texels) -> Vec<u8> {
        let marks = self.surface.tracks.map(|tracks| tracks.marks(texels));
        marks.unwrap_or_else(|| vec![0; texels.centers().len()])
    }

    pub(super) fn write_baked_maps(
        &mut self,
        texels: Texels,
        mesh: Option<SampleGrid>,
    ) -> Result<(), Error> {
        let (options, surface, progress) = (self.options, self.surface, self.reading.progress);
        let centers = texels.centers();
        let marks = self.marks(texels);
        if options.wants(Product::Tracks) {
            self.write_png("tracks.png", centers, L8, &marks)?;
        }
        if !(options.wants_color_texture() || options.wants(Product::Normal) || mesh.is_some()) {
            return Ok(());
        }
        let appearance = Appearance::new(surface, texels.size.max_element())?;
        // Green points to the first row, which lies at -z, except in DirectX.
        let green = if options.preset == Preset::Unreal {
            1.0
        } else {
            -1.0
        };
        let shaded = centers.sample(2, progress, &|at, levels: &mut [[u8; 3]]| {
            let (color, Vec3 { x, y, z }) =
                appearance.shade(at, &appearance.shares(at), marks[texels.index(at)]);
            levels[0] = color;
            levels[1] = [x, green * z, y].map(|along| level(0.5 + along / 2.0));
        });
        let map = |index| {
            shaded
                .iter()
                .skip(index)
                .step_by(2)
                .flatten()
                .copied()
                .collect::<Vec<u8>>()
        };
        let mut color = Vec::new();
        encode_png(&mut color, texels.count, Rgb8, &map(0)).in_file(self.folder)?;
        if options.wants_color_texture() {
            self.write_bytes("color.png", &color)?;
        }
        if options.wants(Product::Normal) {
            self.write_png("normal.png", centers, Rgb8, &map(1))?;
        }
        if let Some(lattice) = mesh {
            let step = lattice.spacing().max_element();
            let points = lattice.sample(1, progress, &|at, point| {
                point[0] = (
                    surface.height(at) as f32,
                    normal(surface.gradient(at, step)),
                );
            });
            self.write("terrain.glb", |sink| {
                glb::write(sink, lattice, &points, &color, |at| {
                    surface.terrain.is_hole(at)
                })
            })?;
        }
        Ok(())
    }
}

/// A map's levels at `uv`, which is 0 at its first sample and 1 at its last.
fn bilinear<T: Copy>(map: &Grid<T>, uv: DVec2, levels: fn(T) -> [u8; 4]) -> Vec4 {
    let at = uv.clamp(DVec2::ZERO, DVec2::ONE) * (map.size() - 1).as_dvec2();
    let (low, t) = (at.as_uvec2(), at.fract().as_vec2());
    let get = |column, row| Vec4::from(levels(map.get(column, row)).map(f32::from));
    let across = |row| get(low.x, row).lerp(get(low.x + 1, row), t.x);
    across(low.y).lerp(across(low.y + 1), t.y)
}

/// Levels in the proportions of `weights` that sum to exactly 255, by rounding their running sum.
fn quantise(weights: &[f32], levels: &mut [u8]) {
    let total: f32 = weights.iter().sum();
    let (mut sum, mut spent) = (0.0, 0);
    for (weight, out) in weights.iter().zip(levels) {
        sum += weight;
        *out = level(sum / total).saturating_sub(spent);
        spent += *out;
    }
}
