// The rule, for one cell at a time. Each function is the twin of the one of the same name in `rule`
// in the core, which explains it.

const CLEAR = 1048576i;
const CEILING = 32767i;
const FAINT = 64i;
const LOOSE = 63i;
const BEARING = 64i;
const STEP_BITS = 6u;
const FLATTENED = 1311i;

fn isqrt(x: i32) -> i32 {
    let root = i32(sqrt(f32(x)) + 0.5);
    return root - i32(root * root > x);
}

fn triangle(phase: i32) -> i32 {
    return abs((phase & 8191) - 4096);
}

fn soil_sink(form: Form, soil: u32) -> i32 {
    let pairs = select(form.sinks.xy, form.sinks.zw, soil >= 4u);
    return i32((select(pairs.x, pairs.y, (soil & 2u) != 0u) >> (soil % 2u * 16u)) & 0xffffu);
}

fn node_sink(form: Form, node: u32) -> i32 {
    let soil = (node >> 16u) & 7u;
    let give = select(4096, job.soils[soil].give, form.loaded == 1u);
    return min(soil_sink(form, soil), (i32(node & 0xffffu) * give) >> 12u);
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

fn channel(noise: u32, shift: u32) -> i32 {
    return i32((noise >> shift) & 255u);
}

struct Target {
    cell: u32,
    noise: u32,
    sink: i32,
    floor: i32,
}

fn steps(offset: i32) -> i32 {
    return (offset + 32) >> STEP_BITS;
}

fn unloaded(cell: u32) -> i32 {
    return select((steps(cell_offset(cell)) + max(cell_packing(cell) - FAINT, 0)) * 64, 0, cell_trail(cell) > FAINT);
}

fn base(surface: i32, sink: i32) -> i32 {
    let slack = select(sink, min(sink, FLATTENED), surface > 0) + 64;
    return sign(surface) * clamp(2 * (abs(surface) - slack), 0, abs(surface));
}

fn dither(piece: Piece, noise: u32) -> i32 {
    return bitcast<i32>(((noise >> 24u) << 7u) + piece.seed);
}

fn imprint(piece: Piece, form: Form, under: Underside, on: Target) -> i32 {
    let up = 4096 - min((clamp(-under.distance, 0, 4096) * form.wall) >> 8u, 4096);
    let steepness = 256 + ((channel(on.noise, form.wall_noise) * form.tear) >> 8u);
    let inside = 4096 - min((up * steepness) >> 8u, 4096);
    if inside == 0 || on.sink == 0 {
        return CLEAR * 256;
    }
    var start = 0;
    if form.sinkage > 0 && on.cell != 0u {
        start = base(unloaded(on.cell), on.sink);
    }
    let sink = min(select(min(form.sinkage, on.floor + start), on.sink, start == 0), form.limit + start);
    let sunk = max(sink, 0);
    let lift = select(under.lift, (under.lift * sunk) >> 14u, form.kind == PICTURE);
    let cover = (((inside * inside) >> 12u) * (3 * 4096 - 2 * inside)) >> 12u;
    let open = ((4096 - inside) * (4096 - inside)) >> 12u;
    let lip = (((open * open) >> 12u) * min(sunk, form.lip)) >> 12u;
    let depth = sink - lift;
    let hollow = (max(depth, 0) * cover) >> 12u;
    var level = start + lip - min(depth, 0) - hollow;
    if form.debris > 0 {
        let near = min((clamp(under.distance + form.scree, 0, 4096) * form.wall) >> 7u, 4096);
        let debris = (((channel(on.noise, form.rim_noise) * form.debris) >> 4u) * near) >> 12u;
        level += (hollow * debris) >> 12u;
    }
    level = max(level & ~(form.rounding >> 12u), start - sink);
    if form.dig > 0 && hollow > 0 {
        let dug = (hollow * form.dig + (dither(piece, on.noise) & 4095)) >> 12u;
        level = min(level, max(min(level, cell_offset(on.cell)) - dug, -on.floor));
    }
    var mark = clamp(min(-level * 2, cover >> 3u), 0, 255);
    if form.rule != 1u {
        let loosens = form.action != PRESS || (form.loaded == 0u && level > 0);
        mark = select(select(clamp(-level * 2, FAINT + 1, 255), LOOSE, loosens), BEARING, start != 0);
    }
    return level * 256 + 255 - mark;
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

fn packed_floor(depth: i32, soil: SoilRule) -> i32 {
    return (depth * soil.give) >> 12u;
}

fn pressed(cell: u32, lowest: i32, depth: i32, soil: SoilRule) -> u32 {
    let level = lowest >> 8u;
    let mark = 255 - (lowest & 255);
    if level > cell_offset(cell) {
        return cell;
    } else if soil.loosening > 0 && mark <= FAINT {
        let sunk = (unloaded(cell) >> STEP_BITS) - steps(level);
        return new_cell(level, select(0, min(FAINT + sunk, 255), mark == BEARING), FAINT);
    }
    let to_floor = min(i32(u32(max(-level, 0) * 16) / u32(max(packed_floor(depth, soil), 1))), 16);
    let packing = select(cell_packing(cell), 0, soil.loosening > 0 && cell_trail(cell) <= FAINT);
    return new_cell(level, max(packing, (to_floor * (4096 - soil.loose) * 255) >> 16u), max(cell_trail(cell), mark));
}

fn waves(piece: Piece, form: Form, cell: vec2<i32>) -> i32 {
    let step = form.rim >> (form.shift - 6u);
    let seeds = bitcast<vec3<i32>>(vec3(piece.seed) >> vec3(0u, 8u, 16u));
    let phases = (((cell.x * vec3(9, -5, -14) + cell.y * vec3(4, 12, -11)) * step) >> vec3(1u)) + seeds;
    return 64 + ((triangle(phases.x) + triangle(phases.y) + triangle(phases.z)) >> 6u);
}

fn rim_weight(piece: Piece, form: Form, at: Place, distance: i32, cell: vec2<i32>, noise: u32) -> i32 {
    let out = min((clamp(distance + form.inset, 0, 16384) * (form.rim >> 2u)) >> 6u, 4096);
    var clods = 256 - (((255 - channel(noise, form.rim_noise)) * form.clods) >> 8u);
    if form.rule == 1u {
        clods = waves(piece, form, cell);
    }
    if form.action == POUR {
        return ((4096 - out) * clods * 255) >> 20u;
    }
    let rest = ((4096 - out) * (4096 - out)) >> 12u;
    let profile = (((min(out * form.rise, 4096) * rest) >> 12u) * form.gain) >> 6u;
    let ahead = clamp(128 + ((at.uv.x * piece.ahead.x + at.uv.y * piece.ahead.y) >> 12u), 0, 255);
    let aside = abs(((at.uv.x * piece.across.x + at.uv.y * piece.across.y) >> 10u) - piece.aside);
    let side = clamp(piece.swath + select(aside, -aside, piece.swath > 0), form.least_side, 256);
    return (((profile * ahead * clods) >> 16u) * side) >> 8u;
}

fn rim_room(cell: u32, depth: i32, soil: SoilRule, conserves: bool) -> i32 {
    return min(clamp(2 * cell_offset(cell) + 256, select(soil.refill, 256, conserves), 256), depth);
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

fn laid(piece: Piece, form: Form, weight: i32, share: u32, noise: u32) -> u32 {
    return (u32(weight) * share + u32(dither(piece, noise) & form.rounding)) & ~u32(form.rounding);
}

fn heaped(heap: u32, more: u32) -> u32 {
    return min(heap + more, 1u << 28u);
}

fn moved(cell: u32, offset: i32) -> u32 {
    let loosened = abs(offset - cell_offset(cell)) * job.soils[0].loosening;
    let mark = min(max((abs(offset) >> 5u) * 8, cell_trail(cell)), FAINT);
    let after = new_cell(offset, max(cell_packing(cell) - loosened, 0), max(cell_trail(cell) - loosened, mark));
    return select(after, cell, offset == cell_offset(cell));
}

fn raised(cell: u32, heap: u32, soil: SoilRule, noise: u32, conserves: bool) -> u32 {
    let offset = cell_offset(cell);
    let dip = ((255 - channel(noise, soil.crest_noise)) * soil.crest) >> 8u;
    return moved(cell, min(offset + i32(heap >> 12u), max(select((soil.max_rim - dip) & ~soil.rounding, CEILING, conserves), offset)));
}

fn shifted(offset: i32, change: i32, depth: i32) -> i32 {
    return select(clamp(offset + change, min(offset, -depth), CEILING), offset, depth == 0);
}

fn flow_cell(cell: u32, depth: i32, soil: u32, held: bool) -> u32 {
    return select((cell & 0xffffu) | ((u32(depth) >> 3u) << 16u) | (soil << 28u) | 0x80000000u, 0u, held || depth == 0);
}

fn flow_cell_soil(bits: u32) -> u32 {
    return (bits >> 28u) & 7u;
}

fn flow_cell_spare(bits: u32) -> i32 {
    return max((cell_offset(bits) >> 3u) + i32((bits >> 16u) & 0xfffu), 0);
}

// For the two steps along an axis.
fn talus(soil: SoilRule, at_corners: bool, below: vec2<i32>, fall: vec2<i32>) -> vec2<i32> {
    let firm = select(soil.talus.x, soil.talus.y, at_corners);
    let loose = select(soil.loose_talus.x, soil.loose_talus.y, at_corners);
    return clamp(loose - fall, vec2(0), vec2(0xffff)) + clamp(-below, vec2(0), vec2(firm - loose));
}

fn flow(excess: vec2<i32>, soil: SoilRule, spare: i32) -> vec2<i32> {
    let wanted = max((excess * soil.rate + 2047) >> vec2(11u), vec2(0)) * soil.boost;
    return min((wanted + soil.rounding) & vec2(~soil.rounding), vec2(spare * soil.boost));
}

fn toppled(cell: u32, opened: i32, depth: i32, soil: SoilRule, noise: u32) -> u32 {
    let stump = (soil.stump * (64 + channel(noise, FOLDS))) >> 8u;
    let offset = cell_offset(cell);
    let thin = offset - max(opened, -packed_floor(depth, soil)) - stump - clamp(opened + soil.max_rim, 0, soil.max_rim);
    let after = offset - (((select(0, max(thin, 0), depth > 0) * soil.topple) >> 12u) & ~soil.rounding);
    if cell_packing(cell) > FAINT && cell_trail(cell) <= FAINT {
        return new_cell(after, min(cell_packing(cell) + steps(offset) - steps(after), 255), cell_trail(cell));
    }
    return moved(cell, after);
}
