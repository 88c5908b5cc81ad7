//! Works rules and roads into a terrain's maps. After an edit only the blocks that it reaches are
//! computed again, and they come out as they would from scratch.

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec3Swizzles};

use super::course::Stretch;
use super::{Course, Road, Rule};
use crate::edit::maps::{Sample, WORKING_SIDES, fresh_size, resampled, uv_of};
use crate::edit::weights::{Weights, normalised};
use crate::{Grid, Heightfield, Terrain};

/// The least and the greatest corner of a part of the terrain, each from 0 to 1.
type Area = [DVec2; 2];
const ALL: Area = [DVec2::ZERO, DVec2::ONE];

/// The fewest samples along a side at which a rule is worked out.
const RULE_SIDE: u32 = 513;

/// The maps of a terrain that has rules or roads, as they show.
#[derive(Debug)]
pub(crate) struct Baked {
    /// What it was made from, with nothing baked.
    source: Terrain,
    courses: Vec<Course>,
    /// Where each rule holds, in the order of all layers.
    pub ruled: Vec<Option<Grid<u8>>>,
    pub heightfield: Heightfield,
    pub blend_maps: Vec<Grid<[u8; 4]>>,
    /// One for each overlay.
    pub masks: Vec<Option<Grid<u8>>>,
}

impl Terrain {
    /// Brings what is baked up to date with the rest.
    pub(crate) fn bake(&mut self) {
        let old = self.baked.0.take();
        let has_rules = self.material.all_layers().any(|layer| layer.rule.is_some());
        if has_rules || !self.roads.is_empty() {
            // Another size moves every sample.
            let old = old.filter(|old| old.heightfield.size() == self.heightfield.size());
            self.baked.0 = Some(Arc::new(Baked::new(self.clone(), old.as_deref())));
        }
    }
}

impl Baked {
    fn new(source: Terrain, old: Option<&Self>) -> Self {
        let is_same = |old: &&Self| {
            old.source.roads == source.roads
                && edited(
                    source.heightfield.heights(),
                    old.source.heightfield.heights(),
                )
                .is_empty()
        };
        let course = |road| Course::of(road, &source.heightfield);
        let mut new = Self {
            courses: match old.filter(is_same) {
                Some(old) => old.courses.clone(),
                None => source.roads.iter().map(course).collect(),
            },
            ruled: Vec::new(),
            heightfield: source.heightfield.clone(),
            blend_maps: source.blend_maps.clone(),
            masks: Vec::new(),
            source,
        };
        new.grade(old);
        new.apply_rules(old);
        new.paint(old);
        new.cover(old);
        new
    }

    fn roads(&self) -> impl Iterator<Item = (&Road, &Course)> {
        self.source.roads.iter().zip(&self.courses)
    }

    fn place(&self, at: UVec2, size: UVec2) -> DVec2 {
        (uv_of(at, size) - 0.5) * self.source.heightfield.size()
    }

    /// Where roads that `fade` so differ from the old ones.
    fn rerouted(&self, old: Option<&Self>, fade: impl Fn(&Road) -> [f64; 2]) -> Vec<Area> {
        let (new, old): (Vec<_>, Vec<_>) = (
            self.roads().collect(),
            old.into_iter().flat_map(Self::roads).collect(),
        );
        let mut areas = Vec::new();
        for (these, those) in [(&new, &old), (&old, &new)] {
            for (index, (road, course)) in these.iter().enumerate() {
                let other = those.get(index).filter(|(other, _)| other == road);
                let reach = fade(road)[1];
                for (i, piece @ [from, to]) in course.0.array_windows().enumerate() {
                    if other.is_none_or(|(_, other)| other.0[i..i + 2] != *piece) {
                        let corners = [
                            from.xz().min(to.xz()) - reach,
                            from.xz().max(to.xz()) + reach,
                        ];
                        areas.push(corners.map(|corner| self.source.heightfield.uv(corner)));
                    }
                }
            }
        }
        areas
    }

    /// The roads that reach a block of a map of that size, each with how it fades.
    fn roads_in(
        &self,
        block: [UVec2; 2],
        size: UVec2,
        fade: impl Fn(&Road) -> [f64; 2],
    ) -> Vec<(&Road, Stretch, [f64; 2])> {
        let corners = block.map(|corner| self.place(corner, size));
        (self.roads())
            .map(|(road, course)| (road, course.near(corners, fade(road)[1]), fade(road)))
            .filter(|(_, stretch, _)| !stretch.is_empty())
            .collect()
    }

    fn grade(&mut self, old: Option<&Self>) {
        let sculpted = &self.source.heightfield;
        if self.source.roads.is_empty() || sculpted.heights().size() == UVec2::ONE {
            return;
        }
        let size = graded_size(sculpted, &self.source.roads);
        // Heights are bilinear, so all four samples around a point of the road must be on its level.
        let diagonal = (sculpted.size() / (size - 1).as_dvec2()).length();
        let fade = |road: &Road| {
            let level = f64::from(road.width) / 2.0 + diagonal;
            [level, level + f64::from(road.shoulder)]
        };
        let old = old.filter(|old| {
            let before = &old.source.heightfield;
            old.heightfield.heights().size() == size
                && before.surroundings() == sculpted.surroundings()
                && before.heights().differences(sculpted.heights()).is_some()
        });
        let mut areas = self.rerouted(old, fade);
        let mut graded = match old {
            Some(old) => {
                areas.extend(edited(sculpted.heights(), old.source.heightfield.heights()));
                old.heightfield.clone()
            }
            None => sculpted
                .resampled(size)
                .expect("the size is within the limits"),
        };
        let (mut heights, this) = (graded.heights().clone(), &*self);
        heights.recompute(&areas, |block| {
            let roads = this.roads_in(block, size, fade);
            move |at| {
                let own = sample(sculpted.heights(), at, size);
                roads.iter().fold(own, |height, (_, stretch, fade)| {
                    let (level, share) = stretch.at(this.place(at, size), *fade);
                    height + share * (level as f32 - height)
                })
            }
        });
        graded.take_edits(&heights);
        self.heightfield = graded;
    }

    fn apply_rules(&mut self, old: Option<&Self>) {
        let (ground, this) = (&self.heightfield, &*self);
        let old = old.filter(|old| old.heightfield.surroundings() == ground.surroundings());
        let reach = Rule::reach(ground) / ground.size();
        let sculpted = old.map_or(Vec::new(), |old| {
            edited(ground.heights(), old.heightfield.heights())
        });
        let sculpted: Vec<_> = (sculpted.iter())
            .map(|&[low, high]| [low - reach, high + reach])
            .collect();
        let apply = |(index, rule): (usize, Option<&Rule>)| {
            let rule = rule?;
            let masks = rule.mask.iter().map(Grid::size);
            let size = masks.fold(
                ground.heights().size().max(UVec2::splat(RULE_SIDE)),
                UVec2::max,
            );
            let map = old.and_then(|old| old.ruled.get(index)?.as_ref());
            let is_same = old.is_some_and(|old| old.source.rules().nth(index) == Some(Some(rule)));
            let areas = if is_same { &sculpted[..] } else { &[ALL] };
            Some(updated(map, size, 0, areas, |_| {
                move |at| level(rule.weight(ground, this.place(at, size)))
            }))
        };
        self.ruled = self.source.rules().enumerate().map(apply).collect();
    }

    fn paint(&mut self, old: Option<&Self>) {
        let (source, this) = (&self.source, &*self);
        let layers = source.material.layers.len();
        let (ruled, is_ruled) = (&self.ruled[..layers], source.material.has_rules());
        let is_paved = source.roads.iter().any(|road| road.layer.is_some());
        if !is_ruled && !is_paved {
            return;
        }
        let size = (source.blend_maps.iter().map(Grid::size))
            .chain(ruled.iter().flatten().map(Grid::size))
            .chain(is_paved.then(|| fresh_size(source.heightfield.size())))
            .fold(UVec2::ONE, UVec2::max);
        let fade = |road: &Road| edge(road, source.heightfield.size(), size);
        let old = old.filter(|old| {
            let before = &old.source;
            (
                before.material.layers.len(),
                before.material.has_rules(),
                before.blend_maps.len(),
            ) == (layers, is_ruled, source.blend_maps.len())
                && (is_ruled || before.roads.iter().any(|road| road.layer.is_some()))
        });
        let mut areas = self.rerouted(old, fade);
        if let Some(old) = old {
            let painted = source.blend_maps.iter().zip(&old.source.blend_maps);
            areas.extend(painted.flat_map(|(new, old)| edited(new, old)));
            areas.extend(
                ruled
                    .iter()
                    .zip(&old.ruled)
                    .flat_map(|(new, old)| replaced(new, old)),
            );
        }
        let map = |index: usize| {
            let before = old.and_then(|old| old.blend_maps.get(index));
            let blank = [if index == 0 { u8::MAX } else { 0 }, 0, 0, 0];
            updated(before, size, blank, &areas, |block| {
                let roads = this.roads_in(block, size, fade);
                move |at| {
                    let all = this.unpaved(at, size, is_ruled);
                    let mut four: [f32; 4] = std::array::from_fn(|i| all[4 * index + i]);
                    for (road, stretch, fade) in roads.iter().filter(|it| it.0.layer.is_some()) {
                        let share = stretch.at(this.place(at, size), *fade).1;
                        for (layer, weight) in (4 * index..).zip(&mut four) {
                            *weight += share * (f32::from(road.layer == Some(layer)) - *weight);
                        }
                    }
                    four.map(level)
                }
            })
        };
        self.blend_maps = (0..layers.div_ceil(4)).map(map).collect();
    }

    /// The hand paint, over what the rules make of the share that it leaves.
    fn unpaved(&self, at: UVec2, size: UVec2, is_ruled: bool) -> Weights {
        let (mut weights, layers) = (Weights::default(), self.source.material.layers.len());
        let levels = (self.source.blend_maps.iter()).flat_map(|map| sample(map, at, size));
        let mut left = 1.0;
        for (weight, level) in weights[..layers].iter_mut().zip(levels) {
            *weight = f32::from(level) / 255.0;
            left -= *weight;
        }
        if !is_ruled || left <= 0.0 {
            return normalised(weights);
        }
        for (weight, ruled) in weights.iter_mut().zip(&self.ruled[..layers]).skip(1).rev() {
            let share =
                (ruled.as_ref()).map_or(0.0, |map| left * f32::from(sample(map, at, size)) / 255.0);
            (*weight, left) = (*weight + share, left - share);
        }
        weights[0] += left;
        weights
    }

    fn cover(&mut self, old: Option<&Self>) {
        let (source, this) = (&self.source, &*self);
        let clears = |terrain: &Terrain| terrain.roads.iter().any(|road| road.clearing > 0.0);
        let metres = source.heightfield.size();
        let mask = |index: usize| {
            let (own, ruled) = self.overlay(index)?;
            if ruled.is_none() && !clears(source) {
                return own.clone();
            }
            let size = (own.iter().chain(ruled).map(Grid::size))
                .chain(clears(source).then(|| fresh_size(metres)))
                .fold(UVec2::ONE, UVec2::max);
            let fade = |road: &Road| edge(road, metres, size);
            let mut areas = self.rerouted(old, fade);
            let before = old.and_then(|old| {
                let (old_own, old_ruled) = old.overlay(index)?;
                areas.extend([replaced(own, old_own), replaced(ruled, old_ruled)].concat());
                old.masks[index].as_ref()
            });
            Some(updated(before, size, u8::MAX, &areas, |block| {
                let roads = this.roads_in(block, size, fade);
                move |at| {
                    let maps = own.iter().chain(ruled);
                    let shares = maps.map(|map| f32::from(sample(map, at, size)) / 255.0);
                    let left = roads.iter().map(|(road, stretch, fade)| {
                        1.0 - road.clearing * stretch.at(this.place(at, size), *fade).1
                    });
                    level(shares.product::<f32>() * left.fold(1.0, f32::min))
                }
            }))
        };
        self.masks = (0..source.material.overlays.len()).map(mask).collect();
    }

    /// Its painted mask, and where its rule holds.
    fn overlay(&self, index: usize) -> Option<(&Mask, &Mask)> {
        let material = &self.source.material;
        Some((
            &material.overlays.get(index)?.mask,
            &self.ruled[material.layers.len() + index],
        ))
    }
}

type Mask = Option<Grid<u8>>;

/// Heights are halved until their samples lie no farther apart than the narrowest road is wide.
fn graded_size(ground: &Heightfield, roads: &[Road]) -> UVec2 {
    let own = ground.heights().size();
    if own.min_element() <= 2 {
        return own.max(fresh_size(ground.size()));
    }
    let narrowest = (roads.iter()).fold(f64::MAX, |least, road| least.min(road.width.into()));
    let mut last = own - 1;
    while (ground.size() / last.as_dvec2()).max_element() > narrowest
        && 2 * last.max_element() < WORKING_SIDES[1]
    {
        last *= 2;
    }
    last + 1
}

/// Metres from a road's middle between which its paving and its clearing fade: past its border, over at
/// least two samples of a map.
fn edge(road: &Road, metres: DVec2, size: UVec2) -> [f64; 2] {
    let half = f64::from(road.width) / 2.0;
    let spacing = (metres / (size - 1).max(UVec2::ONE).as_dvec2()).max_element();
    [half, half + (half / 2.0).min(1.0).max(2.0 * spacing)]
}

fn level(share: f32) -> u8 {
    (255.0 * share + 0.5) as u8
}

/// A map's value at a sample of one of another `size`.
fn sample<T: Sample>(map: &Grid<T>, at: UVec2, size: UVec2) -> T {
    match map.size() == size {
        true => map.get(at.x, at.y),
        false => T::between(map, uv_of(at, size)),
    }
}

/// Where two maps may give different values.
fn edited<T: Copy>(new: &Grid<T>, old: &Grid<T>) -> Vec<Area> {
    let last = (new.size() - 1).max(UVec2::ONE).as_dvec2();
    let area =
        |[low, high]: [UVec2; 2]| [low.as_dvec2() - 1.0, high.as_dvec2() + 1.0].map(|it| it / last);
    (new.differences(old)).map_or(vec![ALL], |blocks| blocks.into_iter().map(area).collect())
}

fn replaced(new: &Mask, old: &Mask) -> Vec<Area> {
    match (new, old) {
        (Some(new), Some(old)) => edited(new, old),
        (None, None) => Vec::new(),
        _ => vec![ALL],
    }
}

/// An `old` map with some areas computed again, or if that has another size, a new one.
fn updated<T: Sample + Send + Sync, S: Fn(UVec2) -> T>(
    old: Option<&Grid<T>>,
    size: UVec2,
    blank: T,
    areas: &[Area],
    sampler: impl Fn([UVec2; 2]) -> S + Sync,
) -> Grid<T> {
    let (mut map, areas) = match old.filter(|old| old.size() == size) {
        Some(old) => (old.clone(), areas),
        None => (resampled(&Grid::uniform(blank), size), &[ALL][..]),
    };
    map.recompute(areas, sampler);
    map
}
