// The sun, as Trodden's shaders see it. It is white, and in no shadow: Godot knows its colour and its
// shadow only in `light()`, which multiplies what they return.
#define_import_path trodden_draw::lights

struct Receiver {
    unused: f32,
}

var<private> way_to_sun: vec3<f32>;

// 0 if there is none.
fn set_sun_direction(direction: vec3<f32>) {
    way_to_sun = direction;
}

fn sun_count() -> u32 {
    return u32(any(way_to_sun != vec3(0.0)));
}

fn sun_direction(sun: u32) -> vec3<f32> {
    return way_to_sun;
}

fn sun_color(sun: u32) -> vec3<f32> {
    return vec3(1.0);
}

fn sun_visibility(sun: u32, receiver: Receiver, lift: vec3<f32>) -> f32 {
    return 1.0;
}
