//! Rules and roads.

use proptest::prelude::*;
use trodden::edit::{Brush, History, Stroke, Tool};
use trodden::glam::{DVec2, dvec2, dvec3};
use trodden::*;

use crate::scenarios::seeded;

/// 64 m across, with a height every half metre.
pub fn shaped(height: impl Fn(DVec2) -> f64) -> Heightfield {
    let place = |i: u32| dvec2((i % 129).into(), (i / 129).into()) / 2.0 - 32.0;
    let heights = (0..129 * 129).map(|i| height(place(i)) as f32).collect();
    Heightfield::new(Grid::new(129, 129, heights).unwrap(), DVec2::splat(64.0)).unwrap()
}

fn hills(at: DVec2) -> f64 {
    // Polynomials, so that the pinned fingerprint owes nothing to a platform's sine.
    let wave = |t: f64| t * (1.0 - t * t) * (0.25 - t * t);
    30.0 * wave(at.x / 32.0) + 20.0 * wave(at.y / 32.0) + at.x * at.y / 200.0
}

/// Grass, sand 0.2 m deep where a rule says, and dirt.
fn ruled(ground: Heightfield, rule: Rule) -> Terrain {
    let sand = Layer::from(Builtin::Sand)
        .with_soil(Soil::sand(), 0.2)
        .with_rule(rule);
    Terrain::new(
        ground,
        Material::new([Builtin::Grass.into(), sand, Builtin::Dirt.into()]),
    )
    .unwrap()
}

fn snowy(terrain: Terrain) -> Terrain {
    let snow = Overlay::new(Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.3));
    Terrain::new(
        terrain.sculpted().clone(),
        terrain.material().clone().with_overlay(snow),
    )
    .unwrap()
}

/// A layer's weight at the nearest sample.
fn weight(terrain: &Terrain, layer: usize, at: DVec2) -> f64 {
    let map = &terrain.blend_maps()[0];
    let sample = ((at / 64.0 + 0.5) * (map.size() - 1).as_dvec2())
        .round()
        .as_uvec2();
    let levels = map.get(sample.x, sample.y).map(f64::from);
    levels[layer] / levels.iter().sum::<f64>()
}

fn ground(terrain: Terrain) -> Ground {
    Ground::new(terrain, FieldSettings::default()).unwrap()
}

fn terrain(ground: &Ground) -> &Terrain {
    ground.surface().as_terrain().unwrap()
}

fn hold(ground: &mut Ground, tool: Tool, at: DVec2) {
    let mut stroke = Stroke::new(tool, Brush::new(3.0).with_strength(1.0));
    stroke.to(ground, dvec3(at.x, 0.0, at.y), 0.25).unwrap();
}

#[test]
fn slope_and_altitude_hold_where_the_maths_says_and_fade_over_the_feather() {
    // The slope is atan(x / 16), and the height x² / 32.
    let bowl = || shaped(|at| at.x * at.x / 32.0);
    let by_slope = ruled(
        bowl(),
        Rule::default().with_slope(20.0, 40.0).with_feather(8.0),
    );
    // Smoothstep is 5/32 a quarter of the way.
    for (degrees, expected) in [
        (5.0, 0.0),
        (16.0, 0.0),
        (18.0, 0.156),
        (20.0, 0.5),
        (30.0, 1.0),
        (40.0, 0.5),
        (45.0, 0.0),
    ] {
        let found = weight(
            &by_slope,
            1,
            DVec2::X * 16.0 * f64::to_radians(degrees).tan(),
        );
        assert!(
            (found - expected).abs() < 0.04,
            "{found} at {degrees} degrees"
        );
    }
    let by_both = ruled(
        bowl(),
        Rule::default()
            .with_slope(0.0, 45.0)
            .with_altitude(2.0, 99.0)
            .with_feather(0.0),
    );
    for (x, depth) in [
        (0.0, 0.0),
        (7.5, 0.0),
        (8.5, 0.2),
        (-15.5, 0.2),
        (16.5, 0.0),
    ] {
        assert_eq!(by_both.cover(DVec2::X * x).depth, depth, "at {x}");
    }
    let level = ruled(shaped(|_| 0.0), Rule::default().with_slope(0.0, 10.0));
    assert_eq!(weight(&level, 1, DVec2::ZERO), 1.0);
}

#[test]
fn aspect_is_the_heading_downhill_and_curvature_is_positive_on_ridges() {
    let cone = ruled(
        shaped(|at| -at.length() / 2.0),
        Rule::default().with_aspect(315.0, 100.0),
    );
    for (at, expected) in [
        ((0.0, -9.0), 1.0),
        ((9.0, 0.0), 1.0),
        ((0.0, 9.0), 0.0),
        ((-9.0, 0.0), 0.0),
    ] {
        assert_eq!(weight(&cone, 1, at.into()), expected, "at {at:?}");
    }
    // On the ridge two of four points lie 2 m lower, 2 m away: atan(1 / 2) is 26.6 degrees.
    let roof = || shaped(|at| -at.x.abs());
    for (limits, on_ridge, on_side) in [([26.0, 27.0], 1.0, 0.0), ([-90.0, 1.0], 0.0, 1.0)] {
        let terrain = ruled(
            roof(),
            Rule::default()
                .with_curvature(limits[0], limits[1])
                .with_feather(0.0),
        );
        let found = [0.0, 9.0, 32.0].map(|x| weight(&terrain, 1, DVec2::X * x));
        assert_eq!(found, [on_ridge, on_side, on_side]);
    }
}

#[test]
fn noise_takes_away_about_its_share() {
    for share in [0.0, 0.2, 0.5, 0.8, 1.0] {
        let terrain = ruled(shaped(|_| 0.0), Rule::default().with_noise(share, 2.0));
        let samples = terrain.blend_maps()[0].samples();
        let left = samples
            .iter()
            .map(|it| f32::from(it[1]) / 255.0)
            .sum::<f32>()
            / samples.len() as f32;
        assert!((1.0 - left - share).abs() < 0.06, "{share} leaves {left}");
    }
}

#[test]
fn rules_follow_sculpting_under_the_hand_paint() {
    let mut ground = ground(ruled(
        shaped(|_| 0.0),
        Rule::default().with_altitude(0.3, 99.0).with_feather(0.0),
    ));
    let weights =
        |ground: &Ground| [0, 1, 2].map(|layer| weight(terrain(ground), layer, DVec2::ZERO));
    assert_eq!(weights(&ground), [1.0, 0.0, 0.0]);
    hold(&mut ground, Tool::Raise, DVec2::ZERO);
    assert_eq!(weights(&ground), [0.0, 1.0, 0.0]);
    for (tool, expected) in [
        (Tool::Paint(0), [1.0, 0.0, 0.0]),
        (Tool::Paint(2), [0.0, 0.0, 1.0]),
        (Tool::Erase(2), [0.0, 1.0, 0.0]),
        (Tool::Paint(2), [0.0, 0.0, 1.0]),
        (Tool::ErasePaint, [0.0, 1.0, 0.0]),
    ] {
        hold(&mut ground, tool.clone(), DVec2::ZERO);
        assert_eq!(weights(&ground), expected, "{tool:?}");
    }
}

#[test]
fn a_soft_stroke_keeps_its_look_as_the_first_rule_comes_and_goes() {
    let with_rule = ruled(shaped(|_| 0.0), Rule::default()).material().clone();
    let mut plain = with_rule.clone();
    plain.layers[1].rule = None;
    let mut ground = ground(Terrain::new(shaped(|_| 0.0), plain.clone()).unwrap());
    hold(&mut ground, Tool::Paint(2), DVec2::ZERO);
    let (mut surface, edge) = (ground.surface().clone(), DVec2::X * 2.0);
    let weights = |surface: &Surface| {
        [0, 1, 2].map(|layer| weight(surface.as_terrain().unwrap(), layer, edge))
    };
    let before @ [grass, _, dirt] = weights(&surface);
    assert!((0.2..0.8).contains(&dirt));
    surface.rearrange(with_rule, &[0, 1, 2].map(Some)).unwrap();
    assert_eq!(weights(&surface), [0.0, grass, dirt]);
    surface.rearrange(plain, &[0, 1, 2].map(Some)).unwrap();
    assert_eq!(weights(&surface), before);
}

#[test]
fn an_overlays_rule_decides_where_tracks_can_be_made() {
    let snow = Layer::from(Builtin::Snow)
        .with_soil(Soil::snow(), 0.3)
        .with_rule(Rule::default().with_aspect(0.0, 180.0));
    let material = Material::new([Builtin::Rock]).with_overlay(Overlay::new(snow));
    let mut ground = ground(Terrain::new(shaped(|at| -at.x.abs() / 8.0), material).unwrap());
    let places = [9.0, -9.0].map(|x| DVec2::X * x);
    ground
        .press_all(&places.map(|at| Contact::new(Shape::Disc, at).with_depth(0.1)))
        .unwrap();
    ground.tick().unwrap();
    let [east, west] = places.map(|at| ground.probe(at).unwrap().offset);
    assert!(east < -0.05 && west == 0.0, "{east} {west}");
}

#[test]
fn a_road_is_level_across_even_along_paved_and_cleared() {
    // Bumps of 4 m, which the smoothing's triangle of 20 m leaves nothing of.
    let bumpy =
        || shaped(|at| 0.3 * at.x + 0.1 * at.y + 0.4 * (at.y * std::f64::consts::TAU / 4.0).sin());
    let bare = snowy(ruled(bumpy(), Rule::default().with_slope(89.0, 90.0)));
    let terrain = bare
        .clone()
        .with_roads([Road::new([(0.0, -30.0), (0.0, 30.0)], 4.0).with_layer(2)])
        .unwrap();
    for (x, z) in [-1.99, -0.7, 0.0, 1.99]
        .into_iter()
        .flat_map(|x| [-7.0, 0.3, 9.0].map(|z| (x, z)))
    {
        let at = dvec2(x, z);
        assert!(
            (terrain.heightfield().height(at) - 0.1 * z).abs() < 0.01,
            "at {at}"
        );
        assert!(
            terrain.cover(at).total_depth < 0.005 && weight(&terrain, 2, at) == 1.0,
            "at {at}"
        );
    }
    for at in [dvec2(7.5, 3.0), dvec2(-20.0, 1.0)] {
        assert_eq!(
            (terrain.height(at), weight(&terrain, 2, at)),
            (bare.height(at), 0.0)
        );
    }
    // Its shoulder rises by 0.3 x 7 m over 4 m, without a step.
    let heights: Vec<_> = (0..80)
        .map(|i| terrain.heightfield().height(DVec2::X * 0.1 * f64::from(i)))
        .collect();
    assert!(
        heights
            .array_windows()
            .all(|[a, b]| (-0.001..0.09).contains(&(b - a)))
    );
    let fingerprint = |terrain: Terrain| Surface::from(terrain).fingerprint();
    assert_eq!(
        fingerprint(terrain.with_roads([]).unwrap()),
        fingerprint(bare)
    );
}

#[test]
fn a_road_on_coarse_heights_is_level_too() {
    let heights = Grid::new(3, 3, [0.0, 10.0, 40.0].repeat(3)).unwrap();
    let terrain = Terrain::new(
        Heightfield::new(heights, DVec2::splat(200.0)).unwrap(),
        Material::new([Builtin::Grass]),
    );
    let terrain = terrain
        .unwrap()
        .with_roads([Road::new([(50.0, -90.0), (50.0, 90.0)], 6.0)])
        .unwrap();
    for (x, height) in [(47.0, 25.0), (53.0, 25.0), (-50.0, 5.0), (80.0, 34.0)] {
        assert!(
            (terrain.height(DVec2::X * x) - height).abs() < 0.001,
            "at {x}"
        );
    }
}

#[test]
fn traffic_leaves_ruts_on_the_road_and_nowhere_else() {
    let road = Road::new([(-12.0, 0.0), (12.0, 0.0)], 4.0).with_clearing(0.5);
    let mut ground = ground(
        snowy(ruled(shaped(|_| 0.0), Rule::default()))
            .with_roads([road.clone()])
            .unwrap(),
    );
    let mut playback = Playback::new(&road.traffic(3), 60).unwrap();
    while playback.ticks_left() > 0 {
        playback.press(&mut [&mut ground]).unwrap();
        ground.tick().unwrap();
    }
    let is_rut = |z: &f64| ground.probe(dvec2(0.0, *z)).unwrap().offset < -0.02;
    let ruts: Vec<_> = (-60..=60)
        .map(|i| f64::from(i) / 20.0)
        .filter(is_rut)
        .collect();
    assert!(
        ruts.iter().all(|z| (0.2..2.0).contains(&z.abs())),
        "{ruts:?}"
    );
    assert!(ruts[0] < 0.0 && ruts[ruts.len() - 1] > 0.0);
}

#[test]
fn bad_rules_and_roads_are_refused_by_name() {
    let says = |outcome: Result<(), Error>, part: &str| {
        assert!(outcome.unwrap_err().to_string().contains(part), "{part}")
    };
    says(
        Rule::default().with_slope(30.0, 10.0).validate(),
        "slope is [30, 10]",
    );
    says(
        Rule::default().with_altitude(f32::NAN, 1.0).validate(),
        "altitude is [NaN, 1]",
    );
    says(
        Road::new([(1.0, 1.0); 3], 4.0).validate(),
        "not all the same",
    );
    says(
        Road::new([(0.0, 0.0); 0], 4.0).validate(),
        "path is 0 points",
    );
    let paved = Road::new([(0.0, 0.0), (1.0, 0.0)], 4.0).with_layer(3);
    says(
        ruled(shaped(hills), Rule::default())
            .with_roads([paved])
            .map(drop),
        "a road's layer is 3",
    );
}

fn level() -> Terrain {
    let rule = (Rule::default()
        .with_slope(4.0, 30.0)
        .with_altitude(-4.0, 4.0))
    .with_curvature(-2.0, 20.0)
    .with_aspect(40.0, 330.0)
    .with_noise(0.3, 5.0);
    let road = Road::new([(-20.0, -9.0), (0.0, 3.0), (18.0, -4.0)], 3.0)
        .with_layer(2)
        .with_clearing(0.7);
    snowy(ruled(shaped(hills), rule))
        .with_roads([road])
        .unwrap()
}

/// It guards against drift: a change would put other soil under saved tracks, and part peers.
#[test]
fn what_is_baked_has_the_same_bits_on_every_machine() {
    assert_eq!(
        Surface::from(level()).fingerprint(),
        2_514_621_924_949_633_272
    );
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn edits_bake_as_from_scratch_for_a_peer_a_save_and_an_undo_too(
        steps in prop::collection::vec((0..8usize, -20.0..20.0, -8.0..8.0), 5),
    ) {
        let (mut server, mut client) = (ground(level()), ground(level()));
        let mut history = History::new(&mut [&mut server], (), usize::MAX).unwrap();
        let mut is_rerouted = false;
        for (kind, x, z) in steps {
            let tools = [Tool::Raise, Tool::Stamp(-3.0), Tool::Paint(0), Tool::Paint(2), Tool::Uncover(0), Tool::Noise];
            match tools.get(kind) {
                Some(tool) => hold(&mut server, tool.clone(), dvec2(x, z)),
                None => for ground in [&mut server, &mut client] {
                    let mut roads = terrain(ground).roads().to_vec();
                    roads[0].path[kind - 6] = dvec2(x, z);
                    ground.set_surface(terrain(ground).clone().with_roads(roads).unwrap());
                    is_rerouted = true;
                },
            }
            client.apply(&Tick::from_bytes(&server.tick().unwrap().to_bytes()).unwrap()).unwrap();
            history.commit(&mut [&mut server], ()).unwrap();
        }
        let (edited, fingerprint) = (terrain(&server), server.surface().fingerprint());
        let fresh = Terrain::new(edited.sculpted().clone(), edited.material().clone()).unwrap()
            .with_blend_maps(edited.painted().to_vec()).unwrap()
            .with_roads(edited.roads().to_vec()).unwrap();
        prop_assert_eq!(Surface::from(fresh).fingerprint(), fingerprint);
        prop_assert_eq!(client.surface().fingerprint(), fingerprint);
        let roads = if is_rerouted { edited.roads().to_vec() } else { level().roads().to_vec() };
        let mut later = ground(level().with_roads(roads).unwrap());
        later.load(&server.save().unwrap()).unwrap();
        prop_assert_eq!(later.surface().fingerprint(), fingerprint);
        while history.undo(&mut [&mut server]).unwrap().is_some() {}
        prop_assert_eq!(server.surface().fingerprint(), Surface::from(level()).fingerprint());
    }
}
