//! Keeps an instance of the `RenderingServer` for each patch, so that Godot culls them for every view.

use std::collections::BTreeMap;

use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use trodden_draw::{Bindings, PatchChanges};

use super::engine::Handle;
use super::gpu::Gpu;
use crate::convert::vector3;

/// Where patches are drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct Placement {
    /// Invalid while they are hidden.
    pub scenario: Rid,
    pub transform: Transform3D,
    pub layers: u32,
}

/// Those of a ground, or of a set of instances on it.
pub struct Patches {
    /// By slot. Dozens change in each frame of a moving camera, so a free slot keeps its instance.
    instances: BTreeMap<usize, Rid>,
    meshes: Vec<Gd<ArrayMesh>>,
    material: Gd<ShaderMaterial>,
    shadows: ShadowCastingSetting,
    placement: Option<Placement>,
    sun: Vector4,
}

impl Patches {
    pub fn new(meshes: Vec<Gd<ArrayMesh>>, casts_shadows: bool) -> Self {
        Self {
            instances: BTreeMap::new(),
            meshes,
            material: ShaderMaterial::new_gd(),
            shadows: match casts_shadows {
                true => ShadowCastingSetting::ON,
                false => ShadowCastingSetting::OFF,
            },
            placement: None,
            sun: Vector4::ZERO,
        }
    }

    pub fn bind(&mut self, gpu: &mut Gpu, bindings: &Bindings<Handle>) -> Result<(), String> {
        let shader = gpu.shader(bindings.variant)?;
        if self.material.get_shader().as_ref() != Some(&shader) {
            self.material.set_shader(&shader);
        }
        let settings = bytemuck::cast_slice(std::slice::from_ref(&bindings.settings));
        let settings = PackedInt32Array::from(settings).to_variant();
        self.material.set_shader_parameter("settings", &settings);
        let terrain = bindings.terrain.as_ref();
        let slopes = terrain.map(|[_, slopes]| slopes);
        for (name, handle) in [
            ("color_maps", Some(&bindings.colors)),
            ("normal_maps", Some(&bindings.normals)),
            ("model_texture", bindings.model.as_ref()),
            ("paint_maps", Some(&bindings.paint)),
            ("slope_map", slopes.or(bindings.footing.as_ref())),
            ("height_map", terrain.map(|[heights, _]| heights)),
            ("track_buffer", Some(&bindings.tracks)),
            ("patch_buffer", Some(&bindings.patches)),
            ("mesh_buffer", Some(&bindings.mesh)),
        ] {
            let value = handle.map(Handle::to_variant).unwrap_or_default();
            self.material.set_shader_parameter(name, &value);
        }
        Ok(())
    }

    /// `sun` is as `material.gdshader` has it.
    pub fn apply(&mut self, changes: &PatchChanges, placement: Placement, sun: Vector4) {
        let mut server = RenderingServer::singleton();
        if std::mem::replace(&mut self.sun, sun) != sun {
            self.material.set_shader_parameter("sun", &sun.to_variant());
        }
        if self.placement.replace(placement) != Some(placement) {
            let transform = placement.transform.to_variant();
            (self.material).set_shader_parameter("world_from_ground", &transform);
            for (&slot, &instance) in &self.instances {
                place(instance, slot, placement);
            }
        }
        for instance in changes
            .removed
            .iter()
            .flat_map(|slot| self.instances.get(slot))
        {
            server.instance_set_visible(*instance, false);
        }
        for patch in &changes.added {
            let instance = *self.instances.entry(patch.slot).or_insert_with(|| {
                let instance = server.instance_create();
                server.instance_geometry_set_material_override(instance, self.material.get_rid());
                server.instance_geometry_set_cast_shadows_setting(instance, self.shadows);
                place(instance, patch.slot, placement);
                instance
            });
            let [low, high] = patch.bounds.map(vector3);
            let bounds = Aabb::new(low - shift(patch.slot), high - low);
            server.instance_set_base(instance, self.meshes[patch.mesh].get_rid());
            server.instance_set_custom_aabb(instance, bounds.grow(ROUNDING));
            server.instance_set_visible(instance, true);
        }
    }
}

/// Metres by which a [`shift`] may move the bounds of a patch.
const ROUNDING: f32 = 0.005;

/// How a patch tells the shader its slot. Godot has room for only 4,096 instances with uniforms of their own.
fn shift(slot: usize) -> Vector3 {
    Vector3::RIGHT * slot as f32
}

fn place(instance: Rid, slot: usize, placement: Placement) {
    let mut server = RenderingServer::singleton();
    server.instance_set_scenario(instance, placement.scenario);
    server.instance_set_layer_mask(instance, placement.layers);
    server.instance_set_transform(instance, placement.transform.translated_local(shift(slot)));
}

impl Drop for Patches {
    fn drop(&mut self) {
        for &instance in self.instances.values() {
            RenderingServer::singleton().free_rid(instance);
        }
    }
}
