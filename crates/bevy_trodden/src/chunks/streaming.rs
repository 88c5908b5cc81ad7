//! Loads the chunks near the players, and saves and unloads the others.

use std::time::Duration;

use bevy::ecs::system::SystemParam;
use bevy::math::DVec2;
use bevy::prelude::*;
use trodden::internal::world::Background;

use super::slot::Slot;
use super::{Chunk, ChunkLoader, Chunks};
use crate::Ground;
use crate::autosave::finish;
use crate::sync::HasFollowed;
use crate::ticking::due_ticks;

/// A chunk unloads a quarter of its size farther away than it loads, so that none flickers.
const SLACK: f64 = 0.25;
/// Chunks that are made at a time.
const MOST_LOADING: usize = 2;

/// Those that have followed no server.
type OwnGrounds<'w, 's> = Query<'w, 's, &'static mut Ground, Without<HasFollowed>>;
type IsLoader = Or<(With<ChunkLoader>, With<Camera3d>)>;

#[derive(SystemParam)]
pub(crate) struct Players<'w, 's> {
    loaders: Query<'w, 's, Entity, IsLoader>,
    transforms: TransformHelper<'w, 's>,
}

impl Players<'_, '_> {
    /// Where they are, in the space of a world.
    fn within(&self, world: Entity) -> Vec<DVec2> {
        let pose = |entity| {
            Some(
                self.transforms
                    .compute_global_transform(entity)
                    .ok()?
                    .affine()
                    .as_daffine3(),
            )
        };
        let to_world = pose(world).unwrap_or_default().inverse();
        let place = |entity| Some(to_world.transform_point3(pose(entity)?.translation).xz());
        (self.loaders.iter().flat_map(place))
            .filter(|place| place.is_finite())
            .collect()
    }
}

/// Metres from a chunk of that size to the nearest player.
fn distance(chunk: IVec2, size: f64, players: &[DVec2]) -> f64 {
    let apart =
        |player: &DVec2| ((player - chunk.as_dvec2() * size).abs() - size / 2.0).max(DVec2::ZERO);
    (players.iter().map(|player| apart(player).length())).fold(f64::INFINITY, f64::min)
}

impl Chunks {
    /// Starts making the nearest chunk that is missing.
    fn load_nearest(&mut self, players: &[DVec2]) {
        let reach = (self.radius / self.size).ceil() as i32;
        let around = |player: &DVec2| {
            let own = (player / self.size)
                .round()
                .clamp(DVec2::splat(-1.0e9), DVec2::splat(1.0e9));
            (-reach..=reach)
                .flat_map(move |z| (-reach..=reach).map(move |x| own.as_ivec2() + IVec2::new(x, z)))
        };
        let is_missing = |chunk: &IVec2| {
            (self.slots.get(chunk)).is_none_or(|slot| slot.has_left || slot.loading.is_some())
        };
        let missing = players.iter().flat_map(around).filter(is_missing);
        let mut missing: Vec<_> = missing
            .map(|chunk| (distance(chunk, self.size, players), chunk))
            .collect();
        missing.retain(|&(distance, _)| distance <= self.radius);
        self.is_complete = missing.is_empty() && !players.is_empty();

        // One that has left waits until its tracks are written.
        missing.retain(|(_, chunk)| !self.slots.contains_key(chunk));
        let loading = self.slots.values().filter(|slot| slot.loading.is_some());
        let nearest = missing.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, chunk)) = nearest.filter(|_| loading.count() < MOST_LOADING) {
            let (source, path) = (self.source.clone(), self.folder.file_of(chunk));
            let slot = Slot::new(
                move || source(chunk),
                self.size,
                self.clock.settings(),
                path,
            );
            self.slots.insert(chunk, slot);
        }
    }

    /// Spawns a chunk that is ready: only one, since a new ground has much to upload.
    fn spawn_ready(&mut self, world: Entity, commands: &mut Commands) {
        let ready = self.slots.iter_mut().find_map(|(&chunk, slot)| {
            Some((chunk, Background::finish(&mut slot.loading, false)?, slot))
        });
        let Some((chunk, made, slot)) = ready else {
            return;
        };
        let spawn = |ground: Option<trodden::Ground>| -> Result {
            let Some(mut ground) = ground else {
                return Ok(());
            };
            ground.catch_up(&self.clock)?;
            if let Some((weather, _)) = self
                .weather
                .filter(|(weather, _)| *weather != ground.weather())
            {
                ground.set_weather(weather)?;
            }
            slot.note(&mut ground);
            let middle = (chunk.as_dvec2() * self.size).as_vec2().extend(0.0).xzy();
            let place = (
                Chunk(chunk),
                Transform::from_translation(middle),
                ChildOf(world),
            );
            slot.entity = Some(commands.spawn((Ground::from(ground), place)).id());
            Ok(())
        };
        if let Err(error) = made.and_then(spawn) {
            error!("chunk {chunk} is left out: {error}");
        }
    }

    /// Runs the world's clock for a frame, and tells the loaded chunks of new weather.
    fn pass_time(&mut self, grounds: &mut OwnGrounds, time: &Time) -> Result<(), trodden::Error> {
        if let Some((weather, is_new @ true)) = &mut self.weather {
            *is_new = false;
            self.clock.set_weather(*weather)?;
            let mut own = grounds.iter_many_mut(self.slots.values().flat_map(|slot| slot.entity));
            while let Some(mut ground) = own.fetch_next() {
                ground.set_weather(*weather)?;
            }
        }
        (0..due_ticks(&self.clock, time)).try_for_each(|_| self.clock.tick().map(drop))
    }

    /// Saves the chunks that have changed, if they have left or that is due at the real time `now`.
    /// None is the last save, which is waited for.
    fn save(&mut self, grounds: &mut OwnGrounds, now: Option<Duration>) {
        let is_due = self.folder.save_clock(&mut self.clock, now);
        self.slots.retain(|chunk, slot| {
            let mut started = Ok(());
            if let Some(entity) = slot.entity.filter(|_| is_due || slot.has_left)
                && let Ok(mut ground) = grounds.get_mut(entity)
                && slot.note(&mut ground)
            {
                started = slot.file.start(&mut [&mut ground]);
            }
            let is_written = started.and(finish(&mut slot.file, now.is_none()));
            let is_written =
                is_written.inspect_err(|error| error!("chunk {chunk} is not saved: {error}"));
            !(slot.has_left && slot.entity.is_none() && is_written.unwrap_or(false))
        });
    }
}

pub(crate) fn load(
    mut commands: Commands,
    mut worlds: Query<(Entity, &mut Chunks)>,
    mut grounds: OwnGrounds,
    players: Players,
    (time, real): (Res<Time>, Res<Time<Real>>),
) {
    for (entity, world) in &mut worlds {
        let world = world.into_inner();
        if let Err(error) = world.folder.load_clock(&mut world.clock, real.elapsed()) {
            error!("the world's clock starts anew: {error}");
        }
        world.load_nearest(&players.within(entity));
        world.spawn_ready(entity, &mut commands);
        if let Err(error) = world.pass_time(&mut grounds, &time) {
            error!("chunks: {error}");
        }
    }
}

pub(crate) fn unload(
    mut commands: Commands,
    mut worlds: Query<(Entity, &mut Chunks)>,
    mut grounds: OwnGrounds,
    players: Players,
    (real, exits): (Res<Time<Real>>, MessageReader<AppExit>),
) {
    for (entity, world) in &mut worlds {
        let (world, players) = (world.into_inner(), players.within(entity));
        for (&chunk, slot) in world
            .slots
            .iter_mut()
            .filter(|(_, slot)| slot.loading.is_none())
        {
            slot.has_left |=
                distance(chunk, world.size, &players) > world.radius + SLACK * world.size;
        }
        world.save(&mut grounds, exits.is_empty().then(|| real.elapsed()));
        for slot in world.slots.values_mut().filter(|slot| slot.has_left) {
            (slot.entity.take()).inspect(|&chunk| commands.entity(chunk).try_despawn());
        }
    }
}

pub(crate) fn save_removed(
    removed: On<Remove, Chunks>,
    mut worlds: Query<&mut Chunks>,
    mut grounds: OwnGrounds,
) {
    if let Ok(mut world) = worlds.get_mut(removed.entity) {
        world.save(&mut grounds, None);
    }
}
