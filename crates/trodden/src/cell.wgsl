// A cell: from the lowest bit up, 16 bits of signed offset, 8 of packing and 8 of trail mark.
// The twin of `cell.rs`.

// Metres in a unit of offset.
const CELL_UNIT: f32 = 1.0 / 16384.0;

fn new_cell(offset: i32, packing: i32, trail: i32) -> u32 {
    return (u32(offset) & 0xffffu) | (u32(packing) << 16u) | (u32(trail) << 24u);
}

fn cell_offset(cell: u32) -> i32 {
    return bitcast<i32>(cell << 16u) >> 16u;
}

fn cell_packing(cell: u32) -> i32 {
    return i32((cell >> 16u) & 255u);
}

fn cell_trail(cell: u32) -> i32 {
    return i32(cell >> 24u);
}

// The rest is the twin of `weathering.rs`.
struct Weathering {
    everywhere: vec4<u32>,
    exposed: vec4<u32>,
}

// The bit of a cell's square in the words of `Exposures`: which of two words, and which bit of it.
fn square_of(cell: u32) -> vec2<u32> {
    let square = cell / 128u * 8u + cell % 32u / 4u;
    return vec2(square / 32u, square % 32u);
}

fn counted_since(then: vec4<u32>, now: vec4<u32>, shifts: vec3<u32>) -> vec3<u32> {
    return min(((now.xyz >> shifts) - (then.xyz >> shifts)) & (vec3(0xffffffffu) >> shifts), vec3(65536u));
}

// What hollows rise by, rims sink by, and marks fade by between two readings of the counters.
// `exposure` is 1 or 0 for each kind.
fn wear(exposure: vec3<u32>, then: Weathering, now: Weathering) -> vec3<i32> {
    let exposed = vec3(
        dot(exposure, counted_since(then.exposed, now.exposed, vec3(1u, 0u, 0u))),
        dot(exposure, counted_since(then.exposed, now.exposed, vec3(0u))),
        dot(exposure, counted_since(then.exposed, now.exposed, vec3(3u, 2u, 7u))),
    );
    return vec3<i32>(counted_since(then.everywhere, now.everywhere, vec3(0u)) + exposed);
}

fn worn(cell: u32, by: vec3<i32>) -> u32 {
    let offset = min(cell_offset(cell) + by.x, 0) + max(cell_offset(cell) - by.y, 0);
    return new_cell(offset, max(cell_packing(cell) - by.z, 0), max(cell_trail(cell) - by.z, 0));
}

fn weathered(cell: u32, exposure: vec3<u32>, then: Weathering, now: Weathering) -> u32 {
    return worn(cell, wear(exposure, then, now));
}
