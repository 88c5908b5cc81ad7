//! What a game written against Trodden 0.1.0 (commit 944c002) relies on in `trodden`, `trodden-io` and
//! `trodden-gpu`. It must keep compiling, unchanged, and succeed.
//!
//! Stored bytes must give their old hashes. New ticks may follow
//! a newer rule, so there the peers must only agree with each other.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use trodden::edit::{Brush, History, Stroke, Tool};
use trodden::glam::{DAffine3, DVec2, DVec3, UVec2, Vec2, Vec3, dvec2, dvec3, vec3};
use trodden::{
    Bearing, BlendMode, Builtin, Cliff, Contact, CpuExecutor, Error, FieldSettings, Finish, Grid,
    Ground, Heightfield, Layer, Look, Material, Mesh, MeshSurface, Overlay, Playback, Probe,
    SaveInfo, Script, ScriptedStamp, Shape, Soil, Sole, Summary, Terrain, Tick, Track, TrackKind,
    TrackMapping, Usage, Weather,
};
use trodden_gpu::{Gpu, GpuExecutor};
use trodden_io::{
    Demo, Document, ExportOptions, FileKind, InspectOptions, LoadOptions, NewOptions, PageFile,
    Preset, Product, Scene, export, inspect, load_tracks, new_scene, save_tracks, write_atomically,
};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

// Under rule 1.
const GAME_HASH: u64 = 0x5d4bad9e78a2814f;
const SCRIPT_HASH: u64 = 0xcfea0fe1b19055db;
const MESH_HASH: u64 = 0xd42abe35c05aded7;
const SCENE_HASH: u64 = 0x9eb19b3dfe371455;
const OLD_SAVE_HASH: u64 = 0x62bfbda740a8e919;
const OLD_TICK_HASH: u64 = 0x12c9a2be7103a5ca;
/// A save and the tick after it, as 0.1.0 wrote them: a player's save, and a replay.
const OLD_SAVE: &str = "
    54524f4444454e1a0100010000001e0000009a9999999999a93f0f1e4190aed97488010000000000000001000000
    0000000034b700000000000002b70000000000000000000000000000000000000000000000000000000000000000
    0000000000000000000000000000000000000100000000000000000000001c000000010000000100000000000000
    00000000f8000000edcda16b02611cc6f15f59dadcc27b1b780c6e183636500c9b6ccc0d1c2b86db309c6c0cc382
    8ac1a016b3418349bda62208a228a74131c9ab4104af194c220a36c1a06f30095a04e17d05ff00bfe9814f78008e
    1d9eaadaeebadf7bf04c2e7f46df1b68e661bb391e4256de182c8e4e59cc9f3f881a49eb6d7032d1325cd6fdad2c
    0870f8cbff13bba7f8796ce85b9000446f9a1a9b22e5e52babb461100836981c15cac5ffc976be5e96e8fb5c3e5b
    c344801bceae6a06b40f51fb4da727c07d4c17f30cede889af77ae31d81fcd931360e489b4c3850bc0b6844f6139
    48e9e46daab57c7124805dd5ed0a38951e82bd45955f38b6db1a62000000ed50410ec030081270fdff9387cd4e8b
    1e96ec580ea6298868c4c15f00e012444f53202db1a2ed2652b6804ad2f1a9a540469974ed5a97a720390a760ca0
    0f88e6f5b670d190dfbf698156cf468dafd5a8697f3a799462c8b7af3bd24fbc834fb80111000000edc001010000
    008220ffaf6e4850c0ab0129000000ed8d210e00000802f9ff2b78aacdcdc2d4e00c5cd0700c00f30852da3cbbf2
    f2e6be37409990d69c13cd1f244d645b6f00";
const OLD_TICK: &str = "
    010001000000000000000200000000000000000000a0400100000000000000000d0000000d000000010000001400
    0000140000000400000090016004000038ff000000000000b17dffff0000276599f09f5f6f1b";

fn main() -> Outcome {
    let folder = std::env::temp_dir().join(format!("trodden-core-v1-{}", std::process::id()));
    std::fs::create_dir_all(&folder)?;
    let outcome = soils_and_queries()
        .and_then(|()| game_and_replicas())
        .and_then(|()| old_bytes())
        .and_then(|()| scripts_and_meshes())
        .and_then(|()| edits())
        .and_then(|()| files(&folder));
    std::fs::remove_dir_all(&folder)?;
    outcome.inspect(|()| println!("core_v1 passes"))
}

#[track_caller]
fn near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
fn pinned(name: &str, ground: &mut Ground, expected: u64) -> Outcome {
    let hash = ground.summary()?.hash;
    println!("{name} {hash:#018x}");
    static FIRST_SEEN: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());
    let stored = [OLD_SAVE_HASH, OLD_TICK_HASH].contains(&expected);
    let mut seen = FIRST_SEEN.lock().expect("there is one thread");
    let wanted = *seen
        .entry(expected)
        .or_insert(if stored { expected } else { hash });
    assert_eq!(hash, wanted, "{name} differs");
    Ok(())
}

fn level(soil: Soil, settings: FieldSettings) -> Outcome<Ground> {
    let material = Material::new([Layer::from(Builtin::Snow).with_soil(soil, 0.3)]);
    Ok(Ground::new(
        Terrain::new(Heightfield::level(DVec2::splat(100.0))?, material)?,
        settings,
    )?)
}

fn offset(ground: &Ground, x: f64, z: f64) -> f32 {
    ground
        .probe(dvec2(x, z))
        .expect("it is on the ground")
        .offset
}

fn soils_and_queries() -> Outcome {
    let mut slush = Soil::snow().with_name("slush");
    (slush.repose, slush.packed_share, slush.max_rim) = (50.0, 0.5, 0.2);
    slush.validate()?;
    assert_eq!(Soil::named("mud"), Some(Soil::mud()));
    near(Soil::snow().sinkage(10_000.0, 0.5), 0.1512, 0.001);
    near(
        Soil::sand().pressure(Soil::sand().sinkage(5.0e4, 0.3), 0.3),
        5.0e4,
        5.0,
    );

    let mut ground = level(Soil::snow(), FieldSettings::default())?;
    let block = Contact::new(Shape::Box, DVec2::ZERO)
        .with_size(0.5, 0.5)
        .with_pressure(10_000.0);
    near(block.area(), 0.25, 1e-6);
    let Bearing {
        sinkage,
        support,
        drag,
        ..
    } = ground.bearing(&block)?;
    near(sinkage, 0.1512, 0.001);
    near(support, 2500.0, 5.0);
    assert_eq!(drag, Vec2::ZERO);
    assert!(
        ground
            .bearing(&block.clone().swept_from(dvec2(-0.1, 0.0), 0.0))?
            .drag
            .x
            < -10.0
    );

    let revision = ground.revision();
    ground.press(&block)?;
    assert_eq!(offset(&ground, 0.0, 0.0), 0.0);
    let tick = ground.tick()?;
    assert_eq!(
        (tick.number(), tick.contact_count(), ground.ticks()),
        (0, 1, 1)
    );
    assert!(
        !ground
            .tiles_changed_since(revision)
            .expect("it is recent")
            .is_empty()
    );
    near(ground.tile_size(), 0.64, 1e-9);
    let probe = ground.probe(DVec2::ZERO).expect("it is on the ground");
    let Probe {
        position,
        normal,
        packing,
        trail,
        soil,
        soil_depth,
        ..
    } = probe;
    near(position.y, 0.3 - 0.1512, 0.002);
    near(probe.undisturbed().y, 0.3, 1e-5);
    near(soil_depth, 0.3, 1e-5);
    assert!(normal.y > 0.99 && packing > 0.1 && trail > 0.5);
    assert_eq!(soil.map(Soil::name), Some("snow"));
    assert!(ground.probe(dvec2(51.0, 0.0)).is_none());
    let hit = ground
        .raycast(DVec3::Y, -DVec3::Y, 10.0)
        .expect("the ray hits");
    near(hit.position.y, position.y, 0.002);
    let patch = ground.height_patch(DVec2::splat(-2.0), DVec2::splat(2.0), UVec2::splat(5))?;
    near(patch.get(2, 2), position.y, 1e-4);
    near(patch.samples()[0], 0.3, 1e-5);
    let Summary {
        dug,
        raised,
        packed,
        contacts,
        ..
    } = ground.summary()?;
    near(raised + packed, dug, 1e-6);
    assert_eq!(contacts, 1);

    ground.set_pose(DAffine3::from_translation(dvec3(10.0, 5.0, 0.0)))?;
    near(
        ground
            .probe_near(dvec3(10.0, 9.0, 0.0))
            .expect("it has moved")
            .position
            .y,
        5.1488,
        0.002,
    );
    let placed = ground
        .place(&block, dvec3(12.0, 5.0, 1.0), Vec3::X, Vec3::ZERO)
        .expect("it is over it");
    near(placed.at.distance(dvec2(2.0, 1.0)), 0.0, 1e-9);
    near(placed.heading, 90.0, 1e-3);

    ground.set_weather(Weather::default().with_snowfall(0.05))?;
    (0..60).try_for_each(|_| ground.tick().map(drop))?;
    near(offset(&ground, 0.0, 0.0), -0.1012, 0.003);
    ground.reset_area(DVec2::splat(-1.0), DVec2::splat(1.0))?;
    ground.tick()?;
    assert_eq!(offset(&ground, 0.0, 0.0), 0.0);

    assert!(matches!(
        ground.press(&block.clone().with_size(f32::NAN, 1.0)),
        Err(Error::Invalid { .. })
    ));
    assert!(matches!(
        ground.load(b"not a save"),
        Err(Error::Unreadable(_))
    ));
    assert!(matches!(ground.apply(&tick), Err(Error::Mismatch(_))));
    assert!(
        FieldSettings::default()
            .with_tick_rate(0)
            .validate()
            .is_err()
    );
    Ok(())
}

/// Sand, mud and snow side by side on a slope.
fn valley(settings: FieldSettings) -> Outcome<Ground> {
    let heights = (0..25).map(|index| (index % 5) as f32 * 0.25 + (index / 5) as f32 * 0.125);
    let heights = Heightfield::new(Grid::new(5, 5, heights.collect())?, DVec2::splat(24.0))?;
    let mut mud = Layer::new("mire", Builtin::Mud)
        .with_soil(Soil::mud(), 0.2)
        .with_tile_size(3.0)
        .with_trodden(Look::new(Builtin::Dirt).with_tint(Vec3::splat(0.5)));
    mud.finish = Some(Finish::default().with_wetness(0.5));
    let snow = Overlay::new(Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.25))
        .with_mask(Grid::new(4, 1, vec![0, 0, 0, 255])?)
        .with_max_slope(40.0);
    let sand = Layer::from(Builtin::Sand).with_soil(Soil::sand(), 0.3);
    let material = Material::new([sand, mud, Builtin::Rock.into()])
        .with_cliff(Cliff::new(2))
        .with_overlay(snow);
    assert_eq!(
        (material.mode, material.all_layers().count()),
        (BlendMode::Painted, 4)
    );
    let paint = Grid::new(
        4,
        1,
        vec![
            [255, 0, 0, 0],
            [255, 0, 0, 0],
            [0, 255, 0, 0],
            [0, 255, 0, 0],
        ],
    )?;
    Ok(Ground::new(
        Terrain::new(heights, material)?.with_blend_maps(vec![paint])?,
        settings,
    )?)
}

/// Every shape crosses every soil, in changing weather.
fn play(ground: &mut Ground) -> Outcome<Vec<Vec<u8>>> {
    let pixels = (0..64).map(|index| {
        [
            f32::from(u8::from([18, 19, 20, 27, 35, 43].contains(&index))),
            1.0,
        ]
    });
    let sole = Sole::from_image(&Grid::new(8, 8, pixels.collect())?, None, false)?;
    use Shape::{Capsule, Disc, Hoof, LeftBoot, Paw, RightBoot, Sphere, Wheel};
    let shapes = [
        Disc,
        Shape::Box,
        Sphere,
        Capsule,
        LeftBoot,
        RightBoot,
        Paw,
        Hoof,
        Wheel,
        Shape::Sole(sole),
        Shape::soft(2.0, 1.0),
    ];
    let mut sent = Vec::new();
    for step in 0..100 {
        let at = |step: i32, lane: usize| dvec2(f64::from(step) * 0.1875 - 9.0, lane as f64 - 5.0);
        let contact = |(lane, shape): (usize, &Shape)| {
            Contact::new(shape.clone(), at(step + 1, lane))
                .with_heading(90.0)
                .with_mass(120.0)
                .with_rolled(f64::from(step) * 0.1875)
                .swept_from(at(step, lane), 88.0)
        };
        ground.press_all(&shapes.iter().enumerate().map(contact).collect::<Vec<_>>())?;
        match step {
            40 => ground.set_weather(Weather::default().with_snowfall(0.004).with_wind(8.0))?,
            70 => ground.reset_area(dvec2(-8.0, -6.0), dvec2(-7.0, 0.0))?,
            _ => {}
        }
        sent.push(ground.tick()?.to_bytes());
        ground.refresh()?;
    }
    ground.synchronize();
    Ok(sent)
}

fn game_and_replicas() -> Outcome {
    let mut server = valley(FieldSettings::default())?;
    server.set_executor(CpuExecutor::default());
    let soil_at = |x| {
        server
            .probe(dvec2(x, 0.0))
            .and_then(|probe| probe.soil)
            .map(Soil::name)
    };
    assert_eq!(
        [-8.0, 3.0, 11.0].map(soil_at),
        ["sand", "mud", "snow"].map(Some)
    );
    let sent = play(&mut server)?;
    pinned("GAME_HASH", &mut server, GAME_HASH)?;

    // A client with little memory, and one that joins half way.
    let small = FieldSettings::default().with_memory_budget_mb(0.2);
    let (mut client, mut late) = (
        valley(small)?.with_page_file(PageFile::default()),
        valley(small)?,
    );
    for (index, bytes) in sent.iter().enumerate() {
        let tick = Tick::from_bytes(bytes)?;
        client.apply(&tick)?;
        match index {
            50 => late.load(&client.save()?)?,
            51.. => late.apply(&tick)?,
            _ => {}
        }
    }
    let Usage {
        resident_tiles,
        compressed_tiles,
        paged_tiles,
        ..
    } = client.usage();
    assert!(resident_tiles + compressed_tiles + paged_tiles > 0);
    pinned("client", &mut client, GAME_HASH)?;
    pinned("late joiner", &mut late, GAME_HASH)?;

    client.reset()?;
    client.press(&Contact::new(Shape::Disc, DVec2::ZERO))?;
    server.queue(&Tick::from_bytes(&client.take_tick().to_bytes())?.contacts_only())?;
    assert_eq!(server.tick()?.contact_count(), 1);
    assert!(
        offset(&server, 3.0, -5.0) < -0.01,
        "a client's reset has got through"
    );
    let mut damaged = sent[10].clone();
    damaged[20] ^= 1;
    assert!(Tick::from_bytes(&damaged).is_err());

    let gpu = Gpu::new()?;
    let mut ground = valley(FieldSettings::default())?;
    ground.set_executor(GpuExecutor::new(gpu.device(), gpu.queue())?);
    assert_eq!(ground.executor().name(), "gpu");
    play(&mut ground)?;
    pinned("gpu", &mut ground, GAME_HASH)
}

fn old_bytes() -> Outcome {
    let settings = FieldSettings::default()
        .with_cell_size(0.05)
        .with_tick_rate(30);
    let bytes = |hex: &str| -> Vec<u8> {
        let hex: String = hex.split_whitespace().collect();
        (0..hex.len() / 2)
            .map(|index| u8::from_str_radix(&hex[2 * index..][..2], 16).expect("it is hex"))
            .collect()
    };
    let (save, mut ground) = (bytes(OLD_SAVE), level(Soil::sand(), settings)?);
    let SaveInfo {
        cell_size,
        tick_rate,
        ticks,
        ..
    } = SaveInfo::read(&save)?;
    assert_eq!((cell_size, tick_rate, ticks), (0.05, 30, 1));
    ground.load(&save)?;
    pinned("OLD_SAVE_HASH", &mut ground, OLD_SAVE_HASH)?;
    ground.apply(&Tick::from_bytes(&bytes(OLD_TICK))?)?;
    pinned("OLD_TICK_HASH", &mut ground, OLD_TICK_HASH)?;

    let mut other = level(Soil::mud(), settings)?;
    assert!(matches!(other.load(&save), Err(Error::Mismatch(_))));
    other.load_anyway(&save)?;
    assert!(offset(&other, 0.8, 0.8) < -0.03);
    Ok(())
}

fn play_out(mut playback: Playback, ground: &mut Ground) -> Outcome {
    while playback.ticks_left() > 0 {
        playback.press(&mut [&mut *ground])?;
        ground.tick()?;
    }
    Ok(())
}

fn scripts_and_meshes() -> Outcome {
    let stamp = ScriptedStamp::new(Contact::new(Shape::Sphere, dvec2(-3.0, 0.0)).with_depth(0.1));
    let mut script = Script::default().with_stamp(stamp.with_time(0.25).with_duration(0.25));
    use TrackKind::{Ball, Boots, Paws, Sled, Wheel};
    for (lane, kind) in [Boots, Paws, Wheel, Sled, Ball].into_iter().enumerate() {
        let x = lane as f64;
        script = script.with_track(
            Track::new(kind, [dvec2(x, 0.0), dvec2(x, -2.0), dvec2(x + 0.5, -4.0)]).with_speed(2.0),
        );
    }
    let mut ground = level(Soil::snow(), FieldSettings::default())?;
    play_out(Playback::new(&script, 60)?, &mut ground)?;
    pinned("SCRIPT_HASH", &mut ground, SCRIPT_HASH)?;

    let corners = vec![
        vec3(-2.0, 1.0, -2.0),
        vec3(2.0, 1.0, -2.0),
        vec3(2.0, 1.0, 2.0),
        vec3(-2.0, 1.0, 2.0),
    ];
    let mesh = Mesh::new(corners, vec![[0, 2, 1], [0, 3, 2]])?;
    let roof = MeshSurface::new(
        &mesh,
        ground.surface().material().clone(),
        TrackMapping::Plane,
    )?;
    let mut roof = Ground::new(roof, FieldSettings::default())?;
    assert!(roof.surface().as_mesh().is_some() && roof.surface().as_terrain().is_none());
    roof.press(&Contact::new(Shape::Disc, DVec2::ZERO).with_depth(0.1))?;
    roof.tick()?;
    near(
        roof.raycast(DVec3::Y * 3.0, -DVec3::Y, 5.0)
            .expect("the ray hits")
            .position
            .y,
        1.2,
        0.003,
    );
    pinned("MESH_HASH", &mut roof, MESH_HASH)
}

fn edits() -> Outcome {
    let material = Material::new([Builtin::Grass, Builtin::Dirt]);
    let mut ground = Ground::new(
        Terrain::new(Heightfield::level(DVec2::splat(32.0))?, material)?,
        FieldSettings::default(),
    )?;
    let (fingerprint, mut history) = (
        ground.surface().fingerprint(),
        History::new(&mut [&mut ground], (), 1 << 24)?,
    );
    let brush = Brush::new(2.0).with_strength(1.0).with_falloff(1.0);
    for tool in [Tool::Paint(1), Tool::Lower] {
        let mut stroke = Stroke::new(tool, brush.clone());
        stroke.to(&mut ground, dvec3(-5.0, 0.0, 0.0), 0.0)?;
        stroke.to(&mut ground, dvec3(5.0, 0.0, 0.0), 0.25)?;
    }
    assert_eq!(
        ground
            .shares_near(DVec3::ZERO)
            .expect("it is on it")
            .strongest(),
        1
    );
    let height = |ground: &Ground| {
        ground
            .surface()
            .as_terrain()
            .expect("it is one")
            .height(DVec2::ZERO)
    };
    assert!(height(&ground) < -0.1);
    assert!(history.commit(&mut [&mut ground], ())?);
    history.undo(&mut [&mut ground])?;
    assert_eq!(
        (height(&ground), ground.surface().fingerprint()),
        (0.0, fingerprint)
    );
    history.redo(&mut [&mut ground])?;
    assert!(height(&ground) < -0.1);
    Ok(())
}

const SCENE: &str = r#"
version = 1
[terrain]
size = [16, 16]
[[layer]]
name = "grass"
[[overlay]]
name = "snow"
soil = "snow"
depth = 0.25
[[track]]
kind = "boots"
path = [[-2, 3], [0, 0], [1, -4]]
"#;

fn files(folder: &Path) -> Outcome {
    let (path, save) = (folder.join("valley.toml"), folder.join("save.tracks"));
    write_atomically(&path, SCENE.as_bytes())?;
    let options = LoadOptions::default().without_textures();
    let scene = Scene::load_with(&path, &options)?;
    let mut ground = scene.grounds()?.remove(0);
    play_out(scene.playback()?, &mut ground)?;
    pinned("SCENE_HASH", &mut ground, SCENE_HASH)?;
    save_tracks(&save, &mut [&mut ground])?;
    let mut again = Scene::parse(SCENE, folder, &options)?.grounds()?.remove(0);
    load_tracks(&save, &mut [&mut again])?;
    pinned("reloaded", &mut again, SCENE_HASH)?;
    assert_eq!(
        inspect(&save, &InspectOptions::default())?.kind(),
        FileKind::Tracks
    );
    let wrong = Scene::parse("[terrain]\nsize = -1", folder, &options);
    assert!(matches!(
        wrong,
        Err(trodden_io::Error::Scene { line: 2, .. })
    ));

    let mut wanted = ExportOptions::default();
    (wanted.preset, wanted.products, wanted.resolution) =
        (Preset::Generic, vec![Product::Png], Some(65));
    let heightmap = folder.join("out").join("height.png");
    let written = export(&scene, Some(&ground), folder.join("out"), &wanted)?;
    assert!(
        written
            .files
            .iter()
            .any(|file| file.ends_with("height.png"))
    );
    assert_eq!(
        inspect(&heightmap, &InspectOptions::default())?.kind(),
        FileKind::Heightmap
    );
    let mut new = NewOptions::default();
    new.heightmap = Some(heightmap);
    new_scene(folder.join("new"), &new)?;
    let (document, _) = Document::open(folder.join("new").join("scene.toml"), &options)?;
    let terrain = document.scene().terrain.as_ref().expect("it has one");
    near(terrain.heightfield().height(dvec2(6.0, 6.0)), 0.25, 0.005);
    assert!(Demo::ALL.iter().any(|demo| demo.name() == "snow"));
    Ok(())
}

#[test]
fn still_works() {
    main().unwrap();
}
