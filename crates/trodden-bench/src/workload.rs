//! What presses, where, and on which ground.

use std::f64::consts::TAU;

use trodden::glam::{DVec2, dvec2};
use trodden::{
    Builtin, Contact, Executor, FieldSettings, Grid, Ground, Heightfield, Layer, Material, Overlay,
    Shape, Soil, Terrain, Weather,
};

use crate::Fallible;

const TICK_RATE: f64 = 60.0;
/// Metres from one footfall to the next, and the ticks that this takes at 1.4 m/s.
const STEP: f64 = 0.75;
const STEP_TICKS: u64 = 32;
/// In so many first ticks walkers take a whole step each, which lays old trails quickly.
const HURRIED_TICKS: u64 = 32;

/// What presses. Lengths are in metres.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "its variants say what their fields are")]
pub enum Traffic {
    /// Cars of four wheels drive abreast around a circle, on fresh ground all the way.
    Cars { count: u64, speed: f64, radius: f64 },
    /// Boots land anywhere in a square, and a blizzard restores it between ticks.
    Boots { count: u64, side: f64 },
    /// People cross a square in straight lines, each with one boot on the ground in every tick.
    ///
    /// Any snowfall, in metres a second, fills the prints that they stand in.
    Walkers {
        count: u64,
        side: f64,
        snowfall: f32,
    },
}

/// Traffic on a ground.
#[derive(Clone)]
pub struct Workload {
    /// What presses.
    pub traffic: Traffic,
    /// What it presses into.
    pub soil: Soil,
    /// The ground's memory budget.
    pub budget_mb: f64,
}

impl Workload {
    pub(crate) fn wheels(soil: Soil) -> Self {
        let traffic = Traffic::Cars {
            count: 4,
            speed: 10.0,
            radius: 200.0,
        };
        Self {
            traffic,
            soil,
            budget_mb: 8.0,
        }
    }

    pub(crate) fn boots(count: u64, side: f64, soil: Soil) -> Self {
        let traffic = Traffic::Boots { count, side };
        Self {
            traffic,
            soil,
            budget_mb: 256.0,
        }
    }

    /// Rolling rock under 30 cm of the soil, with a file to page to.
    pub fn ground(&self, executor: impl Executor) -> Fallible<Ground> {
        let (side, snowfall) = match self.traffic {
            Traffic::Cars { radius, .. } => (2.5 * radius, 0.0),
            Traffic::Boots { side, .. } => (2.0 * side, 10.0),
            Traffic::Walkers { side, snowfall, .. } => (side + 10.0, snowfall),
        };
        let wave = |sample: u32| (f64::from(sample) / 10.0).sin();
        let height = |i: u32| (side / 200.0 * wave(i % 257) * wave(i / 257)) as f32;
        let heights = Grid::new(257, 257, (0..257 * 257).map(height).collect())?;
        let cover = Layer::from(Builtin::Snow).with_soil(self.soil.clone(), 0.3);
        let material =
            Material::new([Builtin::Rock]).with_overlay(Overlay::new(cover).with_max_slope(40.0));
        let terrain = Terrain::new(Heightfield::new(heights, DVec2::splat(side))?, material)?;
        let settings = FieldSettings::default().with_memory_budget_mb(self.budget_mb);
        let mut ground = Ground::new(terrain, settings)?.with_page_file(tempfile::tempfile()?);
        ground.set_executor(executor);
        ground.set_weather(Weather::default().with_snowfall(snowfall))?;
        Ok(ground)
    }

    /// Those of the tick with that number.
    pub fn contacts(&self, tick: u64) -> Vec<Contact> {
        match self.traffic {
            Traffic::Cars {
                count,
                speed,
                radius,
            } => (0..4 * count)
                .map(|index| wheel(index, tick, speed, radius))
                .collect(),
            Traffic::Boots { count, side } => (tick * count..(tick + 1) * count)
                .map(|index| {
                    let [x, z, heading, mass] = random(index);
                    boot(index, (dvec2(x, z) - 0.5) * side, heading * TAU, mass)
                })
                .collect(),
            Traffic::Walkers { count, side, .. } => {
                (0..count).map(|index| walker(index, tick, side)).collect()
            }
        }
    }
}

/// The whole tick, from contacts to cells.
pub fn tick(ground: &mut Ground, contacts: &[Contact]) -> Fallible<()> {
    ground.press_all(contacts)?;
    Ok(ground.tick().map(drop)?)
}

/// What a game pays in a frame of one tick: that, and bringing a GPU's cells back for queries.
pub fn step(ground: &mut Ground, contacts: &[Contact]) -> Fallible<()> {
    tick(ground, contacts)?;
    Ok(ground.refresh().map(drop)?)
}

fn wheel(index: u64, tick: u64, speed: f64, radius: f64) -> Contact {
    let radius = radius + 5.0 * (index / 4) as f64 + 1.6 * (index % 2) as f64;
    let rolled = |tick: u64| speed * tick as f64 / TICK_RATE + 2.7 * (index / 2 % 2) as f64;
    let pose = |tick| {
        let angle = rolled(tick) / radius;
        (
            radius * DVec2::from_angle(angle),
            (angle.to_degrees() + 180.0) as f32,
        )
    };
    let (before, now) = (pose(tick), pose(tick + 1));
    Contact::new(Shape::Wheel, now.0)
        .with_heading(now.1)
        .with_mass(400.0)
        .with_rolled(rolled(tick + 1))
        .swept_from(before.0, before.1)
}

fn walker(index: u64, tick: u64, side: f64) -> Contact {
    let [x, z, heading, mass] = random(index);
    let tick = tick + (STEP_TICKS - 1) * tick.min(HURRIED_TICKS);
    let (steps, ahead) = (
        (tick + index) / STEP_TICKS,
        DVec2::from_angle(heading * TAU),
    );
    let aside = if steps.is_multiple_of(2) { -0.1 } else { 0.1 };
    let at = dvec2(x, z) * side + ahead * STEP * steps as f64 + ahead.perp() * aside;
    let at = at.rem_euclid(DVec2::splat(side)) - side / 2.0;
    boot(steps, at, (heading + 0.25) * TAU, mass).with_id(index as u32)
}

/// The left one on even steps, under one of 16 masses from 50 to 110 kg.
fn boot(step: u64, at: DVec2, radians: f64, mass: f64) -> Contact {
    let shape = if step.is_multiple_of(2) {
        Shape::LeftBoot
    } else {
        Shape::RightBoot
    };
    Contact::new(shape, at)
        .with_heading(radians.to_degrees() as f32)
        .with_mass(50.0 + 4.0 * (16.0 * mass).floor() as f32)
}

/// Four numbers from 0 to 1, by SplitMix64.
pub fn random(seed: u64) -> [f64; 4] {
    let mut bits = (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^= bits >> 31;
    [0, 16, 32, 48].map(|shift| f64::from((bits >> shift) as u16) / 65536.0)
}

#[cfg(test)]
mod tests {
    use trodden::CpuExecutor;
    use trodden_gpu::{Gpu, GpuExecutor};

    use super::*;
    use crate::census::check_same;

    /// Enough contacts and tiles for several batches, shards and the GPU's path for large ticks.
    #[test]
    fn a_crowd_pressed_at_once_on_the_gpu_equals_one_pressed_singly_and_backwards() {
        let gpu = Gpu::new().unwrap();
        let traffic = Traffic::Walkers {
            count: 2500,
            side: 20.0,
            snowfall: 0.0,
        };
        let workload = Workload {
            traffic,
            soil: Soil::snow(),
            budget_mb: 256.0,
        };
        let mut at_once = workload
            .ground(GpuExecutor::new(gpu.device(), gpu.queue()).unwrap())
            .unwrap();
        let mut singly = workload.ground(CpuExecutor::default()).unwrap();
        for tick in 0..2 {
            let contacts = workload.contacts(tick);
            let invalid = [
                contacts[0].clone(),
                contacts[1].clone().with_size(-1.0, 1.0),
            ];
            assert!(at_once.press_all(&invalid).is_err());
            step(&mut at_once, &contacts).unwrap();
            contacts
                .iter()
                .rev()
                .for_each(|contact| singly.press(contact).unwrap());
            singly.tick().unwrap();
        }
        check_same(&mut at_once, &mut singly).unwrap();
    }
}
