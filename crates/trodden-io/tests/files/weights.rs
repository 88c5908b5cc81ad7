use glam::DVec2;
use serde_json::json;
use trodden::Grid;
use trodden_io::Scene;

use crate::support::{Folder, assert_says, inspected, notes, warnings};

fn text(layers: usize, maps: &str) -> String {
    format!(
        "terrain = {{}}\nblend.maps = {maps}\n{}",
        "[[layer]]\nname = 'dirt'\n".repeat(layers)
    )
}

fn maps(scene: &Scene) -> &[Grid<[u8; 4]>] {
    scene.terrain.as_ref().unwrap().blend_maps()
}

#[test]
fn alpha_is_a_fourth_layer_only_where_it_is_painted() {
    let folder = Folder::new();
    let color = |x: u32| [128, 100 * x as u8, 27];
    let with = |alpha: fn(u32) -> u8| move |x, _| [color(x)[0], color(x)[1], color(x)[2], alpha(x)];
    folder.rgb("rgb.tga", [2, 1], |x, _| color(x));
    folder.rgba("opaque.png", [2, 1], with(|_| 255));
    folder.rgba("clear.png", [2, 1], with(|_| 0));
    folder.rgba("clear.tga", [2, 1], with(|_| 0));
    for file in ["rgb.tga", "opaque.png", "clear.png", "clear.tga"] {
        let scene = folder.scene(text(4, &format!("['{file}']")));
        assert_eq!(
            *maps(&scene)[0].samples(),
            [[128, 0, 27, 0], [128, 100, 27, 0]],
            "{file}"
        );
        assert_eq!(inspected(&folder.path(file), None)["layers"], 3);
    }
    folder.rgba("painted.png", [2, 1], with(|x| 255 - x as u8));
    folder.rgba("fourth.png", [1, 1], |_, _| [0, 0, 0, 255]);
    for file in [
        "'painted.png'",
        "'fourth.png'",
        "{ file = 'opaque.png', alpha = true }",
    ] {
        assert_eq!(
            maps(&folder.scene(text(4, file)))[0].get(0, 0)[3],
            255,
            "{file}"
        );
    }
    assert_says(
        &warnings(&folder.scene(text(3, "'painted.png'"))),
        &["alpha is painted", "no layer"],
    );
}

#[test]
fn weights_that_do_not_sum_to_one_are_normalised() {
    let folder = Folder::new();
    folder.rgb("a.png", [1, 1], |_, _| [10, 30, 0]);
    let scene = folder.scene(text(1, "'a.png'") + "[[layer]]\nsoil = 'sand'\ndepth = 1");
    assert_says(&notes(&scene), &["normalised"]);
    assert_eq!(scene.terrain.unwrap().cover(DVec2::ZERO).depth, 0.75);
    assert_eq!(
        inspected(&folder.path("a.png"), Some([0, 0]))["weights"],
        json!([0.25, 0.75, 0, 0])
    );
}

#[test]
fn grey_files_paint_a_layer_each() {
    let folder = Folder::new();
    folder.grey("small.png", [2, 1], |x, _| 100 * x as u8);
    folder.grey16("large.png", [5, 2], |_, y| 257 * 10 * y as u16);
    folder.rgb("rgb.jpg", [8, 8], |_, _| [128; 3]);
    let each = folder.scene(text(2, "['small.png', 'large.png']"));
    assert_eq!(
        [maps(&each)[0].get(1, 1), maps(&each)[0].get(4, 0)],
        [[25, 10, 0, 0], [100, 0, 0, 0]]
    );
    let over_first = folder.scene(text(3, "['small.png', 'large.png']"));
    assert_eq!(maps(&over_first)[0].get(1, 1), [220, 25, 10, 0]);
    let five = folder.scene(text(
        5,
        "['small.png', 'small.png', 'small.png', 'small.png', 'rgb.jpg']",
    ));
    assert_eq!(maps(&five)[1].get(0, 0), [128, 0, 0, 0]);

    folder.rgb("color.png", [1, 1], |_, _| [255, 0, 9]);
    assert_says(
        &folder.error(text(2, "['small.png', 'color.png']")),
        &["grey map among colour"],
    );
    assert_says(
        &folder.error(text(4, "['small.png']")),
        &["1 grey maps for 4 layers"],
    );
    let chosen = folder.scene(text(
        2,
        "['small.png', { file = 'color.png', channel = 'b' }]",
    ));
    assert_eq!(maps(&chosen)[0].get(1, 0), [100, 9, 0, 0]);
}

#[test]
fn a_mask_is_read_from_the_channel_that_holds_it() {
    let folder = Folder::new();
    let level = |y| 128 * y as u8;
    folder.grey("grey.png", [1, 2], |_, y| level(y));
    folder.rgba("cutout.png", [1, 2], |_, y| [255, 255, 255, level(y)]);
    folder.rgb("packed.png", [1, 2], |_, y| {
        [9 - y as u8, 255 - level(y), level(1 - y)]
    });
    for mask in [
        "'grey.png'",
        "'cutout.png'",
        "{ file = 'packed.png', channel = 'g', invert = true }",
        "{ file = 'packed.png', channel = 'b', flip_rows = true }",
    ] {
        let scene = folder.scene(format!("[[overlay]]\nname = 'snow'\nmask = {mask}"));
        assert_eq!(
            *scene.material.overlays[0].mask.as_ref().unwrap().samples(),
            [0, 128],
            "{mask}"
        );
        assert_eq!(warnings(&scene), "");
    }
    assert_says(
        &warnings(&folder.scene("[[overlay]]\nname = 'snow'\nmask = 'packed.png'")),
        &["not grey"],
    );
    let no_alpha = "[[overlay]]\nname = 'snow'\nmask = { file = 'grey.png', channel = 'a' }";
    assert_says(&folder.error(no_alpha), &["no alpha"]);
}
