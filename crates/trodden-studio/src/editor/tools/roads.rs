//! The tool that lays out roads.

use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;
use bevy_egui::egui::{Color32, Pos2};
use trodden::{Road, Terrain};

use super::aim::{ACTIVE, Gesture, View, hit};
use super::{Drag, Kind, Toolbox};
use crate::editor::studio::Editing;

/// Points of the window within which the mouse takes hold of a road's point.
const GRIP: f32 = 10.0;

fn on(terrain: &Terrain, at: DVec2) -> DVec3 {
    DVec3::new(at.x, terrain.height(at), at.y)
}

/// It leaves some snow, to take ruts, and is paved with the layer whose name suggests it.
fn new_road(terrain: &Terrain, path: [DVec2; 2]) -> Road {
    let mut road = Road::new(path, 5.0).with_clearing(0.5);
    let paves = |word| {
        (terrain.material().layers.iter()).position(|it| it.name.to_lowercase().contains(word))
    };
    road.layer = ["road", "asphalt", "gravel", "dirt", "ground", "mud", "sand"]
        .into_iter()
        .find_map(paves);
    road
}

/// Where in a path a new point goes: between two if it lies on the road, or else past the nearer end.
fn place_in(road: &Road, at: DVec2) -> usize {
    let (path, line) = (&road.path, road.centre_line());
    if line
        .iter()
        .all(|point| point.distance(at) > f64::from(road.width))
    {
        let is_before = path.len() > 2 && path[0].distance(at) < path[path.len() - 1].distance(at);
        return if is_before { 0 } else { path.len() };
    }
    let detour = |&i: &usize| {
        path[i - 1].distance(at) + path[i].distance(at) - path[i - 1].distance(path[i])
    };
    (1..path.len())
        .min_by(|a, b| detour(a).total_cmp(&detour(b)))
        .unwrap_or(path.len())
}

impl Toolbox {
    pub(super) fn lay_roads(&mut self, view: &View, editing: &mut Editing) {
        let Some(terrain) = editing.terrain() else {
            return;
        };
        let mut roads = terrain.roads().to_vec();
        self.road = self.road.filter(|&index| index < roads.len());
        for gesture in view.gestures() {
            let ground = &*editing.split().1[0];
            let place = |at| {
                hit(ground, view.ray(at), Kind::Road).map(|it| (it.at * 100.0).round() / 100.0)
            };
            match (gesture, &self.drag, self.road) {
                (Gesture::Press(at, modifiers), ..) => match self.point_under(view, &terrain, at) {
                    Some((road, _)) if modifiers.command && roads[road].path.len() == 2 => {
                        roads.remove(road);
                        self.road = None;
                    }
                    Some((road, point)) if modifiers.command => _ = roads[road].path.remove(point),
                    Some((road, point)) => {
                        (self.road, self.drag) = (Some(road), Some(Drag::RoadPoint(point)))
                    }
                    None => place(at)
                        .into_iter()
                        .for_each(|at| self.add_point(&terrain, &mut roads, at)),
                },
                (Gesture::Move(at), Some(Drag::RoadPoint(point)), Some(road)) => {
                    if let Some((point, at)) = roads[road].path.get_mut(*point).zip(place(at)) {
                        *point = at;
                    }
                }
                (Gesture::Release, ..) => self.drag = None,
                _ => {}
            }
        }
        self.show_roads(view, &terrain);
        if roads != terrain.roads() {
            editing.set_roads(roads);
        }
    }

    fn add_point(&mut self, terrain: &Terrain, roads: &mut Vec<Road>, at: DVec2) {
        match (self.road, self.road_start.take()) {
            (Some(road), _) => {
                let index = place_in(&roads[road], at);
                roads[road].path.insert(index, at);
                self.drag = Some(Drag::RoadPoint(index));
            }
            (None, Some(start)) if start != at => {
                roads.push(new_road(terrain, [start, at]));
                (self.road, self.drag) = (Some(roads.len() - 1), Some(Drag::RoadPoint(1)));
            }
            _ => self.road_start = Some(at),
        }
    }

    /// The indices of a road and of its point.
    fn point_under(&self, view: &View, terrain: &Terrain, at: Pos2) -> Option<(usize, usize)> {
        let points = (terrain.roads().iter().enumerate()).flat_map(|(road, own)| {
            own.path
                .iter()
                .enumerate()
                .map(move |(point, &place)| ((road, point), place))
        });
        let near = points.filter_map(|(index, place)| {
            Some((index, view.project(on(terrain, place))?.distance(at)))
        });
        let nearest = near
            .filter(|&(_, distance)| distance < GRIP)
            .min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.map(|(index, _)| index)
    }

    fn show_roads(&self, view: &View, terrain: &Terrain) {
        let handle = |at: DVec2, color| {
            if let Some(centre) = view.project(on(terrain, at)) {
                view.painter()
                    .circle(centre, 5.0, color, (1.5, Color32::from_black_alpha(180)));
            }
        };
        for (index, road) in terrain.roads().iter().enumerate() {
            let color = if self.road == Some(index) {
                ACTIVE
            } else {
                Color32::WHITE
            };
            let line = road.centre_line();
            view.line(
                line.iter()
                    .step_by(line.len() / 400 + 1)
                    .chain(line.last())
                    .map(|&at| on(terrain, at)),
                color,
            );
            road.path.iter().for_each(|&point| handle(point, color));
        }
        self.road_start
            .into_iter()
            .for_each(|start| handle(start, ACTIVE));
    }
}
