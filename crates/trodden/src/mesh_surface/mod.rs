//! A mesh that carries the ground's material.

mod creases;
mod index;
mod mapping;
mod obb_tree;
mod shell;
mod tree;
mod triangle;

use std::mem::replace;
use std::sync::Arc;

use glam::{DVec2, DVec3, Quat, Vec3, Vec4};

pub use self::mapping::TrackMapping;
use self::shell::OnMesh;
pub use self::shell::{Shell, ShellVertex};
use crate::cover::{Location, Site};
use crate::error::check_range;
use crate::{Error, Grid, Material, Mesh, Model};

/// A mesh under layers and overlays, which are weighted by its vertices or by blend maps.
///
/// Soil lies along the mesh's normals. Clones share their geometry and maps, and so are cheap.
#[derive(Clone)]
pub struct MeshSurface {
    pub(crate) shell: Arc<Shell>,
    pub(crate) weights: Arc<[[f32; 4]]>,
    pub(crate) material: Material,
    pub(crate) blend_maps: Vec<Grid<[u8; 4]>>,
    pub(crate) model: Option<Model>,
    /// How it lies in the world.
    pub(crate) rotation: Quat,
    pub(crate) altitude: f32,
    /// Rule 1 takes the rotation as it came.
    pub(crate) is_up_rounded: bool,
    /// The shell and the rotation from before it was made upright, which a save of version 1 names.
    pub(crate) as_modelled: Option<(Arc<Shell>, Quat)>,
}

impl MeshSurface {
    /// The most triangles. They then fill WebGPU's largest buffer.
    pub const MAX_TRIANGLES: usize = 500_000;

    /// Covers a mesh, whose units are metres. See [`Mesh::scaled`] for one in other units.
    pub fn new(mesh: &Mesh, material: Material, mapping: TrackMapping) -> Result<Self, Error> {
        material.validate()?;
        let name = "the number of triangles under soil";
        check_range(name, mesh.triangles().len(), 1..=Self::MAX_TRIANGLES)?;
        Ok(Self {
            shell: Arc::new(Shell::new(mesh, mapping)?),
            weights: mesh.weights().map_or_else(
                || vec![[1.0, 0.0, 0.0, 0.0]; mesh.positions().len()].into(),
                Arc::from,
            ),
            material,
            blend_maps: Vec::new(),
            model: None,
            rotation: Quat::IDENTITY,
            altitude: 0.0,
            is_up_rounded: true,
            as_modelled: None,
        })
    }

    /// Paints the layers by UV instead of by vertex. Map k holds layers 4k to 4k + 3.
    pub fn with_blend_maps(self, blend_maps: Vec<Grid<[u8; 4]>>) -> Result<Self, Error> {
        Material::check_blend_maps(&blend_maps)?;
        Ok(Self { blend_maps, ..self })
    }

    /// Shows a model's own colours and texture in place of the painted layers and the cliffs, so that
    /// only the overlays lie on it. The model has the vertices of the mesh, and the mesh its UVs.
    pub fn with_model(mut self, model: Model) -> Result<Self, Error> {
        let (name, count) = ("the number of the model's vertices", self.weights.len());
        check_range(name, model.positions().len(), count..=count)?;
        self.model = Some(model);
        Ok(self)
    }

    /// What [`with_model`](Self::with_model) has set.
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    /// Says how the mesh lies in the world, for the rules on slope and altitude. Soil stays where
    /// it is if the mesh moves later. By default it is upright at y = 0.
    pub fn with_orientation(self, rotation: Quat, altitude: f32) -> Self {
        Self {
            rotation,
            altitude,
            ..self
        }
    }

    /// Lets a mesh that was modelled with another axis up take tracks, such as a Z-up one that
    /// [`with_orientation`](Self::with_orientation) has laid flat. `mesh` is the one that it covers.
    ///
    /// It turns the mesh by right angles to have y up, and leaves the rest of the turn in
    /// [`rotation`](Self::rotation), for the ground's pose. Nothing changes where the mesh's own y
    /// will do, as it does for a ramp however steep, or where tracks land by UV.
    pub fn upright(mut self, mesh: &Mesh) -> Result<Self, Error> {
        if self.mapping() == TrackMapping::Plane
            && let Some((turned, left)) = mesh.upright(self.rotation)
        {
            check_range(
                "the number of its vertices",
                mesh.positions().len(),
                self.weights.len()..=self.weights.len(),
            )?;
            let shell = Arc::new(Shell::new(&turned, TrackMapping::Plane)?);
            self.as_modelled = Some((
                replace(&mut self.shell, shell),
                replace(&mut self.rotation, left),
            ));
        }
        Ok(self)
    }

    /// What it is made of.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// How it is turned in the world.
    pub fn rotation(&self) -> Quat {
        self.rotation
    }

    /// The world's y, as a plane in local space.
    pub(crate) fn up(&self) -> Vec4 {
        match self.is_up_rounded {
            true => self.rounded_up(),
            false => up_of(self.rotation).extend(self.altitude),
        }
    }

    /// Rotations that differ only by a platform's sine give the same soil with this.
    pub(crate) fn rounded_up(&self) -> Vec4 {
        ((up_of(self.rotation) * 4096.0).round() / 4096.0 + 0.0).extend(self.altitude)
    }

    /// Each vertex's weights of the first four layers, as they are painted now.
    pub fn weights(&self) -> &[[f32; 4]] {
        &self.weights
    }

    /// How tracks land on it.
    pub fn mapping(&self) -> TrackMapping {
        self.shell.mapping
    }

    /// What about the mesh will show in its soil or its tracks: hard edges, and UVs or faces that
    /// overlap or are mirrored.
    pub fn warnings(&self) -> &[String] {
        &self.shell.warnings
    }

    /// The point of the mesh that a point of its field stands for.
    pub(crate) fn location(&self, at: DVec2) -> Option<Location<'_>> {
        Some(self.location_on(self.shell.at(at.as_vec2())?))
    }

    fn location_on(&self, on: OnMesh) -> Location<'_> {
        Location {
            at: self.shell.mix(on, |vertex| vertex.field).as_dvec2(),
            site: self.site_on(on),
            along: self.shell.normal(on),
            tracked: self.shell.mix(on, |vertex| vertex.tracked),
        }
    }

    fn site_on(&self, on: OnMesh) -> Site<'_> {
        let (position, up) = (self.shell.position(on), self.up());
        Site {
            season: &crate::Season::NONE,
            shelters: &[],
            material: &self.material,
            blend_maps: &self.blend_maps,
            masks: &[],
            is_painted: self.model.is_none(),
            position: position.as_dvec3(),
            anchor: DVec3::ZERO,
            normal: self.shell.normal(on),
            up: up.truncate(),
            // `Vec4::dot` adds in another order on each kind of processor.
            altitude: (up.x * position.x + up.z * position.z) + (up.y * position.y + up.w),
            uv: self.shell.mix(on, |vertex| vertex.uv).as_dvec2(),
            weights: self.shell.mix_weights(on, &self.weights),
            taper: self.shell.taper(on),
        }
    }

    /// Metres from a point to the hard mesh.
    pub(crate) fn distance(&self, point: DVec3) -> f64 {
        let nearest = self.shell.position(self.shell.nearest(point.as_vec3()));
        point.distance(nearest.as_dvec3())
    }

    /// The place whose normal passes through a point. None beside the mesh.
    pub(crate) fn locate(&self, point: DVec3) -> Option<Location<'_>> {
        let (shell, point) = (&self.shell, point.as_vec3());
        let mut on = shell.nearest(point);
        let height = |on| (point - shell.position(on)).dot(shell.normal(on));
        // Smooth normals lean away from their faces, so the nearest point is not yet the foot.
        for _ in 0..3 {
            on = shell.nearest(point - height(on) * shell.normal(on));
        }
        let foot = point - height(on) * shell.normal(on);
        let aside = foot.distance(shell.position(on));
        (aside <= 0.01 + 0.1 * height(on).abs()).then(|| self.location_on(on))
    }
}

/// The world's y in the space of something with that rotation. It is glam's formula for x86-64,
/// written out, since glam's own differs by processor.
pub(crate) fn up_of(rotation: Quat) -> Vec3 {
    let (axis, w) = (-rotation.xyz(), rotation.w);
    Vec3::Y * (w * w - axis.dot(axis))
        + axis * (Vec3::Y.dot(axis) * 2.0)
        + axis.cross(Vec3::Y) * (w * 2.0)
}

/// Meshes are equal only if one is a clone of the other.
impl PartialEq for MeshSurface {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shell, &other.shell)
            && self.model == other.model
            && (Arc::ptr_eq(&self.weights, &other.weights) || self.weights == other.weights)
            && (
                &self.material,
                &self.blend_maps,
                self.rotation,
                self.altitude,
            ) == (
                &other.material,
                &other.blend_maps,
                other.rotation,
                other.altitude,
            )
    }
}

impl std::fmt::Debug for MeshSurface {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "MeshSurface({} triangles)", self.shell.triangles.len())
    }
}
