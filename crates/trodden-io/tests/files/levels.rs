//! Making a level without its text: imports, scale, rules, roads and meshes.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use glam::{DVec2, DVec3, Vec3, dvec2, dvec3};
use trodden::edit::Tool;
use trodden::{Road, Rule, Terrain};
use trodden_io::{Error, ExportOptions, FileKind, LoadOptions, MapImport, MapUse, Slot};

use crate::editing::{Editor, art};
use crate::scatter::{squares, textured};
use crate::support::{Folder, assert_says, each, warnings};

const LEVEL: &str = "[terrain]\nsize = 16\n[[layer]]\nname = 'grass'\n[[layer]]\nname = 'sand'\nsoil = 'sand'\ndepth = 0.2\n";
const SNOW: &str = "[[overlay]]\nname = 'snow'\nsoil = 'snow'\ndepth = 0.3\n";

impl Editor {
    fn terrain(&self) -> &Terrain {
        self.grounds[0].surface().as_terrain().unwrap()
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.file.path()).unwrap()
    }

    /// Saves, and checks that it opens as it is.
    fn reopened(&mut self) -> Self {
        self.save().unwrap();
        let mut reopened = Self::open(self.file.path());
        assert_eq!(reopened.state(), self.state(), "{}", self.text());
        reopened
    }

    fn import(
        &mut self,
        folder: &Folder,
        name: &str,
        set_up: impl FnOnce(&mut MapImport),
    ) -> Result<(), Error> {
        let options = LoadOptions::default();
        let mut import = MapImport::read(folder.path(name), &options)?;
        self.document.keep_scale(self.terrain(), &mut import);
        set_up(&mut import);
        let notes = self
            .document
            .import(&mut each(&mut self.grounds), &import, &options)?;
        assert!(notes.iter().all(|note| !note.is_warning), "{notes:?}");
        Ok(())
    }

    /// Of the hard ground, at the borders at -x and +x.
    fn ends(&self) -> [f64; 2] {
        [-1.0e6, 1.0e6].map(|x| self.terrain().heightfield().height(DVec2::X * x).round())
    }
}

/// With a heightmap that rises from black at -x to white at +x.
fn level(more: &str) -> (Folder, Editor) {
    let folder = Folder::new();
    folder.grey16("ramp.png", [16, 16], |x, _| 4369 * x as u16);
    let editor = Editor::open(&folder.write("scene.toml", format!("{LEVEL}{more}")));
    (folder, editor)
}

#[test]
fn a_height_range_means_what_it_says_before_and_after_sculpting() {
    let (folder, mut editor) = level("");
    let set_up = |import: &mut MapImport| {
        (import.size, import.height_range) = (DVec2::splat(300.0), [0.0, 48.0])
    };
    editor.import(&folder, "ramp.png", set_up).unwrap();
    for is_sculpted in [false, true] {
        if is_sculpted {
            editor.stroke(0, Tool::Raise, DVec3::ZERO).unwrap();
        }
        assert_eq!(editor.reopened().ends(), [0.0, 48.0]);
        assert_eq!(editor.text().contains("\"ramp.png\""), !is_sculpted);
        let typed = editor
            .text()
            .replace("height_range = [0.0, 48.0]", "height_range = [10, 120]");
        assert_eq!(
            Editor::open(&folder.write("typed.toml", typed)).ends(),
            [10.0, 120.0]
        );
    }
    // Another import keeps the scale, in a later run too.
    let mut editor = editor.reopened();
    editor
        .import(&folder, "ramp.png", |import| import.flip_columns = true)
        .unwrap();
    assert_eq!(
        (editor.ends(), editor.terrain().sculpted().size().x),
        ([48.0, 0.0], 300.0)
    );
    editor.reopened();
}

#[test]
fn an_import_warns_of_no_range_that_it_did_not_use() {
    let (folder, mut editor) = level("");
    let notes = editor.document.import_map(
        &mut editor.grounds[0],
        folder.path("ramp.png"),
        FileKind::Heightmap,
    );
    assert!(
        notes
            .unwrap()
            .iter()
            .all(|note| !note.message.contains("assumed"))
    );
    assert!(editor.reopened().ends()[1] > 0.0);
}

#[test]
fn a_terrain_is_rescaled_with_its_roads() {
    let (folder, mut editor) = level("[[road]]\npath = [[0, -4], [0, 4]]\nwidth = 1\nshoulder = 1");
    editor
        .import(&folder, "ramp.png", |it| {
            (it.size, it.height_range) = (DVec2::splat(16.0), [0.0, 8.0])
        })
        .unwrap();
    let (document, ground) = (&mut editor.document, &mut editor.grounds[0]);
    assert!(
        document
            .rescale(ground, DVec2::ONE, [3.0, 2.0], None)
            .is_err()
    );
    document
        .rescale(ground, dvec2(64.0, 32.0), [-10.0, 30.0], Some(129))
        .unwrap();
    let editor = editor.reopened();
    let terrain = editor.terrain();
    assert_eq!(
        (editor.ends(), editor.document.height_range(terrain)),
        ([-10.0, 30.0], [-10.0, 30.0])
    );
    assert_eq!(terrain.sculpted().heights().size().to_array(), [129, 65]);
    assert_eq!(terrain.roads()[0].path[1], dvec2(0.0, 8.0));
}

#[test]
fn a_grey_picture_becomes_what_it_is_said_to_be() {
    let (folder, mut editor) = level(SNOW);
    folder.grey("north_mask.png", [16, 16], |_, y| 255 * u8::from(y < 8));
    let depths = |editor: &Editor| {
        [-6.0, 6.0].map(|z| (10.0 * editor.terrain().height(DVec2::Y * z)).round())
    };
    editor
        .import(&folder, "north_mask.png", |it| {
            assert_eq!(it.usage, MapUse::Mask(Slot::Layer(1)))
        })
        .unwrap();
    assert_eq!(depths(&editor), [5.0, 3.0]);
    editor
        .import(&folder, "north_mask.png", |it| {
            (it.usage, it.invert) = (MapUse::Mask(Slot::Overlay(0)), true)
        })
        .unwrap();
    assert_eq!(depths(&editor), [2.0, 3.0]);
    editor
        .import(&folder, "north_mask.png", |it| {
            (it.usage, it.flip_rows) = (MapUse::Holes, true)
        })
        .unwrap();
    let mut editor = editor.reopened();
    assert_eq!(
        [-6.0, 6.0].map(|z| editor.terrain().is_hole(DVec2::Y * z)),
        [false, true]
    );
    assert!(!editor.text().contains("rule"), "{}", editor.text());
    let refused = editor.import(&folder, "north_mask.png", |it| {
        it.usage = MapUse::Mask(Slot::Layer(0))
    });
    assert_says(&refused.unwrap_err().to_string(), &["the first layer"]);
}

#[test]
fn rules_and_roads_are_read_and_faulty_ones_refused_on_their_line() {
    let (folder, _) = level("");
    let hillside = LEVEL.replace(
        "size = 16",
        "size = 16\nheightmap = 'ramp.png'\nheight_range = [0, 4]",
    );
    let scene = folder.scene(format!(
        "{hillside}rule = {{ slope = [10, 30], altitude = [3, 9], feather = 0 }}\n\
         [[road]]\npath = [[-4, -8], [-4, 8]]\nwidth = 2\nlayer = 'sand'\nshoulder = 1"
    ));
    // The slope is 14 degrees, and x = 4 lies 3 m up.
    let terrain = scene.terrain.unwrap();
    let depths = [-7.0, -4.0, 3.5, 4.5].map(|x| terrain.cover(DVec2::X * x).depth);
    assert_eq!(depths, [0.0, 0.2, 0.0, 0.2]);
    assert!((terrain.height(DVec2::X * -3.1) - 1.2).abs() < 0.001);
    for (more, parts) in [
        (
            "rule = { slope = [30, 10] }",
            &[":9:", "slope is [30, 10]"][..],
        ),
        ("rule = { slope = 30 }", &[":9:", "[from, to]"]),
        (
            "rule = { height = [0, 1] }",
            &[":9:", "unknown key `height`"],
        ),
        ("[[road]]\nwidth = 3", &[":9:", "no `path`"]),
        ("[[road]]\npath = [[0, 0]]", &[":10:", "1 points"]),
        (
            "[[road]]\npath = [[0, 0], [1, 1]]\nwidth = 0",
            &[":11:", "width is 0"],
        ),
        (
            "[[road]]\npath = [[0, 0], [1, 1]]\nlayer = 'tar'",
            &[":11:", "\"sand\""],
        ),
    ] {
        assert_says(&folder.error(format!("{LEVEL}{more}")), parts);
    }
    assert_says(
        &warnings(&folder.scene("[[layer]]\nname = 'rock'\nrule = {}")),
        &["does nothing on the first layer"],
    );
}

#[test]
fn rules_and_roads_stay_live_through_edits_and_saves() {
    let roads = "[[road]] # the lane\npath = [[-5, -5], [-5, 5]]\n[[road]] # the drive\npath = [[5, -5], [5, 5]]\nlayer = 'sand'\n";
    let (folder, mut editor) = level(&format!("{SNOW}{roads}"));
    editor
        .import(&folder, "ramp.png", |it| {
            (it.size, it.height_range) = (DVec2::splat(16.0), [0.0, 4.0])
        })
        .unwrap();
    editor
        .stroke(0, Tool::Paint(1), dvec3(0.0, 0.0, 3.0))
        .unwrap();
    let mut material = editor.terrain().material().clone();
    material.layers[1].rule = Some(Rule::default().with_altitude(2.0, 9.0).with_noise(0.3, 2.0));
    material.layers[1].name = "a \"quoted\" beach".into();
    material.overlays[0].layer.rule = Some(Rule::default().with_aspect(200.0, 340.0));
    editor
        .document
        .set_material(&mut each(&mut editor.grounds), material)
        .unwrap();
    let roads = [
        editor.terrain().roads()[1].clone().with_clearing(0.4),
        Road::new([(-7.0, 0.0), (0.0, 1.5), (7.0, 0.0)], 1.0),
    ];
    let terrain = editor.terrain().clone().with_roads(roads).unwrap();
    editor.grounds[0].set_surface(terrain);
    let mut editor = editor.reopened();
    assert_says(
        &editor.text(),
        &[
            "# the drive",
            "rule = { altitude = [2.0, 9.0], noise = 0.3",
            "\"ramp.png\"",
        ],
    );
    assert!(!editor.text().contains("the lane"));

    let (document, grounds) = (&mut editor.document, &mut each(&mut editor.grounds));
    document.add_layer(grounds, "rock").unwrap();
    document.move_to(grounds, Slot::Layer(1), 2).unwrap();
    assert_eq!(editor.reopened().terrain().roads()[0].layer, Some(2));
    editor
        .document
        .remove(&mut each(&mut editor.grounds), Slot::Layer(2))
        .unwrap();
    assert_eq!(editor.reopened().terrain().roads()[0].layer, None);
}

#[test]
fn a_layer_takes_other_textures_and_no_name_of_another() {
    let folder = art();
    let mut editor = Editor::open(&folder.path("scene.toml"));
    let (document, grounds) = (&mut editor.document, &mut each(&mut editor.grounds));
    document
        .set_textures(grounds, Slot::Layer(0), "dirt")
        .unwrap();
    document
        .set_textures(grounds, Slot::Layer(1), folder.path("art/lawn"))
        .unwrap();
    let mut material = grounds[0].surface().material().clone();
    assert_eq!(
        material.layers[1]
            .look
            .textures
            .set()
            .color_height()
            .get(0, 0)[..3],
        [20, 200, 20]
    );
    material.layers[0].name = "snow".into();
    assert_says(
        &document
            .set_material(grounds, material)
            .unwrap_err()
            .to_string(),
        &["\"snow\"", "no other"],
    );
    editor.reopened();
}

#[test]
fn meshes_are_placed_copied_brushed_and_removed() {
    let folder = art();
    let mut editor = Editor::open(&folder.path("scene.toml"));
    editor.stroke(1, Tool::Paint(1), DVec3::ZERO).unwrap();
    let copy = editor
        .document
        .duplicate_mesh(0, &editor.grounds[1])
        .unwrap();
    editor.grounds.push(copy);
    let (place, turn) = (dvec3(-30.0, 2.0, 5.0), Vec3::Y * 90.0);
    let (document, ground) = (&mut editor.document, &mut editor.grounds[2]);
    assert!(
        document
            .place_mesh(1, ground, place, turn, Vec3::ZERO)
            .is_err()
    );
    document
        .place_mesh(1, ground, place, turn, Vec3::splat(2.0))
        .unwrap();
    // A quarter turn to the left takes +x to -z. The square is now 8 m across, with sand at its middle.
    let lift = |editor: &Editor, ground: usize, x, z| {
        let centre = editor.grounds[ground].pose().translation;
        Some(
            editor.grounds[ground]
                .probe_near(centre + dvec3(x, 0.0, z))?
                .position
                .y
                - centre.y,
        )
    };
    assert!(lift(&editor, 2, 3.9, 3.9).is_some() && lift(&editor, 2, 4.2, 0.0).is_none());
    assert!(
        lift(&editor, 2, 0.0, -1.0).unwrap() > 0.13 && lift(&editor, 2, 0.0, 2.0).unwrap() < 0.101
    );

    (0..5).for_each(|_| {
        editor
            .stroke(2, Tool::Uncover(0), dvec3(2.0, 0.0, 2.0))
            .unwrap()
    });
    let (document, grounds) = (&mut editor.document, &mut each(&mut editor.grounds));
    document.add_overlay(grounds, "moss").unwrap_err();
    document.add_overlay(grounds, "grass").unwrap();
    document.move_to(grounds, Slot::Overlay(1), 0).unwrap();
    let mut editor = editor.reopened();
    assert!(
        lift(&editor, 2, 2.2, 2.0).unwrap() < 0.001 && lift(&editor, 1, -1.0, 1.1).unwrap() > 0.099
    );

    editor.document.remove_mesh(0).unwrap();
    editor.grounds.remove(1);
    let editor = editor.reopened();
    assert_eq!(
        (editor.grounds.len(), editor.grounds[1].pose().translation),
        (2, place)
    );
}

#[test]
fn a_mesh_keeps_its_own_material_and_a_model_is_scattered_by_a_mask() {
    let (folder, mut editor) = level(SNOW);
    folder.rgb("a.png", [1, 1], |_, _| [200, 30, 10]);
    let file = folder.write("a.gltf", squares(serde_json::json!([textured(0)])).text());
    let material = editor.terrain().material().clone();
    let mut ground = editor
        .document
        .add_mesh(&file, DVec3::ZERO, &material)
        .unwrap();
    editor
        .document
        .use_own_material(0, &mut ground, true)
        .unwrap();
    editor.grounds.push(ground);
    editor
        .document
        .add_scatter(&mut each(&mut editor.grounds), &file, 1)
        .unwrap();
    editor.stroke(0, Tool::Weed(0), DVec3::ZERO).unwrap();
    let grounds = &mut each(&mut editor.grounds);
    editor.document.move_to(grounds, Slot::Layer(0), 1).unwrap();

    let reopened = editor.reopened();
    let model = reopened.grounds[1]
        .surface()
        .as_mesh()
        .unwrap()
        .model()
        .unwrap();
    assert!(
        model
            .texture()
            .unwrap()
            .samples()
            .contains(&[200, 30, 10, 255])
    );
    let [before, after] = [&editor, &reopened].map(|it| it.terrain().material().scatter[0].clone());
    assert!(after.layer == 0 && after.mask.is_some() && after.mask == before.mask);
    assert_says(
        &editor
            .stroke(1, Tool::Paint(1), dvec3(0.5, 2.0, 0.5))
            .unwrap_err()
            .to_string(),
        &["its own material"],
    );
}

#[test]
fn a_cancelled_save_or_export_replaces_nothing() {
    let (folder, mut editor) = level("");
    editor.stroke(0, Tool::Raise, DVec3::ZERO).unwrap();
    let flag = Arc::new(AtomicBool::new(false));
    let cancel =
        |flag: Arc<AtomicBool>| move |_, _| flag.store(true, std::sync::atomic::Ordering::Relaxed);
    let snapshot = editor
        .document
        .snapshot(&mut each(&mut editor.grounds), None)
        .unwrap();
    let saved = snapshot
        .with_cancel(flag.clone())
        .with_progress(cancel(flag))
        .save(&mut editor.file);
    assert!(matches!(saved, Err(Error::Cancelled)) && editor.text() == LEVEL);

    let flag = Arc::new(AtomicBool::new(false));
    let options = ExportOptions::default()
        .with_cancel(flag.clone())
        .with_progress(cancel(flag));
    let exported = trodden_io::export(editor.document.scene(), None, folder.path("out"), &options);
    assert!(matches!(exported, Err(Error::Cancelled)));
    assert_eq!(
        folder.path("out").read_dir().into_iter().flatten().count(),
        0
    );
}

#[test]
fn a_mask_that_another_layer_has_too_is_saved_and_a_ruled_layer_stays_off_the_first_place() {
    let folder = Folder::new();
    folder.grey16("a.png", [4, 4], |x, _| 20_000 * x as u16);
    folder.grey16("b.png", [4, 4], |_, y| 20_000 * y as u16);
    let text = format!("{LEVEL}mask = 'a.png'\n[[layer]]\nname = 'dirt'\nmask = 'b.png'\n");
    let mut editor = Editor::open(&folder.write("scene.toml", text));
    let as_mask = |import: &mut MapImport| import.usage = MapUse::Mask(Slot::Layer(1));
    editor.import(&folder, "b.png", as_mask).unwrap();
    let reopened = editor.reopened();
    let layers = &reopened.terrain().material().layers;
    assert!(layers[1].rule.is_some() && layers[1].rule == layers[2].rule);
    for (from, to) in [(1, 0), (0, 2)] {
        let grounds = &mut each(&mut editor.grounds);
        let refusal = editor.document.move_to(grounds, Slot::Layer(from), to);
        assert_says(&refusal.unwrap_err().to_string(), &["rule", "sand"]);
    }
}
