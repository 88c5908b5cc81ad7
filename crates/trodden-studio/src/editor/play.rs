//! A figure to walk, and a buggy to drive, across the ground that is being edited.

use bevy::prelude::*;
use bevy_trodden::{Deformer, Grounds};
use trodden::Shape;

use super::camera::Rig;
use super::studio::Studio;

/// Metres from one step to the next.
const STRIDE: f32 = 0.7;
const WHEEL_RADIUS: f32 = 0.35;

#[derive(Clone, Copy, PartialEq)]
pub enum Figure {
    Walker,
    Buggy,
}

#[derive(Resource, Default)]
pub struct Controls {
    pub figure: Option<Figure>,
    /// Right, up and backwards.
    pub keys: Vec3,
}

#[derive(Component)]
pub struct Body {
    figure: Figure,
    speed: f32,
    travelled: f32,
}

/// A foot or a wheel: where it belongs under the body, and where it last stood.
#[derive(Component)]
pub struct Limb {
    rest: Vec3,
    planted: Option<Vec3>,
}

pub fn move_figure(
    mut commands: Commands,
    (controls, time, mut rig, mut studio): (Res<Controls>, Res<Time>, ResMut<Rig>, ResMut<Studio>),
    mut bodies: Query<(Entity, &mut Body, &mut Transform)>,
    mut limbs: Query<(Entity, &mut Limb, &mut Transform), Without<Body>>,
    grounds: Grounds,
) {
    let Some((_, mut body, mut pose)) = bodies
        .iter_mut()
        .find(|(_, body, _)| Some(body.figure) == controls.figure)
    else {
        bodies
            .iter()
            .map(|(entity, ..)| entity)
            .chain(limbs.iter().map(|(entity, ..)| entity))
            .for_each(|entity| commands.entity(entity).despawn());
        if let Some(figure) = controls.figure {
            let at = rig.viewpoint().target;
            // From a view of the whole terrain the figure would be too small to see.
            rig.distance = rig.distance.min(12.0);
            let pose =
                Transform::from_translation(at.with_y(grounds.height(at.x, at.z).unwrap_or(at.y)));
            let (pose, root) = (
                pose.looking_to(rig.pose.forward().with_y(0.0), Vec3::Y),
                studio.root,
            );
            commands.queue(move |world: &mut World| spawn(world, figure, pose, root));
        }
        return;
    };
    let (seconds, is_walker) = (time.delta_secs(), body.figure == Figure::Walker);
    let (top_speed, response) = if is_walker { (1.6, 10.0) } else { (7.0, 1.5) };
    body.speed
        .smooth_nudge(&(-controls.keys.z * top_speed), response, seconds);
    body.travelled += body.speed.abs() * seconds;
    pose.rotate_y(-controls.keys.x * seconds * if is_walker { 2.2 } else { 0.22 * body.speed });
    let on_ground = |at: Vec3| {
        grounds
            .below(at + Vec3::Y)
            .map(|hit| (hit.position, hit.offset))
    };
    let ahead = pose.translation + pose.forward() * body.speed * seconds;
    if let Some((position, offset)) = on_ground(ahead) {
        pose.translation = position - Vec3::Y * offset;
    }
    rig.look_at(pose.translation + Vec3::Y * 0.6);
    studio.is_changed |= body.speed.abs() > 0.05;

    for (_, mut limb, mut transform) in &mut limbs {
        let rest = pose.transform_point(limb.rest);
        let stand = |at: Vec3| on_ground(at).map_or(at, |(position, _)| position);
        // A foot swings through one stride of every two, and stands through the other.
        let swing = (body.travelled / STRIDE + f32::from(limb.rest.x > 0.0)) % 2.0;
        if !is_walker {
            let spin = Quat::from_rotation_x(-body.travelled / WHEEL_RADIUS);
            *transform = Transform::from_translation(stand(rest) + Vec3::Y * WHEEL_RADIUS)
                .with_rotation(pose.rotation * spin);
        } else if swing < 1.0 {
            let goal = stand(rest + pose.forward() * body.speed.signum() * STRIDE / 2.0)
                .with_y(pose.translation.y);
            let from = limb.planted.unwrap_or(rest).with_y(goal.y);
            let lift = Vec3::Y * (0.04 + 0.12 * (swing * std::f32::consts::PI).sin());
            *transform = Transform::from_translation(from.lerp(goal, swing) + lift)
                .with_rotation(pose.rotation);
        } else {
            transform.translation = stand(if limb.planted.is_some() {
                transform.translation
            } else {
                rest
            });
            limb.planted = Some(transform.translation);
        }
    }
}

fn spawn(world: &mut World, figure: Figure, pose: Transform, root: Entity) {
    let (body, limb, deformer, places): (Mesh, Mesh, _, &[(f32, f32)]) = match figure {
        Figure::Walker => (
            Mesh::from(Capsule3d::new(0.2, 0.9)).translated_by(Vec3::Y * 1.1),
            Mesh::from(Cuboid::new(0.11, 0.14, 0.29)).translated_by(Vec3::Y * 0.07),
            Deformer::new(Shape::RightBoot).with_mass(80.0),
            &[(-0.11, 0.0), (0.11, 0.0)],
        ),
        Figure::Buggy => (
            Mesh::from(Cuboid::new(1.1, 0.4, 2.3)).translated_by(Vec3::Y * 0.6),
            Mesh::from(Cylinder::new(WHEEL_RADIUS, 0.25))
                .rotated_by(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)),
            Deformer::wheel(WHEEL_RADIUS, 0.25).with_mass(150.0),
            &[(-0.7, -0.9), (0.7, -0.9), (-0.7, 0.9), (0.7, 0.9)],
        ),
    };
    let mut model = |mesh, color: Color| {
        (
            Mesh3d(world.add_asset(mesh)),
            MeshMaterial3d::<StandardMaterial>(world.add_asset(color)),
            ChildOf(root),
        )
    };
    let (body, limb) = (
        model(body, Color::srgb(0.85, 0.3, 0.1)),
        model(limb, Color::srgb(0.12, 0.11, 0.1)),
    );
    world.spawn((
        body,
        pose,
        Body {
            figure,
            speed: 0.0,
            travelled: 0.0,
        },
    ));
    for &(x, z) in places {
        // They ride on the surface, and their load alone says how deep they press.
        let mut deformer = deformer.clone().with_sink(2.0);
        if deformer.shape == Shape::RightBoot && x < 0.0 {
            deformer.shape = Shape::LeftBoot;
        }
        let high_above = pose.with_translation(pose.translation + Vec3::Y * 2.0);
        world.spawn((
            limb.clone(),
            deformer,
            high_above,
            Limb {
                rest: Vec3::new(x, 0.0, z),
                planted: None,
            },
        ));
    }
}
