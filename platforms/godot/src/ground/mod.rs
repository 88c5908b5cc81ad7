//! The ground's node: its properties, and its life in the tree.

mod commands;
mod frames;
mod queries;

use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{Camera3D, Engine, FileAccess, IStaticBody3D, StaticBody3D};
use godot::global::Error;
use godot::prelude::*;
use trodden::{Contact, Ground};

use self::frames::{DebugView, Drawing, Quality};
use crate::convert::{affine, transform};
use crate::draw::view::Sun;
use crate::files::{SCENE_SUFFIX, godot_path, with_godot_paths};
use crate::level::Level;
use crate::weather::TroddenWeather;

const GROUP: &str = "_trodden_grounds";
/// The priority of what presses. That comes after a game's own nodes, and the grounds after it.
pub const PRESSING: i32 = 1000;

/// Names a terrain or a mesh: its node, and its index there.
pub type GroundKey = (InstanceId, usize);

/// Ground that takes tracks and keeps them: a Trodden scene, with its terrain and its meshes.
///
/// Any [TroddenDeformer] or [TroddenFigure] in its world presses into it. Its collider is the hard
/// ground, under the soil: [method wade] keeps a character at the depth that the soil bears.
#[derive(GodotClass)]
#[class(tool, init, base = StaticBody3D)]
pub struct TroddenGround {
    /// A Trodden scene. Its name must end in `.ground.toml` for it to be exported. Without one, the
    /// ground is 100 m of level snow.
    #[export(file = "*.toml")]
    #[var(set = set_scene)]
    scene: GString,
    /// Whether the scene's own stamps, tracks and forecast play.
    #[export]
    #[init(val = true)]
    play_script: bool,
    /// In place of the scene's weather.
    #[export]
    weather: Option<Gd<TroddenWeather>>,
    /// Whether the hard ground is a collider.
    #[export]
    #[var(set = set_use_collision)]
    #[init(val = true)]
    use_collision: bool,

    #[export_group(name = "Drawing")]
    /// How much detail is drawn.
    #[export]
    quality: Quality,
    /// Whether contacts throw up grains and clods.
    #[export]
    #[init(val = true)]
    spray: bool,
    /// The render layers that it is drawn on.
    #[export(flags_3d_render)]
    #[init(val = 1)]
    layers: u32,
    /// For a split screen: up to four cameras that it is detailed around. Without any, its viewport's.
    #[export]
    cameras: Array<Option<Gd<Camera3D>>>,
    /// What to show in place of the lit surface.
    #[export]
    debug_view: DebugView,

    level: Option<Level>,
    /// Why the scene has not loaded, or what was wrong with it.
    warnings: Vec<String>,
    /// Of its newest file, when it loaded in the editor.
    modified: u64,
    /// That of the level.
    pose: Option<Transform3D>,
    shape_owners: Vec<u32>,
    drawing: Drawing,
    sun: Sun,
    base: Base<StaticBody3D>,
}

#[godot_api]
impl IStaticBody3D for TroddenGround {
    // A script that extends the class would replace the virtual methods, but not this.
    fn on_notification(&mut self, what: Notification) {
        let is_editor = Engine::singleton().is_editor_hint();
        match what {
            Notification::ENTER_TREE => {
                process_late(&mut self.base_mut(), PRESSING + 1);
                self.base_mut().add_to_group(GROUP);
                match self.level {
                    Some(_) => self.follow_pose(),
                    None => _ = self.reload(),
                }
            }
            Notification::EXIT_TREE => self.drawing = Drawing::Due,
            Notification::INTERNAL_PHYSICS_PROCESS if !is_editor => self.run_due_ticks(),
            Notification::INTERNAL_PROCESS => self.draw(),
            Notification::APPLICATION_FOCUS_IN if is_editor && self.is_stale() => _ = self.reload(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_exported = self.scene.is_empty() || self.scene.ends_with(SCENE_SUFFIX);
        let name = format!("The scene is not exported unless its name ends in {SCENE_SUFFIX}.");
        let warnings = self.warnings.iter().chain((!is_exported).then_some(&name));
        warnings.map(GString::from).collect()
    }
}

#[godot_api]
impl TroddenGround {
    /// The scene has loaded, with none of the tracks from before.
    #[signal]
    fn loaded();

    /// A scoop has taken so many cubic metres of soil. A [method heap] of that volume puts it back.
    #[signal]
    fn scooped(position: Vector3, volume: f32);

    /// Loads the scene again, and so drops all tracks. After an error there is no ground.
    #[func]
    fn reload(&mut self) -> Error {
        let loaded = Level::load(&self.scene).inspect_err(|error| self.report(error));
        self.warnings = match &loaded {
            Ok(level) => (level.scene.notes.iter().filter(|note| note.is_warning))
                .map(with_godot_paths)
                .inspect(|note| godot_warn!("{note}"))
                .collect(),
            Err(error) => vec![error.clone()],
        };
        (self.level, self.pose) = (loaded.ok(), None);
        self.modified = self.last_modified();
        self.follow_pose();
        self.follow_surfaces();
        self.base_mut().update_configuration_warnings();
        if self.level.is_none() {
            return Error::ERR_CANT_OPEN;
        }
        self.signals().loaded().emit();
        Error::OK
    }

    #[func]
    fn set_scene(&mut self, path: GString) {
        (self.scene, self.level) = (path, None);
        if self.base().is_inside_tree() {
            self.reload();
        }
    }

    #[func]
    fn set_use_collision(&mut self, is_used: bool) {
        self.use_collision = is_used;
        self.shape_collider();
    }
}

impl TroddenGround {
    /// Calls `read` with every ground in a node's world.
    pub fn with_all_around<T>(
        node: &Gd<impl Inherits<Node3D>>,
        read: impl FnOnce(&[(GroundKey, &Ground)]) -> T,
    ) -> T {
        let node = node.clone().upcast::<Node3D>();
        let nodes = node.get_tree().get_nodes_in_group(GROUP);
        let nodes = nodes.iter_shared().filter_map(|own| own.try_cast().ok());
        let is_near = |own: &Gd<Self>| own.get_world_3d() == node.get_world_3d();
        let mut nodes = Vec::from_iter(nodes.filter(is_near));
        (nodes.iter_mut()).for_each(|own| own.bind_mut().follow_pose());
        let bound = Vec::from_iter(nodes.iter().map(|own| (own.instance_id(), own.bind())));
        read(&Vec::from_iter(bound.iter().flat_map(|(id, own)| {
            let grounds = own.level.iter().flat_map(|level| &level.grounds);
            (grounds.enumerate()).map(|(index, ground)| ((*id, index), ground))
        })))
    }

    /// Queues contacts on a ground that [`with_all_around`](Self::with_all_around) has just given.
    pub fn press((node, index): GroundKey, contacts: &[Contact]) {
        let mut node = Gd::<Self>::from_instance_id(node);
        let job = |all: &mut [&mut Ground]| all[index].press_all(contacts);
        node.bind_mut().with_grounds(Error::FAILED, job);
    }

    fn report(&self, error: impl std::fmt::Display) {
        godot_error!("{}: {error}", self.base().get_name());
    }

    fn is_stale(&self) -> bool {
        self.level.is_none() || self.last_modified() != self.modified
    }

    fn last_modified(&self) -> u64 {
        let level = (self.level.as_ref()).filter(|_| Engine::singleton().is_editor_hint());
        let inputs = level.iter().flat_map(|level| &level.scene.inputs);
        let times = inputs.map(|path| FileAccess::get_modified_time(&godot_path(path)));
        times.max().unwrap_or(0)
    }

    /// Where the node is now.
    fn placed_level(&mut self) -> Option<&Level> {
        self.follow_pose();
        self.level.as_ref()
    }

    fn follow_pose(&mut self) {
        let is_placed = self.base().is_inside_tree();
        let pose = is_placed.then(|| self.base().get_global_transform());
        if std::mem::replace(&mut self.pose, pose) != pose
            && let Some((level, pose)) = self.level.as_mut().zip(pose)
            && let Err(error) = level.set_pose(affine(pose))
        {
            self.report(error);
        }
    }

    /// After the heights, paint or holes may have changed.
    fn follow_surfaces(&mut self) {
        self.drawing = Drawing::Due;
        self.shape_collider();
    }

    fn shape_collider(&mut self) {
        let level = self.level.iter().filter(|_| self.use_collision);
        let grounds = level.flat_map(|level| level.grounds.iter().zip(&level.poses));
        let shapes = Vec::from_iter(grounds.flat_map(|(ground, &pose)| {
            let shapes = crate::collider::shapes(ground.surface()).into_iter();
            shapes.map(move |(shape, within)| (shape, transform(pose) * within))
        }));
        let (this, old) = (self.to_gd(), std::mem::take(&mut self.shape_owners));
        let mut body = self.base_mut();
        old.into_iter().for_each(|id| body.remove_shape_owner(id));
        let owners = Vec::from_iter(shapes.into_iter().map(|(shape, place)| {
            let owner = body.create_shape_owner(&this);
            body.shape_owner_set_transform(owner, place);
            body.shape_owner_add_shape(owner, &shape);
            owner
        }));
        drop(body);
        self.shape_owners = owners;
    }
}

/// Has a node's internal notifications sent in each frame and physics step, at a priority
/// unless the game has chosen one.
pub fn process_late(node: &mut Node, priority: i32) {
    let is_chosen = node.get_process_priority() != 0 || node.get_physics_process_priority() != 0;
    // The editor would save it with the scene.
    if !is_chosen && !Engine::singleton().is_editor_hint() {
        node.set_process_priority(priority);
        node.set_physics_process_priority(priority);
    }
    node.set_process_internal(true);
    node.set_physics_process_internal(true);
}
