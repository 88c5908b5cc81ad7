// Lets soil flow between neighbours. A workgroup takes a tile with a border of one cell for each
// exchange, so that it can make them all without hearing from the others.

const EXCHANGES = 4u;
const SIDE = 32u + 2u * EXCHANGES;

var<workgroup> grains: array<array<u32, SIDE * SIDE>, 2>;
// Whether anything flowed, in each exchange.
var<workgroup> has_flowed: array<atomic<u32>, EXCHANGES>;
// The 3 x 3 tiles centred on this one.
var<workgroup> around: array<u32, 9>;
// A bit for each soil among the grains.
var<workgroup> soils_met: atomic<u32>;

// What a grain gains from four others, which lie at its corners or beside it.
fn gain(own: u32, others: vec4<u32>, at_corners: bool) -> i32 {
    var sum = 0;
    for (var i = 0; i < 4; i++) {
        let step = cell_offset(others[i]) - cell_offset(own);
        let giver = select(own, others[i], step > 0);
        let soil = job.soils[grain_soil(giver)];
        let excess = abs(step) - select(soil.side_talus, soil.corner_talus, at_corners);
        sum += select(sign(step) * flow(excess, soil.rate, grain_spare(giver)), 0, others[i] == 0u);
    }
    return sum;
}

// The same where all are of one soil.
fn plain_gain(own: u32, others: vec4<u32>, talus: i32, rate: i32) -> i32 {
    let offsets = bitcast<vec4<i32>>(others << vec4(16u)) >> vec4(16u);
    let steps = select(offsets - cell_offset(own), vec4(0), others == vec4(0u));
    let sizes = abs(steps);
    if max(max(sizes.x, sizes.y), max(sizes.z, sizes.w)) <= talus {
        return 0;
    }
    let wanted = max((sizes * rate + (2047 - talus * rate)) >> vec4(11u), vec4(0));
    let spares = vec4(grain_spare(others.x), grain_spare(others.y), grain_spare(others.z), grain_spare(others.w));
    let flows = select(-min(wanted, vec4(grain_spare(own))), min(wanted, spares), steps > vec4(0));
    return flows.x + flows.y + flows.z + flows.w;
}

fn exchanged(side: u32, i: u32, is_mixed: bool, soil: SoilRule) -> u32 {
    let own = grains[side][i];
    if own == 0u {
        return own;
    }
    let beside = vec4(grains[side][i - 1u], grains[side][i + 1u], grains[side][i - SIDE], grains[side][i + SIDE]);
    let corners = vec4(grains[side][i - SIDE - 1u], grains[side][i - SIDE + 1u], grains[side][i + SIDE - 1u], grains[side][i + SIDE + 1u]);
    var gained = 0;
    if is_mixed {
        gained = gain(own, beside, false) + gain(own, corners, true);
    } else {
        gained = plain_gain(own, beside, soil.side_talus, soil.rate) + plain_gain(own, corners, soil.corner_talus, soil.rate);
    }
    return (own & 0xffff0000u) | ((own + u32(gained)) & 0xffffu);
}

// Threads take every 256th cell of what is left of the border after a round.
fn exchange(round: u32, thread: u32, soils: u32) {
    workgroupBarrier();
    // Where an exchange has changed nothing, neither will the next. Both sides then hold the tile.
    if round > 0u && atomicLoad(&has_flowed[max(round, 1u) - 1u]) == 0u {
        return;
    }
    let side = SIDE - 2u * (round + 1u);
    let soil = job.soils[firstTrailingBit(soils | 128u)];
    var differences = 0u;
    for (var n = thread; n < side * side; n += 256u) {
        let i = n + n / side * (SIDE - side) + (round + 1u) * (SIDE + 1u);
        let after = exchanged(round & 1u, i, countOneBits(soils) > 1u, soil);
        grains[1u - (round & 1u)][i] = after;
        differences |= after ^ grains[round & 1u][i];
    }
    if differences != 0u {
        atomicStore(&has_flowed[round], 1u);
    }
}

// The grain at an index into `grains`, or a wall.
fn fetch_grain(i: u32) -> u32 {
    let at = vec2(i % SIDE, i / SIDE) + 32u - EXCHANGES;
    let tile = around[at.y / 32u * 3u + at.x / 32u];
    let bits = scratch[select(tile, 0u, tile == NONE) * TILE_AREA + at.y % 32u * 32u + at.x % 32u];
    return select(bits, 0u, tile == NONE);
}

// Returns a bit for its soil.
fn put_grain(i: u32, bits: u32) -> u32 {
    grains[0][i] = bits;
    return (bits >> 31u) << grain_soil(bits);
}

@compute @workgroup_size(256)
fn settle(group: Group, @builtin(local_invocation_index) thread: u32) {
    let index = tile_index(group);
    if index >= job.settling.count {
        return;
    }
    if thread < 9u {
        around[thread] = job.words[job.settling.start + 9u * index + thread];
        atomicStore(&has_flowed[thread % EXCHANGES], 0u);
        atomicStore(&soils_met, 0u);
    }
    workgroupBarrier();
    let first = job_tile(around[4]).slot * TILE_AREA;
    // Four reads at a time wait for memory only once.
    var soils = 0u;
    for (var start = thread; start < SIDE * SIDE; start += 1024u) {
        let i = min(start + vec4(0u, 256u, 512u, 768u), vec4(SIDE * SIDE - 1u));
        let bits = vec4(fetch_grain(i.x), fetch_grain(i.y), fetch_grain(i.z), fetch_grain(i.w));
        soils |= put_grain(i.x, bits.x) | put_grain(i.y, bits.y) | put_grain(i.z, bits.z) | put_grain(i.w, bits.w);
    }
    atomicOr(&soils_met, soils);
    workgroupBarrier();
    soils = atomicLoad(&soils_met);
    // Written out, so that each round divides by a constant.
    exchange(0u, thread, soils);
    exchange(1u, thread, soils);
    exchange(2u, thread, soils);
    exchange(3u, thread, soils);
    workgroupBarrier();
    if atomicLoad(&has_flowed[0]) == 0u {
        return;
    }
    let i = first + thread;
    let before = vec4(cells[i], cells[i + 256u], cells[i + 512u], cells[i + 768u]);
    for (var part = 0u; part < 4u; part++) {
        let settled = grains[EXCHANGES & 1u][(8u * part + thread / 32u + EXCHANGES) * SIDE + thread % 32u + EXCHANGES];
        if settled != 0u && cell_offset(settled) != cell_offset(before[part]) {
            cells[i + 256u * part] = moved(before[part], cell_offset(settled));
        }
    }
}
