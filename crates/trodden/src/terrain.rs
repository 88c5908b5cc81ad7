use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};

use crate::cover::Site;
use crate::error::check_range;
use crate::grid::within;
use crate::{Cover, Error, Grid, Heightfield, Material, Season, Shares, Shelter};

/// The level of a mask of holes above which there is no ground.
const HALF: f64 = 127.5;

/// Undisturbed ground: a heightfield, a material and where each layer is painted.
///
/// Clones share their maps and textures, and so are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    pub(crate) heightfield: Heightfield,
    pub(crate) material: Material,
    pub(crate) blend_maps: Vec<Grid<[u8; 4]>>,
    pub(crate) holes: Option<Grid<u8>>,
    shelters: Arc<[Shelter]>,
    /// None but in a copy for an export. A ground has its own.
    pub(crate) season: Season,
    pub(crate) anchor: Anchor,
}

/// Where a terrain's origin lies in its textures, in metres, so that they go on into its neighbours.
///
/// A renderer sets it. It is no edit, so all anchors are equal.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Anchor(pub DVec3);

impl PartialEq for Anchor {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Terrain {
    /// A terrain of the material's first layer, with its cliffs and overlays.
    pub fn new(heightfield: Heightfield, material: Material) -> Result<Self, Error> {
        material.validate()?;
        Ok(Self {
            heightfield,
            material,
            blend_maps: Vec::new(),
            holes: None,
            shelters: Arc::default(),
            season: Season::NONE,
            anchor: Anchor::default(),
        })
    }

    /// Paints the layers. Map k holds the weights of layers 4k to 4k + 3, which need not sum to
    /// anything. Channels without a layer are ignored.
    pub fn with_blend_maps(self, blend_maps: Vec<Grid<[u8; 4]>>) -> Result<Self, Error> {
        Material::check_blend_maps(&blend_maps)?;
        Ok(Self { blend_maps, ..self })
    }

    /// Cuts holes, such as cave mouths: there is no ground where the mask is over half.
    ///
    /// Nothing is drawn there, and a [`Ground`](crate::Ground) takes no tracks and answers as it does
    /// beside the terrain. [`height`](Self::height), [`cover`](Self::cover) and
    /// [`shares`](Self::shares) still give what would be there.
    pub fn with_holes(self, mask: Grid<u8>) -> Self {
        Self {
            holes: Some(mask),
            ..self
        }
    }

    /// The mask of its holes, if it has one.
    pub fn holes(&self) -> Option<&Grid<u8>> {
        self.holes.as_ref()
    }

    /// Whether a point lies in a hole. Outside the terrain, whether the nearest border does.
    pub fn is_hole(&self, at: DVec2) -> bool {
        let level = |mask: &Grid<u8>| mask.interpolate(self.heightfield.uv(at), f64::from);
        self.holes.as_ref().is_some_and(|mask| level(mask) > HALF)
    }

    /// False if no point from the least corner to the greatest lies in a hole.
    pub(crate) fn may_have_holes(&self, corners: [DVec2; 2]) -> bool {
        self.holes.as_ref().is_some_and(|mask| {
            let [low, high] = corners.map(|corner| mask.around(self.heightfield.uv(corner)));
            let ((left, top, _), (right, bottom, _)) = (low[0], high[3]);
            within([left, top].into(), [right, bottom].into())
                .any(|at| f64::from(mask.get(at.x, at.y)) > HALF)
        })
    }

    /// Says where no snow accumulates and no rain wets. It holds for the weather so far too.
    pub fn with_shelters(self, shelters: impl IntoIterator<Item = Shelter>) -> Result<Self, Error> {
        let shelters: Arc<[_]> = shelters.into_iter().collect();
        check_range("the number of shelters", shelters.len(), 0..=Shelter::MAX)?;
        shelters.iter().try_for_each(Shelter::validate)?;
        Ok(Self { shelters, ..self })
    }

    /// What [`with_shelters`](Self::with_shelters) has set.
    pub fn shelters(&self) -> &[Shelter] {
        &self.shelters
    }

    /// The hard ground.
    pub fn heightfield(&self) -> &Heightfield {
        &self.heightfield
    }

    /// What the ground is made of.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// Replaces the material, if it is valid.
    pub fn set_material(&mut self, material: Material) -> Result<(), Error> {
        material.validate()?;
        self.material = material;
        Ok(())
    }

    /// The painted weights, four layers a map.
    pub fn blend_maps(&self) -> &[Grid<[u8; 4]>] {
        &self.blend_maps
    }

    /// The height of the undisturbed surface before any weather: the heightfield and the soil on it.
    pub fn height(&self, at: DVec2) -> f64 {
        self.heightfield.height(at) + f64::from(self.cover(at).total_depth)
    }

    /// The soft ground at a point. Outside the terrain, that at the nearest border.
    ///
    /// It never depends on textures, and is the same on every machine, servers included.
    pub fn cover(&self, at: DVec2) -> Cover {
        self.site(at).cover()
    }

    /// Which layers show at a point where tracks have changed the height by `offset` metres, as the
    /// picture has it from close by. This reads the layers' textures.
    pub fn shares(&self, at: DVec2, offset: f32) -> Shares {
        let site = self.site(at);
        Shares::at(
            &site,
            Vec3::Y * (site.cover().total_depth + offset),
            offset,
            0.0,
        )
    }

    pub(crate) fn site(&self, at: DVec2) -> Site<'_> {
        let height = self.heightfield.height(at);
        Site {
            material: &self.material,
            blend_maps: &self.blend_maps,
            position: DVec3::new(at.x, height, at.y),
            anchor: self.anchor.0,
            normal: self.heightfield.normal(at).as_vec3(),
            up: Vec3::Y,
            altitude: height as f32,
            uv: self.heightfield.uv(at),
            weights: [0.0; 4],
            taper: 1.0,
            season: &self.season,
            shelters: &self.shelters,
        }
    }
}
