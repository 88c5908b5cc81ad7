// Brushes and presses, then rims. A workgroup takes a quarter of a tile, and a thread one cell.
//
// Each 32 threads take a block of 8 x 4 cells. The workgroup first finds which pieces reach which
// blocks, so that a thread looks only at those that reach its own.

// Pieces are taken in batches, so that each one has a place in the workgroup's memory.
const BATCH = 64u;
// Sums are split this many ways, so that threads seldom add to the same word at once.
const WAYS = 4u;

// The index of each piece, and of its form.
var<workgroup> batch: array<vec2<u32>, BATCH>;
// For each block, two words of the pieces that may hold it down and two of those that reach it.
var<workgroup> batch_masks: array<atomic<u32>, 32>;
var<workgroup> batch_spilled: array<atomic<u32>, BATCH * WAYS>;
var<workgroup> batch_weights: array<atomic<u32>, BATCH * WAYS>;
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

fn block_corner(quarter: u32, block: u32) -> vec2<u32> {
    return 16u * vec2(quarter & 1u, quarter >> 1u) + vec2(8u * (block & 1u), 4u * (block >> 1u));
}

fn spot_of(tile: JobTile, quarter: u32, thread: u32) -> Spot {
    let at = block_corner(quarter, thread >> 5u) + vec2(thread & 7u, (thread >> 3u) & 3u);
    let nodes = nodes_around(tile.slot, at);
    let depth = between_nodes(vec4<i32>(nodes & vec4(0xffffu)), at);
    return Spot(at, at.y * 32u + at.x, tile.corner + vec2<i32>(at), nodes, depth, square_soil(nodes.x));
}

// Marks the blocks that a piece of the batch reaches.
fn mark_blocks(tile: JobTile, quarter: u32, member: u32, index: u32, spills: bool) {
    let piece = pieces[job.pieces + index];
    let corner = tile.corner - piece.origin;
    let first = corner + vec2<i32>(block_corner(quarter, 0u));
    if any(first > piece.reach) || any(first + 15 < -piece.reach) {
        return;
    }
    batch[member] = vec2(job.pieces + index, job.forms + piece.form);
    if spills {
        let rim = FIRST_RIM + 3u * index;
        let share = rim_share(vec2(atomicLoad(&sums[rim]), atomicLoad(&sums[rim + 1u])), atomicLoad(&sums[rim + 2u]));
        batch_shares[member] = share;
        if share == 0u {
            return;
        }
    }
    let form = forms[job.forms + piece.form];
    // How `u` and `v` change with x and with z.
    let across = vec2(piece.axis.x, -piece.axis.y);
    let down = piece.axis.yx;
    let radius = ((7 * abs(across) + 3 * abs(down)) >> vec2(1u)) + 2;
    let centre = piece.start + first.x * across + first.y * down + ((7 * across + 3 * down) >> vec2(1u));
    for (var block = 0u; block < 8u; block++) {
        let at = vec2<i32>(block_corner(0u, block));
        let near = (abs(centre + at.x * across + at.y * down) - radius) >> vec2(form.shift);
        let past = near - piece.slide - form.bounds;
        let word = 4u * block + (member >> 5u);
        if max(past.x, past.y) < 0 && !spills {
            atomicOr(&batch_masks[word], 1u << (member & 31u));
        }
        if max(past.x, past.y) < form.rim_width && form.rim != 0 {
            atomicOr(&batch_masks[word + 2u], 1u << (member & 31u));
        }
    }
}

struct Masks {
    bodies: vec2<u32>,
    rims: vec2<u32>,
}

// Takes up a batch, and returns which of its pieces matter to the thread's block.
fn load_batch(tile: JobTile, quarter: u32, thread: u32, first: u32, spills: bool) -> Masks {
    workgroupBarrier();
    if thread < 32u {
        atomicStore(&batch_masks[thread], 0u);
    }
    workgroupBarrier();
    if thread < min(tile.count - first, BATCH) {
        mark_blocks(tile, quarter, thread, job.words[tile.first + first + thread], spills);
    }
    workgroupBarrier();
    let word = 4u * (thread >> 5u);
    return Masks(
        vec2(atomicLoad(&batch_masks[word]), atomicLoad(&batch_masks[word + 1u])),
        vec2(atomicLoad(&batch_masks[word + 2u]), atomicLoad(&batch_masks[word + 3u])),
    );
}

// Removes the first piece from a mask.
fn take_member(mask: ptr<function, vec2<u32>>) -> u32 {
    let bits = *mask;
    let is_low = bits.x != 0u;
    let word = select(bits.y, bits.x, is_low);
    *mask = select(vec2(0u, word & (word - 1u)), vec2(word & (word - 1u), bits.y), is_low);
    return firstTrailingBit(word) + select(32u, 0u, is_low);
}

fn sink_at(form: Form, spot: Spot) -> i32 {
    let n = spot.nodes;
    if all((n ^ n.xxxx) << vec4(12u) == vec4(0u)) {
        return node_sink(form, n.x);
    }
    return between_nodes(vec4(node_sink(form, n.x), node_sink(form, n.y), node_sink(form, n.z), node_sink(form, n.w)), spot.in_tile);
}

fn weight_at(member: u32, spot: Spot, room: i32) -> i32 {
    let piece = pieces[batch[member].x];
    let form = forms[batch[member].y];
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
    let piece = pieces[batch[member].x];
    let form = forms[batch[member].y];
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
    let spot = spot_of(tile, group.x, thread);
    let stored = cells[tile.slot * TILE_AREA + spot.index];
    atomicStore(&batch_spilled[thread], 0u);
    atomicStore(&batch_weights[thread], 0u);
    if thread < 2u {
        atomicStore(&volumes[thread], 0u);
    }
    var demand = Demand(0, 0, CLEAR * 256, 0u, NONE);
    var masks = Masks();
    for (var first = 0u; first < tile.count; first += BATCH) {
        masks = load_batch(tile, group.x, thread, first, false);
        var rest = masks.bodies;
        while (rest.x | rest.y) != 0u {
            add_demand(&demand, first, take_member(&rest), spot);
        }
    }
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
        atomicAdd(&volumes[0], u32(before - cell_offset(cell)));
    }
    let held = demand.brush_sink > 0 || demand.winner != NONE;
    if cell != stored {
        cells[tile.slot * TILE_AREA + spot.index] = cell;
    }
    scratch[index * TILE_AREA + spot.index] = u32(held);

    let room = select(rim_room(cell, spot.depth), 0, held);
    let way = thread % WAYS;
    for (var first = 0u; first < tile.count; first += BATCH) {
        if tile.count > BATCH {
            masks = load_batch(tile, group.x, thread, first, false);
        }
        if spilled > 0 && demand.winner - first < BATCH {
            atomicAdd(&batch_spilled[(demand.winner - first) * WAYS + way], u32(spilled));
        }
        var rest = select(vec2(0u), masks.rims, room > 0);
        while (rest.x | rest.y) != 0u {
            let member = take_member(&rest);
            let weight = weight_at(member, spot, room);
            if weight > 0 {
                atomicAdd(&batch_weights[member * WAYS + way], u32(weight));
            }
        }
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
        } else if thread >= 254u && first == 0u {
            add_wide(select(DUG, BRUSHED, thread == 255u), atomicLoad(&volumes[thread - 254u]));
        }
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
    let spot = spot_of(tile, group.x, thread);
    let held = scratch[index * TILE_AREA + spot.index] != 0u;
    var cell = cells[tile.slot * TILE_AREA + spot.index];
    if thread == 0u {
        atomicStore(&volumes[0], 0u);
    }
    var heap = 0u;
    for (var first = 0u; first < tile.count; first += BATCH) {
        let masks = load_batch(tile, group.x, thread, first, true);
        let room = select(rim_room(cell, spot.depth), 0, held);
        var rest = select(vec2(0u), masks.rims, room > 0);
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
    workgroupBarrier();
    if thread == 0u {
        add_wide(RAISED, atomicLoad(&volumes[0]));
    }
}
