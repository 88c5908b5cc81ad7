//! Whether executors agree to the bit over a billion random contacts.

use rayon::prelude::*;
use trodden::glam::{DVec2, Vec2, dvec2};
use trodden::internal::executor::ScalarExecutor;
use trodden::internal::reader;
use trodden::{
    Action, Builtin, Contact, CpuExecutor, Executor, FieldSettings, Grid, Ground, Heightfield,
    Layer, Material, Shape, Soil, Terrain, Weather,
};
use trodden_gpu::{Gpu, GpuExecutor};

use crate::census::check_same;
use crate::workload::random;
use crate::{Fallible, Measurement};

/// Contacts on a square metre in a tick. Together they about cover it once.
const DENSITY: f64 = 100.0;

/// Some ticks of contacts all over a square.
#[derive(Clone, Copy)]
struct Trial {
    side: f64,
    ticks: u64,
}

pub fn against_the_gpu(gpu: &Gpu) -> Fallible<Vec<Measurement>> {
    let sample = Trial {
        side: 10.0,
        ticks: 100,
    };
    let whole = match gpu.is_software() {
        true => Trial { ticks: 4, ..sample },
        false => Trial {
            side: 50.0,
            ticks: 4000,
        },
    };
    std::thread::scope(|scope| {
        let scalar = scope.spawn(|| sample.run("billion_scalar", ScalarExecutor::default()));
        let mut results = whole.run("billion_gpu", GpuExecutor::new(gpu.device(), gpu.queue())?)?;
        results.extend(scalar.join().map_err(|_| "the scalar rule panicked")??);
        Ok(results)
    })
}

impl Trial {
    /// Compares every cell of an executor with those of the CPU's, after every tick.
    fn run(self, name: &str, executor: impl Executor) -> Fallible<Vec<Measurement>> {
        let (mut ground, mut reference) =
            (self.ground(executor)?, self.ground(CpuExecutor::default())?);
        let (count, mut compared, mut differing) = ((DENSITY * self.side * self.side) as u64, 0, 0);
        let mut contacts = Vec::new();
        for tick in 0..self.ticks {
            let each = (0..count as usize).into_par_iter();
            each.map(|i| self.contact(tick * count + i as u64))
                .collect_into_vec(&mut contacts);
            ground.press_all(&contacts)?;
            let tick = ground.tick()?;
            if ground.executor().name() == "gpu" && ground.refresh()? {
                return Err("a tick did not run on the GPU".into());
            }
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
        if differing == 0 {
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

    /// Rolling patches of snow, sand and mud that blend into each other, in weather that keeps refilling them.
    fn ground(self, executor: impl Executor) -> Fallible<Ground> {
        let side = self.side + 4.0;
        let samples = (side / 2.0) as u32;
        let each = || (0..u64::from(samples * samples)).map(random);
        let heights = Grid::new(
            samples,
            samples,
            each().map(|[height, ..]| height as f32).collect(),
        )?;
        let paint = |[_, layer, ..]: [f64; 4]| {
            std::array::from_fn(|own| 255 * u8::from(own == (3.0 * layer) as usize))
        };
        let soils = [
            (Builtin::Snow, Soil::snow(), 0.3),
            (Builtin::Sand, Soil::sand(), 0.2),
            (Builtin::Mud, Soil::mud(), 0.1),
        ];
        let material = Material::new(
            soils.map(|(look, soil, depth)| Layer::from(look).with_soil(soil, depth)),
        );
        let terrain = Terrain::new(Heightfield::new(heights, DVec2::splat(side))?, material)?
            .with_blend_maps(vec![Grid::new(
                samples,
                samples,
                each().map(paint).collect(),
            )?])?;
        let mut ground = Ground::new(terrain, FieldSettings::default())?;
        ground.set_executor(executor);
        ground.set_weather(Weather::default().with_snowfall(1.0).with_wind(20.0))?;
        Ok(ground)
    }

    /// Of any shape, load and action. Most are a few cells across, or a billion would take hours.
    fn contact(self, index: u64) -> Contact {
        let [
            [x, z, heading, shape],
            [size, aspect, load, kind],
            [across, along, turn, action],
        ] = [0, 1, 2].map(|part| random(3 * index + part).map(|share| share as f32));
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
        let width = 0.02 / (1.001 - size).sqrt();
        let at = (dvec2(x.into(), z.into()) - 0.5) * self.side;
        let mut contact = Contact::new(shapes[(10.0 * shape) as usize].clone(), at)
            .with_size(width, width * (1.0 + aspect))
            .with_heading(360.0 * heading)
            .with_rolled(turn.into());
        contact = match kind {
            ..0.7 => contact.with_pressure(2.0e5 * load * load),
            _ => contact.with_depth(0.2 * load - 0.02),
        };
        if (0.6..0.8).contains(&kind) {
            contact.sweep = 0.04 * (Vec2::new(across, along) - 0.5);
            contact.turn = 20.0 * (turn - 0.5);
        }
        match (&contact.shape, (2000.0 * action) as u32) {
            (Shape::Soft { .. }, _) => contact,
            (_, 0) => contact.with_action(Action::Scoop),
            (_, 1) => contact.with_action(Action::Melt),
            (_, 2) => contact.with_action(Action::Blast),
            (_, 3) => contact.with_action(Action::Plough),
            (_, 4) => contact.with_action(Action::heap(0.002 * load)),
            (Shape::Wheel, ..50) => contact.with_spin(0.1 * (along - 0.5)),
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
        let results = Trial {
            side: 5.0,
            ticks: 3,
        }
        .run("", executor)
        .unwrap();
        let [contacts, dug, compared, differing] = [0, 1, 2, 3].map(|i| results[i].value);
        assert_eq!((contacts, differing), (7500.0, 0.0));
        assert!(dug > 0.2 && compared > 3.0 * 250.0 * 250.0, "{results:?}");
    }
}
