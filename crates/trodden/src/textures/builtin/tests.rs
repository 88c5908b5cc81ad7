use std::sync::LazyLock;

use glam::{Vec2, vec2};
use rayon::prelude::*;

use super::*;

const SIDE: u32 = 1024;
const HEIGHT: usize = 3;
const ROUGHNESS: usize = 6;
const OCCLUSION: usize = 7;

/// One channel of the eight, from 0 to 1, at a column and row that wrap.
fn channel(builtin: Builtin, channel: usize) -> impl Fn(u32, u32) -> f32 + Copy {
    // Tests that start together would each generate the sets.
    static READY: LazyLock<Vec<&TextureSet>> =
        LazyLock::new(|| Builtin::ALL.iter().map(|builtin| builtin.set()).collect());
    let set = READY[builtin as usize];
    let map = [set.color_height(), set.normal_roughness_occlusion()][channel / 4];
    assert_eq!(map.size().to_array(), [SIDE; 2]);
    move |x, y| f32::from(map.get(x % SIDE, y % SIDE)[channel % 4]) / 255.0
}

fn samples<T>(read: impl Fn(u32, u32) -> T) -> Vec<T> {
    let indices = (0..SIDE * SIDE).step_by(13);
    indices.map(|i| read(i % SIDE, i / SIDE)).collect()
}

fn mean(values: &[f32]) -> f32 {
    (values.iter().map(|&x| f64::from(x)).sum::<f64>() / values.len() as f64) as f32
}

#[test]
fn borders_are_as_smooth_as_the_inside() {
    for &builtin in Builtin::ALL {
        for number in 0..8 {
            let read = channel(builtin, number);
            for transposed in [false, true] {
                let read = |a, b| if transposed { read(b, a) } else { read(a, b) };
                let jump = |line: u32| -> f32 {
                    let jumps = (0..SIDE).map(|at| (read(line, at) - read(line + 1, at)).abs());
                    jumps.sum()
                };
                let inside = (0..SIDE - 1).step_by(15).map(jump).fold(0.0, f32::max);
                let border = jump(SIDE - 1);
                assert!(
                    border <= 1.25 * inside,
                    "{builtin:?}, channel {number}: {border} against {inside}"
                );
            }
        }
    }
}

#[test]
fn normals_lean_downhill_with_y_to_the_first_row() {
    for &builtin in Builtin::ALL {
        let [height, right, up] = [HEIGHT, 4, 5].map(|number| channel(builtin, number));
        let pairs = samples(|x, y| {
            let fall_to_last_column = height(x, y + 1) - height(x + 2, y + 1);
            let fall_to_first_row = height(x + 1, y + 2) - height(x + 1, y);
            let lean = vec2(right(x + 1, y + 1), up(x + 1, y + 1)) - 0.5;
            (vec2(fall_to_last_column, fall_to_first_row), lean)
        });
        let sum = |term: fn(&(Vec2, Vec2)) -> Vec2| pairs.iter().map(term).sum::<Vec2>();
        let spread = sum(|(fall, _)| fall * fall) * sum(|(_, lean)| lean * lean);
        let correlation = sum(|(fall, lean)| fall * lean) / spread.map(f32::sqrt);
        assert!(
            correlation.min_element() > 0.4,
            "{builtin:?}: {correlation}"
        );
    }
}

#[test]
fn heights_fill_their_range_around_the_middle() {
    for &builtin in Builtin::ALL {
        let mut heights = samples(channel(builtin, HEIGHT));
        heights.sort_by(f32::total_cmp);
        let [low, high] = [1, 99].map(|percent| heights[heights.len() * percent / 100]);
        let reach = if builtin == Builtin::Sand { 0.09 } else { 0.3 };
        assert!(
            low < 0.5 - reach && high > 0.5 + reach,
            "{builtin:?}: {low} to {high}"
        );
        let mean = builtin.set().mean_height();
        assert!((mean - 0.5).abs() < 0.05, "{builtin:?}: {mean}");
    }
}

#[test]
fn snow_is_white_and_open_to_the_sky() {
    // Linear 0.8 and 0.95, in sRGB.
    for number in 0..3 {
        let values = samples(channel(Builtin::Snow, number));
        assert!(values.iter().all(|value| (0.906..0.978).contains(value)));
    }
    assert!(mean(&samples(channel(Builtin::Snow, OCCLUSION))) > 0.97);
}

#[test]
fn hollows_are_dark_in_rock_and_wet_in_mud() {
    for (builtin, number) in [(Builtin::Rock, OCCLUSION), (Builtin::Mud, ROUGHNESS)] {
        let (height, value) = (channel(builtin, HEIGHT), channel(builtin, number));
        let mut texels = samples(|x, y| (height(x, y), value(x, y)));
        texels.sort_by(|a, b| a.0.total_cmp(&b.0));
        let values: Vec<f32> = texels.iter().map(|texel| texel.1).collect();
        let (lowest, all) = (mean(&values[..values.len() / 50]), mean(&values));
        assert!(lowest < 0.8 * all, "{builtin:?}: {lowest} against {all}");
    }
}

#[test]
fn the_number_of_threads_changes_no_texel() {
    let generate = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        let all = || Builtin::ALL.par_iter().map(|set| set.generate()).collect();
        pool.build().unwrap().install(all)
    };
    let sets: [Vec<TextureSet>; 2] = [1, 3].map(generate);
    assert!(sets[0] == sets[1]);
}
