//! The time that the GPU takes over all of a frame's cameras, shadows included.

use std::time::Instant;

use anyhow::Result;
use bevy::core_pipeline::core_3d::main_opaque_pass_3d;
use bevy::core_pipeline::schedule::{Core3d, Core3dSystems, camera_driver};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::{
    RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue,
};
use trodden_gpu::{Gpu, wgpu};

use crate::offscreen::Offscreen;

/// Milliseconds.
#[derive(Clone, Copy)]
pub struct FrameTime {
    pub total: f64,
    /// All that comes before the main pass. None where only wall time can be taken.
    pub shadows: Option<f64>,
}

/// None where there are no timestamps to trust. Wall time is taken then.
pub struct Stopwatch(Option<wgpu::Buffer>);

impl Stopwatch {
    pub fn new(offscreen: &mut Offscreen, gpu: &Gpu) -> Self {
        let device = offscreen
            .app
            .world()
            .resource::<RenderDevice>()
            .wgpu_device()
            .clone();
        if gpu.is_software()
            || !device
                .features()
                .contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS)
        {
            return Self(None);
        }
        let queries = device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 3,
        });
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let times = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 24,
            usage,
            mapped_at_creation: false,
        });
        let stamp = |index| {
            let queries = queries.clone();
            move |mut context: RenderContext| {
                context.command_encoder().write_timestamp(&queries, index)
            }
        };
        let ([start, early_lap, lap], target) = ([0, 1, 1].map(stamp), times.clone());
        let stop = move |mut context: RenderContext| {
            context.command_encoder().write_timestamp(&queries, 2);
            context
                .command_encoder()
                .resolve_query_set(&queries, 0..3, &target, 0);
        };
        // Resolving waits for every query, so the lap is written also in a frame without a camera.
        let around = (
            (start, early_lap).chain().before(camera_driver),
            stop.after(camera_driver),
        );
        offscreen
            .app
            .sub_app_mut(RenderApp)
            .add_systems(RenderGraph, around.in_set(RenderGraphSystems::Render))
            .add_systems(
                Core3d,
                lap.before(main_opaque_pass_3d)
                    .in_set(Core3dSystems::MainPass),
            );
        Self(Some(times))
    }

    pub fn unit(&self) -> &'static str {
        if self.0.is_some() {
            "ms"
        } else {
            "ms of wall time"
        }
    }

    /// Draws a frame.
    pub fn frame(&self, offscreen: &mut Offscreen) -> Result<FrameTime> {
        let start = Instant::now();
        offscreen.step()?;
        let Some(times) = &self.0 else {
            return Ok(FrameTime {
                total: start.elapsed().as_secs_f64() * 1.0e3,
                shadows: None,
            });
        };
        let world = offscreen.app.world();
        let (device, queue) = (
            world.resource::<RenderDevice>().wgpu_device(),
            world.resource::<RenderQueue>(),
        );
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(device, queue, &times.slice(..), move |bytes| {
            _ = sender.send(bytes.map(|bytes| bytemuck::pod_read_unaligned::<[u64; 3]>(&bytes)));
        });
        device.poll(wgpu::PollType::wait_indefinitely())?;
        let [first, lap, last] = receiver.recv()??;
        let until =
            |end: u64| (end - first) as f64 * f64::from(queue.get_timestamp_period()) / 1.0e6;
        Ok(FrameTime {
            total: until(last),
            shadows: Some(until(lap)),
        })
    }
}
