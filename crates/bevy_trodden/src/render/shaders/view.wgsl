// Bevy's view, for Trodden's shaders.
#define_import_path trodden_draw::view

#import bevy_pbr::mesh_view_bindings::view

fn mip_bias() -> f32 {
    return view.mip_bias;
}

fn shadow_texel() -> f32 {
#ifdef SUN_SHADOW
    return 2.0 / (view.clip_from_view[0].x * view.viewport.z);
#else
    return 0.0;
#endif
}
