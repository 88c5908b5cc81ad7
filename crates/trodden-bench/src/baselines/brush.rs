//! A contact as the baselines press it: a rounded box with soft walls. `brush.wgsl` is its twin.

use bytemuck::{Pod, Zeroable};
use trodden::Contact;
use trodden::glam::Vec2;
use trodden_gpu::Gpu;
use trodden_gpu::wgpu::{Buffer, BufferUsages};

const CELL: f32 = 0.02;
/// Units of height in a metre.
pub const UNITS: f32 = 16384.0;
/// The most in a tick.
const MOST_BRUSHES: usize = 1024;

/// Lengths are in cells.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Brush {
    pub centre: Vec2,
    right: Vec2,
    half: Vec2,
    pub reach: f32,
    /// In units of height.
    depth: f32,
}

impl Brush {
    pub fn new(contact: &Contact) -> Self {
        let half = (contact.size + Vec2::Y * contact.sweep.length()) / CELL / 2.0;
        Self {
            centre: (contact.at.as_vec2() - contact.sweep / 2.0) / CELL,
            right: Vec2::from_angle(contact.heading.to_radians()),
            half,
            reach: half.length() + 1.0,
            depth: 0.1 * UNITS,
        }
    }

    /// How deep it presses at a place.
    #[inline(always)]
    pub fn depth_at(&self, at: Vec2) -> f32 {
        let from = at - self.centre;
        let along = Vec2::new(from.dot(self.right), from.dot(self.right.perp()));
        let outside = (along.abs() - self.half + 1.0).max(Vec2::ZERO).length();
        self.depth * (1.0 - outside / 2.0).max(0.0)
    }
}

/// A tick's brushes on the GPU.
pub struct Brushes(pub Buffer);

impl Brushes {
    pub fn new(gpu: &Gpu) -> Self {
        Self(super::buffer(
            gpu,
            MOST_BRUSHES * size_of::<Brush>(),
            BufferUsages::STORAGE,
        ))
    }

    /// Returns how many there are.
    pub fn write(&self, gpu: &Gpu, contacts: &[Contact]) -> u32 {
        let brushes: Vec<_> = contacts.iter().map(Brush::new).collect();
        gpu.queue()
            .write_buffer(&self.0, 0, bytemuck::cast_slice(&brushes));
        brushes.len() as u32
    }
}
