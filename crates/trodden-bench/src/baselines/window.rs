//! What shipped games do: a dense field that wraps around the player, with all of a tick's stamps
//! in one batch and then one settling pass over all of it.

use fearless_simd::{Level, dispatch};
use trodden::Contact;
use trodden_gpu::Gpu;
use trodden_gpu::wgpu::BufferUsages;

use super::brush::{Brush, Brushes};
use super::{Kernel, buffer, submit};

const SIDE: usize = 2048;
/// The greatest step that holds: 34 degrees.
const TALUS: i32 = 220;
const SOURCE: &str = concat!(include_str!("brush.wgsl"), include_str!("window.wgsl"));

type Row = [i32; SIDE];

pub struct CpuWindow {
    rows: Vec<Row>,
}

impl CpuWindow {
    pub fn new() -> Self {
        Self {
            rows: vec![[0; SIDE]; SIDE],
        }
    }

    pub fn tick(&mut self, contacts: &[Contact]) {
        dispatch!(Level::new(), _ => {
            contacts.iter().for_each(|contact| self.press(&Brush::new(contact)));
            self.settle();
        });
    }

    #[inline(always)]
    fn press(&mut self, brush: &Brush) {
        let [first, last] =
            [-brush.reach, brush.reach].map(|by| (brush.centre + by).floor().as_ivec2());
        for z in first.y..=last.y {
            for x in first.x..=last.x {
                let depth = brush.depth_at([x as f32, z as f32].into()) as i32;
                let cell = &mut self.rows[z as usize % SIDE][x as usize % SIDE];
                *cell = if depth > 0 {
                    (*cell).min(-depth)
                } else {
                    *cell
                };
            }
        }
    }

    /// In place, with copies of the rows that are still needed, which halves the memory traffic.
    #[inline(always)]
    fn settle(&mut self) {
        let (first, mut copies) = (self.rows[0], [[0; SIDE + 2]; 2]);
        copies[1][1..=SIDE].copy_from_slice(&self.rows[SIDE - 1]);
        let [mut own, mut above] = copies.each_mut();
        let mut rest = &mut self.rows[..];
        while let Some(row) = rest.split_off_first_mut() {
            own[1..=SIDE].copy_from_slice(row);
            (own[0], own[SIDE + 1]) = (row[SIDE - 1], row[0]);
            settle_row(above, own, rest.first().unwrap_or(&first), row);
            std::mem::swap(&mut own, &mut above);
        }
    }
}

#[inline(always)]
fn settle_row(above: &[i32; SIDE + 2], own: &[i32; SIDE + 2], below: &Row, out: &mut Row) {
    for x in 0..SIDE {
        let excess = |other: i32| other - own[x + 1] - (other - own[x + 1]).clamp(-TALUS, TALUS);
        let sum = excess(own[x]) + excess(own[x + 2]) + excess(above[x + 1]) + excess(below[x]);
        out[x] = own[x + 1] + ((sum + 4) >> 3);
    }
}

pub struct GpuWindow {
    brushes: Brushes,
    /// The field before and after the next tick, with the kernels that start from each.
    sides: [Side; 2],
}

struct Side {
    #[cfg(test)]
    cells: trodden_gpu::wgpu::Buffer,
    press: Kernel,
    settle: Kernel,
}

impl GpuWindow {
    pub fn new(gpu: &Gpu) -> Self {
        let brushes = Brushes::new(gpu);
        let [a, b] = [(); 2].map(|()| buffer(gpu, SIDE * size_of::<Row>(), BufferUsages::STORAGE));
        let sides = [[&a, &b], [&b, &a]].map(|[from, to]| Side {
            #[cfg(test)]
            cells: from.clone(),
            press: Kernel::new(gpu, SOURCE, "press", &[&brushes.0, from]),
            settle: Kernel::new(gpu, SOURCE, "settle", &[from, to]),
        });
        Self { brushes, sides }
    }

    pub fn tick(&mut self, gpu: &Gpu, contacts: &[Contact]) {
        let count = self.brushes.write(gpu, contacts);
        submit(gpu, |encoder| {
            self.sides[0].press.run(encoder, [count, 1]);
            self.sides[0]
                .settle
                .run(encoder, [SIDE as u32 / 64, SIDE as u32 / 4]);
        });
        self.sides.swap(0, 1);
    }
}

#[cfg(test)]
mod tests {
    use trodden::{Shape, glam::DVec2};

    use super::*;

    #[test]
    fn both_windows_press_and_settle_alike() {
        let gpu = Gpu::new().unwrap();
        let (mut on_cpu, mut on_gpu) = (CpuWindow::new(), GpuWindow::new(&gpu));
        for contacts in [&[Contact::new(Shape::Box, DVec2::ZERO)][..], &[]] {
            on_cpu.tick(contacts);
            on_gpu.tick(&gpu, contacts);
        }
        assert_eq!(on_cpu.rows[0][0], -1638);
        assert!(on_cpu.rows[0][9] < 0, "the wall has slumped past the brush");
        let bytes = super::super::download(&gpu, &on_gpu.sides[0].cells).unwrap();
        let cells: Vec<i32> = bytemuck::pod_collect_to_vec(&bytes);
        assert!((cells.iter().zip(on_cpu.rows.as_flattened())).all(|(a, b)| (a - b).abs() <= 1));
    }
}
