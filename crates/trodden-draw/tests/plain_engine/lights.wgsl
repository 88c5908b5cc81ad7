// One sun, without shadows.
#define_import_path trodden_draw::lights

struct Receiver {
    normal: vec3<f32>,
}

fn sun_count() -> u32 {
    return 1u;
}

fn sun_direction(sun: u32) -> vec3<f32> {
    return vec3(0.6, 0.8, 0.0);
}

fn sun_color(sun: u32) -> vec3<f32> {
    return vec3(1.0);
}

fn sun_visibility(sun: u32, receiver: Receiver, lift: vec3<f32>) -> f32 {
    return step(0.0, dot(receiver.normal, sun_direction(sun)));
}
