//! What an editor changes shows in the next picture.

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_trodden::{GroundView, LayerFilter};
use image::RgbImage;
use trodden::edit::{Brush, Stroke, Tool};
use trodden::{Grid, Mesh, MeshSurface, Model, Road, Rule, TrackMapping};

use crate::support::*;

const SCENE: &str = "[terrain]\nsize = 8\n[[layer]]\nname = 'red'\ncolor = 'red.png'\n[[layer]]\nname = 'green'\ncolor = 'green.png'\n\
    [[overlay]]\nname = 'blue'\ncolor = 'blue.png'\n";

fn show(more: &str) -> Darkroom {
    let mut darkroom = Darkroom::new();
    for (name, color) in [
        ("red", [200, 0, 0]),
        ("green", [0, 200, 0]),
        ("blue", [0, 0, 200]),
    ] {
        darkroom.picture(&format!("{name}.png"), 4, |_, _| color);
    }
    darkroom.show(&format!("{SCENE}{more}\n{}", from_above(0.0, 0.0, 6.0)));
    darkroom
}

/// The initial of each colour at x = -2, 0 and 2, or a dash for a dark one.
fn colors(darkroom: &mut Darkroom) -> String {
    let picture = darkroom.draw(GroundView::Albedo, 24);
    let initial = |x| match picture.get_pixel(x, 12).0 {
        [150..=255, 0..60, 0..60] => 'r',
        [0..60, 150..=255, 0..60] => 'g',
        [0..60, 0..60, 150..=255] => 'b',
        [0..70, 0..70, 0..70] => '-',
        _ => '?',
    };
    [4, 12, 20].map(initial).iter().collect()
}

#[test]
fn a_road_and_a_rule_are_drawn_and_layers_can_be_hidden() {
    let mut darkroom = show("");
    assert_eq!(colors(&mut darkroom), "bbb");
    for (x, expected) in [(0.0, "bgb"), (2.0, "bbg")] {
        let terrain = darkroom.ground().surface().as_terrain().unwrap().clone();
        let road = Road::new([(x, -4.0), (x, 4.0)], 1.0).with_layer(1);
        darkroom
            .ground()
            .set_surface(terrain.with_roads([road]).unwrap());
        assert_eq!(colors(&mut darkroom), expected);
    }
    let mut material = darkroom.ground().surface().material().clone();
    material.layers[1].rule = Some(
        Rule::default()
            .with_mask(Grid::new(4, 1, vec![255, 255, 0, 0]).unwrap())
            .with_slope(0.0, 5.0),
    );
    darkroom.ground().set_material(material).unwrap();
    Stroke::new(
        Tool::Paint(0),
        Brush::new(1.0).with_falloff(0.0).with_strength(1.0),
    )
    .to(&mut darkroom.ground(), DVec3::ZERO, 0.25)
    .unwrap();
    for (hidden, solo, expected) in [
        (vec![2], None, "grg"),
        (vec![1], None, "bbr"),
        (vec![], Some(1), "g-g"),
        (vec![], None, "bbg"),
    ] {
        let mut filter = darkroom.world().resource_mut::<LayerFilter>();
        (filter.hidden, filter.solo) = (hidden, solo);
        assert_eq!(colors(&mut darkroom), expected);
    }
}

#[test]
fn a_mesh_shows_its_own_texture_where_its_overlay_is_brushed_off() {
    let mut darkroom = show("");
    let corners = [(-3.0, -3.0), (-3.0, 3.0), (3.0, 3.0), (3.0, -3.0)];
    let mesh = Mesh::new(
        corners.map(|(x, z)| Vec3::new(x, 0.01, z)).into(),
        vec![[0, 1, 2], [0, 2, 3]],
    )
    .unwrap();
    let mesh = mesh
        .with_uvs(corners.map(|(x, z)| Vec2::new(x, z) / 6.0 + 0.5).into())
        .unwrap();
    // Yellow and white halves, of which the vertices' cyan leaves green and cyan.
    let halves = (0..16)
        .map(|x| [200, 200, if x < 8 { 0 } else { 200 }, 255])
        .collect();
    let model = Model::new(mesh.clone())
        .unwrap()
        .with_colors(vec![Vec3::new(0.0, 1.0, 1.0); 4])
        .unwrap();
    let model = model
        .with_texture(Grid::new(16, 1, halves).unwrap())
        .unwrap();
    let material = darkroom.ground().surface().material().clone();
    let surface = MeshSurface::new(&mesh, material, TrackMapping::Plane).unwrap();
    darkroom
        .ground()
        .set_surface(surface.with_model(model).unwrap());
    assert_eq!(colors(&mut darkroom), "bbb");
    for x in [-2.0, 2.0] {
        let mut stroke = Stroke::new(
            Tool::Uncover(0),
            Brush::new(0.8).with_falloff(0.0).with_strength(1.0),
        );
        stroke
            .to(&mut darkroom.ground(), DVec3::X * x, 0.25)
            .unwrap();
    }
    assert_eq!(colors(&mut darkroom), "gb?");
    let cyan = levels(darkroom.draw(GroundView::Albedo, 24).get_pixel(20, 12));
    assert!(cyan.distance(Vec3::new(0.0, 200.0, 200.0)) < 6.0, "{cyan}");
}

#[test]
fn scatter_is_weeded_under_the_brush_alone() {
    let stones = "coverage = 0\n[sun]\nelevation = 90\n[[scatter]]\nkind = 'stones'\ndensity = 0\n\
        [[scatter]]\nkind = 'stones'\ndensity = 40\nsize = 0.4\n";
    let mut darkroom = show(stones);
    let with_stones = darkroom.draw(GroundView::Shaded, 32);
    let mut stroke = Stroke::new(
        Tool::Weed(1),
        Brush::new(4.0).with_falloff(0.0).with_strength(1.0),
    );
    stroke
        .to(&mut darkroom.ground(), DVec3::X * -4.0, 0.25)
        .unwrap();
    let weeded = darkroom.draw(GroundView::Shaded, 32);
    let mut material = darkroom.ground().surface().material().clone();
    material.scatter.clear();
    darkroom.ground().set_material(material).unwrap();
    let bare = darkroom.draw(GroundView::Shaded, 32);
    let part = |picture: &RgbImage, x| image::imageops::crop_imm(picture, x, 10, 10, 12).to_image();
    assert!(difference(&part(&with_stones, 0), &part(&bare, 0)) > 5.0);
    assert!(difference(&part(&weeded, 0), &part(&bare, 0)) < 0.5);
    assert!(difference(&part(&weeded, 22), &part(&with_stones, 22)) < 0.5);
}

#[test]
fn a_layer_that_is_less_rough_has_a_highlight() {
    let mut darkroom = show("");
    // The sun is straight behind the camera, which is near enough to resolve the highlight.
    let [glossy, matt] = [0.3, 1.0].map(|scale| {
        let layer = format!("[[layer]]\ncolor = 'red.png'\nroughness_scale = {scale}\n");
        darkroom.show(&format!(
            "terrain.size = 8\nsun.elevation = 90\n{layer}{}",
            from_above(0.0, 0.0, 0.3)
        ));
        darkroom.draw(GroundView::Shaded, 32).get_pixel(16, 16)[1]
    });
    assert!(glossy.saturating_sub(matt) > 40, "{glossy} {matt}");
}
