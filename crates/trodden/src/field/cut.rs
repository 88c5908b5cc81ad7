//! Cuts a stamp's sweep into pieces that each have one heading.

use fearless_simd::{Level, dispatch, f32x4, i32x4, prelude::*};
use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_64;

use super::bed::Bed;
use super::bins::{Binner, Sorter};
use super::form::PieceTemplate;
use super::residents::Residents;
use super::scratch::refit;
use super::store::LEAST_LOOKUPS;
use crate::cell::tile_of;
use crate::error::check_range;
use crate::executor::{Form, Job, Piece};
use crate::shape::Atlas;
use crate::stamp::{Extra, Stamp, TURN};
use crate::{Error, Tick};

/// Cells by which a piece may stray from the true sweep. Past the most pieces it strays farther,
/// and still leaves no gap.
const TOLERANCE: f32 = 0.5;
/// In a unit of heading.
const RADIANS: f32 = std::f32::consts::TAU / TURN;
const MOST_PIECES_OF_A_STAMP: f32 = 128.0;
const MOST_PIECES: usize = 2 * Tick::MAX_CONTACTS;
/// A batch is the stamps that one thread cuts in a row.
const LEAST_BATCH: usize = 512;
const MOST_BATCHES: usize = 48;
/// Metres that a wheel digs for each metre that its rim slides. At a slip of a half that about
/// doubles a rut in sand.
const DIGGING: f32 = 0.1;

pub(super) struct Cutter<'a> {
    pub bed: &'a Bed,
    pub residents: &'a Residents,
    pub atlas: &'a Atlas,
    pub tick_rate: u32,
    pub tick: u64,
}

/// How a stamp moves in its tick.
pub(super) struct Motion {
    /// In cells.
    sweep: Vec2,
    /// In radians, at the end of the tick.
    heading: f32,
    turn: f32,
    pub pieces: usize,
}

impl Motion {
    #[inline(always)]
    pub fn of(stamp: &Stamp, cell_size: f64) -> Self {
        let still = Self {
            sweep: Vec2::ZERO,
            heading: f32::from(stamp.heading) * RADIANS,
            turn: 0.0,
            pieces: 1,
        };
        match stamp.is_still() {
            true => still,
            false => Self::swept(stamp, still.heading, cell_size as f32),
        }
    }

    fn swept(stamp: &Stamp, heading: f32, cell: f32) -> Self {
        let (sweep, size) = (stamp.sweep() / cell, stamp.size() / cell);
        let turn = f32::from(stamp.turn) * RADIANS;
        let whole = Self {
            sweep,
            heading,
            turn,
            pieces: 1,
        };
        let pieces = match stamp.shape {
            _ if matches!(stamp.extra.action, Stamp::HEAP | Stamp::BLAST) => {
                return Self {
                    sweep: Vec2::ZERO,
                    turn: 0.0,
                    ..whole
                };
            }
            // A brush shares its time among places a quarter of its radius apart.
            Stamp::SOFT => 8.0 * sweep.length() / size.min_element().max(8.0),
            Stamp::DISC | Stamp::SPHERE if size.x == size.y => {
                return Self {
                    heading: libm::atan2f(sweep.x, -sweep.y),
                    turn: 0.0,
                    ..whole
                };
            }
            shape => {
                let slide = along_axes(sweep, right_of(heading - turn / 2.0)).abs();
                // A sole's tread must be dragged along, not stretched.
                let aslant = if shape < Stamp::FIRST_SOLE {
                    slide.min_element()
                } else {
                    slide.max_element() / 2.0
                };
                (aslant + turn.abs() * (size + slide).max_element() / 2.0) / TOLERANCE
            }
        };
        Self {
            pieces: pieces.ceil().clamp(1.0, MOST_PIECES_OF_A_STAMP) as usize,
            ..whole
        }
    }
}

/// The different templates of some stamps, and which one each stamp has.
#[derive(Default)]
struct Batch {
    templates: Vec<PieceTemplate>,
    choices: Vec<u16>,
    pieces: usize,
}

/// Where a batch's pieces go.
struct Output<'a> {
    first_piece: u32,
    first_form: u32,
    pieces: &'a mut [Piece],
    binner: Binner<'a>,
}

impl Cutter<'_> {
    /// Sets the job's pieces and forms, and hands the pieces to the sorter.
    pub fn cut(&self, stamps: &[Stamp], job: &mut Job, sorter: &mut Sorter) -> Result<(), Error> {
        let chunks = stamps.par_chunks(match stamps.len() {
            ..=LEAST_LOOKUPS => LEAST_LOOKUPS,
            many => LEAST_BATCH.max(many.div_ceil(MOST_BATCHES)),
        });
        let batches = chunks.clone().map(|stamps| self.batch(stamps));
        let batches: Vec<Batch> = batches.collect::<Result<_, _>>()?;
        let total = batches.iter().map(|batch| batch.pieces).sum();
        check_range(
            "the number of pieces that a tick's sweeps are cut into",
            total,
            0..=MOST_PIECES,
        )?;
        refit(&mut job.pieces, total);
        let templates = batches.iter().flat_map(|batch| &batch.templates);
        job.forms = templates.map(|template| template.form).collect();
        job.scoops.clear();
        if job.forms.iter().any(|form| form.action == Form::TAKE) {
            let mut end = 0;
            for stamp in stamps {
                let first = end;
                end += Motion::of(stamp, self.bed.cell_size).pieces as u32;
                job.scoops
                    .extend((stamp.extra.action == Stamp::SCOOP).then_some([first, end]));
            }
        }
        let (mut rest, mut forms) = (&mut job.pieces[..], 0);
        let mut outputs = Vec::new();
        for (batch, binner) in batches.iter().zip(sorter.binners(batches.len(), self.bed)) {
            outputs.push(Output {
                first_piece: (total - rest.len()) as u32,
                first_form: forms,
                pieces: rest.split_off_mut(..batch.pieces).unwrap_or_default(),
                binner,
            });
            forms += batch.templates.len() as u32;
        }
        (chunks.zip(&batches).zip(outputs)).for_each(|((stamps, batch), output)| {
            dispatch!(Level::new(), simd => self.place_all(simd, stamps, batch, output));
        });
        Ok(())
    }

    #[inline(always)]
    fn place_all(&self, simd: impl Simd, stamps: &[Stamp], batch: &Batch, mut output: Output) {
        let mut places = output.pieces.iter_mut().zip(output.first_piece..);
        output.binner.clear();
        for (stamp, &choice) in stamps.iter().zip(&batch.choices) {
            let template = &batch.templates[usize::from(choice)];
            let motion = Motion::of(stamp, self.bed.cell_size);
            let fingerprint = stamp.fingerprint(self.tick);
            for (index, (place, number)) in (0..motion.pieces).zip(&mut places) {
                let piece = Piece {
                    form: output.first_form + u32::from(choice),
                    ..self.place(simd, stamp, template, &motion, index)
                };
                output
                    .binner
                    .add(number, &piece, &template.form, fingerprint);
                *place = piece;
            }
        }
        output.binner.report();
    }

    /// A crowd has few different boots, and a template costs far more than a piece.
    fn batch(&self, stamps: &[Stamp]) -> Result<Batch, Error> {
        let (mut batch, mut known) = (Batch::default(), FxHashMap::default());
        batch.choices.reserve(stamps.len());
        // In a loop of their own, the lookups wait for memory together.
        let nodes = Vec::from_iter(stamps.iter().map(|stamp| self.node_under(stamp)));
        for (stamp, node) in stamps.iter().zip(nodes) {
            let pieces = Motion::of(stamp, self.bed.cell_size).pieces;
            // The pieces of a brush share what it digs.
            let sharers = if stamp.shape == Stamp::SOFT {
                pieces as i32
            } else {
                1
            };
            let spun_over =
                (stamp.shape == Stamp::WHEEL && stamp.goes_on()).then(|| stamp.sweep().length());
            let key = (
                stamp.kind(),
                node,
                sharers,
                spun_over.map_or(0, f32::to_bits),
            );
            let choice = match known.get(&key) {
                Some(&choice) => choice,
                None => {
                    self.atlas.check(stamp.shape)?;
                    let mut template = self.template(stamp, node, spun_over);
                    template.form.height /= sharers;
                    known.insert(key, batch.templates.len() as u16);
                    batch.templates.push(template);
                    batch.templates.len() as u16 - 1
                }
            };
            batch.choices.push(choice);
            batch.pieces += pieces;
        }
        Ok(batch)
    }

    /// `spun_over` is how many metres a wheel has moved, if it spins.
    fn template(&self, stamp: &Stamp, node: u32, spun_over: Option<f32>) -> PieceTemplate {
        let spin = stamp.amount().abs();
        let slip = spun_over.map_or(0.0, |metres| spin / (spin + metres));
        let mut template =
            PieceTemplate::new(stamp, node, slip, self.bed, self.atlas, self.tick_rate);
        // A stamp's pressure is rounded.
        let is_placed = stamp.pressure() > Some(0.99 * crate::Contact::MAX_PRESSURE);
        if let Some(metres) = spun_over.filter(|_| !is_placed) {
            // A cell is under the wheel for only a part of a fast tick.
            let patch = 2.0 * template.body.y * self.bed.cell_size as f32;
            let depth = DIGGING * spin * patch / (patch + metres);
            template.form.dig = (4096.0 * (depth / template.sink.max(0.01)).min(8.0)).ceil() as i32;
        }
        template
    }

    /// The bed under a stamp's middle. Under rule 1 only the outline of a round shape depends on it.
    #[inline(always)]
    fn node_under(&self, stamp: &Stamp) -> u32 {
        let is_round = matches!(stamp.shape, Stamp::SPHERE | Stamp::CAPSULE | Stamp::WHEEL);
        if !is_round && self.bed.rule == 1 {
            return 0;
        }
        // Looking it up is far quicker than working it out.
        let known = self.residents.even_bed(tile_of(stamp.cell));
        let middle = || (stamp.cell.as_dvec2() + 0.5) * self.bed.cell_size;
        let node = known.map_or_else(|| self.bed.node(middle()), |(node, _)| node);
        // The others share their templates over depths that are within an eighth of each other.
        let slack = if is_round {
            0
        } else {
            0xfff >> (node as u16).leading_zeros().min(15)
        };
        node | slack
    }

    #[inline(always)]
    fn place(
        &self,
        simd: impl Simd,
        stamp: &Stamp,
        template: &PieceTemplate,
        motion: &Motion,
        index: usize,
    ) -> Piece {
        let (count, is_brush) = (motion.pieces as f32, stamp.shape == Stamp::SOFT);
        let earlier = (index as f32 + 0.5) / count;
        let right = right_of(motion.heading - motion.turn * earlier);
        let centre = stamp.within() - motion.sweep * earlier;
        let (origin, sweep) = (centre.floor(), along_axes(motion.sweep, right));
        let (moving, slide) = match sweep == Vec2::ZERO {
            true => (template.still, Vec2::ZERO),
            false => {
                let slide = sweep.abs() / count / 2.0 * f32::from(!is_brush);
                (template.moving(sweep, slide), slide)
            }
        };
        let extent = template.extent + slide;
        let reach = Vec2::new(extent.dot(right.abs()), extent.dot(right.perp().abs()));
        let start = along_axes(origin + 0.5 - centre, right);
        let [axis, start] = nearest(simd, [right * 65536.0, start * 65536.0]);
        let seed = stamp
            .seed()
            .wrapping_add((index as u32).wrapping_mul(0x9e37_79b1));
        let [x, z] = stamp.cell.as_uvec2().to_array();
        let mut piece = Piece {
            origin: (stamp.cell + origin.as_ivec2()).into(),
            reach: (reach + 0.5).as_ivec2().into(),
            axis,
            start,
            key: seed
                ^ x.wrapping_mul(0x85eb_ca77)
                    .wrapping_add(z.wrapping_mul(0xc2b2_ae3d)),
            seed,
            ..moving
        };
        // Of two scoops in one place, the same one must get the soil on every peer.
        let extra = match stamp.extra.action {
            Stamp::SCOOP => stamp.extra,
            _ => stamp.extra.anonymous(),
        };
        if extra != Extra::default() {
            // Stamps that differ only in this must not tie, and one that stands needs a new dither.
            piece.key ^= XxHash3_64::oneshot(bytemuck::bytes_of(&extra)) as u32;
            piece.seed = seed.wrapping_add((self.tick as u32).wrapping_mul(0x9e37_79b1));
        }
        if is_brush {
            // Steps of the golden ratio spread the rounding evenly over time.
            piece.phase = ((self.tick as u32)
                .wrapping_add(index as u32)
                .wrapping_mul(159)
                & 255) as i32;
        } else if stamp.shape == Stamp::WHEEL {
            let behind = (sweep.y * earlier * template.units) as i32;
            piece.phase = (i32::from(stamp.pattern) << 8)
                .wrapping_add(behind.wrapping_mul(template.form.pattern));
        }
        piece
    }
}

/// Halves go away from 0, as they do in `round`.
#[inline(always)]
fn nearest<S: Simd>(simd: S, values: [Vec2; 2]) -> [[i32; 2]; 2] {
    let values = f32x4::from_slice(simd, bytemuck::cast_slice(&values));
    let under_half = f32x4::splat(simd, 0.5f32.next_down());
    let rounded: i32x4<S> = (values + under_half.copysign(values)).to_int();
    bytemuck::cast(rounded.to_array())
}

/// The direction to the right of a heading.
fn right_of(heading: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(heading);
    Vec2::new(cos, sin)
}

/// A vector's parts to the right and backwards.
fn along_axes(vector: Vec2, right: Vec2) -> Vec2 {
    Vec2::new(vector.dot(right), vector.dot(right.perp()))
}
