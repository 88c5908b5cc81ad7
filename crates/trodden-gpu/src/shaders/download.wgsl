// Copies tiles into one buffer for readback, each with its surplus after it. A workgroup takes a tile, and the job's
// words are only slots.

@compute @workgroup_size(256)
fn download(group: Group, @builtin(local_invocation_index) thread: u32) {
    let index = tile_index(group);
    if index >= job.tiles.count {
        return;
    }
    let first = index * (TILE_AREA + 2u);
    for (var i = thread; i < TILE_AREA; i += 256u) {
        scratch[first + i] = cells[job.words[index] * TILE_AREA + i];
    }
    if thread < 2u {
        scratch[first + TILE_AREA + thread] = atomicLoad(&beds[job.words[index] * BED_WORDS + LATTICE_AREA + thread]);
    }
}
