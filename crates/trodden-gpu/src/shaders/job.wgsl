// A job as `encode.rs` lays it out. `job.rs` in the core says what each part is, and a test compares
// the sizes of the two.

struct SoilRule {
    give: i32,
    loose: i32,
    max_rim: i32,
    side_talus: i32,
    corner_talus: i32,
    rate: i32,
    padding: vec2<i32>,
}

struct Piece {
    origin: vec2<i32>,
    reach: vec2<i32>,
    axis: vec2<i32>,
    start: vec2<i32>,
    slide: vec2<i32>,
    ahead: vec2<i32>,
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
}

const ROUND = 1u;
const WHEEL = 2u;
const SOLID = 3u;
const PICTURE = 4u;
const BRUSH = 5u;

const TILE_AREA = 1024u;
const LATTICE_AREA = 81u;
const NONE = 0xffffffffu;

struct Part {
    count: u32,
    start: u32,
}

// `Header` in `encode.rs`, then numbers of every kind, starting with the tiles.
struct Job {
    soils: array<SoilRule, 8>,
    weathering: vec4<u32>,
    settling: Part,
    side: u32,
    stale_rims: u32,
    tiles: u32,
    lists: u32,
    pieces: u32,
    forms: u32,
    words: array<u32>,
}

// Sums of 64 bits are two words, the low one first.
const DUG = 0u;
const RAISED = 2u;
const BRUSHED = 4u;

// After those, each piece has what it spilled and the weight of its rim. Jobs take turns at two sides.
fn rim_of(piece: u32, side: u32) -> u32 {
    return 6u + 3u * (2u * piece + side);
}

@group(0) @binding(0) var<storage> job: Job;
@group(0) @binding(1) var<storage> pieces: array<Piece>;
@group(0) @binding(2) var<storage> forms: array<Form>;
@group(0) @binding(3) var<storage> atlas: array<u32>;
// By slot.
@group(0) @binding(4) var<storage, read_write> cells: array<u32>;
@group(0) @binding(5) var<storage, read_write> lattices: array<u32>;
// By a tile's index in the job: each cell's grain.
@group(0) @binding(6) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(7) var<storage, read_write> sums: array<atomic<u32>>;

struct JobTile {
    slot: u32,
    corner: vec2<i32>,
    first: u32,
    count: u32,
    // The weather that its cells have had.
    weathering: vec4<u32>,
    // Unless none, the words that replace the slot: where its cells are (none if blank), then its lattice.
    upload: u32,
}

fn job_tile(index: u32) -> JobTile {
    let at = 9u * index;
    return JobTile(
        job.words[at],
        bitcast<vec2<i32>>(vec2(job.words[at + 1u], job.words[at + 2u])),
        job.lists + job.words[at + 3u],
        job.words[at + 4u],
        vec4(job.words[at + 5u], job.words[at + 6u], job.words[at + 7u], 0u),
        job.words[at + 8u],
    );
}

struct Group {
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) count: vec3<u32>,
}

// Which tile of a dispatch a workgroup takes. The last few may lie past the end.
fn tile_index(group: Group) -> u32 {
    return group.id.z * group.count.y + group.id.y;
}

fn add_wide(sum: u32, more: u32) {
    if more > 0u && atomicAdd(&sums[sum], more) > ~more {
        atomicAdd(&sums[sum + 1u], 1u);
    }
}
