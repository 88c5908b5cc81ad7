//! Keeps what is drawn of one ground in step with it and the cameras.

use std::sync::Arc;

use glam::{DVec3, UVec2};
use trodden::internal::reader::{
    Season, deepest_soil, have_same_shape, highest, season, set_anchor, surroundings,
};
use trodden::{Error, Ground, Material, MeshSurface, Surface};

use crate::bindings::{rewrite_terrain, upload_paint, upload_terrain};
use crate::bricks::Bricks;
use crate::detail::{MAX_EYES, Subdivision};
use crate::details::Details;
use crate::footing::Footing;
use crate::layout::{Layout, TERRAIN_BANDS};
use crate::look_cache::Looks;
use crate::maps::edited_part;
use crate::neighbours::{self, Chunk, Heights};
use crate::{
    Bindings, BrickPass, DebugView, Engine, Landscape, LayerFilter, LookCache, PatchChanges,
    Quality, SetFrame, Settings, Variant, mesh_buffer, scatter,
};

/// Where ground is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// In the world.
    pub position: DVec3,
    /// Pixels that a metre spans at a distance of a metre. None for an orthographic camera.
    pub focal_length: Option<f64>,
}

/// What a frame asks of a ground.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// Only the first four count.
    pub cameras: &'a [Camera],
    /// Its place among the terrains that it meets, for those cameras.
    pub landscape: Option<&'a Landscape>,
    /// How finely to cut it.
    pub subdivision: Subdivision,
    /// How much detail to draw.
    pub quality: Quality,
    /// Whether contacts throw soil up.
    pub has_spray: bool,
    /// The share of a tick that has passed since the ground's last.
    pub overstep: f32,
    /// The game's time. The wind on a landscape follows it, since each chunk counts its own ticks.
    pub seconds: f64,
    /// The haze is thinner by a factor of e for each 1 / this metres of height.
    pub haze_thinning: f32,
    /// What to show in place of the lit surface.
    pub view: Option<DebugView>,
    /// The layers to leave out.
    pub filter: LayerFilter,
    /// Whether the engine can run a [`BrickPass`] yet.
    pub takes_bricks: bool,
    /// Whether it can copy [`BrickPass::slots`] from the ground's executor, on the GPU.
    pub reads_executor: bool,
}

/// What the engine has to do in a frame, beyond what [`Engine`] was asked for.
pub struct Frame<H> {
    /// Whether [`Renderer::bindings`] differ from the frame before.
    pub has_new_bindings: bool,
    /// The patches that come and go.
    pub patches: PatchChanges,
    /// Every set of instances that is drawn.
    pub sets: Vec<SetFrame<H>>,
    /// To run before the frame is drawn.
    pub bricks: Option<BrickPass>,
    /// Why some tracks could not be read from the disk. They are tried again.
    pub fault: Option<Error>,
}

/// Draws one ground. `H` is the engine's handle.
pub struct Renderer<H> {
    /// What the bindings were made from.
    surface: Surface,
    neighbours: Vec<Chunk>,
    /// The first and last sample around which the light does not show the neighbours yet.
    unlit: Option<[UVec2; 2]>,
    /// Taken once, so that patterns stay on a ground that moves.
    anchor: DVec3,
    bindings: Bindings<H>,
    looks: Arc<Looks<H>>,
    layout: Layout,
    filter: LayerFilter,
    bricks: Bricks,
    details: Details<H>,
    /// With the material whose layers its map names.
    footing: Option<(Footing, Material, H)>,
}

impl<H: Clone + PartialEq> Renderer<H> {
    /// Uploads a ground's surface, and takes a share of its memory budget for tracks. Fails if the
    /// device cannot hold it.
    pub fn new(
        ground: &mut Ground,
        landscape: &Landscape,
        engine: &mut impl Engine<Handle = H>,
        cache: &mut LookCache<H>,
    ) -> Result<Self, Error> {
        let (surface, limits) = (ground.surface().clone(), engine.limits());
        let layout = Layout::new(&surface, ground.settings().cell_size);
        let mesh = layout.mesh().map_or(vec![0; 16], mesh_buffer::pack);
        limits.check_buffer("the mesh", mesh.len())?;
        limits.check_buffer("the patches", Layout::BYTES)?;
        let looks = cache.get(engine, surface.material())?;
        let [colors, normals] = looks.textures();
        let neighbours = landscape.neighbours();
        let heights =
            (surface.as_terrain()).map(|terrain| Heights::new(terrain.heightfield(), &neighbours));
        let terrain = (heights.map(|heights| upload_terrain(engine, heights))).transpose()?;
        let paint = upload_paint(engine, &surface, None)?;
        let bricks = Bricks::new(ground, &limits);
        let bindings = Bindings {
            settings: bytemuck::Zeroable::zeroed(),
            variant: Variant::default(),
            colors,
            normals,
            paint,
            terrain,
            footing: None,
            model: (surface.as_mesh().and_then(MeshSurface::model))
                .map(|model| engine.create_look(scatter::texture(model))),
            tracks: engine.create_buffer(bricks.buffer_bytes()),
            patches: engine.create_buffer(Layout::BYTES),
            mesh: engine.create_buffer(mesh.len()),
        };
        engine.write_buffer(&bindings.mesh, 0, mesh);
        Ok(Self {
            surface,
            neighbours,
            unlit: None,
            anchor: landscape.anchor,
            bindings,
            looks,
            layout,
            filter: LayerFilter::default(),
            details: Details::new(ground, bricks.new_treads()),
            bricks,
            footing: None,
        })
    }

    /// What to draw the patches with, once there has been an [`update`](Self::update).
    pub fn bindings(&self) -> &Bindings<H> {
        &self.bindings
    }

    pub(crate) fn anchor(&self) -> DVec3 {
        self.anchor
    }

    /// Above the band of every patch.
    pub fn bands(&self) -> usize {
        self.surface.as_terrain().map_or(1, |_| TERRAIN_BANDS)
    }

    /// Whether all tracks in range of the cameras are drawn, and its light follows its neighbours.
    pub fn is_complete(&self) -> bool {
        self.bricks.is_complete() && self.unlit.is_none()
    }

    /// Whether the looks are drawn uncompressed for now, while they are being compressed.
    pub fn is_compressing(&self) -> bool {
        self.looks.is_compressing()
    }

    /// Whether it can be brought up to date with a surface. Otherwise that needs a new renderer.
    pub fn can_follow(&self, surface: &Surface) -> bool {
        match surface.as_terrain().zip(self.surface.as_terrain()) {
            Some((new, old)) => {
                let (new, old) = (new.heightfield(), old.heightfield());
                new.size() == old.size()
                    && surroundings(new) == surroundings(old)
                    && edited_part(new.heights(), old.heights()).is_some()
            }
            None => have_same_shape(surface, &self.surface),
        }
    }

    /// Lets a mesh take on the cover of the first terrain among some `grounds` that it stands in. Call it
    /// before each [`update`](Self::update).
    pub fn stand_in<'a>(
        &mut self,
        ground: &Ground,
        grounds: impl IntoIterator<Item = &'a Ground>,
        engine: &mut impl Engine<Handle = H>,
    ) {
        let Some(mesh) = ground.surface().as_mesh() else {
            return;
        };
        let found =
            |terrain: &'a Ground| Some((Footing::new(mesh, ground.pose(), terrain)?, terrain));
        let (material, before) = (ground.surface().material(), self.footing.take());
        self.footing = grounds
            .into_iter()
            .find_map(found)
            .map(|(footing, terrain)| {
                let same = before.filter(|old| (&old.0, &old.1) == (&footing, material));
                let layers: Vec<_> = material.all_layers().collect();
                let map = same.map_or_else(
                    || engine.create_map(footing.texels(terrain, &layers)),
                    |old| old.2,
                );
                (footing, material.clone(), map)
            });
    }

    /// Prepares a frame. Fails if the device cannot hold an edit, and is of no more use then.
    pub fn update(
        &mut self,
        ground: &mut Ground,
        request: &Request,
        engine: &mut impl Engine<Handle = H>,
        cache: &mut LookCache<H>,
    ) -> Result<Frame<H>, Error> {
        let before = self.bindings.clone();
        // In every frame, since a new surface comes without it.
        set_anchor(ground, self.anchor);
        // Replaced even by an equal one, since only clones compare quickly.
        let old = std::mem::replace(&mut self.surface, ground.surface().clone());
        let is_edited = old != self.surface;
        if is_edited {
            self.follow_edit(&old, engine, cache)?;
        }
        let alone = Landscape::default();
        let landscape = request.landscape.unwrap_or(&alone);
        self.follow_neighbours(landscape, engine);
        self.looks.finish_compressing(engine);
        [self.bindings.colors, self.bindings.normals] = self.looks.textures();
        let material = self.surface.material();
        if self.layout.configure(
            material,
            [deepest_soil(ground), highest(ground)],
            request.subdivision.at(request.quality),
        ) || is_edited
            || request.filter != self.filter
        {
            let cell_size = ground.settings().cell_size;
            self.bindings.settings =
                Settings::new(&self.surface, &self.looks.slices, &self.layout, cell_size)
                    .filtered(request.filter);
            self.filter = request.filter;
        }
        self.bindings
            .settings
            .join(&self.layout, self.anchor, landscape.rise());
        self.bindings.variant = Variant::new(&self.surface, request.view, request.quality);
        self.bindings.variant.has_footing = self.footing.is_some();
        self.bindings.variant.has_weather = *season(ground) != Season::default();
        let footing =
            (self.footing.as_ref()).map(|(footing, _, map)| (footing.planes(), map.clone()));
        let (planes, map) = footing.unzip();
        (self.bindings.settings.footing, self.bindings.footing) = (planes.unwrap_or_default(), map);
        self.bindings.settings.haze_thinning = request.haze_thinning;

        let to_local = ground.pose().inverse();
        let local =
            (request.cameras.iter()).map(|camera| to_local.transform_point3(camera.position));
        let local = local.enumerate().filter(|(_, camera)| camera.is_finite());
        let eye = |(index, camera): (usize, DVec3)| {
            let shared = landscape.clearance(index);
            shared.map_or_else(|| self.layout.eye(camera), |metres| camera.with_y(metres))
        };
        let eyes: Vec<_> = local.take(MAX_EYES).map(eye).collect();
        let mut frame = Frame {
            has_new_bindings: self.bindings != before,
            patches: PatchChanges::default(),
            sets: (self.details).update(
                ground,
                (&self.layout, self.anchor, is_edited),
                (request, &eyes),
                engine,
                &self.bindings.tracks,
            ),
            bricks: None,
            fault: None,
        };
        if !eyes.is_empty() {
            self.follow_eyes(ground, request, &eyes, engine, &mut frame);
        }
        Ok(frame)
    }

    fn follow_edit(
        &mut self,
        old: &Surface,
        engine: &mut impl Engine<Handle = H>,
        cache: &mut LookCache<H>,
    ) -> Result<(), Error> {
        match (&self.surface, old, &self.bindings.terrain) {
            (Surface::Terrain(new), Surface::Terrain(old), Some(maps)) => {
                let field = new.heightfield();
                let edited = edited_part(field.heights(), old.heightfield().heights());
                if let Some(samples) = edited.flatten() {
                    rewrite_terrain(engine, maps, Heights::new(field, &self.neighbours), samples);
                    self.layout.reshape(field, samples);
                }
            }
            (Surface::Mesh(new), Surface::Mesh(old), _) if new.weights() != old.weights() => {
                if let Some(triangles) = self.layout.mesh() {
                    let vertices = mesh_buffer::pack_vertices(triangles, new.weights());
                    engine.write_buffer(&self.bindings.mesh, 0, vertices);
                }
            }
            _ => {}
        }
        self.bindings.paint =
            upload_paint(engine, &self.surface, Some((old, &self.bindings.paint)))?;
        self.looks = cache.get(engine, self.surface.material())?;
        Ok(())
    }

    /// Lights a terrain's borders anew where neighbours have come or changed.
    fn follow_neighbours(&mut self, landscape: &Landscape, engine: &mut impl Engine<Handle = H>) {
        let (Some(terrain), Some(maps)) = (self.surface.as_terrain(), &self.bindings.terrain)
        else {
            return;
        };
        let old = std::mem::replace(&mut self.neighbours, landscape.neighbours());
        let (field, new) = (terrain.heightfield(), &self.neighbours);
        self.layout.set_seams(neighbours::seams(field, new));
        self.unlit = (neighbours::changes(field, new, &old).chain(self.unlit))
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        if let Some(samples) = self.unlit.take_if(|_| landscape.take_turn()) {
            rewrite_terrain(engine, maps, Heights::new(field, new), samples);
        }
    }

    fn follow_eyes(
        &mut self,
        ground: &mut Ground,
        request: &Request,
        eyes: &[DVec3],
        engine: &mut impl Engine<Handle = H>,
        frame: &mut Frame<H>,
    ) {
        if request.takes_bricks {
            let pass = self.bricks.update(ground, eyes, request.reads_executor);
            (frame.bricks, frame.fault) =
                ((!pass.is_empty()).then_some(pass), self.bricks.take_fault());
        }
        let focal_lengths = request.cameras.iter().map(|camera| camera.focal_length);
        if let Some((changes, bytes)) = self.layout.update(eyes, focal_lengths, &self.bricks) {
            frame.patches = changes;
            engine.write_buffer(&self.bindings.patches, 0, bytes);
        }
    }
}
