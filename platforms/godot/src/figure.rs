//! Ready-made characters.

use glam::{Affine3A, DAffine3, Vec3Swizzles};
use godot::classes::base_material_3d::{Flags, ShadingMode};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification as Notification;
use godot::classes::{ArrayMesh, MeshInstance3D, Skeleton3D, StandardMaterial3D};
use godot::prelude::*;
use trodden::TrackKind;
use trodden_figures::{Finish, Floor, Mesh, Model, Pose, Steering};

use crate::convert::{affine, clockwise, mesh_arrays, transform, vectors};
use crate::ground::{PRESSING, TroddenGround, process_late};

/// Metres above its node up to which a figure finds ground. It passes under what is higher.
const HEADROOM: f64 = 2.5;

#[derive(Clone, Copy, Default, PartialEq, GodotConvert, Var, Export)]
#[godot(via = GString)]
pub enum Kind {
    #[default]
    Walker,
    Dog,
    Truck,
}

/// A ready-made walker, dog or truck that goes where its node goes and leaves tracks: a stand-in for a
/// game's own character.
///
/// Move the node along a [TroddenGround], facing its -z. The figure finds its own height and tilt. It shows
/// only in a running game, and only over ground.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct TroddenFigure {
    /// A walker looks natural up to about 2 m/s. A truck's node is the middle of its rear axle.
    #[export]
    kind: Kind,
    /// A number of the game's own, which comes back in [member TroddenHit.maker].
    #[export]
    maker: u32,

    steering: Option<(Kind, Steering)>,
    puppet: Option<(Model, Gd<Skeleton3D>)>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TroddenFigure {
    fn on_notification(&mut self, what: Notification) {
        match what {
            Notification::ENTER_TREE => process_late(&mut self.base_mut(), PRESSING),
            Notification::INTERNAL_PROCESS => self.follow(),
            _ => {}
        }
    }
}

impl TroddenFigure {
    fn follow(&mut self) {
        let own = affine(self.base_mut().get_global_transform_interpolated());
        let (at, back) = (own.translation.xz(), own.z_axis);
        let heading = (-back.x).atan2(back.z).to_degrees() as f32;
        let (node, seconds) = (self.to_gd(), self.base().get_process_delta_time());
        self.steering.take_if(|(kind, _)| *kind != self.kind);
        let new = || (self.kind, Steering::new(self.kind.into(), at, heading));
        let (_, steering) = self.steering.get_or_insert_with(new);
        let touches = steering.follow(at, heading, seconds);

        let (landed, pose) = TroddenGround::with_all_around(&node, |all| {
            let grounds = Vec::from_iter(all.iter().map(|own| own.1));
            let floor = Floor {
                ceiling: own.translation.y + HEADROOM,
                ..Floor::new(&grounds, DAffine3::IDENTITY)
            };
            let landed = touches.iter().filter_map(|touch| touch.land(&floor));
            let landed = Vec::from_iter(landed.map(|(index, contacts)| (all[index].0, contacts)));
            (landed, Pose::new(steering.stance(), &floor))
        });
        let model = Model::of(steering.stance());
        for (ground, mut contacts) in landed {
            contacts.iter_mut().for_each(|own| own.id = self.maker);
            TroddenGround::press(ground, &contacts);
        }
        self.show(model, pose);
    }

    fn show(&mut self, model: Model, pose: Option<Pose>) {
        if let Some((_, mut old)) = self.puppet.take_if(|own| own.0 != model || pose.is_none()) {
            old.queue_free();
        }
        let Some(pose) = pose else {
            return;
        };
        let (_, mut skeleton) = self.puppet.clone().unwrap_or_else(|| {
            let skeleton = puppet(model, pose.bones.len());
            let mut node = self.base_mut();
            (node.add_child_ex(&skeleton).internal(InternalMode::BACK)).done();
            (model, skeleton)
        });
        let scale = glam::DVec3::splat(pose.scale.into());
        let frame = DAffine3::from_translation(pose.origin) * DAffine3::from_scale(scale);
        skeleton.set_transform(transform(frame));
        for (index, bone) in (0..).zip(pose.bones.iter().map(Affine3A::as_daffine3)) {
            skeleton.set_bone_pose(index, transform(bone));
        }
        self.puppet = Some((model, skeleton));
    }
}

impl From<Kind> for TrackKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Walker => Self::Boots,
            Kind::Dog => Self::Paws,
            Kind::Truck => Self::Truck,
        }
    }
}

/// A pose's bones act on the model at rest as it is, so none has a parent or a rest pose.
fn puppet(model: Model, bones: usize) -> Gd<Skeleton3D> {
    let mut skeleton = Skeleton3D::new_alloc();
    skeleton.set_as_top_level(true);
    skeleton.set_physics_interpolation_mode(godot::classes::node::PhysicsInterpolationMode::OFF);
    (0..bones).for_each(|bone| _ = skeleton.add_bone(&bone.to_string()));
    let mut mesh = ArrayMesh::new_gd();
    for (index, part) in (0..).zip(model.meshes()) {
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays(&part));
        mesh.surface_set_material(index, &material(part.finish));
    }
    let mut instance = MeshInstance3D::new_alloc();
    instance.set_mesh(&mesh);
    instance.set_skeleton_path("..");
    skeleton.add_child(&instance);
    skeleton
}

fn arrays(part: &Mesh) -> VarArray {
    let each = || part.vertices.iter();
    let colors = each().map(|own| Color::from_rgb(own.color.x, own.color.y, own.color.z));
    let bones = each().flat_map(|own| [own.bones[0].into(), own.bones[1].into(), 0, 0]);
    let weights = each().flat_map(|own| [1.0 - own.blend, own.blend, 0.0, 0.0]);
    mesh_arrays([
        (
            ArrayType::VERTEX,
            vectors(each().map(|own| own.position)).to_variant(),
        ),
        (
            ArrayType::NORMAL,
            vectors(each().map(|own| own.normal)).to_variant(),
        ),
        (
            ArrayType::COLOR,
            PackedColorArray::from_iter(colors).to_variant(),
        ),
        (
            ArrayType::BONES,
            PackedInt32Array::from_iter(bones).to_variant(),
        ),
        (
            ArrayType::WEIGHTS,
            PackedFloat32Array::from_iter(weights).to_variant(),
        ),
        (
            ArrayType::INDEX,
            clockwise(part.triangles.concat()).to_variant(),
        ),
    ])
}

fn material(finish: Finish) -> Gd<StandardMaterial3D> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
    material.set_roughness(finish.roughness());
    material.set_metallic(f32::from(finish == Finish::Metal));
    if finish == Finish::Lamp {
        material.set_shading_mode(ShadingMode::UNSHADED);
    }
    material
}
