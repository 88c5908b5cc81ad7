#![doc = include_str!("../README.md")]

mod autosave;
mod backend;
mod chunks;
mod deformer;
mod earthwork;
mod feet;
mod figures;
mod ground;
mod ground_mesh;
mod ownership;
mod passes;
#[cfg(feature = "avian")]
mod physics;
mod picking;
mod query;
mod render;
mod replica;
#[cfg(feature = "replicon")]
mod replicon;
mod scene;
mod sync;
mod ticking;
mod touch;
mod trace;

use bevy::prelude::*;

pub use autosave::GroundAutosave;
pub use backend::Backend;
pub use chunks::{Chunk, ChunkLoader, Chunks};
pub use deformer::Deformer;
pub use earthwork::{Earthwork, Scooped};
pub use feet::Feet;
pub use figures::{Bodywork, Figure, Figures, Truck};
pub use ground::{Ground, Subdivision};
pub use ground_mesh::GroundMesh;
pub use ownership::LocalPlayer;
pub use passes::{ContactId, GroundPass};
#[cfg(feature = "avian")]
pub use physics::{Belt, IgnoreSoil, SoilContact, TroddenPhysicsPlugin};
pub use query::{GroundHit, Grounds};
pub use render::{
    Drawn, GroundView, LayerFilter, NotDrawn, Quality, Sky, Spray, TextureCompression,
};
pub use replica::Replica;
#[cfg(feature = "replicon")]
pub use replicon::{GroundId, InputRefused, PlayerOf, TroddenRepliconPlugin};
pub use scene::{GroundScene, GroundSceneRoot};
pub use sync::{GroundPublisher, GroundSubscriber};
pub use ticking::{ScriptPlayer, Ticked};
pub use touch::{GroundContact, GroundContactKind};
pub use trace::Teleported;
pub use {trodden, trodden_io};

/// What most games need.
pub mod prelude {
    pub use trodden::{
        Builtin, Cliff, Contact, FieldSettings, Heightfield, Layer, Material as GroundMaterial,
    };
    pub use trodden::{
        Overlay, PassSearch, Scatter, Shape, Soil, Terrain, Tick, TrackMapping, Weather,
    };
    pub use trodden_io::{load_tracks, save_tracks};

    pub use crate::{
        Backend, ContactId, Deformer, Earthwork, Feet, Ground, GroundContact, GroundContactKind,
        GroundHit, GroundMesh, GroundPass,
    };
    pub use crate::{ChunkLoader, Chunks, GroundAutosave, LocalPlayer};
    #[cfg(feature = "replicon")]
    pub use crate::{GroundId, PlayerOf, TroddenRepliconPlugin};
    pub use crate::{
        GroundSceneRoot, Grounds, Replica, Scooped, Sky, Subdivision, Teleported, Ticked,
        TroddenPlugin, TroddenSystems,
    };
    #[cfg(feature = "avian")]
    pub use crate::{IgnoreSoil, TroddenPhysicsPlugin};
}

/// Simulates every [`Ground`], and draws it where there is a renderer. Add it after Bevy's own
/// plugins; on a server, `MinimalPlugins` are enough.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TroddenPlugin {
    /// What runs ticks at first. The [`Backend`] resource changes it later.
    pub backend: Backend,
}

impl TroddenPlugin {
    /// Sets [`backend`](Self::backend).
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend }
    }
}

/// The plugin's work in a frame: in this order, in `PostUpdate`, after animation.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TroddenSystems {
    /// Makes grounds from scenes and meshes, and moves them to their transforms.
    Prepare,
    /// Finds where each [`Deformer`] touches, and sends [`GroundContact`].
    Touch,
    /// Runs the ticks that are due, and sends [`Ticked`] and [`Scooped`].
    Tick,
    /// Brings the picture up to date.
    Draw,
}

impl Plugin for TroddenPlugin {
    fn build(&self, app: &mut App) {
        use TroddenSystems::{Draw, Prepare, Tick, Touch};
        let in_order = (Prepare, Touch, Tick, Draw).chain();
        let prepare = (
            scene::spawn_scenes.run_if(resource_exists::<Assets<GroundScene>>),
            ground_mesh::cover_meshes.run_if(resource_exists::<Assets<Mesh>>),
            chunks::load,
            autosave::load,
            ground::follow_transforms,
            backend::choose_executors,
        );
        let pipelines = backend::GpuPipelines::for_app(app);
        app.insert_resource(self.backend)
            .insert_resource(pipelines)
            .add_systems(PostStartup, backend::build_pipelines_at_startup)
            .add_message::<GroundContact>()
            .add_message::<Scooped>()
            .add_message::<Ticked>()
            .configure_sets(
                PostUpdate,
                in_order
                    .after(bevy::app::AnimationSystems)
                    .before(TransformSystems::Propagate),
            )
            .add_systems(
                PostUpdate,
                feet::find_bones
                    .before(bevy::app::AnimationSystems)
                    .before(Prepare),
            )
            .add_systems(PostUpdate, prepare.chain().in_set(Prepare))
            .add_systems(
                PostUpdate,
                (trace::forget_teleported, touch::find_contacts)
                    .chain()
                    .in_set(Touch),
            )
            .add_systems(
                PostUpdate,
                (
                    ticking::press_owed,
                    ticking::run_ticks,
                    earthwork::report_scoops,
                )
                    .chain()
                    .in_set(Tick),
            )
            .add_systems(
                Last,
                (autosave::save, chunks::unload).after(bevy::window::ExitSystems),
            )
            .add_observer(autosave::stop::<Discard, GroundAutosave>)
            .add_observer(autosave::stop::<Discard, Ground>)
            .add_observer(autosave::stop::<Add, sync::HasFollowed>)
            .add_observer(chunks::save_removed)
            .add_observer(trace::forget_removed)
            .register_type::<ChunkLoader>()
            .register_type::<LocalPlayer>()
            .register_type::<Backend>()
            .register_type::<GroundSceneRoot>()
            .register_type::<Teleported>()
            .register_type::<ContactId>()
            .register_type::<Deformer>()
            .register_type::<Subdivision>()
            .add_plugins((scene::plugin, picking::plugin, figures::plugin));
        if app.get_sub_app(bevy::render::RenderApp).is_some() {
            app.add_plugins(render::plugin);
        }
    }
}
