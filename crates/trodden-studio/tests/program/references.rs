//! The demos against small reference pictures, compared as an eye would.
//!
//! A picture that differs is saved in cargo's folder for temporary files. After a change that is
//! meant, look at it, and run the tests with `TRODDEN_UPDATE_REFERENCES=1`.

use std::path::Path;

use bevy::prelude::*;
use bevy_trodden::GroundView;
use image::{Rgb, Rgb32FImage, RgbImage};
use trodden_io::Demo;
use trodden_studio::stage;

use crate::support::*;

/// In Oklab, where 0.02 is about the least difference that shows side by side. They allow for what
/// differs between adapters: the filtering of textures and the size of shadow maps.
const MOST_ON_AVERAGE: f32 = 0.01;
const MOST_IN_A_HUNDREDTH: f32 = 0.06;

/// The mean and the 99th percentile of the distance in Oklab, after a blur that stands for the eye's
/// (as in Zhang and Wandell's S-CIELAB, 1996).
fn perceived_difference(a: &RgbImage, b: &RgbImage) -> [f32; 2] {
    let seen = |picture: &RgbImage| {
        let oklab = Rgb32FImage::from_fn(picture.width(), picture.height(), |x, y| {
            let [r, g, b] = picture.get_pixel(x, y).0;
            let color = Oklaba::from(Srgba::rgb_u8(r, g, b));
            Rgb([color.lightness, color.a + 0.5, color.b + 0.5])
        });
        image::imageops::blur(&oklab, 1.0)
    };
    let (a, b) = (seen(a), seen(b));
    let distance = |(a, b): (&Rgb<f32>, &Rgb<f32>)| Vec3::from(a.0).distance(b.0.into());
    let mut distances: Vec<_> = a.pixels().zip(b.pixels()).map(distance).collect();
    distances.sort_by(f32::total_cmp);
    let count = distances.len();
    [
        distances.iter().sum::<f32>() / count as f32,
        distances[count * 99 / 100],
    ]
}

fn is_alike([mean, worst]: [f32; 2]) -> bool {
    mean < MOST_ON_AVERAGE && worst < MOST_IN_A_HUNDREDTH
}

#[test]
fn the_comparison_passes_dither_and_fails_a_tint_or_a_missing_print() {
    let grey = |level: fn(u32, u32) -> [u8; 3]| RgbImage::from_fn(64, 64, |x, y| Rgb(level(x, y)));
    let passes = |level| is_alike(perceived_difference(&grey(|_, _| [128; 3]), &grey(level)));
    assert!(passes(|x, y| [if (x + y) % 2 == 0 { 120 } else { 136 }; 3]));
    assert!(!passes(|_, _| [128, 128, 140]));
    assert!(!passes(|x, y| [if x.max(y) < 9 { 90 } else { 128 }; 3]));
}

#[test]
fn the_demos_look_like_their_references() {
    let mut darkroom = Darkroom::new();
    let mut unlike = Vec::new();
    for (name, demo) in [
        ("snow.png", Demo::Snow),
        ("mud.png", Demo::Mud),
        ("layers.png", Demo::Layers),
        ("mesh.png", Demo::Mesh),
    ] {
        darkroom.show_scene(&demo.scene());
        darkroom.edit_camera(stage::finish_for(GroundView::Shaded));
        let picture = (darkroom.offscreen)
            .picture(darkroom.camera, UVec2::new(224, 126))
            .unwrap();
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/references");
        if std::env::var_os("TRODDEN_UPDATE_REFERENCES").is_some() {
            picture.save(path.join(name)).unwrap();
        }
        let reference = image::open(path.join(name)).unwrap().into_rgb8();
        let difference = perceived_difference(&picture, &reference);
        println!("{name}: {difference:?}");
        if !is_alike(difference) {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
            picture.save(&path).unwrap();
            unlike.push((path, difference));
        }
    }
    assert!(unlike.is_empty(), "{unlike:?}");
}
