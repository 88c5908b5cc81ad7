//! How a collider stands on the ground, as it lies just now.

use avian3d::parry::shape::TypedShape;
use avian3d::prelude::*;
use bevy::prelude::*;
use trodden::Shape;

use crate::Deformer;

pub(super) struct Footing {
    /// What it presses with, but for the offset.
    pub deformer: Deformer,
    /// From its origin to each point that it may rest on, in the world's axes.
    pub points: Vec<Vec3>,
    /// From its origin to its middle.
    pub middle: Vec3,
}

impl Footing {
    /// `up` is the normal of the ground.
    pub fn new(collider: &Collider, rotation: Quat, up: Vec3) -> Self {
        let local_up = rotation.inverse() * up;
        let shape = collider.shape_scaled();
        let (deformer, points) = match shape.as_typed_shape() {
            TypedShape::Ball(ball) => (Deformer::ball(ball.radius), vec![-up * ball.radius]),
            TypedShape::Capsule(capsule) => {
                let (a, b) = (capsule.segment.a, capsule.segment.b);
                let (lying, width) = (
                    (b - a).reject_from_normalized(local_up).length(),
                    2.0 * capsule.radius,
                );
                let right = Dir3::new((b - a).cross(local_up)).unwrap_or(Dir3::X);
                let deformer = Deformer::new(Shape::Capsule)
                    .with_size(width, width + lying)
                    .with_right(right);
                (
                    deformer,
                    [a, b]
                        .map(|end| rotation * end - up * capsule.radius)
                        .into(),
                )
            }
            TypedShape::Cylinder(cylinder) if local_up.y.abs() < 0.7 => {
                let down = rotation * -local_up.with_y(0.0).normalize() * cylinder.radius;
                let edges =
                    [-1.0, 1.0].map(|side| down + rotation * Vec3::Y * side * cylinder.half_height);
                (
                    Deformer::wheel(cylinder.radius, 2.0 * cylinder.half_height)
                        .with_right(Dir3::Y),
                    edges.into(),
                )
            }
            typed => {
                let bounds = shape.compute_local_aabb();
                let is_round = matches!(typed, TypedShape::Cylinder(_));
                let vertical = local_up.abs().max_position();
                let [right, back] = [1, 2].map(|next| (vertical + next) % 3);
                let (size, axis) = (bounds.extents(), Dir3::new_unchecked(Vec3::AXES[right]));
                let flat = Deformer::new(if is_round { Shape::Disc } else { Shape::Box });
                let corners = bounds.vertices().map(|corner| rotation * corner);
                (
                    flat.with_size(size[right], size[back]).with_right(axis),
                    corners.into(),
                )
            }
        };
        let size = deformer
            .size
            .clamp(Vec2::splat(0.001), Vec2::splat(trodden::Contact::MAX_SIZE));
        Self {
            deformer: Deformer {
                size,
                sink: 0.0,
                ..deformer
            },
            points,
            middle: rotation * shape.compute_local_aabb().center(),
        }
    }
}
