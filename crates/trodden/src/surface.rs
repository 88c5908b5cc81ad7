//! Undisturbed ground of either kind.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, Vec4};

use crate::cover::Location;
use crate::{Error, Grid, Material, MeshSurface, Terrain, TrackMapping};

/// Metres past its border at which a point is still over a terrain. Terrains that are placed side by
/// side in 32-bit floats may leave such a gap.
const HAIRLINE: f64 = 0.001;

/// What a [`Ground`](crate::Ground) is before any track. Clones share their data, and so are cheap.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Surface {
    /// A heightmap.
    Terrain(Terrain),
    /// Any mesh.
    Mesh(MeshSurface),
}

impl From<Terrain> for Surface {
    fn from(terrain: Terrain) -> Self {
        Self::Terrain(terrain)
    }
}

impl From<MeshSurface> for Surface {
    fn from(mesh: MeshSurface) -> Self {
        Self::Mesh(mesh)
    }
}

impl Surface {
    /// The terrain, if it is one.
    pub fn as_terrain(&self) -> Option<&Terrain> {
        match self {
            Self::Terrain(terrain) => Some(terrain),
            Self::Mesh(_) => None,
        }
    }

    /// The mesh, if it is one.
    pub fn as_mesh(&self) -> Option<&MeshSurface> {
        match self {
            Self::Terrain(_) => None,
            Self::Mesh(mesh) => Some(mesh),
        }
    }

    /// What it is made of.
    pub fn material(&self) -> &Material {
        match self {
            Self::Terrain(terrain) => terrain.material(),
            Self::Mesh(mesh) => &mesh.material,
        }
    }

    /// Replaces the material, if it is valid.
    pub fn set_material(&mut self, material: Material) -> Result<(), Error> {
        match self {
            Self::Terrain(terrain) => terrain.set_material(material),
            Self::Mesh(mesh) => material.validate().map(|()| mesh.material = material),
        }
    }

    /// Whether it differs from `other` in its scatter, and in nothing else.
    pub(crate) fn differs_only_in_scatter(&self, other: &Self) -> bool {
        let mut alike = self.clone();
        let material = alike.parts_mut().0;
        material.scatter.clone_from(&other.material().scatter);
        *material != *self.material() && alike == *other
    }

    /// Each overlay's mask, with what rules and roads make of it.
    pub(crate) fn masks(&self) -> impl Iterator<Item = Option<&Grid<u8>>> {
        let baked = self.as_terrain().map_or(&[][..], Terrain::baked_masks);
        let overlays = self.material().overlays.iter().enumerate();
        overlays.map(move |(index, overlay)| baked.get(index).unwrap_or(&overlay.mask).as_ref())
    }

    /// Call it after changing a terrain's own maps.
    pub(crate) fn bake(&mut self) {
        if let Self::Terrain(terrain) = self {
            terrain.bake();
        }
    }

    /// The weights that are painted by hand, four layers a map.
    pub(crate) fn painted(&self) -> &[Grid<[u8; 4]>] {
        self.as_terrain()
            .map_or(self.blend_maps(), Terrain::painted)
    }

    /// The painted weights, four layers a map, with what a terrain's rules and roads paint.
    pub fn blend_maps(&self) -> &[Grid<[u8; 4]>] {
        match self {
            Self::Terrain(terrain) => terrain.blend_maps(),
            Self::Mesh(mesh) => &mesh.blend_maps,
        }
    }

    /// The least and the greatest corner of its field, in metres.
    pub fn extent(&self) -> [DVec2; 2] {
        match self {
            Self::Terrain(terrain) => [-0.5, 0.5].map(|side| side * terrain.heightfield().size()),
            Self::Mesh(mesh) => mesh.shell.field_bounds.map(|corner| corner.xy().as_dvec2()),
        }
    }

    /// Whether the field lies on UVs, where neighbours and volume mean nothing.
    pub(crate) fn only_presses(&self) -> bool {
        self.as_mesh()
            .is_some_and(|mesh| mesh.mapping() == TrackMapping::Uv)
    }

    /// The world's y, as a plane in its own space.
    pub(crate) fn up(&self) -> Vec4 {
        self.as_mesh().map_or(Vec4::Y, MeshSurface::up)
    }

    /// The place that a point of the field stands for. Past a terrain's border, that on the border.
    /// It takes no notice of holes.
    pub(crate) fn location(&self, at: DVec2) -> Option<Location<'_>> {
        match self {
            Self::Terrain(terrain) => Some(Location {
                at,
                site: terrain.site(at),
                along: Vec3::Y,
                tracked: 1.0,
            }),
            Self::Mesh(mesh) => mesh.location(at),
        }
    }

    /// Whether a point of the field lies in a hole.
    pub(crate) fn is_hole(&self, at: DVec2) -> bool {
        self.as_terrain().is_some_and(|terrain| terrain.is_hole(at))
    }

    /// The place that a point in its own space lies over or under. None in a hole.
    pub(crate) fn locate(&self, point: DVec3) -> Option<Location<'_>> {
        self.project(point).filter(|place| !self.is_hole(place.at))
    }

    /// The same, as if there were no holes.
    pub(crate) fn project(&self, point: DVec3) -> Option<Location<'_>> {
        match self {
            Self::Terrain(_) => {
                let is_over = point.xz().abs().cmple(self.extent()[1] + HAIRLINE).all();
                is_over.then(|| self.location(point.xz()))?
            }
            Self::Mesh(mesh) => point.is_finite().then(|| mesh.locate(point))?,
        }
    }
}
