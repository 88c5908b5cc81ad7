//! Weathered rock. Its bedding runs along the rows, which is level on a cliff.

use std::f32::consts::FRAC_PI_2;

use glam::{IVec2, Vec2, Vec3, vec2, vec3};

use crate::blend::sat;
use crate::textures::kit::{Field, Random, Surface, Texel, direction, ramp, split};

const GREY: Vec3 = vec3(0.185, 0.183, 0.175);
const BUFF: Vec3 = vec3(0.245, 0.22, 0.185);
const RUST: Vec3 = vec3(0.25, 0.16, 0.09);
const LICHEN: Vec3 = vec3(0.34, 0.35, 0.28);
/// The height of the bottom of the cracks.
const FLOOR: f32 = -0.085;
/// Half the width of the step from one block to the next.
const BEVEL: f32 = 0.014;
/// Slabs along each side.
const SLABS: IVec2 = IVec2::new(4, 7);
/// How often a slab is broken in two.
const BREAKS: u32 = 6;

pub fn surface(size: f32) -> Surface {
    let random = &mut Random::new(2);
    let slabs: Vec<Slab> = (0..SLABS.element_product())
        .map(|_| Slab::new(random, size))
        .collect();
    let warp = [(); 2].map(|()| Field::noise(random, [8, 8], 7, 0.56));
    let facets = facets(random);
    let opening = Field::noise(random, [16, 16], 5, 0.65);
    let flakes = Field::noise(random, [8, 16], 7, 0.58);
    let strata = Field::noise(random, [4, 64], 5, 0.8);
    let rough = Field::noise(random, [64, 128], 4, 0.62);
    let grain = Field::noise(random, [256, 256], 3, 1.0);
    let stain = Field::noise(random, [8, 16], 7, 0.8);
    let mottle = Field::noise(random, [32, 32], 6, 0.85);
    let lichen = Field::noise(random, [64, 64], 4, 0.8);

    let mut surface = Surface::new(size, |i, uv| {
        let warp = vec2(warp[0][i], warp[1][i]);
        let kink = vec2(facets[i], facets.at(uv + 0.37));
        let block = Block::at(&slabs, uv + 0.005 * warp + 0.003 * kink, size, opening[i]);
        // Each block shows its own part of the fields, so that no feature runs across a crack.
        let own = uv + block.shift + 0.0012 * warp;
        let chips = facets.at(vec2(own.y + own.x, own.y - own.x) * 2.0);
        let (flake, within) = split(1.3 * flakes.at(own));
        let flake = flake as f32 + ramp(0.0, 0.12, within);
        let strata = strata.at(own + vec2(0.0, 0.003 * warp.y));
        let chipped = sat(1.0 - block.margin / (0.04 + 0.022 * chips).max(0.012));
        let crack = ramp(0.005, -0.004, block.margin);
        let face = 0.014 * facets.at(own) + 0.0035 * chips + 0.005 * flake + 0.0012 * strata;
        let height = block.height + face * sat(block.border / 0.016) + 0.0011 * rough[i];
        let height = height + (FLOOR - height) * (0.4 * chipped * chipped + 0.6 * crack);

        let color = GREY.lerp(BUFF, ramp(-2.0, 2.0, stain.at(own) + block.tone));
        let color = color.lerp(RUST, 0.5 * ramp(0.6, 2.6, stain[i] + 0.4 * strata));
        let shade = 1.0 + 0.1 * mottle[i] + 0.06 * strata + 0.08 * grain[i] + 0.08 * block.tone;
        let growth = ramp(
            2.0,
            2.4,
            lichen[i] + 0.4 * grain[i] - 0.7 * opening[i].max(-1.0),
        );
        Texel {
            height,
            color: (color * shade).lerp(LICHEN, 0.7 * growth) * (1.0 - 0.6 * crack),
            roughness: 0.8 + 0.04 * mottle[i] + 0.15 * growth.max(crack),
            tilt: 0.09 * grain.gradient(i),
        }
    });

    // Edges wear pale, and dirt gathers in the corners.
    let around = surface.heights().blurred(4);
    surface.update(|i, texel| {
        let exposure = (texel.height - around[i]) / 0.008;
        texel.color *= 1.0 + 0.24 * exposure.clamp(-1.3, 1.0);
    });
    surface
}

/// Flat faces that meet in ridges and creases: the upper envelope of many leaning pyramids.
fn facets(random: &mut Random) -> Field {
    const CELLS: IVec2 = IVec2::new(10, 16);
    let mut pyramid = || {
        let (axis, apex) = (random.direction(), random.point());
        let faces = [axis, axis.perp(), -axis, -axis.perp()]
            .map(|outward| (outward + 0.4 * random.offset()) * random.between(0.5, 1.4));
        (apex, 0.3 * random.unit(), faces)
    };
    let pyramids: Vec<_> = (0..CELLS.element_product()).map(|_| pyramid()).collect();
    let envelope = Field::new(|_, uv| {
        neighbours(uv, CELLS).fold(f32::MIN, |highest, (cell, within)| {
            let (apex, top, faces) = &pyramids[cell];
            let at = within - *apex;
            let fall = faces.iter().map(|face| face.dot(at)).fold(0.0, f32::max);
            // It ends before it leaves the cells that are searched.
            let end = 3.0 * ((within - 0.5).abs().max_element() - 1.1);
            highest.max(top - fall.max(end))
        })
    });
    envelope.standardized()
}

/// The index of each of the nine cells around a point, and the point in that cell's own units.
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

/// A cell of the coarsest joints, broken again and again. Later cracks end on earlier ones, as in
/// real rock.
struct Slab {
    /// In its cell, from 0 to 1.
    center: Vec2,
    /// A binary tree: the halves of piece `n` are `2n` and `2n + 1`.
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Default)]
struct Piece {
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
    fn new(random: &mut Random, size: f32) -> Self {
        let mut pieces = vec![Piece::default(); 2 << BREAKS];
        pieces[1] = Piece {
            extent: 0.6 * size / SLABS.as_vec2(),
            plane: (0.07 * random.offset()).extend(0.012 * random.signed()),
            tone: 0.5 * random.signed(),
            shift: random.point(),
            ..Piece::default()
        };
        let dip = 0.15 + 0.2 * random.signed();
        for n in 1..1usize << BREAKS {
            let whole = pieces[n];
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
            pieces[n].center = center;
            pieces[n].fracture = Some(normal);
            pieces[n].gap = 0.004 * random.signed() - 0.002 * n.ilog2() as f32 - 0.001;
            for (half, side) in [(2 * n, -0.5), (2 * n + 1, 0.5)] {
                let center = center + whole.extent * axis * side;
                let tilt = 0.1 * random.offset();
                let lift = 0.05 * whole.extent.min_element().max(0.15) * random.signed();
                pieces[half] = Piece {
                    center,
                    extent: whole.extent * (1.0 - 0.5 * axis),
                    plane: whole.plane + tilt.extend(lift - tilt.dot(center)),
                    tone: whole.tone + 0.4 * random.signed(),
                    shift: whole.shift + 0.02 * random.offset(),
                    ..Piece::default()
                };
            }
        }
        Self {
            center: 0.5 + 0.4 * random.offset(),
            pieces,
        }
    }
}

/// The unbroken piece under a point.
struct Block {
    height: f32,
    tone: f32,
    shift: Vec2,
    /// The distance to the nearest open crack; below 0 in one.
    margin: f32,
    /// The distance to the nearest other block.
    border: f32,
}

impl Block {
    /// `opening`, of deviation 1, widens and closes the cracks.
    fn at(slabs: &[Slab], uv: Vec2, size: f32, opening: f32) -> Self {
        let (mut nearest, mut second) = ((0, Vec2::splat(9.0)), Vec2::splat(9.0));
        for (cell, within) in neighbours(uv, SLABS) {
            let at = within - slabs[cell].center;
            if at.length_squared() < nearest.1.length_squared() {
                (second, nearest) = (nearest.1, (cell, at));
            } else if at.length_squared() < second.length_squared() {
                second = at;
            }
        }
        let (cell, at) = nearest;
        let metres = size / SLABS.as_vec2();
        let joint = 0.5 * (second.length_squared() - at.length_squared())
            / ((second - at) / metres).length();
        // A closed crack keeps its distance, so that its edges are not chipped either.
        let clear = |distance: f32, gap: f32| distance - gap.min(3.0 * gap);
        let mut margin = clear(joint, 0.006 * opening - 0.001);

        let (at, pieces) = (at * metres, &slabs[cell].pieces);
        let level = |n: usize| pieces[n].plane.dot(at.extend(1.0));
        let (mut n, mut border) = (1, joint);
        let mut height = level(1) * sat(border / BEVEL);
        while let Some(normal) = pieces[n].fracture {
            let distance = normal.dot(at - pieces[n].center);
            margin = margin.min(clear(distance.abs(), pieces[n].gap + 0.004 * opening));
            border = border.min(distance.abs());
            n = 2 * n + usize::from(distance > 0.0);
            height += (level(n) - level(n / 2)) * sat(border / BEVEL);
        }
        Self {
            height,
            tone: pieces[n].tone,
            shift: pieces[n].shift,
            margin,
            border,
        }
    }
}
