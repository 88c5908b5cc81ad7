//! The shapes of broken rock.

use std::f32::consts::FRAC_PI_2;

use glam::{IVec2, Vec2, Vec3, Vec4, vec2};

use super::{Random, ScalarMap, direction, ramp, split};

/// Slabs along each side.
const SLABS: IVec2 = IVec2::new(4, 7);
/// The most times that a slab is broken in two.
const BREAKS: u32 = 6;

/// Flat faces that meet in ridges and creases: the upper envelope of many leaning pyramids.
pub fn facets(random: &mut Random) -> ScalarMap {
    const CELLS: IVec2 = IVec2::new(10, 16);
    let mut pyramid = || {
        let (axis, apex) = (random.direction(), random.point());
        let faces = [axis, axis.perp(), -axis, -axis.perp()]
            .map(|outward| (outward + 0.4 * random.offset()) * random.between(0.5, 1.4));
        let slopes = [0, 1].map(|axis| Vec4::from(faces.map(|face| face[axis])));
        (apex, 0.3 * random.unit(), slopes)
    };
    let pyramids: Vec<_> = (0..CELLS.element_product()).map(|_| pyramid()).collect();
    let envelope = ScalarMap::new(|_, uv| {
        neighbours(uv, CELLS).fold(f32::MIN, |highest, (cell, within)| {
            let (apex, top, [x, y]) = &pyramids[cell];
            let at = within - *apex;
            let fall = (*x * at.x + *y * at.y).max_element();
            // It ends before it leaves the cells that are searched.
            let end = 3.0 * ((within - 0.5).abs().max_element() - 1.1);
            highest.max(top - fall.max(end))
        })
    });
    envelope.standardized()
}

/// The index of each of the nine cells around a point, and the point in that cell's own units.
#[inline(always)]
fn neighbours(uv: Vec2, cells: IVec2) -> impl Iterator<Item = (usize, Vec2)> {
    let around = |at: f32, cells: i32| {
        let (cell, within) = split(at * cells as f32);
        [-1, 0, 1].map(|step| ((cell + step).rem_euclid(cells), within - step as f32))
    };
    let (columns, rows) = (around(uv.x, cells.x), around(uv.y, cells.y));
    (0..9).map(move |n| {
        let ((column, x), (row, y)) = (columns[n % 3], rows[n / 3]);
        ((row * cells.x + column) as usize, vec2(x, y))
    })
}

/// Rock that is parted by joints, mostly along the rows.
pub struct Slabs {
    /// The sides of a slab's cell.
    cell: Vec2,
    slabs: Vec<Slab>,
}

/// A cell of the coarsest joints, broken again and again. Later cracks end on earlier ones, as in
/// real rock.
struct Slab {
    /// In its cell, from 0 to 1.
    center: Vec2,
    /// A binary tree: the halves of fragment `n` are `2n` and `2n + 1`.
    fragments: Vec<Fragment>,
}

#[derive(Clone, Copy, Default)]
struct Fragment {
    /// From the slab's centre.
    center: Vec2,
    extent: Vec2,
    /// The face's slope along x and y, and its height at the slab's centre.
    plane: Vec3,
    tone: f32,
    shift: Vec2,
    /// The normal of the line through `center` along which it breaks, if it does.
    fracture: Option<Vec2>,
    /// Half the width of that crack. Below 0 it is closed for most of its length.
    gap: f32,
}

impl Slab {
    fn new(random: &mut Random, cell: Vec2) -> Self {
        let mut fragments = vec![Fragment::default(); 2 << BREAKS];
        fragments[1] = Fragment {
            extent: 0.6 * cell,
            plane: (0.07 * random.offset()).extend(0.012 * random.signed()),
            tone: 0.5 * random.signed(),
            shift: random.point(),
            ..Fragment::default()
        };
        let dip = 0.15 + 0.2 * random.signed();
        for n in 1..1usize << BREAKS {
            let whole = fragments[n];
            if n > 3 && random.chance(0.27) {
                continue;
            }
            let bedding = whole.extent.y * random.between(1.2, 3.5) > whole.extent.x;
            let (axis, normal) = if bedding {
                (Vec2::Y, direction(FRAC_PI_2 + dip + 0.25 * random.signed()))
            } else {
                (Vec2::X, direction(dip + 0.6 * random.signed()))
            };
            let center = whole.center + whole.extent * axis * 0.4 * random.signed();
            fragments[n].center = center;
            fragments[n].fracture = Some(normal);
            fragments[n].gap = 0.004 * random.signed() - 0.0028 * n.ilog2() as f32;
            for (half, side) in [(2 * n, -0.5), (2 * n + 1, 0.5)] {
                let center = center + whole.extent * axis * side;
                let tilt = 0.1 * random.offset();
                let lift = 0.06 * whole.extent.min_element().max(0.15) * random.signed();
                fragments[half] = Fragment {
                    center,
                    extent: whole.extent * (1.0 - 0.5 * axis),
                    plane: whole.plane + tilt.extend(lift - tilt.dot(center)),
                    tone: whole.tone + 0.4 * random.signed(),
                    shift: whole.shift + 0.02 * random.offset(),
                    ..Fragment::default()
                };
            }
        }
        Self {
            center: 0.5 + 0.4 * random.offset(),
            fragments,
        }
    }
}

/// The unbroken fragment under a point.
pub struct Block {
    pub height: f32,
    /// How pale it is, from about -1 to 1.
    pub tone: f32,
    /// An offset of its own for `uv`, so that no feature runs across a crack.
    pub shift: Vec2,
    /// From 0 on the block to 1 at the bottom of an open crack.
    pub crack: f32,
}

impl Slabs {
    /// Fills a tile `size` metres wide.
    pub fn new(random: &mut Random, size: f32) -> Self {
        let cell = size / SLABS.as_vec2();
        let slabs = (0..SLABS.element_product())
            .map(|_| Slab::new(random, cell))
            .collect();
        Self { cell, slabs }
    }

    /// `opening`, of deviation 1, widens and closes the cracks.
    pub fn block(&self, uv: Vec2, opening: f32) -> Block {
        let (mut nearest, mut second) = ((0, Vec2::splat(9.0)), Vec2::splat(9.0));
        for (cell, within) in neighbours(uv, SLABS) {
            let at = within - self.slabs[cell].center;
            if at.length_squared() < nearest.1.length_squared() {
                (second, nearest) = (nearest.1, (cell, at));
            } else if at.length_squared() < second.length_squared() {
                second = at;
            }
        }
        let (cell, at) = nearest;
        let joint = 0.5 * (second.length_squared() - at.length_squared())
            / ((second - at) / self.cell).length();
        let mut deepest = crack(joint, 0.007 * opening);

        let (at, fragments) = (at * self.cell, &self.slabs[cell].fragments);
        let mut n = 1;
        while let Some(normal) = fragments[n].fracture {
            let distance = normal.dot(at - fragments[n].center);
            deepest = deepest.max(crack(distance.abs(), fragments[n].gap + 0.004 * opening));
            n = 2 * n + usize::from(distance > 0.0);
        }
        Block {
            height: fragments[n].plane.dot(at.extend(1.0)),
            tone: fragments[n].tone,
            shift: fragments[n].shift,
            crack: deepest,
        }
    }
}

/// The share of full depth at a distance from a crack of half-width `gap`. A crack that closes gets
/// shallower instead of narrower than a texel, which would alias.
fn crack(distance: f32, gap: f32) -> f32 {
    ramp(-0.008, 0.004, gap) * ramp(0.004, 0.0, distance - gap.max(0.0025))
}
