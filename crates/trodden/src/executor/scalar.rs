use super::rule::{self, CLEAR, EXCHANGES, NEIGHBOURS, Soils};
use super::{Executor, Form, Freshness, Job, JobTile, Lattice, News, Piece, Settling, Slot};
use crate::TILE_SIDE;
use crate::cell::{TILE_AREA, weather_all};

/// States the tick in the plainest way, a cell at a time on one thread. Other executors are tested
/// and measured against it.
#[derive(Debug, Default)]
pub struct ScalarExecutor {
    news: News,
}

/// What a piece has displaced, and the total weight of the cells where that can land.
#[derive(Clone, Copy, Default)]
struct Rim {
    spilled: u64,
    weight: u32,
}

/// What a tile's steps hand on to the next.
struct Notes {
    held: [bool; TILE_AREA],
    /// A piece, a cell, and the weight of the one's rim on the other.
    weights: Vec<(usize, usize, i32)>,
}

impl Executor for ScalarExecutor {
    fn name(&self) -> &'static str {
        "scalar"
    }

    fn run(&mut self, job: Job, slots: &mut [Slot]) {
        let mut rims = vec![Rim::default(); job.pieces.len()];
        let mut notes = Vec::new();
        for tile in &job.tiles {
            let slot = &mut slots[tile.slot as usize];
            weather_all(&mut slot.cells, slot.weathering, job.weathering);
            slot.weathering = job.weathering;
            self.news.changed.push(tile.slot);
            let held = self.brush(&job, tile, slot);
            notes.push(self.press(&job, tile, slot, held, &mut rims));
        }
        for (tile, notes) in job.tiles.iter().zip(&notes) {
            self.spill(&job, &mut slots[tile.slot as usize], notes, &rims);
        }
        settle(&job, slots, &notes);
    }

    fn poll(&mut self, _: &mut [Slot], _: Freshness) -> News {
        News {
            is_complete: true,
            ..std::mem::take(&mut self.news)
        }
    }
}

impl ScalarExecutor {
    /// Returns the cells that brushes hold down.
    fn brush(&mut self, job: &Job, tile: &JobTile, slot: &mut Slot) -> [bool; TILE_AREA] {
        let (mut depths, mut sinks) = ([0; TILE_AREA], [0; TILE_AREA]);
        for (_, piece, form) in job
            .pieces_of(tile)
            .filter(|(.., form)| form.kind == Form::BRUSH)
        {
            for (cell, x, z) in cells_under(piece, tile) {
                let depth = rule::brush_depth(piece, form, rule::place(piece, form, x, z));
                if depth >= 0 {
                    depths[cell] = (depths[cell] + depth).min(CLEAR);
                    sinks[cell] = sinks[cell].max(sink_at(form, &job.soils, &slot.lattice, cell));
                }
            }
        }
        for cell in (0..TILE_AREA).filter(|&cell| sinks[cell] > 0) {
            let before = slot.cells[cell];
            slot.cells[cell] = rule::brushed(before, depths[cell], sinks[cell]);
            self.news.ledger.brushed +=
                u64::from(before.offset().abs_diff(slot.cells[cell].offset()));
        }
        sinks.map(|sink| sink > 0)
    }

    fn press(
        &mut self,
        job: &Job,
        tile: &JobTile,
        slot: &mut Slot,
        mut held: [bool; TILE_AREA],
        rims: &mut [Rim],
    ) -> Notes {
        let mut winners = [(CLEAR << 8, 0, 0); TILE_AREA];
        let mut weights = Vec::new();
        for (index, piece, form) in job
            .pieces_of(tile)
            .filter(|(.., form)| form.kind != Form::BRUSH)
        {
            for (cell, x, z) in cells_under(piece, tile) {
                let at = rule::place(piece, form, x, z);
                let underside = rule::underside(piece, form, &job.atlas, at);
                if underside.distance < 0 {
                    let sink = sink_at(form, &job.soils, &slot.lattice, cell);
                    let imprint = rule::imprint(form, underside, sink);
                    winners[cell] = winners[cell].min((imprint, piece.key, index));
                } else if let weight @ 1.. =
                    rule::rim_weight(piece, form, at, underside.distance, x, z)
                {
                    weights.push((index, cell, weight));
                }
            }
        }
        for (cell, (imprint, _, winner)) in winners.into_iter().enumerate() {
            if imprint < CLEAR << 8 {
                let (depth, soil) = bed_at(&slot.lattice, cell);
                let (before, soil) = (slot.cells[cell], job.soils[soil]);
                slot.cells[cell] = rule::pressed(before, imprint, depth, soil.give, soil.loose);
                let dug = u64::from(before.offset().abs_diff(slot.cells[cell].offset()));
                self.news.ledger.dug += dug;
                rims[winner].spilled += (dug * soil.loose as u64) >> 12;
                held[cell] = true;
            }
        }
        weights.retain(|&(_, cell, _)| !held[cell]);
        for (piece, cell, weight) in &mut weights {
            let room = rule::rim_room(slot.cells[*cell], bed_at(&slot.lattice, *cell).0);
            *weight = (*weight * room) >> 8;
            rims[*piece].weight += *weight as u32;
        }
        Notes { held, weights }
    }

    fn spill(&mut self, job: &Job, slot: &mut Slot, notes: &Notes, rims: &[Rim]) {
        let mut heaps = [0; TILE_AREA];
        for &(piece, cell, weight) in &notes.weights {
            let share = rule::rim_share(rims[piece].spilled, rims[piece].weight);
            heaps[cell] = rule::heaped(heaps[cell], weight, share);
        }
        for cell in (0..TILE_AREA).filter(|&cell| heaps[cell] > 0) {
            let (before, soil) = (slot.cells[cell], bed_at(&slot.lattice, cell).1);
            slot.cells[cell] = rule::raised(before, heaps[cell], job.soils[soil].max_rim);
            self.news.ledger.raised +=
                u64::from(before.offset().abs_diff(slot.cells[cell].offset()));
        }
    }
}

fn settle(job: &Job, slots: &mut [Slot], notes: &[Notes]) {
    let mut grains = vec![Vec::new(); job.tiles.len()];
    for tile in job.settling.iter().map(Settling::tile) {
        let slot = &slots[job.tiles[tile].slot as usize];
        let grain = |cell| {
            let (depth, soil) = bed_at(&slot.lattice, cell);
            rule::grain(slot.cells[cell], depth, soil, notes[tile].held[cell])
        };
        grains[tile] = (0..TILE_AREA).map(grain).collect();
    }
    for _ in 0..EXCHANGES {
        let before = grains.clone();
        for settling in &job.settling {
            for (cell, grain) in grains[settling.tile()].iter_mut().enumerate() {
                let mut offset = rule::grain_offset(*grain);
                for (index, by) in NEIGHBOURS.into_iter().enumerate() {
                    let other = neighbour(&before, settling, cell, by);
                    offset += exchange(&job.soils, other, *grain, index / 4);
                    offset -= exchange(&job.soils, *grain, other, index / 4);
                }
                *grain = *grain & !0xffff | u32::from(offset as u16);
            }
        }
    }
    for tile in job.settling.iter().map(Settling::tile) {
        let cells = slots[job.tiles[tile].slot as usize].cells.iter_mut();
        for (cell, &grain) in cells.zip(&grains[tile]).filter(|(_, grain)| **grain != 0) {
            *cell = rule::moved(*cell, rule::grain_offset(grain));
        }
    }
}

/// What flows from one grain to another, which lies beside it (0) or at its corner (1).
fn exchange(soils: &Soils, from: u32, to: u32, corner: usize) -> i32 {
    if from == 0 || to == 0 {
        return 0;
    }
    let (soil, offset) = (soils[rule::grain_soil(from)], rule::grain_offset(from));
    let excess = offset - rule::grain_offset(to) - soil.talus[corner];
    rule::flow(excess, soil.rate, rule::grain_spare(from, offset))
}

fn neighbour(grains: &[Vec<u32>], settling: &Settling, cell: usize, by: (isize, isize)) -> u32 {
    let column = (TILE_SIDE + cell % TILE_SIDE).wrapping_add_signed(by.0);
    let row = (TILE_SIDE + cell / TILE_SIDE).wrapping_add_signed(by.1);
    match settling.around[row / TILE_SIDE * 3 + column / TILE_SIDE] {
        Settling::WALL => 0,
        tile => grains[tile as usize][row % TILE_SIDE * TILE_SIDE + column % TILE_SIDE],
    }
}

/// The index of each cell that a piece reaches in a tile, and its x and z from the piece's origin.
fn cells_under(piece: &Piece, tile: &JobTile) -> impl Iterator<Item = (usize, i32, i32)> {
    let [columns, rows] = piece.span(tile);
    let [x, z] = [0, 1].map(|axis| tile.corner[axis] - piece.origin[axis]);
    (rows[0]..=rows[1]).flat_map(move |row| {
        let cell = move |column| (row * TILE_SIDE + column, x + column as i32, z + row as i32);
        (columns[0]..=columns[1]).map(cell)
    })
}

/// The depth and the soil under a cell.
fn bed_at(lattice: &Lattice, cell: usize) -> (i32, usize) {
    let (column, row) = (cell % TILE_SIDE, cell / TILE_SIDE);
    let nodes = rule::nodes_around(lattice, column, row);
    (
        rule::between_nodes(nodes.map(rule::node_depth), column, row),
        rule::square_soil(nodes[0]),
    )
}

fn sink_at(form: &Form, soils: &Soils, lattice: &Lattice, cell: usize) -> i32 {
    let (column, row) = (cell % TILE_SIDE, cell / TILE_SIDE);
    let sinks =
        rule::nodes_around(lattice, column, row).map(|node| rule::node_sink(form, soils, node));
    rule::between_nodes(sinks, column, row)
}
