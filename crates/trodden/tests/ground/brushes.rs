//! What brushes do to heights, to masks and to the maps of a mesh.

use trodden::edit::{Brush, Stroke, Tool};
use trodden::glam::{DVec2, DVec3, Vec2, Vec3, dvec2, dvec3};
use trodden::*;

use crate::procedural::shaped;

fn ground(height: impl Fn(DVec2) -> f64) -> Ground {
    let material = Material::new([Builtin::Grass]).with_scatter(Scatter::grass(0));
    Ground::new(
        Terrain::new(shaped(height), material).unwrap(),
        FieldSettings::default(),
    )
    .unwrap()
}

fn height(ground: &Ground, x: f64, z: f64) -> f64 {
    ground.surface().as_terrain().unwrap().height(dvec2(x, z))
}

fn hold(ground: &mut Ground, tool: Tool, brush: Brush, at: DVec3) {
    let mut stroke = Stroke::new(tool, brush.with_strength(1.0));
    (0..10).for_each(|_| stroke.to(ground, at, 0.25).unwrap());
}

#[test]
fn a_stamp_has_its_height_however_long_it_is_held_and_turns_clockwise() {
    let mut cone = ground(|_| 1.0);
    hold(&mut cone, Tool::Stamp(6.0), Brush::new(8.0), DVec3::ZERO);
    assert_eq!(
        [0.0, 4.0, 8.0].map(|x| height(&cone, x, 0.0)),
        [7.0, 4.0, 1.0]
    );

    // Only its first rows, which lie at -z, are white.
    let pixels = Grid::new(16, 16, (0..256).map(|i| [f32::from(i < 64), 1.0]).collect()).unwrap();
    let bar = Brush::new(8.0).with_image(Sole::from_image(&pixels, Some(0.0), false).unwrap());
    for (degrees, raised) in [(0.0, 0), (90.0, 1), (180.0, 2)] {
        let mut ground = ground(|_| 0.0);
        hold(
            &mut ground,
            Tool::Stamp(2.0),
            bar.clone().with_rotation(degrees),
            DVec3::ZERO,
        );
        let heights = [(0.0, -7.0), (7.0, 0.0), (0.0, 7.0)].map(|(x, z)| height(&ground, x, z));
        assert_eq!(
            heights.map(f64::round),
            [0, 1, 2].map(|i| f64::from(i == raised) * 2.0)
        );
    }
}

#[test]
fn spacing_parts_the_dabs_and_jitter_moves_them_off_the_line() {
    let stroke = |brush: Brush| {
        let (mut ground, mut stroke) = (
            ground(|_| 0.0),
            Stroke::new(Tool::Raise, brush.with_spacing(4.0)),
        );
        [-24.0, 24.0]
            .into_iter()
            .for_each(|x| stroke.to(&mut ground, DVec3::X * x, 0.0).unwrap());
        ground
    };
    let (even, loose) = (
        stroke(Brush::new(2.0)),
        stroke(Brush::new(2.0).with_jitter(1.0)),
    );
    for x in (-24..=24).step_by(4) {
        assert_eq!(height(&even, x.into(), 0.0) > 0.0, x % 8 == 0, "at {x}");
    }
    let reaches = |ground: &Ground, z: f64| {
        (-64..64).any(|x| {
            [z, -z]
                .iter()
                .any(|&z| height(ground, f64::from(x) / 2.0, z) > 0.0)
        })
    };
    assert!(!reaches(&even, 2.0) && reaches(&loose, 2.0) && !reaches(&loose, 4.0));
}

#[test]
fn ground_is_set_to_a_height_terraced_and_roughened() {
    let used = |tool| {
        let mut ground = ground(|at| at.x / 4.0);
        hold(
            &mut ground,
            tool,
            Brush::new(20.0).with_falloff(0.0),
            DVec3::ZERO,
        );
        ground
    };
    let (set, terraced, rough) = (
        used(Tool::SetHeight(-3.0)),
        used(Tool::Terrace(2.0)),
        used(Tool::Noise),
    );
    for (x, step) in [
        (-10.0, -2.0),
        (-2.5, 0.0),
        (2.5, 0.0),
        (5.5, 2.0),
        (10.0, 2.0),
    ] {
        assert!((height(&set, x, 3.0) + 3.0).abs() < 0.001, "at {x}");
        assert!((height(&terraced, x, 3.0) - step).abs() < 0.001, "at {x}");
    }
    let changes = Vec::from_iter((-19..19).map(|z| height(&rough, 0.0, z.into())));
    assert!(changes.iter().any(|&it| it > 0.1) && changes.iter().any(|&it| it < -0.1));
    assert_eq!(
        [&set, &terraced, &rough].map(|it| height(it, 21.0, 0.0)),
        [5.25; 3]
    );
}

#[test]
fn a_ramp_is_an_even_slope_as_wide_as_the_brush() {
    let mut ground = ground(|at| (at.x + 2.0 * at.y).sin());
    ground
        .ramp(
            dvec3(-10.0, 1.0, 0.0),
            dvec3(10.0, 6.0, 0.0),
            &Brush::new(2.0),
        )
        .unwrap();
    for (x, z) in [(-10.0, 0.0), (-3.0, 2.0), (4.0, -1.5)] {
        assert!(
            (height(&ground, x, z) - (3.5 + x / 4.0)).abs() < 1.0e-5,
            "at {x}, {z}"
        );
    }
    assert!((height(&ground, 0.0, 3.0) - (3.5 + 6f64.sin()) / 2.0).abs() < 1.0e-5);
    assert!((height(&ground, 0.0, 4.0) - 8f64.sin()).abs() < 1.0e-5);
    assert!(
        ground
            .ramp(DVec3::NAN, DVec3::ZERO, &Brush::new(2.0))
            .is_err()
    );
}

/// A level square of 8 m under snow, whose u runs along z and whose v along -x.
fn deck(has_uvs: bool) -> (Mesh, Material) {
    let corners = [(-4.0, -4.0), (-4.0, 4.0), (4.0, 4.0), (4.0, -4.0)];
    let mut mesh = Mesh::new(
        corners.map(|(x, z)| Vec3::new(x, 0.0, z)).into(),
        vec![[0, 1, 2], [0, 2, 3]],
    )
    .unwrap();
    if has_uvs {
        mesh = mesh
            .with_uvs(corners.map(|(x, z)| Vec2::new(z, -x) / 8.0 + 0.5).into())
            .unwrap();
    }
    let soft = |look, soil, depth| Layer::from(look).with_soil(soil, depth);
    let layers = [soft(Builtin::Sand, Soil::sand(), 0.1), Builtin::Rock.into()];
    (
        mesh,
        Material::new(layers).with_overlay(Overlay::new(soft(Builtin::Snow, Soil::snow(), 0.3))),
    )
}

#[test]
fn snow_is_brushed_off_a_mesh_and_its_blend_maps_are_painted() {
    let surface =
        |(mesh, material)| MeshSurface::new(&mesh, material, TrackMapping::Plane).unwrap();
    let painted = surface(deck(true))
        .with_blend_maps(vec![Grid::uniform([255, 0, 0, 0])])
        .unwrap();
    let mut ground = Ground::new(painted, FieldSettings::default()).unwrap();
    hold(
        &mut ground,
        Tool::Uncover(0),
        Brush::new(1.0),
        dvec3(2.0, 0.0, 1.0),
    );
    hold(
        &mut ground,
        Tool::Paint(1),
        Brush::new(1.0),
        dvec3(-1.0, 0.0, -1.0),
    );
    let depths = [(2.0, 1.0), (-1.0, -1.0), (1.0, 2.0), (-2.0, 1.0)]
        .map(|at| ground.probe(at.into()).unwrap().position.y);
    assert_eq!(
        depths.map(|depth| (100.0 * depth).round()),
        [10.0, 30.0, 40.0, 40.0]
    );

    let mut plain = Ground::new(surface(deck(false)), FieldSettings::default()).unwrap();
    let refused = Stroke::new(Tool::Uncover(0), Brush::new(1.0)).to(&mut plain, DVec3::ZERO, 0.1);
    assert!(refused.unwrap_err().to_string().contains("without UVs"));
}

#[test]
fn a_mesh_with_its_own_material_has_only_the_overlays_soil() {
    let (mesh, material) = deck(true);
    let raised = Mesh::new(
        mesh.positions().iter().map(|at| at + Vec3::Y).collect(),
        mesh.triangles().into(),
    );
    let surface = MeshSurface::new(&mesh, material, TrackMapping::Plane).unwrap();
    let ground = Ground::new(
        surface
            .with_model(Model::new(raised.unwrap()).unwrap())
            .unwrap(),
        FieldSettings::default(),
    );
    assert!((ground.unwrap().probe(DVec2::ZERO).unwrap().position.y - 0.3).abs() < 1.0e-6);
}
