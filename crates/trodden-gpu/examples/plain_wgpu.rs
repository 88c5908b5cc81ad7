//! Ticks ground on a wgpu device that the program opened itself, as an engine other than Bevy would,
//! and prints the rut's cross-section.

use trodden::glam::{DVec2, UVec2};
use trodden::*;
use trodden_gpu::{GpuExecutor, wgpu};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    let mut ground = drive(on_own_device()?)?;
    // A renderer or a physics engine takes its heights from such a patch.
    let patch = ground.height_patch(
        DVec2::new(-0.4, -2.0),
        DVec2::new(0.4, -1.0),
        UVec2::new(21, 2),
    )?;
    for height in &patch.samples()[..21] {
        println!("{height:.3} m {}", "#".repeat((height * 200.0) as usize));
    }
    println!("hash {:016x}", ground.summary()?.hash);
    Ok(())
}

fn on_own_device() -> Outcome<GpuExecutor> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    Ok(GpuExecutor::new(&device, &queue)?)
}

/// A wheel rolls through mud for a second.
fn drive(executor: impl Executor) -> Outcome<Ground> {
    let mud = Layer::from(Builtin::Mud).with_soil(Soil::mud(), 0.15);
    let terrain = Terrain::new(
        Heightfield::level(DVec2::splat(100.0))?,
        Material::new([mud]),
    )?;
    let mut ground = Ground::new(terrain, FieldSettings::default())?;
    ground.set_executor(executor);
    for frame in 0..60 {
        let at = |frame| DVec2::new(0.0, -0.05 * f64::from(frame));
        let wheel = Contact::new(Shape::Wheel, at(frame + 1)).with_mass(150.0);
        ground.press(
            &wheel
                .swept_from(at(frame), 0.0)
                .with_rolled(-at(frame + 1).y),
        )?;
        ground.tick()?;
        // Once a frame. It never waits, so queries are a few frames old.
        ground.refresh()?;
    }
    ground.synchronize();
    Ok(ground)
}

#[test]
fn the_gpu_makes_the_same_rut_as_the_cpu() -> Outcome<()> {
    let mut ground = drive(on_own_device()?)?;
    assert_eq!(ground.executor().name(), "gpu");
    assert!(ground.probe(DVec2::new(0.0, -2.0)).unwrap().offset < -0.05);
    assert_eq!(
        ground.summary()?.hash,
        drive(CpuExecutor::default())?.summary()?.hash
    );
    Ok(())
}
