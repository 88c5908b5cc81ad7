//! Draws ground. Without Bevy's renderer, as on a server, none of this is added.

mod drawn;
mod images;
mod material;
mod patches;
mod settings;
mod sky;
mod uploads;
mod variant;
mod writes;

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;

pub use self::drawn::Drawn;
pub use self::sky::Sky;
pub use self::variant::GroundView;
use crate::TroddenSystems;

pub(crate) fn plugin(app: &mut App) {
    let draw = (
        drawn::start_over.run_if(resource_exists_and_changed::<RenderDevice>),
        drawn::start_drawing,
        drawn::update_materials,
        drawn::follow_cameras,
    );
    let daylight = (sky::paint_sky, sky::light_cameras);
    // Early enough for a new patch to be drawn in the frame in which the one it replaces is gone.
    let in_time = TroddenSystems::Draw
        .before(AssetEventSystems)
        .before(VisibilitySystems::VisibilityPropagate)
        .before(bevy::camera::CameraUpdateSystems);
    app.add_plugins((
        MaterialPlugin::<material::PatchMaterial>::default(),
        writes::plugin,
    ))
    .init_resource::<GroundView>()
    .init_resource::<patches::PatchMeshes>()
    .init_resource::<uploads::Stacks>()
    .add_observer(drawn::forget_replaced_ground)
    .add_observer(drawn::despawn_patches)
    .configure_sets(PostUpdate, in_time)
    .add_systems(PreStartup, material::add_shaders)
    .add_systems(
        PostUpdate,
        (draw.chain(), daylight.chain())
            .chain()
            .in_set(TroddenSystems::Draw),
    );
}
