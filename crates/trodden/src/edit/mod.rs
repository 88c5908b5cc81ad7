//! Painting, sculpting and undoing, in an editor or in a running game.
//!
//! ```
//! use trodden::edit::{Brush, Stroke, Tool};
//! use trodden::{glam::*, *};
//!
//! let material = Material::new([Builtin::Grass, Builtin::Dirt]);
//! let terrain = Terrain::new(Heightfield::level(DVec2::splat(32.0))?, material)?;
//! let mut ground = Ground::new(terrain, FieldSettings::default())?;
//!
//! let mut path = Stroke::new(Tool::Paint(1), Brush::new(1.0).with_strength(1.0));
//! path.to(&mut ground, dvec3(-5.0, 0.0, 0.0), 0.0)?;
//! path.to(&mut ground, dvec3(5.0, 0.0, 0.0), 1.0)?;
//! assert_eq!(ground.shares_near(DVec3::ZERO).unwrap().strongest(), 1);
//! # Ok::<(), Error>(())
//! ```
//!
//! A dab costs its own area, however large the maps. The next tick carries it to peers, and saves
//! hold it: see [`Ground::set_surface`].

mod brush;
mod edits;
mod history;
pub(crate) mod maps;
mod mesh;
mod stroke;
mod terrain;
mod uv;
pub(crate) mod weights;

pub use brush::{Brush, Tool};
pub(crate) use edits::Edits;
pub use history::History;
pub use stroke::Stroke;

use glam::{DVec3, Vec2};

use crate::contact::check_position;
use crate::error::check_range;
use crate::{Error, Ground, Heightfield, Material, Surface};

impl Ground {
    /// Uses a tool on all of the ground at once, within the brush's limits of slope and altitude and
    /// at its strength. It takes no notice of the brush's size or picture.
    pub fn fill(&mut self, tool: &Tool, brush: &Brush) -> Result<(), Error> {
        brush.validate()?;
        match tool {
            Tool::Press(_) => Err(Error::invalid("the tool", "a press", "one that can fill")),
            Tool::EraseTracks => self.reset(),
            _ => {
                let mut surface = self.surface().clone();
                let dab = brush::Dab {
                    brush,
                    centre: None,
                    amount: brush.strength,
                    level: 0.0,
                    turn: Vec2::X,
                };
                surface.dab(tool, &dab)?;
                surface.bake();
                self.set_surface(surface);
                Ok(())
            }
        }
    }

    /// Sculpts a terrain's hard ground into an even slope between two points of the world. It is as
    /// wide as the brush, and blends into its sides over the brush's radius times its falloff.
    pub fn ramp(&mut self, from: DVec3, to: DVec3, brush: &Brush) -> Result<(), Error> {
        brush.validate()?;
        let ends = [from, to].map(|end| self.pose().inverse().transform_point3(end));
        for end in ends {
            let most = f64::from(Heightfield::MAX_HEIGHT);
            check_position("a ramp's end", glam::DVec2::new(end.x, end.z))?;
            check_range("a ramp's height", end.y, -most..=most)?;
        }
        let mut terrain = self
            .surface()
            .as_terrain()
            .ok_or_else(mesh::no_terrain)?
            .clone();
        terrain::ramp(&mut terrain.heightfield, ends, brush)?;
        terrain.bake();
        self.set_surface(terrain);
        Ok(())
    }
}

impl Surface {
    /// Replaces the material with one whose layers have been added to, removed or reordered, and moves
    /// the paint with them. `sources` has for each new layer the index that it had, if any.
    ///
    /// Scatter moves too, and goes with a layer that is removed. So that of `material` still counts
    /// the painted layers as they were. A road whose layer is removed stays, unpaved.
    ///
    /// When a terrain's layers gain their first [`Rule`](crate::Rule), the first layer's paint gives way
    /// to it. When they lose their last, that layer takes what was left to the rules.
    pub fn rearrange(
        &mut self,
        mut material: Material,
        sources: &[Option<usize>],
    ) -> Result<(), Error> {
        if sources.len() != material.layers.len() {
            return Err(Error::invalid(
                "the number of sources",
                sources.len(),
                material.layers.len(),
            ));
        }
        let count = self.material().layers.len();
        material.move_scatter(|old| match old.checked_sub(count) {
            Some(overlay) => Some(overlay.saturating_add(sources.len())),
            None => sources.iter().position(|&source| source == Some(old)),
        });
        material.validate()?;
        let is_in_place = sources
            .iter()
            .enumerate()
            .all(|(index, &source)| source == Some(index).filter(|_| index < count));
        match self {
            Self::Terrain(terrain) => {
                let ruled = [&terrain.material, &material].map(Material::has_rules);
                maps::rearrange(&mut terrain.blend_maps, count, sources, is_in_place, ruled);
                let mut roads = terrain.roads.to_vec();
                for road in &mut roads {
                    road.layer = (road.layer)
                        .and_then(|old| sources.iter().position(|&source| source == Some(old)));
                }
                terrain.roads = roads.into();
            }
            // Its own material shows no layer.
            Self::Mesh(mesh) if mesh.model().is_some() => {}
            Self::Mesh(mesh) if mesh.blend_maps.is_empty() => {
                mesh::rearrange(mesh, count, sources)?
            }
            Self::Mesh(mesh) => maps::rearrange(
                &mut mesh.blend_maps,
                count,
                sources,
                is_in_place,
                [false; 2],
            ),
        }
        self.set_material(material)
    }

    /// It leaves what is baked as it was.
    fn dab(&mut self, tool: &Tool, dab: &brush::Dab) -> Result<(), Error> {
        tool.check(self.material())?;
        match self {
            Self::Terrain(terrain) => terrain::dab(terrain, tool, dab),
            Self::Mesh(mesh) => mesh::dab(mesh, tool, dab),
        }
    }
}
