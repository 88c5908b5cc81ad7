// The rule, for one cell at a time. Each function is the twin of the one of the same name in
// `rule.rs` in the core, which explains it.

const CLEAR = 1048576i;
const FAR = 23170i;
const FAINT = 64i;

fn isqrt(x: i32) -> i32 {
    let root = i32(sqrt(f32(x)) + 0.5);
    return root - i32(root * root > x);
}

fn triangle(phase: i32) -> i32 {
    return abs((phase & 8191) - 4096);
}

fn node_sink(form: Form, node: u32) -> i32 {
    let soil = (node >> 16u) & 7u;
    let pairs = select(form.sinks.xy, form.sinks.zw, soil >= 4u);
    let sink = i32((select(pairs.x, pairs.y, (soil & 2u) != 0u) >> (soil % 2u * 16u)) & 0xffffu);
    let give = select(4096, job.soils[soil].give, form.loaded == 1u);
    return min(sink, (i32(node & 0xffffu) * give) >> 12u);
}

fn across_square(start: i32, end: i32, cell: u32) -> i32 {
    return 8 * start + (end - start) * i32(cell % 4u * 2u + 1u);
}

fn between_nodes(corners: vec4<i32>, at: vec2<u32>) -> i32 {
    return across_square(across_square(corners.x, corners.y, at.x), across_square(corners.z, corners.w, at.x), at.y) >> 6u;
}

fn square_soil(node: u32) -> u32 {
    return (node >> 20u) & 7u;
}

struct Place {
    along: i32,
    uv: vec2<i32>,
}

fn place(piece: Piece, form: Form, at: vec2<i32>) -> Place {
    let turned = vec2(at.x * piece.axis.x + at.y * piece.axis.y, at.y * piece.axis.x - at.x * piece.axis.y);
    let uv = (turned + piece.start) >> vec2(form.shift);
    return Place(uv.y, clamp(uv - clamp(uv, -piece.slide, piece.slide), vec2(-FAR), vec2(FAR)));
}

struct Underside {
    distance: i32,
    lift: i32,
}

fn square_length(v: vec2<i32>) -> i32 {
    return v.x * v.x + v.y * v.y;
}

fn outline(form: Form, at: Place) -> i32 {
    let uv = max(abs(at.uv) - form.core, vec2(0));
    let past = uv - form.radii;
    let round = isqrt(square_length((uv * form.scale) >> vec2(14u))) - min(form.radii.x, form.radii.y);
    return max(round, max(past.x, past.y));
}

fn dome(form: Form, at: Place) -> i32 {
    let uv = min((max(abs(at.uv) - form.flat, vec2(0)) * form.curve) >> vec2(8u), vec2(16384));
    return ((16384 - isqrt(max(268435456 - square_length(uv), 0))) * form.height) >> 12u;
}

fn tread(piece: Piece, form: Form, at: Place) -> i32 {
    let across = abs(at.uv.x);
    let along = (at.along - (across >> 1u)) * form.pattern;
    let stagger = select(0, 4096, at.uv.x < 0);
    let groove = clamp(triangle(((piece.phase - along) >> 11u) + stagger) * 2 - 2048, 0, 4096);
    let shoulder = clamp(((min(across, form.core.x + form.radii.x) * form.pattern) >> 10u) - 3000, 0, 4096);
    return (((groove * shoulder) >> 12u) * form.tread) >> 12u;
}

// A texel's distance and lift.
fn texel(index: i32) -> vec2<i32> {
    let bits = atlas[min(u32(index), arrayLength(&atlas) - 1u)];
    return vec2(i32(bits & 0xffffu), i32(bits >> 16u));
}

fn mix_texels(start: vec2<i32>, end: vec2<i32>, t: i32) -> vec2<i32> {
    return start + (((end - start) * (t & 255)) >> vec2(8u));
}

fn sole(form: Form, at: Place) -> Underside {
    let uv = clamp(at.uv, -form.core, form.core);
    let on = ((uv + form.core) * form.scale) >> vec2(14u);
    let width = form.flat.y;
    let index = form.flat.x + (on.y >> 8u) * width + (on.x >> 8u);
    let above = mix_texels(texel(index), texel(index + 1), on.x);
    let below = mix_texels(texel(index + width), texel(index + width + 1), on.x);
    let mixed = mix_texels(above, below, on.y);
    let distance = isqrt(square_length(at.uv - uv)) + (((mixed.x - 32768) * form.curve.x) >> 14u) - form.radii.x;
    return Underside(distance, ((mixed.y >> 2u) * form.height) >> 12u);
}

fn underside(piece: Piece, form: Form, at: Place) -> Underside {
    if form.kind >= SOLID {
        return sole(form, at);
    }
    var lift = 0;
    if form.kind >= ROUND {
        lift = dome(form, at);
    }
    if form.kind == WHEEL {
        lift += tread(piece, form, at);
    }
    return Underside(outline(form, at), lift);
}

fn imprint(form: Form, under: Underside, sink: i32) -> i32 {
    let lift = select(under.lift, (under.lift * sink) >> 14u, form.kind == PICTURE);
    let inside = min((clamp(-under.distance, 0, 4096) * form.wall) >> 8u, 4096);
    let cover = (((inside * inside) >> 12u) * (3 * 4096 - 2 * inside)) >> 12u;
    let open = ((4096 - inside) * (4096 - inside)) >> 12u;
    let lip = (((open * open) >> 12u) * min(sink, form.lip)) >> 12u;
    let depth = sink - lift;
    let level = lip - min(depth, 0) - ((max(depth, 0) * cover) >> 12u);
    let mark = clamp(min(-level * 2, cover >> 3u), 0, 255);
    return select(CLEAR * 256, level * 256 + 255 - mark, inside > 0 && sink > 0);
}

fn brush_depth(piece: Piece, form: Form, at: Place) -> i32 {
    let falloff = u32(form.pattern);
    let inside = min((clamp(-outline(form, at), 0, min(form.radii.x, form.radii.y)) * form.wall) >> 12u, 16384);
    var power = 16384;
    var square = inside;
    var root = inside;
    for (var bit = 0u; bit < 5u; bit++) {
        root = isqrt(root * 16384);
        power = select(power, (power * root) >> 14u, (falloff & (16u >> bit)) != 0u);
        power = select(power, (power * square) >> 14u, (falloff & (32u << bit)) != 0u);
        square = (square * square) >> 14u;
    }
    let depth = (((form.height >> 8u) * power) >> 6u) + (((form.height & 255) * power) >> 14u);
    return select(-1, (depth + piece.phase) >> 8u, inside > 0);
}

fn brushed(cell: u32, depth: i32, sink: i32) -> u32 {
    let before = cell_offset(cell);
    let offset = max(before - depth, min(-sink, before));
    let mark = select(0, clamp(-offset, 0, 255), offset < before);
    return new_cell(offset, cell_packing(cell), max(cell_trail(cell), mark));
}

fn pressed(cell: u32, lowest: i32, depth: i32, give: i32, loose: i32) -> u32 {
    let level = lowest >> 8u;
    let to_floor = i32(u32(max(-level, 0) * 16) / u32(max((depth * give) >> 12u, 1)));
    let packing = (min(to_floor, 16) * (4096 - loose) * 255) >> 16u;
    let lowered = new_cell(level, max(cell_packing(cell), packing), max(cell_trail(cell), 255 - (lowest & 255)));
    return select(cell, lowered, level <= cell_offset(cell));
}

fn rim_weight(piece: Piece, form: Form, at: Place, distance: i32, cell: vec2<i32>) -> i32 {
    let out = min((clamp(distance, 0, 16384) * (form.rim >> 2u)) >> 6u, 4096);
    let rest = ((4096 - out) * (4096 - out)) >> 12u;
    let profile = (((out * rest) >> 12u) * 27) >> 6u;
    let ahead = clamp(128 + ((at.uv.x * piece.ahead.x + at.uv.y * piece.ahead.y) >> 12u), 0, 255);
    let step = form.rim >> (form.shift - 6u);
    let seeds = bitcast<vec3<i32>>(vec3(piece.seed) >> vec3(0u, 8u, 16u));
    let phases = (((cell.x * vec3(9, -5, -14) + cell.y * vec3(4, 12, -11)) * step) >> vec3(1u)) + seeds;
    let waves = triangle(phases.x) + triangle(phases.y) + triangle(phases.z);
    return (profile * ahead * (64 + (waves >> 6u))) >> 16u;
}

fn rim_room(cell: u32, depth: i32) -> i32 {
    return clamp(min(2 * cell_offset(cell) + 256, depth), 0, 256);
}

// Long division, since WGSL has no numbers of 64 bits. `spilled` has its low word first.
fn rim_share(spilled: vec2<u32>, weight: u32) -> u32 {
    const MOST = 0x7fffffu;
    var rest = (spilled.y << 21u) | (spilled.x >> 11u);
    if weight == 0u {
        return 0u;
    } else if spilled.y == 0u && spilled.x < 0x100000u {
        return min((spilled.x << 12u) / weight, MOST);
    } else if spilled.y >= 2048u || rest >= weight {
        return MOST;
    }
    var bits = spilled.x << 21u;
    var share = 0u;
    for (var i = 0; i < 23; i++) {
        let overflows = rest >= 0x80000000u;
        rest = (rest << 1u) | (bits >> 31u);
        bits <<= 1u;
        let fits = overflows || rest >= weight;
        rest -= select(0u, weight, fits);
        share = (share << 1u) | u32(fits);
    }
    return share;
}

fn heaped(heap: u32, weight: i32, share: u32) -> u32 {
    return min(heap + u32(weight) * share, 1u << 28u);
}

fn moved(cell: u32, offset: i32) -> u32 {
    let mark = min((abs(offset) >> 5u) * 8, FAINT);
    return select(new_cell(offset, cell_packing(cell), max(cell_trail(cell), mark)), cell, offset == cell_offset(cell));
}

fn raised(cell: u32, heap: u32, max_rim: i32) -> u32 {
    let offset = cell_offset(cell);
    return moved(cell, min(offset + i32(heap >> 12u), max(max_rim, offset)));
}

fn grain(cell: u32, depth: i32, soil: u32, held: bool) -> u32 {
    return select((cell & 0xffffu) | (u32(depth) >> 3u << 16u) | (soil << 28u) | 0x80000000u, 0u, held || depth == 0);
}

fn grain_soil(bits: u32) -> u32 {
    return (bits >> 28u) & 7u;
}

fn grain_spare(bits: u32) -> i32 {
    return max((cell_offset(bits) >> 3u) + i32((bits >> 16u) & 0xfffu), 0);
}

fn flow(excess: i32, rate: i32, spare: i32) -> i32 {
    return clamp((excess * rate + 2047) >> 11u, 0, spare);
}
