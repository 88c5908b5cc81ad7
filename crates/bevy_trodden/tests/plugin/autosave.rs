//! Grounds that are kept in a file.

use bevy::prelude::*;
use bevy_trodden::prelude::*;

use crate::support::*;

#[test]
fn a_parents_grounds_are_saved_on_exit_and_loaded_at_the_next_start() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        let mut game = Game::server(());
        let root = game.spawn((
            GroundAutosave::new(folder.path().join("world")),
            Transform::default(),
        ));
        game.update();
        let grounds = [0.0, 5.0]
            .map(|y| game.spawn((snow(), Transform::from_xyz(0.0, y, 0.0), ChildOf(root))));
        game.update();
        (game, grounds)
    };
    let (mut game, _) = start();
    game.spawn(block(0.0, 0.0));
    game.world_mut().write_message(AppExit::Success);
    game.update();
    let (mut game, [lower, upper]) = start();
    assert_near(game.depth(lower, 0.0, 0.0), 0.05, 0.002);
    assert_eq!(game.depth(upper, 0.0, 0.0), 0.0);
}

#[test]
fn a_file_that_does_not_load_is_reported_and_never_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut game) = (folder.path().join("precious"), Game::server(()));
    std::fs::write(&path, "something else").unwrap();
    game.spawn((snow(), GroundAutosave::new(&path).with_interval(default())));
    game.frames(3);
    game.world_mut().write_message(AppExit::Success);
    game.update();
    assert_eq!(std::fs::read(path).unwrap(), b"something else");
    assert_eq!(times_logged("precious: these are not saved tracks"), 1);
}

#[test]
fn a_ground_that_is_replaced_or_follows_a_server_is_saved_a_last_time() {
    let changes: [fn(EntityWorldMut); 2] = [
        |mut ground| _ = ground.insert(snow()),
        |mut ground| _ = ground.insert(Replica::default()),
    ];
    for change in changes {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut game) = (folder.path().join("world"), Game::server(()));
        let ground = game.spawn((snow(), GroundAutosave::new(&path)));
        let foot = game.spawn(block(0.0, 0.0));
        game.frames(2);
        game.world_mut().despawn(foot);
        change(game.world_mut().entity_mut(ground));
        game.get::<Ground>(ground)
            .load(&snow().save().unwrap())
            .unwrap();
        game.world_mut().write_message(AppExit::Success);
        game.update();
        load_tracks(&path, &mut [&mut game.get::<Ground>(ground)]).unwrap();
        assert_near(game.depth(ground, 0.0, 0.0), 0.05, 0.002);
    }
}
