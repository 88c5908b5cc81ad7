//! The benchmarks of the CPU executor.

use std::f64::consts::TAU;

use rayon::{ThreadPool, ThreadPoolBuilder};
use trodden::glam::{UVec2, dvec2};
use trodden::internal::executor::ScalarExecutor;
use trodden::{Contact, CpuExecutor, Ground, Shape, Soil};

use crate::baselines::CpuWindow;
use crate::census::{Work, check_same};
use crate::profile::profile;
use crate::timing::Times;
use crate::workload::{Traffic, Workload, step};
use crate::{Fallible, Measurement};

pub fn threads(count: usize) -> Fallible<ThreadPool> {
    Ok(ThreadPoolBuilder::new().num_threads(count).build()?)
}

/// Runs some more ticks of a workload.
fn run(workload: &Workload, ground: &mut Ground, ticks: u64) -> Fallible<Times> {
    let mut times = Times::default();
    for _ in 0..ticks {
        let contacts = workload.contacts(ground.ticks());
        times.add(|| step(ground, &contacts))?;
    }
    Ok(times)
}

/// The figure on snow goes by the benchmark's own name. Sand also slumps.
fn soils(name: &str) -> [(String, Soil); 2] {
    [
        (name.into(), Soil::snow()),
        (format!("{name}_sand"), Soil::sand()),
    ]
}

pub fn against_scalar() -> Fallible<Vec<Measurement>> {
    let (one, two, mut results) = (threads(1)?, threads(2)?, Vec::new());
    for (name, soil) in soils("cpu_vs_scalar") {
        let workload = Workload::boots(1000, 16.0, soil);
        let mut runs = [
            (
                &one,
                workload.ground(ScalarExecutor::default())?,
                Times::default(),
            ),
            (
                &one,
                workload.ground(CpuExecutor::default())?,
                Times::default(),
            ),
            (
                &two,
                workload.ground(CpuExecutor::default())?,
                Times::default(),
            ),
        ];
        // They take turns, so that a busy machine slows all alike. The first round warms up.
        for round in 0..6 {
            for (pool, ground, times) in &mut runs {
                let more = pool.install(|| run(&workload, ground, 6))?;
                times.0.extend(more.0.iter().filter(|_| round > 0));
            }
        }
        let [scalar, one_core, two_cores] = runs.each_ref().map(|run| run.2.mean());
        let mut steps = Vec::new();
        for (cores, (pool, ground, _)) in
            ["reference", "one_core", "two_cores"].iter().zip(&mut runs)
        {
            let name = format!("{name}_{cores}");
            steps.extend(pool.install(|| profile(&name, &workload, ground, 6, |_| Ok(())))?);
        }
        let [(_, reference, _), others @ ..] = &mut runs;
        others
            .iter_mut()
            .try_for_each(|other| check_same(&mut other.1, reference))?;
        results.extend([
            Measurement::new(&name, scalar / one_core, "x"),
            Measurement::new(format!("{name}_second_core"), one_core / two_cores, "x"),
            Measurement::new(format!("{name}_reference"), scalar, "ms"),
            Measurement::new(format!("{name}_one_core"), one_core, "ms"),
            Measurement::new(format!("{name}_two_cores"), two_cores, "ms"),
        ]);
        results.extend(Work::check(&workload, reference)?.measurements(&name));
        results.extend(steps);
    }
    Ok(results)
}

pub fn on_eight_cores() -> Fallible<Vec<Measurement>> {
    let mut results = Vec::new();
    for (name, soil) in soils("cores") {
        let workload = Workload::boots(10_000, 50.0, soil);
        let start = |count| -> Fallible<_> {
            Ok((
                threads(count)?,
                workload.ground(CpuExecutor::default())?,
                Times::default(),
            ))
        };
        let mut runs = [start(1)?, start(8)?];
        // They take turns, and the first round warms up.
        for round in 0..4 {
            for (pool, ground, times) in &mut runs {
                let more = pool.install(|| run(&workload, ground, 6))?;
                times.0.extend(more.0.iter().filter(|_| round > 0));
            }
        }
        let [(_, alone, one), (pool, shared, eight)] = &mut runs;
        check_same(shared, alone)?;
        results.extend([
            Measurement::new(&name, one.mean() / eight.mean(), "x"),
            Measurement::new(format!("{name}_one"), one.mean(), "ms"),
            Measurement::new(format!("{name}_eight"), eight.mean(), "ms"),
        ]);
        results.extend(pool.install(|| profile(&name, &workload, shared, 6, |_| Ok(())))?);
    }
    Ok(results)
}

pub fn against_window() -> Fallible<Vec<Measurement>> {
    threads(1)?.install(|| {
        let mut results = Vec::new();
        for (name, soil) in soils("cpu_vs_window") {
            let workload = Workload::wheels(soil);
            let (mut ground, mut window) =
                (workload.ground(CpuExecutor::default())?, CpuWindow::new());
            run(&workload, &mut ground, 600)?;
            let (mut ours, mut theirs) = (Times::default(), Times::default());
            for round in 0..6 {
                ours.0.extend(run(&workload, &mut ground, 100)?.0);
                for tick in 20 * round..20 * (round + 1) {
                    let contacts = workload.contacts(tick);
                    theirs.add(|| {
                        window.tick(&contacts);
                        Ok(())
                    })?;
                }
            }
            results.extend([
                Measurement::new(&name, theirs.mean() / ours.mean(), "x"),
                Measurement::new(format!("{name}_tick"), ours.mean(), "ms"),
                Measurement::new(format!("{name}_baseline"), theirs.mean(), "ms"),
            ]);
            results.extend(profile(&name, &workload, &mut ground, 200, |_| Ok(()))?);
            results.extend(Work::check(&workload, &mut ground)?.measurements(&name));
        }
        Ok(results)
    })
}

pub fn long_drive() -> Fallible<Vec<Measurement>> {
    const KILOMETRE_TICKS: u64 = 2000;
    // The lap ends 20 m short of the first prints.
    let radius = 100_020.0 / TAU;
    let workload = Workload {
        traffic: Traffic::Cars {
            count: 1,
            speed: 30.0,
            radius,
        },
        soil: Soil::snow(),
        budget_mb: 32.0,
    };
    let first_print = |ground: &Ground| {
        let corner = dvec2(radius - 0.5, 0.0);
        ground.height_patch(corner, corner + 2.5, UVec2::splat(126))
    };
    let mut ground = workload.ground(CpuExecutor::default())?;
    let (mut medians, mut most_bytes) = (Vec::new(), 0);
    let (untouched, mut printed) = (first_print(&ground)?, None);
    let mut steps = Vec::new();
    threads(1)?.install(|| -> Fallible<()> {
        for kilometre in 1..=100 {
            if kilometre == 99 {
                let weigh = |ground: &Ground| {
                    most_bytes = most_bytes.max(ground.usage().bytes);
                    Ok(())
                };
                steps = profile(
                    "long_drive_late",
                    &workload,
                    &mut ground,
                    KILOMETRE_TICKS,
                    weigh,
                )?;
                continue;
            }
            let mut times = Times::default();
            for _ in 0..KILOMETRE_TICKS {
                times.0.extend(run(&workload, &mut ground, 1)?.0);
                most_bytes = most_bytes.max(ground.usage().bytes);
                if ground.ticks() == 20 {
                    printed = Some(first_print(&ground)?);
                }
            }
            medians.push(times.median());
        }
        let mut fresh = workload.ground(CpuExecutor::default())?;
        steps.extend(profile(
            "long_drive_early",
            &workload,
            &mut fresh,
            KILOMETRE_TICKS,
            |_| Ok(()),
        )?);
        Ok(())
    })?;
    let (paged, most_mb) = (ground.usage().paged_tiles, most_bytes as f64 / 1_048_576.0);
    let work = Work::check(
        &Workload {
            budget_mb: 256.0,
            ..workload.clone()
        },
        &mut ground,
    )?;
    // A contact that stays above the rims brings the first tiles back from the disk.
    let touch = Contact::new(Shape::Box, dvec2(radius, 1.0)).with_size(4.0, 4.0);
    step(&mut ground, &[touch.with_depth(-0.5)])?;
    let found = first_print(&ground)?;
    if found == untouched || Some(found) != printed {
        return Err("the first print of the drive has changed".into());
    } else if most_mb > workload.budget_mb {
        return Err(format!("the drive took {most_mb} MiB, more than its budget").into());
    }
    let last = medians[medians.len() - 1];
    let mut results = vec![
        Measurement::new("long_drive", last / medians[0], "x"),
        Measurement::new("long_drive_vs_second_km", last / medians[1], "x"),
        Measurement::new("long_drive_first_km", medians[0], "ms"),
        Measurement::new("long_drive_second_km", medians[1], "ms"),
        Measurement::new("long_drive_last_km", last, "ms"),
        Measurement::new("long_drive_memory", most_mb, "MiB"),
        Measurement::new("long_drive_paged", paged as f64, "tiles"),
    ];
    results.extend(work.measurements("long_drive"));
    results.extend(steps);
    Ok(results)
}
