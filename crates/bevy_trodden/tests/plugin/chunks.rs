//! Worlds of chunks.

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::prelude::*;
use bevy_trodden::trodden::edit::{Brush, Stroke, Tool};
use bevy_trodden::{Chunk, Figure};

use crate::support::*;

#[expect(dead_code, reason = "its `main` is not run")]
#[path = "../../examples/chunks.rs"]
mod example;

fn world() -> Chunks {
    let level = Terrain::new(
        Heightfield::level(DVec2::splat(32.0)).unwrap(),
        covered_with(Soil::snow()),
    )
    .unwrap();
    Chunks::new(32.0, move |chunk| Ok((chunk.y > -2).then(|| level.clone()))).unwrap()
}

/// With a loader at the origin, once all around that has loaded.
fn start(world: Chunks) -> (Game, Entity, Entity) {
    let mut game = Game::server(());
    let (world, loader) = (game.spawn(world), game.spawn(ChunkLoader));
    travel(&mut game, world, loader, Vec3::ZERO);
    (game, world, loader)
}

fn travel(game: &mut Game, world: Entity, loader: Entity, to: Vec3) {
    game.go(loader, to);
    game.until("the chunks", |game| game.get::<Chunks>(world).is_complete());
}

fn home(game: &mut Game, world: Entity) -> Entity {
    game.get::<Chunks>(world).get(IVec2::ZERO).unwrap()
}

fn dent(game: &mut Game, ground: Entity) {
    let dent = Contact::new(Shape::Box, DVec2::ZERO)
        .with_size(0.5, 0.5)
        .with_depth(0.2);
    game.get::<Ground>(ground).press(&dent).unwrap();
    game.frames(2);
}

#[test]
fn a_chunks_tracks_and_edits_outlive_it_and_have_the_weather_that_it_missed() {
    let (mut game, world, loader) = start(world());
    assert_eq!(game.all::<Chunk>().len(), 9);
    let first = home(&mut game, world);
    dent(&mut game, first);
    let mut stroke = Stroke::new(Tool::Raise, Brush::new(2.0));
    stroke
        .to(
            &mut game.get::<Ground>(first),
            (Vec3::X * 9.0).as_dvec3(),
            0.2,
        )
        .unwrap();
    let sculpted = game.get::<Ground>(first).surface().clone();

    travel(&mut game, world, loader, Vec3::new(320.0, 0.0, -32.0));
    assert!(game.world().get_entity(first).is_err());
    assert_eq!(game.all::<Chunk>().len(), 6, "the world ends there");
    for (snowfall, frames) in [(0.05, 60), (0.0, 1)] {
        let weather = Weather::default().with_snowfall(snowfall);
        game.get::<Chunks>(world).set_weather(weather).unwrap();
        game.frames(frames);
    }
    travel(&mut game, world, loader, Vec3::ZERO);
    let second = home(&mut game, world);
    assert_near(game.depth(second, 0.0, 0.0), 0.2 - 0.05, 0.002);
    assert_eq!(game.get::<Ground>(second).surface(), &sculpted);
}

#[test]
fn a_world_in_a_folder_lasts_from_run_to_run_and_a_damaged_chunk_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (mut game, root, _) = start(world().with_folder(folder.path()));
    let ground = home(&mut game, root);
    dent(&mut game, ground);
    let wind = Weather::default().with_wind(0.01);
    game.get::<Chunks>(root).set_weather(wind).unwrap();
    game.update();
    game.world_mut().despawn(root);
    assert_eq!(
        folder.path().read_dir().unwrap().count(),
        2,
        "its clock, and one chunk"
    );

    let damaged = folder.path().join("1_0.tracks");
    std::fs::write(&damaged, "tracks").unwrap();
    let (mut game, root, loader) = start(world().with_folder(folder.path()));
    let ground = home(&mut game, root);
    assert_near(game.depth(ground, 0.0, 0.0), 0.2, 0.002);
    assert_eq!(game.get::<Ground>(ground).weather(), wind);
    assert_eq!(
        (game.all::<Chunk>().len(), times_logged("1_0.tracks")),
        (8, 1)
    );
    travel(&mut game, root, loader, Vec3::X * 320.0);
    assert_eq!(std::fs::read(damaged).unwrap(), b"tracks");
}

#[test]
fn the_example_drives_in_flat_memory_and_its_first_ruts_are_there_on_its_return() {
    let mut game = Game::new((MinimalPlugins, example::game));
    game.set_rate(10.0);
    game.update();
    let (world, truck) = (game.all::<Chunks>()[0], game.all::<Figure>()[0]);
    let start = *game.get::<Transform>(truck);
    let mut most = [(0, 0); 2];
    for (metres, most) in [700.0, 1400.0].into_iter().zip(&mut most) {
        game.until("the truck", |game| {
            let all = game.all::<Ground>();
            let bytes = all
                .iter()
                .map(|&ground| game.get::<Ground>(ground).usage().bytes);
            *most = (most.0.max(all.len()), most.1.max(bytes.sum::<usize>()));
            game.position(truck).distance(start.translation) > metres
        });
    }
    assert!(most[1].0 <= 36 && most[1].1 < most[0].1 / 4 * 5, "{most:?}");

    game.world_mut().entity_mut(truck).remove::<Figure>();
    travel(&mut game, world, truck, start.translation);
    // Across two seams.
    let ruts = move |grounds: Grounds| {
        let offset = |metres: u16| {
            let at = start.transform_point(Vec3::new(0.825, 0.0, -f32::from(metres) / 10.0));
            grounds.at(at.x, at.z).unwrap().offset
        };
        (100..2000).map(offset).fold(f32::MIN, f32::max)
    };
    let shallowest =
        bevy::ecs::system::RunSystemOnce::run_system_once(game.world_mut(), ruts).unwrap();
    assert!(shallowest < -0.05, "{shallowest}");
}
