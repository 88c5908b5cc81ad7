//! Measures the time and memory that loading a heightmap takes, beside decoding it and no more.
//!
//! `cargo run --release -p trodden-io --example heightmap_cost -- 4097 13000`

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use image::{ImageBuffer, ImageReader, Luma};
use trodden_io::{LoadOptions, Scene};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (png, raw) = (folder.path().join("a.png"), folder.path().join("a.r16"));
    let load = |file: &str| {
        let text = format!("terrain.heightmap = '{file}'");
        Scene::parse(&text, folder.path(), &LoadOptions::default())?;
        Ok(())
    };
    for side in std::env::args().skip(1) {
        let side: u32 = side.parse()?;
        let hills = ImageBuffer::from_fn(side, side, |x, y| {
            let wave = |along: u32| (along as f32 / 150.0).sin();
            Luma([(30_000.0 + 25_000.0 * wave(x) * wave(y)) as u16 + (x * y % 7) as u16])
        });
        hills.save(&png)?;
        std::fs::write(&raw, bytemuck::cast_slice(&hills))?;
        drop(hills);

        measure(side, "PNG, decoding alone", &|| {
            let mut reader = ImageReader::open(&png)?;
            reader.no_limits();
            black_box(reader.decode()?);
            Ok(())
        })?;
        measure(side, "PNG, as a scene", &|| load("a.png"))?;
        measure(side, "r16, reading alone", &|| {
            black_box(std::fs::read(&raw)?);
            Ok(())
        })?;
        measure(side, "r16, as a scene", &|| load("a.r16"))?;
    }
    Ok(())
}

/// Prints the median of three runs and, on Linux, the process's peak memory during them.
fn measure(side: u32, name: &str, run: &dyn Fn() -> Result<()>) -> Result<()> {
    let can_measure_memory = std::fs::write("/proc/self/clear_refs", "5").is_ok();
    let mut seconds = [0.0; 3];
    for seconds in &mut seconds {
        let start = Instant::now();
        run()?;
        *seconds = start.elapsed().as_secs_f64();
    }
    seconds.sort_by(f64::total_cmp);
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let peak = peak
        .filter(|_| can_measure_memory)
        .unwrap_or("unknown")
        .trim();
    println!(
        "{side:>5} squared  {name:<20} {:6.2} s  peak {peak}",
        seconds[1]
    );
    Ok(())
}
