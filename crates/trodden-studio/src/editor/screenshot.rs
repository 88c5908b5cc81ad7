//! A picture of the viewport at a size of its own.

use std::path::PathBuf;

use anyhow::Context;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy_trodden::{Drawn, GroundView, Spray};

use super::jobs::{Effect, Jobs, then};
use super::notices::file_name;
use super::studio::Studio;
use super::viewport::{LAG, Viewport};

/// As `trodden render` has them. The view and the quality are the viewport's.
#[derive(Clone, Copy)]
pub struct Shot {
    pub size: UVec2,
    /// In place of the sky, in sRGB.
    pub background: Option<[u8; 3]>,
    pub has_figures: bool,
    pub has_spray: bool,
}

impl Default for Shot {
    fn default() -> Self {
        Self {
            size: UVec2::new(1920, 1080),
            background: None,
            has_figures: true,
            has_spray: true,
        }
    }
}

#[derive(Resource, Default)]
pub struct Shots {
    /// The one that is being drawn.
    pub current: Option<Shot>,
    /// Where it goes. None once it is being read back.
    path: Option<PathBuf>,
    frames_left: u32,
}

impl Shots {
    pub fn take(&mut self, path: PathBuf, shot: Shot) {
        (self.current, self.path, self.frames_left) = (Some(shot), Some(path), LAG);
    }

    /// What replaces the sky just now.
    pub fn background(&self, view: GroundView) -> Option<Color> {
        let own = self
            .current?
            .background
            .map(|[r, g, b]| Color::srgb_u8(r, g, b));
        own.or((view != GroundView::Shaded).then_some(Color::BLACK))
    }
}

pub fn take(
    mut commands: Commands,
    (mut shots, mut studio): (ResMut<Shots>, ResMut<Studio>),
    (viewport, device, mut spray): (Res<Viewport>, Res<RenderDevice>, ResMut<Spray>),
    (grounds, mut figures): (Query<&Drawn>, Query<&mut Visibility, With<SkinnedMesh>>),
) {
    let most = device.limits().max_texture_dimension_2d;
    if shots
        .current
        .take_if(|shot| shot.size.max_element() > most)
        .is_some()
    {
        (studio.notices).warn(format!("This GPU draws at most {most} pixels a side"));
    }
    let Shot {
        has_figures,
        has_spray,
        ..
    } = shots.current.unwrap_or_default();
    spray.set_if_neq(if has_spray { Spray::On } else { Spray::Off });
    for mut visibility in &mut figures {
        visibility.set_if_neq(if has_figures {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
    }
    if shots.current.is_none() || !grounds.iter().all(Drawn::is_complete) {
        return;
    }
    shots.frames_left = shots.frames_left.saturating_sub(1);
    let is_due = shots.frames_left == 0;
    let Some(path) = shots.path.take_if(|_| is_due) else {
        return;
    };
    let write = move |captured: On<ScreenshotCaptured>,
                      mut shots: ResMut<Shots>,
                      mut jobs: ResMut<Jobs>| {
        let (image, path) = (captured.image.clone(), path.clone());
        shots.current = None;
        jobs.start(
            format!("Saving {}", file_name(&path)),
            Effect::Writes,
            move |_| {
                let picture = image
                    .try_into_dynamic()
                    .context("reading the picture back")?;
                crate::commands::write_picture(&path, &picture.into_rgb8())?;
                then(move |performer| {
                    performer
                        .notices()
                        .tell(format!("Saved {}", path.display()));
                    Ok(())
                })
            },
        );
    };
    commands
        .spawn(Screenshot::image(viewport.image.clone()))
        .observe(write);
}
