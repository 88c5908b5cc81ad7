//! What lies past a terrain's borders, so that its light goes on into that of its neighbours.

use glam::{BVec4, DVec2, DVec3, IVec2, UVec2, Vec2, Vec3Swizzles};
use trodden::Heightfield;
use trodden::internal::reader::{gradient, surroundings};

use crate::maps::edited_part;
use crate::visibility::Visibility;

/// Metres within which two places are the same. An `f32` is good to 1 mm at 15 km.
const TOLERANCE: f64 = 0.01;

/// A terrain in the space of another that has the same axes.
#[derive(Clone)]
pub(crate) struct Chunk {
    pub field: Heightfield,
    /// Where its origin lies.
    pub offset: DVec3,
}

impl Chunk {
    /// Whether a terrain that lies at `offset` from another has a part of a border in common with it.
    #[inline]
    pub fn meet(own: &Heightfield, other: &Heightfield, offset: DVec3) -> bool {
        let Some((_, [first, last])) = common_border(own, other, offset) else {
            return false;
        };
        // Heightmaps of different resolutions miss each other a little. A terrace is no neighbour.
        let spacing = own.spacing().max(other.spacing()).min_element();
        let step = |at: DVec2| own.height(at) - other.height(at - offset.xz()) - offset.y;
        [first, first.midpoint(last), last]
            .into_iter()
            .any(|at| step(at).abs() < (0.1 * spacing).clamp(0.05, 0.5))
    }

    /// The one that a point lies on, or else is nearest to.
    pub fn nearest(chunks: &[Self], at: DVec2) -> Option<&Self> {
        let gap = |chunk: &Self| gap(&chunk.field, at - chunk.offset.xz());
        (chunks.iter().find(|chunk| gap(chunk) == 0.0))
            .or_else(|| chunks.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))))
    }

    pub fn height(&self, at: DVec2) -> f64 {
        self.field.height(at - self.offset.xz()) + self.offset.y
    }

    /// The corners of what lies between two samples.
    fn corners(&self, samples: [UVec2; 2]) -> [DVec2; 2] {
        let corner = self.offset.xz() - self.field.size() / 2.0;
        samples.map(|at| corner + at.as_dvec2() * self.field.spacing())
    }

    /// The samples in which it differs from what it was among some chunks, if any.
    fn change(&self, before: &[Self]) -> Option<[UVec2; 2]> {
        let (heights, size) = (self.field.heights(), self.field.size());
        let edited = (before.iter())
            .find(|old| old.offset.abs_diff_eq(self.offset, TOLERANCE) && old.field.size() == size)
            .and_then(|old| edited_part(heights, old.field.heights()));
        edited.unwrap_or(Some([UVec2::ZERO, (heights.size() - 1).max(UVec2::ONE)]))
    }
}

/// The square of the distance from a terrain to a point.
fn gap(field: &Heightfield, at: DVec2) -> f64 {
    (at.abs() - field.size() / 2.0)
        .max(DVec2::ZERO)
        .length_squared()
}

/// Which of the sides at -x, +x, -z and +z another terrain lies against, and from where to where.
#[inline]
fn common_border(
    own: &Heightfield,
    other: &Heightfield,
    offset: DVec3,
) -> Option<(usize, [DVec2; 2])> {
    let first = (-own.size() / 2.0).max(offset.xz() - other.size() / 2.0);
    let last = (own.size() / 2.0).min(offset.xz() + other.size() / 2.0);
    let overlap = last - first;
    let across = overlap.min_position();
    let side = 2 * across + usize::from(offset.xz()[across] > 0.0);
    (overlap[across].abs() < TOLERANCE && overlap[1 - across] > TOLERANCE)
        .then_some((side, [first, last]))
}

/// Whether a terrain has a neighbour at -x, +x, -z and +z.
pub(crate) fn seams(field: &Heightfield, neighbours: &[Chunk]) -> BVec4 {
    let mut seams = BVec4::FALSE;
    for chunk in neighbours {
        if let Some((side, _)) = common_border(field, &chunk.field, chunk.offset) {
            seams.set(side, true);
        }
    }
    seams
}

/// Metres past its borders within which heights show in a terrain's light. Level ground, whose one
/// sample stands for all of it, only needs to know its seams.
pub(crate) fn reach(field: &Heightfield) -> DVec2 {
    match has_border(field) {
        true => field.spacing() * f64::from(Visibility::reach(field)),
        false => DVec2::splat(TOLERANCE),
    }
}

/// Whether it has samples that stand for its border alone.
fn has_border(field: &Heightfield) -> bool {
    field.heights().size().min_element() > 2
}

/// The first and last of a terrain's samples that lie nearest to each neighbour that is new or edited.
/// One that has gone is left in the light, since it most likely still stands there, out of range.
pub(crate) fn changes(
    field: &Heightfield,
    new: &[Chunk],
    old: &[Chunk],
) -> impl Iterator<Item = [UVec2; 2]> {
    new.iter().filter_map(move |chunk| {
        let corners = chunk.corners(chunk.change(old)?);
        let [low, high] = corners.map(|at| (at + field.size() / 2.0) / field.spacing());
        Some([low.floor(), high.ceil()].map(|at| at.as_uvec2().min(field.heights().size() - 1)))
    })
}

/// A terrain's heights, on its own lattice, within its borders and past them.
#[derive(Clone, Copy)]
pub(crate) struct Heights<'a> {
    pub field: &'a Heightfield,
    neighbours: &'a [Chunk],
}

impl<'a> Heights<'a> {
    pub fn new(field: &'a Heightfield, neighbours: &'a [Chunk]) -> Self {
        let neighbours = if has_border(field) { neighbours } else { &[] };
        Self { field, neighbours }
    }

    /// Where no terrain lies, the nearest one goes on, so that neighbours agree there too.
    pub fn at(self, sample: IVec2) -> f32 {
        let field = self.field;
        if self.neighbours.is_empty() || sample.as_uvec2().cmplt(field.heights().size()).all() {
            return extended(field, sample);
        }
        let at = sample.as_dvec2() * field.spacing() - field.size() / 2.0;
        let is_nearer = |chunk: &&Chunk| gap(&chunk.field, at - chunk.offset.xz()) < gap(field, at);
        let Some(Chunk { field, offset }) = Chunk::nearest(self.neighbours, at).filter(is_nearer)
        else {
            return extended(field, sample);
        };
        let there = (at - offset.xz() + field.size() / 2.0) / field.spacing();
        let (low, t) = (there.floor().as_ivec2(), (there - there.floor()).as_vec2());
        let between = |t: f32, get: &dyn Fn(i32) -> f32| match t {
            0.0 => get(0),
            _ => get(0) * (1.0 - t) + get(1) * t,
        };
        let row = |y| between(t.x, &|x| extended(field, low + IVec2::new(x, y)));
        between(t.y, &row) + offset.y as f32
    }

    /// Rise per metre along x and z. A terrain that knows its surroundings is drawn as it is queried.
    pub fn gradient(self, sample: UVec2) -> Vec2 {
        let last = self.field.heights().size() - 1;
        let is_inside = sample.min(last - sample).min_element() > 0;
        if is_inside || self.neighbours.is_empty() || surroundings(self.field).is_some() {
            return gradient(self.field, sample);
        }
        let rise =
            |axis: IVec2| self.at(sample.as_ivec2() + axis) - self.at(sample.as_ivec2() - axis);
        Vec2::from(IVec2::AXES.map(rise)) / (2.0 * self.field.spacing().as_vec2())
    }
}

/// Past the border the terrain goes on at the slope that it came with, so that the border of a plane
/// is neither a ridge nor a gully.
fn extended(field: &Heightfield, at: IVec2) -> f32 {
    let last = field.heights().size().as_ivec2() - 1;
    let get = |at: IVec2| field.heights().get(at.x as u32, at.y as u32);
    let border = at.clamp(IVec2::ZERO, last);
    let height = get(border);
    if border == at {
        return height;
    }
    let rise = |axis: IVec2| {
        let past = (at - border) * axis;
        let inside = (border - past).clamp(IVec2::ZERO, last);
        let steps = |offset: IVec2| offset.element_sum().abs() as f32;
        (height - get(inside)) * steps(past) / steps(border - inside).max(1.0)
    };
    height + rise(IVec2::X) + rise(IVec2::Y)
}

#[cfg(test)]
mod tests {
    use glam::{dvec3, uvec2};
    use trodden::Grid;

    use super::*;
    use crate::texels::tabulate;

    /// A square of hills with a sample every metre, whose middle lies at x and z.
    fn chunk(x: f64, z: f64, side: u32) -> Chunk {
        let heights = tabulate(UVec2::splat(side + 1), |at| {
            let at = at.as_dvec2() - f64::from(side / 2) + DVec2::new(x, z);
            (6.0 * (at.x / 9.0 + 1.0).sin() * (at.y / 7.0).cos()) as f32
        });
        let heights = Grid::new(side + 1, side + 1, heights).unwrap();
        Chunk {
            field: Heightfield::new(heights, DVec2::splat(side.into())).unwrap(),
            offset: dvec3(x, 0.0, z),
        }
    }

    #[test]
    fn a_chunk_among_its_neighbours_is_lit_as_that_part_of_the_whole() {
        let (whole, own) = (chunk(32.0, 32.0, 128).field, chunk(0.0, 0.0, 64).field);
        let others = [(64.0, 0.0), (0.0, 64.0), (64.0, 64.0)].map(|(x, z)| chunk(x, z, 64));
        let light = |heights: Heights| {
            let visibility = Visibility::new(heights, [UVec2::ZERO, UVec2::splat(64)]);
            tabulate(UVec2::splat(65), |at| {
                glam::Vec4::from((heights.gradient(at), visibility.at(at)))
            })
        };
        let expected = light(Heights::new(&whole, &[]));
        let worst = |neighbours| {
            let found = light(Heights::new(&own, neighbours))
                .into_iter()
                .zip(&expected);
            found.fold(0.0, |most: f32, (a, b)| {
                most.max((a - b).abs().max_element())
            })
        };
        assert!(worst(&others) < 1.0e-4, "{}", worst(&others));
        assert!(worst(&[]) > 0.1);
        assert_eq!(seams(&own, &others), BVec4::new(false, true, false, true));
        let changed: Vec<_> = changes(&own, &others, &others[1..]).collect();
        assert_eq!(changed, [[uvec2(64, 0), uvec2(64, 64)]]);
    }

    #[test]
    fn terrains_meet_only_along_a_border_and_at_one_height() {
        let (own, east) = (chunk(0.0, 0.0, 64).field, chunk(48.0, 8.0, 32).field);
        let meets = |x, y| Chunk::meet(&own, &east, dvec3(x, y, 8.0));
        assert!(meets(48.0, 0.0) && meets(48.002, 0.01));
        assert!(!meets(48.1, 0.0) && !meets(47.9, 0.0) && !meets(48.0, 1.0));
    }
}
