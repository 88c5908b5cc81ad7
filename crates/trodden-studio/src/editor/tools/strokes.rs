//! The tools that have a brush, and their cursor.

use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Modifiers, Pos2};
use trodden::edit::{Brush, Stroke, Tool};
use trodden::{Ground, Probe};

use super::aim::{ACTIVE, Gesture, View, aim, hit, nearest_hit};
use super::{Drag, Kind, Toolbox};
use crate::editor::studio::Editing;

/// Quads along each side of the cursor's picture.
const QUADS: u32 = 12;
/// The most parts that a straight stroke is made in.
const MOST_PARTS: f64 = 200.0;

/// The point of a terrain's hard ground under one of its surface.
fn on_hard_ground(ground: &Ground, point: DVec3) -> DVec3 {
    let terrain = ground.surface().as_terrain();
    point.with_y(terrain.map_or(point.y, |it| it.heightfield().height(point.xz())))
}

fn heading(ray: Ray3d) -> f32 {
    ray.direction.x.atan2(-ray.direction.z).to_degrees()
}

impl Toolbox {
    pub(super) fn brush_with(&mut self, view: &View, editing: &mut Editing, seconds: f32) {
        for gesture in view.gestures() {
            match gesture {
                Gesture::Press(at, modifiers) => self.begin(editing, view.ray(at), modifiers),
                Gesture::Move(at) => self.drag(editing, view.ray(at), 0.0),
                Gesture::Release => {
                    if let Some(Drag::Ramp([from, to])) = self.drag.take() {
                        let (studio, mut grounds) = editing.change();
                        studio
                            .notices
                            .check(grounds[0].ramp(from, to, self.brush()));
                    }
                }
            }
        }
        if let Some(at) = view.area.ctx.pointer_latest_pos() {
            self.drag(editing, view.ray(at), seconds);
        }
    }

    fn begin(&mut self, editing: &mut Editing, ray: Ray3d, modifiers: Modifiers) {
        let committed = editing.commit();
        let (studio, mut grounds) = editing.split();
        studio.notices.check(committed);
        let Some((index, point)) =
            nearest_hit(&grounds, ray, self.kind).map(|(i, probe)| (i, aim(&probe, ray)))
        else {
            return;
        };
        let hard = on_hard_ground(grounds[index], point);
        let material = grounds[index].surface().material();
        match self.kind {
            Kind::Cover if material.overlays.is_empty() => studio
                .notices
                .warn("There is no overlay to cover with: add one on the Layers page"),
            Kind::Plant if material.scatter.is_empty() => studio
                .notices
                .warn("There is no scatter to paint: add some on the Scatter page"),
            Kind::Ramp => self.drag = Some(Drag::Ramp([hard; 2])),
            Kind::SetHeight if modifiers.command => {
                self.height = (hard.y * 100.0).round() as f32 / 100.0
            }
            _ => {
                let (mut tool, brush) = self.tool(modifiers.command);
                if let Tool::Press(contact) = &mut tool {
                    contact.heading = heading(ray) + brush.rotation;
                }
                let step = 10.0 * f64::from(brush.radius);
                let mut stroke = Stroke::new(tool, brush);
                // Shift draws a straight line from the end of the last stroke.
                let from = self.last_point.filter(|_| modifiers.shift);
                let line = from.into_iter().flat_map(|from| {
                    let parts = (from.distance(point) / step).ceil().clamp(1.0, MOST_PARTS);
                    (0..parts as u32).map(move |part| from.lerp(point, f64::from(part) / parts))
                });
                let outcome = { line }.try_for_each(|at| stroke.to(grounds[index], at, 0.0));
                self.drag = studio
                    .notices
                    .check(outcome)
                    .map(|()| Drag::Stroke(index, Box::new(stroke)));
                self.drag(editing, ray, 0.05);
            }
        }
    }

    fn drag(&mut self, editing: &mut Editing, ray: Ray3d, seconds: f32) {
        match &mut self.drag {
            Some(Drag::Ramp([_, end])) => {
                let ground = &*editing.split().1[0];
                *end = hit(ground, ray, self.kind)
                    .map_or(*end, |it| on_hard_ground(ground, it.position));
            }
            Some(Drag::Stroke(index, stroke)) => {
                let (studio, mut grounds) = editing.change();
                let Some(ground) = grounds.get_mut(*index) else {
                    return;
                };
                let point = hit(ground, ray, self.kind).map(|probe| aim(&probe, ray));
                self.last_point = point.or(self.last_point);
                let outcome = stroke.to(ground, point.unwrap_or(DVec3::NAN), seconds);
                if studio.notices.check(outcome).is_none() {
                    self.drag = None;
                }
            }
            _ => {}
        }
    }

    /// Draws the brush where it lies on the surface.
    pub(super) fn show_brush(&mut self, view: &View, ground: &Ground, probe: &Probe, ray: Ray3d) {
        let (centre, brush) = (aim(probe, ray), self.brush().clone());
        let turn = brush.rotation
            + if self.kind.makes_tracks() {
                heading(ray)
            } else {
                0.0
            };
        let tilt = Quat::from_rotation_arc(Vec3::Y, probe.outward)
            * Quat::from_rotation_y(-turn.to_radians());
        let lying = |at: Vec2| {
            let point = centre + (tilt * at.extend(0.0).xzy() * brush.radius).as_dvec3();
            // Most of a brush may hang beside a mesh.
            let terrain = ground.surface().as_terrain();
            (terrain.and_then(|_| ground.probe_near(point))).map_or(point, |probe| probe.position)
        };
        if brush.image.is_some() {
            let mut mesh = egui::Mesh::with_texture(self.thumbnail(&view.area.ctx, &brush));
            let corner =
                |i: u32| UVec2::new(i % (QUADS + 1), i / (QUADS + 1)).as_vec2() / QUADS as f32;
            let vertex = |uv: Vec2| {
                let (pos, color) = (
                    view.project(lying(2.0 * uv - 1.0))?,
                    ACTIVE.gamma_multiply(0.6),
                );
                Some(egui::epaint::Vertex {
                    pos,
                    uv: Pos2::new(uv.x, uv.y),
                    color,
                })
            };
            if let Some(vertices) = (0..(QUADS + 1).pow(2)).map(corner).map(vertex).collect() {
                mesh.vertices = vertices;
                for first in (0..QUADS * (QUADS + 1)).filter(|first| first % (QUADS + 1) < QUADS) {
                    mesh.indices
                        .extend([0, 1, QUADS + 1, 1, QUADS + 2, QUADS + 1].map(|it| first + it));
                }
                view.painter().add(mesh);
            }
        }
        view.line(
            (0..=64u8).map(|step| {
                lying(Vec2::from_angle(
                    f32::from(step) * std::f32::consts::TAU / 64.0,
                ))
            }),
            ACTIVE,
        );
        let is_straight = view.area.ctx.input(|input| input.modifiers.shift) && self.drag.is_none();
        match (&self.drag, self.last_point) {
            (Some(Drag::Ramp(ends)), _) => view.line(*ends, ACTIVE),
            (_, Some(from)) if is_straight => view.line([from, centre], ACTIVE),
            _ => {}
        }
    }

    /// A brush's shape, unturned, in white on nothing.
    pub fn thumbnail(&mut self, context: &egui::Context, brush: &Brush) -> egui::TextureId {
        const SIDE: usize = 96;
        if let Some((_, known)) = self
            .thumbnails
            .iter()
            .find(|(image, _)| *image == brush.image)
        {
            return known.id();
        }
        let mut plain = Brush::new(1.0);
        plain.image.clone_from(&brush.image);
        let pixel = |i: usize| {
            let at =
                (Vec2::new((i % SIDE) as f32, (i / SIDE) as f32) + 0.5) / SIDE as f32 * 2.0 - 1.0;
            Color32::from_white_alpha((255.0 * plain.shape(at)) as u8)
        };
        let image = egui::ColorImage::new([SIDE; 2], (0..SIDE * SIDE).map(pixel).collect());
        let texture = context.load_texture("brush", image, egui::TextureOptions::LINEAR);
        self.thumbnails.push((plain.image, texture.clone()));
        texture.id()
    }
}
