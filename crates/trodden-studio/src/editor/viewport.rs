//! The picture between the panels. It is drawn into an image, so that a software rasteriser can draw
//! it small and only when it changes, and the panels stay quick.

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureFormat};
use bevy_trodden::{Drawn, Ground, GroundView, LayerFilter, Quality, Sky, Subdivision};
use trodden::Surface;

use super::camera::Rig;
use super::input::Backlog;
use super::screenshot::Shots;
use crate::stage;

/// Frames that a change takes to reach the picture.
pub const LAG: u32 = 2;
/// Seconds after which all spray has come down.
const SPRAY_TIME: f64 = 2.5;

/// The camera, the size in pixels, and each ground's revision and settings.
type Source = (Transform, UVec2, Vec<(u64, Surface)>);

#[derive(Resource)]
pub struct Viewport {
    pub image: Handle<Image>,
    /// Whether a dialog or a menu may lie over it.
    pub is_covered: bool,
    /// Of the area that shows it, in pixels.
    pub corner: UVec2,
    pub size: UVec2,
    /// The share of that at which it is drawn.
    pub scale: f32,
    is_software: bool,
    camera: Entity,
    frames_left: u32,
    /// What it was last drawn from.
    source: Option<Source>,
    /// When to draw once more, without what is in the air.
    settles_at: Option<f64>,
}

impl Viewport {
    fn redraw(&mut self) {
        self.frames_left = self.frames_left.max(LAG);
    }
}

pub fn spawn(world: &mut World, is_software: bool) {
    let image = world.add_asset(Image::new_target_texture(
        64,
        64,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let camera = world
        .spawn((Camera3d::default(), RenderTarget::from(image.clone())))
        .id();
    let scale = if is_software { 0.5 } else { 1.0 };
    // The first frames pass while shaders load.
    world.insert_resource(Viewport {
        image,
        is_covered: false,
        corner: UVec2::ZERO,
        size: UVec2::splat(64),
        scale,
        is_software,
        camera,
        frames_left: 2 * LAG,
        source: None,
        settles_at: None,
    });
}

type GroundAndPicture<'a> = (&'a Ground, Option<&'a Drawn>);

type IsChanged = Or<(
    Changed<Sky>,
    Changed<Subdivision>,
    (Changed<Transform>, With<Ground>),
    (Changed<Transform>, With<Mesh3d>),
)>;

pub fn draw_when_needed(
    mut commands: Commands,
    mut viewport: ResMut<Viewport>,
    (rig, backlog, time): (Res<Rig>, Res<Backlog>, Res<Time>),
    (view, quality, filter, shots): (Res<GroundView>, Res<Quality>, Res<LayerFilter>, Res<Shots>),
    mut images: ResMut<Assets<Image>>,
    (grounds, changed): (Query<GroundAndPicture>, Query<(), IsChanged>),
    mut cameras: Query<&mut Camera>,
) -> Result {
    let size = (viewport.size.as_vec2() * viewport.scale)
        .as_uvec2()
        .max(UVec2::splat(16));
    let size = shots.current.map_or(size, |shot| shot.size);
    let source = Some((
        rig.pose,
        size,
        grounds
            .iter()
            .map(|(ground, _)| (ground.revision(), ground.surface().clone()))
            .collect(),
    ));
    let is_moving = grounds.iter().any(|(ground, drawn)| {
        !ground.weather().is_calm() || !drawn.is_some_and(Drawn::is_complete)
    });
    let revisions = |source: &Source| source.2.iter().map(|(revision, _)| revision).sum::<u64>();
    let now = time.elapsed_secs_f64();
    if (source.as_ref().zip(viewport.source.as_ref()))
        .is_some_and(|(new, old)| revisions(new) != revisions(old))
    {
        viewport.settles_at = Some(now + SPRAY_TIME);
    }
    let has_settled = viewport.settles_at.take_if(|time| *time < now).is_some();
    if std::mem::replace(&mut viewport.source, source) != viewport.source
        || is_moving
        || has_settled
        || view.is_changed()
        || quality.is_changed()
        || filter.is_changed()
        || shots.current.is_some()
        || !changed.is_empty()
    {
        viewport.redraw();
    }
    if images
        .get(&viewport.image)
        .is_some_and(|image| image.size() != size)
        && let Some(mut image) = images.get_mut(&viewport.image)
    {
        image.resize(Extent3d {
            width: size.x,
            height: size.y,
            depth_or_array_layers: 1,
        });
    }
    let is_due = viewport.frames_left > 0 && backlog.is_empty();
    let mut camera = cameras.get_mut(viewport.camera)?;
    camera.is_active = is_due || !viewport.is_software;
    camera.clear_color = shots
        .background(*view)
        .map_or(default(), ClearColorConfig::Custom);
    viewport.frames_left -= u32::from(is_due);
    let mut camera = commands.entity(viewport.camera);
    camera.insert(stage::lens(rig.viewpoint()));
    if view.is_changed() {
        camera
            .insert(stage::finish_for(*view))
            .insert_if(Msaa::Off, || viewport.is_software);
    }
    Ok(())
}
