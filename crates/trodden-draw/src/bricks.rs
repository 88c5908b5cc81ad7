//! Decides which of a field's tracks are on the GPU, and at what resolution.
//!
//! A brick holds 32 x 32 cells: one tile at level 0, and the means of four times as many at each
//! further level. Each tile writes itself into the bricks above it. So no brick depends on another,
//! and a far trail stays drawn while its tiles are compressed or on disk.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bytemuck::Zeroable;
use glam::{DMat4, DVec2, DVec3, IVec2, UVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use trodden::internal::reader::{self, Cell, TILE_SIDE};
use trodden::{Error, Ground, MeshSurface, TrackMapping};

use crate::Limits;
use crate::brick_pass::{BrickPass, SLOT_WORDS, TILE_WORDS, TrackHeader};
use crate::brick_table::{BrickTable, MOST_BRICKS};
use crate::census::Census;
use crate::detail::{distance_to_square, padded};
use crate::selection::Change;
use crate::square::Square;
use crate::treads::Treads;

/// At this level a tile is one cell.
pub(crate) const TOP_LEVEL: u32 = TILE_SIDE.ilog2();
const BRICK_BYTES: usize = 4 * TILE_WORDS;
const FIRST_BRICK: usize = size_of::<TrackHeader>() + BrickTable::BYTES;
/// Bricks take up to this share of the memory budget, but never too few for the tiles under four eyes.
const BUDGET_SHARE: f64 = 0.25;
const LEAST_BRICKS: usize = 128;
/// In cells: twice the distance at which a cell is a pixel wide, at 1080p.
const FULL_REACH: f64 = 2600.0;
/// Tiles in a frame that are read only because they have come into range. After a load or a jump of
/// the camera that is the most. Otherwise there is time, and a backlog is spread over some frames.
const BACKLOG_A_FRAME: [usize; 2] = [4, 192];
const BACKLOG_FRAMES: usize = 16;
/// The most workgroups in a dispatch.
const MOST_JOBS: usize = 65535;
/// Fewer tiles than this are not worth another thread to look up.
const LEAST_TILES: usize = 1024;

/// The part of a field that cameras can see.
pub(crate) struct Bricks {
    table: BrickTable,
    /// As the GPU has it.
    header: TrackHeader,
    census: Census,
    /// The tiles that the last update has added to it, with true, or taken from it.
    census_changes: FxHashMap<IVec2, bool>,
    /// Whether the executor's changes are followed, and the revision that has been seen.
    seen: Option<(bool, u64)>,
    coverage: Coverage,
    /// Follows the coverage's reach, but grows smoothly.
    shown_reach: f64,
    /// Nodes in range that have no brick yet.
    unplaced: Vec<Square>,
    /// Tiles to read when there is time, and the same by their centimetres from an eye.
    backlog: FxHashSet<IVec2>,
    queue: BinaryHeap<Reverse<(u64, [i32; 2])>>,
    is_hurried: bool,
    most_jobs: usize,
    treads_side: u32,
    fault: Option<Error>,
}

/// Which nodes of the census have bricks.
#[derive(Clone)]
struct Coverage {
    eyes: Vec<DVec3>,
    /// In metres: how far from an eye level 0 is kept, and a tile's side.
    reach: f64,
    tile_size: f64,
    /// False where the field lies on UVs. All of it then counts as being a metre away.
    is_spatial: bool,
}

impl Coverage {
    fn side(&self, node: Square) -> f64 {
        self.tile_size * f64::from(1 << node.level)
    }

    fn distance(&self, node: Square) -> f64 {
        let min = node.index.as_dvec2() * self.side(node);
        match self.is_spatial {
            true => distance_to_square(&self.eyes, min, min + self.side(node)),
            false => 1.0,
        }
    }

    /// How far from an eye a level is kept. The shader fades the top level out over one more
    /// doubling. The margin covers how far an eye moves between two choices.
    fn range(&self, level: u32) -> f64 {
        1.06 * self.reach * f64::from(1 << (level + level / TOP_LEVEL))
    }

    fn holds(&self, node: Square) -> bool {
        node.level <= TOP_LEVEL && self.distance(node) < self.range(node.level)
    }

    /// The most that any distance from the eyes can have changed by.
    fn farthest_move(&self, eyes: &[DVec3]) -> f64 {
        let moves = self.eyes.iter().zip(eyes).map(|(a, b)| a.distance(*b));
        match self.eyes.len() == eyes.len() {
            true => moves.fold(0.0, f64::max),
            false => f64::INFINITY,
        }
    }
}

impl Bricks {
    /// No bricks yet. Their memory is taken from the ground's budget.
    pub fn new(ground: &mut Ground, limits: &Limits) -> Self {
        let settings = ground.settings();
        let tile_size = settings.cell_size * TILE_SIDE as f64;
        let [low, high] = ground.surface().extent();
        let nodes_at =
            |level: u32| ((high - low) / tile_size / f64::from(1 << level) + 3.0).element_product();
        let budget = (BUDGET_SHARE * settings.memory_budget_mb * 1_048_576.0) as usize;
        let budget = budget.min(limits.buffer_bytes);
        let treads_side = Treads::side((high - low).max_element() / tile_size, budget / 8);
        let capacity = (budget.saturating_sub(FIRST_BRICK + Treads::bytes(treads_side))
            / BRICK_BYTES)
            .min((0..=TOP_LEVEL).map(nodes_at).sum::<f64>() as usize)
            .clamp(LEAST_BRICKS, MOST_BRICKS);
        let mapping = ground.surface().as_mesh().map(MeshSurface::mapping);
        let reach = FULL_REACH * settings.cell_size;
        let bricks = Self {
            table: BrickTable::new(capacity),
            header: TrackHeader::zeroed(),
            census: Census::default(),
            census_changes: FxHashMap::default(),
            seen: None,
            coverage: Coverage {
                eyes: Vec::new(),
                reach,
                tile_size,
                is_spatial: mapping != Some(TrackMapping::Uv),
            },
            shown_reach: reach,
            unplaced: Vec::new(),
            backlog: FxHashSet::default(),
            queue: BinaryHeap::new(),
            is_hurried: true,
            most_jobs: MOST_JOBS.min(limits.buffer_bytes / (4 * SLOT_WORDS)),
            treads_side,
            fault: None,
        };
        reader::lend_memory(ground, bricks.buffer_bytes());
        bricks
    }

    /// The size of the buffer of tracks.
    pub fn buffer_bytes(&self) -> usize {
        self.treads_start() + Treads::bytes(self.treads_side)
    }

    fn treads_start(&self) -> usize {
        FIRST_BRICK + self.table.capacity() * BRICK_BYTES
    }

    /// The treads that follow the bricks in that buffer.
    pub fn new_treads(&self) -> Treads {
        let cell_size = self.coverage.tile_size / TILE_SIDE as f64;
        Treads::new(cell_size, self.treads_side, self.treads_start())
    }

    /// Whether every tile in range has been read.
    pub fn is_complete(&self) -> bool {
        self.seen.is_some() && self.backlog.is_empty()
    }

    pub fn take_fault(&mut self) -> Option<Error> {
        self.fault.take()
    }

    /// Whether there may be tracks between two corners.
    pub fn has_tracks(&self, min: DVec2, max: DVec2) -> bool {
        self.census
            .any_between(self.tile_at(min), self.tile_at(max))
    }

    /// Where the last update may have changed that.
    pub fn census_changes(&self) -> impl Iterator<Item = Change> {
        self.census_changes
            .iter()
            .map(|(&tile, &only_adds_tracks)| Change {
                corners: [tile, tile + 1].map(|at| at.as_dvec2() * self.coverage.tile_size),
                only_adds_tracks,
            })
    }

    fn tile_at(&self, at: DVec2) -> IVec2 {
        (at / self.coverage.tile_size).floor().as_ivec2()
    }

    /// Follows the field and the eyes. Every tile that has changed is in the pass, with some of those
    /// that have come into range. It never waits for a tile.
    pub fn update(
        &mut self,
        ground: &mut Ground,
        eyes: &[DVec3],
        reads_executor: bool,
    ) -> BrickPass {
        // A mesh's eye has a place, where a terrain's has its distance to the ground.
        let is_mesh = ground.surface().as_mesh().is_some();
        let eyes: Vec<_> = (eyes
            .iter()
            .map(|&eye| if is_mesh { eye.with_y(0.0) } else { eye }))
        .collect();
        let (mut reach, cell_size) = (self.coverage.reach, ground.settings().cell_size);
        if self.backlog.is_empty()
            && self.shown_reach == reach
            && 2 * self.table.len() < self.table.capacity()
        {
            reach = (1.1 * reach).min(FULL_REACH * cell_size);
        }
        let moved = self.coverage.farthest_move(&eyes);
        self.is_hurried = moved > reach || (self.is_hurried && !self.backlog.is_empty());
        if reach != self.coverage.reach || moved > 0.04 * reach {
            self.set_coverage(eyes.clone(), reach);
        }
        self.census_changes.clear();
        let changed = self.note_changes(ground, reads_executor);
        let new = self.place();
        self.shown_reach = self.coverage.reach.min(1.005 * self.shown_reach);

        let mut pass = BrickPass::default();
        let header = self.header_for(ground, &eyes);
        let is_weathered = header.weather != header.weather_before;
        pass.prepare(
            new.into_iter(),
            if is_weathered { self.table.end() } else { 0 },
        );
        if std::mem::replace(&mut self.header, header) != header {
            pass.set_header(&header);
        }
        self.read_tiles(ground, changed, reads_executor, &mut pass);
        pass.writes
            .extend(self.table.take_writes(size_of::<TrackHeader>()));
        pass
    }

    fn header_for(&self, ground: &Ground, eyes: &[DVec3]) -> TrackHeader {
        let local_from_world = DMat4::from(ground.pose().inverse());
        // The shader's finest level is 1 where level 0 ends.
        let per_metre = 2.0 / self.shown_reach as f32;
        TrackHeader {
            eyes: padded(eyes),
            field_from_world: [0, 2].map(|row| local_from_world.row(row).as_vec4()),
            weather_before: self.header.weather,
            weather: reader::weathering(ground),
            season: *reader::season(ground),
            level_by_distance: per_metre
                * if self.coverage.is_spatial {
                    Vec2::X
                } else {
                    Vec2::Y
                },
            cell_size: ground.settings().cell_size as f32,
            treads_start: (self.table.capacity() * TILE_WORDS) as u32,
            treads_side: self.treads_side,
            padding: 0,
            more_padding: UVec2::ZERO,
        }
    }

    /// Looks only at the nodes near the edge of a level's range, where
    /// anything can have changed.
    fn set_coverage(&mut self, eyes: Vec<DVec3>, reach: f64) {
        let moved = self.coverage.farthest_move(&eyes);
        let now = Coverage {
            eyes,
            reach,
            ..self.coverage
        };
        let before = std::mem::replace(&mut self.coverage, now.clone());
        self.census.walk(|node| {
            match now.holds(node) {
                true if !before.holds(node) => self.unplaced.push(node),
                false if node.level <= TOP_LEVEL => self.table.remove(node),
                _ => {}
            }
            let distance = now.distance(node);
            let (nearest, farthest) = (distance - moved, distance + moved + 1.5 * now.side(node));
            (0..node.level.min(TOP_LEVEL + 1)).any(|level| {
                let (old, new) = (before.range(level), now.range(level));
                nearest <= old.max(new) && farthest >= old.min(new)
            })
        });
    }

    /// Adds the tiles that have changed to the census, and returns those of them that must be drawn
    /// at once. After a load, all join the backlog instead.
    fn note_changes(&mut self, ground: &Ground, reads_executor: bool) -> Vec<IVec2> {
        let log = match reads_executor {
            true => reader::newest_changes(ground),
            false => reader::host_changes(ground),
        };
        let seen = self.seen.replace((reads_executor, log.revision));
        let seen = seen.filter(|&(source, _)| source == reads_executor);
        if let Some(changed) = seen.and_then(|(_, revision)| log.since(revision)) {
            let each = changed.par_iter().with_min_len(LEAST_TILES);
            let new: Vec<_> = each.filter(|&&tile| !self.census.contains(tile)).collect();
            new.into_iter().for_each(|&tile| self.count(tile));
            return changed;
        }
        self.is_hurried = true;
        ground.tiles().into_iter().for_each(|tile| self.count(tile));
        for tile in self.census.tiles() {
            self.postpone(tile);
        }
        Vec::new()
    }

    fn count(&mut self, tile: IVec2) {
        if self.census.insert(tile) {
            self.census_changes.insert(tile, true);
            let nodes = (0..=TOP_LEVEL).map(|level| Square::of(tile).above(level));
            self.unplaced
                .extend(nodes.filter(|&node| self.table.get(node).is_none()));
        }
    }

    /// Gives bricks to the nodes that need them, with a shorter reach if there are too many. Returns
    /// their slots.
    fn place(&mut self) -> FxHashSet<u32> {
        let (mut slots, mut placed) = (FxHashSet::default(), Vec::new());
        while let Some(&node) = self.unplaced.last() {
            if self.coverage.holds(node) && self.table.get(node).is_none() {
                let Some(slot) = self.table.insert(node) else {
                    self.set_coverage(self.coverage.eyes.clone(), 0.85 * self.coverage.reach);
                    continue;
                };
                slots.insert(slot);
                placed.push(node);
            }
            self.unplaced.pop();
        }
        placed.retain(|&node| self.coverage.holds(node));
        for tile in self.census.tiles_in(placed) {
            self.postpone(tile);
        }
        slots
    }

    fn is_drawn(&self, tile: IVec2) -> bool {
        self.coverage.holds(Square::of(tile).above(TOP_LEVEL))
    }

    fn postpone(&mut self, tile: IVec2) {
        if self.is_drawn(tile) {
            self.backlog.insert(tile);
            let centimetres = 100.0 * self.coverage.distance(Square::of(tile));
            self.queue.push(Reverse((centimetres as u64, tile.into())));
        }
    }

    fn read_tiles(
        &mut self,
        ground: &mut Ground,
        changed: Vec<IVec2>,
        reads_executor: bool,
        pass: &mut BrickPass,
    ) {
        let mut tiles = changed;
        tiles.iter().for_each(|tile| _ = self.backlog.remove(tile));
        let [least, most] = BACKLOG_A_FRAME;
        let share = (self.backlog.len() / BACKLOG_FRAMES).clamp(least, most);
        let most = tiles.len() + if self.is_hurried { most } else { share };
        while tiles.len() < most
            && let Some(Reverse((_, tile))) = self.queue.pop()
        {
            tiles.extend(
                self.backlog
                    .take(&tile.into())
                    .filter(|&tile| self.is_drawn(tile)),
            );
        }
        if self.backlog.is_empty() {
            self.queue.clear();
        }
        pass.reserve(if reads_executor { 0 } else { tiles.len() });
        let drawn = tiles
            .into_par_iter()
            .with_min_len(LEAST_TILES)
            .filter(|&tile| self.is_drawn(tile));
        let with_slot = |tile| {
            (
                tile,
                reader::stale_slot(ground, tile).filter(|_| reads_executor),
            )
        };
        for (tile, slot) in drawn.map(with_slot).collect::<Vec<_>>() {
            match slot {
                _ if pass.tiles() == self.most_jobs => self.postpone(tile),
                Some((slot, weather)) => pass.add_slot(tile, slot, weather),
                None if self.read_tile(ground, tile, pass) => {}
                None => self.postpone(tile),
            }
        }
    }

    /// From the host. Returns false if the tile cannot be had yet.
    fn read_tile(&mut self, ground: &mut Ground, tile: IVec2, pass: &mut BrickPass) -> bool {
        let stored = reader::stored_tile(ground, tile).map_err(|error| self.fault = Some(error));
        let Ok(Some((cells, weather))) = stored else {
            return false;
        };
        // Even a blank tile is written, to wipe it from the bricks that it shares.
        pass.add_cells(tile, &cells, weather);
        if cells.iter().all(|&cell| cell == Cell::UNDISTURBED) {
            self.census
                .remove(tile)
                .into_iter()
                .for_each(|node| self.table.remove(node));
            if self.census_changes.remove(&tile).is_none() {
                self.census_changes.insert(tile, false);
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use trodden::*;

    use super::*;

    fn snowfield(budget: f64) -> Ground {
        let snow = Material::new([Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2)]);
        let terrain = Terrain::new(Heightfield::level(DVec2::splat(8000.0)).unwrap(), snow);
        Ground::new(
            terrain.unwrap(),
            FieldSettings::default().with_memory_budget_mb(budget),
        )
        .unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::with_cases(8) })]

        #[test]
        fn exactly_the_nodes_in_range_have_bricks_wherever_the_eye_has_been(
            steps in prop::collection::vec(([-1.0..1.0, -0.1..0.1, -1.0..1.0], 0..6), 1..30),
            budget in prop::sample::select(&[8.0, 256.0]),
        ) {
            let mut ground = snowfield(budget);
            let (mut bricks, mut eye) = (Bricks::new(&mut ground, &Limits::default()), DVec3::ZERO);
            prop_assert!(bricks.buffer_bytes() as f64 <= budget * 1_048_576.0 / 4.0);
            for (frame, (step, power)) in steps.into_iter().enumerate() {
                for turn in (frame..300).step_by(5).map(|turn| turn as f64) {
                    let at = DVec2::from_angle(turn) * 1.028f64.powf(turn);
                    ground.press(&Contact::new(Shape::Disc, at)).unwrap();
                }
                ground.tick().unwrap();
                eye += DVec3::from(step) * 4f64.powi(power);
                bricks.update(&mut ground, &[eye], false);
                let mut in_range = Vec::new();
                bricks.census.walk(|node| {
                    in_range.extend(bricks.coverage.holds(node).then_some(node));
                    true
                });
                prop_assert_eq!(bricks.table.len(), in_range.len());
                prop_assert!(in_range.iter().all(|&node| bricks.table.get(node).is_some()));
            }
        }
    }

    #[test]
    fn a_thousand_boots_a_tick_are_all_in_the_next_pass() {
        let mut ground = snowfield(256.0);
        let mut bricks = Bricks::new(&mut ground, &Limits::default());
        bricks.update(&mut ground, &[DVec3::Y], false);
        for tick in 0..10 {
            for boot in 0..1000 {
                let at = DVec2::new(
                    f64::from(boot % 40) * 1.5,
                    f64::from(boot / 40) * 4.0 + 0.4 * f64::from(tick),
                );
                ground.press(&Contact::new(Shape::LeftBoot, at)).unwrap();
            }
            let revision = ground.revision();
            ground.tick().unwrap();
            let changed = ground.tiles_changed_since(revision).unwrap().len();
            let pass = bricks.update(&mut ground, &[DVec3::Y], false);
            assert!(changed >= 1000 && pass.tiles() >= changed && bricks.is_complete());
        }
    }
}
