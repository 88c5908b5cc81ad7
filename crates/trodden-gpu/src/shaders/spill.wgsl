// Lays down the rims, now that each piece knows what it displaced and how much room there is for that.

var<workgroup> raised_volume: atomic<u32>;
// Of the first batch.
var<workgroup> shares: array<u32, BATCH>;

// The next job uses the other side of the sums. Clearing it here saves that job a command.
fn clear_stale_rims(group: Group, thread: u32) {
    let first = (tile_index(group) * group.count.x + group.id.x) * 256u + thread;
    for (var piece = first; piece < job.stale_rims; piece += job.tiles.count * group.count.x * 256u) {
        for (var word = 0u; word < RIM_WORDS; word++) {
            atomicStore(&sums[rim_of(piece, 1u - job.side) + word], 0u);
        }
    }
}

fn write_receipts(thread: u32) {
    for (var scoop = thread; scoop < job.scoops.count; scoop += 256u) {
        let range = job.scoops.start + 2u * scoop;
        var taken = vec2(0u);
        for (var piece = job.words[range]; piece < job.words[range + 1u]; piece++) {
            taken = wide_sum(taken, load_wide(rim_of(piece, job.side) + SPILLED));
        }
        let receipt = RECEIPTS + 2u * ((job.first_receipt + scoop) % RECEIPT_COUNT);
        atomicStore(&sums[receipt], taken.x);
        atomicStore(&sums[receipt + 1u], taken.y);
    }
}

fn share_of(index: u32) -> u32 {
    let rim = rim_of(index, job.side);
    return rim_share(load_wide(rim + SPILLED), atomicLoad(&sums[rim + WEIGHT]));
}

// Adds an entry's part to a cell's heap. A tile that conserves its soil books every unit of that.
fn lay(tile: JobTile, entry: u32, bed_cell: BedCell, room: i32, heap: u32) -> u32 {
    let index = job.words[tile.first + entry];
    let piece = pieces[job.pieces + index];
    let form = forms[job.forms + piece.form];
    var share = shares[entry % BATCH];
    if entry >= BATCH {
        share = share_of(index);
    }
    if share == 0u {
        return heap;
    }
    let part = laid(piece, form, weight_at(piece, form, bed_cell, room), share, bed_cell.noise);
    let after = heaped(heap, part);
    if tile.conserves && part > 0u {
        if entry >= BATCH {
            add_wide(rim_of(index, job.side) + LAID, vec2(part >> 12u, 0u));
        } else {
            atomicAdd(&batch_volumes[entry], part >> 12u);
        }
        if heap + part > after {
            add_surplus(tile, vec2((heap + part - after) >> 12u, 0u));
        }
    }
    return after;
}

@compute @workgroup_size(256)
fn spill(group: Group, @builtin(local_invocation_index) thread: u32) {
    let index = tile_index(group);
    if index >= job.tiles.count {
        return;
    }
    clear_stale_rims(group, thread);
    if index == 0u && group.id.x == 0u {
        write_receipts(thread);
    }
    let tile = job_tile(index);
    // No kernel reads this any more in this job.
    if thread < 8u && group.id.x == 0u {
        let counters = select(job.weathering.everywhere, job.weathering.exposed, thread >= 4u);
        atomicStore(&beds[tile.slot * BED_WORDS + WEATHERING + thread], counters[thread % 4u]);
    }
    let is_settling = job.settling.count > 0u;
    if tile.count == 0u && !is_settling {
        return;
    }
    atomicStore(&batch_volumes[thread], 0u);
    if thread < min(tile.count, BATCH) {
        shares[thread] = share_of(job.words[tile.first + thread]);
    }
    if thread == 0u {
        atomicStore(&raised_volume, 0u);
    } else if thread - 128u < LATTICE_AREA {
        lattice[thread - 128u] = atomicLoad(&beds[tile.slot * BED_WORDS + thread - 128u]);
    }
    workgroupBarrier();
    var volume = 0u;
    for (var quarter = group.id.x; quarter < 4u; quarter += group.count.x) {
        let at = cell_of(quarter, thread);
        let landing = scratch[index * TILE_AREA + at];
        if (landing & ~HELD) == 0u && !is_settling {
            continue;
        }
        var cell = cells[tile.slot * TILE_AREA + at];
        let bed_cell = bed_cell_of(tile, at);
        let room = rim_room(cell, bed_cell.depth, job.soils[bed_cell.soil], tile.conserves);
        var heap = 0u;
        for (var rest = landing & ~HELD; rest != 0u; rest &= rest - 1u) {
            for (var entry = firstTrailingBit(rest); entry < tile.count; entry += RIM_BITS) {
                heap = lay(tile, entry, bed_cell, room, heap);
            }
        }
        if heap >= 4096u {
            let after = raised(cell, heap, job.soils[bed_cell.soil], bed_cell.noise, tile.conserves);
            let rise = u32(cell_offset(after) - cell_offset(cell));
            cell = after;
            cells[tile.slot * TILE_AREA + at] = cell;
            volume += rise;
            if tile.conserves && rise < (heap >> 12u) {
                add_surplus(tile, vec2((heap >> 12u) - rise, 0u));
            }
        }
        if is_settling {
            scratch[index * TILE_AREA + at] = flow_cell(cell, bed_cell.depth, bed_cell.soil, landing == HELD);
        }
    }
    if volume > 0u {
        atomicAdd(&raised_volume, volume);
    }
    workgroupBarrier();
    if thread == 255u {
        add_wide(RAISED, vec2(atomicLoad(&raised_volume), 0u));
    }
    if atomicLoad(&batch_volumes[thread]) > 0u {
        add_wide(rim_of(job.words[tile.first + thread], job.side) + LAID, vec2(atomicLoad(&batch_volumes[thread]), 0u));
    }
}
