//! What a mouse or a finger does to the ground.

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_trodden::Ground;
use serde::Deserialize;
use trodden::edit::{self, Brush, Stroke};
use trodden::{Contact, Shape};

use crate::page::{Input, Page};

/// In the scene's order.
const GRASS: usize = 0;
const SAND: usize = 1;
const MUD: usize = 2;
const SNOW_OVERLAY: usize = 1;
/// Metres from the camera. Farther off, a small move of the hand would sweep a large area.
const REACH: f64 = 60.0;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    #[default]
    Look,
    Dent,
    Dig,
    Heap,
    Blast,
    Snow,
    Sand,
    Mud,
    Grass,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Touch {
    /// From the canvas's top left corner, in its widths and heights.
    at: [f32; 2],
    is_first: bool,
}

impl Tool {
    fn strokes(self) -> Vec<Stroke> {
        use edit::Tool::{Cover, Paint, Press, Uncover};
        let ball = Contact::new(Shape::Sphere, DVec2::ZERO).with_size(0.5, 0.5);
        let tools = match self {
            Self::Look => vec![],
            Self::Dent => vec![Press(ball.with_depth(0.11))],
            Self::Dig => vec![Press(Contact::scoop(DVec2::ZERO, 0.6, 0.15))],
            Self::Heap => vec![Press(Contact::heap(DVec2::ZERO, 0.12))],
            Self::Blast => vec![Press(Contact::blast(DVec2::ZERO, 1.4, 0.35))],
            Self::Snow => vec![Cover(SNOW_OVERLAY)],
            Self::Sand => vec![Uncover(SNOW_OVERLAY), Paint(SAND)],
            Self::Mud => vec![Uncover(SNOW_OVERLAY), Paint(MUD)],
            Self::Grass => vec![Uncover(SNOW_OVERLAY), Paint(GRASS)],
        };
        let stroke = |tool| Stroke::new(tool, Brush::new(1.1).with_strength(1.0));
        tools.into_iter().map(stroke).collect()
    }
}

pub fn apply(
    (input, time, page): (Res<Input>, Res<Time>, NonSend<Page>),
    camera: Single<(&Camera, &GlobalTransform)>,
    mut ground: Single<&mut Ground>,
    mut strokes: Local<Vec<Stroke>>,
) {
    let (camera, eye) = *camera;
    let size = camera.logical_viewport_size().unwrap_or_default();
    let seconds = time.delta_secs() / input.touches.len() as f32;
    for touch in &input.touches {
        let ray = camera.viewport_to_world(eye, Vec2::from(touch.at) * size);
        let hit = |ray: Ray3d| ground.raycast(ray.origin.into(), ray.direction.as_dvec3(), REACH);
        let point = ray.ok().and_then(hit).map(|probe| probe.position);
        if touch.is_first || point.is_none() {
            *strokes = input.tool.strokes();
        }
        let Some(point) = point else { continue };
        for stroke in &mut *strokes {
            if let Err(error) = stroke.to(&mut ground, point, seconds) {
                page.notify(&error.to_string());
            }
        }
    }
}
