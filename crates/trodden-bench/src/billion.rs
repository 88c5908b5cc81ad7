//! Whether executors agree to the bit over a billion random contacts.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use trodden::glam::{DVec2, Vec2, dvec2};
use trodden::internal::executor::ScalarExecutor;
use trodden::internal::reader;
use trodden::{
    Action, Builtin, Contact, CpuExecutor, Executor, FieldSettings, Grid, Ground, Heightfield,
    Layer, Material, Overlay, Shape, Soil, Terrain, Weather,
};
use trodden_gpu::{Gpu, GpuExecutor};

use crate::census::{Census, check_same};
use crate::workload::random;
use crate::{Fallible, Measurement};

/// The shapes, sizes and loads in a tick. Every tick draws new ones.
const KINDS: u64 = 64;

/// Some ticks of contacts all over a square.
#[derive(Clone, Copy)]
struct Trial {
    side: f64,
    contacts: u64,
    ticks: u64,
}

pub fn against_the_gpu(gpu: &Gpu) -> Fallible<Vec<Measurement>> {
    let trial = |side, contacts, ticks| Trial {
        side,
        contacts,
        ticks,
    };
    let sample = trial(10.0, 5000, 200);
    let whole = match gpu.is_software() {
        true => trial(10.0, 5000, 8),
        false => trial(50.0, 125_000, 8000),
    };
    let mut results = sample.run("billion_scalar", ScalarExecutor::default())?;
    results.extend(whole.run("billion_gpu", GpuExecutor::new(gpu.device(), gpu.queue())?)?);
    Ok(results)
}

impl Trial {
    /// Compares every cell of an executor with those of the CPU's, after every tick.
    fn run(self, name: &str, executor: impl Executor) -> Fallible<Vec<Measurement>> {
        let (executor, counts) = Census::new(executor, u64::MAX);
        let (mut ground, mut reference) =
            (self.ground(executor)?, self.ground(CpuExecutor::default())?);
        let (mut contacts, mut compared, mut differing) = (Vec::new(), 0, 0);
        for tick in 0..self.ticks {
            let each = (0..self.contacts as usize).into_par_iter();
            each.map(|index| self.contact(tick, index as u64))
                .collect_into_vec(&mut contacts);
            ground.press_all(&contacts)?;
            let tick = ground.tick()?;
            ground.refresh()?;
            reference.apply(&tick)?;
            ground.synchronize();
            for tile in reference.tiles() {
                let own = reader::stored_tile(&mut ground, tile)?;
                let ((own, _), (expected, _)) = (own
                    .zip(reader::stored_tile(&mut reference, tile)?))
                .ok_or("a tile was paged")?;
                compared += own.len();
                differing += own.iter().zip(&*expected).filter(|(a, b)| a != b).count();
            }
        }
        if ground.executor().name() != "scalar" && counts.started.load(Relaxed) != self.ticks {
            return Err("a tick did not run on the GPU".into());
        } else if differing == 0 {
            check_same(&mut ground, &mut reference)?;
        }
        let summary = ground.summary()?;
        Ok(vec![
            Measurement::new(
                format!("{name}_contacts"),
                summary.contacts as f64,
                "contacts",
            ),
            Measurement::new(format!("{name}_dug"), summary.dug, "m3"),
            Measurement::new(format!("{name}_compared"), compared as f64, "cells"),
            Measurement::new(format!("{name}_differing"), differing as f64, "cells"),
        ])
    }

    /// Rolling sand, with mud and snow over parts of it, in weather that keeps refilling them.
    fn ground(self, executor: impl Executor) -> Fallible<Ground> {
        let heights = Grid::new(9, 9, (0..81).map(|i| random(i)[0] as f32).collect())?;
        let soft = |look, soil, depth| Layer::from(look).with_soil(soil, depth);
        let half = || Vec::from_iter((0..24).map(|i| 255 * u8::from(i < 11)));
        let mud =
            Overlay::new(soft(Builtin::Mud, Soil::mud(), 0.1)).with_mask(Grid::new(1, 24, half())?);
        let snow = Overlay::new(soft(Builtin::Snow, Soil::snow(), 0.3)).with_mask(Grid::new(
            24,
            1,
            half(),
        )?);
        let material = Material::new([soft(Builtin::Sand, Soil::sand(), 0.2)])
            .with_overlay(mud)
            .with_overlay(snow);
        let terrain = Terrain::new(
            Heightfield::new(heights, DVec2::splat(self.side + 4.0))?,
            material,
        )?;
        let mut ground = Ground::new(terrain, FieldSettings::default().with_cell_size(0.04))?;
        ground.set_executor(executor);
        ground.set_weather(Weather::default().with_snowfall(1.0).with_wind(20.0))?;
        Ok(ground)
    }

    /// Of any shape, load and action. Most are a few cells across, or a billion would take hours.
    fn contact(self, tick: u64, index: u64) -> Contact {
        let (own, kind) = (tick * self.contacts + index, tick * KINDS + index % KINDS);
        let [
            [x, z, heading, action],
            [across, along, turn, motion],
            [shape, size, aspect, load],
        ] = [3 * own, 3 * own + 1, 3 * kind + 2].map(|seed| random(seed).map(|share| share as f32));
        let shapes = [
            Shape::Disc,
            Shape::Box,
            Shape::Sphere,
            Shape::Capsule,
            Shape::Wheel,
            Shape::LeftBoot,
            Shape::RightBoot,
            Shape::Paw,
            Shape::Hoof,
            Shape::soft(3.0 * load, 4.0 * aspect),
        ];
        let width = 0.025 / (1.001 - size).sqrt();
        let at = (dvec2(x.into(), z.into()) - 0.5) * self.side;
        let mut contact = Contact::new(shapes[(10.0 * shape) as usize].clone(), at)
            .with_size(width, width * (1.0 + aspect))
            .with_heading(360.0 * heading)
            .with_rolled(turn.into());
        contact = match kind % 4 {
            ..3 => contact.with_pressure(2.0e5 * load * load),
            _ => contact.with_depth(0.2 * load - 0.02),
        };
        if motion < 0.1 {
            contact.sweep = 0.04 * (Vec2::new(across, along) - 0.5);
            contact.turn = 20.0 * (turn - 0.5);
        }
        match (&contact.shape, (8000.0 * action) as u32) {
            (Shape::Soft { .. }, _) => contact,
            (_, 0) => contact.with_action(Action::Scoop),
            (_, 1) => contact.with_action(Action::Melt),
            (_, 2) => contact.with_action(Action::Blast),
            (_, 3) => contact.with_action(Action::Plough),
            (_, 4) => contact.with_action(Action::heap(0.002 * load)),
            (Shape::Wheel, ..100) => contact.with_spin(0.1 * (along - 0.5)),
            _ => contact,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_trial_moves_soil_and_finds_no_difference_on_the_gpu() {
        let gpu = Gpu::new().unwrap();
        let executor = GpuExecutor::new(gpu.device(), gpu.queue()).unwrap();
        let trial = Trial {
            side: 8.0,
            contacts: 2500,
            ticks: 3,
        };
        let results = trial.run("", executor).unwrap();
        let [contacts, dug, compared, differing] = [0, 1, 2, 3].map(|i| results[i].value);
        assert_eq!((contacts, differing), (7500.0, 0.0));
        assert!(dug > 0.1 && compared > 3.0 * 200.0 * 200.0, "{results:?}");
    }
}
