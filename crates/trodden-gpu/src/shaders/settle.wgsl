// Lets soil flow between neighbours. A workgroup takes a tile with a border of one cell for each
// exchange, so that it can make them all without hearing from the others.

const EXCHANGES = 4u;
const SIDE = 32u + 2u * EXCHANGES;

var<workgroup> grains: array<array<u32, SIDE * SIDE>, 2>;
// Whether anything flowed, in each exchange.
var<workgroup> has_flowed: array<atomic<u32>, EXCHANGES>;

// What a grain gains from another, which lies at its corner or beside it.
fn gain(own: u32, other: u32, at_corner: bool) -> i32 {
    let step = cell_offset(other) - cell_offset(own);
    let giver = select(own, other, step > 0);
    let soil = job.soils[grain_soil(giver)];
    let excess = abs(step) - select(soil.side_talus, soil.corner_talus, at_corner);
    return select(sign(step) * flow(excess, soil.rate, grain_spare(giver)), 0, other == 0u);
}

fn exchanged(side: u32, i: u32) -> u32 {
    let own = grains[side][i];
    if own == 0u {
        return own;
    }
    let beside = gain(own, grains[side][i - 1u], false) + gain(own, grains[side][i + 1u], false)
        + gain(own, grains[side][i - SIDE], false) + gain(own, grains[side][i + SIDE], false);
    let corners = gain(own, grains[side][i - SIDE - 1u], true) + gain(own, grains[side][i - SIDE + 1u], true)
        + gain(own, grains[side][i + SIDE - 1u], true) + gain(own, grains[side][i + SIDE + 1u], true);
    return (own & 0xffff0000u) | ((own + u32(beside + corners)) & 0xffffu);
}

@compute @workgroup_size(256)
fn settle(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let around = job.settling + 9u * group.y;
    for (var i = thread; i < SIDE * SIDE; i += 256u) {
        let at = vec2(i % SIDE, i / SIDE) + 32u - EXCHANGES;
        let tile = job.words[around + at.y / 32u * 3u + at.x / 32u];
        if tile != NONE {
            grains[0][i] = scratch[tile * TILE_AREA + at.y % 32u * 32u + at.x % 32u];
        }
    }
    for (var round = 0u; round < EXCHANGES; round++) {
        workgroupBarrier();
        // Where an exchange has changed nothing, neither will the next. Both sides then hold the tile.
        if round > 0u && atomicLoad(&has_flowed[round - 1u]) == 0u {
            continue;
        }
        let side = SIDE - 2u * (round + 1u);
        for (var n = thread; n < side * side; n += 256u) {
            let i = (n / side + round + 1u) * SIDE + n % side + round + 1u;
            let after = exchanged(round & 1u, i);
            grains[1u - (round & 1u)][i] = after;
            if after != grains[round & 1u][i] {
                atomicStore(&has_flowed[round], 1u);
            }
        }
    }
    workgroupBarrier();
    let first = job_tile(job.words[around + 4u]).slot * TILE_AREA;
    for (var i = thread; i < TILE_AREA && atomicLoad(&has_flowed[0]) != 0u; i += 256u) {
        let settled = grains[EXCHANGES & 1u][(i / 32u + EXCHANGES) * SIDE + i % 32u + EXCHANGES];
        if settled != 0u {
            cells[first + i] = moved(cells[first + i], cell_offset(settled));
        }
    }
}
