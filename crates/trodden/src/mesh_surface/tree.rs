//! A bounding volume hierarchy over numbered, axis-aligned boxes.
//!
//! The order in which a search visits items breaks ties between them, and so decides the soil that
//! a mesh gets. Neither the tree's shape nor that order may change.

use std::ops::Range;

use glam::Vec3;

/// Fewer items than this are not worth another thread to arrange.
const LEAST_SHARED: usize = 2048;

/// The least and the greatest corner.
pub(super) type Bounds = [Vec3; 2];

pub(super) fn enclose(points: impl IntoIterator<Item = Vec3>) -> Bounds {
    let widen = |[low, high]: Bounds, point| [low.min(point), high.max(point)];
    points.into_iter().fold([Vec3::MAX, Vec3::MIN], widen)
}

/// The distance between two boxes: 0 if they touch.
pub(super) fn gap(a: Bounds, b: Bounds) -> f32 {
    (a[0] - b[1]).max(b[0] - a[1]).max(Vec3::ZERO).length()
}

/// A balanced tree in one list: the middle entry of any span holds an item and the bounds of the
/// whole span, and the two halves beside it are its children. An item's *rank* is its place there.
pub(super) struct Tree(Vec<(Bounds, usize)>);

impl Tree {
    pub fn new(items: impl IntoIterator<Item = (Bounds, usize)>) -> Self {
        let mut entries: Vec<_> = items.into_iter().collect();
        arrange(&mut entries);
        Self(entries)
    }

    /// The items, by rank.
    pub fn items(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|entry| entry.1)
    }

    /// Visits at least the items within `reach` of a box. `visit` returns the reach from then on.
    ///
    /// Given `ranks`, in rising order, it skips all other items and keeps the order of these.
    pub fn search<'a>(
        &self,
        near: Bounds,
        mut reach: f32,
        ranks: Option<&'a [usize]>,
        mut visit: impl FnMut(usize) -> f32,
    ) {
        let middle = |span: &Range<usize>| span.start + span.len() / 2;
        let subtree = |span: Range<usize>, ranks: Option<&'a [usize]>| {
            let is_empty = span.is_empty() || ranks.is_some_and(<[_]>::is_empty);
            (!is_empty).then(|| (gap(self.0[middle(&span)].0, near), span, ranks))
        };
        let mut open = Vec::with_capacity(32);
        open.extend(subtree(0..self.0.len(), ranks));
        while let Some((distance, span, ranks)) = open.pop() {
            if distance > reach {
                continue;
            }
            let middle = middle(&span);
            let split = ranks.map(|ranks| ranks.split_at(ranks.partition_point(|&r| r < middle)));
            let (before, mut after) = split.unzip();
            if after.is_none_or(|after| after.first() == Some(&middle)) {
                after = after.map(|after| &after[1..]);
                reach = visit(self.0[middle].1);
            }
            let first = subtree(span.start..middle, before);
            let second = subtree(middle + 1..span.end, after);
            let children = match (&first, &second) {
                (Some(a), Some(b)) if a.0 < b.0 => [second, first],
                _ => [first, second],
            };
            open.extend(children.into_iter().flatten());
        }
    }
}

fn arrange(span: &mut [(Bounds, usize)]) {
    if span.len() < 2 {
        return;
    }
    let bounds = enclose(span.iter().flat_map(|entry| entry.0));
    let axis = (bounds[1] - bounds[0]).max_position();
    let centre = |([low, high], _): &(Bounds, usize)| low[axis] + high[axis];
    // A stable sort, so that every machine builds the same tree and breaks ties alike.
    span.sort_by(|a, b| centre(a).total_cmp(&centre(b)));
    let (first, rest) = span.split_at_mut(span.len() / 2);
    rest[0].0 = bounds;
    if first.len() < LEAST_SHARED {
        arrange(first);
        arrange(&mut rest[1..]);
    } else {
        rayon::join(|| arrange(first), || arrange(&mut rest[1..]));
    }
}
