//! A bounding volume hierarchy over numbered boxes.

use glam::Vec3;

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
/// whole span, and the two halves beside it are its children.
pub(super) struct Tree(Vec<(Bounds, usize)>);

impl Tree {
    pub fn new(items: impl IntoIterator<Item = (Bounds, usize)>) -> Self {
        fn arrange(span: &mut [(Bounds, usize)]) {
            if span.len() < 2 {
                return;
            }
            let bounds = enclose(span.iter().flat_map(|entry| entry.0));
            let axis = (bounds[1] - bounds[0]).max_position();
            let centre = |([low, high], _): &(Bounds, usize)| low[axis] + high[axis];
            // A stable sort, so that every machine builds the same tree and breaks ties alike.
            span.sort_by(|a, b| centre(a).total_cmp(&centre(b)));
            let middle = span.len() / 2;
            span[middle].0 = bounds;
            arrange(&mut span[..middle]);
            arrange(&mut span[middle + 1..]);
        }
        let mut entries: Vec<_> = items.into_iter().collect();
        arrange(&mut entries);
        Self(entries)
    }

    /// Visits at least the items within `reach` of a box. `visit` returns the reach from then on.
    pub fn search(&self, near: Bounds, mut reach: f32, mut visit: impl FnMut(usize) -> f32) {
        let distance = |span: &[(Bounds, usize)]| {
            (span.get(span.len() / 2)).map_or(f32::INFINITY, |entry| gap(entry.0, near))
        };
        let mut open = vec![&self.0[..]];
        while let Some(span) = open.pop() {
            if span.is_empty() || distance(span) > reach {
                continue;
            }
            let middle = span.len() / 2;
            reach = visit(span[middle].1);
            let (first, second) = (&span[..middle], &span[middle + 1..]);
            let nearer_first = distance(first) < distance(second);
            open.extend(if nearer_first {
                [second, first]
            } else {
                [first, second]
            });
        }
    }
}
