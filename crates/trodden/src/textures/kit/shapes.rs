//! Things that lie on a surface. Each shows only where it is higher than what is there.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::{Canvas, Random, SIDE, Texel, direction, index, split};
use crate::blend::sat;

/// A pebble, clod or chip: a dome cut by random planes.
pub struct Stone {
    pub center: Vec2,
    pub radius: f32,
    /// The height of its top above its rim, as a share of the radius.
    pub rise: f32,
    /// From 0 (worn round) to 1 (freshly broken).
    pub angularity: f32,
}

impl Stone {
    /// `paint` turns a texel's index and the height above the rim into the stone's texel.
    pub fn draw(
        &self,
        surface: &mut Canvas,
        random: &mut Random,
        paint: impl Fn(usize, f32) -> Texel,
    ) {
        let radius = self.radius * surface.texels_per_metre();
        let (axis, squash) = (random.direction(), random.between(1.0, 1.6));
        let faces: [Vec3; 6] = std::array::from_fn(|face| {
            let outward = direction((face as f32 + 0.45 * random.signed()) * TAU / 6.0);
            let steepness = random.between(0.9, 2.6);
            (-outward * steepness).extend(steepness * random.between(0.65, 1.0))
        });
        let top = (0.35 * random.offset()).extend(random.between(0.65, 0.9));

        let center = self.center * SIDE as f32;
        let [low, high] = [-1.0, 2.0].map(|margin: f32| center + radius.copysign(margin) + margin);
        for y in low.y as i32..high.y as i32 {
            for x in low.x as i32..high.x as i32 {
                let mut at = axis.rotate(Vec2::new(x as f32, y as f32) - center) / radius;
                at.y *= squash;
                let inside = 1.0 - at.length_squared();
                if inside <= 0.0 {
                    continue;
                }
                let dome = inside.sqrt();
                let planes = faces.iter().chain([&top]);
                let cut = planes.fold(dome, |least, plane| least.min(plane.dot(at.extend(1.0))));
                let shape = dome + (cut - dome) * self.angularity;
                let share = sat(shape.min(inside) * radius);
                let i = index(x, y);
                surface.cover(i, share, paint(i, shape * self.rise * self.radius));
            }
        }
    }
}

/// A blade, leaf or twig: a curved ribbon.
pub struct Strand {
    pub root: Vec2,
    /// From the root to the tip if it were straight.
    pub reach: Vec2,
    /// How far the tip curls sideways, as a share of the length.
    pub curl: f32,
    /// The greatest width.
    pub width: f32,
}

impl Strand {
    const SEGMENTS: usize = 5;

    /// `outline` gives the share of the width at a point along it, from 0 to 1. `paint` gives the
    /// texel at a point along it, and across it from -1 to 1.
    pub fn draw(
        &self,
        surface: &mut Canvas,
        outline: impl Fn(f32) -> f32,
        paint: impl Fn(f32, f32) -> Texel,
    ) {
        let per_metre = surface.texels_per_metre();
        let (root, reach) = (self.root * SIDE as f32, self.reach * per_metre);
        let step = 1.0 / Self::SEGMENTS as f32;
        let point = |t: f32| root + reach * t + reach.perp() * (self.curl * t * t);
        for segment in 0..Self::SEGMENTS {
            let start = segment as f32 * step;
            let (from, to) = (point(start), point(start + step));
            // Walking along the longer axis visits each texel once.
            let steep = (to.y - from.y).abs() > (to.x - from.x).abs();
            let [from, to] = [from, to].map(|p| if steep { Vec2::new(p.y, p.x) } else { p });
            let run = to - from;
            let cosine = run.x.abs() / run.length();
            let side = if steep { -run.x } else { run.x }.signum();
            for major in split(from.x.min(to.x)).0 + 1..=split(from.x.max(to.x)).0 {
                let t = (major as f32 - from.x) / run.x;
                let (along, middle) = (start + t * step, from.y + t * run.y);
                let width = self.width * per_metre * outline(along);
                let edge = 0.5 * width + 0.5;
                let span = edge / cosine;
                for minor in split(middle - span).0 + 1..=split(middle + span).0 {
                    let across = (minor as f32 - middle) * cosine;
                    let share = sat((edge - across.abs()).min(width));
                    let (x, y) = if steep {
                        (minor, major)
                    } else {
                        (major, minor)
                    };
                    surface.cover(index(x, y), share, paint(along, side * across / edge));
                }
            }
        }
    }
}
