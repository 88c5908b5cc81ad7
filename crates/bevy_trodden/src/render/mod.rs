//! Connects `trodden_draw` to Bevy. Without Bevy's renderer, as on a server, none of this is added.

mod air;
mod bricks;
mod drawn;
mod engine;
mod filter;
mod images;
mod material;
mod patches;
mod quality;
mod sets;
mod shaders;
mod sky;
mod view;
mod writes;

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::RenderDevice;

pub use self::drawn::{Drawn, NotDrawn};
pub use self::engine::TextureCompression;
pub use self::filter::LayerFilter;
pub use self::quality::{Quality, Spray};
pub use self::sky::Sky;
pub use self::view::GroundView;
use crate::TroddenSystems;

pub(crate) fn plugin(app: &mut App) {
    let draw = (
        drawn::start_over.run_if(resource_exists_and_changed::<RenderDevice>),
        drawn::join_terrains,
        drawn::start_drawing,
        drawn::stand_meshes,
        drawn::draw,
    );
    let daylight = (
        sky::paint_sky,
        sky::light_cameras,
        air::fit_haze,
        air::fit_cascades,
    );
    // Early enough for a new patch to be drawn in the frame in which the one it replaces is gone.
    let in_time = TroddenSystems::Draw
        .before(AssetEventSystems)
        .before(VisibilitySystems::VisibilityPropagate)
        .before(bevy::camera::CameraUpdateSystems);
    app.add_plugins((
        MaterialPlugin::<material::PatchMaterial>::default(),
        bricks::plugin,
        writes::plugin,
    ))
    .init_resource::<GroundView>()
    .init_resource::<LayerFilter>()
    .init_resource::<Quality>()
    .init_resource::<Spray>()
    .init_resource::<air::HazeThinning>()
    .init_resource::<TextureCompression>()
    .init_resource::<patches::PatchMeshes>()
    .init_resource::<drawn::Looks>()
    .init_resource::<drawn::Landscapes>()
    .add_observer(drawn::forget_replaced_ground)
    .add_observer(drawn::despawn_patches)
    .configure_sets(PostUpdate, in_time)
    .add_systems(PreStartup, shaders::add_shaders)
    .add_systems(
        PostUpdate,
        (daylight.chain(), draw.chain())
            .chain()
            .in_set(TroddenSystems::Draw),
    )
    .sub_app_mut(RenderApp)
    .add_systems(ExtractSchedule, drawn::sort_materials);
}
