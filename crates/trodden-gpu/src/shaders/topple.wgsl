// Topples thin walls. A workgroup takes a tile with a border, and leaves its cells in the scratch for
// `press`, since other workgroups are still reading them.

const TOPPLING_BORDER = 6u;
const SQUARE = 32u + 2u * TOPPLING_BORDER;

var<workgroup> opened: array<array<i32, SQUARE * SQUARE>, 2>;
var<workgroup> fallen: atomic<u32>;

// Takes the least, or the greatest, of each offset and those a `step` either way.
fn sweep(thread: u32, side: u32, step: u32, is_least: bool) {
    workgroupBarrier();
    for (var i = thread; i < SQUARE * SQUARE; i += 256u) {
        let a = opened[side][max(i, step) - step];
        let b = opened[side][min(i + step, SQUARE * SQUARE - 1u)];
        opened[1u - side][i] = select(max(opened[side][i], max(a, b)), min(opened[side][i], min(a, b)), is_least);
    }
}

fn octagon(thread: u32, is_least: bool) {
    sweep(thread, 0u, 1u, is_least);
    sweep(thread, 1u, SQUARE, is_least);
    sweep(thread, 0u, SQUARE + 1u, is_least);
    sweep(thread, 1u, SQUARE - 1u, is_least);
}

// Puts the offsets of one of the 12 x 12 blocks around a tile into the square, as far as they lie in it.
fn load_block(entry: u32, block: vec2<u32>) {
    let first = 4u * block + 24u;
    let other = tile_around(job.toppling, entry, first);
    let tile = job_tile(select(other, 0u, other == NONE));
    let cell = first.y % 32u * 32u + first.x % 32u;
    let by = wear_of(tile, block_of(cell));
    for (var row = 0u; row < 4u; row++) {
        let i = cell + 32u * row;
        let four = vec4(stored_cell(tile, i), stored_cell(tile, i + 1u), stored_cell(tile, i + 2u), stored_cell(tile, i + 3u));
        for (var column = 0u; column < 4u; column++) {
            let at = first + vec2(column, row) - (32u - TOPPLING_BORDER);
            if all(at < vec2(SQUARE)) {
                opened[0][at.y * SQUARE + at.x] = select(cell_offset(worn(four[column], by)), CEILING, other == NONE);
            }
        }
    }
}

@compute @workgroup_size(256)
fn topple(group: Group, @builtin(local_invocation_index) thread: u32) {
    let entry = tile_index(group);
    if entry >= job.toppling.count {
        return;
    }
    let index = tile_around(job.toppling, entry, vec2(32u));
    let tile = job_tile(index);
    if thread < LATTICE_AREA {
        lattice[thread] = stored_bed(tile, thread);
    } else if thread == 255u {
        atomicStore(&fallen, 0u);
    }
    if thread < 144u {
        load_block(entry, vec2(thread % 12u, thread / 12u));
    }
    octagon(thread, true);
    octagon(thread, false);
    workgroupBarrier();
    var volume = 0;
    let by = wear_of(tile, thread / 4u);
    for (var row = 0u; row < 4u; row++) {
        let at = thread / 32u * 128u + row * 32u + thread % 32u;
        let bed_cell = bed_cell_of(tile, at);
        let before = worn(stored_cell(tile, at), by);
        let level = opened[0][(bed_cell.in_tile.y + TOPPLING_BORDER) * SQUARE + bed_cell.in_tile.x + TOPPLING_BORDER];
        let after = toppled(before, level, bed_cell.depth, job.soils[bed_cell.soil], bed_cell.noise);
        scratch[index * TILE_AREA + at] = after;
        volume += cell_offset(before) - cell_offset(after);
    }
    if volume > 0 {
        atomicAdd(&fallen, u32(volume));
    }
    workgroupBarrier();
    if thread == 0u {
        add_wide(DUG, vec2(atomicLoad(&fallen), 0u));
    }
}
