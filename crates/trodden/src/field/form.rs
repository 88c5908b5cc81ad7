//! What pieces share wherever they lie: the outline, the underside and the load.
//!
//! This and `cut.rs` use floats, but only correctly rounded operations and `libm`, so every machine
//! gets the same integers.

use glam::Vec2;

use super::bed::Bed;
use crate::Cell;
use crate::cell::units;
use crate::executor::Form;
use crate::shape::{Atlas, Baked};
use crate::stamp::Stamp;

/// Cells over which even a sheer wall rises, centred on the shape's edge. Fewer would show steps.
const WALL: f32 = 2.0;
/// How much wider the top of a print is on each side, for each metre of depth.
const FLARE: f32 = 0.06;
/// The width of a rim, as a share of the contact's smaller size, and at the most in metres.
const RIM_SHARE: f32 = 0.5;
const WIDEST_RIM: f32 = 1.0;
/// Metres.
const LIP: f32 = 0.03;
/// The longest that a stamp keeps soil settling.
const MOST_TICKS: f32 = 1800.0;
/// Piece units that all the rounding of a distance stays within.
const ROUNDING: i32 = 8;

/// A form, with what it takes to place it.
pub(super) struct Mould {
    pub form: Form,
    /// Half the width and length, in cells: to the top of the wall, and to the rim's outer edge.
    pub body: Vec2,
    pub extent: Vec2,
    /// Piece units in a cell.
    pub units: f32,
}

/// A rectangle with elliptical corners, in cells.
struct Outline {
    core: Vec2,
    radii: Vec2,
}

impl Mould {
    /// `node` is the bed under the stamp, or 0 if that is hard or not known.
    pub fn new(stamp: &Stamp, node: u32, bed: &Bed, atlas: &Atlas, tick_rate: u32) -> Self {
        let cell = bed.cell_size as f32;
        let (mut form, sinks) = load(stamp, bed);
        let deepest = sinks.iter().copied().fold(0.0, f32::max);
        let sink = match node {
            0 => deepest,
            _ => crate::executor::rule::node_sink(&form, &bed.rules, node) as f32 * Cell::UNIT,
        };
        (form.halo, form.ticks) = slumping(&sinks, bed);

        let half = (stamp.size() / cell / 2.0).max(Vec2::splat(WALL / 2.0));
        let is_brush = stamp.shape == Stamp::SOFT;
        let flare = if is_brush {
            0.0
        } else {
            WALL / 2.0 + (FLARE * sink / cell).min(12.0)
        };
        let outline = outline(stamp.shape, half, sink / cell);
        let body = outline.core + outline.radii + flare;
        let has_rim = !is_brush && !bed.surface.only_presses();
        let rim = (2.0 * RIM_SHARE * (body - flare).min_element())
            .min(WIDEST_RIM / cell)
            .max(3.0);

        let longest = half.max_element() + flare + rim;
        form.shift = (8..15)
            .find(|shift| longest * (65536 >> shift) as f32 <= 8192.0)
            .unwrap_or(15);
        let units = (65536 >> form.shift) as f32;
        let whole = |cells: Vec2| (cells * units + 0.5).as_ivec2().to_array();
        let radii = outline.radii + flare;
        form.core = whole(outline.core);
        form.radii = whole(radii);
        form.bounds = whole(body).map(|bound| bound + ROUNDING);
        form.scale = (radii.min_element() / radii * 16384.0).as_ivec2().into();
        form.wall = (1_048_576.0 / ((flare + WALL / 2.0) * units)).ceil() as i32;
        form.lip = crate::cell::units(LIP);
        if has_rim {
            form.rim = 4 * (262_144.0 / (rim * units).max(16.0)).ceil() as i32;
            form.rim_width = (1 << 20) / form.rim + 1;
        }
        let rim = if has_rim { rim.max(16.0 / units) } else { 0.0 };
        let mut mould = Self {
            form,
            body,
            extent: body + rim + 0.5,
            units,
        };
        match (stamp.shape, atlas.get(stamp.shape)) {
            (_, Some(sole)) => mould.set_sole(sole, half, flare, stamp.size().x),
            (Stamp::SPHERE | Stamp::CAPSULE, _) => {
                mould.set_dome(outline.core, half - outline.core, half.min_element() * cell)
            }
            (Stamp::WHEEL, _) => mould.set_tyre(stamp, half, cell),
            (Stamp::SOFT, _) => mould.set_brush(stamp, tick_rate),
            _ => {}
        }
        mould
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

    fn set_tyre(&mut self, stamp: &Stamp, half: Vec2, cell: f32) {
        // A crown, with the shoulders lifted by about a twentieth of the width.
        let crown = (2.0 * half.x * half.y).sqrt();
        self.set_dome(
            Vec2::new(0.4 * half.x, 0.0),
            Vec2::new(crown, half.y),
            half.y * cell,
        );
        self.form.kind = Form::WHEEL;
        self.form.pattern = (16_777_216.0 * cell / (stamp.tread_period(cell) * self.units)) as i32;
        self.form.tread = units((0.07 * stamp.size().x).min(0.1));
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
fn load(stamp: &Stamp, bed: &Bed) -> (Form, Vec<f32>) {
    let pressure = stamp.pressure().filter(|_| stamp.shape != Stamp::SOFT);
    let mut form = Form {
        loaded: pressure.is_some().into(),
        ..Form::default()
    };
    let mut sinks = Vec::new();
    for (index, (soil, depth)) in bed.soils.iter().enumerate() {
        let sinkage = pressure.map_or(f32::MAX, |pascals| {
            soil.sinkage(pascals, stamp.size().min_element())
        });
        let sink = units(sinkage.min(4.0)).min(stamp.depth.into());
        form.sinks[index / 2] |= (sink as u32) << (index % 2 * 16);
        let give = if pressure.is_some() {
            1.0 - soil.packed_floor
        } else {
            1.0
        };
        sinks.push((sink as f32 * Cell::UNIT).min(depth * give));
    }
    (form, sinks)
}

/// How many cells past its rim soil may slump, and for how many ticks.
fn slumping(sinks: &[f32], bed: &Bed) -> (i32, u32) {
    let (mut halo, mut ticks) = (0.0f32, 0.0f32);
    for (index, sink) in sinks
        .iter()
        .enumerate()
        .filter(|(index, _)| bed.slumping >> index & 1 == 1)
    {
        let rule = bed.rules[index];
        // Slumping is diffusion, so its time goes with the square of its reach.
        let reach = sink / Cell::UNIT / rule.talus[0] as f32;
        halo = halo.max(reach.min(256.0) + 1.0);
        ticks = ticks.max(10.0 + 2.0 * reach * reach * 256.0 / rule.rate.max(128) as f32);
    }
    (halo as i32, ticks.min(MOST_TICKS) as u32)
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
