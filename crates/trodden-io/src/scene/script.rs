//! `[[stamp]]` and `[[track]]`.

use std::path::Path;

use glam::DVec2;
use rayon::prelude::*;
use trodden::{Action, Contact, Grid, Script, ScriptedStamp, Shape, Sole, Track, TrackKind};

use super::files::Files;
use super::table::{Table, Value};
use crate::Error;
use crate::error::InFile;
use crate::keys::Keyed;
use crate::raster::{Channel, read_raster};
use crate::reading::Reading;

const IMAGE_KEYS: &[&str] = &["image", "neutral", "invert"];
const SOFT_KEYS: &[&str] = &["strength", "falloff"];
const NEEDS_RULE_2: &str = "needs rule 2 here, and [field] has rule = 1";

pub(super) fn script(root: Table, files: &mut Files, rule: u32) -> Result<Script, Error> {
    let mut script = Script::default();
    let own = [
        &["shape", "at", "size", "action", "volume"],
        IMAGE_KEYS,
        SOFT_KEYS,
    ]
    .concat();
    for table in root.tables(
        "stamp",
        &[own, Contact::names(), ScriptedStamp::names()].concat(),
    )? {
        script.stamps.push(stamp(table, files, rule)?);
    }
    for table in root.tables(
        "track",
        &[vec!["kind", "path", "rounded"], Track::names()].concat(),
    )? {
        script.tracks.push(track(table, rule)?);
    }
    Ok(script)
}

fn point(value: Value) -> Result<DVec2, Error> {
    value.numbers("[x, z]").map(DVec2::from)
}

fn stamp(table: Table, files: &mut Files, rule: u32) -> Result<ScriptedStamp, Error> {
    let at = table.read("at", point)?.unwrap_or_default();
    let mut contact = Contact::new(shape(table, files)?, at);
    table.set("size", &mut contact.size, |value| {
        Ok(DVec2::from(value.extents("[width, length]")?).as_vec2())
    })?;
    table.fill(&mut contact)?;
    if rule == 1 {
        table.forbid(&["id"], NEEDS_RULE_2)?;
    }
    contact.action = action(table)?;
    table.check(contact.validate_under(rule))?;
    let mut stamp = ScriptedStamp::new(contact);
    table.fill(&mut stamp)?;
    table.check(stamp.validate())?;
    Ok(stamp)
}

fn action(table: Table) -> Result<Action, Error> {
    let actions = [
        ("press", Action::Press),
        ("scoop", Action::Scoop),
        ("heap", Action::heap(0.0)),
        ("blast", Action::Blast),
        ("melt", Action::Melt),
    ];
    let action = table
        .read("action", |value| value.choice(&actions))?
        .unwrap_or_default();
    if action != Action::Press {
        table.forbid(&["pressure"], "is only for action = \"press\"")?;
    }
    if let Action::Heap { .. } = action {
        table.forbid(
            &["depth"],
            "is not for action = \"heap\", which has a volume",
        )?;
        return Ok(Action::heap(
            table.require("volume", "cubic metres")?.float()?,
        ));
    }
    table.forbid(&["volume"], "is only for action = \"heap\"")?;
    Ok(action)
}

fn shape(table: Table, files: &mut Files) -> Result<Shape, Error> {
    let shapes = [
        ("disc", Some(Shape::Disc)),
        ("box", Some(Shape::Box)),
        ("sphere", Some(Shape::Sphere)),
        ("capsule", Some(Shape::Capsule)),
        ("boot", Some(Shape::RightBoot)),
        ("left_boot", Some(Shape::LeftBoot)),
        ("right_boot", Some(Shape::RightBoot)),
        ("paw", Some(Shape::Paw)),
        ("hoof", Some(Shape::Hoof)),
        ("wheel", Some(Shape::Wheel)),
        ("soft", Some(Shape::soft(1.0, 1.0))),
        ("image", None),
    ];
    let mut shape = table.get("image").is_none().then_some(Shape::Disc);
    table.set("shape", &mut shape, |value| value.choice(&shapes))?;
    if let Some(Shape::Soft {
        strength, falloff, ..
    }) = &mut shape
    {
        table.set("strength", strength, Value::float)?;
        table.set("falloff", falloff, Value::float)?;
    } else {
        table.forbid(SOFT_KEYS, "is only for shape = \"soft\"")?;
    }
    if let Some(shape) = shape {
        table.forbid(IMAGE_KEYS, "is only for shape = \"image\"")?;
        return Ok(shape);
    }
    let value = table.require("image", "a grey picture")?;
    let path = value.path()?;
    let neutral = table.read("neutral", |value| value.float_in(0.0..=1.0))?;
    let invert = table.read("invert", Value::boolean)?.unwrap_or(false);
    let request = (path.clone(), neutral, invert);
    let sole = files.get(
        value,
        &[&path],
        request,
        |(path, neutral, invert), reading| {
            Sole::from_image(&brush(path, reading)?, *neutral, *invert).in_file(path)
        },
    )?;
    Ok(sole.map_or(Shape::Disc, Shape::Sole))
}

/// Reads a grey picture as a shape to press, or to paint with. The level of its border leaves the
/// ground untouched.
pub fn load_sole(path: impl AsRef<Path>) -> Result<Sole, Error> {
    let (path, progress) = (path.as_ref(), crate::progress::Progress::default());
    Sole::from_image(&brush(path, &mut Reading::new(&progress))?, None, false).in_file(path)
}

/// Each pixel's level and opacity.
fn brush(path: &Path, reading: &mut Reading) -> Result<Grid<[f32; 2]>, Error> {
    let raster = read_raster(path, reading)?;
    let varying = Channel::RGB
        .into_iter()
        .find(|&channel| raster.varies(channel));
    let full = raster.sample_type.full() as f32;
    let share = |pixel, channel| (raster.value(pixel, channel) / full).clamp(0.0, 1.0);
    let read = |pixel| {
        let opacity = if raster.has_alpha() {
            share(pixel, Channel::Alpha)
        } else {
            1.0
        };
        [share(pixel, varying.unwrap_or(Channel::Red)), opacity]
    };
    let pixels = (0..raster.pixels()).into_par_iter().map(read).collect();
    Grid::new(raster.size.x, raster.size.y, pixels).in_file(path)
}

fn track(table: Table, rule: u32) -> Result<Track, Error> {
    let kinds = [
        ("boots", TrackKind::Boots),
        ("paws", TrackKind::Paws),
        ("wheel", TrackKind::Wheel),
        ("truck", TrackKind::Truck),
        ("sled", TrackKind::Sled),
        ("ball", TrackKind::Ball),
        ("plough", TrackKind::Plough),
    ];
    let kind = table.read("kind", |value| value.choice(&kinds))?;
    let points = path_points(table)?;
    let mut track = Track::new(kind.unwrap_or(TrackKind::Boots), points);
    if !matches!(track.kind, TrackKind::Wheel | TrackKind::Truck) {
        table.forbid(&["slip"], "is only for kind = \"wheel\" or \"truck\"")?;
    }
    if track.kind != TrackKind::Plough {
        table.forbid(&["depth", "angle"], "is only for kind = \"plough\"")?;
    }
    table.fill(&mut track)?;
    table.check(track.validate())?;
    if rule == 1 && (track.kind == TrackKind::Plough || track.slip > 0.0) {
        let key = if track.slip > 0.0 { "slip" } else { "kind" };
        table.forbid(&[key], NEEDS_RULE_2)?;
    }
    if rule == 1 {
        table.forbid(&["id"], NEEDS_RULE_2)?;
    }
    Ok(if table.read("rounded", Value::boolean)? == Some(true) {
        track.rounded()
    } else {
        track
    })
}

pub(super) fn path_points(table: Table) -> Result<Vec<DVec2>, Error> {
    let form = "a list of points: [[x, z], [x, z], ...]";
    let path = table.require("path", form)?;
    let points = path.one_or_more();
    if !points.iter().all(|point| point.is_list()) {
        return Err(path.expected(form));
    }
    points.into_iter().map(point).collect()
}
