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

// The cell after the weather between two readings of the counters of fill, wear and fade.
fn weathered(cell: u32, then: vec4<u32>, now: vec4<u32>) -> u32 {
    let since = vec3<i32>(min(now.xyz - then.xyz, vec3(65536u)));
    let offset = min(cell_offset(cell) + since.x, 0) + max(cell_offset(cell) - since.y, 0);
    return new_cell(offset, max(cell_packing(cell) - since.z, 0), max(cell_trail(cell) - since.z, 0));
}
