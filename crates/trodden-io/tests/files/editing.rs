//! Editing a scene, undoing it and saving it.

use std::path::Path;

use proptest::prelude::*;
use trodden::edit::{Brush, History, Stroke, Tool};
use trodden::glam::{DVec2, DVec3, dvec3};
use trodden::{Contact, Ground, Shape};
use trodden_io::{
    Demo, Document, Error, ExportOptions, FileKind, LoadOptions, Product, SceneFile, Slot,
};

use crate::support::{Folder, assert_says, each, played};

const SCENE: &str = r##"# My hillside.
[terrain]
heightmap = "art\hill.png" # from the surveyor
size = [16, 16]
height_range = [0, 2]

[[layer]] # the lawn
name = "grass"
textures = "art/lawn"

[[layer]]
name = "sand"
soil = "sand"

[[layer]]
name = "rock"

[cliff]

[[overlay]]
name = "snow"
soil = "snow"
depth = 0.1 # up to the ankle

[[mesh]]
file = "art/terrain.glb"
position = [20, 0, 0]

[[stamp]]
at = [5, 5]
"##;

pub struct Editor {
    pub document: Document,
    pub file: SceneFile,
    pub grounds: Vec<Ground>,
}

pub fn art() -> Folder {
    let folder = Folder::new();
    folder.grey16("art/hill.png", [33, 33], |x, y| {
        (900 * x + 20 * y * y) as u16
    });
    folder.grey16("art/other.png", [17, 17], |x, y| (50 * x * y) as u16);
    folder.rgb("art/lawn/color.png", [4, 4], |_, _| [20, 200, 20]);
    folder.rgb("art/paint.png", [9, 9], |x, y| {
        [28 * x as u8, 28 * y as u8, 9]
    });
    let mut options = ExportOptions::default();
    (
        options.products,
        options.mesh_resolution,
        options.texture_size,
    ) = (vec![Product::Mesh], Some(17), Some(4));
    let deck = folder.scene("[terrain]\nsize = 4\n[[layer]]\ntextures = 'art/lawn'");
    let written = trodden_io::export(&deck, None, folder.path("made"), &options).unwrap();
    std::fs::rename(&written.files[0], folder.path("art/terrain.glb")).unwrap();
    folder.write("scene.toml", SCENE);
    folder
}

impl Editor {
    pub fn open(path: &Path) -> Self {
        let (document, file) =
            Document::open(path, &LoadOptions::default()).unwrap_or_else(|error| panic!("{error}"));
        let scene = document.scene();
        let grounds = if scene.playback().unwrap().ticks_left() > 0 {
            played(scene)
        } else {
            scene.grounds().unwrap()
        };
        Self {
            document,
            file,
            grounds,
        }
    }

    pub fn save(&mut self) -> Result<(), Error> {
        self.document
            .snapshot(&mut each(&mut self.grounds), None)?
            .save(&mut self.file)
    }

    pub fn stroke(&mut self, ground: usize, tool: Tool, at: DVec3) -> Result<(), trodden::Error> {
        let (ground, mut stroke) = (
            &mut self.grounds[ground],
            Stroke::new(tool, Brush::new(0.8)),
        );
        let at = ground.pose().translation + at;
        stroke.to(ground, at, 0.1)?;
        stroke.to(ground, at + DVec3::X * 0.5, 0.1)?;
        ground.tick().map(drop)
    }

    /// Everything that a user can change.
    pub fn state(&mut self) -> Vec<String> {
        let of = |ground: &mut Ground| {
            let material = ground.surface().material().clone();
            let layers = material.all_layers().map(|l| {
                (
                    &l.name,
                    l.tile_size,
                    l.relief,
                    l.finish(),
                    &l.soil,
                    l.look.textures.set().color_height().get(0, 0),
                )
            });
            let settings = (
                layers.collect::<Vec<_>>(),
                material.softness,
                material.mode,
                material.cliff,
                self.document.sun,
            );
            format!(
                "{:x} {:x} {settings:?}",
                ground.surface().fingerprint(),
                ground.summary().unwrap().hash
            )
        };
        self.grounds.iter_mut().map(of).collect()
    }

    /// One of every kind of edit. Some are refused, such as removing the last layer.
    fn edit(&mut self, folder: &Folder, kind: usize, index: usize, at: DVec3) {
        let boot = Tool::Press(Contact::new(Shape::LeftBoot, DVec2::ZERO));
        let tools = [
            boot,
            Tool::Paint(index),
            Tool::Erase(index),
            Tool::SmoothPaint,
            Tool::Cover(0),
            Tool::Uncover(0),
            Tool::Raise,
            Tool::Lower,
            Tool::Smooth,
            Tool::Flatten,
            Tool::EraseTracks,
        ];
        let (document, mut grounds) = (&mut self.document, each(&mut self.grounds));
        match kind {
            0..11 => _ = self.stroke(0, tools[kind].clone(), at),
            11..13 => _ = self.stroke(1, tools[kind - 11].clone(), at),
            13 => _ = document.add_layer(&mut grounds, folder.path("art/lawn")),
            14 if index == 0 => _ = document.add_overlay(&mut grounds, "mud"),
            14 => _ = document.add_layer(&mut grounds, "mud"),
            15 => _ = document.remove(&mut grounds, Slot::Layer(index)),
            16 => _ = document.move_to(&mut grounds, Slot::Layer(index), 0),
            17 => {
                _ = document
                    .import_map(
                        grounds[0],
                        folder.path("art/other.png"),
                        FileKind::Heightmap,
                    )
                    .unwrap()
            }
            18 => {
                _ = document
                    .import_map(grounds[0], folder.path("art/paint.png"), FileKind::BlendMap)
                    .unwrap()
            }
            19 => document.sun.azimuth = at.x as f32,
            _ => {
                let mut material = grounds[0].surface().material().clone();
                (material.softness, material.layers[0].tile_size) =
                    (at.x.abs() as f32 / 2.0, 3.0 + at.z as f32);
                material.overlays[0].layer.soil.as_mut().unwrap().kphi = 300.0 + at.x as f32;
                material.overlays[0].max_slope = Some(50.0 + at.z as f32);
                document.set_material(&mut grounds, material).unwrap();
            }
        }
    }
}

fn edits() -> impl Strategy<Value = Vec<(usize, usize, DVec3)>> {
    prop::collection::vec(
        (
            0..21usize,
            0..3usize,
            (-1.5..1.5, -1.5..1.5).prop_map(|(x, z)| dvec3(x, 0.0, z)),
        ),
        12,
    )
}

proptest! {
    #![proptest_config(crate::support::seeded(8))]

    #[test]
    fn every_step_is_undone_and_redone_exactly(edits in edits()) {
        let folder = art();
        let mut editor = Editor::open(&folder.path("scene.toml"));
        let mut history = History::new(&mut each(&mut editor.grounds), editor.document.clone(), usize::MAX).unwrap();
        let mut states = vec![editor.state()];
        for (kind, index, at) in edits {
            editor.edit(&folder, kind, index, at);
            if history.commit(&mut each(&mut editor.grounds), editor.document.clone()).unwrap() {
                states.push(editor.state());
            }
        }
        prop_assert!(states.len() > 4);
        for expected in states.iter().rev().skip(1) {
            editor.document = history.undo(&mut each(&mut editor.grounds)).unwrap().unwrap().clone();
            prop_assert_eq!(&editor.state(), expected);
        }
        prop_assert!(history.undo(&mut each(&mut editor.grounds)).unwrap().is_none());
        for expected in &states[1..] {
            editor.document = history.redo(&mut each(&mut editor.grounds)).unwrap().unwrap().clone();
            prop_assert_eq!(&editor.state(), expected);
        }
    }

    #[test]
    fn what_is_saved_reopens_the_same(edits in edits()) {
        let folder = art();
        let mut editor = Editor::open(&folder.path("scene.toml"));
        for (step, (kind, index, at)) in edits.into_iter().enumerate() {
            editor.edit(&folder, kind, index, at);
            if step % 3 == 2 {
                editor.save().unwrap();
                let mut reopened = Editor::open(editor.file.path());
                prop_assert_eq!(reopened.state(), editor.state());
                editor = if step == 5 { reopened } else { editor };
            }
        }
    }
}

#[test]
fn every_tool_survives_two_saves_which_keep_comments_and_sources() {
    let folder = art();
    let sources = || {
        ["art/hill.png", "art/terrain.glb"].map(|name| std::fs::read(folder.path(name)).unwrap())
    };
    let (before, mut editor) = (sources(), Editor::open(&folder.path("scene.toml")));
    editor.save().unwrap();
    let text = || std::fs::read_to_string(folder.path("scene.toml")).unwrap();
    assert_says(
        &text(),
        &[
            "heightmap = \"art/hill.png\" # from the surveyor",
            "file = \"art/terrain.glb\"",
        ],
    );
    for round in 0..2 {
        for kind in (0..13).chain([20]) {
            let before = editor.state();
            editor.edit(
                &folder,
                if kind < 2 { 1 - kind } else { kind },
                if kind == 2 { 2 } else { 1 },
                dvec3(0.3 * f64::from(round) + 0.1, 0.0, 0.2),
            );
            assert!(
                editor.state() != before || kind == 2 || kind == 4,
                "edit {kind} does something"
            );
        }
        editor.save().unwrap();
    }
    assert_says(
        &text(),
        &[
            "# My hillside.",
            "[[layer]] # the lawn",
            "depth = 0.1 # up to the ankle",
            "textures = \"art/lawn\"",
        ],
    );
    assert_eq!(
        folder
            .path("scene.data/x")
            .parent()
            .unwrap()
            .read_dir()
            .unwrap()
            .count(),
        6,
        "five files and a lock"
    );
    assert!(sources() == before);

    editor.file = SceneFile::at(folder.path("elsewhere/deep/copy.toml")).unwrap();
    editor.save().unwrap();
    for path in ["scene.toml", "elsewhere/deep/copy.toml"] {
        let mut reopened = Editor::open(&folder.path(path));
        assert_eq!(reopened.state(), editor.state());
        let weights = |editor: &Editor| {
            editor.grounds[1]
                .surface()
                .as_mesh()
                .unwrap()
                .weights()
                .to_vec()
        };
        assert!(
            weights(&reopened) == weights(&editor)
                && weights(&editor).iter().any(|weights| weights[1] > 0.3)
        );
    }
}

#[test]
fn a_demo_saves_as_an_ordinary_scene() {
    let (folder, document) = (Folder::new(), Document::builtin(Some(Demo::Mesh)).unwrap());
    let mut editor = Editor {
        grounds: played(document.scene()),
        document,
        file: SceneFile::at(folder.path("demo.toml")).unwrap(),
    };
    editor.save().unwrap();
    let mut reopened = Editor::open(&folder.path("demo.toml"));
    assert_eq!(reopened.state()[..2], editor.state()[..2]);
    assert!(
        reopened.grounds[3]
            .pose()
            .abs_diff_eq(editor.grounds[3].pose(), 1.0e-5)
    );
}

/// A folder in the way stands for whatever stops a save: at each file in turn, as a kill would.
#[test]
fn a_save_that_stops_anywhere_leaves_the_old_scene_whole() {
    let folder = art();
    let mut editor = Editor::open(&folder.path("scene.toml"));
    let edit_all = |editor: &mut Editor, x| {
        [0, 1, 5, 6, 12].map(|kind| editor.edit(&folder, kind, 1, dvec3(x, 0.0, 0.0)))
    };
    edit_all(&mut editor, 0.0);
    editor.save().unwrap();
    let old = editor.state();
    edit_all(&mut editor, 1.0);
    let snapshot = editor
        .document
        .snapshot(&mut each(&mut editor.grounds), None)
        .unwrap();
    snapshot
        .save(&mut SceneFile::at(folder.path("trial.toml")).unwrap())
        .unwrap();
    let names = folder
        .path("trial.data")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    let names: Vec<_> = names.filter(|name| name != ".lock").collect();
    assert_eq!(names.len(), 5);
    for name in names {
        let obstacle = folder.path("scene.data").join(name);
        _ = std::fs::remove_file(&obstacle);
        std::fs::create_dir(&obstacle).unwrap();
        assert!(editor.save().is_err());
        assert_eq!(Editor::open(&folder.path("scene.toml")).state(), old);
        std::fs::remove_dir(obstacle).unwrap();
    }
    editor.save().unwrap();
    assert_eq!(
        Editor::open(&folder.path("scene.toml")).state(),
        editor.state()
    );
}

#[test]
fn the_second_of_two_editors_is_told_and_loses_nothing() {
    let folder = art();
    let path = folder.path("scene.toml");
    let [mut first, mut second] = [(); 2].map(|()| Editor::open(&path));
    first.edit(&folder, 6, 0, DVec3::ZERO);
    second.edit(&folder, 7, 0, DVec3::ZERO);
    first.save().unwrap();
    assert!(matches!(second.save(), Err(Error::Conflict { .. })));
    assert_eq!(Editor::open(&path).state(), first.state());
    second.file = SceneFile::at(&path).unwrap();
    second.save().unwrap();
    assert_eq!(Editor::open(&path).state(), second.state());
}

#[test]
fn a_finish_and_the_sky_are_saved_where_they_differ_from_their_defaults() {
    let folder = Folder::new();
    folder.rgb("white.png", [1, 1], |_, _| [255; 3]);
    let text = "[terrain]\nsize = 4\n[[layer]]\nname = 'snow'\ncolor = 'white.png'\n[cliff]\nlayer = 'snow'";
    let path = folder.write("scene.toml", text);
    let mut editor = Editor::open(&path);
    let mut material = editor.grounds[0].surface().material().clone();
    let finish = material.layers[0]
        .finish()
        .with_sparkle(0.0)
        .with_sheen(2.0);
    assert_eq!(finish.translucency, 1.0);
    material.layers[0].finish = Some(finish);
    material.cliff.as_mut().unwrap().relief = 1.5;
    editor.grounds[0].set_material(material).unwrap();
    editor.document.sun.overcast = 0.75;
    editor.save().unwrap();

    let saved = trodden_io::Scene::load(&path).unwrap();
    assert_eq!(saved.material.layers[0].finish(), finish);
    assert_eq!(
        (saved.material.cliff.unwrap().relief, saved.sun.overcast),
        (1.5, 0.75)
    );
    assert!(
        !std::fs::read_to_string(path)
            .unwrap()
            .contains("translucency")
    );
}

#[test]
fn holes_are_read_kept_through_edits_and_saved() {
    let folder = art();
    folder.grey("art/cave.png", [32, 32], |x, _| 255 * u8::from(x < 8));
    let text = SCENE.replace("size = [16, 16]", "size = [16, 16]\nholes = 'art/cave.png'");
    let path = folder.write("scene.toml", text);
    assert_eq!(crate::support::inspected(&path, None)["holes"], 0.25);
    let holes = |editor: &Editor| {
        [-7.0, 3.0].map(|x| editor.grounds[0].probe(DVec2::new(x, 0.0)).is_none())
    };
    let mut editor = Editor::open(&path);
    let (terrain, other) = (&mut editor.grounds[0], folder.path("art/other.png"));
    let before = terrain.surface().clone();
    (editor
        .document
        .import_map(terrain, other, FileKind::Heightmap))
    .unwrap();
    assert!(terrain.surface().as_terrain().unwrap().holes().is_some());
    terrain.set_surface(before);

    editor.stroke(0, Tool::Raise, DVec3::ZERO).unwrap();
    editor.file = SceneFile::at(folder.path("copy/scene.toml")).unwrap();
    editor.save().unwrap();
    let text = std::fs::read_to_string(editor.file.path()).unwrap();
    assert_says(&text, &["../art/cave.png"]);
    let mut editor = Editor::open(editor.file.path());
    assert_eq!(holes(&editor), [true, false]);

    editor
        .stroke(0, Tool::CutHole, dvec3(2.6, 0.0, 0.0))
        .unwrap();
    editor.save().unwrap();
    let mut again = Editor::open(editor.file.path());
    assert_eq!((holes(&again), again.state()), ([true; 2], editor.state()));
}
