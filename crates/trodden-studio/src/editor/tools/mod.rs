//! The tools, and what the mouse does with them.

mod aim;
mod images;
mod kind;
mod meshes;
mod roads;
mod strokes;

use std::path::Path;

use anyhow::Result;
use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;
use bevy_egui::egui::{Pos2, TextureHandle};
use trodden::edit::{Brush, Stroke, Tool};
use trodden::{Action, Contact, Shape, Sole};
use trodden_io::Slot;

pub use self::aim::View;
use self::aim::nearest_hit;
pub use self::kind::{Group, Kind};
use super::notices::file_name;
use super::placing::Placement;
use super::studio::Editing;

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

/// What the left button holds.
enum Drag {
    /// With the index of its ground.
    Stroke(usize, Box<Stroke>),
    Ramp([DVec3; 2]),
    /// Of the selected road.
    RoadPoint(usize),
    /// Where it began, in the window and on the terrain.
    Mesh(Pos2, DVec3),
}

/// What one tool remembers.
#[derive(Clone)]
pub struct Settings {
    pub brush: Brush,
    /// Does what Ctrl does, while that is not held.
    pub is_inverted: bool,
}

/// What lies under the cursor.
pub struct Spot {
    pub position: DVec3,
    /// Degrees, without tracks.
    pub slope: f32,
    /// The name of the layer that shows most.
    pub layer: String,
}

#[derive(Resource)]
pub struct Toolbox {
    pub kind: Kind,
    /// By [`Kind`].
    settings: Vec<Settings>,
    /// The pictures that a brush can have, by name.
    pub images: Vec<(String, Sole)>,
    thumbnails: Vec<(Option<Sole>, TextureHandle)>,
    /// An index into [`SHAPES`].
    pub shape: usize,
    /// Metres: what the ground is set to, how high a stamp is, and how high a terrace.
    pub height: f32,
    pub stamp_height: f32,
    pub step: f32,

    /// What the panel shows the settings of, and the last of each kind.
    pub selected: Slot,
    pub layer: usize,
    pub overlay: usize,
    pub scatter: usize,
    pub road: Option<usize>,
    pub mesh: Option<usize>,
    /// The first point of a road that has no second yet.
    pub road_start: Option<DVec2>,
    /// Where the selected mesh is being moved to.
    pub draft: Option<Placement>,
    /// Whether meshes stay on the ground when they are moved, and scale along all axes at once.
    pub snaps: bool,
    pub keeps_proportions: bool,

    drag: Option<Drag>,
    /// Where the last stroke ended.
    last_point: Option<DVec3>,
}

impl Default for Toolbox {
    fn default() -> Self {
        let settings = |kind: &Kind| Settings {
            brush: Brush::new(kind.about().radius),
            is_inverted: false,
        };
        Self {
            kind: Kind::Press,
            settings: Kind::ALL.iter().map(settings).collect(),
            images: images::built_in(),
            thumbnails: Vec::new(),
            shape: 0,
            height: 0.0,
            stamp_height: 4.0,
            step: 2.0,
            selected: Slot::Layer(0),
            layer: 0,
            overlay: 0,
            scatter: 0,
            road: None,
            mesh: None,
            road_start: None,
            draft: None,
            snaps: true,
            keeps_proportions: true,
            drag: None,
            last_point: None,
        }
    }
}

impl Toolbox {
    pub fn settings(&mut self) -> &mut Settings {
        &mut self.settings[self.kind as usize]
    }

    pub fn brush(&mut self) -> &mut Brush {
        &mut self.settings().brush
    }

    /// Adds a picture to those that there are, and gives it to the tool.
    pub fn load_image(&mut self, path: &Path) -> Result<()> {
        let image = trodden_io::load_sole(path)?;
        self.images.retain(|(_, other)| *other != image);
        self.images.push((file_name(path), image.clone()));
        self.brush().image = Some(image);
        Ok(())
    }

    /// Ends a drag whose end the tool will not see.
    pub fn let_go(&mut self) {
        self.drag = None;
    }

    pub fn deselect(&mut self) {
        (self.road, self.road_start, self.mesh, self.draft, self.drag) = default();
    }

    pub fn forget_scene(&mut self) {
        self.deselect();
        self.last_point = None;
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
        let Settings { brush, is_inverted } = self.settings().clone();
        let tool = match (self.kind, is_ctrl_held != is_inverted) {
            (Kind::Press, false) => Tool::Press(self.contact(&brush)),
            // The others have no brush, or no stroke.
            (Kind::Press | Kind::EraseTracks | Kind::Ramp | Kind::Select | Kind::Road, _) => {
                Tool::EraseTracks
            }
            (Kind::Paint, false) => Tool::Paint(self.layer),
            (Kind::Paint, true) => Tool::Erase(self.layer),
            (Kind::Blur, _) => Tool::SmoothPaint,
            (Kind::ErasePaint, _) => Tool::ErasePaint,
            (Kind::Plant, false) => Tool::Plant(self.scatter),
            (Kind::Plant, true) => Tool::Weed(self.scatter),
            (Kind::Cover, false) => Tool::Cover(self.overlay),
            (Kind::Cover, true) => Tool::Uncover(self.overlay),
            (Kind::Raise, false) => Tool::Raise,
            (Kind::Raise, true) => Tool::Lower,
            (Kind::Smooth, _) => Tool::Smooth,
            (Kind::Flatten, _) => Tool::Flatten,
            (Kind::SetHeight, _) => Tool::SetHeight(self.height),
            (Kind::Stamp, false) => Tool::Stamp(self.stamp_height),
            (Kind::Stamp, true) => Tool::Stamp(-self.stamp_height),
            (Kind::Noise, _) => Tool::Noise,
            (Kind::Terrace, _) => Tool::Terrace(self.step),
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
        let (shape, depth) = match (brush.image.clone(), SHAPES[self.shape].1.clone()) {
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

    /// Uses the tool as the mouse says, draws it, and returns what the mouse is over.
    pub fn use_in(
        &mut self,
        view: &View,
        editing: &mut Editing,
        seconds: f32,
        is_on_gizmo: bool,
    ) -> Option<Spot> {
        match self.kind {
            Kind::Select => self.move_meshes(view, editing, is_on_gizmo),
            Kind::Road => self.lay_roads(view, editing),
            _ => self.brush_with(view, editing, seconds),
        }
        let (ray, grounds) = (view.ray(view.area.hover_pos()?), editing.split().1);
        let (index, probe) = nearest_hit(&grounds, ray, self.kind)?;
        let (ground, surface) = (&*grounds[index], grounds[index].surface());
        if self.kind.about().group != Group::Place {
            self.show_brush(view, ground, &probe, ray);
        }
        let normal = (surface.as_terrain()).map_or(probe.outward, |it| {
            it.heightfield().normal(probe.at).as_vec3()
        });
        let strongest = ground
            .shares_near(probe.position)
            .map(|shares| shares.strongest());
        let material = surface.material();
        let layer =
            match strongest.and_then(|index| Some((index, material.all_layers().nth(index)?))) {
                Some((index, _))
                    if index < material.layers.len()
                        && surface.as_mesh().is_some_and(|it| it.model().is_some()) =>
                {
                    "its own material"
                }
                found => found.map_or("a hole", |(_, layer)| &layer.name),
            };
        Some(Spot {
            position: probe.position,
            slope: normal.angle_between(Vec3::Y).to_degrees(),
            layer: layer.into(),
        })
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
