//! Turns a tick's stamps into records. As in `cut.rs`, its floats are the same on every machine.

use std::cmp::Ordering;

use fearless_simd::{Level, dispatch};
use glam::{DVec2, I16Vec2, Vec2};

use super::record::{Record, TOLERANCE};
use super::region::Region;
use crate::cell::{tile_of, units};
use crate::executor::rule::node_depth;
use crate::field::bed::Bed;
use crate::field::residents::Residents;
use crate::stamp::Stamp;
use crate::weather::{Exposure, WeatherSums};
use crate::{Action, Cell, Soil};

/// The most records in a region. Past that, each of its 64 plots keeps only its newest few.
pub(super) const MOST_RECORDS: usize = 512;
const KEPT_IN_A_PLOT: u8 = 6;
/// Of more legs than this in a region in one tick, each plot takes only one.
const CROWD: usize = 128;
/// Seconds for which a record may still go on, since a game may press in each frame and not each tick.
const LONGEST_PAUSE: f64 = 0.1;

/// The part of a stamp's sweep that lies in one region.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub region: Region,
    plot: u8,
    stamp: u32,
    /// A hash that orders most legs of a plot without a look at their stamps.
    rank: u32,
    /// The shares of the tick at which it begins and ends.
    shares: [f32; 2],
}

impl Leg {
    /// Calls `add` with those of some stamps, which are numbered from `first` on.
    #[inline(always)]
    pub fn cut_all(stamps: &[Stamp], first: u32, cell_size: f64, mut add: impl FnMut(Self)) {
        // A plain x86-64 would round by calling the C library.
        dispatch!(Level::new(), _ => for (stamp, index) in stamps.iter().zip(first..) {
            Self::cut(stamp, index, cell_size, &mut add);
        })
    }

    /// A scuff has none, since it belongs to its foot's print, and nor has a copy from across a seam.
    #[inline(always)]
    fn cut(stamp: &Stamp, index: u32, cell_size: f64, add: &mut impl FnMut(Self)) {
        if stamp.is_scuff() || stamp.is_copy() {
            return;
        }
        let (to, sweep) = way(stamp, cell_size);
        let across = match stamp.extra.action {
            // As wide as it would be in the soil that spreads most.
            Stamp::HEAP => 3.0 * Action::cone(stamp.amount(), stamp.size().max_element(), 10.0).0,
            _ => stamp.size().length(),
        };
        let length = sweep.length() as f32;
        let borders = match length <= TOLERANCE {
            true => Vec::new(),
            false => borders(to, sweep, Region::of(to, across).side()),
        };
        let mut first = 0.0;
        for last in borders.into_iter().chain([1.0]) {
            let shares = [first, last.min(1.0)];
            // A sliver would not know its direction.
            if length <= TOLERANCE || (last - first) * length > TOLERANCE / 3.0 {
                let middle = to - sweep * f64::from(1.0 - (shares[0] + shares[1]) / 2.0);
                let region = Region::of(middle, across);
                add(Self {
                    region,
                    plot: Region::plot(region.local(middle).as_i16vec2()) as u8,
                    stamp: index,
                    rank: (stamp.cell.x as u32 ^ (stamp.cell.y as u32) << 16)
                        .wrapping_mul(0x9e37_79b1),
                    shares,
                });
            }
            first = last;
        }
    }
}

/// The shares of a sweep at which it crosses the borders of squares with that side, in order.
fn borders(to: DVec2, sweep: DVec2, side: f64) -> Vec<f32> {
    let (from, mut borders) = (to - sweep, Vec::new());
    for axis in 0..2 {
        let [a, b] = [from, to].map(|end| (end[axis] / side).floor() as i64);
        let share = |line: i64| ((line as f64 * side - from[axis]) / sweep[axis]) as f32;
        borders.extend((a.min(b) + 1..=a.max(b)).map(share));
    }
    borders.sort_by(f32::total_cmp);
    borders
}

/// A tick's legs in one region.
pub(super) enum Legs {
    Few(Vec<Leg>),
    /// The first of each plot.
    Crowd(Box<[Option<Leg>; 64]>),
}

impl Default for Legs {
    fn default() -> Self {
        Self::Few(Vec::new())
    }
}

/// Where a stamp ends, and how far it has come.
#[inline(always)]
fn way(stamp: &Stamp, cell_size: f64) -> (DVec2, DVec2) {
    let to = stamp.at(cell_size);
    match stamp.extra.action {
        Stamp::HEAP | Stamp::BLAST => (to, DVec2::ZERO),
        _ => (to, stamp.sweep().as_dvec2()),
    }
}

/// A leg on soft ground.
struct Arrival {
    record: Record,
    /// In units of offset: how deep it goes, and for one that digs on as it stands, how deep it can.
    sink: u64,
    deepest: u64,
}

/// One tick, after its weather.
pub(super) struct Intake<'a> {
    pub stamps: &'a [Stamp],
    pub bed: &'a Bed,
    pub residents: &'a Residents,
    pub weather: &'a WeatherSums,
    pub tick: u64,
    pub tick_rate: u32,
}

impl Intake<'_> {
    /// An order of legs that does not depend on that of the tick's stamps.
    #[inline(always)]
    fn order(&self, a: &Leg, b: &Leg) -> Ordering {
        let bytes = |leg: &Leg| bytemuck::bytes_of(&self.stamps[leg.stamp as usize]);
        ((a.plot, a.rank).cmp(&(b.plot, b.rank))).then_with(|| bytes(a).cmp(bytes(b)))
    }

    /// Adds a leg to those of its region.
    #[inline(always)]
    pub fn gather(&self, legs: &mut Legs, leg: Leg) {
        let offer = |firsts: &mut [Option<Leg>; 64], leg: Leg| {
            let first = &mut firsts[usize::from(leg.plot) % 64];
            if first.is_none_or(|first| self.order(&leg, &first).is_lt()) {
                *first = Some(leg);
            }
        };
        match legs {
            Legs::Crowd(firsts) => offer(firsts, leg),
            Legs::Few(few) if few.len() < CROWD => few.push(leg),
            Legs::Few(few) => {
                let mut firsts = Box::new([None; _]);
                (few.iter().chain([&leg])).for_each(|&leg| offer(&mut firsts, leg));
                *legs = Legs::Crowd(firsts);
            }
        }
    }

    /// Adds the legs in one region to its records, which are in order of their ends.
    pub fn add(&self, legs: Legs, records: &mut Vec<Record>) {
        let mut legs = match legs {
            Legs::Few(legs) => legs,
            Legs::Crowd(firsts) => firsts.into_iter().flatten().collect(),
        };
        legs.sort_unstable_by(|a, b| self.order(a, b));
        let region = legs[0].region;
        let mut arrivals = Vec::with_capacity(legs.len());
        arrivals.extend(legs.iter().filter_map(|leg| self.arrival(leg, region)));
        arrivals.dedup_by_key(|arrival| arrival.record);

        let lately = self.tick as f64 - LONGEST_PAUSE * f64::from(self.tick_rate);
        let is_open = |record: &&Record| record.end >= lately;
        let closed = records.len() - records.iter().rev().take_while(is_open).count();
        let mut open: Vec<_> = (closed..records.len())
            .filter(|&index| !records[index].is_erased(self.weather))
            .map(|index| (records[index].to().x, index))
            .collect();
        open.sort_unstable();
        let count = records.len();
        for arrival in &arrivals {
            let (next, grasp) = (&arrival.record, arrival.record.grasp(region));
            let near = open[open.partition_point(|&(x, _)| x < next.from.x - grasp)..].iter();
            let earlier = near
                .take_while(|&&(x, _)| x <= next.from.x + grasp)
                .map(|&(_, index)| index)
                .filter(|&index| records[index].leads_to(next, region))
                .min_by_key(|&index| {
                    let gap = (records[index].to() - next.from).as_ivec2();
                    (gap.length_squared(), std::cmp::Reverse(index))
                });
            match earlier.and_then(|i| Some((i, self.join(&records[i], arrival, region)?))) {
                Some((index, joined)) => records[index] = joined,
                None => records.push(*next),
            }
        }
        records[closed..].sort_by(|a, b| a.end.total_cmp(&b.end));
        if records.len() > count {
            tidy(records, self.weather);
        }
    }

    fn join(&self, record: &Record, next: &Arrival, region: Region) -> Option<Record> {
        let mut joined = record.joined(&next.record, region, self.tick_rate)?;
        if joined.is_still(region) {
            let floor = next.record.gone - next.sink + next.deepest;
            joined.gone = record
                .gone
                .max(floor.min(record.gone.saturating_add(next.sink)));
            joined.gone = joined.gone.max(next.record.gone);
            return Some(joined);
        }
        // All of a record is erased at once.
        (record.gone.abs_diff(next.record.gone) <= next.sink / 8).then_some(joined)
    }

    /// Looking it up is far quicker than working it out.
    fn node_at(&self, at: DVec2) -> (u32, Exposure) {
        let tile = tile_of((at / self.bed.cell_size).floor().as_ivec2());
        (self.residents.even_bed(tile)).unwrap_or_else(|| self.bed.exposed_node(at))
    }

    /// None unless it marks soft ground.
    fn arrival(&self, leg: &Leg, region: Region) -> Option<Arrival> {
        let stamp = &self.stamps[leg.stamp as usize];
        let (end, sweep) = way(stamp, self.bed.cell_size);
        let [from, to] = (leg.shares).map(|share| end - sweep * f64::from(1.0 - share));
        let [low, high] = self.bed.surface.extent();
        let aside = f64::from(stamp.size().min_element()) / 2.0;
        let beside = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| to + way * aside);
        let mut places = [to, from].into_iter().chain(beside);
        let (exposure, soil, depth) = places.find_map(|at| {
            let (node, exposure) = (at == at.clamp(low, high)).then(|| self.node_at(at))?;
            Some((
                exposure,
                self.bed.soil(node)?,
                node_depth(node) as f32 * Cell::UNIT,
            ))
        })?;
        let (sink, size) = self.mark(stamp, soil, depth);
        let [from, to] = [from, to].map(|at| (region.local(at) + 0.5).floor().as_i16vec2());
        let [start, end] = leg.shares.map(|share| self.tick as f64 + f64::from(share));
        let is_round = matches!(stamp.shape, Stamp::DISC | Stamp::SPHERE | Stamp::SOFT)
            || matches!(stamp.extra.action, Stamp::HEAP | Stamp::BLAST);
        let [sink, depth] = [sink, depth].map(|metres| units(metres).max(0) as u64);
        let half = (size / 2.0 / region.unit()).as_i16vec2();
        let record = Record {
            start,
            end,
            gone: self.weather.filled(exposure) + sink,
            id: stamp.extra.id,
            from,
            way: to - from,
            waypoint: I16Vec2::ZERO,
            half: half.min(I16Vec2::splat(Region::UNITS / 2)),
            heading: stamp.heading,
            outline: match is_round {
                true => Record::ELLIPSE,
                false if stamp.is_foot() => Record::FOOT,
                false => Record::BOX,
            },
            exposure: exposure.0,
        };
        (sink > 0).then(|| Arrival {
            record: record.straight(),
            sink,
            deepest: if stamp.goes_on() { depth } else { 0 },
        })
    }

    /// The depth and the size of the mark that a stamp makes in so much undisturbed soil, in metres.
    fn mark(&self, stamp: &Stamp, soil: &Soil, depth: f32) -> (f32, Vec2) {
        let size = stamp.size();
        let limit = f32::from(stamp.depth) * Cell::UNIT;
        let sink = match (stamp.extra.action, stamp.pressure()) {
            (Stamp::HEAP, _) => {
                let (radius, height) =
                    Action::cone(stamp.amount(), size.max_element(), soil.heap_repose());
                return (height, Vec2::splat(2.0 * radius));
            }
            (Stamp::BLAST, _) if stamp.depth == u16::MAX => size.min_element() / 4.0,
            (Stamp::MELT, _) if !soil.melts => 0.0,
            _ if stamp.shape == Stamp::SOFT => {
                // A point lies under it for a part of its sweep, or for many ticks of a slow one.
                let ticks = match stamp.sweep().length() {
                    0.0 => 1.0,
                    sweep => size.min_element() / 2.0 / sweep,
                };
                (stamp.strength() * ticks / self.tick_rate as f32).min(limit)
            }
            (Stamp::PRESS, Some(pascals)) => {
                let by_load = soil.sinkage(pascals, size.min_element());
                // A load above the undisturbed surface stands on a heap.
                let limit = if stamp.extra.height > 0 { depth } else { limit };
                by_load.min(limit).min(depth * (1.0 - soil.packed_floor))
            }
            _ => limit,
        };
        let sink = sink.min(depth);
        let chord = |diameter: f32| {
            let above = (1.0 - 2.0 * sink / diameter).max(0.0);
            (1.0 - above * above).sqrt()
        };
        match stamp.shape {
            _ if stamp.extra.action == Stamp::BLAST => (sink, size),
            Stamp::SPHERE => (sink, size * chord(size.min_element())),
            Stamp::WHEEL => (sink, size.with_y(size.y * chord(size.y))),
            _ => (sink, size),
        }
    }
}

/// Drops what weather has erased, and the oldest records where there are too many.
pub(super) fn tidy(records: &mut Vec<Record>, weather: &WeatherSums) {
    records.retain(|record| !record.is_erased(weather));
    if records.len() > MOST_RECORDS {
        let mut counts = [0u8; 64];
        records.reverse();
        records.retain(|record| {
            let count = &mut counts[Region::plot(record.from + record.way / 2)];
            *count = count.saturating_add(1);
            *count <= KEPT_IN_A_PLOT
        });
        records.reverse();
    }
}
