// Brushes and presses, and weighs each piece's rim. A workgroup takes some quarters of a tile in turn,
// and a thread one cell of each.

// Sums are split this many ways, so that threads seldom add to the same word at once.
const WAYS = 256u / BATCH;

var<workgroup> batch_spilled: array<atomic<u32>, 256>;
var<workgroup> batch_weights: array<atomic<u32>, 256>;
// Dug, and brushed.
var<workgroup> volumes: array<atomic<u32>, 2>;

fn sink_at(form: Form, spot: Spot) -> i32 {
    let n = spot.nodes;
    if all((n ^ n.xxxx) << vec4(12u) == vec4(0u)) {
        return node_sink(form, n.x);
    }
    return between_nodes(vec4(node_sink(form, n.x), node_sink(form, n.y), node_sink(form, n.z), node_sink(form, n.w)), spot.in_tile);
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
    let piece = members[member].piece;
    let form = members[member].form;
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

// Meets a demand, and adds what that displaces to the winner's rim.
fn lower(tile: JobTile, thread: u32, spot: Spot, before: u32, demand: Demand) -> u32 {
    var cell = before;
    if demand.brush_sink > 0 {
        cell = brushed(cell, demand.brush_depth, demand.brush_sink);
        atomicAdd(&volumes[1], u32(cell_offset(before) - cell_offset(cell)));
    }
    if demand.winner == NONE {
        return cell;
    }
    let soil = job.soils[spot.soil];
    let after = pressed(cell, demand.lowest, spot.depth, soil.give, soil.loose);
    let dug = u32(cell_offset(cell) - cell_offset(after));
    let spilled = (dug * u32(soil.loose)) >> 12u;
    if dug > 0u {
        atomicAdd(&volumes[0], dug);
        if tile.count > BATCH {
            add_wide(rim_of(job.words[tile.first + demand.winner], job.side), spilled);
        } else {
            atomicAdd(&batch_spilled[demand.winner * WAYS + thread % WAYS], spilled);
        }
    }
    return after;
}

// Adds the batch's sums to those of its pieces, and clears them.
fn flush_rims(tile: JobTile, thread: u32, first: u32) {
    workgroupBarrier();
    if thread < min(tile.count - first, BATCH) {
        var total = vec2(0u);
        for (var i = thread * WAYS; i < (thread + 1u) * WAYS; i++) {
            total += vec2(atomicExchange(&batch_spilled[i], 0u), atomicExchange(&batch_weights[i], 0u));
        }
        let rim = rim_of(job.words[tile.first + first + thread], job.side);
        if total.y > 0u {
            atomicAdd(&sums[rim + 2u], total.y);
        }
        add_wide(rim, total.x);
    }
}

fn take_lattice(tile: JobTile, node: u32, keeps_it: bool) {
    let stored = tile.slot * LATTICE_AREA + node;
    if tile.upload == NONE {
        lattice[node] = lattices[stored];
    } else {
        lattice[node] = job.words[tile.upload + 1u + node];
        if keeps_it {
            lattices[stored] = lattice[node];
        }
    }
}

fn stored_cell(tile: JobTile, cell: u32) -> u32 {
    if tile.upload == NONE {
        return cells[tile.slot * TILE_AREA + cell];
    } else if job.words[tile.upload] == NONE {
        return 0u;
    }
    return job.words[job.words[tile.upload] + cell];
}

@compute @workgroup_size(256)
fn press(group: Group, @builtin(local_invocation_index) thread: u32) {
    let index = tile_index(group);
    if index >= job.tiles {
        return;
    }
    let tile = job_tile(index);
    let has_batches = tile.count > BATCH;
    let needs_all_cells = has_batches || tile.upload != NONE || job.settling.count > 0u || any(tile.weathering.xyz != job.weathering.xyz);
    atomicStore(&batch_spilled[thread], 0u);
    atomicStore(&batch_weights[thread], 0u);
    if thread < 2u {
        atomicStore(&volumes[thread], 0u);
        atomicStore(&open_count, 0u);
    } else if thread - 128u < LATTICE_AREA {
        take_lattice(tile, thread - 128u, group.id.x == 0u);
    }
    load_batch(tile, thread, 0u, false);
    for (var quarter = group.id.x; quarter < 4u; quarter += group.count.x) {
        let at = cell_of(quarter, thread);
        let is_near_rim = has_batches || atomicLoad(&rims[block_of(at)]) != 0u;
        let is_needed = needs_all_cells || is_near_rim || atomicLoad(&bodies[block_of(at)]) != 0u;
        var spot = Spot();
        var stored = 0u;
        if is_needed {
            stored = stored_cell(tile, at);
            spot = spot_of(tile, at);
        }
        var demand = Demand(0, 0, CLEAR * 256, 0u, NONE);
        for (var first = 0u; first < tile.count; first += BATCH) {
            turn_to_batch(tile, thread, first, false);
            for (var rest = atomicLoad(&bodies[block_of(at)]); rest != 0u; rest &= rest - 1u) {
                add_demand(&demand, first, firstTrailingBit(rest), spot);
            }
        }
        if is_needed {
            let cell = lower(tile, thread, spot, weathered(stored, tile.weathering, job.weathering), demand);
            if cell != stored || tile.upload != NONE {
                cells[tile.slot * TILE_AREA + at] = cell;
            }
            let held = demand.brush_sink > 0 || demand.winner != NONE;
            scratch[index * TILE_AREA + at] = grain(cell, spot.depth, spot.soil, held);
            let room = rim_room(cell, spot.depth);
            if is_near_rim && room > 0 && !held {
                open_cells[atomicAdd(&open_count, 1u)] = u32(room) * TILE_AREA + at;
            }
        }
    }
    workgroupBarrier();
    for (var first = 0u; first < tile.count; first += BATCH) {
        turn_to_batch(tile, thread, first, false);
        for (var i = thread; i < atomicLoad(&open_count); i += 256u) {
            let at = open_cells[i] % TILE_AREA;
            let room = i32(open_cells[i] / TILE_AREA);
            let in_field = tile.corner + vec2<i32>(vec2(at % 32u, at / 32u));
            for (var rest = atomicLoad(&rims[block_of(at)]); rest != 0u; rest &= rest - 1u) {
                let member = firstTrailingBit(rest);
                let weight = weight_at(member, in_field, room);
                if weight > 0 {
                    atomicAdd(&batch_weights[member * WAYS + thread % WAYS], u32(weight));
                }
            }
        }
        flush_rims(tile, thread, first);
    }
    if thread >= 254u {
        add_wide(select(DUG, BRUSHED, thread == 255u), atomicLoad(&volumes[thread - 254u]));
    }
}
