//! No ground is drawn in a hole, in any pass.

use bevy::core_pipeline::prepass::{DepthPrepass, NormalPrepass};
use bevy::prelude::*;
use bevy_trodden::GroundView;
use image::RgbImage;
use trodden::edit::{Brush, Stroke, Tool};

use crate::support::*;

const MEADOW: &str = "[terrain]\nsize = 8\n[[layer]]\nname = 'grey'\ncolor = 'grey.png'\n[sun]\nelevation = 90\n\
    [[scatter]]\nkind = 'grass'\nlayer = 'grey'\nsize = 0.1\ndensity = 300\nsway = 0\n";

fn cut(darkroom: &mut Darkroom, x: f64, radius: f32) {
    let mut stroke = Stroke::new(Tool::CutHole, Brush::new(radius));
    (stroke.to(&mut darkroom.ground(), [x, 0.0, 0.0].into(), 0.0)).unwrap();
}

#[test]
fn a_hole_has_no_ground_no_grass_no_depth_and_no_shadow() {
    let mut darkroom = Darkroom::new();
    darkroom.picture("grey.png", 4, |_, _| [120; 3]);
    darkroom.show(&format!("{MEADOW}{}", from_above(0.0, 0.0, 4.0)));
    darkroom.draw(GroundView::Shaded, 16);
    cut(&mut darkroom, -1.0, 0.8);
    darkroom.draw(GroundView::Albedo, 16);
    // This one is an edit of the mask that is drawn already.
    cut(&mut darkroom, 1.0, 0.8);
    // A pixel is 1/12 m wide.
    let from_edge = |x: u32, y: u32| {
        let at = (UVec2::new(x, y).as_vec2() - 23.5) / 12.0;
        at.abs().distance(Vec2::X) - 0.8
    };
    let shows_holes = |picture: &RgbImage, margin: f32| {
        (picture.enumerate_pixels()).all(|(x, y, &pixel)| {
            from_edge(x, y).abs() < margin || (pixel == MAGENTA) == (from_edge(x, y) < 0.0)
        })
    };
    assert!(shows_holes(&darkroom.draw(GroundView::Albedo, 48), 0.005));

    // A white floor, which the sun reaches only through the holes. Grass on the rim may lean in.
    let floor = (
        Mesh3d(
            darkroom
                .world()
                .add_asset(Plane3d::new(Vec3::Y, Vec2::splat(3.0))),
        ),
        MeshMaterial3d::<StandardMaterial>(darkroom.world().add_asset(Color::WHITE)),
        Transform::from_xyz(0.0, -0.5, 0.0),
    );
    darkroom.world().spawn(floor);
    let inside = |picture: &RgbImage| {
        let pixels = picture.enumerate_pixels();
        let inner = pixels.filter(|&(x, y, _)| from_edge(x, y) < -0.35);
        inner.map(|(.., pixel)| pixel[1]).min().unwrap()
    };
    let plain = darkroom.draw(GroundView::Shaded, 48);
    darkroom.edit_camera((DepthPrepass, NormalPrepass));
    let with_prepass = darkroom.draw(GroundView::Shaded, 48);
    let ground = darkroom.grounds[0];
    darkroom.world().despawn(ground);
    let bare = inside(&darkroom.draw(GroundView::Shaded, 48));
    assert!(plain.get_pixel(0, 0)[1] + 20 < bare, "the meadow is darker");
    for picture in [plain, with_prepass] {
        assert!(
            inside(&picture).abs_diff(bare) < 4,
            "{} for {bare}",
            inside(&picture)
        );
    }
}
