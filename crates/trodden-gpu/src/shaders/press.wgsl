// Brushes and presses, then rims. A workgroup takes a quarter of a tile, and a thread one cell.

// Pieces are taken in batches, so that each one has a place in the workgroup's memory.
const BATCH = 256u;

var<workgroup> batch_spilled: array<atomic<u32>, BATCH>;
var<workgroup> batch_weights: array<atomic<u32>, BATCH>;
var<workgroup> batch_shares: array<u32, BATCH>;
var<workgroup> volumes: array<atomic<u32>, 2>;

// A thread's cell and the bed under it.
struct Spot {
    in_tile: vec2<u32>,
    index: u32,
    in_field: vec2<i32>,
    nodes: vec4<u32>,
    depth: i32,
    soil: u32,
}

// Each 32 threads take a block of 8 x 4 cells, so that a piece mostly reaches all of them or none.
fn spot_of(tile: JobTile, quarter: u32, thread: u32) -> Spot {
    let in_quarter = vec2((thread & 7u) | ((thread >> 2u) & 8u), ((thread >> 3u) & 3u) | ((thread >> 4u) & 12u));
    let at = in_quarter + 16u * vec2(quarter & 1u, quarter >> 1u);
    let nodes = nodes_around(tile.slot, at);
    let depth = between_nodes(vec4<i32>(nodes & vec4(0xffffu)), at);
    return Spot(at, at.y * 32u + at.x, tile.corner + vec2<i32>(at), nodes, depth, square_soil(nodes.x));
}

fn reaches(index: u32, spot: Spot) -> bool {
    return all(abs(spot.in_field - pieces[index].origin) <= pieces[index].reach);
}

fn sink_at(piece: Piece, spot: Spot) -> i32 {
    let n = spot.nodes;
    return between_nodes(vec4(node_sink(piece, n.x), node_sink(piece, n.y), node_sink(piece, n.z), node_sink(piece, n.w)), spot.in_tile);
}

fn weight_at(index: u32, spot: Spot, room: i32) -> i32 {
    if room == 0 || !reaches(index, spot) || pieces[index].rim == 0 {
        return 0;
    }
    let piece = pieces[index];
    let cell = spot.in_field - piece.origin;
    let at = place(piece, cell);
    return (rim_weight(piece, at, underside(piece, at).distance, cell) * room) >> 8u;
}

// What all of a tile's pieces want of a cell.
struct Demand {
    brush_depth: i32,
    brush_sink: i32,
    lowest: i32,
    key: u32,
    // An index into the tile's list.
    winner: u32,
}

fn demand_at(tile: JobTile, spot: Spot) -> Demand {
    var demand = Demand(0, 0, CLEAR * 256, 0u, NONE);
    for (var i = 0u; i < tile.count; i++) {
        let index = job.words[tile.first + i];
        if !reaches(index, spot) {
            continue;
        }
        let piece = pieces[index];
        let at = place(piece, spot.in_field - piece.origin);
        if piece.kind == BRUSH {
            let depth = brush_depth(piece, at);
            if depth >= 0 {
                demand.brush_depth = min(demand.brush_depth + depth, CLEAR);
                demand.brush_sink = max(demand.brush_sink, sink_at(piece, spot));
            }
            continue;
        }
        let under = underside(piece, at);
        if under.distance < 0 {
            let level = imprint(piece, under, sink_at(piece, spot));
            if level < demand.lowest || (level == demand.lowest && piece.key < demand.key) {
                demand = Demand(demand.brush_depth, demand.brush_sink, level, piece.key, i);
            }
        }
    }
    return demand;
}

@compute @workgroup_size(256)
fn press(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = job_tile(group.y);
    let spot = spot_of(tile, group.x, thread);
    let demand = demand_at(tile, spot);
    var cell = weathered(cells[tile.slot * TILE_AREA + spot.index], tile.weathering, job.weathering);
    if demand.brush_sink > 0 {
        let before = cell_offset(cell);
        cell = brushed(cell, demand.brush_depth, demand.brush_sink);
        atomicAdd(&volumes[1], u32(before - cell_offset(cell)));
    }
    var spilled = 0;
    if demand.winner != NONE {
        let soil = job.soils[spot.soil];
        let before = cell_offset(cell);
        cell = pressed(cell, demand.lowest, spot.depth, soil.give, soil.loose);
        spilled = ((before - cell_offset(cell)) * soil.loose) >> 12u;
        atomicAdd(&volumes[0], u32(before - cell_offset(cell)));
    }
    let held = demand.brush_sink > 0 || demand.winner != NONE;
    cells[tile.slot * TILE_AREA + spot.index] = cell;
    scratch[group.y * TILE_AREA + spot.index] = u32(held);

    let room = select(rim_room(cell, spot.depth), 0, held);
    for (var first = 0u; first < tile.count; first += BATCH) {
        let count = min(tile.count - first, BATCH);
        if spilled > 0 && demand.winner - first < count {
            atomicAdd(&batch_spilled[demand.winner - first], u32(spilled));
        }
        for (var i = 0u; i < count && room > 0; i++) {
            let weight = weight_at(job.words[tile.first + first + i], spot, room);
            if weight > 0 {
                atomicAdd(&batch_weights[i], u32(weight));
            }
        }
        workgroupBarrier();
        if thread < count {
            let rim = FIRST_RIM + 3u * job.words[tile.first + first + thread];
            add_wide(rim, atomicExchange(&batch_spilled[thread], 0u));
            let weight = atomicExchange(&batch_weights[thread], 0u);
            if weight > 0u {
                atomicAdd(&sums[rim + 2u], weight);
            }
        }
        workgroupBarrier();
    }
    if thread == 0u {
        add_wide(DUG, atomicLoad(&volumes[0]));
        add_wide(BRUSHED, atomicLoad(&volumes[1]));
    }
}

@compute @workgroup_size(256)
fn spill(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = job_tile(group.y);
    let spot = spot_of(tile, group.x, thread);
    let held = scratch[group.y * TILE_AREA + spot.index] != 0u;
    var cell = cells[tile.slot * TILE_AREA + spot.index];
    let room = select(rim_room(cell, spot.depth), 0, held);
    var heap = 0u;
    for (var first = 0u; first < tile.count; first += BATCH) {
        let count = min(tile.count - first, BATCH);
        if thread < count {
            let rim = FIRST_RIM + 3u * job.words[tile.first + first + thread];
            let spilled = vec2(atomicLoad(&sums[rim]), atomicLoad(&sums[rim + 1u]));
            batch_shares[thread] = rim_share(spilled, atomicLoad(&sums[rim + 2u]));
        }
        workgroupBarrier();
        for (var i = 0u; i < count && room > 0; i++) {
            if batch_shares[i] > 0u {
                heap = heaped(heap, weight_at(job.words[tile.first + first + i], spot, room), batch_shares[i]);
            }
        }
        workgroupBarrier();
    }
    if heap >= 4096u {
        let before = cell_offset(cell);
        cell = raised(cell, heap, job.soils[spot.soil].max_rim);
        cells[tile.slot * TILE_AREA + spot.index] = cell;
        atomicAdd(&volumes[0], u32(cell_offset(cell) - before));
    }
    scratch[group.y * TILE_AREA + spot.index] = grain(cell, spot.depth, spot.soil, held);
    workgroupBarrier();
    if thread == 0u {
        add_wide(RAISED, atomicLoad(&volumes[0]));
    }
}
