// Lets soil flow between neighbours. A workgroup takes a tile with a border of one cell for each
// exchange (a halo), so that it can make them all without synchronising with the others.

const EXCHANGES = 4u;
const SIDE = 32u + 2u * EXCHANGES;

var<workgroup> flow_cells: array<array<u32, SIDE * SIDE>, 2>;
// Whether anything flowed, in each exchange.
var<workgroup> has_flowed: array<atomic<u32>, EXCHANGES>;
// The 3 x 3 tiles centred on this one.
var<workgroup> around: array<u32, 9>;
var<workgroup> tilts: array<vec2<i32>, 9>;
// A bit for each soil among the flow cells, and the most that any of those beds falls from cell to cell.
var<workgroup> soils_met: atomic<u32>;
var<workgroup> steepest: atomic<i32>;

fn tilt_at(at: vec2<i32>) -> vec2<i32> {
    let tile = vec2<u32>(at + 32 - i32(EXCHANGES)) / 32u;
    return tilts[tile.y * 3u + tile.x];
}

// What a flow cell gains from four others, which lie `x` and `z` from it. No step up to `safe` flows.
fn gain(side: u32, at: vec2<i32>, x: vec4<i32>, z: vec4<i32>, at_corners: bool, soils: u32, safe: i32) -> i32 {
    let i = (at.y + z) * i32(SIDE) + at.x + x;
    let own = flow_cells[side][at.y * i32(SIDE) + at.x];
    let others = vec4(flow_cells[side][i.x], flow_cells[side][i.y], flow_cells[side][i.z], flow_cells[side][i.w]);
    let offsets = bitcast<vec4<i32>>(others << vec4(16u)) >> vec4(16u);
    let steps = select(offsets - cell_offset(own), vec4(0), others == vec4(0u));
    let sizes = abs(steps);
    if max(max(sizes.x, sizes.y), max(sizes.z, sizes.w)) <= safe {
        return 0;
    }
    let is_inward = steps > vec4(0);
    let tilt = tilt_at(at);
    var falls = -(tilt.x * x + tilt.y * z);
    // On a tile's border the giver may have another tilt.
    if any(vec2<u32>(at + 33 - i32(EXCHANGES)) % 32u < vec2(2u)) {
        let a = tilt_at(at + vec2(x.x, z.x));
        let b = tilt_at(at + vec2(x.y, z.y));
        let c = tilt_at(at + vec2(x.z, z.z));
        let d = tilt_at(at + vec2(x.w, z.w));
        falls = select(falls, vec4(a.x, b.x, c.x, d.x) * x + vec4(a.y, b.y, c.y, d.y) * z, is_inward);
    } else {
        falls = select(falls, -falls, is_inward);
    }
    let givers = select(vec4(own), others, is_inward);
    let spares = vec4(flow_cell_spare(givers.x), flow_cell_spare(givers.y), flow_cell_spare(givers.z), flow_cell_spare(givers.w));
    let below = min(offsets, vec4(cell_offset(own)));
    var flows = vec4(0);
    // Flow obeys the soil of the cell that it leaves, so there is one pass for each soil.
    for (var rest = soils; rest != 0u; rest &= rest - 1u) {
        let soil = firstTrailingBit(rest);
        let excess = sizes - talus(job.soils[soil], at_corners, below, falls);
        flows = select(flows, flow(excess, job.soils[soil], spares), ((givers >> vec4(28u)) & vec4(7u)) == vec4(soil));
    }
    return dot(flows, sign(steps));
}

fn exchanged(side: u32, at: vec2<i32>, soils: u32, safe: vec2<i32>) -> u32 {
    let own = flow_cells[side][at.y * i32(SIDE) + at.x];
    if own == 0u {
        return own;
    }
    let beside = gain(side, at, vec4(-1, 1, 0, 0), vec4(0, 0, -1, 1), false, soils, safe.x);
    let corners = gain(side, at, vec4(-1, 1, -1, 1), vec4(-1, -1, 1, 1), true, soils, safe.y);
    return (own & 0xffff0000u) | ((own + u32(beside + corners)) & 0xffffu);
}

// Threads take every 256th cell of what is left of the border after a round.
fn exchange(round: u32, exchanges: u32, thread: u32, soils: u32, safe: vec2<i32>) {
    workgroupBarrier();
    // Where an exchange has changed nothing, neither will the next. Both sides then hold the tile.
    if round >= exchanges || (round > 0u && atomicLoad(&has_flowed[max(round, 1u) - 1u]) == 0u) {
        return;
    }
    let side = SIDE - 2u * (round + 1u);
    var differences = 0u;
    for (var n = thread; n < side * side; n += 256u) {
        let at = vec2(n % side, n / side) + round + 1u;
        let after = exchanged(round & 1u, vec2<i32>(at), soils, safe);
        flow_cells[1u - (round & 1u)][at.y * SIDE + at.x] = after;
        differences |= after ^ flow_cells[round & 1u][at.y * SIDE + at.x];
    }
    if differences != 0u {
        atomicStore(&has_flowed[round], 1u);
    }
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
    flow_cells[0][i] = bits;
    return (bits >> 31u) << flow_cell_soil(bits);
}

// Returns a thread's four cells, one in each quarter of the tile.
fn settle_round(entry: u32, thread: u32, exchanges: u32) -> vec4<u32> {
    if thread < 9u {
        around[thread] = job.words[job.settling.start + 9u * entry + thread];
        tilts[thread] = job_tile(select(around[thread], 0u, around[thread] == NONE)).tilt;
    } else if thread < 9u + EXCHANGES {
        atomicStore(&has_flowed[thread - 9u], 0u);
        atomicStore(&soils_met, 0u);
        atomicStore(&steepest, 0);
    }
    workgroupBarrier();
    if thread < 9u && around[thread] != NONE {
        atomicMax(&steepest, abs(tilts[thread].x) + abs(tilts[thread].y));
    }
    // Four reads at a time wait for memory only once.
    var soils = 0u;
    for (var start = thread; start < SIDE * SIDE; start += 1024u) {
        let i = min(start + vec4(0u, 256u, 512u, 768u), vec4(SIDE * SIDE - 1u));
        let bits = vec4(fetch_flow_cell(i.x), fetch_flow_cell(i.y), fetch_flow_cell(i.z), fetch_flow_cell(i.w));
        soils |= put_flow_cell(i.x, bits.x) | put_flow_cell(i.y, bits.y) | put_flow_cell(i.z, bits.z) | put_flow_cell(i.w, bits.w);
    }
    atomicOr(&soils_met, soils);
    let first = job_tile(around[4]).slot * TILE_AREA + thread;
    let before = vec4(cells[first], cells[first + 256u], cells[first + 512u], cells[first + 768u]);
    workgroupBarrier();
    soils = atomicLoad(&soils_met);
    var safe = vec2(0xffff);
    for (var rest = soils; rest != 0u; rest &= rest - 1u) {
        safe = min(safe, job.soils[firstTrailingBit(rest)].loose_talus - atomicLoad(&steepest));
    }
    // Written out, so that each round divides by a constant.
    exchange(0u, exchanges, thread, soils, safe);
    exchange(1u, exchanges, thread, soils, safe);
    exchange(2u, exchanges, thread, soils, safe);
    exchange(3u, exchanges, thread, soils, safe);
    workgroupBarrier();
    let side = exchanges & 1u;
    return vec4(
        put_cell(first, before.x, own_flow_cell(side, thread)),
        put_cell(first + 256u, before.y, own_flow_cell(side, thread + 256u)),
        put_cell(first + 512u, before.z, own_flow_cell(side, thread + 512u)),
        put_cell(first + 768u, before.w, own_flow_cell(side, thread + 768u)),
    );
}

fn own_flow_cell(side: u32, cell: u32) -> u32 {
    return flow_cells[side][(cell / 32u + EXCHANGES) * SIDE + cell % 32u + EXCHANGES];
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
        _ = settle_round(tile_index(group), thread, EXCHANGES);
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
    let settled = settle_round(entry, thread, job.exchanges);
    spread(tile, thread, settled);
}
