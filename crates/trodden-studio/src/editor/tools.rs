//! The tools, and what the mouse does with them.

use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Event, Key, PointerButton, Pos2};
use trodden::edit::{Brush, Stroke, Tool};
use trodden::{Action, Contact, Ground, Probe, Shape, Sole};
use trodden_io::Slot;

use super::camera::Rig;
use super::studio::Editing;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Press,
    EraseTracks,
    Paint,
    Blur,
    Cover,
    Sculpt,
    Smooth,
    Flatten,
    Scoop,
    Heap,
    Blast,
    Melt,
    CutHole,
    MendHole,
}

impl Kind {
    /// Whether it moves soft ground, and leaves the terrain and its paint alone.
    pub fn makes_tracks(self) -> bool {
        matches!(
            self,
            Self::Press | Self::Scoop | Self::Heap | Self::Blast | Self::Melt
        )
    }

    pub fn edits_holes(self) -> bool {
        matches!(self, Self::CutHole | Self::MendHole)
    }
}

/// Each tool with its name and what it does, in the order of the [`KEYS`].
pub const KINDS: [(Kind, &str, &str); 14] = [
    (
        Kind::Press,
        "Press",
        "Click or drag to dent soft ground. Ctrl erases.",
    ),
    (Kind::EraseTracks, "Erase tracks", "Removes tracks."),
    (
        Kind::Paint,
        "Paint",
        "Paints the selected layer, on the terrain or on a mesh's vertices. Ctrl erases it.",
    ),
    (
        Kind::Blur,
        "Blur paint",
        "Softens the borders between layers.",
    ),
    (
        Kind::Cover,
        "Cover",
        "Lays on the selected overlay, such as snow. Ctrl takes it away.",
    ),
    (Kind::Sculpt, "Raise", "Raises the terrain. Ctrl lowers it."),
    (Kind::Smooth, "Smooth", "Smooths the terrain."),
    (
        Kind::Flatten,
        "Flatten",
        "Levels the terrain to the height at which the stroke begins.",
    ),
    (
        Kind::Scoop,
        "Scoop",
        "Digs soft ground away. Each stroke goes deeper. Ctrl heaps.",
    ),
    (
        Kind::Heap,
        "Heap",
        "Pours on more of the soil while it is held. Ctrl scoops.",
    ),
    (
        Kind::Blast,
        "Blast",
        "A click makes a crater, and throws its soil around it.",
    ),
    (
        Kind::Melt,
        "Melt",
        "Melts snow, and leaves other soils alone.",
    ),
    (
        Kind::CutHole,
        "Cut hole",
        "Takes the terrain away, as for a cave's mouth. Ctrl mends.",
    ),
    (
        Kind::MendHole,
        "Mend hole",
        "Brings the terrain back. Ctrl cuts.",
    ),
];

pub const KEYS: [Key; 14] = {
    use Key::*;
    [
        Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9, Num0, B, M, H, J,
    ]
};

pub const SHAPES: [(&str, Shape); 10] = [
    ("Sphere", Shape::Sphere),
    ("Soft brush", Shape::soft(1.0, 1.0)),
    ("Disc", Shape::Disc),
    ("Box", Shape::Box),
    ("Capsule", Shape::Capsule),
    ("Left boot", Shape::LeftBoot),
    ("Right boot", Shape::RightBoot),
    ("Paw", Shape::Paw),
    ("Hoof", Shape::Hoof),
    ("Wheel", Shape::Wheel),
];

#[derive(Resource)]
pub struct Toolbox {
    pub kind: Kind,
    /// For tracks, for paint, for sculpting and for moving soil, which want different sizes.
    brushes: [Brush; 4],
    pub image: Option<Sole>,
    /// An index into [`SHAPES`].
    pub shape: usize,
    /// Does what Ctrl does, while that is not held.
    pub is_inverted: bool,
    pub layer: usize,
    pub overlay: usize,
    /// What the panel shows the settings of.
    pub selected: Slot,
    /// With the index of its ground.
    pub stroke: Option<(usize, Stroke)>,
}

impl Default for Toolbox {
    fn default() -> Self {
        let brushes = [0.15, 1.0, 2.0, 0.4].map(Brush::new);
        Self {
            kind: Kind::Press,
            brushes,
            image: None,
            shape: 0,
            is_inverted: false,
            layer: 0,
            overlay: 0,
            selected: Slot::Layer(0),
            stroke: None,
        }
    }
}

impl Toolbox {
    pub fn brush(&mut self) -> &mut Brush {
        &mut self.brushes[match self.kind {
            Kind::Press | Kind::EraseTracks => 0,
            Kind::Paint | Kind::Blur | Kind::Cover | Kind::CutHole | Kind::MendHole => 1,
            Kind::Sculpt | Kind::Smooth | Kind::Flatten => 2,
            Kind::Scoop | Kind::Heap | Kind::Blast | Kind::Melt => 3,
        }]
    }

    pub fn select(&mut self, slot: Slot) {
        self.selected = slot;
        match slot {
            Slot::Layer(index) => self.layer = index,
            Slot::Overlay(index) => self.overlay = index,
            _ => {}
        }
    }

    pub fn tool(&mut self, is_ctrl_held: bool) -> (Tool, Brush) {
        let mut brush = self.brush().clone();
        brush.image = self.image.clone();
        let tool = match (self.kind, is_ctrl_held != self.is_inverted) {
            (Kind::Press, false) => Tool::Press(self.contact(&brush)),
            (Kind::Press | Kind::EraseTracks, _) => Tool::EraseTracks,
            (Kind::Paint, false) => Tool::Paint(self.layer),
            (Kind::Paint, true) => Tool::Erase(self.layer),
            (Kind::Blur, _) => Tool::SmoothPaint,
            (Kind::Cover, false) => Tool::Cover(self.overlay),
            (Kind::Cover, true) => Tool::Uncover(self.overlay),
            (Kind::Sculpt, false) => Tool::Raise,
            (Kind::Sculpt, true) => Tool::Lower,
            (Kind::Smooth, _) => Tool::Smooth,
            (Kind::Flatten, _) => Tool::Flatten,
            (Kind::Scoop, false) | (Kind::Heap, true) => earthwork(Action::Scoop, &brush),
            (Kind::Scoop, true) | (Kind::Heap, false) => {
                // At half strength a heap as wide as the brush takes about a second.
                let radius = brush.radius.min(2.0);
                earthwork(Action::heap(brush.strength * radius.powi(3)), &brush)
            }
            (Kind::Blast, _) => earthwork(Action::Blast, &brush),
            (Kind::Melt, _) => earthwork(Action::Melt, &brush),
            (Kind::CutHole, false) | (Kind::MendHole, true) => Tool::CutHole,
            (Kind::CutHole, true) | (Kind::MendHole, false) => Tool::MendHole,
        };
        (tool, brush)
    }

    /// As long as the brush is wide, and at full strength as deep as 0.16 m or its radius.
    fn contact(&self, brush: &Brush) -> Contact {
        let (shape, depth) = match (self.image.clone(), SHAPES[self.shape].1.clone()) {
            (None, Shape::Soft { .. }) => (Shape::soft(2.0 * brush.strength, brush.falloff), 100.0),
            (image, shape) => (
                image.map_or(shape, Shape::Sole),
                brush.strength * brush.radius.clamp(0.16, 2.0),
            ),
        };
        let size = shape.default_size() / shape.default_size().max_element()
            * (2.0 * brush.radius).min(Contact::MAX_SIZE);
        Contact::new(shape, DVec2::ZERO)
            .with_size(size.x.max(0.001), size.y.max(0.001))
            .with_depth(depth)
    }

    /// Follows every move of the mouse since the last frame, so that a slow frame cuts no corner.
    pub fn use_in(&mut self, view: &egui::Response, editing: &mut Editing, seconds: f32) {
        let (events, pointer) = view
            .ctx
            .input(|input| (input.events.clone(), input.pointer.latest_pos()));
        let is_in_view = |at: Pos2| {
            view.rect.contains(at)
                && view
                    .ctx
                    .layer_id_at(at)
                    .is_none_or(|layer| layer == view.layer_id)
        };
        for event in events {
            match event {
                Event::PointerButton {
                    pos,
                    button: PointerButton::Primary,
                    pressed: true,
                    modifiers,
                } if is_in_view(pos) && !modifiers.alt => {
                    let (ray, committed) = (editing.rig.ray(view.rect, pos), editing.commit());
                    editing.studio.check(committed);
                    let (mut tool, brush) = self.tool(modifiers.command);
                    if let Tool::Press(contact) = &mut tool {
                        contact.heading = ray.direction.x.atan2(-ray.direction.z).to_degrees();
                    }
                    self.stroke = nearest_hit(&editing.split().1, ray, self.kind)
                        .map(|(index, _)| (index, Stroke::new(tool, brush)));
                    self.drag(editing, view.rect, pos, 0.05);
                }
                Event::PointerMoved(pos) => self.drag(editing, view.rect, pos, 0.0),
                Event::PointerButton {
                    button: PointerButton::Primary,
                    pressed: false,
                    ..
                } => self.stroke = None,
                _ => {}
            }
        }
        if let Some(pos) = pointer {
            self.drag(editing, view.rect, pos, seconds);
        }
    }

    fn drag(&mut self, editing: &mut Editing, view: egui::Rect, at: Pos2, seconds: f32) {
        let ray = editing.rig.ray(view, at);
        let (studio, mut grounds) = editing.split();
        let Some((ground, stroke)) = self
            .stroke
            .as_mut()
            .and_then(|(index, stroke)| Some((grounds.get_mut(*index)?, stroke)))
        else {
            return;
        };
        let point = hit(ground, ray, self.kind).map_or(DVec3::NAN, |probe| aim(&probe, ray));
        studio.is_changed = true;
        if studio.check(stroke.to(ground, point, seconds)).is_none() {
            self.stroke = None;
        }
    }

    /// Draws the brush's outline where it lies on the surface.
    pub fn show_cursor(
        &mut self,
        view: &egui::Response,
        grounds: &[&mut Ground],
        rig: &Rig,
    ) -> Option<Vec3> {
        let ray = rig.ray(view.rect, view.hover_pos()?);
        let (index, probe) = nearest_hit(grounds, ray, self.kind)?;
        let (centre, (first, second)) = (aim(&probe, ray), probe.outward.any_orthonormal_pair());
        let radius = self.brush().radius;
        let on_ring = |step: u8| {
            let (sin, cos) = (f32::from(step) * std::f32::consts::TAU / 64.0).sin_cos();
            let point = centre + (radius * (first * cos + second * sin)).as_dvec3();
            rig.project(
                view.rect,
                grounds[index]
                    .probe_near(point)
                    .map_or(point, |probe| probe.position)
                    .as_vec3(),
            )
        };
        let ring: Vec<_> = (0..=64).filter_map(on_ring).collect();
        let painter = view
            .ctx
            .layer_painter(view.layer_id)
            .with_clip_rect(view.rect);
        painter.line(ring.clone(), (3.0, Color32::from_black_alpha(110)));
        painter.line(ring, (1.5, Color32::from_rgb(255, 170, 40)));
        Some(centre.as_vec3())
    }
}

/// As wide as the brush, and at full strength as deep as its radius.
fn earthwork(action: Action, brush: &Brush) -> Tool {
    let width = (2.0 * brush.radius).min(Contact::MAX_SIZE);
    let shape = match action {
        Action::Scoop | Action::Melt => brush.image.clone().map_or(Shape::Disc, Shape::Sole),
        _ => Shape::Disc,
    };
    let contact = Contact::new(shape, DVec2::ZERO).with_size(width, width);
    Tool::Press((contact.with_action(action)).with_depth(brush.strength * brush.radius.min(2.0)))
}

/// The tools for holes find the terrain where it has been cut away. The others reach what lies below.
fn hit(ground: &Ground, ray: Ray3d, kind: Kind) -> Option<Probe<'_>> {
    let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3());
    if !kind.edits_holes() {
        return ground.raycast(origin, direction, f64::MAX);
    }
    ground.surface().as_terrain()?;
    ground.raycast_ignoring_holes(origin, direction, f64::MAX)
}

fn nearest_hit<'a>(
    grounds: &'a [&mut Ground],
    ray: Ray3d,
    kind: Kind,
) -> Option<(usize, Probe<'a>)> {
    let distance = |(_, probe): &(usize, Probe)| probe.position.distance(ray.origin.as_dvec3());
    let hits = grounds
        .iter()
        .enumerate()
        .filter_map(|(index, ground)| Some((index, hit(ground, ray, kind)?)));
    hits.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// Where the ray would meet the ground without its tracks, so that a dent does not run from the cursor.
fn aim(probe: &Probe, ray: Ray3d) -> DVec3 {
    probe.position
        - (ray.direction * probe.offset / ray.direction.dot(probe.outward).min(-0.1)).as_dvec3()
}
