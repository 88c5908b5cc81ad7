// Lets soil flow between neighbours. A workgroup takes a tile with a border of one cell for each
// exchange (a halo), so that it can make them all without synchronising with the others.

const EXCHANGES = 4u;
const SIDE = 32u + 2u * EXCHANGES;

// A row and a cell before and after the square, which its outermost cells read and give to in vain.
const MARGIN = SIDE + 1u;

// Their halves are swapped, so that they compare by their offsets, and a wall is higher than any.
var<workgroup> flow_cells: array<i32, SIDE * SIDE + 2u * MARGIN>;
const WALL = 0x7fff0000i;
// What each gains in the current exchange.
var<workgroup> gains: array<atomic<i32>, SIDE * SIDE + 2u * MARGIN>;
// The 3 x 3 tiles centred on this one.
var<workgroup> around: array<u32, 9>;
var<workgroup> tilts: array<vec2<i32>, 9>;
// Up to these no step flows, side by side and corner to corner.
var<workgroup> safe_steps: array<atomic<i32>, 2>;

fn swapped(bits: u32) -> u32 {
    return (bits << 16u) | (bits >> 16u);
}

fn flow_cell_at(i: u32) -> u32 {
    return select(swapped(bitcast<u32>(flow_cells[i])), 0u, flow_cells[i] == WALL);
}

// Lets soil flow from a cell to its two neighbours along an axis.
fn give(i: i32, axis: vec2<i32>, at_corners: bool) {
    let own = swapped(bitcast<u32>(flow_cells[i]));
    let soil = job.soils[flow_cell_soil(own)];
    let tile = (vec2((u32(i) - MARGIN) % SIDE, (u32(i) - MARGIN) / SIDE) + 32u - EXCHANGES) / 32u;
    let rise = dot(tilts[3u * tile.y + tile.x], axis);
    let to = i + vec2(1, -1) * (axis.y * i32(SIDE) + axis.x);
    let below = vec2(flow_cells[to.x], flow_cells[to.y]) >> vec2(16u);
    let excess = cell_offset(own) - below - talus(soil, at_corners, below, vec2(-rise, rise));
    let flows = flow(excess, soil, flow_cell_spare(own));
    atomicAdd(&gains[to.x], flows.x);
    atomicAdd(&gains[to.y], flows.y);
    atomicSub(&gains[i], flows.x + flows.y);
}

// A thread takes every 256th cell. Few of its cells are steep, so it finds those first, and then all
// threads work on theirs at once.
fn flow_along(axis: u32, thread: u32) {
    let by = vec2(vec4(1, 0, 1, -1)[axis], i32(axis > 0u));
    let step = by.y * i32(SIDE) + by.x;
    let safe = atomicLoad(&safe_steps[axis / 2u]);
    let first = i32(MARGIN + thread);
    var steep = 0u;
    for (var n = 0u; n < 7u; n++) {
        let i = first + 256 * i32(n);
        if i < i32(MARGIN + SIDE * SIDE) {
            let drop = (flow_cells[i] >> 16u) - (min(flow_cells[i + step], flow_cells[i - step]) >> 16u);
            steep |= u32(drop > safe && flow_cells[i] != WALL) << n;
        }
    }
    for (; steep != 0u; steep &= steep - 1u) {
        give(first + 256 * i32(firstTrailingBit(steep)), by, axis >= 2u);
    }
}

fn exchange(axes: u32, thread: u32) {
    for (var rest = axes; rest != 0u; rest &= rest - 1u) {
        flow_along(firstTrailingBit(rest), thread);
    }
    workgroupBarrier();
    for (var i = MARGIN + thread; i < MARGIN + SIDE * SIDE; i += 256u) {
        let gain = atomicLoad(&gains[i]);
        if gain != 0 {
            flow_cells[i] += gain << 16u;
            atomicStore(&gains[i], 0);
        }
    }
    workgroupBarrier();
}

// The flow cell at an index into `flow_cells`, or a wall.
fn fetch_flow_cell(i: u32) -> u32 {
    let at = vec2(i % SIDE, i / SIDE) + 32u - EXCHANGES;
    let tile = around[at.y / 32u * 3u + at.x / 32u];
    let bits = scratch[select(tile, 0u, tile == NONE) * TILE_AREA + at.y % 32u * 32u + at.x % 32u];
    return select(bits, 0u, tile == NONE);
}

// Returns a bit for its soil.
fn put_flow_cell(i: u32, bits: u32) -> u32 {
    flow_cells[MARGIN + i] = select(bitcast<i32>(swapped(bits)), WALL, bits == 0u);
    atomicStore(&gains[MARGIN + i], 0);
    return (bits >> 31u) << flow_cell_soil(bits);
}

// Returns a thread's four cells, one in each quarter of the tile.
fn settle_round(entry: u32, thread: u32) -> vec4<u32> {
    if thread < 9u {
        around[thread] = job.words[job.settling.start + 9u * entry + thread];
        tilts[thread] = job_tile(select(around[thread], 0u, around[thread] == NONE)).tilt;
    } else if thread - 32u < 2u * MARGIN {
        flow_cells[select(thread - 32u, thread - 32u + SIDE * SIDE, thread - 32u >= MARGIN)] = WALL;
        atomicStore(&safe_steps[thread % 2u], 0xffff);
    }
    workgroupBarrier();
    // Four reads at a time wait for memory only once.
    var soils = 0u;
    for (var start = thread; start < SIDE * SIDE; start += 1024u) {
        let i = min(start + vec4(0u, 256u, 512u, 768u), vec4(SIDE * SIDE - 1u));
        let bits = vec4(fetch_flow_cell(i.x), fetch_flow_cell(i.y), fetch_flow_cell(i.z), fetch_flow_cell(i.w));
        soils |= put_flow_cell(i.x, bits.x) | put_flow_cell(i.y, bits.y) | put_flow_cell(i.z, bits.z) | put_flow_cell(i.w, bits.w);
    }
    var steepest = 0;
    for (var tile = 0u; tile < 9u; tile++) {
        steepest = max(steepest, select(abs(tilts[tile].x) + abs(tilts[tile].y), 0, around[tile] == NONE));
    }
    for (; soils != 0u; soils &= soils - 1u) {
        let steps = job.soils[firstTrailingBit(soils)].loose_talus - steepest;
        atomicMin(&safe_steps[0], steps.x);
        atomicMin(&safe_steps[1], steps.y);
    }
    let first = job_tile(around[4]).slot * TILE_AREA + thread;
    let before = vec4(cells[first], cells[first + 256u], cells[first + 512u], cells[first + 768u]);
    workgroupBarrier();
    for (var rest = job.exchanges; rest != 0u; rest >>= 8u) {
        exchange(rest & 255u, thread);
    }
    return vec4(
        put_cell(first, before.x, own_flow_cell(thread)),
        put_cell(first + 256u, before.y, own_flow_cell(thread + 256u)),
        put_cell(first + 512u, before.z, own_flow_cell(thread + 512u)),
        put_cell(first + 768u, before.w, own_flow_cell(thread + 768u)),
    );
}

fn own_flow_cell(cell: u32) -> u32 {
    return flow_cell_at(MARGIN + (cell / 32u + EXCHANGES) * SIDE + cell % 32u + EXCHANGES);
}

fn put_cell(index: u32, before: u32, settled: u32) -> u32 {
    if settled == 0u || cell_offset(settled) == cell_offset(before) {
        return before;
    }
    let after = moved(before, cell_offset(settled));
    cells[index] = after;
    return after;
}

// A round that is not the tick's last. `snapshot` follows it.
@compute @workgroup_size(256)
fn settle_early(group: Group, @builtin(local_invocation_index) thread: u32) {
    if tile_index(group) < job.settling.count {
        _ = settle_round(tile_index(group), thread);
    }
}

// Brings the flow cells up to date with the cells.
@compute @workgroup_size(256)
fn snapshot(group: Group, @builtin(local_invocation_index) thread: u32) {
    if tile_index(group) < job.settling.count {
        let index = tile_around(job.settling, tile_index(group), vec2(32u));
        for (var at = thread; at < TILE_AREA; at += 256u) {
            let bits = scratch[index * TILE_AREA + at];
            let offset = cells[job_tile(index).slot * TILE_AREA + at] & 0xffffu;
            scratch[index * TILE_AREA + at] = select((bits & 0xffff0000u) | offset, 0u, bits == 0u);
        }
    }
}

// The last round, after which the tile spreads its surplus.
@compute @workgroup_size(256)
fn settle(group: Group, @builtin(local_invocation_index) thread: u32) {
    let entry = tile_index(group);
    if entry >= job.settling.count {
        return;
    }
    let tile = job_tile(tile_around(job.settling, entry, vec2(32u)));
    gather_surplus(tile, thread);
    let settled = settle_round(entry, thread);
    spread(tile, thread, settled);
}
