// Brushes and presses, then rims. A workgroup takes some quarters of a tile in turn, and a thread one
// cell of each. Most tiles have one batch of pieces, which is then loaded only once.

// Sums are split this many ways, so that threads seldom add to the same word at once.
const WAYS = 4u;

var<workgroup> batch_spilled: array<atomic<u32>, BATCH * WAYS>;
var<workgroup> batch_weights: array<atomic<u32>, BATCH * WAYS>;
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

fn spot_of(tile: JobTile, quarter: u32, thread: u32) -> Spot {
    let at = block_corner(quarter, thread >> 5u) + vec2(thread & 7u, (thread >> 3u) & 3u);
    let nodes = nodes_around(tile.slot, at);
    let depth = between_nodes(vec4<i32>(nodes & vec4(0xffffu)), at);
    return Spot(at, at.y * 32u + at.x, tile.corner + vec2<i32>(at), nodes, depth, square_soil(nodes.x));
}

fn sink_at(form: Form, spot: Spot) -> i32 {
    let n = spot.nodes;
    if all((n ^ n.xxxx) << vec4(12u) == vec4(0u)) {
        return node_sink(form, n.x);
    }
    return between_nodes(vec4(node_sink(form, n.x), node_sink(form, n.y), node_sink(form, n.z), node_sink(form, n.w)), spot.in_tile);
}

fn weight_at(member: u32, spot: Spot, room: i32) -> i32 {
    let piece = batch_pieces[member];
    let form = batch_forms[member];
    let cell = spot.in_field - piece.origin;
    let at = place(piece, form, cell);
    let weight = rim_weight(piece, form, at, underside(piece, form, at).distance, cell);
    return select(0, (weight * room) >> 8u, all(abs(cell) <= piece.reach));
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

fn add_demand(demand: ptr<function, Demand>, first: u32, member: u32, spot: Spot) {
    let piece = batch_pieces[member];
    let form = batch_forms[member];
    let cell = spot.in_field - piece.origin;
    if any(abs(cell) > piece.reach) {
        return;
    }
    let at = place(piece, form, cell);
    if form.kind == BRUSH {
        let depth = brush_depth(piece, form, at);
        if depth >= 0 {
            (*demand).brush_depth = min((*demand).brush_depth + depth, CLEAR);
            (*demand).brush_sink = max((*demand).brush_sink, sink_at(form, spot));
        }
        return;
    }
    let under = underside(piece, form, at);
    if under.distance < 0 {
        let level = imprint(form, under, sink_at(form, spot));
        if level < (*demand).lowest || (level == (*demand).lowest && piece.key < (*demand).key) {
            *demand = Demand((*demand).brush_depth, (*demand).brush_sink, level, piece.key, first + member);
        }
    }
}

// What a cell adds to the winner's rim, and its room for rims.
struct Lowered {
    spilled: i32,
    room: i32,
}

fn lower(index: u32, tile: JobTile, spot: Spot, stored: u32, demand: Demand) -> Lowered {
    var cell = weathered(stored, tile.weathering, job.weathering);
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
        if cell_offset(cell) < before {
            atomicAdd(&volumes[0], u32(before - cell_offset(cell)));
        }
    }
    let held = demand.brush_sink > 0 || demand.winner != NONE;
    if cell != stored {
        cells[tile.slot * TILE_AREA + spot.index] = cell;
    }
    scratch[index * TILE_AREA + spot.index] = u32(held);
    return Lowered(spilled, select(rim_room(cell, spot.depth), 0, held));
}

// Adds the batch's sums to those of its pieces, and clears them.
fn flush_rims(tile: JobTile, thread: u32, first: u32) {
    workgroupBarrier();
    if thread < min(tile.count - first, BATCH) {
        var total = vec2(0u);
        for (var i = thread * WAYS; i < (thread + 1u) * WAYS; i++) {
            total += vec2(atomicExchange(&batch_spilled[i], 0u), atomicExchange(&batch_weights[i], 0u));
        }
        let rim = FIRST_RIM + 3u * job.words[tile.first + first + thread];
        if total.y > 0u {
            atomicAdd(&sums[rim + 2u], total.y);
        }
        add_wide(rim, total.x);
    }
}

@compute @workgroup_size(256)
fn press(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let index = tile_index(group, groups);
    if index >= job.tiles {
        return;
    }
    let tile = job_tile(index);
    let has_batches = tile.count > BATCH;
    let needs_all_cells = has_batches || job.settling.count > 0u || any(tile.weathering.xyz != job.weathering.xyz);
    atomicStore(&batch_spilled[thread], 0u);
    atomicStore(&batch_weights[thread], 0u);
    if thread < 2u {
        atomicStore(&volumes[thread], 0u);
    }
    load_batch(tile, thread, 0u, false);
    for (var quarter = group.x; quarter < 4u; quarter += groups.x) {
        var masks = masks_of(quarter, thread);
        let is_needed = needs_all_cells || any((masks.bodies | masks.rims) != vec2(0u));
        var spot = Spot();
        var stored = 0u;
        if is_needed {
            spot = spot_of(tile, quarter, thread);
            stored = cells[tile.slot * TILE_AREA + spot.index];
        }
        var demand = Demand(0, 0, CLEAR * 256, 0u, NONE);
        for (var first = 0u; first < tile.count; first += BATCH) {
            if has_batches {
                load_batch(tile, thread, first, false);
                masks = masks_of(quarter, thread);
            }
            var rest = masks.bodies;
            while (rest.x | rest.y) != 0u {
                add_demand(&demand, first, take_member(&rest), spot);
            }
        }
        var lowered = Lowered();
        if is_needed {
            lowered = lower(index, tile, spot, stored, demand);
        }
        for (var first = 0u; first < tile.count; first += BATCH) {
            if has_batches {
                load_batch(tile, thread, first, false);
                masks = masks_of(quarter, thread);
            }
            if lowered.spilled > 0 && demand.winner - first < BATCH {
                atomicAdd(&batch_spilled[(demand.winner - first) * WAYS + thread % WAYS], u32(lowered.spilled));
            }
            var rest = select(vec2(0u), masks.rims, lowered.room > 0);
            while (rest.x | rest.y) != 0u {
                let member = take_member(&rest);
                let weight = weight_at(member, spot, lowered.room);
                if weight > 0 {
                    atomicAdd(&batch_weights[member * WAYS + thread % WAYS], u32(weight));
                }
            }
            if has_batches {
                flush_rims(tile, thread, first);
            }
        }
    }
    // With several batches, nothing is left to add.
    flush_rims(tile, thread, 0u);
    if thread >= 254u {
        add_wide(select(DUG, BRUSHED, thread == 255u), atomicLoad(&volumes[thread - 254u]));
    }
}

@compute @workgroup_size(256)
fn spill(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let index = tile_index(group, groups);
    if index >= job.tiles {
        return;
    }
    let tile = job_tile(index);
    let has_batches = tile.count > BATCH;
    if thread == 0u {
        atomicStore(&volumes[0], 0u);
    }
    load_batch(tile, thread, 0u, true);
    for (var quarter = group.x; quarter < 4u; quarter += groups.x) {
        var rims = masks_of(quarter, thread).rims;
        var spot = Spot();
        var cell = 0u;
        var held = true;
        if has_batches || job.settling.count > 0u || any(rims != vec2(0u)) {
            spot = spot_of(tile, quarter, thread);
            cell = cells[tile.slot * TILE_AREA + spot.index];
            held = scratch[index * TILE_AREA + spot.index] != 0u;
        }
        let room = select(rim_room(cell, spot.depth), 0, held);
        var heap = 0u;
        for (var first = 0u; first < tile.count; first += BATCH) {
            if has_batches {
                load_batch(tile, thread, first, true);
                rims = masks_of(quarter, thread).rims;
            }
            var rest = select(vec2(0u), rims, room > 0);
            while (rest.x | rest.y) != 0u {
                let member = take_member(&rest);
                heap = heaped(heap, weight_at(member, spot, room), batch_shares[member]);
            }
        }
        if heap >= 4096u {
            let before = cell_offset(cell);
            cell = raised(cell, heap, job.soils[spot.soil].max_rim);
            cells[tile.slot * TILE_AREA + spot.index] = cell;
            atomicAdd(&volumes[0], u32(cell_offset(cell) - before));
        }
        if job.settling.count > 0u {
            scratch[index * TILE_AREA + spot.index] = grain(cell, spot.depth, spot.soil, held);
        }
    }
    workgroupBarrier();
    if thread == 0u {
        add_wide(RAISED, atomicLoad(&volumes[0]));
    }
}
