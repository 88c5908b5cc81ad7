//! Which layers show at a point, as the picture has it from close by. `layers.wgsl` is its twin.

use glam::Vec3;

use crate::blend::{BlendMode, height_blend, height_lerp, sat, slope, smoothstep};
use crate::cover::{Lying, Site};
use crate::texturing::{Texel, sample};
use crate::{Cliff, CliffDriver, Layer};

/// Metres of a soft overlay under which the layers below start to show.
const THIN_COVER: f32 = 0.025;

/// How much each layer shows at a point.
#[derive(Clone, Debug, PartialEq)]
pub struct Shares {
    shares: Vec<f32>,
    /// The blend of the layers' texture heights.
    height: f32,
}

impl Shares {
    /// In the order of [`Material::all_layers`](crate::Material::all_layers). They sum to 1.
    pub fn all(&self) -> &[f32] {
        &self.shares
    }

    /// The index of the layer that shows most: the one to choose a footstep's sound by.
    pub fn strongest(&self) -> usize {
        let by_share = |a: &usize, b: &usize| self.shares[*a].total_cmp(&self.shares[*b]);
        (0..self.shares.len()).rev().max_by(by_share).unwrap_or(0)
    }

    /// Where a track has changed the height by `offset`. `lift` leads from the hard ground to the
    /// surface, of which the last `ridge` metres are packed snow that has outlasted the rest.
    pub(crate) fn at(site: &Site, lift: Vec3, offset: f32, ridge: f32) -> Self {
        let material = site.material;
        let position = site.anchor + site.position + lift.as_dvec3();
        let texel = |layer: &Layer| sample(material, layer, position, site.normal);
        let mut shares = Self::painted(site, texel);
        if !site.is_painted {
            shares.height = 0.5;
        } else if let Some(cliff) = material.cliff {
            shares.add_cliff(site, cliff, texel(&material.layers[cliff.layer]));
        }
        let lying: Vec<_> = site.overlays().collect();
        let depth = |&Lying { snow, .. }: &Lying| {
            site.taper * snow.depth + ridge * f32::from(snow.packed > 0.0)
        };
        let depths: Vec<f32> = lying.iter().map(depth).collect();
        for (index, overlay) in material.overlays.iter().enumerate() {
            let coverage = lying[index]
                .coverage
                .max(f32::from(ridge > 0.0 && lying[index].snow.packed > 0.0));
            let (depth, above) = (depths[index], depths[index + 1..].iter().sum::<f32>());
            let left = sat((depth + (above + offset).min(0.0)) / THIN_COVER);
            let shown = if overlay.layer.soft_depth() > 0.0 || overlay.layer.melts() {
                coverage.min(left)
            } else {
                coverage
            };
            let share = height_lerp(shown, 1.0 - shares.height, overlay.contrast);
            shares.cover_with(material.layers.len() + index, texel(&overlay.layer), share);
        }
        shares
    }

    /// The height blend of the four strongest layers.
    fn painted(site: &Site, texel: impl Fn(&Layer) -> Texel) -> Self {
        let material = site.material;
        let weights = site.weights();
        let mut order: [usize; 32] = std::array::from_fn(|layer| layer);
        order.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        let strongest = [order[0], order[1], order[2], order[3]];
        // A layer fades to nothing before it drops out. Five that tie would leave nothing.
        let kept = strongest.map(|layer| weights[layer] - 0.999 * weights[order[4]]);
        let kept = kept.map(|weight| weight / kept.iter().sum::<f32>());
        let competes = |i: usize| material.mode == BlendMode::Additive || kept[i] > 0.0;
        let heights = std::array::from_fn(|i| match material.layers.get(strongest[i]) {
            Some(layer) if competes(i) => texel(layer).height,
            _ => -9.0,
        });
        let blend = height_blend(material.mode, kept, heights, material.softness);
        let mut shares = vec![0.0; material.all_layers().count()];
        let mut height = 0.0;
        for i in (0..4).filter(|&i| blend[i] > 0.0) {
            shares[strongest[i]] = blend[i];
            height += blend[i] * heights[i];
        }
        Self { shares, height }
    }

    fn add_cliff(&mut self, site: &Site, cliff: Cliff, texel: Texel) {
        // The cliff's normal map breaks up its edge, but must not raise cliffs from level ground.
        let tilt = texel.tilt * smoothstep([0.02, 0.15], 1.0 - site.normal_y());
        let normal = (site.normal + tilt.reject_from_normalized(site.normal)).normalize();
        let driver = match cliff.driver {
            CliffDriver::Height => texel.height,
            CliffDriver::FirstLayer => self.shares[0],
        };
        let steepness = slope(normal.dot(site.up), cliff.range);
        self.cover_with(
            cliff.layer,
            texel,
            height_lerp(steepness, driver, cliff.contrast),
        );
    }

    fn cover_with(&mut self, layer: usize, texel: Texel, share: f32) {
        self.shares
            .iter_mut()
            .for_each(|below| *below *= 1.0 - share);
        self.shares[layer] += share;
        self.height += share * (texel.height - self.height);
    }
}
