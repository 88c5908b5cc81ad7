//! Where meshes stand, and the gizmo that moves them.

use anyhow::Result;
use bevy::camera::visibility::RenderLayers;
use bevy::camera::{CameraOutputMode, Viewport as Area};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::Skybox;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::render::render_resource::BlendState;
use bevy_gizmos::transform_gizmo::{
    TransformGizmoAxis, TransformGizmoCamera, TransformGizmoFocus, TransformGizmoMode,
    TransformGizmoPlugin, TransformGizmoSettings, TransformGizmoState,
};
use bevy_gizmos_render::transform_gizmo_render::TransformGizmoRenderPlugin;
use bevy_trodden::Ground;
use trodden::Terrain;
use trodden_io::{Document, SceneMesh};

use super::camera::Rig;
use super::studio::{Editing, Part, Studio};
use super::tools::{Kind, Toolbox};
use super::viewport::Viewport;
use crate::stage;

/// As a scene has it.
#[derive(Clone, Copy, PartialEq)]
pub struct Placement {
    pub position: DVec3,
    /// Degrees about x, y and z.
    pub rotation: Vec3,
    pub scale: Vec3,
}

/// To a hundredth.
fn degrees(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    (Vec3::new(x, y, z).map(f32::to_degrees) * 100.0).round() / 100.0 + 0.0
}

impl Placement {
    pub fn of(mesh: &SceneMesh) -> Self {
        Self {
            position: mesh.position,
            rotation: degrees(mesh.rotation),
            scale: mesh.scale,
        }
    }

    fn transform(self) -> Transform {
        let Vec3 { x, y, z } = self.rotation.map(f32::to_radians);
        Transform {
            translation: self.position.as_vec3(),
            rotation: Quat::from_euler(EulerRot::YXZ, y, x, z),
            scale: self.scale,
        }
    }

    /// The corners of a box around the mesh, from its position.
    pub fn bounds(self, mesh: &SceneMesh) -> [Vec3; 2] {
        let [low, high] = mesh.geometry.bounds();
        let matrix = self.transform().compute_affine().matrix3;
        let (centre, half) = (
            matrix * low.midpoint(high),
            matrix.abs() * ((high - low) / 2.0),
        );
        [centre - half, centre + half]
    }

    /// Stands it on the hard ground, in whatever soil lies there.
    pub fn drop_onto(&mut self, terrain: Option<&Terrain>, mesh: &SceneMesh) {
        if let Some(terrain) = terrain {
            let [low, high] = self.bounds(mesh).map(|corner| corner.as_dvec3());
            let middle = self.position + low.midpoint(high);
            self.position.y = terrain.heightfield().height(middle.xz()) - low.y;
        }
    }

    pub fn apply(
        self,
        document: &mut Document,
        index: usize,
        ground: &mut trodden::Ground,
    ) -> Result<()> {
        let position = (self.position * 1000.0).round() / 1000.0;
        Ok(document.place_mesh(index, ground, position, self.rotation, self.scale)?)
    }
}

/// What the gizmo moves, in the selected mesh's stead.
#[derive(Component)]
pub struct Handle;

pub fn plugin(app: &mut App) {
    app.add_plugins((TransformGizmoPlugin, TransformGizmoRenderPlugin))
        .insert_resource(TransformGizmoSettings {
            axis_hit_distance: 10.0,
            confine_cursor: false,
            screen_scale_factor: 0.13,
            ..default()
        })
        .add_systems(PostStartup, set_up_overlay);
    app.world_mut().spawn((Handle, Transform::IDENTITY));
    // The picture is drawn into an image. This only tells the gizmo where that lies in the window.
    let camera = Camera {
        is_active: false,
        order: -1,
        ..default()
    };
    app.world_mut()
        .spawn((Camera3d::default(), camera, TransformGizmoCamera));
}

type IsOverlay = (With<Camera3d>, With<RenderLayers>);

/// Has the gizmo's own camera draw over the panels.
fn set_up_overlay(mut commands: Commands, overlay: Single<(Entity, &mut Camera), IsOverlay>) {
    let (entity, mut camera) = overlay.into_inner();
    (camera.order, camera.clear_color) = (2, ClearColorConfig::Custom(Color::NONE));
    camera.output_mode = CameraOutputMode::Write {
        blend_state: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        clear_color: ClearColorConfig::None,
    };
    // A `Sky` gives one to every camera.
    let remove_sky = |added: On<Add, Skybox>, mut commands: Commands| {
        commands
            .entity(added.entity)
            .remove::<(Skybox, DistanceFog)>();
    };
    commands
        .entity(entity)
        .insert(Tonemapping::None)
        .observe(remove_sky);
}

type IsOfGizmo = Or<(With<TransformGizmoCamera>, IsOverlay)>;

pub fn aim_gizmo(
    mut commands: Commands,
    mut cameras: Query<(Entity, &mut Camera, Has<TransformGizmoCamera>), IsOfGizmo>,
    handle: Single<Entity, With<Handle>>,
    (rig, viewport, toolbox): (Res<Rig>, Res<Viewport>, Res<Toolbox>),
) {
    let is_shown = toolbox.kind == Kind::Select && toolbox.mesh.is_some() && !viewport.is_covered;
    match is_shown {
        true => commands.entity(*handle).insert_if_new(TransformGizmoFocus),
        false => commands.entity(*handle).remove::<TransformGizmoFocus>(),
    };
    for (entity, mut camera, only_aims) in &mut cameras {
        camera.is_active = is_shown && !only_aims;
        camera.viewport = is_shown.then(|| Area {
            physical_position: viewport.corner,
            physical_size: viewport.size.max(UVec2::ONE),
            ..default()
        });
        commands.entity(entity).insert(stage::lens(rig.viewpoint()));
    }
}

/// A mesh that is being moved has a draft. It is placed for good once the mouse lets go, since that can
/// take long.
pub fn follow_gizmo(
    mut editing: Editing,
    mut toolbox: ResMut<Toolbox>,
    (gizmo, settings): (Res<TransformGizmoState>, Res<TransformGizmoSettings>),
    mut handle: Single<&mut Transform, With<Handle>>,
) {
    let terrain = editing.terrain().filter(|_| toolbox.snaps);
    let meshes = &editing.studio.document.scene().meshes;
    let Some((index, mesh)) = toolbox
        .mesh
        .and_then(|index| Some((index, meshes.get(index)?)))
    else {
        (toolbox.mesh, toolbox.draft) = (None, None);
        return;
    };
    let placed = Placement::of(mesh);
    if gizmo.active && **handle != gizmo.start_transform {
        let mut draft = placed;
        match settings.mode {
            TransformGizmoMode::Translate => draft.position = handle.translation.as_dvec3(),
            TransformGizmoMode::Rotate => draft.rotation = degrees(handle.rotation),
            TransformGizmoMode::Scale => {
                draft.scale = toolbox.scaled(placed.scale, (handle.scale * 1.0e4).round() / 1.0e4)
            }
        }
        if (settings.mode, gizmo.axis)
            != (TransformGizmoMode::Translate, Some(TransformGizmoAxis::Y))
        {
            draft.drop_onto(terrain.as_ref(), mesh);
        }
        toolbox.draft = Some(draft);
    } else if !gizmo.active {
        handle.set_if_neq(toolbox.draft.unwrap_or(placed).transform());
        if let Some(draft) = toolbox
            .draft
            .take_if(|_| !editing.studio.is_busy)
            .filter(|&it| it != placed)
        {
            let (studio, mut grounds) = editing.change();
            let ground = studio.ground_of_mesh(index);
            let outcome = draft.apply(&mut studio.document, index, grounds[ground]);
            studio.notices.check(outcome);
        }
    }
}

/// Puts each mesh where the document has it, or where its draft does.
pub fn pose_meshes(
    (studio, toolbox): (Res<Studio>, Res<Toolbox>),
    mut parts: Query<(&Part, &Ground, &mut Transform)>,
) {
    for (index, mesh) in studio.document.scene().meshes.iter().enumerate() {
        let own = studio.shown.get(studio.ground_of_mesh(index));
        let Some((_, ground, mut transform)) =
            parts.iter_mut().find(|(part, ..)| Some(&part.0) == own)
        else {
            continue;
        };
        let rotation = ground
            .surface()
            .as_mesh()
            .map_or(mesh.rotation, |it| it.rotation());
        let mut pose = Transform::from_translation(mesh.position.as_vec3()).with_rotation(rotation);
        if let Some(draft) = toolbox.draft.filter(|_| toolbox.mesh == Some(index)) {
            // The old scale is in the surface already.
            let change = draft.transform().to_matrix()
                * Placement::of(mesh).transform().to_matrix().inverse();
            let moved = change * pose.to_matrix();
            if moved.determinant().is_normal() {
                pose = Transform::from_matrix(moved);
            }
        }
        transform.set_if_neq(pose);
    }
}
