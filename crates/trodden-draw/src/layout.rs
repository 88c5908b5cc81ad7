//! The patches that draw a surface from frame to frame, each keeping its slot while it lasts.

use bytemuck::Pod;
use glam::{BVec4, DVec2, DVec3, UVec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use trodden::{Heightfield, Material, Surface};

use crate::bricks::Bricks;
use crate::detail::{Detail, MAX_EYES, MAX_PATCHES, Subdivision, longest_focal_length, padded};
use crate::selection::{Change, Selection, View};
use crate::settings::most_relief;
use crate::square::Square;
use crate::squares::Squares;
use crate::triangles::{Cluster, Triangles};

/// The most bytes that the shaders read of a patch.
const PATCH_BYTES: usize = 48;
/// In spacings of the finest vertices. A terrain then takes half of [`MAX_PATCHES`] within `near`.
const MOST_NEAR: f64 = 800.0;
/// How many [`NewPatch::band`]s a terrain has: one for each level from 2 to 9. A mesh has one.
pub(crate) const TERRAIN_BANDS: usize = 8;
/// The most that a lump of a wall stands out, in metres, and a crag, over the cliff's relief.
const LUMPS: f32 = 0.015;
const CRAGS: f32 = 2.1;
const EVERYWHERE: [DVec2; 2] = [DVec2::MIN, DVec2::MAX];

/// A patch to draw from now on.
pub struct NewPatch {
    /// What to tell the vertex shader.
    pub slot: usize,
    /// Which of [`patch_meshes`] draws it.
    pub mesh: usize,
    /// Lower bands lie nearer, by and large, so draw them first.
    pub band: usize,
    /// The corners of a box around it, however it is displaced.
    pub bounds: [Vec3; 2],
}

/// What differs from the frame before.
#[derive(Default)]
pub struct PatchChanges {
    /// Slots that are free now.
    pub removed: Vec<usize>,
    /// Slots with a new patch, or with new bounds.
    pub added: Vec<NewPatch>,
}

/// The vertices and triangles of each kind of patch.
pub fn patch_meshes() -> impl Iterator<Item = (Vec<[f32; 3]>, Vec<u16>)> {
    (0..Triangles::KINDS)
        .map(Triangles::mesh)
        .chain([false, true].map(Squares::mesh))
}

/// Numbers patches, and holds what the shaders read of each.
pub(crate) struct Slots<P> {
    patches: Vec<Option<P>>,
    free: Vec<usize>,
    touched: Vec<usize>,
    bytes: Vec<u8>,
}

impl<P> Default for Slots<P> {
    fn default() -> Self {
        Self {
            patches: Vec::new(),
            free: Vec::new(),
            touched: Vec::new(),
            bytes: Vec::new(),
        }
    }
}

impl<P: Copy> Slots<P> {
    pub fn insert(&mut self, patch: P) -> usize {
        let slot = self.free.pop().unwrap_or(self.patches.len());
        self.patches.resize(self.patches.len().max(slot + 1), None);
        self.patches[slot] = Some(patch);
        self.touched.push(slot);
        slot
    }

    pub fn remove(&mut self, slot: usize) {
        self.patches[slot] = None;
        self.free.push(slot);
        self.touched.push(slot);
    }

    pub fn write<T: Pod>(&mut self, slot: usize, data: &T) {
        if self.bytes.len() <= slot * size_of::<T>() {
            self.bytes.resize(self.patches.len() * size_of::<T>(), 0);
        }
        self.bytes[slot * size_of::<T>()..][..size_of::<T>()]
            .copy_from_slice(bytemuck::bytes_of(data));
    }

    pub fn len(&self) -> usize {
        self.patches.len() - self.free.len()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, P)> {
        let slots = self.patches.iter().enumerate();
        slots.filter_map(|(slot, &patch)| Some((slot, patch?)))
    }

    /// What has changed since the last call, and the patches that `is_resized`.
    fn take_changes(
        &mut self,
        is_resized: Option<impl Fn(P) -> bool>,
        describe: impl Fn(usize, P) -> NewPatch,
    ) -> PatchChanges {
        let (mut touched, mut changes) =
            (std::mem::take(&mut self.touched), PatchChanges::default());
        if let Some(is_resized) = is_resized {
            touched.extend(
                self.iter()
                    .filter_map(|(slot, patch)| is_resized(patch).then_some(slot)),
            );
        }
        touched.sort_unstable();
        touched.dedup();
        for slot in touched {
            match self.patches[slot] {
                Some(patch) => changes.added.push(describe(slot, patch)),
                None => changes.removed.push(slot),
            }
        }
        changes
    }
}

enum Tree {
    Terrain(Squares, Selection, Slots<Square>),
    Mesh(Triangles, Slots<Cluster>),
}

/// The subdivision of one surface.
pub(crate) struct Layout {
    tree: Tree,
    subdivision: Option<Subdivision>,
    detail: Detail,
    /// Metres that soil reaches above the hard ground, and relief and tracks from there.
    soil_depth: f32,
    relief: f32,
    highest: f32,
    /// The corners of the part in which the bounds and ranges of patches are out of date.
    stale: Option<[DVec2; 2]>,
    /// The eyes and the focal length that the patches were last chosen for.
    chosen_for: (Vec<DVec3>, f64),
}

impl Layout {
    /// The size of the buffer of patches.
    pub const BYTES: usize = (MAX_EYES + 1) * 16 + MAX_PATCHES * PATCH_BYTES;

    /// No patches yet. Call [`configure`](Self::configure) before [`update`](Self::update).
    pub fn new(surface: &Surface, cell_size: f64) -> Self {
        Self {
            tree: match surface {
                Surface::Terrain(terrain) => Tree::Terrain(
                    Squares::new(terrain.heightfield(), cell_size),
                    Selection::default(),
                    Slots::default(),
                ),
                Surface::Mesh(mesh) => Tree::Mesh(Triangles::new(mesh), Slots::default()),
                _ => unreachable!("this crate is released with the core, and knows its surfaces"),
            },
            subdivision: None,
            detail: Detail {
                finest: cell_size / 2.0,
                ..Detail::default()
            },
            soil_depth: 0.0,
            relief: 0.0,
            highest: 0.0,
            stale: None,
            chosen_for: Default::default(),
        }
    }

    pub fn detail(&self) -> &Detail {
        &self.detail
    }

    pub fn mesh(&self) -> Option<&Triangles> {
        match &self.tree {
            Tree::Terrain(..) => None,
            Tree::Mesh(triangles, _) => Some(triangles),
        }
    }

    /// Metres from the hard ground that the surface may lie, but for crags.
    pub fn reach(&self) -> f32 {
        self.soil_depth + self.relief + self.highest
    }

    /// The corners of a box around a terrain's hard ground between two corners, if there is any.
    pub fn terrain_bounds(&self, min: DVec2, max: DVec2) -> Option<[Vec3; 2]> {
        let Tree::Terrain(squares, ..) = &self.tree else {
            return None;
        };
        Some(squares.bounds_between([min, max]))
            .filter(|[low, high]| low.x < high.x && low.z < high.z)
    }

    /// Sets what subdivision depends on, and returns whether the [`detail`](Self::detail) may have
    /// changed. No soil is over `deepest` metres deep, and no track over `highest` high.
    pub fn configure(
        &mut self,
        material: &Material,
        [deepest, highest]: [f32; 2],
        subdivision: Subdivision,
    ) -> bool {
        // Snow that deepens does so in steps here, since each makes all bounds stale.
        let fallen = (10.0 * (deepest - material.total_depth())).ceil() / 10.0;
        let (soil_depth, relief) = (material.total_depth() + fallen, most_relief(material));
        let is_new = self.subdivision.replace(subdivision) != Some(subdivision);
        let mut is_rougher = relief > self.relief;
        if let Tree::Terrain(squares, ..) = &mut self.tree {
            let crags = material.cliff.map_or(0.0, |cliff| cliff.relief);
            is_rougher |= std::mem::replace(&mut squares.cliff_relief, crags) != crags;
        }
        if is_new || soil_depth > self.soil_depth || is_rougher || highest > self.highest {
            self.stale = Some(EVERYWHERE);
        }
        (self.soil_depth, self.relief, self.highest) = (soil_depth, relief, highest);
        (self.detail.near, self.detail.far) = (subdivision.near, subdivision.far);
        if let Tree::Terrain(squares, ..) = &self.tree {
            self.detail.finest = squares.finest(subdivision.segments);
            self.detail.near = subdivision.near.min(MOST_NEAR * self.detail.finest);
        }
        is_new
    }

    /// Whether a terrain has a neighbour at -x, +x, -z and +z.
    pub fn seams(&self) -> BVec4 {
        match &self.tree {
            Tree::Terrain(squares, ..) => squares.seams,
            Tree::Mesh(..) => BVec4::FALSE,
        }
    }

    pub fn set_seams(&mut self, seams: BVec4) {
        if let Tree::Terrain(squares, ..) = &mut self.tree
            && std::mem::replace(&mut squares.seams, seams) != seams
        {
            self.stale = Some(EVERYWHERE);
        }
    }

    /// Takes a terrain's heights, which differ between two samples.
    pub fn reshape(&mut self, field: &Heightfield, samples: [UVec2; 2]) {
        if let Tree::Terrain(squares, ..) = &mut self.tree {
            let [low, high] = squares.reshape(field, samples);
            let [min, max] = self.stale.unwrap_or([low, high]);
            self.stale = Some([min.min(low), max.max(high)]);
        }
    }

    /// A camera as [`update`](Self::update) takes it. Both are in the surface's own space.
    pub fn eye(&self, camera: DVec3) -> DVec3 {
        match &self.tree {
            Tree::Terrain(squares, ..) => squares.eye(camera, f64::from(self.soil_depth)),
            Tree::Mesh(..) => camera,
        }
    }

    /// Chooses the patches for 1 to [`MAX_EYES`] eyes. Returns what has changed, if anything has,
    /// and the buffer of patches. Call it after each update of the `bricks`.
    pub fn update(
        &mut self,
        eyes: &[DVec3],
        focal_lengths: impl Iterator<Item = Option<f64>>,
        bricks: &Bricks,
    ) -> Option<(PatchChanges, Vec<u8>)> {
        let focal_length = longest_focal_length(focal_lengths);
        let before = std::mem::replace(&mut self.chosen_for, (eyes.to_vec(), focal_length));
        let stale = self.stale.take();
        let zoomed = (before.1 != focal_length).then_some(EVERYWHERE);
        let change = |corners| Change {
            corners,
            only_adds_tracks: false,
        };
        let mut changed: Vec<_> = stale.into_iter().map(change).collect();
        if self.mesh().is_none() {
            changed.extend(bricks.census_changes().chain(zoomed.map(change)));
        }
        if before.0 == eyes && changed.is_empty() {
            return None;
        }
        let is_stale = |[min, max]: [DVec2; 2]| {
            stale.is_some_and(|[low, high]| min.cmple(high).all() && max.cmpge(low).all())
        };
        let above = self.reach();
        let widened = |[low, high]: [Vec3; 2], below: Vec3, above: Vec3| {
            [low - below - 0.001, high + above + 0.001]
        };
        let (changes, limits, patches) = match &mut self.tree {
            Tree::Terrain(squares, selection, slots) => {
                let view = View {
                    eyes,
                    focal_length,
                    detail: self.detail,
                    has_tracks: &|min, max| bricks.has_tracks(min, max),
                };
                selection.update(squares, &view, changed, slots);
                let is_resized = stale.map(|_| |square| is_stale(squares.extent(square)));
                // On a terrain soil lies upwards only.
                let bounds = |square| {
                    let crags = squares.cliff_relief * f32::from(squares.may_be_steep(square));
                    let rough = LUMPS + CRAGS * crags;
                    widened(
                        squares.bounds(square),
                        Vec3::Y * self.relief + rough,
                        Vec3::Y * above + rough,
                    )
                };
                let changes = slots.take_changes(is_resized, |slot, square| NewPatch {
                    slot,
                    mesh: Triangles::KINDS as usize + usize::from(squares.needs_skirt(square)),
                    band: (square.level.saturating_sub(2) as usize).min(TERRAIN_BANDS - 1),
                    bounds: bounds(square),
                });
                (changes, Vec4::ZERO, slots.bytes())
            }
            Tree::Mesh(triangles, slots) => {
                let segments = self
                    .subdivision
                    .and_then(|subdivision| subdivision.segments);
                let (limits, chosen) = triangles.select(eyes, &self.detail, segments);
                let mut unused: FxHashMap<_, _> = slots
                    .iter()
                    .map(|(slot, cluster)| (cluster, slot))
                    .collect();
                let new: Vec<_> = chosen
                    .into_iter()
                    .filter(|cluster| unused.remove(cluster).is_none())
                    .collect();
                unused.into_values().for_each(|slot| slots.remove(slot));
                for cluster in new {
                    let slot = slots.insert(cluster);
                    slots.write(slot, &triangles.data(cluster));
                }
                let bounds = |cluster| {
                    widened(
                        triangles.bounds(cluster),
                        Vec3::splat(above + LUMPS),
                        Vec3::splat(above + LUMPS),
                    )
                };
                let changes =
                    slots.take_changes(stale.map(|_| |_| true), |slot, cluster| NewPatch {
                        slot,
                        mesh: cluster.kind() as usize,
                        band: 0,
                        bounds: bounds(cluster),
                    });
                (changes, limits, slots.bytes())
            }
        };
        let parts = [
            bytemuck::cast_slice(&padded(eyes)),
            bytemuck::bytes_of(&limits),
            patches,
        ]
        .concat();
        Some((changes, parts))
    }
}
