// Brings a tile's bed and pieces into the workgroup's memory, and finds which blocks of 8 x 4 cells
// each piece reaches. So a thread looks only at the pieces that reach its cell's block.

const BATCH = 32u;

struct Member {
    piece: Piece,
    form: Form,
}

// Sums are split this many ways, so that threads seldom add to the same word at once.
const WAYS = 256u / BATCH;

// What each member has displaced, or has laid down.
var<workgroup> batch_volumes: array<atomic<u32>, 256>;
var<workgroup> lattice: array<u32, LATTICE_AREA>;
var<workgroup> members: array<Member, BATCH>;
var<workgroup> shares: array<u32, BATCH>;
// For each block, a bit for each member that may hold it down, and for each whose rim reaches it.
var<workgroup> bodies: array<atomic<u32>, 32>;
var<workgroup> rims: array<atomic<u32>, 32>;
// The cells that a rim can land on. In a crowd they are few, and a list keeps the threads busy.
var<workgroup> open_cells: array<u32, TILE_AREA>;
var<workgroup> open_count: atomic<u32>;

// A cell and the bed under it.
struct BedCell {
    in_tile: vec2<u32>,
    in_field: vec2<i32>,
    nodes: vec4<u32>,
    depth: i32,
    soil: u32,
    noise: u32,
}

fn bed_cell_of(tile: JobTile, cell: u32) -> BedCell {
    let at = vec2(cell % 32u, cell / 32u);
    let first = at.y / 4u * 9u + at.x / 4u;
    let nodes = vec4(lattice[first], lattice[first + 1u], lattice[first + 9u], lattice[first + 10u]);
    let depth = between_nodes(vec4<i32>(nodes & vec4(0xffffu)), at);
    return BedCell(at, tile.corner + vec2<i32>(at), nodes, depth, square_soil(nodes.x), tables[tile.noise + cell]);
}

// A thread's cell in a quarter of the tile. Each 32 threads take one block.
fn cell_of(quarter: u32, thread: u32) -> u32 {
    let block = 8u * quarter + thread / 32u;
    return (block / 4u * 4u + thread / 8u % 4u) * 32u + block % 4u * 8u + thread % 8u;
}

fn block_of(cell: u32) -> u32 {
    return cell / 128u * 4u + cell / 8u % 4u;
}

// For spilling, a piece that has nothing to lay down reaches nothing.
fn load_member(member: u32, index: u32, spills: bool) {
    var share = 1u;
    if spills {
        let rim = rim_of(index, job.side);
        share = rim_share(load_wide(rim + SPILLED), atomicLoad(&sums[rim + WEIGHT]));
    }
    shares[member] = share;
    let piece = pieces[job.pieces + index];
    members[member] = Member(piece, forms[job.forms + piece.form]);
}

// A band is a row of four blocks.
fn mark_blocks(tile: JobTile, band: u32, member: u32) {
    let piece = members[member].piece;
    let first = tile.corner - piece.origin + vec2(0, 4 * i32(band));
    if first.y > piece.reach.y || first.y + 3 < -piece.reach.y {
        return;
    }
    let form = members[member].form;
    // How `u` and `v` change with x and with z.
    let across = vec2(piece.axis.x, -piece.axis.y);
    let down = piece.axis.yx;
    let radius = ((7 * abs(across) + 3 * abs(down)) >> vec2(1u)) + 2;
    let centre = piece.start + first.x * across + first.y * down + ((7 * across + 3 * down) >> vec2(1u));
    for (var block = 0; block < 4; block++) {
        let near = (abs(centre + 8 * block * across) - radius) >> vec2(form.shift);
        let past = near - piece.slide - form.bounds;
        let x = first.x + 8 * block;
        let is_reached = x <= piece.reach.x && x + 7 >= -piece.reach.x;
        if is_reached && max(past.x, past.y) < 0 {
            atomicOr(&bodies[4u * band + u32(block)], 1u << member);
        }
        if is_reached && max(past.x, past.y) < form.rim_width && form.rim != 0 {
            atomicOr(&rims[4u * band + u32(block)], 1u << member);
        }
    }
}

// Takes up the batch that starts at `first` in the tile's list. No thread may still use the last one.
fn load_batch(tile: JobTile, thread: u32, first: u32, spills: bool) {
    let count = min(tile.count - first, BATCH);
    if thread < count {
        load_member(thread, job.words[tile.first + first + thread], spills);
    } else if thread >= 224u {
        atomicStore(&bodies[thread - 224u], 0u);
        atomicStore(&rims[thread - 224u], 0u);
    }
    workgroupBarrier();
    let member = thread / 8u;
    if member < count && shares[member] > 0u {
        mark_blocks(tile, thread % 8u, member);
    }
    workgroupBarrier();
}

// Most tiles have one batch, which stays loaded.
fn turn_to_batch(tile: JobTile, thread: u32, first: u32, spills: bool) {
    if tile.count > BATCH {
        workgroupBarrier();
        load_batch(tile, thread, first, spills);
    }
}

// How much of a member's rim lands on a cell that has some `room`.
fn weight_at(member: u32, in_field: vec2<i32>, room: i32, noise: u32) -> i32 {
    let piece = members[member].piece;
    let form = members[member].form;
    let cell = in_field - piece.origin;
    let at = place(piece, form, cell);
    let weight = rim_weight(piece, form, at, underside(piece, form, at).distance, cell, noise);
    return select(0, (weight * room) >> 8u, all(abs(cell) <= piece.reach));
}
