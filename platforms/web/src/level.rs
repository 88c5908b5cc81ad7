//! Loads the scene as a web asset, and puts the ground and the figures in their first state.

use bevy::prelude::*;
use bevy_trodden::{Ground, GroundScene, GroundSceneRoot, ScriptPlayer};

use crate::figures::{self, Places, Player};
use crate::page::{Input, Page};
use crate::saves::Stored;

pub fn load(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(GroundSceneRoot(assets.load("playground.ground.toml")));
}

pub fn report_failure(
    mut failures: MessageReader<bevy::asset::AssetLoadFailedEvent<GroundScene>>,
    page: NonSend<Page>,
) {
    for failure in failures.read() {
        page.stop(false, &failure.error.to_string());
    }
}

/// A first visit begins where the scene's script ends, with its tracks laid.
pub fn populate(
    mut commands: Commands,
    root: Single<(Entity, &mut ScriptPlayer)>,
    mut ground: Single<&mut Ground>,
    mut stored: ResMut<Stored>,
    page: NonSend<Page>,
) -> Result {
    let (root, mut script) = root.into_inner();
    let restored = stored.restore(&mut ground).unwrap_or_else(|error| {
        page.notify(&format!("Your last tracks did not load: {error}"));
        None
    });
    while restored.is_none() && script.ticks_left() > 0 {
        script.press(&mut [&mut ground])?;
        ground.tick()?;
    }
    commands.entity(root).remove::<ScriptPlayer>();
    figures::spawn(&mut commands, restored.unwrap_or_default());
    Ok(())
}

pub fn reset(
    input: Res<Input>,
    (root, scenes): (Single<&GroundSceneRoot>, Res<Assets<GroundScene>>),
    mut ground: Single<&mut Ground>,
    mut players: Query<(&Player, &mut Transform)>,
) -> Result {
    let level = scenes.get(&root.0).and_then(|scene| scene.terrain.as_ref());
    let Some(level) = level.filter(|_| input.is_reset) else {
        return Ok(());
    };
    ground.set_surface(level.clone());
    ground.reset()?;
    ground.reset_season()?;
    for (&player, mut transform) in &mut players {
        *transform = Places::default().of(player);
    }
    Ok(())
}
