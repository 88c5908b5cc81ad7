//! The Bevy material that every patch of a ground is drawn with.

use bevy::material::OpaqueRendererMethod;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey, MeshPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Face, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::render::storage::ShaderBuffer;
use bevy::shader::{ShaderDefVal, ShaderRef};
use trodden_draw::{Bindings, InstanceKind, Settings, Variant};

use super::shaders::{FORWARD, INSTANCES, PREPASS, VERTEX};

/// The fragment stage takes five textures, two samplers and two storage buffers, which leaves Bevy
/// its share of WebGPU's default limits.
#[derive(Asset, TypePath, AsBindGroup, Clone)]
#[bind_group_data(Variant)]
pub(super) struct PatchMaterial {
    #[uniform(0)]
    settings: [UVec4; size_of::<Settings>() / 16],
    #[texture(1, dimension = "2d_array", visibility(vertex, fragment))]
    #[sampler(2, visibility(vertex, fragment))]
    colors: Handle<Image>,
    #[texture(3, dimension = "2d_array", visibility(vertex, fragment))]
    normals: Handle<Image>,
    #[texture(4, dimension = "2d_array", visibility(vertex, fragment))]
    #[sampler(5, visibility(vertex, fragment))]
    paint: Handle<Image>,
    #[texture(6, dimension = "2d_array", visibility(vertex, fragment))]
    slopes: Option<Handle<Image>>,
    #[texture(7, dimension = "2d_array", filterable = false, visibility(vertex))]
    heights: Option<Handle<Image>>,
    #[storage(200, read_only, visibility(vertex, fragment))]
    tracks: Handle<ShaderBuffer>,
    #[storage(8, read_only, visibility(vertex))]
    patches: Handle<ShaderBuffer>,
    #[storage(9, read_only, visibility(vertex, fragment))]
    mesh: Handle<ShaderBuffer>,
    #[texture(10, dimension = "2d_array", visibility(fragment))]
    model: Option<Handle<Image>>,
    variant: Variant,
}

impl From<&Bindings<UntypedHandle>> for PatchMaterial {
    fn from(bindings: &Bindings<UntypedHandle>) -> Self {
        let bindings = bindings.clone();
        let terrain = bindings
            .terrain
            .map(|[heights, slopes]| (heights.typed(), slopes.typed()));
        let (heights, slopes) = terrain.unzip();
        Self {
            settings: bytemuck::cast(bindings.settings),
            colors: bindings.colors.typed(),
            normals: bindings.normals.typed(),
            paint: bindings.paint.typed(),
            slopes: slopes.or(bindings.footing.map(UntypedHandle::typed)),
            model: bindings.model.map(UntypedHandle::typed),
            heights,
            tracks: bindings.tracks.typed(),
            patches: bindings.patches.typed(),
            mesh: bindings.mesh.typed(),
            variant: bindings.variant,
        }
    }
}

impl From<&PatchMaterial> for Variant {
    fn from(material: &PatchMaterial) -> Self {
        material.variant
    }
}

impl Material for PatchMaterial {
    fn vertex_shader() -> ShaderRef {
        VERTEX.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        VERTEX.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        VERTEX.into()
    }

    fn fragment_shader() -> ShaderRef {
        FORWARD.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        PREPASS.into()
    }

    fn deferred_fragment_shader() -> ShaderRef {
        PREPASS.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        match self.variant.instances() {
            Some(InstanceKind::Dust) => AlphaMode::Blend,
            Some(InstanceKind::Models) => AlphaMode::Mask(0.5),
            None if self.variant.has_holes() => AlphaMode::Mask(0.5),
            _ => AlphaMode::Opaque,
        }
    }

    fn opaque_render_method(&self) -> OpaqueRendererMethod {
        match self.variant.needs_forward() {
            true => OpaqueRendererMethod::Forward,
            false => OpaqueRendererMethod::Auto,
        }
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let is_sun_shadow = key
            .mesh_key
            .contains(MeshPipelineKey::UNCLIPPED_DEPTH_ORTHO);
        let names = (key.bind_group_data.names()).chain(is_sun_shadow.then_some("SUN_SHADOW"));
        let defs: Vec<_> = names.map(ShaderDefVal::from).collect();
        descriptor.vertex.shader_defs.extend(defs.clone());
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader_defs.extend(defs);
        }
        if let Some(kind) = key.bind_group_data.instances() {
            let attributes = [
                Mesh::ATTRIBUTE_POSITION.at_shader_location(0),
                Mesh::ATTRIBUTE_NORMAL.at_shader_location(1),
                Mesh::ATTRIBUTE_UV_0.at_shader_location(2),
                Mesh::ATTRIBUTE_COLOR.at_shader_location(3),
            ];
            descriptor.vertex.buffers = vec![layout.0.get_layout(&attributes)?];
            descriptor.vertex.shader = INSTANCES;
            if let Some(fragment) = &mut descriptor.fragment {
                fragment.shader = INSTANCES;
            }
            let is_solid = matches!(kind, InstanceKind::Stones | InstanceKind::Clods);
            descriptor.primitive.cull_mode = is_solid.then_some(Face::Back);
        }
        Ok(())
    }
}
