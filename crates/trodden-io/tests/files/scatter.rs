//! `[[scatter]]` and its models.

use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use trodden::{Ground, Model, Scatter, ScatterKind};
use trodden_io::{Document, LoadOptions, Scene, Slot, load_model};

use crate::meshes::{self, F32};
use crate::support::{Folder, assert_says, each};

const LAYERS: &str = "[terrain]\nsize = 8\n[[layer]]\nname = 'dirt'\n[[layer]]\nname = 'grass'\n\
    [[overlay]]\nname = 'snow'\n[[overlay]]\nname = 'mud'\n";

/// A unit square at y = 2 for each material, with UVs from -1 to 1. Texture 0 is `a.png`, 1 is `b.png`.
pub fn squares(materials: Value) -> meshes::Model {
    let mut file = meshes::Model::new()
        .with(
            "TEXCOORD_0",
            F32,
            &[-1.0, -1.0, -1.0, 1.0, 1.0, -1.0, 1.0, 1.0],
        )
        .with("COLOR_0", F32, &[0.5; 12]);
    let square = file.primitive().clone();
    let with_material = |index: usize| {
        let mut square = square.clone();
        square["material"] = index.into();
        square
    };
    let count = materials.as_array().unwrap().len();
    file.json["meshes"][0]["primitives"] = (0..count).map(with_material).collect();
    file.json["nodes"][0]["translation"] = json!([0, 2, 0]);
    file.json["materials"] = materials;
    file.json["images"] = json!([{"uri": "a.png"}, {"uri": "b.png"}]);
    file.json["textures"] = json!([{"source": 0}, {"source": 1, "sampler": 0}]);
    file.json["samplers"] = json!([{"wrapS": 33648, "wrapT": 33071}]);
    file
}

pub fn textured(index: usize) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": index}}})
}

/// What a square shows where its file has that UV.
fn texel(model: &Model, square: usize, uv: Vec2) -> [u8; 4] {
    let (texture, corners) = (model.texture().unwrap(), &model.uvs()[4 * square..]);
    let uv = corners[0] + (corners[3] - corners[0]) * (uv + 1.0) / 2.0;
    let at = (uv * texture.size().as_vec2()).as_uvec2();
    texture.get(at.x, at.y)
}

#[test]
fn an_atlas_shows_what_each_material_did() {
    let folder = Folder::new();
    let color = |x: u32, y: u32| [60 * x as u8, 60 * y as u8, 7, 20 + 40 * x as u8];
    folder.rgba("a.png", [4, 4], color);
    folder.rgba("b.png", [4, 4], color);
    let [mut masked, mut shifted] = [textured(0), textured(0)];
    (masked["alphaMode"], masked["alphaCutoff"]) = ("MASK".into(), 0.2.into());
    shifted["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": {"offset": [0.25, 0]}});
    let plain = json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1]}});
    let file = squares(json!([textured(0), textured(1), masked, shifted, plain]));
    let model = load_model(folder.write("a.gltf", file.text())).unwrap();

    assert_eq!((model.height(), model.normals()[0]), (2.0, Vec3::Y));
    assert_eq!(model.colors()[16], Vec3::new(0.5, 0.25, 0.0));
    for (x, y) in (0..64).map(|i| (i % 8, i / 8)) {
        let at = |square| texel(&model, square, (Vec2::new(x as f32, y as f32) - 3.5) / 4.0);
        let opaque = |x: u32, y: u32| [60 * x as u8, 60 * y as u8, 7, 255];
        assert_eq!(at(0), opaque(x % 4, y % 4));
        assert_eq!(
            at(1),
            opaque([3, 2, 1, 0, 0, 1, 2, 3][x as usize], y.max(4) - 4)
        );
        // Only an alpha of 20 is under 0.2 x 255.
        assert_eq!(at(2)[3] < 128, x % 4 == 0);
        assert_eq!(at(3), opaque((x + 1) % 4, y % 4));
        assert_eq!(at(4), [255; 4]);
    }
}

#[test]
fn a_texture_may_be_named_by_an_extension() {
    for (extension, name) in [
        ("EXT_texture_webp", "pillow_lossless.webp"),
        ("KHR_texture_basisu", "basis_uastc.ktx2"),
        ("MSFT_texture_dds", "pillow_rgb.dds"),
    ] {
        let (folder, mut file) = (Folder::new(), squares(json!([textured(0)])));
        std::fs::copy(crate::pictures::fixture(name), folder.path(name)).unwrap();
        file.json["images"][0]["uri"] = name.into();
        file.json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
        file.json["extensionsRequired"] = json!([extension]);
        let model = load_model(folder.write("a.gltf", file.text())).unwrap();
        let found = texel(&model, 0, Vec2::new(5.5 / 13.0, 6.5 / 10.0));
        let errors = (0..3).map(|i| found[i].abs_diff(crate::pictures::color(5, 6)[i]));
        assert!(errors.max() <= Some(8), "{name}: {found:?}");
    }
}

#[test]
fn large_textures_shrink_to_fit() {
    let folder = Folder::new();
    folder.rgb("a.png", [3000, 2], |x, _| [255 * u8::from(x < 1500), 0, 0]);
    folder.rgb("b.png", [2, 3000], |_, _| [0, 99, 0]);
    let file = squares(json!([textured(0), textured(1)]));
    let model = load_model(folder.write("a.gltf", file.text())).unwrap();
    assert!(model.texture().unwrap().size().max_element() <= 2048);
    let reds = [-0.55, -0.45, 0.45, 0.55].map(|u| texel(&model, 0, Vec2::splat(u))[0]);
    assert_eq!(reds, [255, 0, 255, 0]);
    assert_eq!(texel(&model, 1, Vec2::ZERO), [0, 99, 0, 255]);
}

#[test]
fn a_faulty_model_is_refused_by_its_cause() {
    let folder = Folder::new();
    folder.write("b.png", "not a picture");
    let mut other_uvs = textured(0);
    other_uvs["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 1.into();
    let error = |file: meshes::Model| {
        load_model(folder.write("a.gltf", file.text()))
            .unwrap_err()
            .to_string()
    };
    assert_says(&error(squares(json!([textured(0)]))), &["a.png is missing"]);
    assert_says(
        &error(squares(json!([textured(1)]))),
        &["b.png cannot be read"],
    );
    assert_says(
        &error(squares(json!([textured(2)]))),
        &["texture 2, and has 2"],
    );
    assert_says(&error(meshes::Model::new()), &["a.gltf", "top is 0"]);
    folder.rgb("a.png", [1, 1], |_, _| [0; 3]);
    assert_says(&error(squares(json!([other_uvs]))), &["no TEXCOORD_1"]);
}

/// Grass on the grass, stones on the dirt, and a model on the snow.
fn strewn(folder: &Folder) -> Scene {
    folder.rgb("a.png", [1, 1], |_, _| [0; 3]);
    folder.write("a.gltf", squares(json!([textured(0)])).text());
    folder.scene(format!(
        "{LAYERS}[[scatter]] # the lawn\nkind = 'grass'\n[[scatter]]\nkind = 'stones'\ndensity = 2\n\
         [[scatter]]\nfile = 'a.gltf'\nlayer = 'snow'\n"
    ))
}

#[test]
fn a_scene_scatters_on_its_layers_and_keeps_its_fingerprint() {
    let folder = Folder::new();
    let scene = strewn(&folder);
    let scatter = &scene.terrain.as_ref().unwrap().material().scatter;
    assert_eq!(
        scatter[..2],
        [Scatter::grass(1), Scatter::stones(0).with_density(2.0)]
    );
    assert_eq!((scatter[2].layer, scatter[2].size), (2, 2.0));
    for name in ["a.gltf", "a.png"] {
        assert!(scene.inputs.contains(&folder.path(name)), "{name}");
    }
    let fingerprint = |scene: &Scene| scene.grounds().unwrap()[0].surface().fingerprint();
    assert_eq!(fingerprint(&scene), fingerprint(&folder.scene(LAYERS)));
}

#[test]
fn a_faulty_table_is_refused_on_its_line() {
    let folder = Folder::new();
    let too_many = "kind = 'grass'\n[[scatter]]\n".repeat(8);
    for (keys, line, cause) in [
        ("", 11, "no `kind`"),
        ("kind = 'trees'", 12, "one of \"grass\", \"stones\""),
        ("kind = 'grass'\nfile = 'a.glb'", 12, "beside `file`"),
        ("file = 'a.glb'", 12, "a.glb"),
        ("kind = 'grass'\nlayer = 'moss'", 13, "\"grass\", \"snow\""),
        ("kind = 'grass'\nlayer = 5", 13, "from 1 to 4"),
        (
            "kind = 'grass'\nlayer = 'mud'\n[[layer]]\nname = 'mud'",
            13,
            "only one",
        ),
        ("kind = 'grass'\ndensity = 4001", 13, "0 to 4000"),
        (&too_many, 27, "at most 8"),
    ] {
        let error = folder.error(format!("{LAYERS}[[scatter]]\n{keys}"));
        assert_says(&error, &[&format!("scene.toml:{line}:"), cause]);
    }
}

#[test]
fn scatter_follows_its_layer_through_edits_and_a_save() {
    let folder = Folder::new();
    strewn(&folder);
    let path = folder.path("scene.toml");
    let (mut document, mut file) = Document::open(&path, &LoadOptions::default()).unwrap();
    let mut grounds = document.scene().grounds().unwrap();
    let grounds = &mut each(&mut grounds)[..];
    let mut history = trodden::edit::History::new(grounds, document.clone(), 1 << 20).unwrap();
    let layers = |ground: &Ground| -> Vec<usize> {
        let scatter = &ground.surface().material().scatter;
        scatter.iter().map(|scatter| scatter.layer).collect()
    };
    document.add_layer(grounds, "rock").unwrap();
    assert_eq!(layers(grounds[0]), [1, 0, 3]);
    document.move_to(grounds, Slot::Layer(1), 2).unwrap();
    document.move_to(grounds, Slot::Overlay(0), 1).unwrap();
    assert_eq!(layers(grounds[0]), [2, 0, 4]);
    document.remove(grounds, Slot::Layer(0)).unwrap();
    assert_eq!(layers(grounds[0]), [1, 3]);

    let added = Scatter::stones(2).with_range(9.0);
    let mut material = grounds[0].surface().material().clone().with_scatter(added);
    (material.scatter[0].size, material.layers[0].name) = (0.5, "mud".into());
    grounds[0].set_material(material.clone()).unwrap();
    document
        .snapshot(grounds, None)
        .unwrap()
        .save(&mut file)
        .unwrap();
    let mut saved = Scene::load(&path).unwrap().material.scatter;
    assert!(matches!(saved[1].kind, ScatterKind::Model(_)));
    saved[1].kind = material.scatter[1].kind.clone();
    assert_eq!(saved, material.scatter);
    assert_says(&std::fs::read_to_string(&path).unwrap(), &["# the lawn"]);

    history.commit(grounds, document).unwrap();
    history.undo(grounds).unwrap();
    assert_eq!(layers(grounds[0]), [1, 0, 2]);
}
