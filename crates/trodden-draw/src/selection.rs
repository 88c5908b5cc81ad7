//! Chooses a terrain's patches: a quadtree that is split by distance, error on the screen and tracks.
//!
//! Each patch has a continuous level of detail, which reaches its parent's level just as the parent
//! takes its place, so nothing pops. A border takes the coarser level of the two patches that meet
//! there, so nothing cracks.

use glam::{DVec2, DVec3, IVec2};

use crate::detail::{Detail, MAX_PATCHES, PLAIN_RATIO, distance_to_square, plain_range};
use crate::layout::Slots;
use crate::square::Square;
use crate::squares::{QUADS, SquareData, Squares};

/// The share of the way from its own range to its parent's over which a patch does not morph.
const STEADY: f64 = 0.3;

#[derive(Default)]
struct Node {
    /// Metres past `near` within which it should be split. None until that is worked out.
    range: Option<f64>,
    has_tracks: bool,
    state: State,
}

#[derive(Default)]
enum State {
    /// New, or past the terrain.
    #[default]
    Unused,
    Patch {
        slot: usize,
        lod: f32,
    },
    Split(Box<[Node; 4]>),
}

/// The four quadrants of a terrain.
#[derive(Default)]
pub(crate) struct Selection([Node; 4]);

/// What a [`Selection`] is made for.
pub(crate) struct View<'a> {
    pub eyes: &'a [DVec3],
    pub focal_length: f64,
    pub detail: Detail,
    /// Whether there may be tracks between two corners.
    pub has_tracks: &'a dyn Fn(DVec2, DVec2) -> bool,
}

/// A rectangle in which the tracks, the heights or the settings have changed.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub corners: [DVec2; 2],
    pub only_adds_tracks: bool,
}

impl Selection {
    /// Splits and merges nodes, and writes every patch to its slot. Since the last update, nothing but
    /// the eyes has changed outside the rectangles that are `changed`.
    pub fn update(
        &mut self,
        squares: &Squares,
        view: &View,
        changed: Vec<Change>,
        slots: &mut Slots<Square>,
    ) {
        let mut pass = Pass {
            squares,
            view,
            changed,
            slots,
        };
        for (node, square) in self.0.iter_mut().zip(squares.roots()) {
            pass.refine(node, square, f64::MAX, 0);
        }
        stitch(&self.0, squares.roots(), [None; 4], slots);
    }
}

struct Pass<'a> {
    squares: &'a Squares,
    view: &'a View<'a>,
    /// A stack: each node adds those of its parent's that it overlaps.
    changed: Vec<Change>,
    slots: &'a mut Slots<Square>,
}

impl Pass<'_> {
    fn refine(
        &mut self,
        node: &mut Node,
        square: Square,
        parent_range: f64,
        parents_changes: usize,
    ) {
        if matches!(node.state, State::Unused) && !self.squares.contains(square) {
            return;
        }
        let (view, spacing) = (self.view, self.squares.spacing(square.level));
        let [min, max] = self.squares.extent(square);
        // Filtering spreads a track by about two vertices.
        let (low, high) = (min - 2.0 * spacing, max + 2.0 * spacing);
        let own_changes = self.changed.len();
        for index in parents_changes..own_changes {
            let change = self.changed[index];
            if change.corners[0].cmple(high).all() && change.corners[1].cmpge(low).all() {
                self.changed.push(change);
                node.range
                    .take_if(|_| !(change.only_adds_tracks && node.has_tracks));
            }
        }
        let range = node.range.get_or_insert_with(|| {
            node.has_tracks = (view.has_tracks)(low, high);
            let plain = plain_range(spacing, self.squares.error(square), view.focal_length);
            // A vertex to a cell carries all that there is of a track.
            match node.has_tracks && square.level > 1 {
                true => plain.max(view.detail.tracked_range(spacing)),
                false => plain,
            }
        });
        // Leaves room to morph in.
        let range = range.min(parent_range - PLAIN_RATIO * spacing);
        let distance = distance_to_square(view.eyes, min, max) - view.detail.near;
        self.set_split(
            &mut node.state,
            square,
            distance < range && spacing / 2.0 >= view.detail.finest,
        );
        match &mut node.state {
            State::Unused => {}
            State::Patch { lod, .. } => {
                let way = (distance - range) / (parent_range - range);
                let morph = ((way - STEADY) / (1.0 - STEADY)).clamp(0.0, 1.0);
                *lod = (f64::from(square.level) + morph) as f32;
            }
            State::Split(children) => {
                for (child, square) in children.iter_mut().zip(square.children()) {
                    self.refine(child, square, range, own_changes);
                }
            }
        }
        self.changed.truncate(own_changes);
    }

    fn set_split(&mut self, state: &mut State, square: Square, is_split: bool) {
        // Each level above may have three more patches to add.
        let has_room = self.slots.len() + 100 < MAX_PATCHES;
        match (&*state, is_split, has_room) {
            (State::Split(_), true, _)
            | (State::Patch { .. }, false, _)
            | (State::Patch { .. }, _, false) => {}
            (_, true, true) => self.release(std::mem::replace(state, State::Split(Box::default()))),
            _ => {
                self.release(std::mem::take(state));
                let slot = self.slots.insert(square);
                *state = State::Patch { slot, lod: 0.0 };
            }
        }
    }

    fn release(&mut self, state: State) {
        match state {
            State::Unused => {}
            State::Patch { slot, .. } => self.slots.remove(slot),
            State::Split(children) => children
                .into_iter()
                .for_each(|child| self.release(child.state)),
        }
    }
}

/// Writes the patches in four siblings. `around` them at -x, +x, -z and +z are nodes of their parent's
/// size, or larger patches.
fn stitch(
    nodes: &[Node; 4],
    squares: [Square; 4],
    around: [Option<&Node>; 4],
    slots: &mut Slots<Square>,
) {
    for (index, (node, square)) in nodes.iter().zip(squares).enumerate() {
        let inner = [&nodes[index ^ 1], &nodes[index ^ 2]];
        let outer = |side: usize| match around[side].map(|outer| &outer.state) {
            Some(State::Split(children)) => Some(&children[index ^ (1 << (side / 2))]),
            _ => around[side],
        };
        let [x, z] = [0, 1].map(|axis| match index >> axis & 1 {
            0 => [outer(2 * axis), Some(inner[axis])],
            _ => [Some(inner[axis]), outer(2 * axis + 1)],
        });
        let beside = [x[0], x[1], z[0], z[1]];
        match node.state {
            State::Unused => {}
            State::Split(ref children) => stitch(children, square.children(), beside, slots),
            State::Patch { slot, lod } => {
                let border = |other: Option<&Node>| match other.map(|other| &other.state) {
                    Some(&State::Patch { lod: other, .. }) => lod.max(other),
                    _ => lod,
                };
                let data = SquareData {
                    origin: square.index * IVec2::splat(QUADS << square.level),
                    level_and_tracks: square.level << 1 | u32::from(node.has_tracks),
                    lod,
                    border_lods: beside.map(border).into(),
                };
                slots.write(slot, &data);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3Swizzles;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rustc_hash::FxHashMap;
    use trodden::{Grid, Heightfield};

    use super::*;

    const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

    type Patches = FxHashMap<Square, SquareData>;

    /// 100 x 77 m: level where x < 0, and rough elsewhere.
    fn half_rough() -> Squares {
        let height = |i: u32| match i % 101 > 52 {
            true => (i.wrapping_mul(i).wrapping_mul(2_654_435_761) >> 28) as f32 * 0.2,
            false => 0.0,
        };
        let heights = Grid::new(101, 78, (0..101 * 78).map(height).collect()).unwrap();
        Squares::new(
            &Heightfield::new(heights, DVec2::new(100.0, 77.0)).unwrap(),
            0.02,
        )
    }

    fn detail(near: f64, far: f64) -> Detail {
        Detail {
            near,
            far,
            finest: 0.01,
        }
    }

    /// The patches after some frames, each with an eye and the place of the only track.
    fn follow(squares: &Squares, detail: Detail, frames: &[(DVec3, DVec2)]) -> Patches {
        let (mut selection, mut slots) = (Selection::default(), Slots::default());
        let mut last_track = None;
        for &(eye, track) in frames {
            let before = last_track.replace(track).filter(|&before| before != track);
            let holds = |at: DVec2, min, max| at.clamp(min, max) == at;
            let view = View {
                eyes: &[eye],
                focal_length: 1300.0,
                detail,
                has_tracks: &|min, max| holds(track, min, max),
            };
            let changed = before
                .into_iter()
                .flat_map(|before| [(before, false), (track, true)]);
            selection.update(
                squares,
                &view,
                changed
                    .map(|(at, only_adds_tracks)| Change {
                        corners: [at; 2],
                        only_adds_tracks,
                    })
                    .collect(),
                &mut slots,
            );
        }
        let data: Vec<SquareData> = bytemuck::pod_collect_to_vec(slots.bytes());
        slots
            .iter()
            .map(|(slot, square)| (square, data[slot]))
            .collect()
    }

    /// The patch of a square's size or larger that covers it.
    fn covering(patches: &Patches, square: Square) -> Option<&SquareData> {
        (0..20).find_map(|up| patches.get(&square.above(up)))
    }

    fn patch_at(patches: &Patches, at: DVec2) -> &SquareData {
        covering(patches, Square::of((at / 0.16).floor().as_ivec2())).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::with_cases(24) })]

        #[test]
        fn patches_cover_the_terrain_once_and_agree_on_every_border_wherever_the_eye_has_been(
            eye in [-70.0..70.0, 0.0..9.0, -70.0..70.0],
            track in [-9.0..9.0, -9.0..9.0],
            steps in prop::collection::vec(([-1.0..1.0, -1.0..1.0, -1.0..1.0], -3..2, prop::bool::weighted(0.2)), 0..20),
            near in 0.0..3.0,
            far in 3.0..60.0,
        ) {
            let (squares, detail) = (half_rough(), detail(near, far));
            let mut frames = vec![(DVec3::from(eye), DVec3::from(eye).xz() + DVec2::from(track))];
            for (step, power, track_moves) in steps {
                let (eye, track) = frames[frames.len() - 1];
                let step = DVec3::from(step) * 4f64.powi(power);
                frames.push((eye + step, if track_moves { track - step.zx() } else { track }));
            }
            let patches = follow(&squares, detail, &frames);
            prop_assert!(patches == follow(&squares, detail, &frames[frames.len() - 1..]));

            let sides = patches.keys().map(|&square| squares.bounds(square));
            let area: f64 = sides.map(|[min, max]| (max - min).xz().as_dvec2().element_product()).sum();
            prop_assert!((area - 7700.0).abs() < 0.01);

            for (square, data) in &patches {
                for (side, step) in SIDES.into_iter().enumerate() {
                    let beside = Square { index: square.index + step, ..*square };
                    if let Some(other) = covering(&patches, beside).filter(|_| squares.contains(beside)) {
                        prop_assert_eq!(data.border_lods[side], other.border_lods[side ^ 1]);
                        // Further apart, a corner would be no vertex of the larger patch.
                        prop_assert!(other.level_and_tracks / 2 <= square.level + 3);
                    }
                }
            }
        }

        /// The narrowest morph, of the finest patches, takes 14 cm.
        #[test]
        fn the_level_of_detail_at_a_point_changes_smoothly(
            start in [-9.0..9.0, 0.0..3.0, -9.0..9.0],
            points in prop::collection::vec([-12.0..12.0, -12.0..12.0], 200),
        ) {
            let squares = half_rough();
            let at = |step: u32| {
                let eye = DVec3::from(start) + DVec3::X * 0.01 * f64::from(step);
                follow(&squares, detail(1.0, 25.0), &[(eye, DVec2::new(-3.0, 1.0))])
            };
            let frames: Vec<_> = (0..12).map(at).collect();
            prop_assert!(frames[0] != frames[11]);
            for (pair, &point) in frames.windows(2).flat_map(|pair| points.iter().map(move |p| (pair, p))) {
                let [before, after] = [0, 1].map(|i| patch_at(&pair[i], point.into()).lod);
                prop_assert!((before - after).abs() < 0.072);
            }
        }
    }

    #[test]
    fn tracks_and_rough_ground_are_finer_than_level_ground() {
        let squares = half_rough();
        let centimetres = |x: f64, track: DVec2| {
            let patches = follow(&squares, detail(1.0, 25.0), &[(DVec3::Y, track)]);
            1 << (patch_at(&patches, DVec2::new(x, 0.1)).level_and_tracks / 2)
        };
        // Patches there start 10.24 m away. At ratios of 20, 50 and 80, these are the first not to split.
        assert_eq!(centimetres(-12.0, DVec2::MAX), 32);
        assert_eq!(centimetres(12.0, DVec2::MAX), 16);
        assert_eq!(centimetres(-12.0, DVec2::new(-12.0, 0.1)), 8);
    }
}
