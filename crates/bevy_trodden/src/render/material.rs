//! The Bevy material that every patch of a ground is drawn with.

use bevy::asset::uuid_handle;
use bevy::material::OpaqueRendererMethod;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::render::storage::ShaderBuffer;
use bevy::shader::ShaderRef;

use super::settings::Settings;
use super::variant::Variant;

const TERRAIN_VERTEX: Handle<Shader> = uuid_handle!("6d1f0c52-7a0e-4b53-9d55-3f1c8e2a7b01");
const MESH_VERTEX: Handle<Shader> = uuid_handle!("6d1f0c52-7a0e-4b53-9d55-3f1c8e2a7b02");
const FORWARD: Handle<Shader> = uuid_handle!("6d1f0c52-7a0e-4b53-9d55-3f1c8e2a7b03");
const PREPASS: Handle<Shader> = uuid_handle!("6d1f0c52-7a0e-4b53-9d55-3f1c8e2a7b04");

macro_rules! shader {
    ($name:literal) => {
        Shader::from_wgsl(
            include_str!(concat!("shaders/", $name, ".wgsl")),
            concat!("bevy_trodden/", $name, ".wgsl"),
        )
    };
}

/// Keeps loaded the shaders that others import.
#[derive(Resource)]
struct Libraries {
    _handles: Vec<Handle<Shader>>,
}

/// Adds the shaders directly, so that they are there in the first frame.
pub(super) fn add_shaders(mut commands: Commands, mut shaders: ResMut<Assets<Shader>>) -> Result {
    shaders.insert(&TERRAIN_VERTEX, shader!("terrain_vertex"))?;
    shaders.insert(&MESH_VERTEX, shader!("mesh_vertex"))?;
    shaders.insert(&FORWARD, shader!("forward"))?;
    shaders.insert(&PREPASS, shader!("prepass"))?;
    let cell = format!(
        "#define_import_path trodden::cell\n{}",
        trodden_gpu::CELL_WGSL
    );
    let libraries = [
        Shader::from_wgsl(cell, "trodden_gpu/cell.wgsl"),
        shader!("blend"),
        shader!("cover"),
        shader!("detail"),
        shader!("layers"),
        shader!("maps"),
        shader!("mesh"),
        shader!("noise"),
        shader!("pbr"),
        shader!("settings"),
        shader!("shading"),
        shader!("snow"),
        shader!("texturing"),
        shader!("tracks"),
        shader!("varyings"),
    ];
    let _handles = libraries.map(|shader| shaders.add(shader)).into();
    commands.insert_resource(Libraries { _handles });
    Ok(())
}

/// The fragment stage takes four textures, two samplers and two storage buffers, which leaves Bevy
/// its share of WebGPU's default limits.
#[derive(Asset, TypePath, AsBindGroup, Clone, Default)]
#[bind_group_data(Variant)]
pub(super) struct PatchMaterial {
    #[uniform(0)]
    pub settings: Settings,
    #[texture(1, dimension = "2d_array", visibility(vertex, fragment))]
    #[sampler(2, visibility(vertex, fragment))]
    pub colors: Handle<Image>,
    #[texture(3, dimension = "2d_array", visibility(vertex, fragment))]
    pub normals: Handle<Image>,
    #[texture(4, dimension = "2d_array", visibility(vertex, fragment))]
    #[sampler(5, visibility(vertex, fragment))]
    pub paint: Handle<Image>,
    #[texture(6, dimension = "2d_array", visibility(vertex, fragment))]
    pub slopes: Option<Handle<Image>>,
    #[texture(7, dimension = "2d_array", filterable = false, visibility(vertex))]
    pub heights: Option<Handle<Image>>,
    #[storage(8, read_only, visibility(vertex, fragment))]
    pub tracks: Handle<ShaderBuffer>,
    #[storage(9, read_only, visibility(vertex))]
    pub patches: Handle<ShaderBuffer>,
    #[storage(10, read_only, visibility(vertex, fragment))]
    pub mesh: Handle<ShaderBuffer>,
    pub variant: Variant,
}

impl From<&PatchMaterial> for Variant {
    fn from(material: &PatchMaterial) -> Self {
        material.variant.clone()
    }
}

impl Material for PatchMaterial {
    fn vertex_shader() -> ShaderRef {
        TERRAIN_VERTEX.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        TERRAIN_VERTEX.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        TERRAIN_VERTEX.into()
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

    fn opaque_render_method(&self) -> OpaqueRendererMethod {
        match self.variant.is_debug_view() {
            true => OpaqueRendererMethod::Forward,
            false => OpaqueRendererMethod::Auto,
        }
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let variant = key.bind_group_data;
        if variant.is_mesh() {
            descriptor.vertex.shader = MESH_VERTEX;
        }
        descriptor.vertex.shader_defs.extend(variant.shader_defs());
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader_defs.extend(variant.shader_defs());
        }
        Ok(())
    }
}
