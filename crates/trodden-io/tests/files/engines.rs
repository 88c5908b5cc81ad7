//! Exports, read as each engine's importer reads them.

use std::collections::HashSet;

use glam::{DVec2, UVec2};
use proptest::prelude::*;
use serde_json::{Value, json};
use trodden::{Builtin, Grid, Heightfield, Layer, Material, Overlay, Terrain, TextureSet};
use trodden_io::{ExportOptions, Preset, Product, Scene, Written, export};

use crate::support::{Folder, assert_says, samples, seeded, tracks_of};

fn plain(name: &str) -> Layer {
    let set = TextureSet::new(Grid::uniform([200, 100, 50, 128]), Grid::uniform([128; 4]));
    Layer::new(name, set.unwrap())
}

/// A plane that rises by 1 in 100 along x and 2 in 100 along z, through the origin.
fn slope(size: [f64; 2], [columns, rows]: [u32; 2], material: Material) -> Terrain {
    let height = |x, z| {
        let uv = UVec2::new(x, z).as_dvec2() / UVec2::new(columns - 1, rows - 1).as_dvec2();
        ((uv - 0.5) * DVec2::from(size)).dot(DVec2::new(0.01, 0.02)) as f32
    };
    let heights = Grid::new(columns, rows, samples([columns, rows], height)).unwrap();
    Terrain::new(Heightfield::new(heights, size.into()).unwrap(), material).unwrap()
}

fn options(preset: Preset, products: &[Product]) -> ExportOptions {
    let mut options = ExportOptions::default();
    (options.preset, options.products, options.texture_size) = (preset, products.to_vec(), Some(8));
    options
}

/// An export, as it lies on the disk.
struct Exported {
    folder: Folder,
    settings: Value,
    warnings: String,
}

impl Exported {
    fn of(terrain: Terrain, options: &ExportOptions) -> Self {
        let folder = Folder::new();
        let mut scene = folder.scene("");
        scene.terrain = Some(terrain);
        let written = export(&scene, None, folder.path("out"), options).unwrap();
        Self::new(folder, written)
    }

    fn new(folder: Folder, written: Written) -> Self {
        let json = std::fs::read(folder.path("out/import_settings.json")).unwrap();
        let warnings = written.notes.iter().filter(|note| note.is_warning);
        Self {
            settings: serde_json::from_slice(&json).unwrap(),
            warnings: warnings.map(|note| format!("{note}\n")).collect(),
            folder,
        }
    }

    fn picture(&self, name: &str) -> image::DynamicImage {
        image::open(self.folder.path(&format!("out/{name}"))).unwrap()
    }

    /// The size and the only channel.
    fn exr(&self, name: &str) -> (UVec2, Vec<f32>) {
        let path = self.folder.path(&format!("out/{name}"));
        let layer = exr::prelude::read_first_flat_layer_from_file(path)
            .unwrap()
            .layer_data;
        let values = layer.channel_data.list[0].sample_data.values_as_f32();
        (
            UVec2::new(layer.size.0 as u32, layer.size.1 as u32),
            values.collect(),
        )
    }

    /// The 255ths that each texture has at each vertex, by Terrain3D's `controlmap_format.md`.
    fn control(&self) -> Vec<[u32; 32]> {
        let decode = |bits: u32| {
            let (mut levels, blend) = ([0; 32], bits >> 14 & 0xff);
            levels[(bits >> 27) as usize] += 255 - blend;
            levels[(bits >> 22 & 0x1f) as usize] += blend;
            levels
        };
        self.exr("control.exr")
            .1
            .into_iter()
            .map(f32::to_bits)
            .map(decode)
            .collect()
    }

    fn of_layers(&self, key: &str) -> Vec<Value> {
        let layers = self.settings["layers"].as_array().unwrap();
        layers
            .iter()
            .map(|layer| layer.pointer(key).cloned().into())
            .collect()
    }
}

/// Layers that are painted with `weight(column, layer)` on a terrain of 1 m cells.
fn painted(mut material: Material, columns: u32, weight: impl Fn(u32, u32) -> u8) -> Terrain {
    material.mode = trodden::BlendMode::Linear;
    let map = |map: u32| {
        let texel = |x, _| [0, 1, 2, 3].map(|channel| weight(x, 4 * map + channel));
        Grid::new(columns, 2, samples([columns, 2], texel)).unwrap()
    };
    let maps = (0..material.layers.len().div_ceil(4) as u32)
        .map(map)
        .collect();
    let terrain = slope([f64::from(columns - 1), 1.0], [columns, 2], material);
    terrain.with_blend_maps(maps).unwrap()
}

fn numbered(count: usize) -> Material {
    Material::new((0..count).map(|index| plain(&format!("L{index}"))))
}

#[test]
fn the_control_map_holds_the_two_strongest_layers() {
    // As floats, the first three are denormal or -0, and the next three would be NaN.
    let columns: [&[(u32, u8)]; 7] = [
        &[(0, 204), (1, 51)],
        &[(16, 204), (0, 51)],
        &[(16, 255)],
        &[(15, 204), (30, 51)],
        &[(31, 204), (30, 51)],
        &[(15, 128), (31, 127)],
        &[(7, 160), (2, 40), (9, 30), (20, 25)],
    ];
    let terrain = painted(numbered(32), 7, |x, layer| {
        let found = columns[x as usize].iter().find(|paint| paint.0 == layer);
        found.map_or(0, |paint| paint.1)
    });
    let out = Exported::of(terrain, &options(Preset::Godot, &[]));
    assert_eq!(out.warnings, "");
    for (levels, paint) in out.control().into_iter().zip(columns) {
        let mut expected = [0; 32];
        let total: u32 = paint.iter().take(2).map(|paint| u32::from(paint.1)).sum();
        for &(layer, weight) in paint.iter().take(2) {
            expected[layer as usize] = u32::from(weight) * 255 / total;
        }
        assert_eq!(levels, expected);
    }
    assert!(
        out.exr("control.exr")
            .1
            .iter()
            .all(|value| value.is_finite())
    );
    assert_eq!(out.settings["layers"][31]["uv_scale"], 0.5);
}

#[test]
fn of_more_than_32_layers_those_that_show_least_give_up_their_ids() {
    let mask = Grid::new(66, 2, samples([66, 2], |x, _| 255 * u8::from(x >= 64))).unwrap();
    let material = numbered(32)
        .with_overlay(Overlay::new(plain("unseen")).with_coverage(0.0))
        .with_overlay(
            Overlay::new(plain("moss"))
                .with_coverage(1.0)
                .with_mask(mask),
        );
    // Each layer has two columns, but for the fifth, which has one.
    let terrain = painted(material, 66, |x, layer| {
        255 * u8::from(layer == if x == 8 { 3 } else { x.min(63) / 2 })
    });
    let out = Exported::of(terrain, &options(Preset::Godot, &[Product::Control]));
    assert_says(&out.warnings, &["L4 is left out", "1.52%"]);
    assert!(!out.warnings.contains("unseen"));
    let ids = out.of_layers("/texture_id");
    assert_eq!(
        json!([ids[3], ids[4], ids[31], ids[32], ids[33]]),
        json!([3, null, 31, null, 4])
    );
    assert_eq!([out.control()[62][31], out.control()[65][4]], [255; 2]);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn terrain3d_rebuilds_any_terrain_from_one_spacing(
        exponent in -1.5..4.2,
        aspect in 0.3..3.0,
        source in [2..30u32, 2..30u32],
        resolution in proptest::option::of(2..60u32),
    ) {
        let size = DVec2::new(1.0, aspect) * 10f64.powf(exponent).max(0.04);
        let mut options = options(Preset::Godot, &[Product::Exr, Product::Color, Product::Control]);
        options.resolution = resolution;
        let out = Exported::of(slope(size.into(), source, numbered(1)), &options);
        let spacing = out.settings["importer"]["vertex_spacing"].as_f64().unwrap();
        prop_assert!((0.25..=100.0).contains(&(spacing as f32)), "{spacing}");

        let (count, heights) = out.exr("height_metres.exr");
        let color = out.picture("color.png").into_rgba8();
        prop_assert_eq!((out.exr("control.exr").0, color.dimensions()), (count, count.into()));
        prop_assert!(color.pixels().all(|texel| texel.0 == [200, 100, 50, 128]));
        let excess = (count - 1).as_dvec2() * spacing - size;
        prop_assert!(excess.abs().max_element() < spacing);
        prop_assert_eq!(out.warnings.contains("square"), (excess / size).abs().max_element() > 0.001);
        for (i, height) in (0..).zip(heights) {
            let at = (UVec2::new(i % count.x, i / count.x).as_dvec2() * spacing).min(size);
            let expected = (at - size / 2.0).dot(DVec2::new(0.01, 0.02));
            prop_assert!((f64::from(height) - expected).abs() < 1e-3);
        }
    }
}

#[test]
fn terrain3d_keeps_the_samples_that_it_can_and_says_what_it_cannot() {
    for (size, source, count, warning) in [
        ([80.0, 40.0], [41, 41], [81, 41], ""),
        (
            [4.0, 2.0],
            [41, 21],
            [17, 9],
            "0.250 m apart in place of 0.100 m",
        ),
        ([500_000.0, 1000.0], [3, 3], [5001, 11], ""),
    ] {
        let out = Exported::of(
            slope(size, source, numbered(1)),
            &options(Preset::Godot, &[Product::Exr]),
        );
        assert_eq!(out.exr("height_metres.exr").0, count.into());
        assert_says(&out.warnings, &[warning]);
        assert_eq!(out.warnings.is_empty(), warning.is_empty());
        let regions = out.settings["importer"]["region_size"].as_u64().unwrap();
        assert!(16 * regions >= count[0].into());
    }
    let folder = Folder::new();
    let scene = folder.scene("terrain.size = 2000000");
    let error = export(
        &scene,
        None,
        folder.path("out"),
        &options(Preset::Godot, &[]),
    );
    assert_says(&error.unwrap_err().to_string(), &["1638300 m", "region"]);
}

#[test]
fn the_colour_map_shows_tracks_at_their_vertices() {
    let folder = Folder::new();
    folder.rgb("white.png", [1, 1], |_, _| [255; 3]);
    let scene = folder.scene(
        "terrain.size = 4\n[[layer]]\ncolor = 'white.png'\nsoil = 'snow'\ntrodden.tint = '#0000ff'
        [[stamp]]\nshape = 'box'\nat = [1, -0.5]\nsize = 0.35\ndepth = 0.1",
    );
    let options = options(Preset::Godot, &[Product::Color]);
    let written = export(
        &scene,
        Some(&tracks_of(&scene)),
        folder.path("out"),
        &options,
    );
    let color = Exported::new(folder, written.unwrap())
        .picture("color.png")
        .into_rgb8();
    assert_eq!(
        [color[(12, 6)].0, color[(6, 12)].0],
        [[0, 0, 255], [255; 3]]
    );
}

#[test]
fn unreal_gets_a_file_by_the_name_and_by_the_number_of_each_layer() {
    let long = "雪".repeat(300);
    let names = [
        "Wet sand",
        "wet/sand",
        "wet_sand_2",
        "../../névé: \"a\"?",
        "1",
        "",
        "???",
        &long,
    ];
    let terrain = painted(Material::new(names.map(plain)), 8, |x, layer| {
        255 * u8::from(x == layer)
    });
    let out = Exported::of(
        terrain,
        &options(Preset::Unreal, &[Product::Shares, Product::Weights]),
    );
    assert_eq!(out.of_layers("/name"), names);
    let stems = [
        "Wet_sand",
        "wet_sand_2",
        "wet_sand_2_2",
        "névé_a",
        "layer_1",
        "layer_5",
        "layer_6",
        &long[..144],
    ];
    for kind in ["shares", "weights"] {
        let files = stems.map(|stem| format!("{kind}_{stem}.png"));
        assert_eq!(out.of_layers(&format!("/{kind}/file")), files);
        for (index, file) in (0..).zip(files) {
            let named = out.picture(&file);
            assert_eq!(named.as_luma8().unwrap()[(18 * index, 0)].0, [255]);
            assert!(named == out.picture(&format!("{kind}_{index}.png")));
        }
    }
}

#[test]
fn the_importers_numbers_put_a_region_back_in_its_place() {
    let run = |preset| {
        let mut options = options(preset, &[]);
        options.region = Some([DVec2::new(10.0, 20.0), DVec2::new(40.0, 30.0)]);
        options.resolution = Some(20);
        let material = numbered(5).with_overlay(Overlay::new(plain("snow")));
        Exported::of(slope([100.0; 2], [3, 3], material), &options)
    };
    let vector = |value: &Value| glam::DVec3::from([0, 1, 2].map(|i| value[i].as_f64().unwrap()));

    // Unity's last sample is the corner at x = 40 and z = 20 of ours.
    let unity = run(Preset::Unity);
    let (numbers, raw) = (
        &unity.settings["importer"],
        std::fs::read(unity.folder.path("out/height.raw")).unwrap(),
    );
    let level = f64::from(u16::from_le_bytes(*raw.last_chunk().unwrap())) / 65536.0;
    let corner = vector(&numbers["position"])
        + vector(&numbers["terrain_size"]) * glam::dvec3(1.0, level, 1.0);
    assert!(
        corner.abs_diff_eq(glam::dvec3(40.0, 0.8, -20.0), 1e-4),
        "{corner}"
    );
    assert_eq!(
        unity.settings["layers"][5]["shares"],
        json!({"file": "shares_1.png", "channel": "g"})
    );
    assert_eq!(
        unity.of_layers("/overlay"),
        [false, false, false, false, false, true]
    );

    // Unreal's is at x = 40 and z = 30, in centimetres.
    let unreal = run(Preset::Unreal);
    let numbers = &unreal.settings["importer"];
    let level = f64::from(unreal.picture("height.png").into_luma16()[(126, 126)][0]);
    let corner = vector(&numbers["location"])
        + vector(&numbers["scale"]) * glam::dvec3(63.0, 63.0, (level - 32768.0) / 128.0);
    assert!(
        corner.abs_diff_eq(glam::dvec3(4000.0, 3000.0, 100.0), 0.01),
        "{corner}"
    );
    assert_eq!(
        json!([numbers["section_size"], numbers["number_of_components"]]),
        json!([63, [1, 1]])
    );

    let wide = Exported::of(
        slope([200_000.0, 10.0], [2, 2], numbered(1)),
        &options(Preset::Unity, &[Product::R16]),
    );
    assert_says(&wide.warnings, &["100000 m wide"]);
}

#[test]
fn textures_are_packed_as_each_engine_takes_them() {
    // A normal of about (0.6, -0.2, 0.77), a roughness of 70 and an occlusion of 210.
    let set = TextureSet::new(
        Grid::uniform([10, 20, 30, 40]),
        Grid::uniform([204, 102, 70, 210]),
    );
    let layer = Layer::new("aux", set.unwrap()).with_trodden(plain("").look);
    type Texel = (&'static str, &'static [u8]);
    let expected: [(Preset, &[Texel]); 3] = [
        (
            Preset::Unity,
            &[
                ("color", &[10, 20, 30]),
                ("normal_gl", &[204, 102, 226]),
                ("mask_map", &[0, 210, 40, 185]),
            ],
        ),
        (
            Preset::Unreal,
            &[
                ("normal_dx", &[204, 153, 226]),
                ("height", &[40]),
                ("orm", &[210, 70, 0]),
            ],
        ),
        (
            Preset::Godot,
            &[
                ("albedo_height", &[10, 20, 30, 40]),
                ("normal_roughness", &[204, 102, 226, 70]),
            ],
        ),
    ];
    for (preset, files) in expected {
        let mut options = options(preset, &[Product::Tracks]);
        options.textures = true;
        let out = Exported::of(
            slope([4.0; 2], [2, 2], Material::new([layer.clone()])),
            &options,
        );
        for (ending, texel) in files {
            assert_eq!(
                out.picture(&format!("textures/00_aux/aux_{ending}.png"))
                    .as_bytes(),
                *texel
            );
        }
        let trodden = out.settings["layers"][0]["trodden_textures"][0].as_str();
        assert_eq!(
            out.picture(trodden.unwrap()).as_bytes()[..3],
            [200, 100, 50]
        );
    }
}

#[test]
fn built_in_textures_are_written_too_and_terrain3d_gets_all_at_one_size() {
    let run = |preset| {
        let mut options = options(preset, &[Product::Tracks]);
        options.textures = true;
        let material = Material::new([Builtin::Sand.into(), plain("paint")]);
        Exported::of(slope([4.0; 2], [2, 2], material), &options)
    };
    let sand = trodden::Textures::from(Builtin::Sand);
    let generic = run(Preset::Generic);
    let again: Scene = generic
        .folder
        .scene("[[layer]]\ntextures = 'out/textures/00_sand'");
    assert!(again.material.layers[0].look.textures.set() == sand.set());

    let godot = run(Preset::Godot);
    let size = |name: Value| {
        godot
            .picture(name.as_str().unwrap())
            .into_rgba8()
            .dimensions()
    };
    let sizes: HashSet<_> = godot
        .of_layers("/textures/1")
        .into_iter()
        .map(size)
        .collect();
    assert_eq!(sizes, [sand.set().color_height().size().into()].into());
}

#[test]
fn heights_of_an_earlier_export_that_lose_their_sidecar_are_named() {
    let folder = Folder::new();
    let scene = folder.scene("terrain.size = 4");
    let warns = |product, resolution| {
        let mut options = options(Preset::Generic, &[product]);
        options.resolution = Some(resolution);
        let notes = export(&scene, None, folder.path("out"), &options)
            .unwrap()
            .notes;
        notes
            .iter()
            .any(|note| note.is_warning && note.path.ends_with("height.r16"))
    };
    assert_eq!(
        [
            warns(Product::R16, 5),
            warns(Product::Png, 5),
            warns(Product::Png, 9)
        ],
        [false, false, true]
    );
}

#[test]
fn holes_are_a_map_a_bit_of_the_control_map_and_missing_triangles() {
    // The mask is at half where x is 0, between the fourth and the fifth of eight columns.
    let whole = slope([7.0, 2.0], [8, 3], Material::new([plain("plain")]));
    let terrain = (whole.clone()).with_holes(Grid::new(2, 1, vec![0, 255]).unwrap());
    let products = [Product::Holes, Product::Control, Product::Mesh];
    let out = Exported::of(terrain.clone(), &options(Preset::Godot, &products));
    let map = out.picture("holes.png").into_luma8().into_raw();
    assert_eq!(map, [0, 36, 73, 109, 146, 182, 219, 255].repeat(3));
    let control = out.exr("control.exr").1.into_iter();
    let bits: Vec<_> = control.map(|value| value.to_bits() & 0xff).collect();
    assert_eq!(bits, [0, 0, 0, 0, 4, 4, 4, 4].repeat(3));
    let mesh = crate::support::inspected(&out.folder.path("out/terrain.glb"), None);
    assert_eq!(mesh["triangles"], 7 * 2);

    for (terrain, has_map) in [(whole, false), (terrain, true)] {
        let out = Exported::of(terrain, &options(Preset::Unreal, &[]));
        assert_eq!(out.folder.path("out/holes.png").exists(), has_map);
    }
}
