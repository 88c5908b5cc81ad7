//! Reads a layer's height and normal maps where the picture does. `texturing.wgsl` is its twin, and
//! gives the reasons.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::{Grid, Layer, Material};

const HEIGHT_PREFERENCE: f32 = 10.0;

#[derive(Clone, Copy)]
pub(crate) struct Texel {
    pub height: f32,
    /// What the normal map adds to a unit normal.
    pub tilt: Vec3,
}

pub(crate) fn sample(material: &Material, layer: &Layer, position: DVec3, normal: Vec3) -> Texel {
    let set = layer.look.textures.set();
    let position = position / f64::from(layer.tile_size);
    let projections = match material.side_projection {
        true => sharpen(normal * normal * normal * normal),
        false => Vec3::Y,
    };
    let (mut sum, mut total) = (glam::Vec4::ZERO, 0.0);
    for axis in (0..3).filter(|&axis| projections[axis] > 0.0) {
        let facing = if material.side_projection {
            normal[axis].signum()
        } else {
            1.0
        };
        let right = facing * if axis == 0 { Vec3::NEG_Z } else { Vec3::X };
        let down = if axis == 1 { Vec3::Z } else { Vec3::NEG_Y };
        let uv = DVec2::new(position.dot(right.into()), position.dot(down.into()));
        let copies = match material.break_tiling {
            true => hexagons(uv),
            false => [1.0, 0.0, 0.0].map(|share| (DVec2::ZERO, share)),
        };
        for (shift, share) in copies.into_iter().filter(|&(_, share)| share > 0.0) {
            let height = filtered(set.color_height(), uv + shift).w / 255.0;
            let data = filtered(set.normal_roughness_occlusion(), uv + shift);
            let bump = (Vec2::new(data.x, data.y) - 128.0) / 127.0;
            let slopes = bump / (1.0 - bump.length_squared()).max(0.04).sqrt();
            let weight = (share * projections[axis]).powi(2) * (HEIGHT_PREFERENCE * height).exp2();
            sum += weight * (slopes.x * right - slopes.y * down).extend(height);
            total += weight;
        }
    }
    Texel {
        height: sum.w / total,
        tilt: sum.truncate() / total * layer.normal_strength,
    }
}

/// The shifts and shares of the three copies of a texture that overlap at `uv`.
fn hexagons(uv: DVec2) -> [(DVec2, f32); 3] {
    let skewed = 1.5 * DVec2::new(uv.x - 0.57735 * uv.y, 1.1547 * uv.y);
    let within = (skewed - skewed.floor()).as_vec2();
    let upper = within.element_sum() > 1.0;
    let toward = (within - f32::from(upper)).extend(1.0 - within.element_sum());
    let shares = sharpen(toward.zxy().abs());
    std::array::from_fn(|i| {
        let step = IVec2::new(i32::from(i == 1), i32::from(i == 2));
        let corner = skewed.floor().as_ivec2() + if upper { 1 - step } else { step };
        (random_shift(corner), shares[i])
    })
}

fn random_shift(corner: IVec2) -> DVec2 {
    let [x, y] = corner.as_uvec2().to_array();
    let bits = (x.wrapping_mul(0x9e37_79b1)).wrapping_add(y.wrapping_mul(0x85eb_ca77));
    let bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    let bits = bits ^ (bits >> 13);
    DVec2::new(f64::from(bits & 0xffff), f64::from(bits >> 16)) / 65535.0
}

fn sharpen(shares: Vec3) -> Vec3 {
    let kept = (shares - 0.75 * shares.max_element()).max(Vec3::ZERO);
    kept / kept.element_sum()
}

/// A repeating texture, filtered as a GPU does.
fn filtered(map: &Grid<[u8; 4]>, uv: DVec2) -> glam::Vec4 {
    let size = map.size();
    let at = (uv - uv.floor() + 1.0) * size.as_dvec2() - 0.5;
    let (low, t) = (at.as_uvec2(), at.fract().as_vec2());
    let texel = |x, y| {
        let texel = map.get((low.x + x) % size.x, (low.y + y) % size.y);
        glam::Vec4::from(texel.map(f32::from))
    };
    let row = |y| texel(0, y).lerp(texel(1, y), t.x);
    row(0).lerp(row(1), t.y)
}
