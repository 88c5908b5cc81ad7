//! Chooses the plots near the cameras on which a scatter is drawn. `scatter.wgsl` places its copies.
//!
//! A plot's copies are in order of how far they are seen, so a far plot draws only the first few.

use bytemuck::{bytes_of, cast_slice};
use glam::{DVec2, DVec3, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use trodden::{Model, Scatter, ScatterKind};

use crate::detail::MAX_EYES;
use crate::instances::{Clock, Instances, SetHeader};
use crate::layout::Layout;
use crate::plots::{PIECES, Plot, Plots};
use crate::shaders::shared_structs;
use crate::texels::{Format, Texels, average_bytes};
use crate::{
    Engine, InstanceKind, InstanceMesh, InstanceSet, NewPatch, PatchChanges, Quality, SetFrame,
};

/// The most triangles on a plot, unless one copy has more, and the most plots from an eye to the range.
const PLOT_TRIANGLES: f32 = 32_768.0;
const MOST_ACROSS: f32 = 16.0;
/// A mesh's plot can have this much more area than a terrain's.
const FOLDED: f32 = 1.5;
/// The most plots that are drawn. The farthest are left out.
const MOST_PLOTS: usize = 1024 * MAX_EYES;
const MOST_MESH_PLOTS: usize = 1024;
/// The share of a plot's side that an eye moves before plots are chosen again.
const SLACK: f32 = 0.1;
const FIRST_BYTE: usize = size_of::<SetHeader>() + size_of::<ScatterSettings>();

shared_structs! {
    struct ScatterSettings {
        tint: Vec3,
        layer: u32,
        size: f32,
        side: f32,
        full: f32,
        range: f32,
        sway: f32,
        seed: i32,
        padding: Vec2,
    }
}

/// A blade of so many segments, which narrows to a point.
fn blade(segments: u32) -> InstanceMesh {
    let corner = |i: u32| {
        let along = (i / 2) as f32 / segments as f32;
        Vec3::new(
            [-1.0, 1.0][i as usize % 2] * (1.0 - along * along),
            along,
            0.0,
        )
    };
    let indices = (0..2 * segments - 1).flat_map(|i| [i, i + 1 + i % 2, i + 2 - i % 2]);
    InstanceMesh::new((0..=2 * segments).map(corner).collect(), indices.collect())
}

/// One copy, which is 1 high or 1 in radius.
fn shape(kind: &ScatterKind, quality: Quality) -> (InstanceKind, InstanceMesh) {
    match kind {
        ScatterKind::Stones => (
            InstanceKind::Stones,
            InstanceMesh::ball(quality.pick([0, 1, 2])),
        ),
        ScatterKind::Model(model) => {
            let mesh = InstanceMesh {
                positions: model
                    .positions()
                    .iter()
                    .map(|at| at / model.height())
                    .collect(),
                normals: model.normals().to_vec(),
                uvs: model.uvs().to_vec(),
                colors: model
                    .colors()
                    .iter()
                    .map(|color| color.extend(0.0))
                    .collect(),
                indices: model.indices().to_vec(),
            };
            (InstanceKind::Models, mesh)
        }
        _ => (InstanceKind::Grass, blade(quality.pick([1, 2, 3]))),
    }
}

/// A model's texture, which is white if it has none. The most opaque of four texels counts for more,
/// or leaves would thin out with distance.
pub(crate) fn texture(model: &Model) -> Texels {
    let white = (UVec2::ONE, vec![[255; 4]]);
    let (size, texels) =
        (model.texture()).map_or(white, |map| (map.size(), map.samples().to_vec()));
    let average = |four: [[u8; 4]; 4]| {
        let ([r, g, b, mean], most) = (
            average_bytes(four),
            four.map(|texel| texel[3]).into_iter().max(),
        );
        [r, g, b, mean + (most.unwrap_or(mean) - mean) / 4]
    };
    Texels::mipmapped(Format::Rgba8Srgb, size, vec![texels], average)
}

/// One of a material's scatters, as it is drawn.
pub(crate) struct Scattering<H> {
    instances: Instances<H>,
    settings: ScatterSettings,
    density: f32,
    /// The copies in each mesh, from the most down.
    copies: Vec<u32>,
    /// Metres that a copy reaches from its root.
    reach: f32,
    /// None on a terrain, whose plots are squares.
    plots: Option<Plots>,
    /// Where a terrain's origin lies among those squares, which go on into its neighbours.
    anchor: DVec2,
    /// By a plot's id: its slot, and its mesh.
    drawn: FxHashMap<u64, (usize, usize)>,
    free: Vec<usize>,
    /// What the plots were chosen for.
    eyes: Vec<DVec3>,
}

impl<H: Clone> Scattering<H> {
    /// Metres from an eye past which no copy is drawn.
    pub fn range(scatter: &Scatter, quality: Quality) -> f32 {
        scatter.range * quality.pick([0.5, 1.0, 1.5])
    }

    /// Scatters with different `seed`s do not share their places.
    pub fn new(
        scatter: &Scatter,
        seed: usize,
        quality: Quality,
        (layout, anchor): (&Layout, DVec3),
        engine: &mut impl Engine<Handle = H>,
    ) -> Self {
        let (kind, one) = shape(&scatter.kind, quality);
        let density = scatter.density.max(1.0e-6);
        let most_copies = (3.0 * PLOT_TRIANGLES / one.indices.len() as f32).max(1.0);
        let range = Self::range(scatter, quality);
        let side = (range / 10.0).min((most_copies / density).sqrt());
        let range = range.min(MOST_ACROSS * side);
        let full = match kind {
            InstanceKind::Grass => 14.0 * scatter.size * quality.pick([0.45, 1.0, 1.8]),
            InstanceKind::Stones => 36.0 * scatter.size * quality.pick([0.5, 1.0, 1.5]),
            _ => 0.8 * range,
        };
        let plots = layout.mesh().map(|triangles| Plots::new(triangles, side));
        let most = density * side * side * if plots.is_some() { FOLDED } else { 1.0 };
        let halves = |&copies: &u32| (copies > 4).then(|| copies.div_ceil(2));
        let copies: Vec<_> = std::iter::successors(Some(most.ceil() as u32), halves).collect();
        let settings = ScatterSettings {
            tint: scatter.tint,
            layer: scatter.layer as u32,
            size: scatter.size,
            side,
            full,
            range,
            sway: scatter.sway,
            seed: seed as i32,
            padding: Vec2::ZERO,
        };
        let (most_plots, plot_bytes) = Self::capacity(plots.is_some());
        let set = InstanceSet {
            kind,
            buffer: engine.create_buffer(FIRST_BYTE + most_plots * plot_bytes),
            texture: match &scatter.kind {
                ScatterKind::Model(model) => Some(engine.create_look(texture(model))),
                _ => None,
            },
            casts_shadows: quality
                >= if kind == InstanceKind::Grass {
                    Quality::High
                } else {
                    Quality::Medium
                },
        };
        engine.write_buffer(
            &set.buffer,
            size_of::<SetHeader>(),
            bytes_of(&settings).to_vec(),
        );
        let farthest = one
            .positions
            .iter()
            .fold(0.0, |most: f32, at| most.max(at.length()));
        Self {
            instances: Instances::new(
                set,
                copies.iter().map(|&copies| one.repeated(copies)).collect(),
            ),
            settings,
            density,
            copies,
            reach: scatter.size * farthest * 1.6,
            plots,
            anchor: anchor.xz(),
            drawn: FxHashMap::default(),
            free: (0..most_plots).rev().collect(),
            eyes: Vec::new(),
        }
    }

    /// How many plots the buffer holds, and the bytes of each.
    fn capacity(is_mesh: bool) -> (usize, usize) {
        match is_mesh {
            true => (MOST_MESH_PLOTS, 16 * (1 + PIECES)),
            false => (MOST_PLOTS, 16),
        }
    }

    /// The plots within `range` of an eye, each with its distance.
    fn near(&self, layout: &Layout, eye: Vec3, range: f32) -> Vec<(Plot, f32)> {
        let side = self.settings.side;
        let plots: Vec<_> = match &self.plots {
            Some(plots) => plots.near(eye, range).collect(),
            None => {
                let [low, high] = [-range, range].map(|by| {
                    ((self.anchor.as_vec2() + eye.xz() + by) / side)
                        .floor()
                        .as_ivec2()
                });
                let square = |index: IVec2| {
                    let [min, max] = [index, index + 1]
                        .map(|corner| corner.as_dvec2() * f64::from(side) - self.anchor);
                    Some(Plot::square(index, layout.terrain_bounds(min, max)?, side))
                };
                let all =
                    (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
                all.filter_map(square).collect()
            }
        };
        // On a terrain, an eye's y is its distance to the ground.
        let flat = Vec3::new(1.0, f32::from(self.plots.is_some()), 1.0);
        let distance = |plot: Plot| eye.distance(eye.clamp(plot.bounds[0], plot.bounds[1]) * flat);
        let measured = plots.into_iter().map(|plot| (plot, distance(plot)));
        measured.filter(|&(_, distance)| distance < range).collect()
    }

    /// With `is_edited`, the ground may have changed its heights or its soil.
    pub fn update(
        &mut self,
        layout: &Layout,
        engine: &mut impl Engine<Handle = H>,
        eyes: &[DVec3],
        clock: Clock,
        is_edited: bool,
    ) -> SetFrame<H> {
        let slack = SLACK * self.settings.side;
        let is_still = |(a, b): (&DVec3, &DVec3)| a.distance(*b) < slack.into();
        let has_moved = self.eyes.len() != eyes.len() || !self.eyes.iter().zip(eyes).all(is_still);
        let mut changes = PatchChanges::default();
        if is_edited || (has_moved && !eyes.is_empty()) {
            self.eyes = eyes.to_vec();
            changes = self.choose(layout, engine, is_edited);
        }
        if !self.drawn.is_empty() && !eyes.is_empty() {
            self.instances.write_header(engine, eyes, clock);
        }
        self.instances.frame(changes)
    }

    fn choose(
        &mut self,
        layout: &Layout,
        engine: &mut impl Engine<Handle = H>,
        is_edited: bool,
    ) -> PatchChanges {
        let ScatterSettings {
            side, full, range, ..
        } = self.settings;
        let (slack, (most_plots, plot_bytes)) =
            (SLACK * side, Self::capacity(self.plots.is_some()));
        let near = |eye: &DVec3| self.near(layout, eye.as_vec3(), range + slack);
        let mut near: Vec<_> = self.eyes.iter().flat_map(near).collect();
        near.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (mut before, mut changes) = (std::mem::take(&mut self.drawn), PatchChanges::default());
        let mut chosen = Vec::new();
        for (plot, distance) in near {
            if self.drawn.len() < most_plots && !self.drawn.contains_key(&plot.id) {
                let old = before.remove(&plot.id);
                self.drawn.insert(plot.id, old.unwrap_or_default());
                chosen.push((plot, distance, old));
            }
        }
        changes
            .removed
            .extend(before.into_values().map(|(slot, _)| slot));
        self.free.extend(&changes.removed);
        for (plot, distance, old) in chosen {
            let count = self.density * plot.area;
            let shown = count * (full / (distance - slack).max(full)).powi(2);
            let mesh = self
                .copies
                .partition_point(|&copies| copies as f32 >= shown)
                .saturating_sub(1);
            let Some(slot) = old.map(|(slot, _)| slot).or_else(|| self.free.pop()) else {
                continue;
            };
            self.drawn.insert(plot.id, (slot, mesh));
            if old.is_none() {
                let mut bytes = [bytes_of(&plot.id), cast_slice(&[count, 0.0])].concat();
                if let Some(plots) = &self.plots {
                    bytes.extend_from_slice(cast_slice(&plots.pieces(plot)));
                }
                engine.write_buffer(
                    &self.instances.buffer,
                    FIRST_BYTE + slot * plot_bytes,
                    bytes,
                );
            }
            if is_edited || old != Some((slot, mesh)) {
                let margin = self.reach + layout.reach();
                let bounds = [plot.bounds[0] - margin, plot.bounds[1] + margin];
                changes.added.push(NewPatch {
                    slot,
                    mesh,
                    band: 0,
                    bounds,
                });
            }
        }
        changes
    }
}
