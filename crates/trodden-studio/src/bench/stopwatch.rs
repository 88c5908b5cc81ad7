//! The time that the GPU takes over all of a frame's cameras, shadows included.

use std::time::Instant;

use anyhow::Result;
use bevy::core_pipeline::schedule::camera_driver;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::{
    RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue,
};
use trodden_gpu::{Gpu, wgpu};

use crate::offscreen::Offscreen;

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
            count: 2,
        });
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let times = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 16,
            usage,
            mapped_at_creation: false,
        });
        let (shared, target) = (queries.clone(), times.clone());
        let start =
            move |mut context: RenderContext| context.command_encoder().write_timestamp(&shared, 0);
        let stop = move |mut context: RenderContext| {
            context.command_encoder().write_timestamp(&queries, 1);
            context
                .command_encoder()
                .resolve_query_set(&queries, 0..2, &target, 0);
        };
        let around = (start.before(camera_driver), stop.after(camera_driver));
        offscreen
            .app
            .sub_app_mut(RenderApp)
            .add_systems(RenderGraph, around.in_set(RenderGraphSystems::Render));
        Self(Some(times))
    }

    pub fn unit(&self) -> &'static str {
        if self.0.is_some() {
            "ms"
        } else {
            "ms of wall time"
        }
    }

    /// Draws a frame, and returns its milliseconds.
    pub fn frame(&self, offscreen: &mut Offscreen) -> Result<f64> {
        let start = Instant::now();
        offscreen.step()?;
        let Some(times) = &self.0 else {
            return Ok(start.elapsed().as_secs_f64() * 1.0e3);
        };
        let world = offscreen.app.world();
        let (device, queue) = (
            world.resource::<RenderDevice>().wgpu_device(),
            world.resource::<RenderQueue>(),
        );
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(device, queue, &times.slice(..), move |bytes| {
            _ = sender.send(bytes.map(|bytes| bytemuck::pod_read_unaligned::<[u64; 2]>(&bytes)));
        });
        device.poll(wgpu::PollType::wait_indefinitely())?;
        let [first, last] = receiver.recv()??;
        Ok((last - first) as f64 * f64::from(queue.get_timestamp_period()) / 1.0e6)
    }
}
