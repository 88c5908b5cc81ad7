//! The node that presses into the ground.

use glam::{DVec2, Vec3};
use godot::classes::notify::Node3DNotification as Notification;
use godot::prelude::*;
use trodden::internal::deformer::{Trace, Underside};
use trodden::{Contact, Error, Ground};

use crate::convert::affine;
use crate::ground::{GroundKey, PRESSING, TroddenGround, process_late};
use crate::hit::TroddenHit;

const GROUP: &str = "_trodden_deformers";

#[derive(Clone, Copy, Default, GodotConvert, Var, Export)]
#[godot(via = GString)]
pub enum Shape {
    #[default]
    Disc,
    Box,
    Sphere,
    Capsule,
    LeftBoot,
    RightBoot,
    Paw,
    Hoof,
    Wheel,
}

#[derive(Clone, Copy, Default, GodotConvert, Var, Export)]
#[godot(via = GString)]
pub enum Action {
    #[default]
    Press,
    Scoop,
    Melt,
    Plough,
}

/// Presses into any [TroddenGround] that it touches: a foot, a wheel, a crate.
///
/// Put it in the middle of a sole, or at the centre of a ball or a wheel, with its x to the right or
/// along the axle. It touches when its lowest point is in the soil, or within a centimetre of it, and
/// sweeps from one physics step to the next. Lengths are in metres, whatever its scale.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct TroddenDeformer {
    /// Whether it presses.
    #[export]
    #[init(val = true)]
    enabled: bool,
    /// Its underside. A boot, a paw or a hoof also scuffs where it lands and lifts.
    #[export]
    shape: Shape,
    /// Its full width, or 0 for the shape's usual one.
    #[export(range = (0.0, 40.0, 0.001, exp, suffix = "m"))]
    width: f32,
    /// Its full length or a wheel's diameter, or 0 for the shape's usual one.
    #[export(range = (0.0, 40.0, 0.001, exp, suffix = "m"))]
    length: f32,
    /// What bears on it, which limits how deep it goes. At 0 it has the pressure under a walker.
    #[export(range = (0.0, 10000.0, 0.1, or_greater, exp, suffix = "kg"))]
    mass: f32,
    /// How much deeper than its pose it may press. A character that walks on top of the soil leaves
    /// prints this deep.
    #[export(range = (0.0, 2.0, 0.001, suffix = "m"))]
    #[init(val = 0.05)]
    sink: f32,
    /// How far a boot, a paw or a hoof may slide before it drags its print along. Animated feet always
    /// slide a little.
    #[export(range = (0.0, 2.0, 0.001, suffix = "m"))]
    #[init(val = 0.3)]
    slack: f32,
    /// What it does to the soil that it touches.
    #[export]
    action: Action,
    /// A number of the game's own, which comes back in [member TroddenHit.maker].
    #[export]
    maker: u32,

    trace: Trace<GroundKey>,
    has_warned: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TroddenDeformer {
    fn on_notification(&mut self, what: Notification) {
        match what {
            Notification::ENTER_TREE => {
                process_late(&mut self.base_mut(), PRESSING);
                self.base_mut().add_to_group(GROUP);
            }
            Notification::INTERNAL_PHYSICS_PROCESS => self.touch(),
            Notification::EXIT_TREE
            | Notification::DISABLED
            | Notification::RESET_PHYSICS_INTERPOLATION => self.teleported(),
            _ => {}
        }
    }
}

#[godot_api]
impl TroddenDeformer {
    /// It touches the ground, and did not in the step before: time for a footstep's sound. `speed` is
    /// in metres a second.
    #[signal]
    fn landed(hit: Gd<TroddenHit>, speed: f32);

    /// It moves through soil, or spins in it. Emitted in each physics step in which it does.
    #[signal]
    fn ploughed(hit: Gd<TroddenHit>, speed: f32);

    /// Call this after a jump that it is not to sweep along. One of over 30 m/s is recognised anyway.
    #[func]
    fn teleported(&mut self) {
        self.trace.forget();
    }
}

impl TroddenDeformer {
    /// Those in a node's tree.
    pub fn all(node: &Node) -> Vec<Gd<Self>> {
        let tree = node.is_inside_tree().then(|| node.get_tree());
        let all = tree.map(|tree| tree.get_nodes_in_group(GROUP));
        let all = all.iter().flat_map(Array::iter_shared);
        all.filter_map(|own| own.try_cast().ok()).collect()
    }

    /// Queues its contacts on a node's grounds, for the first of so many `ticks` in this step.
    pub fn press(
        &mut self,
        node: InstanceId,
        grounds: &mut [Ground],
        ticks: u32,
    ) -> Result<(), Error> {
        let (trace, count) = (&mut self.trace, grounds.len());
        // The node may have loaded another scene since.
        let own = |key: GroundKey| (key.0 == node && key.1 < count).then_some(key.1);
        for (key, contact) in trace.owed.extract_if(.., |(key, _)| key.0 == node) {
            own(key).map_or(Ok(()), |index| grounds[index].press(&contact))?;
        }
        for (key, step) in trace.footfalls.extract_if(.., |(key, _)| key.0 == node) {
            if let Some(ground) = own(key).map(|index| &mut grounds[index]) {
                ground.press_all(&step.scuffs(ground))?;
            }
        }
        let touched = trace.ground().and_then(own);
        let now = touched.and_then(|index| Some((index, trace.advance(ticks)?)));
        now.map_or(Ok(()), |(index, contact)| grounds[index].press(&contact))
    }

    fn touch(&mut self) {
        let underside = self.underside();
        let fault = underside.validate().err();
        if let Some(fault) = &fault
            && !std::mem::replace(&mut self.has_warned, true)
        {
            godot_warn!("{} is skipped while {fault}", self.base().get_path());
        }
        if !self.enabled || fault.is_some() {
            return self.trace.forget();
        }
        let seconds = self.base().get_physics_process_delta_time() as f32;
        let report = TroddenGround::with_all_around(&self.to_gd(), |grounds| {
            let report = (self.trace).touch(&underside, grounds.iter().copied(), seconds)?;
            let (_, ground) = grounds.iter().find(|own| own.0 == report.ground)?;
            let hit = TroddenHit::of(ground, &ground.probe_near(report.position)?);
            Some((report.has_landed, hit, report.speed.max(report.spin)))
        });
        match report {
            Some((true, hit, speed)) => self.signals().landed().emit(&hit, speed),
            Some((false, hit, speed)) => self.signals().ploughed().emit(&hit, speed),
            None => {}
        }
    }

    fn underside(&self) -> Underside {
        let usual = Contact::new(self.shape.into(), DVec2::ZERO);
        let or = |own: f32, usual: f32| if own == 0.0 { usual } else { own };
        let (width, length) = (or(self.width, usual.size.x), or(self.length, usual.size.y));
        let contact = usual.with_size(width, length).with_id(self.maker);
        let contact = contact.with_action(self.action.into());
        let radius = match self.shape {
            Shape::Sphere | Shape::Capsule => width.min(length) / 2.0,
            Shape::Wheel => length / 2.0,
            _ => 0.0,
        };
        Underside {
            pose: affine(self.base().get_global_transform()).as_affine3a(),
            offset: Vec3::NEG_Y * radius,
            right: Vec3::X,
            sink: self.sink,
            slack: if contact.shape.is_foot() {
                self.slack
            } else {
                0.0
            },
            contact: match self.mass {
                0.0 => contact.with_pressure(Contact::DEFAULT_PRESSURE),
                mass => contact.with_mass(mass),
            },
        }
    }
}

impl From<Shape> for trodden::Shape {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Disc => Self::Disc,
            Shape::Box => Self::Box,
            Shape::Sphere => Self::Sphere,
            Shape::Capsule => Self::Capsule,
            Shape::LeftBoot => Self::LeftBoot,
            Shape::RightBoot => Self::RightBoot,
            Shape::Paw => Self::Paw,
            Shape::Hoof => Self::Hoof,
            Shape::Wheel => Self::Wheel,
        }
    }
}

impl From<Action> for trodden::Action {
    fn from(action: Action) -> Self {
        match action {
            Action::Press => Self::Press,
            Action::Scoop => Self::Scoop,
            Action::Melt => Self::Melt,
            Action::Plough => Self::Plough,
        }
    }
}
