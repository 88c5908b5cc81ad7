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
mod maps;
mod mesh;
mod stroke;
mod terrain;
mod weights;

pub use brush::{Brush, Tool};
pub(crate) use edits::Edits;
pub use history::History;
pub use stroke::Stroke;

use crate::{Error, Ground, Material, Surface};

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
                };
                surface.dab(tool, &dab).map(|()| self.set_surface(surface))
            }
        }
    }
}

impl Surface {
    /// Replaces the material with one whose layers have been added to, removed or reordered, and moves
    /// the paint with them. `sources` has for each new layer the index that it had, if any.
    ///
    /// Scatter moves too, and goes with a layer that is removed. So that of `material` still counts
    /// the painted layers as they were.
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
                maps::rearrange(&mut terrain.blend_maps, count, sources, is_in_place)
            }
            Self::Mesh(mesh) if mesh.blend_maps.is_empty() => {
                mesh::rearrange(mesh, count, sources)?
            }
            Self::Mesh(mesh) => maps::rearrange(&mut mesh.blend_maps, count, sources, is_in_place),
        }
        self.set_material(material)
    }

    fn dab(&mut self, tool: &Tool, dab: &brush::Dab) -> Result<(), Error> {
        tool.check(self.material())?;
        match self {
            Self::Terrain(terrain) => terrain::dab(terrain, tool, dab),
            Self::Mesh(mesh) => mesh::dab(mesh, tool, dab),
        }
    }
}
