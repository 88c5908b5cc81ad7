// Godot's view, for Trodden's shaders. Only `vertex()` can see it, and passes it on.
#define_import_path trodden_draw::view

var<private> metres_in_texel: f32;

fn set_shadow_texel(metres: f32) {
    metres_in_texel = metres;
}

fn shadow_texel() -> f32 {
    return metres_in_texel;
}

// Godot's samplers have it already.
fn mip_bias() -> f32 {
    return 0.0;
}
