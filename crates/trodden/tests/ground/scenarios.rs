//! Grounds and random play, which `trodden-gpu`'s tests share.
#![allow(dead_code)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trodden::glam::{DVec2, Vec2, Vec3, dvec2};
use trodden::*;

/// What [`pinned_play`] must give on every machine and every executor.
pub const PINNED_HASH: u64 = 5538302383538171821;
/// The same under rule 1, as Trodden 0.1.0 gave it.
pub const RULE_1_HASH: u64 = 16911682740653147940;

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

/// The soil with walls that neither tear nor spread, so that a print has its shape's own outline.
pub fn smooth(mut soil: Soil) -> Soil {
    (soil.crumble, soil.smear) = (0.0, 0.0);
    soil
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

/// A level square of snow, 4 m wide.
pub fn deck(mapping: TrackMapping) -> Ground {
    let corners = [(-2.0, -2.0), (-2.0, 2.0), (2.0, 2.0), (2.0, -2.0)].map(Vec2::from);
    let mesh = Mesh::new(
        corners.map(|at| Vec3::new(at.x, 0.0, at.y)).to_vec(),
        vec![[0, 1, 2], [0, 2, 3]],
    );
    let mesh = mesh
        .unwrap()
        .with_uvs(corners.map(|at| at.perp() / 4.0 + 0.5).to_vec())
        .unwrap();
    let material = Material::new([Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2)]);
    Ground::new(
        MeshSurface::new(&mesh, material, mapping).unwrap(),
        FieldSettings::default(),
    )
    .unwrap()
}

pub fn offset(ground: &Ground, x: f64, z: f64) -> f32 {
    ground.probe(dvec2(x, z)).unwrap().offset
}

/// A tile's cells, caught up with the weather.
pub fn cells_of(ground: &mut Ground, tile: glam::IVec2) -> Vec<internal::reader::Cell> {
    let now = internal::reader::weathering(ground);
    let stored = internal::reader::stored_tile(ground, tile);
    let (cells, exposed) = stored.unwrap().unwrap();
    (0..cells.len())
        .map(|i| exposed.weathered(cells[i], i, now))
        .collect()
}

/// Every cell's offset, in cubic metres.
pub fn volume_of_cells(ground: &mut Ground) -> f64 {
    ground.synchronize();
    let mut units = 0;
    for tile in ground.tiles() {
        units += cells_of(ground, tile)
            .iter()
            .map(|cell| i64::from(cell.offset()))
            .sum::<i64>();
    }
    units as f64 * ground.settings().cell_size.powi(2) / 16384.0
}

#[track_caller]
pub fn assert_within(found: f32, expected: f32, share: f32) {
    assert!(
        (found / expected - 1.0).abs() <= share,
        "{found} is not within {share} of {expected}"
    );
}

pub fn hash(ground: &mut Ground) -> u64 {
    ground.summary().unwrap().hash
}

pub fn press(ground: &mut Ground, contact: Contact) {
    ground.press(&contact).unwrap();
    ground.tick().unwrap();
}

/// All of its state, as bytes that do not depend on which blank tiles it happens to hold.
pub fn state(ground: &mut Ground) -> Vec<u8> {
    let mut copy = Ground::new(ground.surface().clone(), ground.settings()).unwrap();
    copy.load(&ground.save().unwrap()).unwrap();
    copy.save().unwrap()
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

pub fn any_press() -> impl Strategy<Value = Contact> {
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

/// Half are plain presses. The others have what rule 2 adds.
pub fn any_contact() -> impl Strategy<Value = Contact> {
    (any_press(), 0..14, 0.0f32..1.0).prop_map(|(mut contact, kind, amount)| {
        match kind {
            _ if matches!(contact.shape, Shape::Soft { .. }) => {}
            0 => contact.action = Action::Scoop,
            1 => contact.action = Action::heap(0.06 * amount),
            2 => contact.action = Action::Blast,
            3 => contact.action = Action::Melt,
            4 => contact.action = Action::Plough,
            5 => (contact.shape, contact.spin) = (Shape::Wheel, amount - 0.3),
            6 => contact.depth = Some(-0.1 * amount),
            _ => {}
        }
        contact
    })
}

pub fn any_moves() -> impl Strategy<Value = Vec<Move>> {
    moves_of(any_contact())
}

pub fn moves_of(contacts: impl Strategy<Value = Contact>) -> impl Strategy<Value = Vec<Move>> {
    let point = || (-2.0..2.0, -2.0..2.0).prop_map(DVec2::from);
    let rate = || prop_oneof![Just(0.0f32), -1.5f32..1.5];
    let weather =
        (0.0f32..0.05, 0.0f32..30.0, rate(), rate()).prop_map(|(fill, wind, snow, rain)| {
            let weather = Weather::default().with_snowfall(fill).with_wind(wind);
            (weather
                .with_accumulation(snow.max(0.0))
                .with_thaw((-snow).max(0.0)))
            .with_rain(rain.max(0.0))
            .with_drying((-rain).max(0.0))
        });
    let one = prop_oneof![
        12 => contacts.prop_map(Move::Press),
        1 => weather.prop_map(Move::Weather),
        1 => (point(), point()).prop_map(|(a, b)| Move::Reset(a, b)),
        4 => (1u32..4).prop_map(Move::Wait),
    ];
    prop::collection::vec(one, 1..30)
}

/// Queues what a move does before its ticks.
pub fn queue(ground: &mut Ground, one: &Move) {
    match one {
        Move::Press(contact) => {
            let is_soft = ground.probe(contact.at).is_some_and(|at| at.soil.is_some());
            if is_soft || !matches!(contact.action, Action::Heap { .. }) {
                ground.press(contact).unwrap();
            }
        }
        Move::Weather(weather) if ground.settings().rule == 1 => {
            let older = Weather::default().with_snowfall(weather.snowfall);
            ground.set_weather(older.with_wind(weather.wind)).unwrap();
        }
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
    ground_on(
        strips(4.0),
        FieldSettings::default().with_memory_budget_mb(budget_mb),
        executor,
    )
}

pub fn ground_on(
    surface: impl Into<Surface>,
    settings: FieldSettings,
    executor: impl Executor,
) -> Ground {
    let mut ground = Ground::new(surface, settings)
        .unwrap()
        .with_page_file(std::io::Cursor::new(Vec::new()));
    ground.set_executor(executor);
    ground
}

/// The playground's soils on rough hills, with any cells and tick rate.
pub fn any_setting() -> impl Strategy<Value = (Terrain, FieldSettings)> {
    let hills = prop::collection::vec(0.0f32..0.7, 25).prop_map(|heights| {
        let (level, heights) = (strips(4.0), Grid::new(5, 5, heights).unwrap());
        let terrain = Terrain::new(
            Heightfield::new(heights, DVec2::splat(4.0)).unwrap(),
            level.material().clone(),
        );
        terrain
            .unwrap()
            .with_blend_maps(level.blend_maps().into())
            .unwrap()
    });
    let cells = prop::sample::select(vec![0.02, 0.02, 0.035, 0.08]);
    let rates = prop::sample::select(vec![10, 25, 60, 60, 100, 1000]);
    let settings = (cells, rates).prop_map(|(cell, rate)| {
        FieldSettings::default()
            .with_cell_size(cell)
            .with_tick_rate(rate)
    });
    (hills, settings)
}

/// Every shape, action and kind of track over every soil, in wind and snow.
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
    if ground.settings().rule > 1 {
        let earthworks = [
            Contact::scoop(dvec2(-0.5, 1.0), 0.5, 0.1),
            Contact::heap(dvec2(-1.0, -0.6), 0.05),
            Contact::blast(dvec2(0.1, 0.4), 0.6, 0.2),
            Contact::melt(dvec2(-1.0, 1.6), 0.7, 0.1),
        ];
        script
            .stamps
            .extend(earthworks.map(|contact| ScriptedStamp::new(contact).with_time(0.1)));
        let across = |kind, z| Track::new(kind, [(-1.8, z), (1.8, z)]).with_speed(6.0);
        script.tracks.push(
            across(TrackKind::Plough, 0.9)
                .with_width(0.5)
                .with_angle(20.0),
        );
        script
            .tracks
            .push(across(TrackKind::Wheel, -1.8).with_slip(0.6));
    }
    let weather = Weather::default().with_snowfall(0.002).with_wind(8.0);
    ground.set_weather(weather).unwrap();
    if ground.settings().rule > 1 {
        script = script.with_weather(0.2, weather.with_accumulation(0.1));
        script = script.with_weather(0.4, weather.with_thaw(0.1).with_rain(0.01));
    }
    let mut playback = Playback::new(&script, 60).unwrap();
    for _ in 0..40 {
        playback.press(&mut [ground]).unwrap();
        ground.tick().unwrap();
    }
    hash(ground)
}
