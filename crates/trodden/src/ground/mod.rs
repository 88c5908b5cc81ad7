//! A surface and its tracks.

mod bearing;
mod gait;
mod passes;
mod patch;
mod place;
mod probe;
mod ray;
mod saves;
mod seam;
mod ticks;

use std::io::{Read, Seek, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use glam::{DAffine3, DVec2, IVec2};
use rayon::prelude::*;

pub use self::bearing::Bearing;
pub use self::passes::{Pass, PassSearch};
pub(crate) use self::patch::{Column, Patch};
pub use self::probe::Probe;
use crate::contact::check_position;
use crate::executor::Freshness;
use crate::field::{Field, Prediction};
use crate::stamp::{Extra, FARTHEST_CELL, Stamp};
use crate::tick::Command;
use crate::{
    Action, Contact, Error, Executor, FieldSettings, Material, Scoop, Shape, Sole, Summary,
    Surface, TILE_SIDE, Tick, Usage, Weather,
};

/// A terrain or a mesh, with every track that was ever made in it.
///
/// Contacts, resets and weather are queued, and take effect in the next [`tick`](Self::tick).
///
/// ```
/// use trodden::{glam::DVec2, *};
///
/// let snow = Layer::from(Builtin::Snow).with_soil(Soil::snow(), 0.2);
/// let terrain = Terrain::new(Heightfield::level(DVec2::splat(100.0))?, Material::new([snow]))?;
/// let mut ground = Ground::new(terrain, FieldSettings::default())?;
///
/// ground.press(&Contact::new(Shape::LeftBoot, DVec2::ZERO).with_mass(80.0))?;
/// ground.tick()?;
/// assert!(ground.probe(DVec2::ZERO).unwrap().offset < -0.1);
/// # Ok::<(), Error>(())
/// ```
///
/// A `DVec2` here is a place in the ground's *field*: x and z in its own space, or for a mesh that
/// takes tracks by UV, its UVs in metres. A `DVec3` is a place in the world, which is the ground's
/// own space until it is given a [`pose`](Self::set_pose).
pub struct Ground {
    pub(crate) field: Field,
    queued: Tick,
    /// How many of the queued stamps have been passed across seams.
    crossed: usize,
    /// The surface as the last tick had it, if it has been edited since.
    pub(crate) unedited: Option<Surface>,
    /// A tick that waits for tiles from the disk.
    delayed: Option<Tick>,
    pub(crate) prediction: Prediction,
    pose: DAffine3,
    inverse_pose: DAffine3,
}

impl Ground {
    /// Undisturbed ground.
    pub fn new(surface: impl Into<Surface>, settings: FieldSettings) -> Result<Self, Error> {
        settings.validate()?;
        Ok(Self {
            field: Field::new(surface.into(), settings),
            queued: Tick::default(),
            crossed: 0,
            unedited: None,
            delayed: None,
            prediction: Prediction::default(),
            pose: DAffine3::IDENTITY,
            inverse_pose: DAffine3::IDENTITY,
        })
    }

    /// Gives it an empty file to page tiles to, such as a temporary one. Without one, compressed
    /// tiles stay in memory, past the budget if need be. A second file is not used.
    pub fn with_page_file(mut self, file: impl Read + Write + Seek + Send + 'static) -> Self {
        self.field.set_page_file(file);
        self
    }

    /// Chooses what runs its ticks from now on. By default a [`CpuExecutor`](crate::CpuExecutor).
    pub fn set_executor(&mut self, executor: impl Executor) {
        self.field.set_executor(Box::new(executor));
    }

    /// What runs its ticks.
    pub fn executor(&self) -> &dyn Executor {
        &*self.field.executor
    }

    /// What it is without tracks.
    pub fn surface(&self) -> &Surface {
        &self.field.bed.surface
    }

    /// Replaces the surface at once, and keeps the tracks.
    ///
    /// Other heights, paint, masks or holes are *edits*: the next tick carries them to peers (but not
    /// under rule 1), and saves hold them. Nothing carries a change of size, of mesh or of the
    /// material's own settings, so peers must each make that between the same two ticks.
    pub fn set_surface(&mut self, surface: impl Into<Surface>) {
        let (new, old) = (surface.into(), &self.field.bed.surface);
        if !new.is_edit_of(old) {
            (self.field.level, self.unedited) = (new.clone(), None);
        } else if self.unedited.is_none() && !new.has_maps_of(old) {
            self.unedited = Some(old.clone());
        }
        self.field.set_surface(new);
    }

    /// Takes the surface as it is now for the level's own, so that saves no longer hold the edits so
    /// far. An editor calls this when it has stored the maps themselves.
    pub fn forget_edits(&mut self) {
        self.field.level = self.surface().clone();
    }

    /// Replaces the surface's material, as [`set_surface`](Self::set_surface) does.
    pub fn set_material(&mut self, material: Material) -> Result<(), Error> {
        let mut surface = self.surface().clone();
        surface.set_material(material)?;
        self.set_surface(surface);
        Ok(())
    }

    /// How its tracks are held.
    pub fn settings(&self) -> FieldSettings {
        self.field.settings
    }

    /// Where it lies in the world.
    pub fn pose(&self) -> DAffine3 {
        self.pose
    }

    /// Moves it in the world, with its soil and its tracks. Only queries by a `DVec3` notice.
    pub fn set_pose(&mut self, pose: DAffine3) -> Result<(), Error> {
        if !pose.is_finite() || pose.matrix3.determinant().abs() < 1.0e-18 {
            return Err(Error::invalid(
                "the ground's pose",
                pose,
                "finite, with no scale of 0",
            ));
        }
        (self.pose, self.inverse_pose) = (pose, pose.inverse());
        Ok(())
    }

    /// Queues a contact for one tick. Press it again for as long as it stays.
    pub fn press(&mut self, contact: &Contact) -> Result<(), Error> {
        Tick::check_counts(self.queued.stamps.len() + 1, 0)?;
        self.admit(contact)?;
        self.queued
            .stamps
            .push(Stamp::new(contact, &self.field.settings));
        Ok(())
    }

    /// Queues many contacts, on several threads if that pays. If one is invalid, none is queued.
    pub fn press_all(&mut self, contacts: &[Contact]) -> Result<(), Error> {
        let _span = tracing::trace_span!("stamp").entered();
        let (stamps, settings) = (&mut self.queued.stamps, self.field.settings);
        let (first, commands) = (stamps.len(), self.queued.commands.len());
        Tick::check_counts(first + contacts.len(), 0)?;
        // Contacts that are invalid, pour a heap or may bring a sole are rare, and get a second look.
        let are_plain = AtomicBool::new(true);
        let level = Level::new();
        let stamp = |contact: &Contact| {
            let is_valid = contact.validate_under(settings.rule).is_ok();
            let is_heap = matches!(contact.action, Action::Heap { .. });
            if !is_valid || is_heap || matches!(contact.shape, Shape::Sole(_)) {
                are_plain.store(false, Relaxed);
            }
            if is_valid {
                // A plain x86-64 would round by calling the C library.
                dispatch!(level, _ => Stamp::new(contact, &settings))
            } else {
                Stamp::zeroed()
            }
        };
        stamps.par_extend(contacts.par_iter().with_min_len(1024).map(stamp));
        if are_plain.into_inner() {
            return Ok(());
        }
        let admitted = contacts.iter().try_for_each(|contact| self.admit(contact));
        admitted.inspect_err(|_| {
            self.queued.stamps.truncate(first);
            self.queued.commands.truncate(commands);
        })
    }

    /// Checks a contact, and queues its sole if that is new.
    fn admit(&mut self, contact: &Contact) -> Result<(), Error> {
        contact.validate_under(self.field.settings.rule)?;
        if let Action::Heap { volume } = contact.action {
            self.check_heap(contact, volume)?;
        }
        match &contact.shape {
            Shape::Sole(sole) => self.bring_sole(sole),
            _ => Ok(()),
        }
    }

    /// Queues a sole, if that is new.
    pub(crate) fn bring_sole(&mut self, sole: &Sole) -> Result<(), Error> {
        match self.field.atlas.sole(sole.id(), &self.queued) {
            Some(_) => Ok(()),
            None => self.command(Command::Sole(sole.clone())),
        }
    }

    pub(crate) fn check_heap(&self, contact: &Contact, volume: f32) -> Result<(), Error> {
        let probe = self.probe(contact.at);
        let Some((soil, offset)) = probe.and_then(|at| Some((at.soil?, at.offset))) else {
            let found = format_args!("{:.2}, {:.2}", contact.at.x, contact.at.y);
            let expected = "one with soil, since it pours more of that";
            return Err(Error::invalid("a heap's place", found, expected));
        };
        let width = contact.size.max_element();
        Action::check_heap(volume, width, soil.heap_repose(), offset)
    }

    /// Checks that a tick could hold what is queued, and forgets all of it but its soles.
    pub(crate) fn rehearse_tick(&mut self) -> Result<[usize; 2], Error> {
        let tick = self.take_tick();
        self.field.rehearse(&tick)
    }

    /// What each scoop has taken since the last call, whichever peer queued it.
    ///
    /// On the CPU a scoop is here once its tick has run. On a GPU it comes with the cells, after a
    /// [`refresh`](Self::refresh) or [`synchronize`](Self::synchronize).
    ///
    /// ```
    /// # use trodden::{glam::DVec2, *};
    /// # let sand = Layer::from(Builtin::Sand).with_soil(Soil::sand(), 0.3);
    /// # let terrain = Terrain::new(Heightfield::level(DVec2::splat(9.0))?, Material::new([sand]))?;
    /// # let mut ground = Ground::new(terrain, FieldSettings::default())?;
    /// ground.press(&Contact::scoop(DVec2::ZERO, 0.4, 0.15))?;
    /// ground.tick()?;
    /// for scoop in ground.take_scoops() {
    ///     ground.press(&Contact::heap(DVec2::X, scoop.volume))?;
    /// }
    /// # ground.tick()?;
    /// # assert!(ground.probe(DVec2::X).unwrap().offset > 0.1);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn take_scoops(&mut self) -> Vec<Scoop> {
        self.field.take_scoops()
    }

    /// The weather of the last tick.
    pub fn weather(&self) -> Weather {
        self.field.weather.current
    }

    /// Queues a change of weather, which lasts until the next.
    pub fn set_weather(&mut self, weather: Weather) -> Result<(), Error> {
        weather.validate_under(self.field.settings.rule)?;
        self.queued
            .commands
            .retain(|command| !matches!(command, Command::Weather(_)));
        self.command(Command::Weather(weather))
    }

    /// Queues the removal of all tracks between two corners.
    pub fn reset_area(&mut self, corner: DVec2, opposite: DVec2) -> Result<(), Error> {
        check_position("a corner", corner)?;
        check_position("a corner", opposite)?;
        let cell = |at: DVec2| (at / self.field.settings.cell_size).floor().as_ivec2();
        self.command(Command::Reset(
            [corner.min(opposite), corner.max(opposite)].map(cell),
        ))
    }

    /// Queues the removal of all tracks.
    pub fn reset(&mut self) -> Result<(), Error> {
        self.command(Command::Reset(
            [-FARTHEST_CELL, FARTHEST_CELL].map(IVec2::splat),
        ))
    }

    /// Queues the undoing of all accumulation, thaw, rain and drying so far. Tracks stay as they are.
    pub fn reset_season(&mut self) -> Result<(), Error> {
        match self.field.settings.rule {
            1 => Ok(()),
            _ => self.command(Command::ResetSeason),
        }
    }

    fn command(&mut self, command: Command) -> Result<(), Error> {
        Tick::check_counts(0, self.queued.commands.len() + 1)?;
        self.queued.commands.push(command);
        Ok(())
    }

    /// Queues all that is in a tick, whatever its number. A server merges its clients' input so,
    /// after [`Tick::contacts_only`] unless they may reset its tracks and set its weather.
    pub fn queue(&mut self, input: &Tick) -> Result<(), Error> {
        let Tick {
            stamps, commands, ..
        } = &self.queued;
        Tick::check_counts(
            stamps.len() + input.stamps.len(),
            commands.len() + input.commands.len(),
        )?;
        if self.field.settings.rule == 1
            && input
                .stamps
                .iter()
                .any(|stamp| stamp.extra != Extra::default())
        {
            let why = "the tick has contacts that need rule 2, and this ground follows rule 1";
            return Err(Error::Mismatch(why.into()));
        }
        let rule = self.field.settings.rule;
        input
            .weathers()
            .try_for_each(|weather| weather.validate_under(rule))?;
        self.field.check_soles(input, &self.queued)?;
        self.queued.stamps.extend(&input.stamps);
        let counts = |command: &&Command| {
            rule > 1
                || !matches!(
                    command,
                    Command::ResetSeason | Command::Edit(_) | Command::Apron
                )
        };
        self.queued
            .commands
            .extend(input.commands.iter().filter(counts).cloned());
        Ok(())
    }

    /// How many ticks it has run.
    pub fn ticks(&self) -> u64 {
        self.field.ticks
    }

    /// Whether all soil has stopped slumping and toppling.
    pub fn is_settled(&self) -> bool {
        self.field.is_settled()
    }

    /// Call this once a frame. It takes in the cells that a GPU has sent and asks for newer ones,
    /// without waiting, and returns whether queries are up to date.
    ///
    /// It also reports, once, a failure of the page file that a tick or a query got past. Tiles
    /// that could not be written stay in memory; a query takes one that it cannot read as untouched.
    pub fn refresh(&mut self) -> Result<bool, Error> {
        let _span = tracing::trace_span!("refresh").entered();
        let is_current = self.field.poll(Freshness::Soon);
        self.field.keep_budget();
        self.prediction.update(&mut self.field)?;
        self.field.take_fault().map_or(Ok(is_current), Err)
    }

    /// Waits until queries are up to date. Only a GPU is ever waited for.
    pub fn synchronize(&mut self) {
        self.field.poll(Freshness::Exact);
    }

    /// The hash and the volumes of its tracks. This reads every tile.
    pub fn summary(&mut self) -> Result<Summary, Error> {
        self.field.summary()
    }

    /// Where its tracks are kept just now.
    pub fn usage(&self) -> Usage {
        self.field.usage()
    }

    /// The side of a tile, in metres. Tile `i` reaches from `i` to `i + 1` times this.
    pub fn tile_size(&self) -> f64 {
        self.field.settings.cell_size * TILE_SIDE as f64
    }

    /// Every tile that may hold tracks.
    pub fn tiles(&self) -> Vec<IVec2> {
        self.field.tiles()
    }

    /// A number that rises whenever tracks change, other than by weather.
    pub fn revision(&self) -> u64 {
        self.field.changes().revision
    }

    /// The tiles that may have changed since a [`revision`](Self::revision). None if any may have:
    /// after a load, or sometimes for a revision that is more than 64 behind.
    pub fn tiles_changed_since(&self, revision: u64) -> Option<Vec<IVec2>> {
        self.field.changes().since(revision)
    }
}

impl std::fmt::Debug for Ground {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Ground({} ticks, {:?})", self.ticks(), self.usage())
    }
}
