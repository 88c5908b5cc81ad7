//! Accumulation, thaw, rain and wind.

use proptest::prelude::*;
use trodden::glam::{DVec2, DVec3, dvec2};
use trodden::*;

use crate::scenarios::{ground_of, offset, seeded, smooth, strips};

fn calm() -> Weather {
    Weather::default()
}

/// A second of it, after which it is calm.
fn second(ground: &mut Ground, weather: Weather) {
    ground.set_weather(weather).unwrap();
    for _ in 0..ground.settings().tick_rate {
        ground.tick().unwrap();
    }
    ground.set_weather(calm()).unwrap();
    ground.tick().unwrap();
}

fn press(ground: &mut Ground, contact: Contact) {
    ground.press(&contact).unwrap();
    ground.tick().unwrap();
}

fn pit(x: f64, depth: f32) -> Contact {
    let board = Contact::new(Shape::Box, dvec2(x, 0.0));
    board.with_size(0.6, 0.6).with_depth(depth)
}

fn height(ground: &Ground, x: f64) -> f32 {
    ground.probe(dvec2(x, 0.0)).unwrap().position.y as f32
}

#[track_caller]
fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() < 0.003, "{found} for {expected}");
}

fn snow(depth: f32) -> Overlay {
    Overlay::new(Layer::from(Builtin::Snow).with_soil(Soil::snow(), depth))
}

/// Level from x = -8 to 8. Beyond that it rises by 1 in 2 to the west, and by 2 in 1 to the east.
fn valley(overlay: Overlay) -> Terrain {
    let rise = |i: u32| {
        (0.5 * (8.0 - i as f32))
            .max(2.0 * (i as f32 - 24.0))
            .max(0.0)
    };
    let heights = Grid::new(33, 2, (0..66).map(|i| rise(i % 33)).collect()).unwrap();
    let field = Heightfield::new(heights, DVec2::splat(32.0)).unwrap();
    Terrain::new(field, Material::new([Builtin::Rock]).with_overlay(overlay)).unwrap()
}

fn ground_on(terrain: Terrain) -> Ground {
    Ground::new(terrain, FieldSettings::default()).unwrap()
}

#[test]
fn bare_ground_deepens_within_its_slope_and_outside_shelter_and_then_takes_prints() {
    let shelter = Shelter::new(dvec2(4.0, 0.0), 6.0, 2.0).with_heading(90.0);
    let terrain = valley(snow(0.0).with_max_slope(40.0));
    let mut ground = ground_on(terrain.with_shelters([shelter]).unwrap());
    press(&mut ground, pit(0.0, 0.1));
    assert_eq!(height(&ground, 0.0), 0.0);
    second(&mut ground, calm().with_accumulation(0.3));
    for (x, expected) in [
        (0.0, 0.3),
        (4.0, 0.0),
        (5.5, 0.3),
        (-12.0, 2.3),
        (12.0, 8.0),
    ] {
        assert_near(height(&ground, x), expected);
    }
    press(&mut ground, pit(0.0, 0.2));
    let hit = ground.raycast(DVec3::new(-2.0, 5.0, 0.0), DVec3::NEG_Y, 9.0);
    assert_near(hit.unwrap().position.y as f32, 0.3);
    assert_near(height(&ground, 0.0), 0.1);
    ground.reset_season().unwrap();
    ground.tick().unwrap();
    assert_eq!(height(&ground, -2.0), 0.0);
}

#[test]
fn fresh_snow_buries_a_print_unless_it_is_sheltered() {
    let shelter = Shelter::new(dvec2(4.0, 0.0), 2.0, 2.0);
    let mut ground = ground_on(valley(snow(0.25)).with_shelters([shelter]).unwrap());
    press(&mut ground, pit(0.0, 0.14));
    press(&mut ground, pit(4.0, 0.14));
    second(&mut ground, calm().with_accumulation(0.1));
    assert_near(offset(&ground, 0.0, 0.0), -0.07);
    second(&mut ground, calm().with_accumulation(0.11));
    assert_eq!(offset(&ground, 0.0, 0.0), 0.0);
    assert_near(height(&ground, 4.0), 0.11);
    let is_known = |x| ground.probe(dvec2(x, 0.0)).unwrap().last_pass().is_some();
    assert_eq!([0.0, 4.0].map(is_known), [false, true]);
}

#[test]
fn sunny_slopes_thaw_first_and_packed_tracks_last_and_what_comes_back_is_wet() {
    let mut ground = ground_on(valley(snow(0.25)));
    press(&mut ground, pit(0.0, 0.2));
    // The western slope looks east.
    let thaw = calm().with_thaw(0.1).with_sun_heading(90.0);
    second(&mut ground, thaw);
    assert_near(height(&ground, 3.0), 0.15);
    assert_near(height(&ground, 12.0), 8.15);
    let sine = 0.5f32.atan().sin();
    assert_near(height(&ground, -12.0), 2.25 - 0.1 * (1.0 + 2.0 * sine));
    assert!(height(&ground, 0.0) < 0.051, "no track grows");

    second(&mut ground, thaw.with_thaw(0.16));
    assert_eq!(height(&ground, 3.0), 0.0);
    assert!(height(&ground, 0.0) > 0.02);
    let shown = |x| ground.shares_near(DVec3::X * x).unwrap().strongest();
    assert_eq!([shown(0.0), shown(3.0)], [1, 0]);
    assert_eq!(ground.probe(dvec2(3.0, 0.0)).unwrap().wetness, 1.0);
    second(&mut ground, thaw);
    assert_eq!(height(&ground, 0.0), 0.0);
}

#[test]
fn rain_stands_level_in_a_pit_up_to_its_brim_and_drying_takes_it_away() {
    let mut ground = ground_of(smooth(Soil::snow()), 0.3);
    press(&mut ground, pit(0.0, 0.1));
    press(&mut ground, pit(0.5, 0.085));
    let water = |ground: &Ground, x| ground.probe(dvec2(x, 0.0)).unwrap().water;
    second(&mut ground, calm().with_rain(0.03));
    assert_near(water(&ground, 0.0), 0.03);
    assert_near(water(&ground, 0.5), 0.015);
    second(&mut ground, calm().with_rain(5.0));
    assert_near(water(&ground, 0.0), 0.096);
    assert_eq!(water(&ground, 3.0), 0.0);
    second(&mut ground, calm().with_drying(0.05));
    assert_near(water(&ground, 0.0), 0.05);
    second(&mut ground, calm().with_drying(0.08));
    let dry = ground.probe(DVec2::ZERO).unwrap();
    assert_eq!((dry.water, dry.wetness), (0.0, 0.0));
}

#[test]
fn rain_turns_dirt_to_mud_until_it_has_dried() {
    let sinkage = |ground: &mut Ground, x| {
        let board = Contact::new(Shape::Box, dvec2(x, 0.0)).with_size(0.3, 0.3);
        press(ground, board.with_pressure(15_000.0));
        -offset(ground, x, 0.0)
    };
    let mut ground = ground_of(Soil::dirt(), 0.3);
    let dry = sinkage(&mut ground, 0.0);
    assert_near(dry, Soil::dirt().sinkage(15_000.0, 0.3));
    second(&mut ground, calm().with_rain(0.01));
    assert_near(
        sinkage(&mut ground, 2.0),
        Soil::mud().sinkage(15_000.0, 0.3),
    );
    second(&mut ground, calm().with_drying(0.04));
    assert_eq!(sinkage(&mut ground, 4.0), dry);
}

#[test]
fn wind_fills_only_loose_dry_soil_and_from_the_windward_side() {
    // At 70 m/s it fills by 2.45 cm a second.
    let gale = calm().with_wind(70.0).with_wind_heading(90.0);
    let mut ground = ground_on(strips(16.0));
    press(&mut ground, pit(-6.0, 0.1));
    press(&mut ground, pit(2.0, 0.1));
    while !ground.is_settled() {
        ground.tick().unwrap();
    }
    let sides = |ground: &Ground| [-6.24, -5.76].map(|x| offset(ground, x, 0.0));
    let (mud, before) = (offset(&ground, 2.0, 0.0), sides(&ground));
    second(&mut ground, gale);
    assert_eq!(offset(&ground, 2.0, 0.0), mud);
    assert_near(offset(&ground, -6.0, 0.0), -0.0755);
    let [windward, lee] = sides(&ground);
    assert!(
        windward - before[0] > lee - before[1] + 0.02,
        "{before:?} {windward} {lee}"
    );

    second(&mut ground, calm().with_rain(0.01));
    second(&mut ground, gale);
    assert_near(offset(&ground, -6.0, 0.0), -0.0755);
}

#[test]
fn bad_rates_and_those_that_rule_1_lacks_are_refused_by_name() {
    let mut ground = ground_of(Soil::snow(), 0.2);
    for (name, weather) in [
        ("accumulation", calm().with_accumulation(-1.0)),
        ("thaw", calm().with_thaw(f32::NAN)),
        ("rain", calm().with_rain(11.0)),
        ("drying", calm().with_drying(f32::INFINITY)),
        ("wind_heading", calm().with_wind_heading(f32::NAN)),
    ] {
        assert!(
            ground
                .set_weather(weather)
                .unwrap_err()
                .to_string()
                .starts_with(name)
        );
    }
    let mut old = Ground::new(strips(8.0), FieldSettings::default().with_rule(1)).unwrap();
    let message = old
        .set_weather(calm().with_rain(0.1))
        .unwrap_err()
        .to_string();
    assert_eq!(message, "rain is 0.1, expected 0 under rule 1");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn level_snow_is_what_has_fallen_less_what_there_was_to_thaw_at_any_tick_rate(
        start in 0.0f32..0.5,
        seconds in prop::collection::vec(-0.4f32..0.4, 1..12),
        tick_rate in prop::sample::select(&[10, 60, 1000][..]),
    ) {
        let settings = FieldSettings::default().with_tick_rate(tick_rate);
        let (mut ground, mut depth) = (Ground::new(valley(snow(start)), settings)?, start);
        for rate in seconds {
            second(&mut ground, calm().with_accumulation(rate.max(0.0)).with_thaw((-rate).max(0.0)));
            depth = (depth + rate).max(0.0);
            prop_assert!((height(&ground, 0.0) - depth.min(2.0)).abs() < 1.0e-4);
        }
    }
}

#[test]
fn what_stands_in_snowfall_presses_again_for_each_millimetre() {
    let mut ground = ground_of(smooth(Soil::snow()), 0.3);
    ground.set_weather(calm().with_snowfall(0.01)).unwrap();
    let at = DVec2::splat(ground.tile_size() / 2.0);
    let crate_ = Contact::new(Shape::Box, at)
        .with_size(0.2, 0.2)
        .with_depth(0.1);
    press(&mut ground, crate_.clone());
    let first = ground.revision();
    for _ in 0..120 {
        press(&mut ground, crate_.clone());
        assert!((-0.1005..-0.0985).contains(&offset(&ground, at.x, at.y)));
    }
    // Two centimetres have fallen, and the walls have toppled once.
    assert!((19..=22).contains(&(ground.revision() - first)));
}
