//! Terrains that lie side by side.
//!
//! A contact near a seam is pressed into both. Each has an apron of tiles past its border, so each
//! works out all of the print and its rim, and they agree where they meet.

use glam::{DVec2, Vec3Swizzles};

use crate::stamp::Stamp;
use crate::tick::Command;
use crate::{Ground, Tick};

/// Metres by which two terrains' heights may differ where they meet. More is a ledge.
const LEDGE: f64 = 0.25;

impl Ground {
    /// Passes the contacts that are queued near a seam on to the terrain across it, so that a print or
    /// a rut crosses it whole. Call it before each tick. A server does, and its ticks bring the result.
    ///
    /// Terrains meet if they touch along a border, have the same rotation, scale and size of cell,
    /// and follow rule 2.
    pub fn cross_seams(grounds: &mut [&mut Ground]) {
        for index in 0..grounds.len() {
            let own = &mut *grounds[index];
            let first = std::mem::replace(&mut own.crossed, own.queued.stamps.len());
            let (half, cell_size) = (own.surface().extent()[1], own.settings().cell_size);
            let is_near = |stamp: &&Stamp| {
                !stamp.is_copy() && (half - stamp.at(cell_size).abs()).min_element() < stamp.reach()
            };
            let stamps = own.queued.stamps.iter().skip(first);
            let near: Vec<_> = stamps.filter(is_near).copied().collect();
            for other in (0..grounds.len()).filter(|_| !near.is_empty()) {
                if let Ok([own, other]) = grounds.get_disjoint_mut([index, other]) {
                    own.pass_on(&near, other);
                }
            }
        }
    }

    /// What to add to a place in its field for that in the field of a terrain that it meets.
    pub(crate) fn offset_to(&self, other: &Self) -> Option<DVec2> {
        let [own, others] = [self, other].map(|ground| {
            let terrain = ground.surface().as_terrain();
            Some(
                terrain
                    .filter(|_| ground.settings().rule > 1)?
                    .heightfield()
                    .size()
                    / 2.0,
            )
        });
        let (halves, cell_size) = (own? + others?, self.settings().cell_size);
        let offset = other
            .inverse_pose
            .transform_point3(self.pose.translation)
            .xz();
        let gap = (offset.abs() - halves).max_element();
        (gap.abs() <= cell_size / 2.0
            && cell_size == other.settings().cell_size
            && self.pose.matrix3.abs_diff_eq(other.pose.matrix3, 1.0e-6))
        .then_some(offset)
    }

    fn pass_on(&mut self, stamps: &[Stamp], other: &mut Self) -> Option<()> {
        let (offset, cell_size) = (self.offset_to(other)?, self.settings().cell_size);
        let [low, high] = other.surface().extent();
        for stamp in stamps {
            let at = stamp.at(cell_size) + offset;
            let border = at.clamp(low, high);
            if at.distance(border) > stamp.reach()
                || self
                    .hard_ground(border - offset)?
                    .distance(other.hard_ground(border)?)
                    > LEDGE
            {
                continue;
            }
            Tick::check_counts(other.queued.stamps.len() + 1, 0).ok()?;
            if let Some(sole) = self.field.atlas.sole(stamp.shape, &self.queued) {
                other.bring_sole(sole).ok()?;
            }
            for ground in [&mut *self, other] {
                if !ground.field.bed.has_apron()
                    && !ground.queued.commands.contains(&Command::Apron)
                {
                    ground.command(Command::Apron).ok()?;
                }
            }
            other.queued.stamps.push(stamp.copied(offset / cell_size));
        }
        Some(())
    }
}
