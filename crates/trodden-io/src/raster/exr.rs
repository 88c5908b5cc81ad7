//! OpenEXR, block by block, so that only the channels in use are held.

use exr::block::reader::ChunksReader;
use exr::meta::attribute::{ChannelList, SampleType as ExrType};
use exr::prelude::{Vec2, f16};

use super::{Raster, SampleType, Samples, Survey, check_size};
use crate::error::Cause;
use crate::reading::Input;

/// The largest level of the first part.
pub(super) fn decode(input: Input) -> Result<Raster, Cause> {
    let reader = exr::block::read(input, false)?;
    let header = reader.headers().first().ok_or("no picture")?.clone();
    if header.deep {
        return Err("deep EXR is not supported, expected a flat picture".into());
    }
    let Vec2(width, height) = header.layer_size;
    let size = check_size(width as u64, height as u64)?;
    let sources = sources(&header.channels);
    let channels = sources.len();
    let types = &header.channels.list;
    let mut samples = vec![0.0; width * height * channels];
    let blocks = reader.filter_chunks(false, |_, _, block| {
        block.layer == 0 && block.level == Vec2(0, 0)
    })?;
    blocks.decompress_parallel(false, |_, block| {
        for line in block.lines(&header.channels) {
            let (source, Vec2(x, y)) = (line.location.channel, line.location.position);
            let Some(channel) = sources.iter().position(|&s| s == Some(source)) else {
                continue;
            };
            let targets = samples[(y * width + x) * channels + channel..].iter_mut();
            let targets = targets.step_by(channels);
            match types[source].sample_type {
                ExrType::F16 => copy(line.read_samples(), targets, f16::to_f32)?,
                ExrType::F32 => copy(line.read_samples(), targets, |value: f32| value)?,
                ExrType::U32 => copy(line.read_samples(), targets, |value: u32| value as f32)?,
            }
        }
        Ok(())
    })?;
    let first = sources
        .iter()
        .flatten()
        .next()
        .map(|&i| types[i].sample_type);
    Ok(Raster {
        size,
        channels,
        sample_type: match first {
            Some(ExrType::F16) => SampleType::Float(16),
            Some(ExrType::U32) => SampleType::Unsigned(32),
            _ => SampleType::Float(32),
        },
        samples: Samples::F32(samples),
        survey: Survey::default(),
    })
}

fn copy<'a, T>(
    samples: impl Iterator<Item = exr::error::Result<T>>,
    targets: impl Iterator<Item = &'a mut f32>,
    convert: impl Fn(T) -> f32,
) -> exr::error::UnitResult {
    for (sample, target) in samples.zip(targets) {
        *target = convert(sample?);
    }
    Ok(())
}

/// Which of the file's channels fills each of the raster's. Names may follow a layer's, as in
/// `terrain.R`. A file without colours gives its `Y`, or else its first channel that is not alpha.
fn sources(channels: &ChannelList) -> Vec<Option<usize>> {
    let names: Vec<String> = channels.list.iter().map(|c| c.name.to_string()).collect();
    let named = |wanted: &str| {
        let is_wanted = |name: &String| {
            (name.rsplit('.').next()).is_some_and(|last| last.eq_ignore_ascii_case(wanted))
        };
        names.iter().position(is_wanted)
    };
    let (color, alpha) = (["R", "G", "B"].map(named), named("A"));
    let mut sources = if color.iter().flatten().count() > 1 {
        color.to_vec()
    } else {
        let other = (0..names.len()).find(|&i| Some(i) != alpha);
        vec![named("Y").or(color[0]).or(other).or(alpha)]
    };
    if alpha.is_some() && !sources.contains(&alpha) {
        sources.push(alpha);
    }
    sources
}
