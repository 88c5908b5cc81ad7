//! What the ground does in each physics step, and in each frame.

use godot::classes::{DisplayServer, Engine};
use godot::prelude::*;
use trodden_draw::{Request, Subdivision};

use super::TroddenGround;
use crate::convert::vector3;
use crate::deformer::TroddenDeformer;
use crate::draw::{Picture, Stage, view};
use crate::weather::TroddenWeather;

#[derive(Clone, Copy, Default, GodotConvert, Var, Export)]
#[godot(via = GString)]
pub enum Quality {
    Low,
    #[default]
    Medium,
    High,
}

#[derive(Clone, Copy, Default, GodotConvert, Var, Export)]
#[godot(via = GString)]
pub enum DebugView {
    #[default]
    Off,
    Albedo,
    Normals,
    Tracks,
    Lod,
    Weights,
    Wireframe,
}

#[derive(Default)]
pub enum Drawing {
    /// To start with the next frame.
    #[default]
    Due,
    Running(Picture),
    /// There is no display, or it has failed.
    Off,
}

impl TroddenGround {
    pub(super) fn run_due_ticks(&mut self) {
        let seconds = self.base().get_physics_process_delta_time();
        let due = self.level.as_mut().map(|own| own.take_due_ticks(seconds));
        self.run_ticks(due.unwrap_or(0), false);
    }

    /// Returns whether all went well.
    pub(super) fn run_ticks(&mut self, ticks: u32, may_wait: bool) -> bool {
        self.follow_pose();
        let children = self.base().get_children();
        let weather =
            (children.iter_shared()).find_map(|own| own.try_cast::<TroddenWeather>().ok());
        let weather = weather.map(|own| own.bind().weather());
        let (id, mut deformers) = (
            self.base().instance_id(),
            TroddenDeformer::all(&self.base()),
        );
        let Some(level) = &mut self.level else {
            return false;
        };
        let mut outcome = level.set_weather(weather);
        for left in (1..=ticks).rev() {
            for deformer in &mut deformers {
                outcome = outcome.and(deformer.bind_mut().press(id, &mut level.grounds, left));
            }
            outcome = outcome.and(level.tick(self.play_script, may_wait));
        }
        let mut scoops = Vec::new();
        for ground in &mut level.grounds {
            outcome = outcome.and(ground.refresh().map(drop));
            let taken = ground.take_scoops().into_iter();
            scoops.extend(taken.flat_map(|own| Some((ground.probe(own.at)?.position, own))));
        }
        for (position, scoop) in scoops {
            let position = vector3(position.as_vec3());
            self.signals()
                .scooped()
                .emit(position, scoop.volume, i64::from(scoop.id));
        }
        outcome.inspect_err(|error| self.report(error)).is_ok()
    }

    pub(super) fn draw(&mut self) {
        self.follow_pose();
        if let Err(error) = self.try_drawing() {
            self.report(format_args!("it is not drawn, since {error}"));
            self.drawing = Drawing::Off;
        }
    }

    fn try_drawing(&mut self) -> Result<(), Box<dyn std::error::Error>> {
        if let (Drawing::Due, Some(level)) = (&self.drawing, &mut self.level) {
            self.drawing = match DisplayServer::singleton().get_name() == "headless" {
                true => Drawing::Off,
                false => Drawing::Running(Picture::new(&mut level.grounds)?),
            };
        }
        let node = self.to_gd().upcast::<Node3D>();
        let (Drawing::Running(picture), Some(level)) = (&mut self.drawing, &mut self.level) else {
            return Ok(());
        };
        let world = node.get_world_3d().filter(|_| node.is_visible_in_tree());
        let stage = Stage {
            scenario: world.map_or(Rid::Invalid, |world| world.get_scenario()),
            layers: self.layers,
            sun: self.sun.find(&node),
        };
        // The editor runs no ticks.
        let engine = Engine::singleton();
        let steps =
            engine.get_physics_interpolation_fraction() * f64::from(!engine.is_editor_hint());
        let seconds = steps * node.get_physics_process_delta_time();
        let overstep = level.overstep + seconds * f64::from(level.scene.field.tick_rate);
        let request = Request {
            cameras: &view::cameras(&node, &self.cameras),
            subdivision: Subdivision {
                near: level.scene.subdivision.near.into(),
                far: level.scene.subdivision.far.into(),
                segments: level.scene.subdivision.max,
            },
            quality: self.quality.into(),
            has_spray: self.spray,
            overstep: overstep as f32,
            view: self.debug_view.into(),
            takes_bricks: true,
            ..Request::default()
        };
        if let Some(fault) = picture.update(&mut level.grounds, &request, stage)? {
            self.report(fault);
        }
        Ok(())
    }
}

impl From<Quality> for trodden_draw::Quality {
    fn from(quality: Quality) -> Self {
        match quality {
            Quality::Low => Self::Low,
            Quality::Medium => Self::Medium,
            Quality::High => Self::High,
        }
    }
}

impl From<DebugView> for Option<trodden_draw::DebugView> {
    fn from(view: DebugView) -> Self {
        use trodden_draw::DebugView as View;
        Some(match view {
            DebugView::Off => return None,
            DebugView::Albedo => View::Albedo,
            DebugView::Normals => View::Normals,
            DebugView::Tracks => View::Tracks,
            DebugView::Lod => View::Lod,
            DebugView::Weights => View::Weights,
            DebugView::Wireframe => View::Wireframe,
        })
    }
}
