//! A layer's rule, with a picture of where it holds.

use bevy::math::DVec2;
use bevy_egui::egui::{self, TextureHandle, Ui};
use egui_phosphor::regular as icon;
use trodden::{Grid, Heightfield, Rule};

use super::Screen;
use super::widgets::{button, controls_where, hint, texture};

const SIDE: u32 = 112;

pub struct Preview {
    source: (Rule, Heightfield),
    picture: TextureHandle,
    /// Of the terrain, from 0 to 1.
    share: f32,
}

impl Preview {
    fn new(ui: &Ui, rule: &Rule, ground: &Heightfield) -> Self {
        let place = |i: u32| {
            (DVec2::new((i % SIDE).into(), (i / SIDE).into()) + 0.5) / f64::from(SIDE) - 0.5
        };
        let weights: Vec<_> = (0..SIDE * SIDE)
            .map(|i| rule.weight(ground, place(i) * ground.size()))
            .collect();
        let greys = weights
            .iter()
            .map(|weight| [(255.0 * weight) as u8; 4])
            .collect();
        Self {
            source: (rule.clone(), ground.clone()),
            picture: texture(
                ui,
                &Grid::new(SIDE, SIDE, greys).expect("a sample for each place"),
            ),
            share: weights.iter().sum::<f32>() / weights.len() as f32,
        }
    }
}

impl Screen<'_, '_> {
    pub(super) fn rule(&mut self, ui: &mut Ui, own: &mut Option<Rule>) {
        let Some(terrain) = self.editing.terrain() else {
            return hint(ui, "Rules work on a terrain.");
        };
        let Some(rule) = own else {
            if button(
                ui,
                icon::MAGIC_WAND,
                "Add a rule",
                "Has it lie by slope, altitude, curvature or aspect",
            ) {
                *own = Some(Rule::default().with_slope(0.0, 15.0));
            }
            return;
        };
        let (before, ground) = (rule.clone(), terrain.heightfield());
        let has_noise = rule.noise > 0.0;
        controls_where(ui, rule, |key| {
            has_noise || !["noise_size", "seed"].contains(&key)
        });
        // One that has just been switched on starts as something that shows.
        for (limits, old, first) in [
            (&mut rule.curvature, before.curvature, [-45.0, -1.0]),
            (&mut rule.aspect, before.aspect, [300.0, 60.0]),
        ] {
            *limits = limits.map(|own| old.map_or(first, |_| own));
        }
        if before.altitude.is_none() && rule.altitude.is_some() {
            let [low, high] = ground.range();
            rule.altitude = Some([low.midpoint(high).floor(), (high + rule.feather).ceil()]);
        }
        // One end pushes the other.
        for (limits, old) in [
            (&mut rule.slope, before.slope),
            (&mut rule.altitude, before.altitude),
            (&mut rule.curvature, before.curvature),
        ] {
            if let Some(([low, high], [old_low, _])) =
                limits.zip(old).filter(|([low, high], _)| low > high)
            {
                *limits = Some([if low == old_low { high } else { low }; 2]);
            }
        }
        let known = (self.panels.rule_preview.take())
            .filter(|it| (&it.source.0, &it.source.1) == (&before, ground));
        let preview = self
            .panels
            .rule_preview
            .insert(known.unwrap_or_else(|| Preview::new(ui, &before, ground)));
        let mut is_removed = false;
        ui.horizontal_top(|ui| {
            let size = (ground.size() / ground.size().max_element()).as_vec2() * 104.0;
            ui.add(
                egui::Image::new((preview.picture.id(), egui::vec2(size.x, size.y)))
                    .corner_radius(4),
            );
            ui.vertical(|ui| {
                hint(
                    ui,
                    format!(
                        "It holds on {:.0}% of the terrain. Hand paint lies over it.",
                        100.0 * preview.share
                    ),
                );
                if rule.mask.is_some()
                    && button(ui, icon::X, "Remove its mask", "The one that was imported")
                {
                    rule.mask = None;
                }
                is_removed = button(ui, icon::TRASH, "Remove the rule", "Hand paint stays");
            });
        });
        own.take_if(|_| is_removed);
    }
}
