// Brings a tile's pieces into the workgroup's memory, and finds which blocks of 8 x 4 cells each one
// reaches. Each 32 threads take a block, so a thread looks only at the pieces that reach its own.

const BATCH = 64u;

var<workgroup> batch_pieces: array<Piece, BATCH>;
var<workgroup> batch_forms: array<Form, BATCH>;
var<workgroup> batch_shares: array<u32, BATCH>;
// For each block, two words of the pieces that may hold it down and two of those whose rim reaches it.
var<workgroup> batch_masks: array<atomic<u32>, 128>;

struct Masks {
    bodies: vec2<u32>,
    rims: vec2<u32>,
}

fn block_corner(quarter: u32, block: u32) -> vec2<u32> {
    return 16u * vec2(quarter & 1u, quarter >> 1u) + vec2(8u * (block & 1u), 4u * (block >> 1u));
}

// For spilling, a piece that has nothing to lay down reaches nothing.
fn load_member(member: u32, index: u32, spills: bool) {
    var share = 1u;
    if spills {
        let rim = FIRST_RIM + 3u * index;
        share = rim_share(vec2(atomicLoad(&sums[rim]), atomicLoad(&sums[rim + 1u])), atomicLoad(&sums[rim + 2u]));
    }
    batch_shares[member] = share;
    if share > 0u {
        let piece = pieces[job.pieces + index];
        batch_pieces[member] = piece;
        batch_forms[member] = forms[job.forms + piece.form];
    }
}

fn mark_blocks(tile: JobTile, quarter: u32, member: u32) {
    let piece = batch_pieces[member];
    let first = tile.corner - piece.origin + vec2<i32>(block_corner(quarter, 0u));
    if any(first > piece.reach) || any(first + 15 < -piece.reach) {
        return;
    }
    let form = batch_forms[member];
    // How `u` and `v` change with x and with z.
    let across = vec2(piece.axis.x, -piece.axis.y);
    let down = piece.axis.yx;
    let radius = ((7 * abs(across) + 3 * abs(down)) >> vec2(1u)) + 2;
    let centre = piece.start + first.x * across + first.y * down + ((7 * across + 3 * down) >> vec2(1u));
    for (var block = 0u; block < 8u; block++) {
        let at = vec2<i32>(block_corner(0u, block));
        let near = (abs(centre + at.x * across + at.y * down) - radius) >> vec2(form.shift);
        let past = near - piece.slide - form.bounds;
        let word = 32u * quarter + 4u * block + (member >> 5u);
        if max(past.x, past.y) < 0 {
            atomicOr(&batch_masks[word], 1u << (member & 31u));
        }
        if max(past.x, past.y) < form.rim_width && form.rim != 0 {
            atomicOr(&batch_masks[word + 2u], 1u << (member & 31u));
        }
    }
}

// Takes up the batch that starts at `first` in the tile's list.
fn load_batch(tile: JobTile, thread: u32, first: u32, spills: bool) {
    let count = min(tile.count - first, BATCH);
    workgroupBarrier();
    if thread < count {
        load_member(thread, job.words[tile.first + first + thread], spills);
    } else if thread >= 128u {
        atomicStore(&batch_masks[thread - 128u], 0u);
    }
    workgroupBarrier();
    let member = thread >> 2u;
    if member < count && batch_shares[member] > 0u {
        mark_blocks(tile, thread & 3u, member);
    }
    workgroupBarrier();
}

// The pieces of the batch that matter to a thread's block.
fn masks_of(quarter: u32, thread: u32) -> Masks {
    let word = 32u * quarter + 4u * (thread >> 5u);
    return Masks(
        vec2(atomicLoad(&batch_masks[word]), atomicLoad(&batch_masks[word + 1u])),
        vec2(atomicLoad(&batch_masks[word + 2u]), atomicLoad(&batch_masks[word + 3u])),
    );
}

// Removes the first piece from a mask.
fn take_member(mask: ptr<function, vec2<u32>>) -> u32 {
    let bits = *mask;
    let is_low = bits.x != 0u;
    let word = select(bits.y, bits.x, is_low);
    *mask = select(vec2(0u, word & (word - 1u)), vec2(word & (word - 1u), bits.y), is_low);
    return firstTrailingBit(word) + select(32u, 0u, is_low);
}
