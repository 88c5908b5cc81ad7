//! The shapes that walkers and wheels leave, with the built-in soils and the default cells.

use trodden::glam::{DVec2, IVec2, UVec2, dvec2, ivec2};
use trodden::*;

use crate::scenarios::*;

/// The offsets of the cells, without the spline between them, by their x and z.
fn cells(ground: &mut Ground) -> impl Fn(IVec2) -> f32 + use<> {
    let tiles = ground.tiles().into_iter();
    let tiles: std::collections::HashMap<_, _> = tiles
        .map(|tile| (tile, crate::scenarios::cells_of(ground, tile)))
        .collect();
    move |cell| {
        let index = ((cell.y & 31) * 32 + (cell.x & 31)) as usize;
        tiles
            .get(&(cell >> 5i32))
            .map_or(0.0, |tile| f32::from(tile[index].offset()) / 16384.0)
    }
}

fn between(min: IVec2, max: IVec2) -> impl Iterator<Item = IVec2> {
    (min.y..max.y).flat_map(move |z| (min.x..max.x).map(move |x| ivec2(x, z)))
}

fn after(soil: Soil, depth: f32, tracks: impl IntoIterator<Item = Track>) -> Ground {
    let mut ground = ground_of(soil, depth);
    play(
        &mut ground,
        &tracks
            .into_iter()
            .fold(Script::default(), Script::with_track),
    );
    ground
}

fn walk() -> Track {
    Track::new(TrackKind::Boots, [(0.0, 0.0), (0.0, 14.0)])
}

/// The deepest point across a walk along z, every centimetre.
fn profile(ground: &Ground) -> Vec<f32> {
    let deepest = |z: f64| {
        (-25..=25)
            .map(|x| -offset(ground, 0.01 * f64::from(x), z))
            .fold(0.0, f32::max)
    };
    (0..1300).map(|z| deepest(0.01 * f64::from(z))).collect()
}

#[test]
fn trampled_snow_has_few_thin_walls_and_no_grain() {
    // Along z, and along a diagonal.
    for along in [DVec2::Y, dvec2(1.0, 1.0).normalize()] {
        let walker = |i: u8| {
            let aside = |by: f64| along.perp() * 1.8 * ((f64::from(i) * by).fract() - 0.5);
            let path = [
                aside(0.618_034) - 8.0 * along,
                aside(0.754_878) + 8.0 * along,
            ];
            Track::new(TrackKind::Boots, path).with_start(0.3 * f64::from(i))
        };
        let cell = cells(&mut after(Soil::snow(), 0.25, (0..24).map(walker)));
        let is_in_lane = |at: &IVec2| {
            at.as_dvec2().dot(along.perp()).abs() < 50.0 && at.as_dvec2().dot(along).abs() < 300.0
        };
        let lane: Vec<_> = between(IVec2::splat(-300), IVec2::splat(300))
            .filter(is_in_lane)
            .collect();
        let is_thin = |at: &&IVec2| {
            let ways = [
                ivec2(3, 0),
                ivec2(0, 3),
                ivec2(2, 2),
                ivec2(2, -2),
                ivec2(3, 3),
                ivec2(3, -3),
            ];
            ways.iter()
                .any(|&by| cell(**at) - cell(**at + by).max(cell(**at - by)) >= 0.08)
        };
        let trodden = lane.iter().filter(|&&at| cell(at) < -0.02).count() as f32 * 0.0004;
        let thin = lane.iter().filter(is_thin).count() as f32 / trodden;
        println!("{thin} thin cells in each of {trodden} square metres");
        assert!(trodden > 12.0 && thin <= 30.0);

        // A checkerboard would make neighbours differ more than the cells beyond them.
        let change = |by: IVec2| {
            lane.iter()
                .map(|&at| (cell(at) - cell(at + by)).abs())
                .sum::<f32>()
        };
        assert!(change(IVec2::X) < 0.7 * change(2 * IVec2::X));
        if along.x > 0.0 {
            assert_within(change(IVec2::X), change(IVec2::Y), 0.1);
        }
    }
}

#[test]
fn deep_snow_is_waded_and_in_thin_snow_the_prints_stay_apart() {
    let share_below = |depth: f32, cut: f32| {
        let profile = profile(&after(Soil::snow(), depth, [walk()]));
        profile.iter().filter(|&&deepest| deepest >= cut).count() as f32 / 1300.0
    };
    assert!(share_below(0.7, 0.1) > 0.98);
    assert!(
        (0.45..0.85).contains(&share_below(0.08, 0.005)),
        "{}",
        share_below(0.08, 0.005)
    );
}

#[test]
fn prints_differ_and_have_scuffs_and_no_collar() {
    let boot = |z: f64| Contact::new(Shape::RightBoot, dvec2(0.0, z)).with_mass(80.0);
    let mut ground = ground_of(Soil::snow(), 0.25);
    let mut prints = Vec::new();
    for z in [0.0, 2.0, 4.0, 6.0] {
        let mut contacts = ground.heel_strike(&boot(z), None);
        contacts.extend(ground.toe_off(&boot(z)).into_iter().chain([boot(z)]));
        ground.press_all(&contacts).unwrap();
        ground.tick().unwrap();
        settle(&mut ground);
        let [min, max] = [-0.5, 0.5].map(|side| dvec2(side, z + side));
        let print = ground
            .height_patch(min, max, UVec2::splat(51))
            .unwrap()
            .samples()
            .to_vec();
        let [toe, heel] = [-0.25, 0.23].map(|along| offset(&ground, 0.0, z + along));
        assert!(toe < -0.02 && heel < -0.01, "{toe} {heel}");
        let is_raised = |step: &u8| {
            let way = DVec2::from_angle(f64::from(*step) * std::f64::consts::TAU / 36.0);
            (8..50).any(|out| {
                offset(
                    &ground,
                    0.01 * f64::from(out) * way.x,
                    z + 0.01 * f64::from(out) * way.y,
                ) > 0.01
            })
        };
        assert!((0..36).filter(is_raised).count() < 18);
        prints.push(print);
    }
    for pair in prints.windows(2) {
        let differing = pair[0]
            .iter()
            .zip(&pair[1])
            .filter(|(a, b)| (*a - *b).abs() > 0.02);
        assert!(differing.count() > 20);
    }
}

#[test]
fn the_floor_of_a_print_is_as_deep_as_under_rule_1() {
    for (soil, depth) in [
        (Soil::snow(), 0.08),
        (Soil::snow(), 0.25),
        (Soil::snow(), 0.7),
        (Soil::sand(), 0.15),
        (Soil::mud(), 0.15),
    ] {
        let [old, new] = [1, 2].map(|rule| {
            let settings = FieldSettings::default().with_rule(rule);
            let mut ground = Ground::new(level(soil.clone(), depth, 40.0), settings).unwrap();
            play(&mut ground, &Script::default().with_track(walk()));
            let profile = profile(&ground);
            let floors = profile[35..]
                .chunks_exact(70)
                .map(|step| step.iter().copied().fold(0.0, f32::max));
            floors.sum::<f32>() / 18.0
        });
        println!("floor in {depth} m of {}: {old} {new}", soil.name());
        assert_within(new, old, 0.06);
    }
}

#[test]
fn the_rim_of_a_rut_varies_by_a_quarter_of_its_height() {
    for (soil, depth) in [
        (Soil::snow(), 0.25),
        (Soil::snow(), 0.7),
        (Soil::sand(), 0.15),
        (Soil::mud(), 0.15),
    ] {
        let name = soil.name().to_owned();
        let ground = after(
            soil,
            depth,
            [Track::new(TrackKind::Wheel, [(0.0, 0.0), (0.0, 12.0)])],
        );
        let crest = |z: u16| {
            (0..60)
                .map(|x| offset(&ground, 0.01 * f64::from(x), 0.02 * f64::from(z)))
                .fold(0.0, f32::max)
        };
        let crests: Vec<_> = (50..550).map(crest).collect();
        let mean = crests.iter().sum::<f32>() / 500.0;
        let deviation = (crests
            .iter()
            .map(|crest| (crest - mean).powi(2))
            .sum::<f32>()
            / 500.0)
            .sqrt();
        println!(
            "{depth} m of {name}: {mean} m, varying by {}",
            deviation / mean
        );
        assert!(mean > 0.01 && deviation > 0.25 * mean);
    }
}

#[test]
fn mud_is_lower_and_rounder_than_under_rule_1() {
    let [old, new] = [1, 2].map(|rule| {
        let mut ground = Ground::new(
            level(Soil::mud(), 0.15, 40.0),
            FieldSettings::default().with_rule(rule),
        )
        .unwrap();
        play(&mut ground, &Script::default().with_track(walk()));
        let (cell, all) = (cells(&mut ground), || {
            between(ivec2(-30, 0), ivec2(30, 600))
        });
        let bend = |at: IVec2| {
            (2.0 * cell(at) - cell(at + IVec2::X) - cell(at - IVec2::X))
                .max(0.0)
                .powi(4)
        };
        (
            all().map(&cell).fold(0.0, f32::max),
            all().map(bend).sum::<f32>().powf(0.25),
        )
    });
    assert!(new.0 < old.0 && new.1 < 0.7 * old.1, "{old:?} {new:?}");
}

#[test]
fn loose_soil_runs_downhill_and_untouched_soil_stays() {
    // It falls by 20 degrees towards +x.
    let heights = Grid::new(2, 2, [3.64, -3.64].repeat(2)).unwrap();
    let slope = Heightfield::new(heights, DVec2::splat(20.0)).unwrap();
    let terrain = Terrain::new(slope, level(Soil::sand(), 0.3, 20.0).material().clone());
    let mut ground = Ground::new(terrain.unwrap(), FieldSettings::default()).unwrap();
    press(&mut ground, Contact::heap(DVec2::ZERO, 0.03));
    settle(&mut ground);
    let foot = |way: f64| {
        (1..200)
            .map(|x| 0.01 * f64::from(x))
            .find(|x| offset(&ground, way * x, 0.0) < 0.002)
            .unwrap()
    };
    assert!(foot(1.0) > 1.3 * foot(-1.0), "{} {}", foot(1.0), foot(-1.0));
    // Its lower face lies at the angle of repose, from the horizontal.
    let height = |x: f64| ground.probe(dvec2(x, 0.0)).unwrap().position.y;
    let face = ((height(0.1) - height(0.4)) / 0.3).atan().to_degrees();
    assert!((face - 34.0).abs() < 3.0, "{face}");
    assert_eq!(
        [offset(&ground, -0.7, 0.0), offset(&ground, 0.0, 0.8)],
        [0.0; 2]
    );
}

#[test]
fn a_pit_slumps_alike_at_any_tick_rate() {
    let [slow, usual, fast] = [10, 60, 1000].map(|rate| {
        let settings = FieldSettings::default().with_tick_rate(rate);
        let mut ground = Ground::new(level(Soil::sand(), 0.5, 64.0), settings).unwrap();
        press(
            &mut ground,
            Contact::new(Shape::Disc, DVec2::ZERO)
                .with_size(0.4, 0.4)
                .with_depth(0.5),
        );
        (1..rate).for_each(|_| _ = ground.tick().unwrap());
        offset(&ground, 0.0, 0.0)
    });
    assert!(usual > -0.3);
    assert_within(slow, usual, 0.07);
    assert_within(fast, usual, 0.07);
}

#[test]
fn a_rut_and_its_rims_are_alike_at_any_speed_and_tick_rate() {
    for (soil, kind) in [
        (Soil::sand(), TrackKind::Sled),
        (Soil::sand(), TrackKind::Wheel),
        (Soil::snow(), TrackKind::Wheel),
        (Soil::mud(), TrackKind::Wheel),
    ] {
        let [usual, others @ ..] =
            [(3.0, 60), (0.2, 60), (1.0, 1000), (12.0, 10)].map(|(speed, rate)| {
                let mut ground = Ground::new(
                    level(soil.clone(), 0.15, 64.0),
                    FieldSettings::default().with_tick_rate(rate),
                )
                .unwrap();
                play(
                    &mut ground,
                    &Script::default()
                        .with_track(Track::new(kind, [(0.0, -4.0), (0.0, 4.0)]).with_speed(speed)),
                );
                let (cell, middle) = (cells(&mut ground), || {
                    between(ivec2(-40, -120), ivec2(40, 120))
                });
                [
                    middle().map(|at| cell(at).min(0.0)).sum::<f32>(),
                    middle().map(|at| cell(at).max(0.0)).sum(),
                ]
            });
        println!("{kind:?} in {}: {usual:?} {others:?}", soil.name());
        for other in others {
            assert_within(other[0], usual[0], 0.1);
            assert_within(other[1], usual[1], 0.1);
        }
    }
}

#[test]
fn thinning_or_uncovering_soil_leaves_no_pits_in_the_hard_ground() {
    let mut ground = ground_of(Soil::mud(), 0.3);
    press(
        &mut ground,
        Contact::new(Shape::Disc, DVec2::ZERO).with_depth(0.25),
    );
    let heights = |ground: &Ground| {
        let patch = ground
            .height_patch(DVec2::splat(-0.5), DVec2::splat(0.5), UVec2::splat(51))
            .unwrap();
        (patch.samples().iter()).fold((9.0f32, -9.0f32), |(low, high), &height| {
            (low.min(height), high.max(height))
        })
    };
    let (before, material) = (heights(&ground), ground.surface().material().clone());
    ground.set_surface(level(Soil::mud(), 0.1, 400.0));
    assert_eq!(heights(&ground).0, 0.0);
    ground.set_material(Material::new([Builtin::Rock])).unwrap();
    assert_eq!(heights(&ground), (0.0, 0.0));
    ground.set_material(material).unwrap();
    assert_eq!(heights(&ground), before);
}
