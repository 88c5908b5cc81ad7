#define_import_path trodden_draw::view

struct View {
    clip_from_local: mat4x4<f32>,
    eye: vec3<f32>,
    shadow_texel: f32,
}

@group(0) @binding(0) var<uniform> view: View;

fn mip_bias() -> f32 {
    return 0.0;
}

fn shadow_texel() -> f32 {
    return view.shadow_texel;
}
