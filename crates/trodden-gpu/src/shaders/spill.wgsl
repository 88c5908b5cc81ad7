// Lays down the rims, now that each piece knows what it displaced and how much room there is for that.

var<workgroup> raised_volume: atomic<u32>;

// The next job uses the other side of the sums. Clearing it here saves that job a command.
fn clear_stale_rims(group: Group, thread: u32) {
    let first = (tile_index(group) * group.count.x + group.id.x) * 256u + thread;
    for (var piece = first; piece < job.stale_rims; piece += job.tiles * group.count.x * 256u) {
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

// Adds a member's part to a cell's heap. A tile that conserves its soil books every unit of that.
fn lay(tile: JobTile, thread: u32, entry: u32, bed_cell: BedCell, room: i32, heap: u32) -> u32 {
    let member = entry % BATCH;
    let weight = weight_at(member, bed_cell.in_field, room, bed_cell.noise);
    let part = laid(members[member].piece, members[member].form, weight, shares[member], bed_cell.noise);
    let after = heaped(heap, part);
    if tile.conserves && part > 0u {
        if tile.count > BATCH {
            add_wide(rim_of(job.words[tile.first + entry], job.side) + LAID, vec2(part >> 12u, 0u));
        } else {
            atomicAdd(&batch_volumes[member * WAYS + thread % WAYS], part >> 12u);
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
    if index >= job.tiles {
        return;
    }
    clear_stale_rims(group, thread);
    if index == 0u && group.id.x == 0u {
        write_receipts(thread);
    }
    let tile = job_tile(index);
    if tile.count == 0u {
        return;
    }
    atomicStore(&batch_volumes[thread], 0u);
    if thread == 0u {
        atomicStore(&raised_volume, 0u);
        atomicStore(&open_count, 0u);
    } else if thread - 128u < LATTICE_AREA {
        lattice[thread - 128u] = atomicLoad(&beds[tile.slot * BED_WORDS + thread - 128u]);
    }
    load_batch(tile, thread, 0u, true);
    for (var quarter = group.id.x; quarter < 4u; quarter += group.count.x) {
        let at = cell_of(quarter, thread);
        if tile.count > BATCH || atomicLoad(&rims[block_of(at)]) != 0u {
            let bits = scratch[index * TILE_AREA + at];
            if bits != 0u && rim_room(bits, 1, job.soils[flow_cell_soil(bits)], tile.conserves) > 0 {
                open_cells[atomicAdd(&open_count, 1u)] = at;
            }
        }
    }
    workgroupBarrier();
    for (var start = 0u; start < TILE_AREA / group.count.x; start += 256u) {
        let is_listed = start + thread < atomicLoad(&open_count);
        var at = 0u;
        var cell = 0u;
        var bed_cell = BedCell();
        if is_listed {
            at = open_cells[start + thread];
            cell = cells[tile.slot * TILE_AREA + at];
            bed_cell = bed_cell_of(tile, at);
        }
        let room = rim_room(cell, bed_cell.depth, job.soils[bed_cell.soil], tile.conserves);
        var heap = 0u;
        for (var first = 0u; first < tile.count; first += BATCH) {
            turn_to_batch(tile, thread, first, true);
            for (var rest = select(0u, atomicLoad(&rims[block_of(at)]), is_listed); rest != 0u; rest &= rest - 1u) {
                heap = lay(tile, thread, first + firstTrailingBit(rest), bed_cell, room, heap);
            }
        }
        if heap >= 4096u {
            let after = raised(cell, heap, job.soils[bed_cell.soil], bed_cell.noise, tile.conserves);
            let rise = u32(cell_offset(after) - cell_offset(cell));
            cells[tile.slot * TILE_AREA + at] = after;
            atomicAdd(&raised_volume, rise);
            if tile.conserves && rise < (heap >> 12u) {
                add_surplus(tile, vec2((heap >> 12u) - rise, 0u));
            }
            if job.settling.count > 0u {
                scratch[index * TILE_AREA + at] = flow_cell(after, bed_cell.depth, bed_cell.soil, false);
            }
        }
    }
    workgroupBarrier();
    if thread == 255u {
        add_wide(RAISED, vec2(atomicLoad(&raised_volume), 0u));
    } else if tile.conserves && thread < min(tile.count, BATCH) {
        var total = 0u;
        for (var i = thread * WAYS; i < (thread + 1u) * WAYS; i++) {
            total += atomicLoad(&batch_volumes[i]);
        }
        add_wide(rim_of(job.words[tile.first + thread], job.side) + LAID, vec2(total, 0u));
    }
}
