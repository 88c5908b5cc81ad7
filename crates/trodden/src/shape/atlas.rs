//! Soles in the form that executors sample.

use std::sync::{Arc, LazyLock};

use glam::{IVec2, UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::{FEET, Sole};
use crate::error::check_range;
use crate::{Error, Grid, Tick};

/// Every sole that a field has met, each at several resolutions.
///
/// A texel's low half is its distance outside the sole's outline, in 64ths of a sample of the
/// finest level, plus 32768. Its high half is the lift.
#[derive(Clone, Default)]
pub(crate) struct Atlas {
    texels: Arc<Vec<u32>>,
    soles: FxHashMap<u32, Baked>,
}

#[derive(Clone)]
pub(crate) struct Baked {
    pub sole: Sole,
    /// Each level's first texel and size, the finest first.
    pub levels: Vec<(u32, UVec2)>,
}

impl Atlas {
    /// 64 MiB: about 190 large pictures, or 1,300 meshes.
    const MAX_TEXELS: usize = 1 << 24;

    /// An atlas of the built-in soles.
    pub fn new() -> Self {
        static BUILT_IN: LazyLock<Atlas> = LazyLock::new(|| {
            let mut atlas = Atlas::default();
            FEET.iter().for_each(|sole| atlas.bake(sole));
            atlas
        });
        BUILT_IN.clone()
    }

    pub fn texels(&self) -> &Arc<Vec<u32>> {
        &self.texels
    }

    /// Refuses a stamp's shape if that is a sole which is not here.
    pub fn check(&self, shape: u32) -> Result<(), Error> {
        match shape < Sole::FIRST_ID || self.get(shape).is_some() {
            true => Ok(()),
            false => Err(Error::Mismatch(
                "the tick uses a shape that no earlier tick brought".into(),
            )),
        }
    }

    pub fn get(&self, id: u32) -> Option<&Baked> {
        self.soles.get(&id)
    }

    /// The sole with that id, whether it is here or a tick brings it.
    pub fn sole<'a>(&'a self, id: u32, tick: &'a Tick) -> Option<&'a Sole> {
        let known = self.get(id).map(|baked| &baked.sole);
        known.or_else(|| tick.soles().find(|sole| sole.id() == id))
    }

    /// The soles that are not built in, by id.
    pub fn custom_soles(&self) -> Vec<Sole> {
        let soles = self.soles.values().map(|baked| baked.sole.clone());
        let mut soles: Vec<_> = soles.filter(|sole| !FEET.contains(sole)).collect();
        soles.sort_by_key(Sole::id);
        soles
    }

    pub fn is_half_full(&self) -> bool {
        self.texels.len() > Self::MAX_TEXELS / 2
    }

    /// Adds a sole, unless it is there already.
    pub fn insert(&mut self, sole: &Sole) -> Result<(), Error> {
        if !self.soles.contains_key(&sole.id()) {
            let texels = self.texels.len() + 2 * sole.lifts().samples().len();
            check_range(
                "the number of samples in a field's soles",
                texels,
                0..=Self::MAX_TEXELS,
            )?;
            self.bake(sole);
        }
        Ok(())
    }

    fn bake(&mut self, sole: &Sole) {
        let texels = Arc::make_mut(&mut self.texels);
        let (mut level, mut levels) = (finest_level(sole), Vec::new());
        loop {
            levels.push((texels.len() as u32, level.size()));
            let pack = |texel: &Vec2| (texel.x * 64.0 + 32768.5) as u32 | (texel.y as u32) << 16;
            texels.extend(level.samples().iter().map(pack));
            if level.size().max_element() <= 4 {
                break;
            }
            level = halve(&level);
        }
        let sole = sole.clone();
        self.soles.insert(sole.id(), Baked { sole, levels });
    }
}

/// The distance and the lift at each of a sole's samples.
fn finest_level(sole: &Sole) -> Grid<Vec2> {
    let lifts = sole.lifts();
    let size = lifts.size().as_ivec2();
    let lift_at = |at: IVec2| lifts.get(at.x as u32, at.y as u32);
    let inside = nearest(size, |at| lift_at(at) != Sole::OUTSIDE);
    let outside = nearest(size, |at| lift_at(at) == Sole::OUTSIDE);
    map(lifts.size(), |at| {
        let at = at.as_ivec2();
        let index = (at.y * size.x + at.x) as usize;
        let distance = |to: IVec2| (to - at).as_vec2().length();
        if lift_at(at) != Sole::OUTSIDE {
            let border = (at + 1).min(size - at).min_element() as f32;
            return Vec2::new(
                0.5 - distance(outside[index]).min(border),
                lift_at(at).into(),
            );
        }
        // A solid's wall rises from its edge, while a picture fades to nothing.
        let edge = sole.height().map_or(at, |_| inside[index]);
        Vec2::new(distance(inside[index]) - 0.5, lift_at(edge).into())
    })
}

/// For each sample, the nearest one that is `wanted`, by Danielsson's two sweeps.
fn nearest(size: IVec2, wanted: impl Fn(IVec2) -> bool) -> Vec<IVec2> {
    const FAR: IVec2 = IVec2::splat(10_000);
    let point = |index: i32| IVec2::new(index % size.x, index / size.x);
    let count = size.element_product();
    let seed = |at| if wanted(at) { at } else { FAR };
    let mut nearest: Vec<IVec2> = (0..count).map(point).map(seed).collect();
    for forwards in [true, false, true, false] {
        for step in 0..count {
            let index = if forwards { step } else { count - 1 - step };
            let at = point(index);
            for by in [(-1, 0), (-1, -1), (0, -1), (1, -1)].map(IVec2::from) {
                let from = (at + if forwards { by } else { -by }).clamp(IVec2::ZERO, size - 1);
                let offered = nearest[(from.y * size.x + from.x) as usize];
                if offered.distance_squared(at) < nearest[index as usize].distance_squared(at) {
                    nearest[index as usize] = offered;
                }
            }
        }
    }
    nearest
}

fn halve(level: &Grid<Vec2>) -> Grid<Vec2> {
    let size = (level.size() + 1) / 2;
    map(size, |at| {
        let centre = (at.as_dvec2() + 0.5) * level.size().as_dvec2() / size.as_dvec2() - 0.5;
        let uv = centre / (level.size() - 1).max(UVec2::ONE).as_dvec2();
        let part = |axis: usize| level.interpolate(uv, |texel| texel[axis].into()) as f32;
        Vec2::new(part(0), part(1))
    })
}

fn map(size: UVec2, sample: impl Fn(UVec2) -> Vec2) -> Grid<Vec2> {
    let points = (0..size.element_product()).map(|i| UVec2::new(i % size.x, i / size.x));
    Grid::new(size.x, size.y, points.map(sample).collect()).expect("no larger than the sole")
}
