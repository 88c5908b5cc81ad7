//! The patches that draw a surface from frame to frame, each keeping its slot while it lasts.

use glam::{DVec2, DVec3, UVec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use trodden::{Heightfield, Material, MeshSurface, Surface};

use crate::detail::{Detail, MAX_EYES, MAX_PATCHES};
use crate::squares::{Square, Squares};
use crate::triangles::{Piece, Triangles};

/// The most bytes that the shaders read of a patch.
const PATCH_BYTES: usize = 48;

enum Tree {
    Terrain(Squares),
    Mesh(Triangles),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Patch {
    Square(Square),
    Piece(Piece),
}

/// A patch to draw from now on.
pub struct NewPatch {
    /// Its place in the buffer.
    pub slot: usize,
    /// Which of [`Layout::meshes`] draws it.
    pub mesh: usize,
    /// The corners of a box around it, however it is displaced.
    pub bounds: [Vec3; 2],
}

/// What differs from the frame before.
#[derive(Default)]
pub struct PatchChanges {
    /// Slots that are free now.
    pub removed: Vec<usize>,
    /// The new patches.
    pub added: Vec<NewPatch>,
    /// Patches that have new bounds.
    pub resized: Vec<NewPatch>,
    /// The whole buffer, as the vertex shader reads it.
    pub bytes: Vec<u8>,
}

/// The subdivision of one surface.
pub struct Layout {
    tree: Tree,
    detail: Detail,
    segments: Option<u32>,
    /// Metres that soil and relief reach above the hard ground, and rims above that.
    soil_depth: f32,
    margin: f32,
    slots: FxHashMap<Patch, usize>,
    free: Vec<usize>,
    /// The corners of the part in which the bounds of patches are out of date.
    stale: Option<[DVec2; 2]>,
    /// What the patches were last chosen for.
    chosen_for: Option<(Vec<DVec3>, u64)>,
}

impl Layout {
    /// The size of the buffer that [`PatchChanges::bytes`] go into.
    pub const BYTES: usize = (MAX_EYES + 1) * 16 + MAX_PATCHES * PATCH_BYTES;

    /// The vertices and triangles of each kind of patch.
    pub fn meshes() -> impl Iterator<Item = (Vec<[f32; 3]>, Vec<u16>)> {
        (0..Triangles::KINDS)
            .map(Triangles::mesh)
            .chain([Squares::mesh()])
    }

    /// No patches yet. Call [`configure`](Self::configure) before [`update`](Self::update).
    pub fn new(surface: &Surface, cell_size: f64) -> Self {
        Self {
            tree: match surface {
                Surface::Terrain(terrain) => {
                    Tree::Terrain(Squares::new(terrain.heightfield(), cell_size))
                }
                Surface::Mesh(mesh) => Tree::Mesh(Triangles::new(mesh)),
                _ => unreachable!("this crate is released with the core, and knows its surfaces"),
            },
            detail: Detail {
                near: 0.0,
                far: 0.0,
                finest: cell_size / 2.0,
            },
            segments: None,
            soil_depth: 0.0,
            margin: 0.0,
            slots: FxHashMap::default(),
            free: Vec::new(),
            stale: None,
            chosen_for: None,
        }
    }

    /// A mesh's triangles as the shaders read them. Nothing for a terrain.
    pub fn mesh_bytes(&self) -> Option<&[u8]> {
        match &self.tree {
            Tree::Terrain(_) => None,
            Tree::Mesh(triangles) => Some(triangles.bytes()),
        }
    }

    /// Sets what subdivision depends on, and returns what the shaders must morph by. No edge of the
    /// source is cut into more than `segments`.
    pub fn configure(
        &mut self,
        material: &Material,
        near: f64,
        far: f64,
        segments: Option<u32>,
    ) -> Detail {
        let soils = material
            .all_layers()
            .filter_map(|layer| layer.soil.as_ref());
        let relief = material
            .all_layers()
            .map(|layer| layer.relief)
            .fold(0.0, f32::max);
        let reach = (
            material.total_depth(),
            relief + soils.map(|soil| soil.max_rim).fold(0.0, f32::max),
        );
        if reach.0 + reach.1 > self.soil_depth + self.margin {
            self.stale = Some([DVec2::MIN, DVec2::MAX]);
        }
        (self.soil_depth, self.margin) = reach;
        (self.detail.near, self.detail.far, self.segments) = (near, far, segments);
        if let Tree::Terrain(squares) = &self.tree {
            self.detail.finest = squares.finest(segments);
        }
        self.chosen_for = None;
        self.detail
    }

    /// Takes a terrain's heights, which differ between two samples.
    pub fn reshape(&mut self, field: &Heightfield, samples: [UVec2; 2]) {
        if let Tree::Terrain(squares) = &mut self.tree {
            let [low, high] = squares.reshape(field, samples);
            self.stale = Some(
                self.stale
                    .map_or([low, high], |[min, max]| [min.min(low), max.max(high)]),
            );
            self.chosen_for = None;
        }
    }

    /// Takes a mesh whose vertices have other weights.
    pub fn repaint(&mut self, mesh: &MeshSurface) {
        self.tree = Tree::Mesh(Triangles::new(mesh));
    }

    /// A camera as [`update`](Self::update) takes it. Both are in the surface's own space.
    pub fn eye(&self, camera: DVec3) -> DVec3 {
        match &self.tree {
            Tree::Terrain(squares) => squares.eye(camera, f64::from(self.soil_depth)),
            Tree::Mesh(_) => camera,
        }
    }

    /// Chooses the patches for 1 to [`MAX_EYES`] eyes. `has_tracks` says whether there may be any
    /// between two corners, and `revision` changes when its answers do.
    pub fn update(
        &mut self,
        eyes: &[DVec3],
        revision: u64,
        has_tracks: impl Fn(DVec2, DVec2) -> bool,
    ) -> Option<PatchChanges> {
        if self.chosen_for.replace((eyes.to_vec(), revision)) == self.chosen_for {
            return None;
        }
        let eye = |i| eyes.get(i).unwrap_or(&eyes[0]).as_vec3().extend(0.0);
        let mut header: Vec<Vec4> = (0..MAX_EYES).map(eye).collect();
        let mut changes = match &self.tree {
            Tree::Terrain(squares) => {
                let chosen = squares.select(eyes, &self.detail, has_tracks).into_iter();
                self.assign(chosen.map(|(square, data)| (Patch::Square(square), data)))
            }
            Tree::Mesh(triangles) => {
                let (limits, chosen) = triangles.select(eyes, &self.detail, self.segments);
                header.push(limits);
                self.assign(
                    chosen
                        .into_iter()
                        .map(|(piece, data)| (Patch::Piece(piece), data)),
                )
            }
        };
        if let Some([low, high]) = self.stale.take() {
            let overlaps = |[min, max]: [DVec2; 2]| min.cmple(high).all() && max.cmpge(low).all();
            let stale = self
                .slots
                .iter()
                .filter(|(patch, _)| match (&self.tree, patch) {
                    (Tree::Terrain(squares), Patch::Square(square)) => {
                        overlaps(squares.extent(*square))
                    }
                    _ => true,
                });
            changes.resized = stale
                .map(|(&patch, &slot)| self.describe(patch, slot))
                .collect();
        }
        changes.bytes = [bytemuck::cast_slice(&header), &changes.bytes[..]].concat();
        Some(changes)
    }

    /// New slots are handed out in order, after all that were freed.
    fn assign<T: bytemuck::Pod>(
        &mut self,
        chosen: impl ExactSizeIterator<Item = (Patch, T)>,
    ) -> PatchChanges {
        let mut changes = PatchChanges::default();
        let mut entries = vec![T::zeroed(); chosen.len().max(self.slots.len() + self.free.len())];
        let (mut is_kept, mut new) = (vec![false; entries.len()], Vec::new());
        for (patch, data) in chosen {
            match self.slots.get(&patch) {
                Some(&slot) => (entries[slot], is_kept[slot]) = (data, true),
                None => new.push((patch, data)),
            }
        }
        let mut gone: Vec<_> = self
            .slots
            .extract_if(|_, slot| !is_kept[*slot])
            .map(|(_, slot)| slot)
            .collect();
        for (patch, data) in new {
            let slot = gone
                .pop()
                .or_else(|| self.free.pop())
                .unwrap_or(self.slots.len());
            self.slots.insert(patch, slot);
            changes.added.push(self.describe(patch, slot));
            entries[slot] = data;
        }
        self.free.extend(&gone);
        PatchChanges {
            removed: gone,
            bytes: bytemuck::cast_slice(&entries).to_vec(),
            ..changes
        }
    }

    fn describe(&self, patch: Patch, slot: usize) -> NewPatch {
        let (mesh, [low, high], directions) = match (&self.tree, patch) {
            (Tree::Terrain(tree), Patch::Square(square)) => {
                (Triangles::KINDS, tree.bounds(square), Vec3::Y)
            }
            (Tree::Mesh(tree), Patch::Piece(piece)) => {
                (piece.kind(), tree.bounds(piece), Vec3::ONE)
            }
            _ => unreachable!("a tree chooses only its own kind of patch"),
        };
        let reach = directions * (self.soil_depth + self.margin) + 0.001;
        NewPatch {
            slot,
            mesh: mesh as usize,
            bounds: [low - reach, high + reach],
        }
    }
}
