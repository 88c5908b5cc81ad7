// Moves tiles between their slots and what travels to and from the host. A workgroup takes a tile.

// Each upload is a slot, where in `words` its cells are (or none, for blank ones), and its lattice.
@compute @workgroup_size(256)
fn upload(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let index = tile_index(group, groups);
    if index >= job.uploads.count {
        return;
    }
    let entry = job.uploads.start + (2u + LATTICE_AREA) * index;
    let slot = job.words[entry];
    let source = job.words[entry + 1u];
    if thread < LATTICE_AREA {
        lattices[slot * LATTICE_AREA + thread] = job.words[entry + 2u + thread];
    }
    for (var i = thread; i < TILE_AREA; i += 256u) {
        var cell = 0u;
        if source != NONE {
            cell = job.words[source + i];
        }
        cells[slot * TILE_AREA + i] = cell;
    }
}

// Here the job's words are only slots.
@compute @workgroup_size(256)
fn download(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let index = tile_index(group, groups);
    if index >= job.tiles {
        return;
    }
    for (var i = thread; i < TILE_AREA; i += 256u) {
        scratch[index * TILE_AREA + i] = cells[job.words[index] * TILE_AREA + i];
    }
}
