//! Draws pictures without a window.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PipelineCache, PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_trodden::Drawn;
use image::RgbImage;
use trodden_gpu::Gpu;

use crate::engine;
use crate::faults::Faults;

/// A shader whose import is missing waits for ever. Nothing else keeps still for this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A Bevy app that is stepped by hand.
pub struct Offscreen {
    /// Spawn what to draw in its world.
    pub app: App,
}

impl Offscreen {
    /// Its time stands still.
    pub fn new(gpu: &Gpu, settings: WgpuSettings) -> Result<Self> {
        Self::with_plugin(gpu, settings, |_: &mut App| {})
    }

    /// As [`new`](Self::new), with a game's plugin too.
    pub fn with_plugin(gpu: &Gpu, settings: WgpuSettings, game: impl Plugin) -> Result<Self> {
        let no_window = WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        };
        let mut app = engine::app(gpu, settings, |plugins| {
            let plugins = plugins.set(no_window).disable::<WinitPlugin>();
            plugins.disable::<PipelinedRenderingPlugin>()
        });
        app.add_plugins(game);
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        app.finish();
        app.cleanup();
        Ok(Self { app })
    }

    /// Runs a frame without drawing, in which grounds get their executors.
    pub fn prepare(&mut self, camera: Entity) -> Result<()> {
        self.aim(camera, UVec2::splat(32));
        self.set_cameras_active(false);
        self.step()?;
        self.set_cameras_active(true);
        Ok(())
    }

    /// What a camera sees once everything has loaded. Until then it looks through a pinhole, since a
    /// software rasteriser takes many seconds for a whole frame.
    pub fn picture(&mut self, camera: Entity, size: UVec2) -> Result<RgbImage> {
        let most = self.device().limits().max_texture_dimension_2d;
        ensure!(
            size.max_element() <= most,
            "this GPU draws at most {most} pixels a side"
        );
        let pinhole = PerspectiveProjection {
            fov: 1.0e-3,
            near: 0.02,
            ..default()
        };
        let mut entity = self.app.world_mut().entity_mut(camera);
        let (projection, pose) = (
            entity.get::<Projection>().cloned(),
            entity.get::<Transform>().copied(),
        );
        let (projection, pose) = projection.zip(pose).context("the entity is no camera")?;
        entity.insert((
            Projection::from(pinhole),
            pose.looking_to(Vec3::NEG_Y, Vec3::Z),
        ));
        self.aim(camera, UVec2::splat(16));
        self.wait_until_loaded()?;
        self.app
            .world_mut()
            .entity_mut(camera)
            .insert((projection, pose));
        let target = self.aim(camera, size);
        loop {
            let picture = self.capture(target.clone())?;
            if self.pipelines().1 == 0 {
                return Ok(picture);
            }
            self.wait_until_loaded()?;
        }
    }

    /// Draws one more frame, and returns what it put into an image.
    pub fn capture(&mut self, target: Handle<Image>) -> Result<RgbImage> {
        let (sender, receiver) = mpsc::channel();
        let send =
            move |captured: On<ScreenshotCaptured>| drop(sender.send(captured.image.clone()));
        self.app
            .world_mut()
            .spawn(Screenshot::image(target))
            .observe(send);
        self.step()?;
        self.set_cameras_active(false);
        let image = loop {
            self.step()?;
            if let Ok(image) = receiver.try_recv() {
                break image;
            }
        };
        self.set_cameras_active(true);
        Ok(image
            .try_into_dynamic()
            .context("reading the picture back")?
            .into_rgb8())
    }

    /// Makes a camera draw into a new image.
    pub fn aim(&mut self, camera: Entity, size: UVec2) -> Handle<Image> {
        let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        let world = self.app.world_mut();
        let target = world.add_asset(image);
        let mut camera = world.entity_mut(camera);
        camera.insert(RenderTarget::from(target.clone()));
        // Bevy reads the target's size again only when the projection changes.
        if let Some(mut projection) = camera.get_mut::<Projection>() {
            projection.set_changed();
        }
        target
    }

    /// Draws one frame.
    pub fn step(&mut self) -> Result<()> {
        self.app.update();
        self.app.world().resource::<Faults>().check()?;
        self.device().poll(PollType::wait_indefinitely())?;
        Ok(())
    }

    /// Draws until a frame has every shader that it needs, all tracks, and its final textures.
    pub fn wait_until_loaded(&mut self) -> Result<()> {
        let (mut before, mut since) = (None, Instant::now());
        loop {
            self.step()?;
            let world = self.app.world_mut();
            let drawn = world
                .query::<&Drawn>()
                .iter(world)
                .all(|drawn| drawn.is_complete() && !drawn.is_compressing());
            let now = (drawn, self.pipelines());
            if before.replace(now) != Some(now) {
                since = Instant::now();
            } else if let (true, (_, 0)) = now {
                return Ok(());
            }
            ensure!(
                since.elapsed() < PATIENCE,
                "a shader never finished loading"
            );
        }
    }

    /// How many there are, and how many of them wait for a shader.
    fn pipelines(&self) -> (usize, usize) {
        let cache = self
            .app
            .sub_app(RenderApp)
            .world()
            .resource::<PipelineCache>();
        (cache.pipelines().count(), cache.waiting_pipelines().count())
    }

    fn device(&self) -> &RenderDevice {
        self.app.world().resource()
    }

    fn set_cameras_active(&mut self, active: bool) {
        let world = self.app.world_mut();
        for mut camera in world.query::<&mut Camera>().iter_mut(world) {
            camera.is_active = active;
        }
    }
}
