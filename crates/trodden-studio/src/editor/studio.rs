//! The scene that is open, and its history.

use std::path::Path;

use anyhow::Result;
use bevy::ecs::system::SystemParam;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_trodden::{Figures, Ground, GroundView, ScriptPlayer, Sky, Subdivision};
use trodden::edit::History;
use trodden::{Material, Road};
use trodden_io::{Demo, Document, LoadOptions, SceneFile, Snapshot};

use super::camera::Rig;
use super::notices::Notices;
use super::recovery::Recovery;
use super::screenshot::Shots;
use crate::simulation::Simulation;
use crate::stage::{self, Viewpoint};

const HISTORY_BYTES: usize = 512 << 20;

/// What is undone beside the grounds: the document, and which of the grounds are in its scene.
type State = (Document, Vec<usize>);

#[derive(Resource)]
pub struct Studio {
    pub document: Document,
    /// None until it is first saved.
    pub file: Option<SceneFile>,
    pub history: History<State>,
    /// The version of the history that is on disk. None if none is.
    pub saved: Option<u64>,
    /// The parent of the grounds.
    pub root: Entity,
    /// The [`Part`]s that are in the scene. The others are [`Shelved`].
    pub shown: Vec<usize>,
    /// Whether something has changed that is no step of the history yet, and whether more may follow.
    pub is_changed: bool,
    pub is_busy: bool,
    pub notices: Notices,
    pub recovery: Recovery,
}

/// A ground's place in the history.
#[derive(Component)]
pub struct Part(pub usize);

/// A ground that has been removed, or whose import is undone. The history may bring it back.
#[derive(Component)]
pub struct Shelved(Ground);

/// A scene that has been read, and is not in the world yet.
pub struct Opened {
    pub document: Document,
    pub file: Option<SceneFile>,
    grounds: Vec<trodden::Ground>,
    /// At its end, where its figures stand.
    playback: trodden::Playback,
}

impl Studio {
    pub fn is_unsaved(&self) -> bool {
        self.is_changed || self.saved != Some(self.history.version())
    }

    /// A mesh's index among the grounds that are in the scene.
    pub fn ground_of_mesh(&self, mesh: usize) -> usize {
        mesh + usize::from(self.document.scene().terrain.is_some())
    }
}

impl Opened {
    /// Reads a file, or else a demo, or else starts a new scene, and lays down its tracks.
    pub fn read(path: Option<&Path>, demo: Option<Demo>, options: LoadOptions) -> Result<Self> {
        let (document, file) = match path {
            Some(path) => Document::open(path, &options.with_stand_ins())
                .map(|(document, file)| (document, Some(file)))?,
            None => (Document::builtin(demo)?, None),
        };
        let mut grounds = document.scene().grounds()?;
        let mut simulation = Simulation::new(document.scene())?;
        simulation.run(&mut grounds, None)?;
        Ok(Self {
            document,
            file,
            grounds,
            playback: simulation.playback,
        })
    }

    /// Replaces the scene that is open.
    pub fn show(mut self, world: &mut World) -> Result<()> {
        let shown: Vec<_> = (0..self.grounds.len()).collect();
        let state = (self.document.clone(), shown.clone());
        let history = History::new(
            &mut self.grounds.iter_mut().collect::<Vec<_>>(),
            state,
            HISTORY_BYTES,
        )?;
        if let Some(mut old) = world.remove_resource::<Studio>() {
            old.recovery.discard();
            world.despawn(old.root);
        }
        let scene = self.document.scene().clone();
        let root = world
            .spawn((
                Figures,
                ScriptPlayer::new(self.playback),
                Visibility::Visible,
            ))
            .id();
        world.spawn((stage::sky(&scene), ChildOf(root)));
        for (index, entity) in stage::spawn_grounds(world, &scene, self.grounds)
            .into_iter()
            .enumerate()
        {
            world
                .entity_mut(entity)
                .insert((Part(index), ChildOf(root)));
        }
        world.insert_resource(Rig::new(Viewpoint::of(&scene, None, None)));
        let mut studio = Studio {
            recovery: Recovery::new(self.file.as_ref()),
            document: self.document,
            file: self.file,
            saved: Some(history.version()),
            history,
            root,
            shown,
            is_changed: false,
            is_busy: false,
            notices: Notices::default(),
        };
        studio.notices.warn_of(&scene.notes);
        world.insert_resource(studio);
        Ok(())
    }
}

type AnyPart = (
    &'static Part,
    AnyOf<(&'static mut Ground, &'static mut Shelved)>,
);

/// The studio together with its grounds.
#[derive(SystemParam)]
pub struct Editing<'w, 's> {
    pub studio: ResMut<'w, Studio>,
    pub rig: ResMut<'w, Rig>,
    parts: Query<'w, 's, AnyPart>,
}

impl Editing<'_, '_> {
    pub fn terrain(&mut self) -> Option<trodden::Terrain> {
        self.split().1.first()?.surface().as_terrain().cloned()
    }

    pub fn frame_terrain(&mut self) {
        if let Some(terrain) = self.terrain() {
            self.rig.frame(&terrain);
        }
    }

    /// With the grounds that are in the scene: the terrain first, if there is one.
    pub fn split(&mut self) -> (&mut Studio, Vec<&mut trodden::Ground>) {
        let (studio, all) = self.split_all();
        let shown = all
            .into_iter()
            .enumerate()
            .filter(|(index, _)| studio.shown.contains(index));
        let grounds = shown.map(|(_, ground)| ground).collect();
        (studio, grounds)
    }

    /// As [`split`](Self::split), for an edit.
    pub fn change(&mut self) -> (&mut Studio, Vec<&mut trodden::Ground>) {
        self.studio.is_changed = true;
        self.split()
    }

    /// The one that all grounds share.
    pub fn material(&mut self) -> Option<Material> {
        Some(self.split().1.first()?.surface().material().clone())
    }

    pub fn set_material(&mut self, material: Material) {
        let (studio, mut grounds) = self.change();
        (studio.notices).check(studio.document.set_material(&mut grounds, material));
    }

    pub fn set_roads(&mut self, roads: Vec<Road>) {
        let outcome = self
            .terrain()
            .map(|terrain| terrain.with_roads(roads))
            .transpose();
        let (studio, mut grounds) = self.change();
        if let Some(terrain) = studio.notices.check(outcome).flatten() {
            grounds[0].set_surface(terrain);
        }
    }

    pub fn split_all(&mut self) -> (&mut Studio, Vec<&mut trodden::Ground>) {
        let mut parts: Vec<_> = self.parts.iter_mut().collect();
        parts.sort_by_key(|(part, _)| part.0);
        (
            &mut self.studio,
            parts
                .into_iter()
                .filter_map(|(_, (ground, shelved))| {
                    let shelved = shelved.map(|shelved| &mut shelved.into_inner().0);
                    Some(&mut **ground.map(Mut::into_inner).or(shelved)?)
                })
                .collect(),
        )
    }

    /// Makes a step of what has changed.
    pub fn commit(&mut self) -> Result<()> {
        let (studio, mut grounds) = self.split_all();
        if !std::mem::take(&mut studio.is_changed) {
            return Ok(studio.history.amend(&mut grounds)?);
        }
        for ground in &mut grounds {
            ground.tick()?;
        }
        studio.history.commit(
            &mut grounds,
            (studio.document.clone(), studio.shown.clone()),
        )?;
        Ok(())
    }

    /// Undoes a step, or redoes one.
    pub fn travel(&mut self, is_back: bool) -> Result<()> {
        self.commit()?;
        let (studio, mut grounds) = self.split_all();
        let state = if is_back {
            studio.history.undo(&mut grounds)?
        } else {
            studio.history.redo(&mut grounds)?
        };
        if let Some(state) = state.cloned() {
            (studio.document, studio.shown) = state;
        }
        Ok(())
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let Viewpoint { eye, target, .. } = self.rig.viewpoint();
        let (studio, mut grounds) = self.split();
        let terrain = grounds
            .first()
            .and_then(|ground| ground.surface().as_terrain());
        let above =
            |at: DVec3| at - DVec3::Y * terrain.map_or(0.0, |terrain| terrain.height(at.xz()));
        let camera = trodden_io::Camera::new(above(eye.as_dvec3()), above(target.as_dvec3()));
        Ok(studio.document.snapshot(&mut grounds, Some(camera))?)
    }
}

/// Hands the document's settings to the world, and makes a step of an edit once it is over.
pub fn follow_edits(
    mut commands: Commands,
    mut editing: Editing,
    (mut skies, shots, view): (Query<&mut Sky>, Res<Shots>, Res<GroundView>),
    mut parts: Query<(Entity, &Part, &mut Subdivision, Has<Shelved>)>,
    mut applied: Local<Option<trodden::Weather>>,
) {
    if editing.studio.is_changed && !editing.studio.is_busy {
        let outcome = editing.commit();
        editing.studio.notices.check(outcome);
    }
    let (studio, grounds) = editing.split();
    let Document {
        sun,
        weather,
        subdivision,
        ..
    } = studio.document;
    // In between, a script's forecast may change it.
    if applied.replace(weather).is_some_and(|old| old != weather) {
        for ground in grounds {
            studio.notices.check(ground.set_weather(weather));
        }
    }
    for mut sky in &mut skies {
        let wanted = Sky::new(sun.azimuth, sun.elevation)
            .with_overcast(sun.overcast)
            .with_ground(sky.ground)
            .with_visible(shots.background(*view).is_none());
        sky.set_if_neq(wanted);
    }
    for (entity, part, mut own, is_shelved) in &mut parts {
        own.set_if_neq(
            Subdivision::new(subdivision.near, subdivision.far).with_max(subdivision.max),
        );
        if studio.shown.contains(&part.0) == is_shelved {
            commands.entity(entity).queue(|mut entity: EntityWorldMut| {
                match (entity.take::<Ground>(), entity.take::<Shelved>()) {
                    (Some(ground), _) => _ = entity.insert(Shelved(ground)),
                    (_, Some(Shelved(ground))) => _ = entity.insert(ground),
                    _ => {}
                }
            });
        }
    }
}
