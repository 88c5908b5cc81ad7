//! A dab on a terrain's maps.

use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use super::brush::Dab;
use super::maps::{self, uv_of, working_size};
use super::{Brush, Tool, weights};
use crate::blend::smoothstep;
use crate::grid::within;
use crate::procedural::{Course, patches};
use crate::{Error, Grid, Heightfield, Terrain};

/// The share of its radius that a full dab raises the ground by.
const RISE: f32 = 0.12;

pub(super) fn dab(terrain: &mut Terrain, tool: &Tool, dab: &Dab) -> Result<(), Error> {
    match *tool {
        Tool::Paint(_) | Tool::Erase(_) | Tool::ErasePaint | Tool::SmoothPaint => {
            paint(terrain, tool, dab)
        }
        Tool::Cover(index) | Tool::Uncover(index) | Tool::Plant(index) | Tool::Weed(index) => {
            let mask = match tool {
                Tool::Cover(_) | Tool::Uncover(_) => &mut terrain.material.overlays[index].mask,
                _ => &mut terrain.material.scatter[index].mask,
            };
            let (mask, ground) = (mask.get_or_insert(Grid::uniform(255)), &terrain.heightfield);
            let size = prepare_mask(mask, &terrain.blend_maps, ground.size());
            let adds = matches!(tool, Tool::Cover(_) | Tool::Plant(_));
            maps::paint_mask(mask, reached(ground, size, dab), adds);
        }
        Tool::MendHole if terrain.holes.is_none() => {}
        Tool::CutHole => cut(terrain, dab, u8::max),
        Tool::MendHole => cut(terrain, dab, |old, level| old.min(u8::MAX - level)),
        _ => sculpt(&mut terrain.heightfield, tool, dab)?,
    }
    Ok(())
}

/// Each sample of a map of that size that the dab reaches, and how much it does there.
fn reached<'a>(
    ground: &'a Heightfield,
    size: UVec2,
    dab: &'a Dab,
) -> impl Iterator<Item = (UVec2, f32)> + 'a {
    let last = (size - 1).as_dvec2();
    let spacing = (ground.size() / last.max(DVec2::ONE)).max_element() as f32;
    let centre = dab.centre.unwrap_or_default().xz();
    // A picture that is turned reaches farther with its corners.
    let corners = if dab.brush.image.is_some() {
        dab.turn.abs().element_sum()
    } else {
        1.0
    };
    let reach = (dab.centre).map_or(f64::MAX, |_| {
        (corners * dab.brush.radius.max(spacing)).into()
    });
    let [first, end] = [-reach, reach].map(|reach| {
        (ground.uv(centre + reach) * last)
            .round()
            .as_uvec2()
            .min(size - 1)
    });
    within(first, end).filter_map(move |at| {
        let place = (uv_of(at, size) - 0.5) * ground.size();
        let offset = (place - centre).as_vec2();
        let amount = Some(dab.profile(Vec3::new(offset.x, 0.0, offset.y), spacing))
            .filter(|&amount| amount > 0.0)?;
        let limited =
            amount * dab.within_limits(ground.normal(place).y as f32, ground.height(place) as f32);
        (limited > 0.0).then_some((at, limited))
    })
}

/// Four samples around one, farther apart for a wider brush.
fn around(at: UVec2, dab: &Dab, spacing: DVec2) -> [UVec2; 4] {
    let step = (f64::from(dab.centre.map_or(0.0, |_| dab.brush.radius)) / 8.0 / spacing)
        .as_uvec2()
        .max(UVec2::ONE);
    let [x, z] = UVec2::AXES.map(|axis| axis * step);
    [at + x, at + z, at.saturating_sub(x), at.saturating_sub(z)]
}

fn paint(terrain: &mut Terrain, tool: &Tool, dab: &Dab) {
    let (ground, layers) = (&terrain.heightfield, terrain.material.layers.len());
    let size = working_size(terrain.blend_maps.iter().map(Grid::size), ground.size());
    maps::prepare(&mut terrain.blend_maps, layers, size);
    let (before, is_ruled) = (terrain.blend_maps.clone(), terrain.material.has_rules());
    for (at, amount) in reached(ground, size, dab) {
        let mean = || {
            let four = around(at, dab, ground.size() / size.as_dvec2())
                .map(|at| maps::read(&before, layers, at, is_ruled));
            std::array::from_fn(|layer| {
                four.iter().map(|weights| weights[layer]).sum::<f32>() / 4.0
            })
        };
        let old = maps::read(&before, layers, at, is_ruled);
        let new = match is_ruled {
            true => weights::painted_over_rules(old, tool, amount, mean),
            false => weights::painted(old, tool, amount, mean),
        };
        maps::write(&mut terrain.blend_maps, at, new, is_ruled);
    }
}

/// Makes a mask fine enough to paint on, on a terrain of so many `metres`, and returns its size.
fn prepare_mask(mask: &mut Grid<u8>, blend_maps: &[Grid<[u8; 4]>], metres: DVec2) -> UVec2 {
    let others = blend_maps
        .iter()
        .map(Grid::size)
        .filter(|_| mask.size().min_element() <= 2);
    let size = working_size(others.chain([mask.size()]), metres);
    *mask = maps::resampled(mask, size);
    size
}

/// `combine` takes the mask's level and the brush's.
fn cut(terrain: &mut Terrain, dab: &Dab, combine: fn(u8, u8) -> u8) {
    let (ground, mask) = (
        &terrain.heightfield,
        terrain.holes.get_or_insert(Grid::uniform(0)),
    );
    let size = prepare_mask(mask, &terrain.blend_maps, ground.size());
    // Levels fall evenly from a sample inside the rim to one outside, so the edge shows no steps.
    let spacing = (ground.size() / (size - 1).as_dvec2()).max_element() as f32;
    let is_round = dab.brush.image.is_none() && dab.centre.is_some();
    let radius = dab.brush.radius.max(spacing) + f32::from(is_round) * spacing;
    let brush = &Brush {
        radius,
        falloff: 1.0,
        ..dab.brush.clone()
    };
    let amount = if is_round {
        radius / (2.0 * spacing)
    } else {
        1.0
    };
    for (at, amount) in reached(
        ground,
        size,
        &Dab {
            brush,
            amount,
            ..*dab
        },
    ) {
        let old = mask.get(at.x, at.y);
        let new = combine(old, (255.0 * amount + 0.5) as u8);
        if new != old {
            mask.set(at, new);
        }
    }
}

fn sculpt(ground: &mut Heightfield, tool: &Tool, dab: &Dab) -> Result<(), Error> {
    let size = working_size([ground.heights().size()].into_iter(), ground.size());
    ground.resample(size)?;
    let before = ground.clone();
    let height = |at: UVec2| before.heights().get(at.x, at.y);
    for (at, amount) in reached(&before, size, dab) {
        let towards = |target: f32| (2.0 * amount).min(0.8) * (target - height(at));
        let change = match *tool {
            Tool::Raise => amount * RISE * dab.brush.radius,
            Tool::Lower => -amount * RISE * dab.brush.radius,
            Tool::Flatten => towards(dab.level),
            Tool::SetHeight(level) => towards(level),
            Tool::Stamp(metres) => amount * metres,
            Tool::Noise => {
                let place = at.as_dvec2() * before.spacing() / f64::from(dab.brush.radius / 2.0);
                amount * RISE * dab.brush.radius * (patches(place, 0) - 0.5)
            }
            Tool::Terrace(step) => {
                let steps = height(at) / step;
                towards(step * (steps.floor() + smoothstep([0.35, 0.65], steps - steps.floor())))
            }
            _ => towards(
                around(at, dab, before.spacing())
                    .map(height)
                    .iter()
                    .sum::<f32>()
                    / 4.0,
            ),
        };
        ground.set(at, height(at) + change);
    }
    Ok(())
}

pub(super) fn ramp(ground: &mut Heightfield, ends: [DVec3; 2], brush: &Brush) -> Result<(), Error> {
    let size = working_size([ground.heights().size()].into_iter(), ground.size());
    ground.resample(size)?;
    let inner = f64::from(brush.radius).max(ground.spacing().max_element());
    let outer = inner * f64::from(1.0 + brush.falloff);
    let [from, to] = ends.map(DVec3::xz);
    let corners = [from.min(to) - outer, from.max(to) + outer];
    let (line, before) = (&Course(ends.into()).near(corners, 0.0), &ground.clone());
    let mut heights = ground.heights().clone();
    heights.recompute(&[corners.map(|corner| ground.uv(corner))], |_| {
        move |at: UVec2| {
            let (level, share) = line.at((uv_of(at, size) - 0.5) * before.size(), [inner, outer]);
            let height = before.heights().get(at.x, at.y);
            height + share * (level as f32 - height)
        }
    });
    ground.take_edits(&heights);
    Ok(())
}
