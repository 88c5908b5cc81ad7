//! Grounds and random play, which `trodden-gpu`'s tests share.
#![allow(dead_code)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trodden::glam::{DVec2, Vec2, Vec3, dvec2};
use trodden::*;

/// What [`pinned_play`] must give on every machine and every executor.
pub const PINNED_HASH: u64 = 16911682740653147940;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn level(soil: Soil, depth: f32, side: f64) -> Terrain {
    let material = Material::new([Layer::from(Builtin::Sand).with_soil(soil, depth)]);
    Terrain::new(Heightfield::level(DVec2::splat(side)).unwrap(), material).unwrap()
}

pub fn ground_of(soil: Soil, depth: f32) -> Ground {
    Ground::new(level(soil, depth, 400.0), FieldSettings::default()).unwrap()
}

/// Strips of snow, sand, mud and rock along x, each a quarter of the side wide.
pub fn strips(side: f64) -> Terrain {
    let soft = |look, soil| Layer::from(look).with_soil(soil, 0.3);
    let layers = [
        soft(Builtin::Snow, Soil::snow()),
        soft(Builtin::Sand, Soil::sand()),
        soft(Builtin::Mud, Soil::mud()),
        Builtin::Rock.into(),
    ];
    let weights =
        (0..32).map(|x| std::array::from_fn(|layer| if x / 8 == layer { 255 } else { 0 }));
    let terrain = Terrain::new(
        Heightfield::level(DVec2::splat(side)).unwrap(),
        Material::new(layers),
    );
    terrain
        .unwrap()
        .with_blend_maps(vec![Grid::new(32, 1, weights.collect()).unwrap()])
        .unwrap()
}

pub fn offset(ground: &Ground, x: f64, z: f64) -> f32 {
    ground.probe(dvec2(x, z)).unwrap().offset
}

pub fn hash(ground: &mut Ground) -> u64 {
    ground.summary().unwrap().hash
}

pub fn press(ground: &mut Ground, contact: Contact) {
    ground.press(&contact).unwrap();
    ground.tick().unwrap();
}

pub fn settle(ground: &mut Ground) {
    while !ground.is_settled() {
        ground.tick().unwrap();
    }
}

pub fn play(ground: &mut Ground, script: &Script) {
    let mut playback = Playback::new(script, ground.settings().tick_rate).unwrap();
    while playback.ticks_left() > 0 {
        playback.press(&mut [ground]).unwrap();
        ground.tick().unwrap();
    }
    settle(ground);
}

pub fn shapes() -> Vec<Shape> {
    let ring = |i: u32| {
        [
            f32::from((6..12).contains(&((i % 24).abs_diff(12) + (i / 24).abs_diff(12)))),
            1.0,
        ]
    };
    let picture = Sole::from_image(
        &Grid::new(24, 24, (0..576).map(ring).collect()).unwrap(),
        None,
        false,
    );
    let wedge = [
        Vec3::new(-0.2, 0.1, 0.3),
        Vec3::new(0.2, 0.1, 0.3),
        Vec3::new(0.0, 0.0, -0.3),
    ];
    let mut shapes = vec![
        Shape::Disc,
        Shape::Box,
        Shape::Sphere,
        Shape::Capsule,
        Shape::LeftBoot,
        Shape::RightBoot,
    ];
    shapes.extend([Shape::Paw, Shape::Hoof, Shape::Wheel, Shape::soft(3.0, 1.7)]);
    shapes.extend(
        [picture, Sole::from_mesh(&wedge, &[0, 1, 2])].map(|sole| Shape::Sole(sole.unwrap())),
    );
    shapes
}

#[derive(Clone, Debug)]
pub enum Move {
    Press(Contact),
    Weather(Weather),
    Reset(DVec2, DVec2),
    Wait(u32),
}

pub fn any_contact() -> impl Strategy<Value = Contact> {
    let pair = |most: f32| (-most..most, -most..most).prop_map(Vec2::from);
    let motion = prop_oneof![Just((Vec2::ZERO, 0.0)), (pair(0.3), -40.0f32..40.0)];
    let load = (
        prop::option::of(0.0f32..2.0e5),
        prop::option::of(0.0f32..0.5),
    );
    let parts = (
        prop::sample::select(shapes()),
        pair(2.2),
        (0.005f32..0.7, 0.005f32..0.9),
        0.0f32..360.0,
        motion,
        load,
    );
    parts.prop_map(|(shape, at, size, heading, motion, load)| {
        let mut contact = Contact::new(shape, at.as_dvec2())
            .with_size(size.0, size.1)
            .with_heading(heading);
        (
            (contact.sweep, contact.turn),
            (contact.pressure, contact.depth),
        ) = (motion, load);
        contact.with_rolled(heading.into())
    })
}

pub fn any_moves() -> impl Strategy<Value = Vec<Move>> {
    let point = || (-2.0..2.0, -2.0..2.0).prop_map(DVec2::from);
    let weather = (0.0f32..0.05, 0.0f32..30.0)
        .prop_map(|(snow, wind)| Weather::default().with_snowfall(snow).with_wind(wind));
    let one = prop_oneof![
        12 => any_contact().prop_map(Move::Press),
        1 => weather.prop_map(Move::Weather),
        1 => (point(), point()).prop_map(|(a, b)| Move::Reset(a, b)),
        4 => (1u32..4).prop_map(Move::Wait),
    ];
    prop::collection::vec(one, 1..30)
}

/// Queues what a move does before its ticks.
pub fn queue(ground: &mut Ground, one: &Move) {
    match one {
        Move::Press(contact) => ground.press(contact).unwrap(),
        Move::Weather(weather) => ground.set_weather(*weather).unwrap(),
        Move::Reset(a, b) => ground.reset_area(*a, *b).unwrap(),
        Move::Wait(_) => {}
    }
}

/// Returns the ticks that it ran.
pub fn perform(ground: &mut Ground, moves: &[Move]) -> Vec<Tick> {
    let mut ticks = Vec::new();
    for one in moves.iter().chain([&Move::Wait(2)]) {
        queue(ground, one);
        if let Move::Wait(count) = one {
            ticks.extend((0..*count).map(|_| ground.tick().unwrap()));
        }
    }
    ticks
}

/// Four metres of all soils.
pub fn playground(executor: impl Executor, budget_mb: f64) -> Ground {
    let settings = FieldSettings::default().with_memory_budget_mb(budget_mb);
    let mut ground = Ground::new(strips(4.0), settings)
        .unwrap()
        .with_page_file(std::io::Cursor::new(Vec::new()));
    ground.set_executor(executor);
    ground
}

/// Every shape and every kind of track over every soil, in wind and snow.
pub fn pinned_play(ground: &mut Ground) -> u64 {
    let mut script = Script::default();
    for (i, shape) in shapes().into_iter().enumerate() {
        let at = dvec2(0.27 * i as f64 - 1.8, 1.5 - 0.5 * (i % 3) as f64);
        let contact = Contact::new(shape, at)
            .with_heading(37.0 * i as f32)
            .swept_from(at + 0.03, 35.0 * i as f32);
        script.stamps.push(
            ScriptedStamp::new(contact)
                .with_time(0.02 * i as f64)
                .with_duration(0.05),
        );
    }
    for (i, kind) in [
        TrackKind::Boots,
        TrackKind::Paws,
        TrackKind::Wheel,
        TrackKind::Sled,
        TrackKind::Ball,
    ]
    .into_iter()
    .enumerate()
    {
        let z = -0.4 * i as f64;
        script
            .tracks
            .push(Track::new(kind, [(-2.0, z), (0.0, z + 0.3), (2.0, z)]).with_speed(9.0));
    }
    ground
        .set_weather(Weather::default().with_snowfall(0.002).with_wind(8.0))
        .unwrap();
    let mut playback = Playback::new(&script, 60).unwrap();
    for _ in 0..40 {
        playback.press(&mut [ground]).unwrap();
        ground.tick().unwrap();
    }
    hash(ground)
}
