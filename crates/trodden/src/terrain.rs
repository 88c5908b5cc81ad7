use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};

use crate::cover::Site;
use crate::error::check_range;
use crate::grid::within;
use crate::procedural::Baked;
use crate::{Cover, Error, Grid, Heightfield, Material, Road, Rule, Season, Shares, Shelter};

/// The level of a mask of holes above which there is no ground.
const HALF: f64 = 127.5;

/// Undisturbed ground: a heightfield, a material and where each layer is painted.
///
/// Clones share their maps and textures, and so are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    /// As it is sculpted, before roads.
    pub(crate) heightfield: Heightfield,
    pub(crate) material: Material,
    /// As they are painted by hand.
    pub(crate) blend_maps: Vec<Grid<[u8; 4]>>,
    pub(crate) roads: Arc<[Road]>,
    /// None without rules and roads. Whatever changes the fields above calls `bake`.
    pub(crate) baked: Derived<Option<Arc<Baked>>>,
    pub(crate) holes: Option<Grid<u8>>,
    shelters: Arc<[Shelter]>,
    /// None but in a copy for an export. A ground has its own.
    pub(crate) season: Season,
    /// Where its origin lies in its textures, in metres, so that they go on into its neighbours. A
    /// renderer sets it.
    pub(crate) anchor: Derived<DVec3>,
}

/// What follows from other things. It is no edit, so all are equal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Derived<T>(pub T);

impl<T> PartialEq for Derived<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Terrain {
    /// A terrain of the material's first layer, with its cliffs and overlays.
    pub fn new(heightfield: Heightfield, material: Material) -> Result<Self, Error> {
        material.validate()?;
        let terrain = Self {
            heightfield,
            material,
            blend_maps: Vec::new(),
            holes: None,
            shelters: Arc::default(),
            season: Season::NONE,
            roads: Arc::default(),
            baked: Derived(None),
            anchor: Derived::default(),
        };
        Ok(terrain.baked())
    }

    fn baked(mut self) -> Self {
        self.bake();
        self
    }

    /// Replaces the hard ground, and keeps the rest. Maps stretch with it, and roads do not.
    pub fn with_heightfield(self, heightfield: Heightfield) -> Self {
        Self {
            heightfield,
            ..self
        }
        .baked()
    }

    /// Replaces its roads, of which later ones lie over earlier ones.
    pub fn with_roads(self, roads: impl IntoIterator<Item = Road>) -> Result<Self, Error> {
        let roads: Arc<[_]> = roads.into_iter().collect();
        check_range("the number of roads", roads.len(), 0..=Road::MAX)?;
        roads.iter().try_for_each(Road::validate)?;
        check_paving(&roads, &self.material)?;
        Ok(Self { roads, ..self }.baked())
    }

    /// What [`with_roads`](Self::with_roads) has set.
    pub fn roads(&self) -> &[Road] {
        &self.roads
    }

    /// In the order of all layers.
    pub(crate) fn rules(&self) -> impl Iterator<Item = Option<&Rule>> {
        self.material.all_layers().map(|layer| layer.rule.as_ref())
    }

    /// Paints the layers. Map k holds the weights of layers 4k to 4k + 3, which need not sum to
    /// anything. Channels without a layer are ignored.
    ///
    /// If layers have a [`Rule`], those paint the share that the weights leave short of 255.
    pub fn with_blend_maps(self, blend_maps: Vec<Grid<[u8; 4]>>) -> Result<Self, Error> {
        Material::check_blend_maps(&blend_maps)?;
        Ok(Self { blend_maps, ..self }.baked())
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

    /// The hard ground, as its roads have graded it.
    pub fn heightfield(&self) -> &Heightfield {
        (self.baked.0.as_ref()).map_or(&self.heightfield, |baked| &baked.heightfield)
    }

    /// The same without its roads: what an editor changes and stores.
    pub fn sculpted(&self) -> &Heightfield {
        &self.heightfield
    }

    /// What the ground is made of.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// Replaces the material, if it is valid.
    pub fn set_material(&mut self, material: Material) -> Result<(), Error> {
        material.validate()?;
        check_paving(&self.roads, &material)?;
        self.material = material;
        self.bake();
        Ok(())
    }

    /// The painted weights, four layers a map, with what rules and roads paint.
    pub fn blend_maps(&self) -> &[Grid<[u8; 4]>] {
        (self.baked.0.as_ref()).map_or(&self.blend_maps, |baked| &baked.blend_maps)
    }

    /// The same without rules and roads: what an editor changes and stores.
    pub fn painted(&self) -> &[Grid<[u8; 4]>] {
        &self.blend_maps
    }

    /// What stands in for the overlays' own masks. Empty if nothing does.
    pub(crate) fn baked_masks(&self) -> &[Option<Grid<u8>>] {
        self.baked.0.as_ref().map_or(&[], |baked| &baked.masks)
    }

    /// The height of the undisturbed surface before any weather: the heightfield and the soil on it.
    pub fn height(&self, at: DVec2) -> f64 {
        self.heightfield().height(at) + f64::from(self.cover(at).total_depth)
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
        let heightfield = self.heightfield();
        let height = heightfield.height(at);
        Site {
            material: &self.material,
            blend_maps: self.blend_maps(),
            masks: self.baked_masks(),
            is_painted: true,
            position: DVec3::new(at.x, height, at.y),
            anchor: self.anchor.0,
            normal: heightfield.normal(at).as_vec3(),
            up: Vec3::Y,
            altitude: height as f32,
            uv: heightfield.uv(at),
            weights: [0.0; 4],
            taper: 1.0,
            season: &self.season,
            shelters: &self.shelters,
        }
    }
}

fn check_paving(roads: &[Road], material: &Material) -> Result<(), Error> {
    let mut layers = roads.iter().filter_map(|road| road.layer);
    layers.try_for_each(|layer| check_range("a road's layer", layer, 0..=material.layers.len() - 1))
}
