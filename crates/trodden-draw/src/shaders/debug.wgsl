// Shows one of the things that go into the lit surface.
#define_import_path trodden_draw::debug

#import trodden_draw::pbr::Directions
#import trodden_draw::shading::Shading
#import trodden_draw::vertex::Interpolants

// Undoes the sRGB encoding of the target, so that it stores the values themselves.
fn verbatim(value: vec3<f32>) -> vec3<f32> {
    let v = saturate(value);
    return select(pow((v + 0.055) / 1.055, vec3(2.4)), v / 12.92, v <= vec3(0.04045));
}

fn debug_color(in: Interpolants, shading: Shading, world: Directions) -> vec3<f32> {
#ifdef VIEW_NORMALS
    return verbatim(0.5 * world.normal + 0.5);
#else ifdef VIEW_WEIGHTS
    return verbatim(shading.surface.shares);
#else ifdef VIEW_TRACKS
    return verbatim(vec3(-shading.track.offset / 0.25, shading.track.offset / 0.05, shading.track.mark));
#else ifdef VIEW_WIREFRAME
    let lines = vec3(in.lattice.xy, in.lattice.x + in.lattice.y);
    let pixels = abs(lines - round(lines)) / max(fwidth(lines), vec3(1.0e-6));
    let lit = shading.surface.color * (0.3 + 0.7 * max(world.smooth_normal.y, 0.0));
    return lit * mix(0.1, 1.0, saturate(min(pixels.x, min(pixels.y, pixels.z))));
#else ifdef VIEW_LOD
    let hue = 0.5 + 0.5 * cos(in.lattice.z * 1.1 + vec3(0.0, 2.1, 4.2));
    return verbatim(hue * (0.6 + 0.4 * world.smooth_normal.y));
#else
    return shading.surface.color;
#endif
}
