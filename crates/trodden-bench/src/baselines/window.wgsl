// The twin of `CpuWindow`.

const SIDE = 2048i;
const TALUS = 220i;

fn index_of(at: vec2<i32>) -> i32 {
    return (at.y & (SIDE - 1)) * SIDE + (at.x & (SIDE - 1));
}

@group(0) @binding(0) var<storage> brushes: array<Brush>;
@group(0) @binding(1) var<storage, read_write> pressed: array<atomic<i32>>;

// A workgroup takes a brush.
@compute @workgroup_size(16, 16)
fn press(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    let brush = brushes[group.x];
    let first = vec2<i32>(floor(brush.centre - brush.reach)) + vec2<i32>(thread.xy);
    let last = vec2<i32>(floor(brush.centre + brush.reach));
    for (var z = first.y; z <= last.y; z += 16) {
        for (var x = first.x; x <= last.x; x += 16) {
            let depth = i32(depth_at(brush, vec2<f32>(vec2(x, z))));
            if depth > 0 {
                atomicMin(&pressed[index_of(vec2(x, z))], -depth);
            }
        }
    }
}

@group(0) @binding(0) var<storage> before: array<i32>;
@group(0) @binding(1) var<storage, read_write> after: array<i32>;

@compute @workgroup_size(64, 4)
fn settle(@builtin(global_invocation_id) thread: vec3<u32>) {
    let at = vec2<i32>(thread.xy);
    let own = before[index_of(at)];
    let steps = vec4(
        before[index_of(at - vec2(1, 0))],
        before[index_of(at + vec2(1, 0))],
        before[index_of(at - vec2(0, 1))],
        before[index_of(at + vec2(0, 1))],
    ) - own;
    let excess = steps - clamp(steps, vec4(-TALUS), vec4(TALUS));
    after[index_of(at)] = own + ((excess.x + excess.y + excess.z + excess.w + 4) >> 3u);
}
