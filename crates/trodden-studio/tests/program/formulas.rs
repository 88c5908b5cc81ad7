//! The blend formulas in Rust and in WGSL, against each other and against independent values.

use trodden::BlendMode;
use trodden::internal::reader::{height_blend, height_lerp, slope};
use trodden_gpu::wgpu::{self, util::DeviceExt};

use crate::support::{GPU, sample_data};

const FORMULAS: [&str; 4] = ["additive", "painted", "height_lerp", "slope"];

const KERNEL: &str = "
@group(0) @binding(0) var<storage, read_write> rows: array<array<f32, 8>>;
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let v = rows[id.x];
    var result = height_blend(v[0] == 0.0, vec4(v[1], v[2], v[3], 0.0), vec4(v[4], v[5], v[6], -9.0), v[7]);
    if v[0] == 2.0 { result = vec4(height_lerp(v[1], v[2], v[3])); }
    if v[0] == 3.0 { result = vec4(slope(v[1], v[2])); }
    rows[id.x] = array(result.x, result.y, result.z, 0.0, 0.0, 0.0, 0.0, 0.0);
}";

/// A row is the index of a formula, and then its inputs.
fn in_rust(v: &[f32; 8]) -> [f32; 4] {
    let mode = if v[0] == 0.0 {
        BlendMode::Additive
    } else {
        BlendMode::Painted
    };
    match v[0] as u32 {
        0 | 1 => height_blend(
            mode,
            [v[1], v[2], v[3], 0.0],
            [v[4], v[5], v[6], -9.0],
            v[7],
        ),
        2 => [height_lerp(v[1], v[2], v[3]); 4],
        _ => [slope(v[1], v[2]); 4],
    }
}

fn in_wgsl(rows: &[[f32; 8]]) -> Vec<[f32; 8]> {
    let source = include_str!("../../../trodden-draw/src/shaders/blend.wgsl")
        .replace("#define", "//")
        + KERNEL;
    let device = GPU.device();
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(rows),
        usage,
    });
    let entries = &[wgpu::BindGroupEntry {
        binding: 0,
        resource: buffer.as_entire_binding(),
    }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(rows.len() as u32, 1, 1);
    drop(pass);
    GPU.queue().submit([encoder.finish()]);
    let (sender, receiver) = std::sync::mpsc::channel();
    let send = move |bytes: Result<wgpu::util::DownloadBuffer, _>| {
        sender
            .send(bytemuck::cast_slice(&bytes.unwrap()).to_vec())
            .unwrap()
    };
    wgpu::util::DownloadBuffer::read_buffer(device, GPU.queue(), &buffer.slice(..), send);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap()
}

fn assert_both_give(rows: &[[f32; 8]], expected: &[Vec<f32>]) {
    for ((row, on_gpu), expected) in rows.iter().zip(in_wgsl(rows)).zip(expected) {
        for (i, expected) in expected.iter().enumerate() {
            let found = [in_rust(row)[i], on_gpu[i]];
            assert!(
                found.iter().all(|found| (found - expected).abs() < 2.0e-4),
                "{row:?} gives {found:?}, not {expected}"
            );
        }
    }
}

/// Eighths from 0 to 1, so that ties, zeros and ones abound.
#[test]
fn rust_and_wgsl_agree_also_on_degenerate_inputs() {
    let input = |row: u32, i: u32| {
        (((row * 8 + i)
            .wrapping_mul(2_654_435_761)
            .rotate_left(13)
            .wrapping_mul(40_503)
            >> 20)
            % 9) as f32
            / 8.0
    };
    let rows: Vec<[f32; 8]> = (0..2000)
        .map(|row| {
            std::array::from_fn(|i| {
                if i == 0 {
                    (row % 4) as f32
                } else if row < 4 {
                    0.0
                } else {
                    input(row, i as u32)
                }
            })
        })
        .collect();
    assert_both_give(
        &rows,
        &rows
            .iter()
            .map(|row| in_rust(row)[..3].to_vec())
            .collect::<Vec<_>>(),
    );
    assert!(
        rows.iter()
            .filter(|row| row[0] < 2.0)
            .all(|row| (in_rust(row).iter().sum::<f32>() - 1.0).abs() < 1.0e-5)
    );
}

#[test]
#[ignore = "needs TRODDEN_TEST_DATA"]
fn both_match_the_reference_vectors() {
    let text = std::fs::read_to_string(sample_data().join("../blend-vectors.csv")).unwrap();
    let numbers = |text: &str| {
        text.split(' ')
            .map(|number| number.parse().unwrap())
            .collect::<Vec<f32>>()
    };
    let case = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        let mut row = vec![FORMULAS.iter().position(|&name| name == cells[0]).unwrap() as f32];
        row.extend(numbers(cells[2]));
        row.resize(8, 0.0);
        (<[f32; 8]>::try_from(row).unwrap(), numbers(cells[3]))
    };
    let (rows, expected): (Vec<_>, Vec<_>) = text.lines().skip(1).map(case).unzip();
    assert!(rows.len() > 50);
    assert_both_give(&rows, &expected);
}
