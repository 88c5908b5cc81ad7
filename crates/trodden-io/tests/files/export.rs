use std::path::PathBuf;

use glam::{DVec2, UVec2, Vec3};
use trodden_io::{ExportOptions, Preset, Product, Scene, Written, export};

use crate::support::{Folder, assert_says, letter_f, tracks_of};

/// A letter F on a ramp, with five layers painted across it.
fn hills(folder: &Folder) -> Scene {
    folder.grey16("in/hills.png", [41, 21], |x, y| {
        300 * x as u16 + 40_000 * u16::from(letter_f([41, 21], x, y))
    });
    folder.rgba("in/a.png", [16, 9], |x, y| {
        [10 * x as u8, 200 - 10 * x as u8 - y as u8, 0, y as u8]
    });
    folder.rgb("in/b.png", [16, 9], |_, _| [55, 0, 0]);
    folder.rgb("in/set/color.png", [1, 1], |_, _| [200, 100, 50]);
    let terrain = "heightmap = 'in/hills.png'\nsize = [80, 40]\nheight_range = [-20, 45.535]";
    folder.scene(format!(
        "[terrain]\n{terrain}\n[blend]\nmaps = ['in/a.png', 'in/b.png']\n{}",
        five_layers()
    ))
}

fn five_layers() -> String {
    "[[layer]]\ntextures = 'in/set'\n".repeat(5)
}

fn options(preset: Preset, products: &[Product]) -> ExportOptions {
    let mut options = ExportOptions::default();
    (options.preset, options.products, options.texture_size) =
        (preset, products.to_vec(), Some(40));
    options
}

fn heights(scene: &Scene) -> &trodden::Heightfield {
    scene.terrain.as_ref().unwrap().heightfield()
}

fn picture(folder: &Folder, name: &str) -> image::DynamicImage {
    image::open(folder.path(name)).unwrap()
}

fn advice(written: &Written) -> &str {
    &written.notes[0].message
}

#[test]
fn export_then_import_returns_the_same_heights_and_weights() {
    let folder = Folder::new();
    let scene = hills(&folder);
    let written = export(
        &scene,
        None,
        folder.path("out"),
        &options(Preset::Generic, &[]),
    )
    .unwrap();
    assert_eq!(
        written.files.len(),
        folder.path("out").read_dir().unwrap().count()
    );
    // Half a level of 16 bits over the 49.3 m between the lowest and the highest.
    for (file, precision) in [
        ("height.png", 0.000_39),
        ("height.r16", 0.000_39),
        ("height_metres.exr", 1.0e-5),
    ] {
        let maps = "blend.maps = ['out/weights_0.png', 'out/weights_1.png']";
        let again = folder.scene(format!(
            "terrain.heightmap = 'out/{file}'\n{maps}\n{}",
            five_layers()
        ));
        let (before, after) = (heights(&scene), heights(&again));
        assert_eq!(
            (after.size(), after.heights().size()),
            (before.size(), before.heights().size())
        );
        let (old, new) = (before.heights().samples(), after.heights().samples());
        let mut pairs = old.iter().zip(new.iter());
        assert!(pairs.all(|(a, b)| (a - b).abs() <= precision), "{file}");
        assert!(
            again.terrain.unwrap().blend_maps() == scene.terrain.as_ref().unwrap().blend_maps()
        );
    }

    let again = folder.scene("[[mesh]]\nfile = 'out/terrain.glb'");
    let mesh = &again.meshes[0].geometry;
    assert_eq!(
        (mesh.positions().len(), mesh.triangles().len()),
        (41 * 21, 2 * 40 * 20)
    );
    for at in mesh.positions().iter().map(|position| position.as_dvec3()) {
        assert!((heights(&scene).height(DVec2::new(at.x, at.z)) - at.y).abs() < 1e-4);
    }
    let [a, b, c] = mesh.triangles()[0].map(|index| mesh.positions()[index as usize]);
    assert!((b - a).cross(c - a).y > 0.0);
}

#[test]
fn presets_follow_their_engines() {
    let folder = Folder::new();
    let scene = hills(&folder);
    let run = |preset, name: &str| {
        export(&scene, None, folder.path(name), &options(preset, &[])).unwrap()
    };

    // The lowest sample is the first beside the stem of the letter: column 9.375 of 40 for Unity.
    let unity = run(Preset::Unity, "unity");
    assert_says(
        advice(&unity),
        &["resolution 65", "80 x 49.1875 x 40", "y = -17.1875"],
    );
    let raw = std::fs::read(folder.path("unity/height.raw")).unwrap();
    // The top of the letter, and the highest point, is in the last row.
    assert_eq!(
        (raw.len(), &raw[raw.len() - 2..]),
        (2 * 65 * 65, &[255, 255][..])
    );
    let again = folder.scene("terrain.heightmap = 'unity/height.raw'");
    assert!((heights(&again).height(DVec2::new(40.0, -20.0)) - 32.0).abs() < 1e-3);
    assert_eq!(
        picture(&folder, "unity/shares_1.png")
            .as_rgba8()
            .unwrap()
            .dimensions(),
        (64, 64)
    );

    let unreal = run(Preset::Unreal, "unreal");
    assert_says(
        advice(&unreal),
        &["127 x 127", "63.4921, 31.7460, 9.6170", "z = 738.13"],
    );
    assert_eq!(
        picture(&folder, "unreal/height.png")
            .as_luma16()
            .unwrap()
            .dimensions(),
        (127, 127)
    );
    let shares: Vec<_> = (0..5)
        .map(|i| picture(&folder, &format!("unreal/shares_{i}.png")).into_luma8())
        .collect();
    assert!((0..127).all(|x| {
        shares
            .iter()
            .map(|map| u32::from(map[(x, 60)][0]))
            .sum::<u32>()
            == 255
    }));
    assert_eq!((shares[1][(0, 0)][0], shares[0][(126, 0)][0]), (255, 255));

    let godot = run(Preset::Godot, "godot");
    assert_says(advice(&godot), &["2.00000 m"]);
    assert_eq!(godot.files[0], folder.path("godot/height_metres.exr"));
}

#[test]
fn colour_and_normals_are_baked_from_above() {
    let folder = Folder::new();
    // Ground that rises by 3 in 4 towards +z, under a texture that is dark on its -x half.
    folder.grey("ramp.png", [2, 2], |_, y| 3 * y as u8);
    folder.rgb("color.png", [64, 1], |x, _| {
        if x < 32 { [0, 0, 0] } else { [200, 100, 50] }
    });
    let scene = folder.scene("terrain = { heightmap = 'ramp.png', size = 4 }\n[[layer]]\ncolor = 'color.png'\ntint = '#ffff00'");
    for (preset, green) in [(Preset::Generic, 0.6), (Preset::Unreal, -0.6)] {
        export(
            &scene,
            None,
            folder.path("out"),
            &options(preset, &[Product::Color, Product::Normal]),
        )
        .unwrap();
        let color = picture(&folder, "out/color.png").into_rgb8();
        assert_eq!(
            [color[(25, 7)].0, color[(35, 7)].0],
            [[0, 0, 0], [200, 100, 0]]
        );
        let normal = Vec3::from(
            picture(&folder, "out/normal.png").into_rgb8()[(5, 5)]
                .0
                .map(f32::from),
        );
        assert!(
            (normal / 127.5 - 1.0).abs_diff_eq(Vec3::new(0.0, green, 0.8), 0.01),
            "{normal}"
        );
    }
}

#[test]
fn a_region_is_exported_with_or_without_its_tracks() {
    let folder = Folder::new();
    folder.rgb("white.png", [1, 1], |_, _| [255; 3]);
    let scene = folder.scene(
        "terrain.size = 1000
        [[layer]]\ncolor = 'white.png'\nsoil = 'snow'\ndepth = 0.5\ntrodden.tint = '#0000ff'
        [[stamp]]\nshape = 'box'\nat = [-299, 400.5]\nsize = 0.5\ndepth = 0.2",
    );
    let (ground, print) = (tracks_of(&scene), DVec2::new(-1.0, -0.5));
    let mut options = options(Preset::Generic, &[]);
    options.region = Some([DVec2::new(-296.0, 400.0), DVec2::new(-300.0, 402.0)]);
    for (tracks, hard_ground, height, mark) in [
        (Some(&ground), false, 0.3, 255),
        (None, false, 0.5, 0),
        (Some(&ground), true, 0.0, 0),
    ] {
        options.hard_ground = hard_ground;
        export(&scene, tracks, folder.path("out"), &options).unwrap();
        let again = folder
            .scene("terrain.heightmap = 'out/height.png'\n[[mesh]]\nfile = 'out/terrain.glb'");
        assert_eq!(heights(&again).heights().size(), UVec2::new(201, 101));
        assert!((heights(&again).height(print) - height).abs() < 0.001);
        let [low, high] = again.meshes[0].geometry.bounds();
        assert!(low.abs_diff_eq(Vec3::new(-300.0, height as f32, 400.0), 0.001) && high.z == 402.0);
        let (mask, color) = (
            picture(&folder, "out/tracks.png").into_luma8(),
            picture(&folder, "out/color.png").into_rgb8(),
        );
        assert_eq!((mask[(10, 5)][0], mask[(30, 15)][0]), (mark, 0));
        assert_eq!(
            (color[(10, 5)].0, color[(30, 15)].0),
            ([255 - mark, 255 - mark, 255], [255; 3])
        );
    }
}

#[test]
fn a_print_smaller_than_a_texel_still_marks_it() {
    let folder = Folder::new();
    let scene = folder.scene("terrain.size = 40\n[[layer]]\nsoil = 'snow'\n[[stamp]]\nshape = 'box'\nat = [0.25, 0.25]\nsize = 0.4\ndepth = 0.1");
    let written = export(
        &scene,
        Some(&tracks_of(&scene)),
        folder.path("out"),
        &options(Preset::Generic, &[Product::Tracks]),
    )
    .unwrap();
    let mask = image::open(&written.files[0]).unwrap().into_luma8();
    // The print covers 0.16 of that square metre.
    assert!(
        (38..60).contains(&mask[(20, 20)][0]),
        "{:?}",
        mask[(20, 20)]
    );
}

#[test]
fn a_single_texel_has_the_slope_and_the_colour_of_the_ground() {
    let folder = Folder::new();
    folder.grey("ramp.png", [2, 2], |x, _| 3 * x as u8);
    folder.rgb("color.png", [1, 1], |_, _| [200, 100, 50]);
    let scene = folder
        .scene("terrain = { heightmap = 'ramp.png', size = 4 }\n[[layer]]\ncolor = 'color.png'");
    let mut options = options(Preset::Generic, &[Product::Color, Product::Normal]);
    options.texture_size = Some(1);
    export(&scene, None, folder.path("out"), &options).unwrap();
    assert_eq!(picture(&folder, "out/color.png").as_bytes(), [200, 100, 50]);
    assert_eq!(picture(&folder, "out/normal.png").as_bytes()[0], 51);
}

#[test]
fn a_refused_export_changes_nothing() {
    let folder = Folder::new();
    let scene = hills(&folder);
    let listing = |name| {
        let files = folder
            .path(name)
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path());
        files
            .map(|path| (path.clone(), std::fs::read(path).ok()))
            .collect::<std::collections::BTreeMap<PathBuf, _>>()
    };
    let (before, all) = (listing("in/set"), options(Preset::Generic, &[]));
    let message = |scene, name, options: &ExportOptions| {
        export(scene, None, folder.path(name), options)
            .unwrap_err()
            .to_string()
    };
    assert_says(
        &message(&scene, "in/../in/set", &all),
        &["color.png", "not overwritten"],
    );
    assert_eq!(listing("in/set"), before);

    folder.write("own/height.raw", [0; 8]);
    let own = folder.scene("terrain.heightmap = 'own/height.raw'");
    assert_says(
        &message(&own, "own", &all),
        &["height.json", "another folder"],
    );
    let empty = folder.scene("");
    assert_says(&message(&empty, "out", &all), &["no [terrain]"]);
    let mut bad = all.clone();
    for corner in [DVec2::new(41.0, 1.0), DVec2::X, DVec2::NAN] {
        bad.region = Some([DVec2::ZERO, corner]);
        assert_says(&message(&scene, "out", &bad), &["region", "[40, 20]"]);
    }
    bad.resolution = Some(1_000_000);
    assert_says(&message(&scene, "out", &bad), &["2 to 20000"]);
    assert!(!folder.path("out").exists());
}
