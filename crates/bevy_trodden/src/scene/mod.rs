//! Scene files as assets.

mod fetched;
mod loader;

use bevy::prelude::*;

use crate::{Ground, ScriptPlayer, Subdivision};

/// A scene file and all that it names. It loads from a `.toml` file in any of the game's asset sources;
/// an untyped load needs a name that ends in `.ground.toml`.
#[derive(Asset, TypePath, Clone, Debug, Deref, DerefMut)]
pub struct GroundScene(pub trodden_io::Scene);

/// Spawns a scene's terrain and meshes as children, each a [`Ground`], and plays its script on them.
///
/// When the scene or one of its files changes they change too, and keep their tracks unless its
/// `[field]` changed. The scene's camera and sun are left to the game.
#[derive(Component, Clone, Debug, Default, Deref, DerefMut, Reflect)]
#[reflect(Component, Default)]
#[require(Transform, Visibility, Spawned)]
pub struct GroundSceneRoot(pub Handle<GroundScene>);

/// The scene that a root shows, and its grounds.
#[derive(Component, Default)]
pub(crate) struct Spawned(Option<AssetId<GroundScene>>, Vec<Entity>);

pub(crate) fn plugin(app: &mut App) {
    if let Some(loader) = loader::Loader::of(app) {
        app.init_asset::<GroundScene>()
            .register_asset_loader(loader);
    }
}

pub(crate) fn spawn_scenes(
    mut commands: Commands,
    mut roots: Query<(Entity, &GroundSceneRoot, &mut Spawned)>,
    mut grounds: Query<&mut Ground>,
    scenes: Res<Assets<GroundScene>>,
    mut events: MessageReader<AssetEvent<GroundScene>>,
) {
    let events: Vec<_> = events.read().collect();
    for (root, handle, mut spawned) in &mut roots {
        let is_same = spawned.0 == Some(handle.id());
        let is_due = !is_same || events.iter().any(|event| event.is_modified(&handle.0));
        let Some(scene) = scenes.get(&handle.0).filter(|_| is_due) else {
            continue;
        };
        spawned.0 = Some(handle.id());
        let made = scene
            .grounds()
            .and_then(|fresh| Ok((fresh, scene.playback()?)));
        let Ok((fresh, playback)) = made.inspect_err(|error| error!("{error}")) else {
            continue;
        };
        let subdivision = Subdivision::new(scene.subdivision.near, scene.subdivision.far)
            .with_max(scene.subdivision.max);
        let mut old = std::mem::take(&mut spawned.1).into_iter();
        for (ground, transform) in fresh.into_iter().map(Ground::placed) {
            let entity = old.next().filter(|&entity| grounds.contains(entity));
            let entity = entity.unwrap_or_else(|| commands.spawn(ChildOf(root)).id());
            match grounds.get_mut(entity) {
                Ok(mut kept) if is_same && kept.settings() == ground.settings() => {
                    kept.set_surface(ground.surface().clone());
                    kept.forget_edits();
                    _ = kept
                        .set_weather(scene.weather)
                        .inspect_err(|error| error!("{error}"));
                }
                _ => _ = commands.entity(entity).insert(ground),
            }
            spawned.1.push(
                commands
                    .entity(entity)
                    .insert((transform, subdivision))
                    .id(),
            );
        }
        old.for_each(|entity| commands.entity(entity).try_despawn());
        commands.entity(root).insert(ScriptPlayer::new(playback));
    }
}
