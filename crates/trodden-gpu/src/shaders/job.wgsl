// A job as `encode.rs` lays it out. `job.rs` in the core says what each part is, and a test compares
// the sizes of the two.

struct SoilRule {
    give: i32,
    loose: i32,
    max_rim: i32,
    rate: i32,
    talus: vec2<i32>,
    loose_talus: vec2<i32>,
    loosening: i32,
    refill: i32,
    crest: i32,
    crest_noise: u32,
    topple: i32,
    stump: i32,
    rounding: i32,
    boost: i32,
}

struct Piece {
    origin: vec2<i32>,
    reach: vec2<i32>,
    axis: vec2<i32>,
    start: vec2<i32>,
    slide: vec2<i32>,
    ahead: vec2<i32>,
    across: vec2<i32>,
    aside: i32,
    swath: i32,
    key: u32,
    seed: u32,
    phase: i32,
    form: u32,
}

struct Form {
    core: vec2<i32>,
    radii: vec2<i32>,
    scale: vec2<i32>,
    flat: vec2<i32>,
    curve: vec2<i32>,
    bounds: vec2<i32>,
    sinks: vec4<u32>,
    kind: u32,
    loaded: u32,
    shift: u32,
    wall: i32,
    rim: i32,
    rim_width: i32,
    height: i32,
    pattern: i32,
    tread: i32,
    lip: i32,
    halo: i32,
    ticks: u32,
    volume: vec2<u32>,
    rule: u32,
    action: u32,
    sinkage: i32,
    limit: i32,
    tear: i32,
    wall_noise: u32,
    rim_noise: u32,
    debris: i32,
    scree: i32,
    dig: i32,
    thrown: i32,
    inset: i32,
    rise: i32,
    gain: i32,
    clods: i32,
    least_side: i32,
    rounding: i32,
    conserves: u32,
    shakes: u32,
}

const ROUND = 1u;
const WHEEL = 2u;
const SOLID = 3u;
const PICTURE = 4u;
const BRUSH = 5u;

const PRESS = 0u;
const TAKE = 2u;
const POUR = 3u;

const FOLDS = 16u;
const NOISE_LENGTH = 102400u;

const TILE_AREA = 1024u;
const LATTICE_AREA = 81u;
// A slot's lattice, its surplus, and the weather that its cells have had.
const WEATHERING = 83u;
const BED_WORDS = 91u;
const NONE = 0xffffffffu;

struct Part {
    count: u32,
    start: u32,
}

// `Header` in `encode.rs`, then numbers of every kind.
struct Job {
    soils: array<SoilRule, 8>,
    weathering: Weathering,
    settling: Part,
    toppling: Part,
    scoops: Part,
    first_receipt: u32,
    // A byte for each. All are 0 if the job has no round.
    exchanges: u32,
    turn: u32,
    side: u32,
    stale_rims: u32,
    tiles: Part,
    lists: u32,
    pieces: u32,
    forms: u32,
    words: array<u32>,
}

// Sums of 64 bits are two words, the low one first.
const DUG = 0u;
const RAISED = 2u;
const BRUSHED = 4u;
const ADDED = 6u;
const TAKEN = 8u;
// Then comes a ring of what the latest scoops took.
const RECEIPTS = 10u;
const RECEIPT_COUNT = 1024u;

// After those, each piece has the parts of a `Rim`. Jobs take turns at two sides.
const SPILLED = 0u;
const WEIGHT = 2u;
const HOME = 3u;
const LAID = 4u;
const RIM_WORDS = 6u;

fn rim_of(piece: u32, side: u32) -> u32 {
    return RECEIPTS + 2u * RECEIPT_COUNT + RIM_WORDS * (2u * piece + side);
}

@group(0) @binding(0) var<storage> job: Job;
@group(0) @binding(1) var<storage> pieces: array<Piece>;
@group(0) @binding(2) var<storage> forms: array<Form>;
// The noise, and then the atlas.
@group(0) @binding(3) var<storage> tables: array<u32>;
// By slot.
@group(0) @binding(4) var<storage, read_write> cells: array<u32>;
@group(0) @binding(5) var<storage, read_write> beds: array<atomic<u32>>;
// By a tile's index in the job, what each kernel leaves of a cell for the next: the cell once it has
// toppled, then the rims on it, then its flow cell.
@group(0) @binding(6) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(7) var<storage, read_write> sums: array<atomic<u32>>;

struct JobTile {
    slot: u32,
    corner: vec2<i32>,
    first: u32,
    count: u32,
    // Where its `Exposures` are.
    exposures: u32,
    // Unless none, the words that replace the slot: where its cells are (none if blank), then its bed.
    upload: u32,
    tilt: vec2<i32>,
    // Where its noise starts.
    noise: u32,
    conserves: bool,
    stays_awake: bool,
    topples: bool,
}

fn job_tile(index: u32) -> JobTile {
    let at = job.tiles.start + 14u * index;
    let flags = job.words[at + 7u];
    return JobTile(
        job.words[at],
        bitcast<vec2<i32>>(vec2(job.words[at + 1u], job.words[at + 2u])),
        job.lists + job.words[at + 3u],
        job.words[at + 4u],
        at + 8u,
        job.words[index],
        bitcast<vec2<i32>>(vec2(job.words[at + 5u]) << vec2(16u, 0u)) >> vec2(16u),
        job.words[at + 6u],
        (flags & 1u) != 0u,
        (flags & 2u) != 0u,
        (flags & 4u) != 0u,
    );
}

fn rank(tile: JobTile, piece: Piece) -> u32 {
    let place = vec2<u32>(tile.corner - piece.origin + 32768);
    return (place.y << 16u) | place.x;
}

// A cell as it was before this job.
fn stored_cell(tile: JobTile, cell: u32) -> u32 {
    if tile.upload == NONE {
        return cells[tile.slot * TILE_AREA + cell];
    } else if job.words[tile.upload] == NONE {
        return 0u;
    }
    return job.words[job.words[tile.upload] + cell];
}

// The same for a word of its bed.
fn stored_bed(tile: JobTile, word: u32) -> u32 {
    if tile.upload == NONE {
        return atomicLoad(&beds[tile.slot * BED_WORDS + word]);
    }
    return job.words[tile.upload + 1u + word];
}

fn stored_counters(tile: JobTile, first: u32) -> vec4<u32> {
    return vec4(stored_bed(tile, first), stored_bed(tile, first + 1u), stored_bed(tile, first + 2u), 0u);
}

// The wear that a tile's block of 4 x 4 cells has yet to have.
fn wear_of(tile: JobTile, block: u32) -> vec3<i32> {
    let then = Weathering(stored_counters(tile, WEATHERING), stored_counters(tile, WEATHERING + 4u));
    let at = tile.exposures + block / 32u;
    let words = vec3(job.words[at], job.words[at + 2u], job.words[at + 4u]);
    return wear((words >> vec3(block % 32u)) & vec3(1u), then, job.weathering);
}

// The index of the tile that a cell of the 3 x 3 tiles in a list lies in, or none.
fn tile_around(list: Part, index: u32, at: vec2<u32>) -> u32 {
    return job.words[list.start + 9u * index + at.y / 32u * 3u + at.x / 32u];
}

struct Group {
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) count: vec3<u32>,
}

// Which tile of a dispatch a workgroup takes. The last few may lie past the end.
fn tile_index(group: Group) -> u32 {
    return group.id.z * group.count.y + group.id.y;
}

fn load_wide(sum: u32) -> vec2<u32> {
    return vec2(atomicLoad(&sums[sum]), atomicLoad(&sums[sum + 1u]));
}

fn widened(number: i32) -> vec2<u32> {
    return bitcast<vec2<u32>>(vec2(number, number >> 31u));
}

fn wide_sum(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return a + b + vec2(0u, u32(a.x > ~b.x));
}

fn wide_difference(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return a - b - vec2(0u, u32(a.x < b.x));
}

fn add_wide(sum: u32, more: vec2<u32>) {
    var high = more.y;
    if more.x > 0u {
        high += u32(atomicAdd(&sums[sum], more.x) > ~more.x);
    }
    if high > 0u {
        atomicAdd(&sums[sum + 1u], high);
    }
}

fn add_surplus(tile: JobTile, more: vec2<u32>) {
    let surplus = tile.slot * BED_WORDS + LATTICE_AREA;
    atomicAdd(&beds[surplus + 1u], more.y + u32(atomicAdd(&beds[surplus], more.x) > ~more.x));
}
