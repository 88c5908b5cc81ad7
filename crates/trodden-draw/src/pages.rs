//! Decides which of a field's tracks are on the GPU, and at what resolution.
//!
//! Each tile writes its own cells and their averages into the pages above it. So no page depends on
//! another, and a far trail stays drawn while its tiles are compressed or on disk.

use glam::{DVec2, DVec3, IVec2};
use rustc_hash::FxHashSet;
use trodden::internal::reader::{Cell, TILE_SIDE, read_tile, weathering};
use trodden::{Error, Ground, MeshSurface, TrackMapping};

use crate::census::Census;
use crate::detail::{distance_to_square, farthest_move};
use crate::page_store::{PageStore, Write};
use crate::square::Square;

/// At this level a tile is one cell.
const TOP_LEVEL: u32 = TILE_SIDE.ilog2();
/// 38 MB. Ground that is tracked all over then has its finest level up to 250 cells from a camera.
const MOST_PAGES: usize = 8192;
/// In cells: twice the distance at which a cell is a pixel wide, at 1080p.
const FULL_REACH: f64 = 2600.0;
/// The most tiles that are read in a frame.
const TILES_A_FRAME: usize = 192;

/// The part of a field that cameras can see.
pub struct TrackPages {
    store: PageStore,
    census: Census,
    /// The tiles that the last update has added to it or taken from it.
    news: Census,
    /// The field's revision that the census has seen.
    seen: Option<u64>,
    /// The nodes whose pages are kept, and the eyes and reach that they were chosen for.
    wanted: FxHashSet<Square>,
    chosen_for: (Vec<DVec3>, f64),
    /// Tiles to read.
    pending: FxHashSet<IVec2>,
    /// In metres: a tile's side, and how far from an eye level 0 is kept.
    tile_size: f64,
    reach: f64,
    /// False where the field lies on UVs, which say nothing about distance.
    is_spatial: bool,
    is_mesh: bool,
}

impl TrackPages {
    /// No pages yet.
    pub fn new(ground: &Ground) -> Self {
        let cell_size = ground.settings().cell_size;
        let tile_size = cell_size * TILE_SIDE as f64;
        let [low, high] = ground.surface().extent();
        let tiles = (high - low) / tile_size;
        let pages_at =
            |level: u32| (tiles / f64::from(1 << level) + 3.0).element_product() as usize;
        let mapping = ground.surface().as_mesh().map(MeshSurface::mapping);
        Self {
            store: PageStore::new((0..=TOP_LEVEL).map(pages_at).sum::<usize>().min(MOST_PAGES)),
            census: Census::default(),
            news: Census::default(),
            seen: None,
            wanted: FxHashSet::default(),
            chosen_for: (Vec::new(), 0.0),
            pending: FxHashSet::default(),
            tile_size,
            reach: FULL_REACH * cell_size,
            is_spatial: mapping != Some(TrackMapping::Uv),
            is_mesh: mapping.is_some(),
        }
    }

    /// The bytes of the buffer that the writes go into.
    pub fn buffer_size(&self) -> usize {
        self.store.buffer_size()
    }

    /// Whether every tile in range has been read.
    pub fn is_complete(&self) -> bool {
        self.seen.is_some() && self.pending.is_empty()
    }

    /// Whether the last update has left every answer of `has_tracks` as it was.
    pub(crate) fn is_as_before(&self) -> bool {
        self.news.is_empty()
    }

    /// Whether there may be tracks between two corners.
    pub(crate) fn has_tracks(&self, min: DVec2, max: DVec2) -> bool {
        self.census.any_near(self.tile_at(min), self.tile_at(max))
    }

    /// Whether the last update may have changed that, there or in any part of it.
    pub(crate) fn has_news(&self, min: DVec2, max: DVec2) -> bool {
        !self.is_as_before() && self.news.any_near(self.tile_at(min), self.tile_at(max))
    }

    fn tile_at(&self, at: DVec2) -> IVec2 {
        (at / self.tile_size).floor().as_ivec2()
    }

    /// Follows the field and the eyes, and returns what to write. It never waits for a tile.
    pub fn update(&mut self, ground: &mut Ground, eyes: &[DVec3]) -> Result<Vec<Write>, Error> {
        // A mesh's eye has a place, where a terrain's has its distance to the ground.
        let eyes: Vec<_> = eyes
            .iter()
            .map(|&eye| if self.is_mesh { eye.with_y(0.0) } else { eye })
            .collect();
        let full_reach = FULL_REACH * ground.settings().cell_size;
        if self.pending.is_empty() && self.store.load() < 0.5 {
            self.reach = full_reach.min(self.reach * 1.01);
        }
        let (before, reach) = &self.chosen_for;
        if *reach != self.reach || farthest_move(before, &eyes) > 0.04 * self.reach {
            self.choose(eyes);
        }
        self.news = Census::default();
        self.note_changes(ground);
        self.read_tiles(ground)?;
        Ok(self
            .store
            .take_writes(weathering(ground), self.reach as f32))
    }

    fn side(&self, node: Square) -> f64 {
        self.tile_size * f64::from(1 << node.level)
    }

    fn distance(&self, node: Square) -> f64 {
        let min = node.index.as_dvec2() * self.side(node);
        match self.is_spatial {
            true => distance_to_square(&self.chosen_for.0, min, min + self.side(node)),
            false => 0.0,
        }
    }

    fn is_in_range(&self, node: Square) -> bool {
        self.distance(node) < range(self.chosen_for.1, node.level)
    }

    /// Looks only at the nodes near the edge of a level's range, where anything can have changed.
    fn choose(&mut self, eyes: Vec<DVec3>) {
        let (before, reach) = std::mem::replace(&mut self.chosen_for, (eyes, self.reach));
        let moved = farthest_move(&before, &self.chosen_for.0);
        let mut doubted = Vec::new();
        self.census.walk(|node| {
            let distance = self.distance(node);
            let (nearest, farthest) = (distance - moved, distance + moved + 1.5 * self.side(node));
            let is_near_edge = |level| {
                nearest <= range(reach.max(self.reach), level)
                    && farthest >= range(reach.min(self.reach), level)
            };
            doubted.extend((node.level <= TOP_LEVEL).then_some(node));
            (0..node.level.min(TOP_LEVEL + 1)).any(is_near_edge)
        });
        let (mut new, gone): (Vec<_>, _) = doubted.into_iter().partition(|&n| self.is_in_range(n));
        new.retain(|&node| self.wanted.insert(node));
        self.census.walk_from(new, |node| {
            node.level > 0 || self.pending.insert(node.index)
        });
        self.forget(gone);
    }

    fn forget(&mut self, mut nodes: Vec<Square>) {
        nodes.retain(|node| self.wanted.remove(node));
        // A page shows its own node, and in its apron the three before it.
        for page in nodes
            .iter()
            .flat_map(|node| Square::four(node.level, node.index))
        {
            let shown = Square::four(page.level, page.index - 1);
            if !shown.iter().any(|node| self.wanted.contains(node)) {
                self.store.remove(page);
            }
        }
    }

    fn note_changes(&mut self, ground: &mut Ground) {
        let changed = self
            .seen
            .and_then(|seen| ground.tiles_changed_since(seen))
            .unwrap_or_else(|| {
                let mut all = ground.tiles();
                self.census.walk(|node| {
                    all.extend((node.level == 0).then_some(node.index));
                    true
                });
                all
            });
        self.seen = Some(ground.revision());
        for tile in changed {
            if self.census.insert(tile) {
                self.news.insert(tile);
            }
            for node in (0..=TOP_LEVEL).map(|level| Square::of(tile).above(level)) {
                if self.is_in_range(node) {
                    self.pending.insert(tile);
                    self.wanted.insert(node);
                }
            }
        }
    }

    fn read_tiles(&mut self, ground: &mut Ground) -> Result<(), Error> {
        let by_distance = |&tile: &IVec2| (self.distance(Square::of(tile)), tile);
        let mut tiles: Vec<_> = self.pending.iter().map(by_distance).collect();
        if tiles.len() > TILES_A_FRAME {
            tiles.select_nth_unstable_by(TILES_A_FRAME, |a, b| a.0.total_cmp(&b.0));
            tiles.truncate(TILES_A_FRAME);
        }
        for (_, tile) in tiles {
            let Some(cells) = read_tile(ground, tile)? else {
                continue;
            };
            let mut cells = cells.to_vec();
            let is_blank = cells.iter().all(|&cell| cell == Cell::UNDISTURBED);
            for level in 0..=TOP_LEVEL {
                // A page may be kept for its apron, and a blank tile is never read again.
                let is_wanted = is_blank || self.wanted.contains(&Square::of(tile).above(level));
                if is_wanted
                    && self
                        .store
                        .put(tile, level, &cells, weathering(ground))
                        .is_err()
                {
                    // The next frame gives up the farthest pages of each level.
                    self.reach *= 0.85;
                    return Ok(());
                }
                halve(&mut cells, TILE_SIDE >> level);
            }
            self.pending.remove(&tile);
            if is_blank {
                let emptied = self.census.remove(tile);
                self.forget(emptied);
                self.news.insert(tile);
            }
        }
        Ok(())
    }
}

/// How far from an eye a level is kept, if level 0 is to `reach`. The shader fades the top level out
/// over one more doubling. The margin covers how far an eye moves between two choices.
fn range(reach: f64, level: u32) -> f64 {
    1.06 * reach * f64::from(1 << (level + level / TOP_LEVEL))
}

/// Replaces each 2 x 2 cells of a square by their mean.
fn halve(cells: &mut Vec<Cell>, side: usize) {
    let half = side / 2;
    for row in 0..half {
        for column in 0..half {
            let first = 2 * (row * side + column);
            let four = [0, 1, side, side + 1].map(|step| cells[first + step]);
            let mean = |parts: [i32; 4]| (parts.iter().sum::<i32>() + 2) >> 2;
            let offset = mean(four.map(|cell| cell.offset().into()));
            let trail = mean(four.map(|cell| cell.trail().into()));
            cells[row * half + column] = Cell::new(offset as i16, 0, trail as u8);
        }
    }
    cells.truncate(half * half);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use trodden::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::with_cases(8) })]

        #[test]
        fn exactly_the_nodes_in_range_are_kept_wherever_the_eye_has_been(
            steps in prop::collection::vec(([-1.0..1.0, -0.1..0.1, -1.0..1.0], 0..6), 1..30),
        ) {
            let snow = Material::new([Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2)]);
            let terrain = Terrain::new(Heightfield::level(DVec2::splat(8000.0)).unwrap(), snow);
            let mut ground = Ground::new(terrain.unwrap(), FieldSettings::default()).unwrap();
            for turn in (0..300).map(f64::from) {
                let at = DVec2::from_angle(turn) * 1.028f64.powf(turn);
                ground.press(&Contact::new(Shape::Disc, at)).unwrap();
            }
            ground.tick().unwrap();
            let (mut pages, mut eye) = (TrackPages::new(&ground), DVec3::ZERO);
            for (step, power) in steps {
                eye += DVec3::from(step) * 4f64.powi(power);
                pages.update(&mut ground, &[eye]).unwrap();
                let mut in_range = FxHashSet::default();
                pages.census.walk(|node| {
                    in_range.extend((node.level <= TOP_LEVEL && pages.is_in_range(node)).then_some(node));
                    true
                });
                prop_assert!(pages.wanted == in_range);
            }
        }
    }
}
