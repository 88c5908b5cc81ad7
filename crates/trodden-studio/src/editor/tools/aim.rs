//! What the mouse points at.

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Event, Modifiers, PointerButton, Pos2};
use trodden::{Ground, Probe};

use super::Kind;
use crate::editor::camera::Rig;

pub const ACTIVE: Color32 = Color32::from_rgb(255, 176, 56);

/// The picture in the window, and the camera that it is seen by.
pub struct View<'a> {
    pub area: &'a egui::Response,
    pub rig: Rig,
}

/// What the left button does.
pub enum Gesture {
    Press(Pos2, Modifiers),
    Move(Pos2),
    Release,
}

impl View<'_> {
    pub fn ray(&self, at: Pos2) -> Ray3d {
        self.rig.ray(self.area.rect, at)
    }

    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        self.rig.project(self.area.rect, point.as_vec3())
    }

    pub fn painter(&self) -> egui::Painter {
        (self.area.ctx.layer_painter(self.area.layer_id)).with_clip_rect(self.area.rect)
    }

    /// With a dark edge, to show on snow too.
    pub fn line(&self, points: impl IntoIterator<Item = DVec3>, color: Color32) {
        let points: Vec<_> = points
            .into_iter()
            .map(|point| self.project(point))
            .collect();
        for run in points.split(Option::is_none) {
            let run: Vec<_> = run.iter().flatten().copied().collect();
            self.painter()
                .line(run.clone(), (3.0, Color32::from_black_alpha(110)));
            self.painter().line(run, (1.5, color));
        }
    }

    /// Every one since the last frame, so that a slow frame cuts no corner.
    pub fn gestures(&self) -> Vec<Gesture> {
        let area = self.area;
        let is_inside = |at| {
            area.rect.contains(at)
                && (area.ctx.layer_id_at(at)).is_none_or(|it| it == area.layer_id)
        };
        let gesture = |event| match event {
            Event::PointerMoved(at) => Some(Gesture::Move(at)),
            Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers,
            } => match pressed {
                true => {
                    (is_inside(pos) && !modifiers.alt).then_some(Gesture::Press(pos, modifiers))
                }
                false => Some(Gesture::Release),
            },
            _ => None,
        };
        let events = area.ctx.input(|input| input.events.clone());
        events.into_iter().filter_map(gesture).collect()
    }
}

/// The tools for holes find the terrain where it has been cut away. The others reach what lies below.
pub fn hit(ground: &Ground, ray: Ray3d, kind: Kind) -> Option<Probe<'_>> {
    let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3());
    match kind {
        _ if kind.needs_terrain() && ground.surface().as_terrain().is_none() => None,
        _ if kind.edits_holes() => ground.raycast_ignoring_holes(origin, direction, f64::MAX),
        _ => ground.raycast(origin, direction, f64::MAX),
    }
}

/// With the index of its ground.
pub fn nearest_hit<'a>(
    grounds: &'a [&mut Ground],
    ray: Ray3d,
    kind: Kind,
) -> Option<(usize, Probe<'a>)> {
    let distance = |(_, probe): &(usize, Probe)| probe.position.distance(ray.origin.as_dvec3());
    let hits = (grounds.iter().enumerate())
        .filter_map(|(index, ground)| Some((index, hit(ground, ray, kind)?)));
    hits.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// Where the ray would meet the ground without its tracks, so that a dent does not run from the cursor.
pub fn aim(probe: &Probe, ray: Ray3d) -> DVec3 {
    probe.position
        - (ray.direction * probe.offset / ray.direction.dot(probe.outward).min(-0.1)).as_dvec3()
}
