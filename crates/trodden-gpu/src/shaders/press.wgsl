// Brushes and presses, and weighs each piece's rim. A workgroup takes some quarters of a tile in turn,
// and a thread one cell of each.

var<workgroup> batch_weights: array<atomic<u32>, BATCH>;
// By block.
var<workgroup> wears: array<vec3<i32>, 64>;
// Dug, brushed and taken.
var<workgroup> volumes: array<atomic<u32>, 3>;

// What `press` tells `spill` of a cell: that it is held down, or else a bit for each rim that lands on
// it. Entries of the tile's list that are a multiple of `RIM_BITS` apart share a bit.
const HELD = 0x80000000u;
const RIM_BITS = 31u;

fn rim_bit(entry: u32) -> u32 {
    return 1u << (entry % RIM_BITS);
}

fn sink_at(form: Form, bed_cell: BedCell, floor: i32) -> i32 {
    if bed_cell.is_even {
        return min(soil_sink(form, bed_cell.soil), select(bed_cell.depth, floor, form.loaded == 1u));
    }
    let n = nodes_around(bed_cell.in_tile);
    return between_nodes(vec4(node_sink(form, n.x), node_sink(form, n.y), node_sink(form, n.z), node_sink(form, n.w)), bed_cell.in_tile);
}

// The combined effect of a tile's pieces on a cell: what brushes dig, and the lowest imprint.
struct Demand {
    brush_depth: i32,
    brush_sink: i32,
    lowest: i32,
    key: u32,
    // An index into the tile's list.
    winner: u32,
    // The rims that are near enough to land on it, as for `RIM_BITS`.
    rims: u32,
}

fn add_demand(demand: ptr<function, Demand>, first: u32, member: u32, bed_cell: BedCell, before: u32, floor: i32) {
    let piece = pieces[members[member].x];
    let form = forms[members[member].y];
    let cell = bed_cell.in_field - piece.origin;
    if any(abs(cell) > piece.reach) {
        return;
    }
    let at = place(piece, form, cell);
    if form.kind == BRUSH {
        let depth = brush_depth(piece, form, at);
        if depth >= 0 {
            (*demand).brush_depth = min((*demand).brush_depth + depth, CLEAR);
            (*demand).brush_sink = max((*demand).brush_sink, sink_at(form, bed_cell, floor));
        }
        return;
    }
    let under = underside(piece, form, at);
    if form.rim != 0 && under.distance + form.inset < form.rim_width {
        (*demand).rims |= rim_bit(first + member);
    }
    if under.distance < 0 {
        let level = imprint(piece, form, under, Target(before, bed_cell.noise, sink_at(form, bed_cell, floor), floor));
        if level < (*demand).lowest || (level == (*demand).lowest && piece.key < (*demand).key) {
            (*demand).lowest = level;
            (*demand).key = piece.key;
            (*demand).winner = first + member;
        }
    }
}

// The twin of `Rim::add`, for an entry of the tile's list.
fn add_to_rim(tile: JobTile, entry: u32, spilled: u32, weight: u32) {
    let index = job.words[tile.first + entry];
    let rim = rim_of(index, job.side);
    let piece = pieces[job.pieces + index];
    let pours = weight > 0u && forms[job.forms + piece.form].action == POUR;
    if (spilled > 0u || pours) && atomicMax(&sums[rim + HOME], rank(tile, piece)) == 0u && pours {
        add_wide(rim + SPILLED, forms[job.forms + piece.form].volume);
        add_wide(ADDED, forms[job.forms + piece.form].volume);
    }
    if weight > 0u {
        atomicAdd(&sums[rim + WEIGHT], weight);
    }
    add_wide(rim + SPILLED, vec2(spilled, 0u));
}

// Adds to the sums of an entry of the tile's list. Those of the first batch are added up in the workgroup.
fn add_to_sums(tile: JobTile, entry: u32, spilled: u32, weight: u32) {
    if entry >= BATCH {
        add_to_rim(tile, entry, spilled, weight);
    } else if spilled > 0u {
        atomicAdd(&batch_volumes[entry], spilled);
    } else {
        atomicAdd(&batch_weights[entry], weight);
    }
}

// Applies a demand to its cell, and adds what that displaces to the winner's rim and to `moved`.
fn lower(tile: JobTile, bed_cell: BedCell, before: u32, demand: Demand, moved: ptr<function, vec3<u32>>) -> u32 {
    var cell = before;
    if demand.brush_sink > 0 {
        cell = brushed(cell, demand.brush_depth, demand.brush_sink);
        (*moved).y += u32(cell_offset(before) - cell_offset(cell));
    }
    if demand.winner == NONE {
        return cell;
    }
    let soil = job.soils[bed_cell.soil];
    let after = pressed(cell, demand.lowest, bed_cell.depth, soil);
    let dug = u32(cell_offset(cell) - cell_offset(after));
    if dug > 0u {
        let piece = pieces[job.pieces + job.words[tile.first + demand.winner]];
        let form = forms[job.forms + piece.form];
        let bits = dither(piece, bed_cell.noise) & form.rounding & 4095;
        *moved += select(vec3(dug, 0u, 0u), vec3(0u, 0u, dug), form.action == TAKE);
        add_to_sums(tile, demand.winner, (dug * u32(max(soil.loose, form.thrown)) + u32(bits)) >> 12u, 0u);
    }
    return after;
}

// Adds a cell's weight to some rims, and returns those that can land on it.
fn weigh_rims(tile: JobTile, bed_cell: BedCell, cell: u32, rims: u32) -> u32 {
    let room = rim_room(cell, bed_cell.depth, job.soils[bed_cell.soil], tile.conserves);
    var landing = 0u;
    for (var rest = select(0u, rims, room > 0); rest != 0u; rest &= rest - 1u) {
        for (var entry = firstTrailingBit(rest); entry < tile.count; entry += RIM_BITS) {
            let piece = pieces[job.pieces + job.words[tile.first + entry]];
            let weight = weight_at(piece, forms[job.forms + piece.form], bed_cell, room);
            if weight > 0 {
                add_to_sums(tile, entry, 0u, u32(weight));
                landing |= rest & ~(rest - 1u);
            }
        }
    }
    return landing;
}

fn take_bed(tile: JobTile, word: u32, keeps_it: bool) {
    let bits = stored_bed(tile, word);
    if word < LATTICE_AREA {
        lattice[word] = bits;
    }
    if keeps_it && tile.upload != NONE {
        atomicStore(&beds[tile.slot * BED_WORDS + word], bits);
    }
}

@compute @workgroup_size(256)
fn press(group: Group, @builtin(local_invocation_index) thread: u32) {
    let index = tile_index(group);
    if index >= job.tiles.count {
        return;
    }
    let tile = job_tile(index);
    let is_replaced = tile.upload != NONE || tile.topples;
    atomicStore(&batch_volumes[thread], 0u);
    atomicStore(&batch_weights[thread], 0u);
    if thread < 3u {
        atomicStore(&volumes[thread], 0u);
    } else if thread - 64u < 64u {
        wears[thread - 64u] = wear_of(tile, thread - 64u);
    } else if thread - 128u < BED_WORDS {
        take_bed(tile, thread - 128u, group.id.x == 0u);
    }
    load_batch(tile, thread, 0u);
    var moved = vec3(0u);
    for (var quarter = group.id.x; quarter < 4u; quarter += group.count.x) {
        let at = cell_of(quarter, thread);
        let block = block_of(at);
        var stored = 0u;
        var before = 0u;
        if tile.topples {
            before = scratch[index * TILE_AREA + at];
        } else {
            stored = stored_cell(tile, at);
            before = worn(stored, wears[block]);
        }
        let bed_cell = bed_cell_of(tile, at);
        let floor = packed_floor(bed_cell.depth, job.soils[bed_cell.soil]);
        var demand = Demand(0, 0, CLEAR * 256, 0u, NONE, 0u);
        for (var first = 0u; first < tile.count; first += BATCH) {
            // Most tiles have one batch, which stays loaded.
            if tile.count > BATCH {
                workgroupBarrier();
                load_batch(tile, thread, first);
            }
            for (var word = 0u; 32u * word < min(tile.count - first, BATCH); word++) {
                for (var rest = atomicLoad(&reaches[64u * word + block]); rest != 0u; rest &= rest - 1u) {
                    add_demand(&demand, first, 32u * word + firstTrailingBit(rest), bed_cell, before, floor);
                }
            }
        }
        let cell = lower(tile, bed_cell, before, demand, &moved);
        if cell != stored || is_replaced {
            cells[tile.slot * TILE_AREA + at] = cell;
        }
        var landing = HELD;
        if demand.brush_sink == 0 && demand.winner == NONE {
            landing = weigh_rims(tile, bed_cell, cell, demand.rims);
        }
        scratch[index * TILE_AREA + at] = landing;
    }
    for (var kind = 0u; kind < 3u; kind++) {
        if moved[kind] > 0u {
            atomicAdd(&volumes[kind], moved[kind]);
        }
    }
    workgroupBarrier();
    let total = vec2(atomicLoad(&batch_volumes[thread]), atomicLoad(&batch_weights[thread]));
    if any(total != vec2(0u)) {
        add_to_rim(tile, thread, total.x, total.y);
    }
    if thread >= 253u {
        add_wide(vec3(DUG, BRUSHED, TAKEN)[thread - 253u], vec2(atomicLoad(&volumes[thread - 253u]), 0u));
    }
}
