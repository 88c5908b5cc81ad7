//! Fits a sky's haze and shadows to the size of the terrain, and to how high a camera is over it.

use bevy::light::{CascadeShadowConfig, CascadeShadowConfigBuilder};
use bevy::prelude::*;

use crate::Ground;

/// The haze leaves half of the light from across a terrain of up to so many metres, and a little more
/// from across a wider one.
const LEAST_WIDTH: f32 = 700.0;
const WIDTH_EXPONENT: f32 = 1.25;
/// It is thinner by a factor of e for each such share of that width in height.
const SCALE_HEIGHT: f32 = 0.15;
/// In metres: where the first cascade of shadows ends for a camera on the ground, and the last.
const CASCADES: [f32; 2] = [6.0, 700.0];

/// The density that a sky has given a camera's fog. One that a game has changed since is left alone.
#[derive(Component)]
pub(super) struct Haze(pub f32);

/// The same for a sun's cascades: how many times longer than usual they are.
#[derive(Component)]
pub(super) struct CascadeScale(pub f32);

/// Per metre of height. It is 0 unless every camera's fog is a sky's.
#[derive(Resource, Default)]
pub(super) struct HazeThinning(pub f32);

pub(super) fn cascades(scale: f32) -> CascadeShadowConfig {
    let cascades = CascadeShadowConfigBuilder {
        first_cascade_far_bound: scale * CASCADES[0],
        maximum_distance: scale * CASCADES[1],
        ..default()
    };
    cascades.build()
}

/// The widest terrains, such as all chunks of a landscape, and their width in the world.
fn widest<'a>(grounds: &'a Query<&Ground>) -> (Vec<&'a Ground>, f32) {
    let with_width = |ground: &'a Ground| {
        let size = ground.surface().as_terrain()?.heightfield().size();
        Some((
            ground,
            (size.max_element() * ground.pose().x_axis.length()) as f32,
        ))
    };
    let terrains = || grounds.iter().filter_map(with_width);
    let most = terrains().fold(0.0, |most: f32, (_, width)| most.max(width));
    let widest = terrains().filter(|&(_, width)| width > 0.99 * most);
    (widest.map(|(ground, _)| ground).collect(), most)
}

/// Of a terrain under a point, or at its nearest border.
fn altitude_under(ground: &Ground, point: Vec3) -> f32 {
    let own = ground.pose().inverse().transform_point3(point.as_dvec3());
    let height = (ground.surface().as_terrain()).map_or(0.0, |terrain| terrain.height(own.xz()));
    ground.pose().transform_point3(own.with_y(height)).y as f32
}

pub(super) fn fit_haze(
    grounds: Query<&Ground>,
    mut cameras: Query<(Entity, &mut DistanceFog, Option<&mut Haze>)>,
    transforms: TransformHelper,
    mut thinning: ResMut<HazeThinning>,
) {
    let (widest, width) = widest(&grounds);
    let width = width.max(LEAST_WIDTH);
    let half_way = LEAST_WIDTH * (width / LEAST_WIDTH).powf(WIDTH_EXPONENT);
    let middle = |ground: &&Ground| altitude_under(ground, ground.pose().translation.as_vec3());
    let base = widest.iter().map(middle).sum::<f32>() / widest.len().max(1) as f32;
    thinning.0 = if cameras.is_empty() {
        0.0
    } else {
        (SCALE_HEIGHT * width).recip()
    };
    for (camera, mut fog, haze) in &mut cameras {
        let is_own = |haze: &Mut<Haze>| matches!(fog.falloff, FogFalloff::Exponential { density } if density == haze.0);
        let Some((mut haze, pose)) = haze
            .filter(is_own)
            .zip(transforms.compute_global_transform(camera).ok())
        else {
            thinning.0 = 0.0;
            continue;
        };
        let heights = (pose.translation().y - base) / (SCALE_HEIGHT * width);
        let density = std::f32::consts::LN_2 / half_way * (-heights.clamp(-1.0, 20.0)).exp();
        if density.is_finite() && density != haze.0 {
            (haze.0, fog.falloff) = (density, FogFalloff::Exponential { density });
        }
    }
}

pub(super) fn fit_cascades(
    grounds: Query<&Ground>,
    cameras: Query<Entity, With<Camera3d>>,
    mut suns: Query<(&mut CascadeShadowConfig, &mut CascadeScale)>,
    transforms: TransformHelper,
) {
    let (widest, _) = widest(&grounds);
    if widest.is_empty() {
        return;
    }
    let eyes = cameras
        .iter()
        .flat_map(|camera| transforms.compute_global_transform(camera));
    let clearances = eyes.map(|eye| eye.translation()).filter_map(|eye| {
        let away = |ground: &Ground| (ground.pose().translation.as_vec3() - eye).xz().length();
        let nearest = widest.iter().min_by(|a, b| away(a).total_cmp(&away(b)))?;
        Some(eye.y - altitude_under(nearest, eye))
    });
    // In steps, since shadows crawl while a cascade changes its size.
    let scale = clearances.reduce(f32::min).map_or(1.0, |metres| {
        (metres / 40.0).max(1.0).log2().ceil().min(12.0).exp2()
    });
    for (mut config, mut own) in &mut suns {
        if scale != own.0 && config.bounds == cascades(own.0).bounds {
            (*config, own.0) = (cascades(scale), scale);
        }
    }
}
