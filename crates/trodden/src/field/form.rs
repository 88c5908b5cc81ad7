//! What pieces share wherever they lie: the outline, the underside and the load.
//!
//! This and `cut.rs` use floats, but only correctly rounded operations and `libm`, so every machine
//! gets the same integers.

use glam::Vec2;

use super::bed::Bed;
use super::manner::{Manner, Throw};
use crate::cell::units;
use crate::executor::rule::{CLEAR, node_sink};
use crate::executor::{Form, Piece};
use crate::shape::{Atlas, Baked};
use crate::stamp::Stamp;
use crate::{Cell, Soil};

/// Cells over which even a sheer wall rises, centred on the shape's edge. Fewer would show steps.
const WALL: f32 = 2.0;
/// How much wider the top of a print is on each side, for each metre of depth.
const FLARE: f32 = 0.06;
/// Metres.
const LIP: f32 = 0.03;
/// A crater is the cap of a ball that is this much wider.
const CRATER_BALL: f32 = 1.25;
/// Piece units that all the rounding of a distance stays within.
const ROUNDING: i32 = 8;

/// What a stamp's pieces are made from: their form, and the sizes that placing one needs.
pub(super) struct PieceTemplate {
    pub form: Form,
    /// Half the width and length, in cells: to the top of the wall, and to the rim's outer edge.
    pub body: Vec2,
    pub extent: Vec2,
    /// Piece units in a cell.
    pub units: f32,
    /// Metres that it sinks into undisturbed soil.
    pub sink: f32,
    throw: Throw,
    /// What [`moving`](Self::moving) gives for no sweep.
    pub still: Piece,
}

/// A rectangle with elliptical corners, in cells.
struct Outline {
    core: Vec2,
    radii: Vec2,
}

impl Outline {
    /// Rounds the corners so that distances are known as far inside the foot of the wall as debris
    /// lies. Returns how far that is, since the middle of the floor stays clean.
    fn make_room(&mut self, wanted: f32) -> f32 {
        let half = self.core + self.radii;
        let scree = wanted
            .min(0.8 * half.min_element() - 1.5 - WALL / 2.0)
            .max(0.0);
        if scree > 0.0 {
            self.radii = self.radii.max(Vec2::splat(WALL / 2.0 + scree));
            self.core = half - self.radii;
        }
        scree
    }
}

impl PieceTemplate {
    /// `node` is the bed under the stamp, or 0 if that is hard or not known. `slip` is the share of
    /// its rim's way that a wheel slides.
    pub fn new(
        stamp: &Stamp,
        node: u32,
        slip: f32,
        bed: &Bed,
        atlas: &Atlas,
        tick_rate: u32,
    ) -> Self {
        let cell = bed.cell_size as f32;
        let (mut form, sinks) = load(stamp, node, bed);
        let sink = match node {
            0 => sinks.iter().copied().fold(0.0, f32::max),
            _ => node_sink(&form, &bed.rules, node).min(form.limit.max(0)) as f32 * Cell::UNIT,
        };
        let half = (stamp.size() / cell / 2.0).max(Vec2::splat(WALL / 2.0));
        let (shape, is_brush) = match stamp.extra.action {
            Stamp::BLAST | Stamp::HEAP => (Stamp::DISC, false),
            _ => (stamp.shape, stamp.shape == Stamp::SOFT),
        };
        let manner = Manner::new(stamp, bed, node, slip, sink);
        let mut outline = outline(shape, half, sink / cell);
        let scree = outline.make_room(manner.scree() / cell);
        let (sheer, torn) = match is_brush {
            true => (0.0, 0.0),
            false => (
                WALL / 2.0 + (FLARE * sink / cell).min(12.0),
                manner.tearing() / cell,
            ),
        };
        let flare = sheer + manner.rounding() / cell + torn;
        let mut body = outline.core + outline.radii + flare;
        let rim = manner.rim_width((body - flare).min_element());

        let longest = half.max_element() + flare + rim;
        form.shift = (8..15)
            .find(|shift| longest * (65536 >> shift) as f32 <= 8192.0)
            .unwrap_or(15);
        let units = (65536 >> form.shift) as f32;
        let whole = |cells: Vec2| (cells * units + 0.5).as_ivec2().to_array();
        let radii = outline.radii + flare;
        form.core = whole(outline.core);
        form.radii = whole(radii);
        form.scale = (radii.min_element() / radii * 16384.0).as_ivec2().into();
        if stamp.extra.action == Stamp::HEAP {
            // It is all rim, around a point.
            (form.core, form.radii, form.scale, body) = ([0; 2], [0; 2], [16384; 2], Vec2::ZERO);
        }
        form.bounds = whole(body).map(|bound| bound + ROUNDING);
        let wall = flare + WALL / 2.0;
        form.wall = (1_048_576.0 / (wall * units)).ceil() as i32;
        form.tear = (256.0 * torn / (wall - torn)) as i32;
        form.inset = (0.75 * torn * units) as i32;
        form.scree = ((wall + scree) * units) as i32;
        form.lip = crate::cell::units(LIP + manner.rounding());
        let has_rim = !is_brush && manner.has_rim();
        if has_rim {
            form.rim = 4 * (262_144.0 / (rim * units).max(16.0)).ceil() as i32;
            form.rim_width = (1 << 20) / form.rim + 1;
        }
        let rim = if has_rim { rim.max(16.0 / units) } else { 0.0 };
        manner.fill_in(&mut form, &sinks, tick_rate);
        let mut template = Self {
            form,
            body,
            extent: body + (rim - form.inset as f32 / units).max(0.0) + 0.5,
            units,
            sink,
            throw: manner.throw((outline.core + outline.radii) * units, units / cell),
            still: Piece::default(),
        };
        template.still = template.moving(Vec2::ZERO, Vec2::ZERO);
        match (shape, atlas.get(shape)) {
            _ if stamp.extra.action == Stamp::BLAST => {
                // Noise takes the wall in from its outline, and the bowl must reach that far.
                let half = half + torn;
                let sag = 1.0 - (1.0 - 1.0 / (CRATER_BALL * CRATER_BALL)).sqrt();
                template.set_dome(Vec2::ZERO, CRATER_BALL * half, sink / sag)
            }
            (_, Some(sole)) => template.set_sole(sole, half, flare, stamp.size().x),
            (Stamp::SPHERE | Stamp::CAPSULE, _) => {
                template.set_dome(outline.core, half - outline.core, half.min_element() * cell)
            }
            (Stamp::WHEEL, _) => template.set_tyre(stamp, half, cell, slip),
            (Stamp::SOFT, _) => template.set_brush(stamp, tick_rate),
            _ => {}
        }
        template
    }

    /// A piece with only what follows from its stamp's `sweep` and its own `slide`, which are in cells
    /// along its axes.
    #[inline(always)]
    pub fn moving(&self, sweep: Vec2, slide: Vec2) -> Piece {
        let aim = self.throw.aim(sweep, self.body, self.units);
        Piece {
            slide: (slide * self.units).round().as_ivec2().into(),
            ahead: (aim.ahead * 4096.0).round().as_ivec2().into(),
            across: (aim.across * 1024.0).as_ivec2().into(),
            aside: aim.aside as i32,
            swath: aim.swath as i32,
            ..Piece::default()
        }
    }

    /// `flat` and `radii` are in cells, and `height` in metres.
    fn set_dome(&mut self, flat: Vec2, radii: Vec2, height: f32) {
        self.form.kind = Form::ROUND;
        self.form.flat = (flat * self.units + 0.5).as_ivec2().into();
        self.form.curve = (4_194_304.0 / (radii * self.units).max(Vec2::splat(64.0)))
            .as_ivec2()
            .into();
        self.form.height = units(height) / 4;
    }

    fn set_tyre(&mut self, stamp: &Stamp, half: Vec2, cell: f32, slip: f32) {
        // A crown, with the shoulders lifted by about a twentieth of the width.
        let crown = (2.0 * half.x * half.y).sqrt();
        self.set_dome(
            Vec2::new(0.4 * half.x, 0.0),
            Vec2::new(crown, half.y),
            half.y * cell,
        );
        self.form.kind = Form::WHEEL;
        self.form.pattern = (16_777_216.0 * cell / (stamp.tread_period(cell) * self.units)) as i32;
        // Slip wipes the lugs out.
        self.form.tread = units((0.07 * stamp.size().x).min(0.1) * (1.0 - 2.0 * slip).max(0.0));
    }

    fn set_brush(&mut self, stamp: &Stamp, tick_rate: u32) {
        let form = &mut self.form;
        form.kind = Form::BRUSH;
        form.wall = (1 << 26) / form.radii[0].min(form.radii[1]);
        form.height = (stamp.strength() / tick_rate as f32 / Cell::UNIT * 256.0 + 0.5) as i32;
        form.pattern = stamp.pattern.into();
    }

    /// `width` is in metres.
    fn set_sole(&mut self, baked: &Baked, half: Vec2, flare: f32, width: f32) {
        // The finest level whose texels are over half a cell wide: finer detail would alias.
        let is_coarse =
            |(_, size): &&(u32, glam::UVec2)| (2.0 * half / size.as_vec2()).min_element() > 0.55;
        let levels = &baked.levels;
        let &(first, size) = levels
            .iter()
            .find(is_coarse)
            .unwrap_or(&levels[levels.len() - 1]);
        let core = (half * (1.0 - size.as_vec2().recip()) * self.units)
            .as_ivec2()
            .max(glam::IVec2::ONE);
        let finest_texel = (2.0 * half / levels[0].1.as_vec2()).min_element() * self.units;
        let form = &mut self.form;
        // Distances are interpolated between texels, and so are less exact.
        let texel = (2.0 * half / size.as_vec2()).max_element() * self.units;
        form.bounds = form.bounds.map(|bound| bound + (texel / 4.0) as i32);
        form.core = core.into();
        form.scale = (((size.as_ivec2() - 1) << 21i32) / core).into();
        form.flat = [first as i32, size.x as i32];
        form.curve[0] = (finest_texel * 256.0) as i32;
        form.radii = [(flare * self.units) as i32; 2];
        (form.kind, form.height) = match baked.sole.height() {
            Some(height) => (Form::SOLID, units((height * width).min(15.0)) / 4),
            None => (Form::PICTURE, 4096),
        };
    }
}

/// A form with only its load, and the most metres that it sinks into each soil.
fn load(stamp: &Stamp, node: u32, bed: &Bed) -> (Form, Vec<f32>) {
    let action = stamp.extra.action;
    let pressure =
        (stamp.pressure()).filter(|_| stamp.shape != Stamp::SOFT && action == Stamp::PRESS);
    let limit = match (action, stamp.depth) {
        (Stamp::BLAST, u16::MAX) => units(stamp.size().min_element() / 4.0),
        (_, depth) => i32::from(depth) - i32::from(stamp.extra.height),
    };
    let sinkage = |soil: &Soil| {
        let metres = pressure.map_or(f32::MAX, |pascals| {
            soil.sinkage(pascals, stamp.size().min_element())
        });
        units(metres.min(4.0)).min(0xffff)
    };
    // Rule 1 and brushes know no moved soil, and stop each node at the limit.
    let is_plain = bed.rule == 1 || stamp.shape == Stamp::SOFT;
    let mut form = Form {
        loaded: pressure.is_some().into(),
        limit: if is_plain { CLEAR } else { limit },
        ..Form::default()
    };
    let mut sinks = Vec::new();
    for (index, (soil, depth)) in bed.soils.iter().enumerate() {
        let sink = match action {
            _ if is_plain => sinkage(soil).min(limit.max(0)),
            Stamp::MELT if !soil.melts => 0,
            _ => sinkage(soil).max(1),
        };
        form.sinks[index / 2] |= (sink as u32) << (index % 2 * 16);
        let give = if pressure.is_some() {
            1.0 - soil.packed_floor
        } else {
            1.0
        };
        sinks.push((sink.min(limit.max(0)) as f32 * Cell::UNIT).min(depth * give));
    }
    if !is_plain && pressure.is_some() {
        let soil = bed.soil(node).or(bed.soils.first().map(|(soil, _)| soil));
        form.sinkage = soil.map_or(1, sinkage).max(1);
    }
    (form, sinks)
}

/// Where a shape of that `half` size meets the surface when it has sunk by `sink`, all in cells.
fn outline(shape: u32, half: Vec2, sink: f32) -> Outline {
    let chord = |radius: f32| {
        let above = (1.0 - sink / radius).max(0.0);
        (1.0 - above * above).sqrt()
    };
    let least = half.min_element();
    let (patch, radii) = match shape {
        Stamp::DISC | Stamp::SOFT => (half, half),
        Stamp::SPHERE => (half * chord(least), half * chord(least)),
        Stamp::CAPSULE => (
            half - least + least * chord(least),
            Vec2::splat(least * chord(least)),
        ),
        Stamp::WHEEL => {
            let patch = Vec2::new(half.x, half.y * chord(half.y));
            (patch, Vec2::splat(0.4 * patch.min_element()))
        }
        _ => (half, Vec2::ZERO),
    };
    // Distances are known only outside the core, so the foot of the wall must lie there.
    let radii = radii.max(Vec2::splat(WALL / 2.0));
    Outline {
        core: (patch - radii).max(Vec2::ZERO),
        radii,
    }
}
