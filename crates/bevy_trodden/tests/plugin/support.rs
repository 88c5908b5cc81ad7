//! Apps whose time is stepped by hand.

use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use bevy::app::{Plugins, TerminalCtrlCHandlerPlugin};
use bevy::asset::UnapprovedPathMode;
use bevy::log::{Level, LogPlugin, tracing_subscriber};
use bevy::math::DVec2;
use bevy::prelude::*;
use bevy::render::{RenderPlugin, settings::WgpuSettings};
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;
use bevy_trodden::prelude::*;

/// Metres of soil.
pub const DEPTH: f32 = 0.3;

pub fn covered_with(soil: Soil) -> GroundMaterial {
    GroundMaterial::new([Layer::from(Builtin::Snow).with_soil(soil, DEPTH)])
}

pub fn level(material: GroundMaterial) -> Ground {
    let level = Heightfield::level(DVec2::splat(400.0)).unwrap();
    Ground::new(Terrain::new(level, material).unwrap())
}

pub fn snow() -> Ground {
    level(covered_with(Soil::snow()))
}

/// A box that presses 5 cm deep.
pub fn block(x: f32, z: f32) -> (Deformer, Transform) {
    (Deformer::new(Shape::Box), Transform::from_xyz(x, DEPTH, z))
}

/// The warnings and errors of all tests so far.
static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Log;

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        eprint!("{}", String::from_utf8_lossy(bytes));
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn times_logged(text: &str) -> usize {
    String::from_utf8_lossy(&LOG.lock().unwrap())
        .matches(text)
        .count()
}

/// The messages of one kind so far.
#[derive(Resource)]
struct Heard<M>(Vec<M>);

#[derive(Deref, DerefMut)]
pub struct Game(App);

impl Game {
    /// With 60 frames a second.
    pub fn new<M>(plugins: impl Plugins<M>) -> Self {
        static LOGGER: Once = Once::new();
        LOGGER.call_once(|| {
            tracing_subscriber::fmt()
                .with_max_level(Level::WARN)
                .with_ansi(false)
                .with_writer(|| Log)
                .init()
        });
        let mut game = Self(App::new());
        game.add_plugins(plugins);
        game.set_rate(60.0);
        game.listen::<GroundContact>();
        game.listen::<Scooped>();
        game.listen::<Ticked>();
        game.finish();
        game.cleanup();
        game
    }

    /// A dedicated server, after its first frame, in which no time passes.
    pub fn server<M>(plugins: impl Plugins<M>) -> Self {
        let mut game = Self::new((MinimalPlugins, plugins, TroddenPlugin::default()));
        game.update();
        game
    }

    /// A server with snow.
    pub fn snowy() -> (Self, Entity) {
        let mut game = Self::server(());
        let ground = game.spawn(snow());
        (game, ground)
    }

    /// All that an example has but the window and the renderer.
    pub fn example(game: fn(&mut App)) -> Self {
        let render = RenderPlugin {
            render_creation: WgpuSettings {
                backends: None,
                ..default()
            }
            .into(),
            ..default()
        };
        let assets = AssetPlugin {
            unapproved_path_mode: UnapprovedPathMode::Allow,
            watch_for_changes_override: Some(false),
            ..default()
        };
        let plugins = DefaultPlugins
            .set(render)
            .set(assets)
            .disable::<WinitPlugin>();
        Self::new((
            plugins
                .disable::<LogPlugin>()
                .disable::<TerminalCtrlCHandlerPlugin>(),
            game,
        ))
    }

    pub fn set_rate(&mut self, frames_a_second: f64) {
        let frame = Duration::from_secs_f64(frames_a_second.recip());
        self.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    }

    pub fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.update());
    }

    /// For what other threads load.
    pub fn until(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed().as_secs() < 30, "waited in vain for {what}");
            self.update();
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn get<C: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn all<C: Component>(&mut self) -> Vec<Entity> {
        let world = self.world_mut();
        world
            .query_filtered::<Entity, With<C>>()
            .iter(world)
            .collect()
    }

    pub fn position(&mut self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).translation
    }

    /// Puts an entity somewhere, and runs a frame.
    pub fn go(&mut self, entity: Entity, to: Vec3) {
        self.get::<Transform>(entity).translation = to;
        self.update();
    }

    pub fn hold(&mut self, keys: &[KeyCode]) {
        let mut input = self.world_mut().resource_mut::<ButtonInput<KeyCode>>();
        input.release_all();
        keys.iter().for_each(|&key| input.press(key));
    }

    /// Metres that a print is deep, at a place in a ground's field.
    pub fn depth(&mut self, ground: Entity, x: f32, z: f32) -> f32 {
        -self
            .get::<Ground>(ground)
            .probe(Vec2::new(x, z).as_dvec2())
            .unwrap()
            .offset
    }

    pub fn summary(&mut self, ground: Entity) -> trodden::Summary {
        self.get::<Ground>(ground).summary().unwrap()
    }

    pub fn listen<M: Message + Clone>(&mut self) {
        let hear = |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
            heard.0.extend(messages.read().cloned());
        };
        self.insert_resource(Heard::<M>(Vec::new()))
            .add_systems(Last, hear);
    }

    /// The messages since the last call.
    pub fn heard<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.world_mut().resource_mut::<Heard<M>>().0)
    }

    pub fn landings(&mut self) -> Vec<GroundContact> {
        let mut contacts = self.heard::<GroundContact>();
        contacts.retain(|contact| contact.kind == GroundContactKind::Landed);
        contacts
    }
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
