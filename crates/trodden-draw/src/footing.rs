//! The terrain around a mesh, so that the mesh can take on its cover where the two meet.
//! `footing.wgsl` reads it.

use glam::{DAffine3, DMat4, DVec2, DVec3, UVec2, Vec3Swizzles, Vec4};
use half::f16;
use trodden::internal::reader::undisturbed;
use trodden::{Ground, Layer, MeshSurface, Surface};

use crate::texels::{Format, Texels, tabulate};

/// Metres between samples, and the most samples along a side.
const SPACING: f64 = 0.2;
const MOST_SAMPLES: u32 = 128;
/// Metres from a mesh within which a terrain may matter.
const MARGIN: f64 = 0.5;

/// A terrain as one mesh meets it.
#[derive(Clone, PartialEq)]
pub(crate) struct Footing {
    terrain: Surface,
    terrain_from_mesh: DAffine3,
    /// Around the mesh, in the terrain's space.
    bounds: [DVec3; 2],
}

impl Footing {
    /// None if the ground is no terrain, or is not under the mesh's middle or within its height.
    pub fn new(mesh: &MeshSurface, pose: DAffine3, ground: &Ground) -> Option<Self> {
        let terrain = ground.surface().as_terrain()?;
        let terrain_from_mesh = ground.pose().inverse() * pose;
        let own = trodden::internal::reader::shell(mesh).bounds;
        let corner =
            |i: usize| DVec3::from(std::array::from_fn(|axis| own[i >> axis & 1][axis].into()));
        let corners = (0..8).map(|i| terrain_from_mesh.transform_point3(corner(i)));
        let [low, high] = corners.fold([DVec3::MAX, DVec3::MIN], |[low, high], at| {
            [low.min(at - MARGIN), high.max(at + MARGIN)]
        });
        let reaches = |i: u32| {
            let at =
                low.xz() + (high - low).xz() * DVec2::new((i % 5).into(), (i / 5).into()) / 4.0;
            terrain.heightfield().contains(at) && terrain.height(at) > low.y
        };
        (0..25).any(reaches).then(|| Self {
            terrain: ground.surface().clone(),
            terrain_from_mesh,
            bounds: [low, high],
        })
    }

    /// The planes in the mesh's space that give a place on the map, and the height that it holds.
    pub fn planes(&self) -> [Vec4; 3] {
        let [low, high] = self.bounds;
        let map_from_terrain = DAffine3::from_scale((high - low).recip().with_y(1.0))
            * DAffine3::from_translation(-low);
        let rows = DMat4::from(map_from_terrain * self.terrain_from_mesh);
        [0, 1, 2].map(|row| rows.row(row).as_vec4())
    }

    /// The x and z of the terrain's normal, its height, and which of the mesh's `layers` looks as the
    /// terrain does there, or -1.
    pub fn texels(&self, ground: &Ground, layers: &[&Layer]) -> Texels {
        let [low, high] = self.bounds;
        let size = ((high - low).xz() / SPACING)
            .as_uvec2()
            .min(UVec2::splat(MOST_SAMPLES));
        let same = |layer: &Layer| layers.iter().position(|own| own.look == layer.look);
        let same: Vec<_> = self.terrain.material().all_layers().map(same).collect();
        let [min, max] = self.terrain.extent();
        let texels = tabulate(size, |texel| {
            let at = low.xz() + (high - low).xz() * (texel.as_dvec2() + 0.5) / size.as_dvec2();
            let surface = |at: DVec2| Some(undisturbed(ground, at.clamp(min, max))?.0);
            let Some(here) = surface(at) else {
                return [0.0, 0.0, -1.0, -1.0].map(f16::from_f64);
            };
            let rise = [DVec2::X, DVec2::Y]
                .map(|way| (surface(at + SPACING * way).unwrap_or(here).y - here.y) / SPACING);
            let normal = DVec3::new(-rise[0], 1.0, -rise[1]).normalize();
            let shares = ground.shares_near(ground.pose().transform_point3(here));
            let layer = shares.and_then(|shares| same[shares.strongest()]);
            let height = if at.clamp(min, max) == at {
                here.y - low.y
            } else {
                -1.0
            };
            [
                normal.x,
                normal.z,
                height.clamp(-6e4, 6e4),
                layer.map_or(-1.0, |layer| layer as f64),
            ]
            .map(f16::from_f64)
        });
        Texels::plain(Format::Rgba16Float, size, &[texels])
    }
}
