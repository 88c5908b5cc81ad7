//! Tells whether saved tracks belong to a surface.

use std::hash::Hasher;

use glam::{Quat, Vec4};
use twox_hash::XxHash3_64;

use crate::mesh_surface::up_of;
use crate::{CliffDriver, Grid, Layer, MeshSurface, Soil, Surface};

impl Surface {
    /// A hash of all that decides which soil lies where, and how it behaves.
    pub fn fingerprint(&self) -> u64 {
        let newer = |soil: &Soil| {
            [
                soil.loose_repose,
                soil.crumble,
                soil.smear,
                soil.melts.into(),
                soil.drifts.into(),
                soil.softening,
            ]
        };
        let mut numbers = self.settings(self.as_mesh().map_or(Vec4::Y, MeshSurface::rounded_up));
        numbers.extend(self.soils().flat_map(newer));
        for shelter in self
            .as_terrain()
            .map_or(&[][..], |terrain| terrain.shelters())
        {
            numbers.extend(shelter.at.as_vec2().to_array());
            numbers.extend([shelter.size.x, shelter.size.y, shelter.heading]);
        }
        finish(self.maps(), &numbers)
    }

    /// Whether a save of version 1 with that fingerprint is from this surface.
    ///
    /// It holds a mesh's rotation as the sine of the saving platform gave it, so the rotations that
    /// differ in their last bits are tried too.
    pub(crate) fn had_fingerprint(&self, fingerprint: u64) -> bool {
        let maps = self.maps();
        let fits = |up| finish(maps.clone(), &self.settings(up)) == fingerprint;
        let Some(mesh) = self.as_mesh() else {
            return fits(Vec4::Y);
        };
        if let Some((shell, rotation)) = mesh.as_modelled.clone() {
            let mesh = MeshSurface {
                shell,
                rotation,
                as_modelled: None,
                ..mesh.clone()
            };
            return Self::from(mesh).had_fingerprint(fingerprint);
        }
        let nudged = |choice: usize| {
            let nudge = |part: usize| {
                let value = mesh.rotation.to_array()[part];
                let steps = [0, 1, -1, 2, -2][choice / 5usize.pow(part as u32) % 5];
                f32::from_bits(value.to_bits().wrapping_add_signed(steps))
            };
            up_of(Quat::from_array(std::array::from_fn(nudge))).extend(mesh.altitude)
        };
        (0..5usize.pow(4)).map(nudged).any(fits)
    }

    fn soils(&self) -> impl Iterator<Item = &Soil> {
        (self.material().all_layers()).filter_map(|layer| layer.soil.as_ref())
    }

    /// A hash that has taken in the large parts.
    fn maps(&self) -> XxHash3_64 {
        fn grid<T: bytemuck::Pod>(hasher: &mut XxHash3_64, grid: &Grid<T>) {
            hasher.write(bytemuck::bytes_of(&grid.size()));
            hasher.write(bytemuck::cast_slice(&grid.samples()));
        }
        let (mut hasher, material) = (XxHash3_64::new(), self.material());
        match self {
            Self::Terrain(terrain) => grid(&mut hasher, terrain.heightfield().heights()),
            Self::Mesh(mesh) => hasher.write(bytemuck::cast_slice(&mesh.shell.triangles)),
        }
        hasher.write(bytemuck::bytes_of(&self.extent()));
        (self.blend_maps().iter()).for_each(|map| grid(&mut hasher, map));
        (self.masks().flatten()).for_each(|mask| grid(&mut hasher, mask));
        let mut numbers: Vec<f32> = material.all_layers().map(Layer::soft_depth).collect();
        if let Self::Mesh(mesh) = self {
            numbers.extend(mesh.model.as_ref().map(|_| 1.0));
            for (vertex, weights) in mesh.shell.vertices.iter().zip(mesh.weights()) {
                numbers.extend(vertex.position.to_array().iter().chain(weights));
                numbers.extend(vertex.field.to_array());
            }
        }
        hasher.write(bytemuck::cast_slice(&numbers));
        if let Self::Terrain(terrain) = self {
            if let Some(holes) = terrain.holes() {
                grid(&mut hasher, holes);
            }
            for side in terrain.heightfield().surroundings().into_iter().flatten() {
                hasher.write(bytemuck::cast_slice(side));
            }
        }
        hasher
    }

    /// The rest of what rule 1 knows, with that `up` for a mesh.
    fn settings(&self, up: Vec4) -> Vec<f32> {
        let material = self.material();
        let mut numbers = self.as_mesh().map_or(Vec::new(), |_| up.to_array().into());
        for soil in self.soils() {
            numbers.extend([soil.n, soil.kc, soil.kphi, soil.repose, soil.flow]);
            numbers.extend([soil.packed_share, soil.packed_floor, soil.max_rim]);
        }
        for overlay in &material.overlays {
            numbers.push(overlay.coverage);
            numbers.extend(
                overlay
                    .slope_fade()
                    .into_iter()
                    .chain(overlay.altitude_fade()),
            );
        }
        if let Some(cliff) = material.cliff {
            let driver = f32::from(cliff.driver == CliffDriver::Height);
            numbers.extend([cliff.layer as f32, cliff.range, cliff.contrast, driver]);
        }
        numbers
    }
}

fn finish(mut hasher: XxHash3_64, numbers: &[f32]) -> u64 {
    hasher.write(bytemuck::cast_slice(numbers));
    hasher.finish()
}
