//! The choice of executor.

use std::sync::Arc;

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue, WgpuWrapper};
use bevy_trodden::prelude::*;
use trodden_gpu::Gpu;

/// A game of two grounds, with a device and nothing that draws.
fn game(backend: Backend) -> App {
    let (mut app, gpu) = (App::new(), Gpu::new().unwrap());
    app.add_plugins((
        MinimalPlugins,
        TroddenPlugin::default().with_backend(backend),
    ))
    .insert_resource(RenderDevice::from(gpu.device().clone()))
    .insert_resource(RenderQueue(Arc::new(WgpuWrapper::new(gpu.queue().clone()))));
    let level = Heightfield::level(DVec2::splat(10.0)).unwrap();
    let terrain = Terrain::new(level, GroundMaterial::new([Builtin::Snow])).unwrap();
    for _ in 0..2 {
        app.world_mut().spawn(Ground::new(terrain.clone()));
    }
    app
}

/// After one more frame.
fn executors(app: &mut App) -> Vec<&'static str> {
    app.update();
    let world = app.world_mut();
    let mut grounds = world.query::<&Ground>();
    grounds
        .iter(world)
        .map(|ground| ground.executor().name())
        .collect()
}

#[test]
fn a_game_that_starts_on_the_gpu_is_there_in_its_first_frame() {
    assert_eq!(executors(&mut game(Backend::Gpu)), ["gpu"; 2]);
}

#[test]
fn frames_go_on_while_the_kernels_compile_and_that_happens_once() {
    let mut app = game(Backend::Cpu);
    app.update();
    app.insert_resource(Backend::Gpu);
    assert_eq!(executors(&mut app), ["cpu"; 2]);
    let has_switched = (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        executors(&mut app) == ["gpu"; 2]
    });
    assert!(has_switched);
    for (backend, name) in [(Backend::Cpu, "cpu"), (Backend::Gpu, "gpu")] {
        app.insert_resource(backend);
        assert_eq!(executors(&mut app), [name; 2]);
    }
}
