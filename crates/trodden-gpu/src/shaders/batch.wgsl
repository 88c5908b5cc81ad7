// Finds which blocks of 4 x 4 cells each of a tile's pieces reaches, a batch of pieces at a time. So a
// thread looks only at the pieces that reach its cell's block.

// As many as a workgroup has threads.
const BATCH = 256u;

var<workgroup> lattice: array<u32, LATTICE_AREA>;
// The indices of each member's piece and form.
var<workgroup> members: array<vec2<u32>, BATCH>;
// For each 32 members and each block, a bit for those that may reach it.
var<workgroup> reaches: array<atomic<u32>, 2u * BATCH>;
// What each member has displaced, or has laid down.
var<workgroup> batch_volumes: array<atomic<u32>, BATCH>;

// A cell and the bed under it.
struct BedCell {
    in_tile: vec2<u32>,
    in_field: vec2<i32>,
    // Whether the four nodes around it are alike.
    is_even: bool,
    depth: i32,
    soil: u32,
    noise: u32,
}

fn nodes_around(at: vec2<u32>) -> vec4<u32> {
    let first = at.y / 4u * 9u + at.x / 4u;
    return vec4(lattice[first], lattice[first + 1u], lattice[first + 9u], lattice[first + 10u]);
}

fn bed_cell_of(tile: JobTile, cell: u32) -> BedCell {
    let at = vec2(cell % 32u, cell / 32u);
    let nodes = nodes_around(at);
    let is_even = ((nodes.x ^ nodes.y) | (nodes.x ^ nodes.z) | (nodes.x ^ nodes.w)) << 12u == 0u;
    var depth = i32(nodes.x & 0xffffu);
    if !is_even {
        depth = between_nodes(vec4<i32>(nodes & vec4(0xffffu)), at);
    }
    return BedCell(at, tile.corner + vec2<i32>(at), is_even, depth, square_soil(nodes.x), tables[tile.noise + cell]);
}

// A thread's cell in a quarter of the tile. Each 16 threads take one block.
fn cell_of(quarter: u32, thread: u32) -> u32 {
    return (8u * quarter + thread / 128u * 4u + thread / 8u % 4u) * 32u + thread / 32u % 4u * 8u + thread % 8u;
}

fn block_of(cell: u32) -> u32 {
    return cell / 128u * 8u + cell / 4u % 8u;
}

// A band is a row of eight blocks.
fn mark_blocks(tile: JobTile, band: u32, member: u32, piece: Piece, form: Form) {
    let first = tile.corner - piece.origin + vec2(0, 4 * i32(band));
    if first.y > piece.reach.y || first.y + 3 < -piece.reach.y {
        return;
    }
    // How `u` and `v` change with x and with z.
    let across = vec2(piece.axis.x, -piece.axis.y);
    let down = piece.axis.yx;
    let radius = ((3 * (abs(across) + abs(down))) >> vec2(1u)) + 2;
    let centre = piece.start + first.x * across + first.y * down + ((3 * (across + down)) >> vec2(1u));
    let last = min((piece.reach.x - first.x) >> 2u, 7);
    for (var column = max((-piece.reach.x - first.x) >> 2u, 0); column <= last; column++) {
        let near = (abs(centre + 4 * column * across) - radius) >> vec2(form.shift);
        let past = near - piece.slide - form.bounds;
        if max(past.x, past.y) < max(form.rim_width - form.inset, 0) {
            atomicOr(&reaches[member / 32u * 64u + 8u * band + u32(column)], 1u << (member % 32u));
        }
    }
}

// Takes up the batch that starts at `first` in the tile's list.
fn load_batch(tile: JobTile, thread: u32, first: u32) {
    let count = min(tile.count - first, BATCH);
    for (var word = thread; word < (count + 31u) / 32u * 64u; word += 256u) {
        atomicStore(&reaches[word], 0u);
    }
    workgroupBarrier();
    for (var member = thread / 8u; member < count; member += 32u) {
        let index = job.pieces + job.words[tile.first + first + member];
        let piece = pieces[index];
        let form = forms[job.forms + piece.form];
        if thread % 8u == 0u {
            members[member] = vec2(index, job.forms + piece.form);
        }
        mark_blocks(tile, thread % 8u, member, piece, form);
    }
    workgroupBarrier();
}

// How much of a piece's rim lands on a cell that has some `room`.
fn weight_at(piece: Piece, form: Form, bed_cell: BedCell, room: i32) -> i32 {
    let cell = bed_cell.in_field - piece.origin;
    let at = place(piece, form, cell);
    let weight = rim_weight(piece, form, at, underside(piece, form, at).distance, cell, bed_cell.noise);
    return select(0, (weight * room) >> 8u, form.rim != 0 && all(abs(cell) <= piece.reach));
}
