//! Times the plugin's sets in Bevy's main world.

use std::time::Instant;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy_trodden::TroddenSystems;

#[derive(Resource, Default)]
pub struct Laps {
    /// Of the set that is running.
    start: Option<Instant>,
    /// What `Prepare`, `Touch`, `Tick` and `Draw` took in the last frame.
    pub milliseconds: [f64; 4],
}

/// On one thread, so that the plugin's systems neither wait for Bevy's nor run beside them.
pub fn time_sets(app: &mut App) {
    app.edit_schedule(PostUpdate, |schedule| {
        _ = schedule.set_executor(SingleThreadedExecutor::new())
    });
    use TroddenSystems::{Draw, Prepare, Tick, Touch};
    let lap = |set: Option<usize>| {
        move |mut laps: ResMut<Laps>| {
            let start = laps.start.replace(Instant::now());
            if let Some((set, start)) = set.zip(start) {
                laps.milliseconds[set] = start.elapsed().as_secs_f64() * 1.0e3;
            }
        }
    };
    let laps = (
        lap(None).after(bevy::app::AnimationSystems).before(Prepare),
        lap(Some(0)).after(Prepare).before(Touch),
        lap(Some(1)).after(Touch).before(Tick),
        lap(Some(2)).after(Tick).before(Draw),
        lap(Some(3)).after(Draw).before(TransformSystems::Propagate),
    );
    app.init_resource::<Laps>().add_systems(PostUpdate, laps);
}
