// Lays down the rims, now that each piece knows what it displaced and how much room there is for that.

var<workgroup> raised_volume: atomic<u32>;

// The next job uses the other side of the sums. Clearing it here saves that job a command.
fn clear_stale_rims(group: Group, thread: u32) {
    let first = (tile_index(group) * group.count.x + group.id.x) * 256u + thread;
    for (var piece = first; piece < job.stale_rims; piece += job.tiles * group.count.x * 256u) {
        for (var word = 0u; word < 3u; word++) {
            atomicStore(&sums[rim_of(piece, 1u - job.side) + word], 0u);
        }
    }
}

@compute @workgroup_size(256)
fn spill(group: Group, @builtin(local_invocation_index) thread: u32) {
    let index = tile_index(group);
    if index >= job.tiles {
        return;
    }
    clear_stale_rims(group, thread);
    let tile = job_tile(index);
    if tile.count == 0u {
        return;
    }
    if thread == 0u {
        atomicStore(&raised_volume, 0u);
        atomicStore(&open_count, 0u);
    } else if thread - 128u < LATTICE_AREA {
        lattice[thread - 128u] = lattices[tile.slot * LATTICE_AREA + thread - 128u];
    }
    load_batch(tile, thread, 0u, true);
    for (var quarter = group.id.x; quarter < 4u; quarter += group.count.x) {
        let at = cell_of(quarter, thread);
        if tile.count > BATCH || atomicLoad(&rims[block_of(at)]) != 0u {
            let bits = scratch[index * TILE_AREA + at];
            if bits != 0u && rim_room(bits, 1) > 0 {
                open_cells[atomicAdd(&open_count, 1u)] = at;
            }
        }
    }
    workgroupBarrier();
    for (var start = 0u; start < TILE_AREA / group.count.x; start += 256u) {
        let is_listed = start + thread < atomicLoad(&open_count);
        var at = 0u;
        var cell = 0u;
        var spot = Spot();
        if is_listed {
            at = open_cells[start + thread];
            cell = cells[tile.slot * TILE_AREA + at];
            spot = spot_of(tile, at);
        }
        var heap = 0u;
        for (var first = 0u; first < tile.count; first += BATCH) {
            turn_to_batch(tile, thread, first, true);
            for (var rest = select(0u, atomicLoad(&rims[block_of(at)]), is_listed); rest != 0u; rest &= rest - 1u) {
                let member = firstTrailingBit(rest);
                heap = heaped(heap, weight_at(member, spot.in_field, rim_room(cell, spot.depth)), shares[member]);
            }
        }
        if heap >= 4096u {
            let after = raised(cell, heap, job.soils[spot.soil].max_rim);
            cells[tile.slot * TILE_AREA + at] = after;
            atomicAdd(&raised_volume, u32(cell_offset(after) - cell_offset(cell)));
            if job.settling.count > 0u {
                scratch[index * TILE_AREA + at] = grain(after, spot.depth, spot.soil, false);
            }
        }
    }
    workgroupBarrier();
    if thread == 0u {
        add_wide(RAISED, atomicLoad(&raised_volume));
    }
}
