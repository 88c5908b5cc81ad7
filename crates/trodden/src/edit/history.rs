use std::collections::VecDeque;

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::field::{CompressedTile, Region};
use crate::{Error, Grid, Ground, Heightfield, Surface, Terrain, Textures};

/// Undoes and redoes all that happens to some grounds, and to a `T` of an editor's own beside them.
///
/// A step holds only the blocks of maps and the tiles of tracks that it changed. Apart from the steps,
/// it keeps one compressed copy of the tracks to compare with. Always pass the same grounds in the
/// same order.
pub struct History<T> {
    /// The state at the last step that is done.
    state: State<T>,
    mirrors: Vec<Mirror>,
    done: VecDeque<Step<T>>,
    undone: Vec<Step<T>>,
    budget: usize,
    versions: u64,
}

struct State<T> {
    surfaces: Vec<Surface>,
    own: T,
    version: u64,
}

/// What tracks are compared and put back by: a tile's cells, or who passed through a region.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Cells(IVec2),
    Passes(Region),
}

/// A copy of a ground's tiles at one revision, which edits are compared with.
#[derive(Default)]
struct Mirror {
    tiles: FxHashMap<Part, CompressedTile>,
    revision: Option<u64>,
}

/// An undo or redo step: the state and the tiles to swap with the current ones.
struct Step<T> {
    state: State<T>,
    /// For each ground.
    tiles: Vec<FxHashMap<Part, Option<CompressedTile>>>,
    bytes: usize,
}

impl<T: PartialEq> History<T> {
    /// Starts from the present. Past `budget` bytes the oldest steps are forgotten, but never the last.
    pub fn new(grounds: &mut [&mut Ground], own: T, budget: usize) -> Result<Self, Error> {
        let mut mirrors: Vec<_> = grounds.iter().map(|_| Mirror::default()).collect();
        mirrors
            .iter_mut()
            .zip(&mut *grounds)
            .try_for_each(|(mirror, ground)| mirror.follow(ground).map(drop))?;
        let state = State {
            surfaces: surfaces_of(grounds),
            own,
            version: 0,
        };
        Ok(Self {
            state,
            mirrors,
            done: VecDeque::new(),
            undone: Vec::new(),
            budget,
            versions: 0,
        })
    }

    /// Follows one more ground, which comes last from now on. In earlier steps it is as it is now.
    pub fn adopt(&mut self, ground: &mut Ground) -> Result<(), Error> {
        let mut mirror = Mirror::default();
        mirror.follow(ground)?;
        self.mirrors.push(mirror);
        self.state.surfaces.push(ground.surface().clone());
        for step in self.done.iter_mut().chain(&mut self.undone) {
            step.state.surfaces.push(ground.surface().clone());
            step.tiles.push(FxHashMap::default());
        }
        Ok(())
    }

    /// Makes a step of all that has changed, and returns whether anything has.
    pub fn commit(&mut self, grounds: &mut [&mut Ground], own: T) -> Result<bool, Error> {
        let follow = |(mirror, ground): (&mut Mirror, &mut &mut Ground)| mirror.follow(ground);
        let tiles: Vec<_> = self
            .mirrors
            .iter_mut()
            .zip(&mut *grounds)
            .map(follow)
            .collect::<Result<_, _>>()?;
        let surfaces = surfaces_of(grounds);
        if tiles.iter().all(FxHashMap::is_empty)
            && (&surfaces, &own) == (&self.state.surfaces, &self.state.own)
        {
            return Ok(false);
        }
        self.versions += 1;
        let state = std::mem::replace(
            &mut self.state,
            State {
                surfaces,
                own,
                version: self.versions,
            },
        );
        let maps: usize = state
            .surfaces
            .iter()
            .zip(&self.state.surfaces)
            .map(|(old, new)| own_bytes(old, new))
            .sum();
        self.undone.clear();
        self.done.push_back(Step {
            bytes: maps + tiles.iter().map(tile_bytes).sum::<usize>() + 1024,
            state,
            tiles,
        });
        while self.done.len() > 1 && self.bytes() > self.budget {
            self.done.pop_front();
        }
        Ok(true)
    }

    /// Counts what tracks have done since the last step, such as slumping, as a part of that step.
    pub fn amend(&mut self, grounds: &mut [&mut Ground]) -> Result<(), Error> {
        for (index, (mirror, ground)) in self.mirrors.iter_mut().zip(grounds).enumerate() {
            let before = mirror.follow(ground)?;
            // Both ways lead from the present, so both must put these tiles back.
            for step in self
                .done
                .back_mut()
                .into_iter()
                .chain(self.undone.last_mut())
            {
                step.bytes -= tile_bytes(&step.tiles[index]);
                before.iter().for_each(|(&tile, compressed)| {
                    _ = step.tiles[index]
                        .entry(tile)
                        .or_insert_with(|| compressed.clone())
                });
                step.bytes += tile_bytes(&step.tiles[index]);
            }
        }
        Ok(())
    }

    /// Goes a step back, and returns the `T` of that time. None if there is no step.
    pub fn undo(&mut self, grounds: &mut [&mut Ground]) -> Result<Option<&T>, Error> {
        self.amend(grounds)?;
        let Some(step) = self.done.pop_back() else {
            return Ok(None);
        };
        let step = self.exchange(grounds, step);
        self.undone.push(step);
        Ok(Some(&self.state.own))
    }

    /// Takes an undone step again, as [`undo`](Self::undo) does.
    pub fn redo(&mut self, grounds: &mut [&mut Ground]) -> Result<Option<&T>, Error> {
        self.amend(grounds)?;
        let Some(step) = self.undone.pop() else {
            return Ok(None);
        };
        let step = self.exchange(grounds, step);
        self.done.push_back(step);
        Ok(Some(&self.state.own))
    }

    /// How many steps there are to undo.
    pub fn undo_steps(&self) -> usize {
        self.done.len()
    }

    /// How many steps there are to redo.
    pub fn redo_steps(&self) -> usize {
        self.undone.len()
    }

    /// A number for the present step, which no other step has: to tell whether it has been saved.
    pub fn version(&self) -> u64 {
        self.state.version
    }

    /// What the steps take.
    pub fn bytes(&self) -> usize {
        self.done
            .iter()
            .chain(&self.undone)
            .map(|step| step.bytes)
            .sum()
    }

    fn exchange(&mut self, grounds: &mut [&mut Ground], mut step: Step<T>) -> Step<T> {
        std::mem::swap(&mut self.state, &mut step.state);
        for (index, ground) in grounds.iter_mut().enumerate().take(self.mirrors.len()) {
            let (mirror, tiles) = (&mut self.mirrors[index], &mut step.tiles[index]);
            ground.set_surface(self.state.surfaces[index].clone());
            let (field, mut cells) = (&mut ground.field, Vec::new());
            for (&part, packed) in tiles.iter() {
                match part {
                    Part::Cells(tile) => cells.push((tile, packed.as_ref())),
                    Part::Passes(region) => {
                        field.passes.restore(region, packed.as_ref(), field.ticks)
                    }
                }
            }
            field.restore(cells.into_iter());
            tiles.iter_mut().for_each(|(&tile, compressed)| {
                *compressed = mirror.replace(tile, compressed.take())
            });
            mirror.revision = Some(ground.revision());
        }
        step
    }
}

impl Mirror {
    /// Catches up with a ground, and returns the tiles that differed as they were.
    fn follow(
        &mut self,
        ground: &mut Ground,
    ) -> Result<FxHashMap<Part, Option<CompressedTile>>, Error> {
        ground.synchronize();
        let changed = self
            .revision
            .and_then(|revision| ground.tiles_changed_since(revision));
        let field = &ground.field;
        let (regions, tiles, gone) = match changed {
            Some(tiles) => (
                Vec::from_iter(field.passes.regions_near(&tiles)),
                tiles,
                None,
            ),
            None => (
                field.passes.regions(),
                field.tiles(),
                Some(self.tiles.keys()),
            ),
        };
        let read = |part| match part {
            Part::Cells(tile) => field.compressed(tile),
            Part::Passes(region) => field.passes.packed(region),
        };
        let now: Vec<_> = (tiles.into_iter().map(Part::Cells))
            .chain(regions.into_iter().map(Part::Passes))
            .chain(gone.into_iter().flatten().copied())
            .map(|part| Ok((part, read(part)?)))
            .collect::<Result<_, Error>>()?;
        let mut before = FxHashMap::default();
        for (tile, compressed) in now {
            if compressed.as_ref().map(CompressedTile::bytes)
                != self.tiles.get(&tile).map(CompressedTile::bytes)
            {
                before.insert(tile, self.replace(tile, compressed));
            }
        }
        self.revision = Some(ground.revision());
        Ok(before)
    }

    fn replace(
        &mut self,
        tile: Part,
        compressed: Option<CompressedTile>,
    ) -> Option<CompressedTile> {
        match compressed {
            Some(compressed) => self.tiles.insert(tile, compressed),
            None => self.tiles.remove(&tile),
        }
    }
}

fn surfaces_of(grounds: &[&mut Ground]) -> Vec<Surface> {
    grounds
        .iter()
        .map(|ground| ground.surface().clone())
        .collect()
}

fn tile_bytes(tiles: &FxHashMap<Part, Option<CompressedTile>>) -> usize {
    tiles
        .values()
        .map(|compressed| {
            32 + compressed
                .as_ref()
                .map_or(0, |compressed| compressed.bytes().len())
        })
        .sum()
}

/// What keeping `old` costs while `new` is there anyway.
fn own_bytes(old: &Surface, new: &Surface) -> usize {
    fn masks(surface: &Surface) -> impl Iterator<Item = &Grid<u8>> {
        let material = surface.material();
        let own = material.overlays.iter().map(|overlay| &overlay.mask);
        let baked = surface.as_terrain().and_then(|it| it.baked.0.as_ref());
        let baked = baked
            .into_iter()
            .flat_map(|it| it.masks.iter().chain(&it.ruled));
        let ruled = material
            .all_layers()
            .filter_map(|layer| Some(&layer.rule.as_ref()?.mask));
        (own.chain(baked).chain(ruled))
            .chain(material.scatter.iter().map(|scatter| &scatter.mask))
            .flatten()
            .chain(surface.as_terrain().and_then(Terrain::holes))
    }
    fn weights(surface: &Surface) -> impl Iterator<Item = &Grid<[u8; 4]>> {
        let is_baked = !std::ptr::eq(surface.painted(), surface.blend_maps());
        (surface.painted().iter()).chain(surface.blend_maps().iter().filter(move |_| is_baked))
    }
    fn textures(surface: &Surface) -> impl Iterator<Item = &Textures> {
        surface
            .material()
            .all_layers()
            .map(|layer| &layer.look.textures)
    }
    let shape = match (old, new) {
        (Surface::Terrain(old), Surface::Terrain(new)) => {
            let [old, new] =
                [old, new].map(|it| [it.sculpted(), it.heightfield()].map(Heightfield::heights));
            let count = if std::ptr::eq(old[0], old[1]) { 1 } else { 2 };
            old[..count]
                .iter()
                .map(|heights| heights.own_bytes(new.into_iter()))
                .sum()
        }
        (Surface::Mesh(old), Surface::Mesh(new)) if std::ptr::eq(old.weights(), new.weights()) => 0,
        _ => old.as_mesh().map_or(0, |mesh| size_of_val(mesh.weights())),
    };
    let maps = weights(old).map(|map| map.own_bytes(weights(new)));
    let dropped = textures(old)
        .filter(|&own| matches!(own, Textures::Set(_)) && !textures(new).any(|other| other == own));
    let texels =
        dropped.map(|textures| 8 * textures.set().color_height().size().element_product() as usize);
    shape
        + maps
            .chain(masks(old).map(|mask| mask.own_bytes(masks(new))))
            .chain(texels)
            .sum::<usize>()
}
