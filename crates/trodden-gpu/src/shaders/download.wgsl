// Lines tiles up for the host. A workgroup takes a tile, and the job's words are only slots.

@compute @workgroup_size(256)
fn download(group: Group, @builtin(local_invocation_index) thread: u32) {
    let index = tile_index(group);
    for (var i = thread; i < TILE_AREA && index < job.tiles; i += 256u) {
        scratch[index * TILE_AREA + i] = cells[job.words[index] * TILE_AREA + i];
    }
}
