// What `material.gdshader` and the stages hand to each other.
#define_import_path trodden_godot::pixel

#import trodden_draw::pbr::PbrInputs

// In the world.
struct Surroundings {
    normal_from_ground: mat3x3<f32>,
    to_eye: vec3<f32>,
    // 0 if there is none.
    to_sun: vec3<f32>,
    // From 0 under cloud to 1.
    sunshine: f32,
}

struct Pixel {
    pbr: PbrInputs,
    normal: vec3<f32>,
    alpha: f32,
    // The share of the sun's light to add.
    added: vec3<f32>,
}
