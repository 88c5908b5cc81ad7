// The shape of a piece over a cell: the twin of `rule/underside.rs` in the core.

const FAR = 23170i;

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
    let bits = tables[NOISE_LENGTH + u32(index)];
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

