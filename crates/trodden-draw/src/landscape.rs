//! Finds the terrains that lie side by side, which are drawn as one landscape.
//!
//! Its chunks share their patterns, their distance from the cameras and their exaggeration.
//! `neighbours.rs` has what a chunk reads of those around it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{DVec2, DVec3, Vec3Swizzles};
use trodden::internal::reader::height_range;
use trodden::{Ground, Heightfield};

use crate::neighbours::{Chunk, reach};
use crate::squares::clearance;
use crate::{Camera, Renderer};

/// A ground's place among the terrains that it meets. By default it is alone, at the origin.
#[derive(Clone, Default)]
pub struct Landscape {
    /// None for a ground that meets no other, and otherwise with its index among the chunks.
    shared: Option<(Arc<Shared>, usize)>,
    /// Where its origin lies in its patterns, in its own metres.
    pub(crate) anchor: DVec3,
}

struct Shared {
    /// In the space of the first.
    chunks: Vec<Chunk>,
    /// Of each camera.
    clearances: Vec<f64>,
    /// Its height over its width.
    rise: f32,
    is_turn_taken: AtomicBool,
}

/// A terrain among the grounds.
#[derive(Clone, Copy)]
struct Member<'a> {
    index: usize,
    ground: &'a Ground,
    field: &'a Heightfield,
    /// That of its renderer, unless that has to start over.
    anchor: Option<DVec3>,
}

impl Landscape {
    /// In each frame, one for each ground, which comes with the renderer that has drawn it so far.
    pub fn of_each<H: Clone + PartialEq>(
        grounds: &[(&Ground, Option<&Renderer<H>>)],
        cameras: &[Camera],
    ) -> Vec<Self> {
        let member = |index: usize| {
            let (ground, renderer) = grounds[index];
            let renderer = renderer.filter(|renderer| renderer.can_follow(ground.surface()));
            Some(Member {
                index,
                ground,
                field: ground.surface().as_terrain()?.heightfield(),
                anchor: renderer.map(Renderer::anchor),
            })
        };
        let terrains: Vec<_> = (0..grounds.len()).filter_map(member).collect();
        let (mut left, mut landscapes) = (terrains.clone(), vec![Self::default(); grounds.len()]);
        while let Some(first) = left.pop() {
            let (members, chunks) = gather(first, &mut left);
            let shared =
                (chunks.len() > 1).then(|| Arc::new(Shared::new(&members, chunks, cameras)));
            for (place, member) in members.iter().enumerate() {
                // A terrain that is not joined yet may be later, after the world's origin has moved.
                let anchor = (member.anchor)
                    .or_else(|| member.anchor_from(&members))
                    .or_else(|| grounds[member.index].1.map(Renderer::anchor))
                    .or_else(|| member.anchor_from(&terrains))
                    .unwrap_or_else(|| member.own_vector(member.ground.pose().translation));
                let shared = shared.clone().map(|shared| (shared, place));
                landscapes[member.index] = Self { shared, anchor };
            }
        }
        landscapes
    }

    /// The other chunks whose heights show in this one's light, in its own space.
    pub(crate) fn neighbours(&self) -> Vec<Chunk> {
        let Some((shared, place)) = &self.shared else {
            return Vec::new();
        };
        let own = &shared.chunks[*place];
        let reach = own.field.size() / 2.0 + reach(&own.field);
        let near = shared.chunks.iter().enumerate().filter(|(index, chunk)| {
            let apart = (chunk.offset - own.offset).xz().abs();
            index != place && apart.cmplt(reach + chunk.field.size() / 2.0).all()
        });
        let moved = |(_, chunk): (usize, &Chunk)| Chunk {
            field: chunk.field.clone(),
            offset: chunk.offset - own.offset,
        };
        near.map(moved).collect()
    }

    /// About a camera's distance to the whole landscape. None for a ground that is alone.
    pub(crate) fn clearance(&self, camera: usize) -> Option<f64> {
        self.shared.as_ref()?.0.clearances.get(camera).copied()
    }

    /// True for the first chunk that asks. So the neighbours of a new one follow it over some frames.
    pub(crate) fn take_turn(&self) -> bool {
        (self.shared.as_ref()).is_none_or(|(shared, _)| !shared.is_turn_taken.swap(true, Relaxed))
    }

    /// The whole landscape's height over its width, likewise.
    pub(crate) fn rise(&self) -> Option<f32> {
        Some(self.shared.as_ref()?.0.rise)
    }
}

/// Takes from `left` all that is joined to `first`, and places each in the space of that.
fn gather<'a>(first: Member<'a>, left: &mut Vec<Member<'a>>) -> (Vec<Member<'a>>, Vec<Chunk>) {
    let (mut members, mut offsets, mut next) = (vec![first], vec![DVec3::ZERO], 0);
    while let Some(&member) = members.get(next) {
        let pose = member.ground.pose();
        let inverse = pose.matrix3.inverse();
        left.retain(|other| {
            let offset = inverse * (other.ground.pose().translation - pose.translation);
            let meets = Chunk::meet(member.field, other.field, offset) && member.is_aligned(other);
            if meets {
                members.push(*other);
                offsets.push(offsets[next] + offset);
            }
            !meets
        });
        next += 1;
    }
    let chunk = |(member, offset): (&Member, DVec3)| Chunk {
        field: member.field.clone(),
        offset,
    };
    let chunks = members.iter().zip(offsets).map(chunk).collect();
    (members, chunks)
}

impl Member<'_> {
    /// Whether both have the same rotation and scale.
    fn is_aligned(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|member| member.ground.pose().matrix3);
        own.abs_diff_eq(other, 1.0e-5 * own.x_axis.length())
    }

    fn own_vector(&self, in_world: DVec3) -> DVec3 {
        self.ground.pose().matrix3.inverse() * in_world
    }

    /// The anchor with which the patterns of the nearest of some terrains go on here.
    fn anchor_from(&self, others: &[Self]) -> Option<DVec3> {
        let away = |other: &Self| self.ground.pose().translation - other.ground.pose().translation;
        let nearest = (others.iter())
            .filter(|other| other.anchor.is_some() && self.is_aligned(other))
            .min_by(|a, b| away(a).length().total_cmp(&away(b).length()))?;
        Some(nearest.anchor? + self.own_vector(away(nearest)))
    }
}

impl Shared {
    fn new(members: &[Member], chunks: Vec<Chunk>, cameras: &[Camera]) -> Self {
        let depth = |member: &Member| member.ground.surface().material().total_depth();
        let soil_depth = members.iter().map(depth).fold(0.0, f32::max).into();
        let height = |at: DVec2| Chunk::nearest(&chunks, at).map_or(0.0, |chunk| chunk.height(at));
        let to_first = members[0].ground.pose().inverse();
        let clearance = |camera: &Camera| {
            clearance(
                to_first.transform_point3(camera.position),
                soil_depth,
                height,
            )
        };
        let (mut low, mut high) = (DVec3::MAX, DVec3::MIN);
        for chunk in &chunks {
            let (half, [lowest, highest]) = (chunk.field.size() / 2.0, height_range(&chunk.field));
            low = low.min(chunk.offset + (-half).extend(lowest.into()).xzy());
            high = high.max(chunk.offset + half.extend(highest.into()).xzy());
        }
        let rise = (high.y - low.y) / (high - low).xz().max_element();
        Self {
            clearances: cameras.iter().map(clearance).collect(),
            // In steps, since a change gives every chunk new uniforms.
            rise: ((8.0 * rise.log2()).round() / 8.0).exp2() as f32,
            chunks,
            is_turn_taken: false.into(),
        }
    }
}
