//! The GPU gives the scalar reference's ground, to the bit. Without an adapter these tests fail.

#[path = "../../trodden/tests/ground/scenarios.rs"]
mod scenarios;

use std::sync::LazyLock;

use proptest::prelude::*;
use scenarios::*;
use trodden::glam::{DVec2, dvec2};
use trodden::internal::ScalarExecutor;
use trodden::*;
use trodden_gpu::{Gpu, GpuExecutor};

fn on(gpu: &Gpu) -> GpuExecutor {
    GpuExecutor::new(gpu.device(), gpu.queue()).unwrap()
}

fn executor() -> GpuExecutor {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());
    on(&GPU)
}

#[test]
fn the_pinned_hash_holds_also_under_a_budget_that_forces_eviction() {
    for budget in [256.0, 0.1] {
        let mut ground = playground(executor(), budget);
        assert_eq!(pinned_play(&mut ground), PINNED_HASH);
        assert_eq!(ground.executor().name(), "gpu");
        assert_eq!(
            ground.usage().compressed_tiles + ground.usage().paged_tiles > 0,
            budget < 1.0
        );
    }
}

#[test]
fn random_play_equals_the_scalar_reference() {
    let on_gpu = std::cell::RefCell::new(playground(executor(), 0.1));
    let blank = on_gpu.borrow_mut().save().unwrap();
    proptest!(seeded(24), |(moves in any_moves())| {
        let mut reference = playground(ScalarExecutor::default(), 256.0);
        perform(&mut reference, &moves);
        let mut ground = on_gpu.borrow_mut();
        ground.load(&blank).unwrap();
        perform(&mut ground, &moves);
        prop_assert_eq!(ground.summary(), reference.summary());
    });
}

/// More pieces on a tile than a workgroup takes at once, and more volume than 32 bits hold.
#[test]
fn a_dense_crowd_and_a_huge_plate_equal_the_cpu() {
    let summaries = [true, false].map(|is_gpu| {
        let mut ground = ground_of(Soil::sand(), 2.0);
        if is_gpu {
            ground.set_executor(executor());
        }
        for i in (0..700).map(f64::from) {
            let at = dvec2((i * 0.618).fract(), (i * 0.7549).fract()) + 20.0;
            ground
                .press(
                    &Contact::new(Shape::Hoof, at)
                        .with_heading(i as f32)
                        .with_mass(9.0 * i as f32),
                )
                .unwrap();
        }
        press(
            &mut ground,
            Contact::new(Shape::Box, DVec2::ZERO)
                .with_size(8.0, 8.0)
                .with_depth(2.0),
        );
        ground.summary().unwrap()
    });
    assert_eq!(summaries[0], summaries[1]);
    assert!(summaries[0].dug / (0.02 * 0.02 / 16384.0) > 2f64.powi(32));
}

#[test]
fn queries_catch_up_without_waiting() {
    let mut ground = playground(executor(), 256.0);
    press(&mut ground, Contact::new(Shape::Disc, dvec2(-1.5, 0.0)));
    assert_eq!(offset(&ground, -1.5, 0.0), 0.0);
    while !ground.refresh().unwrap() {}
    assert!(offset(&ground, -1.5, 0.0) < -0.1);
    assert!(!ground.tiles_changed_since(0).unwrap().is_empty());
}

#[test]
fn a_boot_that_stands_in_snow_gives_the_gpu_no_work() {
    let mut ground = ground_of(Soil::snow(), 0.3);
    ground.set_executor(executor());
    let boot = Contact::new(Shape::LeftBoot, DVec2::ZERO).with_mass(40.0);
    for (contact, has_work) in [
        (&boot, true),
        (&boot, false),
        (&boot.clone().with_mass(41.0), true),
    ] {
        ground.synchronize();
        let before = ground.revision();
        press(&mut ground, contact.clone());
        ground.synchronize();
        assert_eq!(ground.revision() > before, has_work);
    }
}

#[test]
fn tracks_survive_a_lost_device() {
    let gpu = Gpu::new().unwrap();
    let [mut ground, mut reference] = [
        playground(on(&gpu), 256.0),
        playground(CpuExecutor::default(), 256.0),
    ];
    for step in 0..12 {
        let boot = Contact::new(Shape::LeftBoot, dvec2(0.2 * f64::from(step) - 1.8, 0.0));
        press(&mut ground, boot.clone());
        press(&mut reference, boot);
        match step {
            3 => ground.synchronize(),
            7 => gpu.device().destroy(),
            _ => {}
        }
    }
    assert_eq!(ground.summary(), reference.summary());
    assert_eq!(ground.executor().name(), "cpu");
    ground.set_executor(executor());
    assert_eq!(pinned_play(&mut ground), pinned_play(&mut reference));
}
