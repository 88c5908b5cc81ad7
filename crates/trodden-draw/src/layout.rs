//! The patches that draw a surface from frame to frame, each keeping its slot while it lasts.

use glam::{DVec2, DVec3, UVec2, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};
use trodden::{Heightfield, Material, MeshSurface, Surface};

use crate::detail::{Detail, MAX_EYES, MAX_PATCHES};
use crate::pages::TrackPages;
use crate::selection::{Selection, View};
use crate::square::Square;
use crate::squares::Squares;
use crate::triangles::{Piece, Triangles};

/// The most bytes that the shaders read of a patch.
const PATCH_BYTES: usize = 48;

enum Tree {
    Terrain(Squares, Selection),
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
    /// Metres that soil reaches above the hard ground, and relief and tracks from there.
    soil_depth: f32,
    relief: f32,
    highest: f32,
    slots: FxHashMap<Patch, usize>,
    free: Vec<usize>,
    /// Each slot as the shader reads it.
    entries: Vec<u8>,
    /// The corners of the part in which the bounds of patches are out of date.
    stale: Option<[DVec2; 2]>,
    /// What the patches were last chosen for.
    chosen_for: Option<Vec<DVec3>>,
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
                Surface::Terrain(terrain) => Tree::Terrain(
                    Squares::new(terrain.heightfield(), cell_size),
                    Selection::default(),
                ),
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
            relief: 0.0,
            highest: 0.0,
            slots: FxHashMap::default(),
            free: Vec::new(),
            entries: Vec::new(),
            stale: None,
            chosen_for: None,
        }
    }

    /// A mesh's triangles as the shaders read them. Nothing for a terrain.
    pub fn mesh_bytes(&self) -> Option<&[u8]> {
        match &self.tree {
            Tree::Terrain(..) => None,
            Tree::Mesh(triangles) => Some(triangles.bytes()),
        }
    }

    /// Sets what subdivision depends on, and returns what the shaders must morph by. No edge of the
    /// source is cut into more than `segments`, and no track lies over `highest` metres high.
    pub fn configure(
        &mut self,
        material: &Material,
        highest: f32,
        near: f64,
        far: f64,
        segments: Option<u32>,
    ) -> Detail {
        let relief = material
            .all_layers()
            .map(|layer| layer.relief)
            .fold(0.0, f32::max);
        let reach = (material.total_depth(), relief, highest);
        if reach.0 > self.soil_depth || reach.1 > self.relief || reach.2 > self.highest {
            self.stale = Some([DVec2::MIN, DVec2::MAX]);
        }
        (self.soil_depth, self.relief, self.highest) = reach;
        (self.detail.near, self.detail.far, self.segments) = (near, far, segments);
        if let Tree::Terrain(squares, _) = &self.tree {
            self.detail.finest = squares.finest(segments);
        }
        self.chosen_for = None;
        self.detail
    }

    /// Takes a terrain's heights, which differ between two samples.
    pub fn reshape(&mut self, field: &Heightfield, samples: [UVec2; 2]) {
        if let Tree::Terrain(squares, _) = &mut self.tree {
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
            Tree::Terrain(squares, _) => squares.eye(camera, f64::from(self.soil_depth)),
            Tree::Mesh(_) => camera,
        }
    }

    /// Chooses the patches for 1 to [`MAX_EYES`] eyes. Call it after each update of the `pages`.
    pub fn update(&mut self, eyes: &[DVec3], pages: &TrackPages) -> Option<PatchChanges> {
        if self.chosen_for.replace(eyes.to_vec()) == self.chosen_for && pages.is_as_before() {
            return None;
        }
        let eye = |i| eyes.get(i).unwrap_or(&eyes[0]).as_vec3().extend(0.0);
        let mut header: Vec<Vec4> = (0..MAX_EYES).map(eye).collect();
        let mut changes = match &mut self.tree {
            Tree::Terrain(squares, selection) => {
                let view = View {
                    eyes,
                    detail: self.detail,
                    has_tracks: &|min, max| pages.has_tracks(min, max),
                    has_news: &|min, max| pages.has_news(min, max),
                };
                let (gone, changed) = selection.update(squares, &view);
                let changed =
                    (changed.into_iter()).map(|(square, data)| (Patch::Square(square), data));
                self.assign(gone.into_iter().map(Patch::Square).collect(), changed)
            }
            Tree::Mesh(triangles) => {
                let (limits, chosen) = triangles.select(eyes, &self.detail, self.segments);
                header.push(limits);
                let chosen = (chosen.into_iter()).map(|(piece, data)| (Patch::Piece(piece), data));
                let kept: FxHashSet<_> = chosen.clone().map(|(patch, _)| patch).collect();
                let gone = self.slots.keys().filter(|patch| !kept.contains(patch));
                self.assign(gone.copied().collect(), chosen)
            }
        };
        if let Some([low, high]) = self.stale.take() {
            let overlaps = |[min, max]: [DVec2; 2]| min.cmple(high).all() && max.cmpge(low).all();
            let stale = self
                .slots
                .iter()
                .filter(|(patch, _)| match (&self.tree, patch) {
                    (Tree::Terrain(squares, _), Patch::Square(square)) => {
                        overlaps(squares.extent(*square))
                    }
                    _ => true,
                });
            changes.resized = stale
                .map(|(&patch, &slot)| self.describe(patch, slot))
                .collect();
        }
        changes.bytes = [bytemuck::cast_slice(&header), &self.entries[..]].concat();
        Some(changes)
    }

    /// New slots are handed out in order, after all that were freed.
    fn assign<T: bytemuck::Pod>(
        &mut self,
        gone: Vec<Patch>,
        changed: impl Iterator<Item = (Patch, T)>,
    ) -> PatchChanges {
        let mut removed: Vec<_> = gone
            .iter()
            .filter_map(|patch| self.slots.remove(patch))
            .collect();
        let mut added = Vec::new();
        for (patch, data) in changed {
            let slot = self.slots.get(&patch).copied().unwrap_or_else(|| {
                let slot = (removed.pop().or_else(|| self.free.pop())).unwrap_or(self.slots.len());
                self.slots.insert(patch, slot);
                added.push(self.describe(patch, slot));
                slot
            });
            let end = (slot + 1) * size_of::<T>();
            self.entries.resize(end.max(self.entries.len()), 0);
            self.entries[end - size_of::<T>()..end].copy_from_slice(bytemuck::bytes_of(&data));
        }
        self.free.extend(&removed);
        PatchChanges {
            removed,
            added,
            ..PatchChanges::default()
        }
    }

    fn describe(&self, patch: Patch, slot: usize) -> NewPatch {
        let (mesh, [low, high], directions) = match (&self.tree, patch) {
            (Tree::Terrain(tree, _), Patch::Square(square)) => {
                (Triangles::KINDS, tree.bounds(square), Vec3::Y)
            }
            (Tree::Mesh(tree), Patch::Piece(piece)) => {
                (piece.kind(), tree.bounds(piece), Vec3::ONE)
            }
            _ => unreachable!("a tree chooses only its own kind of patch"),
        };
        let reach = directions * (self.soil_depth + self.relief + self.highest) + 0.001;
        // On a terrain soil lies upwards only.
        let below = if directions == Vec3::Y {
            directions * self.relief + 0.001
        } else {
            reach
        };
        NewPatch {
            slot,
            mesh: mesh as usize,
            bounds: [low - below, high + reach],
        }
    }
}
