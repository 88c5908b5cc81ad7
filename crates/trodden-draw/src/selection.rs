//! Keeps a terrain's patches chosen as the eyes move.
//!
//! A distance changes by no more than an eye moves. So each node knows how far the eyes can travel
//! before anything in it may change, and a frame looks at few of them.

use glam::{DVec2, DVec3, IVec2};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Detail;
use crate::detail::{distance_to_square, farthest_move};
use crate::square::Square;
use crate::squares::{QUADS, SquareData, Squares};

const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

#[derive(Clone, Copy)]
struct Node {
    /// Whether its parent is split for tracks.
    is_tracked: bool,
    /// Otherwise it is drawn as one patch.
    is_split: bool,
    /// It and all below it hold until the eyes have travelled this far.
    expires: f64,
}

/// The nodes of a terrain's quadtree that are drawn or split.
#[derive(Default)]
pub(crate) struct Selection {
    nodes: FxHashMap<Square, Node>,
    /// What they were chosen for.
    eyes: Vec<DVec3>,
    detail: Option<Detail>,
    travelled: f64,
}

/// What is asked of a [`Selection`].
pub(crate) struct View<'a> {
    pub eyes: &'a [DVec3],
    pub detail: Detail,
    /// Whether there may be tracks between two corners, and whether that may have changed there.
    pub has_tracks: &'a dyn Fn(DVec2, DVec2) -> bool,
    pub has_news: &'a dyn Fn(DVec2, DVec2) -> bool,
}

/// One update under way.
struct Pass<'a> {
    nodes: &'a mut FxHashMap<Square, Node>,
    squares: &'a Squares,
    view: &'a View<'a>,
    travelled: f64,
    /// Whether no node can be trusted.
    is_fresh: bool,
    removed: Vec<Square>,
    changed: Vec<Square>,
}

impl Selection {
    /// Returns the patches that have gone, and those that are new or may have new borders.
    pub fn update(
        &mut self,
        squares: &Squares,
        view: &View,
    ) -> (Vec<Square>, Vec<(Square, SquareData)>) {
        let moved = farthest_move(&self.eyes, view.eyes);
        let is_fresh = self.detail.replace(view.detail) != Some(view.detail) || moved > 1.0e6;
        self.travelled = if is_fresh {
            0.0
        } else {
            self.travelled + moved
        };
        self.eyes = view.eyes.to_vec();
        let mut pass = Pass {
            nodes: &mut self.nodes,
            squares,
            view,
            travelled: self.travelled,
            is_fresh,
            removed: Vec::new(),
            changed: Vec::new(),
        };
        for root in squares.roots() {
            pass.visit(root, true);
        }
        let (removed, changed) = (pass.removed, pass.changed);
        let mut touched = FxHashSet::from_iter(changed.iter().copied());
        for (square, step) in (changed.iter()).flat_map(|square| SIDES.map(|step| (square, step))) {
            touched.extend(self.covering(square.beside(step)));
            self.add_border(square.beside(step), -step, &mut touched);
        }
        let stitched = touched
            .into_iter()
            .map(|square| (square, self.stitch(square)));
        (removed, stitched.collect())
    }

    /// The patch that covers a square. None where that is split, or lies past the terrain.
    fn covering(&self, square: Square) -> Option<Square> {
        // Neighbours are at most three levels apart: two by tracks, and one by distance.
        let (found, node) = (0..4).find_map(|up| self.nodes.get_key_value(&square.above(up)))?;
        (!node.is_split).then_some(*found)
    }

    /// Adds the patches in a square that lie along one of its sides.
    fn add_border(&self, square: Square, side: IVec2, patches: &mut FxHashSet<Square>) {
        match self.nodes.get(&square) {
            Some(node) if node.is_split => (square.children().into_iter())
                .filter(|child| child.beside(side).above(1) != square)
                .for_each(|child| self.add_border(child, side, patches)),
            Some(_) => _ = patches.insert(square),
            None => {}
        }
    }

    /// Gives each border the grain of the coarser of the two patches that meet there.
    fn stitch(&self, square: Square) -> SquareData {
        let grain_of = |patch: Square| 2 * patch.level + u32::from(self.nodes[&patch].is_tracked);
        let grain = grain_of(square);
        let border = |step| {
            let other = self.covering(square.beside(step)).map_or(grain, grain_of);
            // At equal levels plain ground is the coarser, since it morphs sooner.
            ((other ^ 1).max(grain ^ 1) ^ 1) as u8
        };
        SquareData {
            origin: (square.index * QUADS) << square.level,
            grain,
            border_grains: SIDES.map(border),
        }
    }
}

impl Pass<'_> {
    /// Returns when the node expires.
    fn visit(&mut self, square: Square, is_tracked: bool) -> f64 {
        let old = self.nodes.get(&square).copied();
        let is_doubted = || self.is_fresh || (is_tracked && self.ask(self.view.has_news, square));
        let holds = |old: &Node| old.is_tracked == is_tracked && self.travelled < old.expires;
        if let Some(old) = old.filter(|old| holds(old) && !is_doubted()) {
            return old.expires;
        } else if !self.squares.contains(square) {
            return f64::MAX;
        }
        let (split, slack) = self.judge(square, is_tracked);
        let (mut expires, was_split) = (self.travelled + slack, old.map(|old| old.is_split));
        if let Some(tracked) = split {
            self.removed
                .extend((was_split == Some(false)).then_some(square));
            for child in square.children() {
                expires = expires.min(self.visit(child, tracked));
            }
        } else if old.is_none_or(|old| old.is_split || old.is_tracked != is_tracked) {
            self.remove_children(square);
            self.changed.push(square);
        }
        let node = Node {
            is_tracked,
            is_split: split.is_some(),
            expires,
        };
        self.nodes.insert(square, node);
        expires
    }

    /// None unless a square is to be split, and then whether for tracks. Also how far the eyes can
    /// move before that changes.
    fn judge(&self, square: Square, is_tracked: bool) -> (Option<bool>, f64) {
        let (view, finer) = (self.view, self.squares.spacing(square.level) / 2.0);
        if finer < view.detail.finest {
            return (None, f64::MAX);
        }
        let [min, max] = self.squares.extent(square);
        let distance = distance_to_square(view.eyes, min, max);
        let [plain, fine] =
            [false, is_tracked].map(|kind| view.detail.reach(finer, kind) - distance);
        let tracked = is_tracked && fine > 0.0 && self.ask(view.has_tracks, square);
        let split = (tracked || plain > 0.0).then_some(tracked);
        (split, plain.abs().min(fine.abs()))
    }

    /// Asks about a square and its margin, since filtering spreads a track by about two vertices.
    fn ask(&self, question: &dyn Fn(DVec2, DVec2) -> bool, square: Square) -> bool {
        let ([min, max], margin) = (
            self.squares.extent(square),
            2.0 * self.squares.spacing(square.level),
        );
        question(min - margin, max + margin)
    }

    fn remove_children(&mut self, square: Square) {
        for child in (square.level > 0)
            .then(|| square.children())
            .into_iter()
            .flatten()
        {
            match self.nodes.remove(&child) {
                Some(node) if node.is_split => self.remove_children(child),
                Some(_) => self.removed.push(child),
                None => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3Swizzles;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use trodden::Heightfield;

    use super::*;

    type Patches = FxHashMap<Square, SquareData>;

    /// The patches after some frames, each with an eye and the place of the only track.
    fn follow(squares: &Squares, detail: Detail, frames: &[(DVec3, DVec2)]) -> Patches {
        let (mut selection, mut patches) = (Selection::default(), Patches::default());
        let mut last_track = None;
        for &(eye, track) in frames {
            let before = last_track.replace(track).filter(|&before| before != track);
            let holds = |at: DVec2, min, max| at.clamp(min, max) == at;
            let view = View {
                eyes: &[eye],
                detail,
                has_tracks: &|min, max| holds(track, min, max),
                has_news: &|min, max| {
                    before.is_some_and(|before| holds(before, min, max) || holds(track, min, max))
                },
            };
            let (removed, changed) = selection.update(squares, &view);
            assert!(removed.iter().all(|gone| patches.remove(gone).is_some()));
            patches.extend(changed);
        }
        patches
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
            let squares = Squares::new(&Heightfield::level(DVec2::new(100.0, 77.0)).unwrap(), 0.02);
            let detail = Detail { near, far, finest: squares.finest(None) };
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
                    if let Some(other) = (0..20).find_map(|up| patches.get(&square.beside(step).above(up))) {
                        prop_assert_eq!(data.border_grains[side], other.border_grains[side ^ 1]);
                        prop_assert!(other.grain / 2 <= square.level + 3);
                    }
                }
            }
        }
    }

    #[test]
    fn tracks_are_four_times_as_fine_as_plain_ground() {
        let squares = Squares::new(&Heightfield::level(DVec2::splat(100.0)).unwrap(), 0.02);
        let detail = Detail {
            near: 1.0,
            far: 25.0,
            finest: 0.01,
        };
        let spot = DVec2::new(14.1, 0.1);
        let spacing_at_spot = |track| {
            let patches = follow(&squares, detail, &[(DVec3::Y, track)]);
            let mut extents = patches.keys().map(|&square| squares.extent(square));
            let [min, max] = extents
                .find(|&[min, max]| spot.clamp(min, max) == spot)
                .unwrap();
            ((max.x - min.x) / 16.0 * 100.0).round()
        };
        assert_eq!(
            [DVec2::splat(-1000.0), spot].map(spacing_at_spot),
            [16.0, 4.0]
        );
    }
}
