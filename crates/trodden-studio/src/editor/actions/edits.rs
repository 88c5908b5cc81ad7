//! Edits that need no file.

use anyhow::{Context, Result, ensure};
use bevy::prelude::*;
use bevy_trodden::{Ground, ScriptPlayer};
use trodden::Playback;
use trodden::edit::Tool;
use trodden_io::Slot;

use super::Performer;
use super::files::copier;
use crate::editor::jobs::{Effect, then};
use crate::editor::panels::Tab;
use crate::editor::placing::Placement;
use crate::editor::studio::Part;
use crate::editor::tools::Kind;

/// How many trucks make a road look used.
const TRUCKS: u32 = 4;

impl Performer<'_, '_> {
    pub(super) fn remove_layer(&mut self, slot: Slot) -> Result<()> {
        let (studio, mut grounds) = self.editing.change();
        Ok(studio.document.remove(&mut grounds, slot)?)
    }

    pub(super) fn move_layer(&mut self, slot: Slot, to: usize) -> Result<()> {
        let (studio, mut grounds) = self.editing.change();
        studio.document.move_to(&mut grounds, slot, to)?;
        self.toolbox.select(match slot {
            Slot::Layer(_) => Slot::Layer(to),
            _ => Slot::Overlay(to),
        });
        Ok(())
    }

    /// Takes in the ground of the document's last mesh, and selects that.
    pub(super) fn adopt(&mut self, mut ground: trodden::Ground) -> Result<()> {
        let (studio, grounds) = self.editing.split_all();
        studio.history.adopt(&mut ground)?;
        studio.shown.push(grounds.len());
        studio.is_changed = true;
        let part = (
            Ground::placed(ground),
            Part(grounds.len()),
            ChildOf(studio.root),
        );
        self.commands.spawn(part);
        self.toolbox.mesh = Some(studio.document.scene().meshes.len() - 1);
        (self.toolbox.kind, self.panels.tab) = (Kind::Select, Tab::Meshes);
        Ok(())
    }

    /// The copy stands beside it.
    pub(super) fn duplicate_mesh(&mut self, index: usize) -> Result<()> {
        let terrain = self.editing.terrain().filter(|_| self.toolbox.snaps);
        let (studio, grounds) = self.editing.split();
        let ground = grounds
            .get(studio.ground_of_mesh(index))
            .context("no mesh is selected")?;
        let mut document = studio.document.clone();
        let mut copy = document.duplicate_mesh(index, ground)?;
        let (mesh, last) = (
            &document.scene().meshes[index],
            document.scene().meshes.len() - 1,
        );
        let mut placement = Placement::of(mesh);
        let [low, high] = placement.bounds(mesh);
        placement.position.x += 1.1 * f64::from(high.x - low.x);
        placement.drop_onto(terrain.as_ref(), mesh);
        placement.apply(&mut document, last, &mut copy)?;
        studio.document = document;
        self.adopt(copy)
    }

    pub(super) fn remove_mesh(&mut self, index: usize) -> Result<()> {
        let (studio, _) = self.editing.change();
        let ground = studio.ground_of_mesh(index);
        studio.document.remove_mesh(index)?;
        studio.shown.remove(ground);
        self.toolbox.mesh = None;
        Ok(())
    }

    pub(super) fn add_traffic(&mut self, road: usize) -> Result<()> {
        let terrain = self.editing.terrain().context("the scene has no terrain")?;
        let road = terrain.roads().get(road).context("no road is selected")?;
        ensure!(
            (road.centre_line().into_iter()).any(|at| terrain.cover(at).layer.is_some()),
            "this road is hard, and takes no ruts: give its layer a soil, or lower its clearing"
        );
        let (script, copy) = (road.traffic(TRUCKS), copier(self.editing.split().1[0])?);
        self.jobs
            .start("Driving the road", Effect::Edits, move |monitor| {
                let mut ground = copy()?;
                let mut playback = Playback::new(&script, ground.settings().tick_rate)?;
                let (all, report) = (playback.ticks_left(), monitor.reporter());
                while playback.ticks_left() > 0 && !monitor.is_cancelled() {
                    playback.press(&mut [&mut ground])?;
                    ground.tick()?;
                    report(all - playback.ticks_left(), all);
                }
                let tracks = ground.save()?;
                then(move |performer| Ok(performer.editing.change().1[0].load_anyway(&tracks)?))
            });
        Ok(())
    }

    /// With a terrain, meshes are left alone unless it is tracks that go.
    pub(super) fn fill(&mut self) -> Result<()> {
        let (tool, brush) = self.toolbox.tool(false);
        let (studio, grounds) = self.editing.change();
        let is_for_all = tool == Tool::EraseTracks || studio.document.scene().terrain.is_none();
        let (count, brush) = (
            if is_for_all { grounds.len() } else { 1 },
            brush.with_strength(1.0),
        );
        Ok((grounds.into_iter().take(count)).try_for_each(|ground| ground.fill(&tool, &brush))?)
    }

    pub(super) fn replay(&mut self) -> Result<()> {
        let (studio, grounds) = self.editing.change();
        for ground in grounds {
            ground.reset().and(ground.reset_season())?;
            ground.set_weather(studio.document.weather)?;
        }
        let scene = studio.document.scene();
        let playback = Playback::new(&scene.script, scene.field.tick_rate)?;
        self.commands
            .entity(studio.root)
            .insert(ScriptPlayer::new(playback));
        Ok(())
    }
}
