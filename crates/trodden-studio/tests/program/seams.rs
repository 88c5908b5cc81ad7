//! Terrains that lie side by side look like one.

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::mesh::RenderMesh;
use bevy::render::render_asset::{RenderAsset, RenderAssets};
use bevy::render::storage::GpuShaderBuffer;
use bevy::render::texture::GpuImage;
use bevy_trodden::{Ground, GroundView, Subdivision};
use image::RgbImage;
use trodden::{Builtin, Cliff, Grid, Heightfield, Material, Scatter, Terrain};

use crate::support::*;

/// Metres along a chunk, with a sample at each.
const SIDE: u32 = 50;
const CORNERS: [Vec2; 4] = [
    vec2(-1.0, -1.0),
    vec2(1.0, -1.0),
    vec2(-1.0, 1.0),
    vec2(1.0, 1.0),
];

/// Hills with cliffs, in which two layers are painted alike and so show by their textures' heights.
fn hills(middle: Vec2, side: u32) -> Terrain {
    let height = |i: u32| {
        let at = middle + UVec2::new(i % (side + 1), i / (side + 1)).as_vec2() - (side / 2) as f32;
        2.0 * (at.x / 2.5 + 1.2).sin() + 1.5 * (at.y / 3.0 + 4.0).sin()
    };
    let heights = Grid::new(
        side + 1,
        side + 1,
        (0..(side + 1).pow(2)).map(height).collect(),
    );
    let field = Heightfield::new(heights.unwrap(), DVec2::splat(side.into())).unwrap();
    let material = Material::new([Builtin::Dirt, Builtin::Sand, Builtin::Rock])
        .with_cliff(Cliff::new(2))
        .with_scatter(Scatter::stones(0));
    let paint = vec![Grid::uniform([100, 100, 0, 0])];
    (Terrain::new(field, material).and_then(|terrain| terrain.with_blend_maps(paint))).unwrap()
}

/// Looks down on where the chunks meet, from `height` metres over `origin`.
fn darkroom(origin: Vec3, height: f32) -> Darkroom {
    let mut darkroom = Darkroom::new();
    darkroom.show(&from_above(0.0, 0.0, 1.0));
    let eye = Transform::from_translation(origin + vec3(0.2, 1.0, 0.3) * height);
    darkroom.edit_camera(eye.looking_at(origin, Vec3::Y));
    darkroom
}

fn spawn_chunk(darkroom: &mut Darkroom, origin: Vec3, corner: Vec2) -> Entity {
    let middle = corner * (SIDE / 2) as f32;
    let place = Transform::from_translation(origin + middle.extend(0.0).xzy());
    (darkroom
        .world()
        .spawn((Ground::new(hills(middle, SIDE)), place)))
    .id()
}

fn has_cracks(picture: &RgbImage) -> bool {
    picture.pixels().any(|&pixel| pixel == MAGENTA)
}

#[test]
fn four_chunks_look_like_the_whole_even_if_the_origin_moves_while_they_come() {
    let mut darkroom = darkroom(Vec3::ZERO, 12.0);
    let whole = darkroom
        .world()
        .spawn(Ground::new(hills(Vec2::ZERO, 2 * SIDE)))
        .id();
    let expected = darkroom.draw(GroundView::Shaded, 64);
    darkroom.world().despawn(whole);

    let early = [0, 1].map(|index| spawn_chunk(&mut darkroom, Vec3::ZERO, CORNERS[index]));
    darkroom.offscreen.step().unwrap();
    let shift = vec3(-333.0, 7.0, 90.5);
    for entity in early.into_iter().chain([darkroom.camera]) {
        darkroom
            .world()
            .get_mut::<Transform>(entity)
            .unwrap()
            .translation += shift;
    }
    for &corner in &CORNERS[2..] {
        spawn_chunk(&mut darkroom, shift, corner);
    }
    let found = darkroom.draw(GroundView::Shaded, 64);
    let along_seams = |picture: &RgbImage| {
        RgbImage::from_fn(64, 8, |x, y| match y {
            ..4 => *picture.get_pixel(x, 30 + y),
            _ => *picture.get_pixel(26 + y, x),
        })
    };
    let errors = [
        difference(&expected, &found),
        difference(&along_seams(&expected), &along_seams(&found)),
    ];
    assert!(errors.iter().all(|&levels| levels < 0.5), "{errors:?}");
}

#[test]
fn chunks_15_km_out_have_no_cracks_and_show_the_layers_that_queries_give() {
    let origin = vec3(15_000.3, 0.0, -14_000.7);
    let mut darkroom = darkroom(origin, 4.0);
    let chunks = CORNERS.map(|corner| spawn_chunk(&mut darkroom, origin, corner));
    for chunk in [chunks[0], chunks[3]] {
        let coarse = Subdivision::default().with_max(1);
        darkroom.world().entity_mut(chunk).insert(coarse);
    }
    assert!(!has_cracks(&darkroom.draw(GroundView::Weights, 128)));

    // Near enough for textures to be sharp, in a chunk that is cut finely.
    let ground = |darkroom: &mut Darkroom, ray: Ray3d| {
        let ground = darkroom.world().get::<Ground>(chunks[1]).unwrap();
        let hit = ground
            .raycast(ray.origin.as_dvec3(), ray.direction.as_dvec3(), 99.0)
            .unwrap();
        (
            hit.position.as_vec3(),
            ground.shares_near(hit.position).unwrap().all()[0],
        )
    };
    let (spot, _) = ground(
        &mut darkroom,
        Ray3d::new(origin + vec3(1.0, 9.0, -1.0), Dir3::NEG_Y),
    );
    let eye =
        Transform::from_translation(spot + Vec3::Y * 0.3).looking_to(Vec3::NEG_Y, Vec3::NEG_Z);
    darkroom.edit_camera(eye);
    let picture = darkroom.draw(GroundView::Weights, 96);
    let (mut dirt, mut wrong) = (0, 0);
    for (x, y, pixel) in picture.enumerate_pixels().step_by(7) {
        let within = (UVec2::new(x, y).as_vec2() - 47.5) / 96.0;
        let ray = Ray3d::new(
            eye.translation,
            Dir3::new(within.extend(-1.0).xzy()).unwrap(),
        );
        let (_, share) = ground(&mut darkroom, ray);
        dirt += usize::from(share > 0.5);
        wrong += usize::from((share - f32::from(pixel[0]) / 255.0).abs() > 0.4);
    }
    assert!(
        (130..1180).contains(&dirt) && wrong < 40,
        "{wrong} of {dirt}"
    );
}

#[test]
fn a_chunk_that_is_despawned_leaves_nothing_on_the_gpu() {
    fn on_gpu<A: RenderAsset>(darkroom: &Darkroom) -> usize {
        let world = darkroom.offscreen.app.sub_app(RenderApp).world();
        world.resource::<RenderAssets<A>>().iter().count()
    }
    let mut darkroom = darkroom(Vec3::ZERO, 12.0);
    darkroom.offscreen.aim(darkroom.camera, UVec2::splat(4));
    darkroom.edit_camera(Transform::from_xyz(0.0, 9.0, 0.0).looking_to(Vec3::Y, Vec3::X));
    let settled = |darkroom: &mut Darkroom| {
        (0..5).for_each(|_| darkroom.offscreen.step().unwrap());
        let world = darkroom.world();
        [
            world.query::<&Mesh3d>().iter(world).count(),
            on_gpu::<GpuImage>(darkroom),
            on_gpu::<GpuShaderBuffer>(darkroom),
            on_gpu::<RenderMesh>(darkroom),
        ]
    };
    spawn_chunk(&mut darkroom, Vec3::ZERO, CORNERS[0]);
    let alone = settled(&mut darkroom);
    let second = spawn_chunk(&mut darkroom, Vec3::ZERO, CORNERS[1]);
    // Its heights, slopes and paint. The layers' textures are shared.
    assert_eq!(settled(&mut darkroom)[1], alone[1] + 3);
    darkroom.world().despawn(second);
    assert_eq!(settled(&mut darkroom), alone);
}
