// Spreads a tile's surplus evenly over it: the twin of `rule::spread`. It ends `settle`.

var<workgroup> surplus: vec2<u32>;
// For each row, a bit for each cell that takes a part of it.
var<workgroup> takers: array<atomic<u32>, 32>;
var<workgroup> fitted: atomic<i32>;

// Adds what the pieces whose home is this tile have not laid down.
fn gather_surplus(tile: JobTile, thread: u32) {
    for (var entry = thread; entry < tile.count && tile.conserves; entry += 256u) {
        let index = job.words[tile.first + entry];
        let rim = rim_of(index, job.side);
        let piece = pieces[job.pieces + index];
        if forms[job.forms + piece.form].conserves == 1u && atomicLoad(&sums[rim + HOME]) == rank(tile, piece) {
            add_surplus(tile, wide_difference(load_wide(rim + SPILLED), load_wide(rim + LAID)));
        }
    }
    if thread < 32u {
        atomicStore(&takers[thread], 0u);
        atomicStore(&fitted, 0);
    } else if thread - 128u < LATTICE_AREA {
        lattice[thread - 128u] = atomicLoad(&beds[tile.slot * BED_WORDS + thread - 128u]);
    }
}

// `settled` has the thread's cell in each quarter of the tile.
fn spread(tile: JobTile, thread: u32, settled: vec4<u32>) {
    let stored = tile.slot * BED_WORDS + LATTICE_AREA;
    storageBarrier();
    if thread == 0u {
        surplus = vec2(atomicLoad(&beds[stored]), atomicLoad(&beds[stored + 1u]));
    }
    let whole = workgroupUniformLoad(&surplus);
    if all(whole == vec2(0u)) {
        return;
    }
    for (var part = 0u; part < 4u; part++) {
        let at = thread + 256u * part;
        // A flow cell is 0 where it is held, and also where it is hard.
        if cell_trail(settled[part]) > 0 && (own_flow_cell(at) != 0u || bed_cell_of(tile, at).depth == 0) {
            atomicOr(&takers[at / 32u], 1u << (at % 32u));
        }
    }
    workgroupBarrier();
    let rows = thread / 32u + vec4(0u, 8u, 16u, 24u);
    var count = 0u;
    var earlier = vec4(0u);
    for (var row = 0u; row < 32u; row++) {
        let bits = atomicLoad(&takers[row]);
        count += countOneBits(bits);
        earlier += select(vec4(0u), vec4(countOneBits(bits)), vec4(row) < rows);
    }
    let is_negative = whole.y >= 0x80000000u;
    let size = select(whole, wide_difference(vec2(0u), whole), is_negative);
    let amount = select(min(size.x, 1u << 20u), 1u << 20u, size.y != 0u);
    for (var part = 0u; part < 4u; part++) {
        let bits = atomicLoad(&takers[rows[part]]);
        let bit = 1u << (thread % 32u);
        if (bits & bit) != 0u {
            let turn = (job.turn + earlier[part] + countOneBits(bits & (bit - 1u))) % count;
            let share = i32(amount / count + u32(turn < amount % count));
            if share > 0 {
                let at = thread + 256u * part;
                let offset = cell_offset(settled[part]);
                let after = shifted(offset, select(share, -share, is_negative), bed_cell_of(tile, at).depth);
                cells[tile.slot * TILE_AREA + at] = moved(settled[part], after);
                atomicAdd(&fitted, after - offset);
            }
        }
    }
    workgroupBarrier();
    if thread == 0u {
        let laid_down = widened(atomicLoad(&fitted));
        let left = select(vec2(0u), wide_difference(whole, laid_down), tile.stays_awake);
        add_wide(RAISED, laid_down);
        atomicStore(&beds[stored], left.x);
        atomicStore(&beds[stored + 1u], left.y);
    }
}
