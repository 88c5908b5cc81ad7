use super::rule::{self, AXES, CLEAR, Soils, TOPPLING_BORDER, Target, bed_at};
use super::{
    Executor, Form, Freshness, Job, JobResults, JobTile, Lattice, Neighbours, Piece, Rim, Slot,
};
use crate::TILE_SIDE;
use crate::bits::Bits;
use crate::cell::TILE_AREA;
use crate::weather::weather_all;

/// States the tick in the plainest way, a cell at a time on one thread. Other executors are tested
/// and measured against it.
#[derive(Debug, Default)]
pub struct ScalarExecutor {
    results: JobResults,
}

/// What pressing a tile leaves for the later steps.
struct PressOutput {
    held: [bool; TILE_AREA],
    /// A piece, a cell, and the weight of the one's rim on the other.
    weights: Vec<(usize, usize, i32)>,
}

impl Executor for ScalarExecutor {
    fn name(&self) -> &'static str {
        "scalar"
    }

    fn run(&mut self, job: Job, slots: &mut [Slot]) {
        for tile in &job.tiles {
            let slot = &mut slots[tile.slot as usize];
            weather_all(
                &mut slot.cells,
                &tile.exposed(slot.weathering),
                job.weathering,
            );
            slot.weathering = job.weathering;
            self.results.changed.push(tile.slot);
        }
        self.topple(&job, slots);
        let mut rims = vec![Rim::default(); job.pieces.len()];
        let mut press_output = Vec::new();
        for tile in &job.tiles {
            let slot = &mut slots[tile.slot as usize];
            press_output.push(self.press(&job, tile, slot, &mut rims));
        }
        self.results.scooped.extend(job.scooped(&rims));
        for (tile, press_output) in job.tiles.iter().zip(&press_output) {
            self.spill(
                &job,
                tile,
                &mut slots[tile.slot as usize],
                press_output,
                &mut rims,
            );
        }
        for _ in 0..job.rounds {
            settle(&job, slots, &press_output);
        }
        for index in job.settling.iter().map(Neighbours::tile) {
            let tile = &job.tiles[index];
            self.spread(
                &job,
                tile,
                &mut slots[tile.slot as usize],
                &press_output[index],
                &rims,
            );
        }
    }

    fn poll(&mut self, _: &mut [Slot], _: Freshness) -> JobResults {
        JobResults {
            is_complete: true,
            ..std::mem::take(&mut self.results)
        }
    }
}

impl ScalarExecutor {
    fn topple(&mut self, job: &Job, slots: &mut [Slot]) {
        const SIDE: usize = TILE_SIDE + 2 * TOPPLING_BORDER;
        let cells_of = |tile: &JobTile| slots[tile.slot as usize].cells.clone();
        let before: Vec<_> = match job.toppling.is_empty() {
            true => return,
            false => job.tiles.iter().map(cells_of).collect(),
        };
        for toppling in &job.toppling {
            let offset = |index: usize| {
                let by =
                    [index % SIDE, index / SIDE].map(|i| i as isize - TOPPLING_BORDER as isize);
                let place = neighbour(toppling, 0, by.into());
                place.map_or(i16::MAX, |(tile, cell)| before[tile][cell].offset())
            };
            let mut opened: Vec<_> = (0..SIDE * SIDE).map(offset).collect();
            // Each pass leaves more of the border invalid, but never reaches the tile itself.
            for pick in [i16::min, i16::max] {
                for (x, z) in AXES {
                    let step = (z * SIDE as isize + x) as usize;
                    let last = opened.clone();
                    for index in step..SIDE * SIDE - step {
                        opened[index] =
                            pick(last[index], pick(last[index - step], last[index + step]));
                    }
                }
            }
            let tile = &job.tiles[toppling.tile()];
            let slot = &mut slots[tile.slot as usize];
            for (index, cell) in slot.cells.iter_mut().enumerate() {
                let [column, row] =
                    [index % TILE_SIDE, index / TILE_SIDE].map(|i| i + TOPPLING_BORDER);
                let ((depth, soil), noise) =
                    (bed_at(&slot.lattice, index), job.noise.of(tile)[index]);
                let opened = opened[row * SIDE + column].into();
                let after = rule::toppled(*cell, opened, depth, &job.soils[soil], noise);
                self.results.ledger.dug += u64::from(cell.offset().abs_diff(after.offset()));
                *cell = after;
            }
        }
    }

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
            self.results.ledger.brushed +=
                u64::from(before.offset().abs_diff(slot.cells[cell].offset()));
        }
        sinks.map(|sink| sink > 0)
    }

    fn press(
        &mut self,
        job: &Job,
        tile: &JobTile,
        slot: &mut Slot,
        rims: &mut [Rim],
    ) -> PressOutput {
        let mut winners = [(CLEAR << 8, 0, 0); TILE_AREA];
        let (mut weights, noise) = (Vec::new(), job.noise.of(tile));
        for (index, piece, form) in job
            .pieces_of(tile)
            .filter(|(.., form)| form.kind != Form::BRUSH)
        {
            for (cell, x, z) in cells_under(piece, tile) {
                let at = rule::place(piece, form, x, z);
                let underside = rule::underside(piece, form, &job.atlas, at);
                if underside.distance < 0 {
                    let (depth, soil) = bed_at(&slot.lattice, cell);
                    let target = Target {
                        cell: slot.cells[cell],
                        noise: noise[cell],
                        sink: sink_at(form, &job.soils, &slot.lattice, cell),
                        floor: rule::floor(depth, &job.soils[soil]),
                    };
                    let imprint = rule::imprint(piece, form, underside, target);
                    winners[cell] = winners[cell].min((imprint, piece.key, index));
                }
                let weight =
                    rule::rim_weight(piece, form, at, underside.distance, [x, z], noise[cell]);
                if weight > 0 && form.rim > 0 {
                    weights.push((index, cell, weight));
                }
            }
        }
        let mut held = self.brush(job, tile, slot);
        let ledger = &mut self.results.ledger;
        for (cell, (imprint, _, winner)) in winners.into_iter().enumerate() {
            if imprint < CLEAR << 8 {
                let (depth, soil) = bed_at(&slot.lattice, cell);
                let (before, soil) = (slot.cells[cell], &job.soils[soil]);
                slot.cells[cell] = rule::pressed(before, imprint, depth, soil);
                let dug = before.offset().abs_diff(slot.cells[cell].offset());
                let (piece, form) = job.piece(winner);
                form.book_dug(ledger, dug.into());
                let spilled = rule::spilled(piece, form, soil, dug.into(), noise[cell]);
                rims[winner].add(form, tile.rank(piece), spilled as u64, 0, ledger);
                held[cell] = true;
            }
        }
        weights.retain(|&(_, cell, _)| !held[cell]);
        for (index, cell, weight) in &mut weights {
            let (depth, soil) = bed_at(&slot.lattice, *cell);
            let room = rule::rim_room(slot.cells[*cell], depth, &job.soils[soil], tile.conserves());
            *weight = (*weight * room) >> 8;
            let (piece, form) = job.piece(*index);
            rims[*index].add(form, tile.rank(piece), 0, *weight as u32, ledger);
        }
        PressOutput { held, weights }
    }

    fn spill(
        &mut self,
        job: &Job,
        tile: &JobTile,
        slot: &mut Slot,
        press_output: &PressOutput,
        rims: &mut [Rim],
    ) {
        let (mut heaps, mut unplaced, noise) = ([0; TILE_AREA], 0, job.noise.of(tile));
        for &(index, cell, weight) in &press_output.weights {
            let ((piece, form), rim) = (job.piece(index), &mut rims[index]);
            let share = rule::rim_share(rim.spilled, rim.weight);
            let laid = rule::laid(piece, form, weight, share, noise[cell]);
            heaps[cell] = rule::heaped(heaps[cell], laid);
            rim.laid += u64::from(laid >> 12);
            unplaced += i64::from(laid >> 12);
        }
        for cell in (0..TILE_AREA).filter(|&cell| heaps[cell] > 0) {
            let (before, soil) = (slot.cells[cell], &job.soils[bed_at(&slot.lattice, cell).1]);
            slot.cells[cell] =
                rule::raised(before, heaps[cell], soil, noise[cell], tile.conserves());
            let rise = i64::from(before.offset().abs_diff(slot.cells[cell].offset()));
            self.results.ledger.raise(rise);
            unplaced -= rise;
        }
        if tile.conserves() {
            slot.surplus += unplaced;
        }
    }

    fn spread(
        &mut self,
        job: &Job,
        tile: &JobTile,
        slot: &mut Slot,
        press_output: &PressOutput,
        rims: &[Rim],
    ) {
        for (index, piece, form) in job.pieces_of(tile) {
            slot.surplus += rims[index].remainder(form, tile.rank(piece));
        }
        let row =
            |row: &[bool; TILE_SIDE]| row.iter().rfold(0, |bits, &is| bits << 1 | u32::from(is));
        let held = std::array::from_fn(|index| row(&press_output.held.as_chunks().0[index]));
        let (fitted, _) = rule::spread(&mut slot.cells, &slot.lattice, &held, slot.surplus, job);
        self.results.ledger.raise(fitted);
        slot.surplus = if tile.stays_awake() {
            slot.surplus - fitted
        } else {
            0
        };
    }
}

fn flow_cells_of(slot: &Slot, press_output: &PressOutput) -> Vec<u32> {
    let flow_cell = |cell| {
        let (depth, soil) = bed_at(&slot.lattice, cell);
        rule::flow_cell(slot.cells[cell], depth, soil, press_output.held[cell])
    };
    (0..TILE_AREA).map(flow_cell).collect()
}

/// One round.
fn settle(job: &Job, slots: &mut [Slot], press_output: &[PressOutput]) {
    let mut flow_cells = vec![Vec::new(); job.tiles.len()];
    for tile in job.settling.iter().map(Neighbours::tile) {
        flow_cells[tile] =
            flow_cells_of(&slots[job.tiles[tile].slot as usize], &press_output[tile]);
    }
    for axes in job.exchanges {
        let steps = Bits(axes.into()).flat_map(|axis| {
            let (x, z) = AXES[axis];
            [(x, z), (-x, -z)].map(|by| (by, axis / 2))
        });
        let before = flow_cells.clone();
        for settling in &job.settling {
            let own = &job.tiles[settling.tile()];
            for (cell, flow_cell) in flow_cells[settling.tile()].iter_mut().enumerate() {
                let mut offset = rule::flow_cell_offset(*flow_cell);
                for (by, corner) in steps.clone() {
                    if let Some((tile, cell)) = neighbour(settling, cell, by) {
                        let other = before[tile][cell];
                        offset += exchange(
                            &job.soils,
                            other,
                            *flow_cell,
                            corner,
                            -job.tiles[tile].fall(by),
                        );
                        offset -= exchange(&job.soils, *flow_cell, other, corner, own.fall(by));
                    }
                }
                *flow_cell = *flow_cell & !0xffff | u32::from(offset as u16);
            }
        }
    }
    for tile in job.settling.iter().map(Neighbours::tile) {
        let cells = slots[job.tiles[tile].slot as usize].cells.iter_mut();
        for (cell, &flow_cell) in cells
            .zip(&flow_cells[tile])
            .filter(|(_, flow_cell)| **flow_cell != 0)
        {
            *cell = rule::moved(*cell, rule::flow_cell_offset(flow_cell), job.loosening());
        }
    }
}

/// What flows from one flow cell to another, which lies beside it (0) or at its corner (1).
fn exchange(soils: &Soils, from: u32, to: u32, corner: usize, fall: i32) -> i32 {
    if from == 0 || to == 0 {
        return 0;
    }
    let (soil, [offset, below]) = (
        &soils[rule::flow_cell_soil(from)],
        [from, to].map(rule::flow_cell_offset),
    );
    let excess = offset - below - rule::talus(soil, corner, below, fall);
    rule::flow(excess, soil, rule::flow_cell_spare(from, offset))
}

/// The tile and the cell that lie `by` from a cell, unless that tile takes no part.
fn neighbour(tiles: &Neighbours, cell: usize, by: (isize, isize)) -> Option<(usize, usize)> {
    let column = (TILE_SIDE + cell % TILE_SIDE).wrapping_add_signed(by.0);
    let row = (TILE_SIDE + cell / TILE_SIDE).wrapping_add_signed(by.1);
    let tile = tiles.around[row / TILE_SIDE * 3 + column / TILE_SIDE];
    let cell = row % TILE_SIDE * TILE_SIDE + column % TILE_SIDE;
    (tile != Neighbours::WALL).then_some((tile as usize, cell))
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

fn sink_at(form: &Form, soils: &Soils, lattice: &Lattice, cell: usize) -> i32 {
    let (column, row) = (cell % TILE_SIDE, cell / TILE_SIDE);
    let sinks =
        rule::nodes_around(lattice, column, row).map(|node| rule::node_sink(form, soils, node));
    rule::between_nodes(sinks, column, row)
}
