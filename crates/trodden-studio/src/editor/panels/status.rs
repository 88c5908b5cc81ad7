//! The bar at the bottom, and the messages over the picture.

use std::sync::atomic::Ordering::Relaxed;

use bevy_egui::egui::{self, Align, Align2, Layout, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{Screen, theme};
use crate::editor::notices::{Notice, Severity};

/// The most messages that show at once.
const MOST_SHOWN: usize = 3;

fn message(ui: &mut Ui, notice: &Notice) {
    let (icon, color) = match notice.severity {
        Severity::News => (icon::CHECK_CIRCLE, theme::GOOD),
        Severity::Warning => (icon::WARNING, ui.visuals().warn_fg_color),
        Severity::Error => (icon::WARNING_CIRCLE, ui.visuals().error_fg_color),
    };
    ui.horizontal_top(|ui| {
        ui.label(RichText::new(icon).color(color).size(16.0));
        ui.add(egui::Label::new(RichText::new(&notice.text).color(theme::BRIGHT)).wrap());
    });
}

impl Screen<'_, '_> {
    pub(super) fn status(&mut self, ui: &mut Ui) {
        // The right end comes first, so that its menu keeps its id while the rest changes.
        let from_the_right = |ui: &mut Ui| {
            self.past_messages(ui);
            self.figures(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                self.jobs_and_cursor(ui)
            });
        };
        ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), from_the_right));
    }

    fn jobs_and_cursor(&mut self, ui: &mut Ui) {
        // The trough of a progress bar.
        ui.visuals_mut().extreme_bg_color = ui.visuals().widgets.inactive.bg_fill;
        for job in &self.jobs.0 {
            ui.label(RichText::new(&job.label).color(theme::BRIGHT));
            ui.add(
                egui::ProgressBar::new(job.monitor.done())
                    .desired_width(120.0)
                    .desired_height(8.0),
            );
            if ui
                .add_enabled(!job.monitor.is_cancelled(), egui::Button::new("Cancel"))
                .clicked()
            {
                job.monitor.cancel.store(true, Relaxed);
            }
            ui.separator();
        }
        if let Some(spot) = &self.panels.spot {
            let at = spot.position;
            for (name, value) in [
                ("At", format!("{:.1}, {:.1}", at.x, at.z)),
                ("Altitude", format!("{:.2} m", at.y)),
                ("Slope", format!("{:.0}°", spot.slope)),
                ("Layer", spot.layer.clone()),
            ] {
                ui.weak(name);
                ui.label(value);
                ui.add_space(8.0);
            }
        }
    }

    fn past_messages(&mut self, ui: &mut Ui) {
        let notices = &self.editing.studio.notices.0;
        let list = |ui: &mut Ui| {
            ui.set_width(440.0);
            let all = |ui: &mut Ui| notices.iter().rev().for_each(|notice| message(ui, notice));
            egui::ScrollArea::vertical().max_height(360.0).show(ui, all);
        };
        let title = format!("{} {}", icon::BELL, notices.len());
        ui.add_enabled_ui(!notices.is_empty(), |ui| {
            ui.menu_button(title, list)
                .response
                .on_hover_text("All messages")
        });
    }

    fn figures(&mut self, ui: &mut Ui) {
        self.panels.frame_ms += 0.2 * (1000.0 * self.time.delta_secs() - self.panels.frame_ms);
        let (studio, grounds) = self.editing.split();
        let sum = |part: fn(trodden::Usage) -> usize| {
            grounds.iter().map(|it| part(it.usage())).sum::<usize>()
        };
        let mebibytes = |bytes: usize| bytes as f64 / 1_048_576.0;
        let (tracks, steps) = (
            mebibytes(sum(|usage| usage.bytes)),
            studio.history.undo_steps(),
        );
        let details = format!(
            "Ticks run on the {}.\n{} tiles of tracks, {} awake and {} on disk.\nThe history takes {:.1} MiB.",
            grounds
                .first()
                .map_or("cpu", |ground| ground.executor().name())
                .to_uppercase(),
            sum(|usage| usage.resident_tiles + usage.compressed_tiles + usage.paged_tiles),
            sum(|usage| usage.awake_tiles),
            sum(|usage| usage.paged_tiles),
            mebibytes(studio.history.bytes()),
        );
        let text = format!(
            "{steps} to undo   ·   {tracks:.1} MiB of tracks   ·   {:.0} ms",
            self.panels.frame_ms
        );
        ui.add(egui::Label::new(RichText::new(text).weak()).truncate())
            .on_hover_text(details);
    }

    /// They go by themselves, unless the mouse is on them. A click sends one away.
    pub(super) fn toasts(&mut self, picture: &egui::Response, seconds: f32) {
        let notices = self.editing.studio.notices.0.iter_mut();
        let mut shown: Vec<_> = notices.filter(|notice| notice.seconds_left > 0.0).collect();
        let waiting = shown.len().saturating_sub(MOST_SHOWN);
        // The newest, since an error that repeats with other numbers would queue up.
        shown
            .drain(..waiting)
            .for_each(|notice| notice.seconds_left = 0.0);
        if shown.is_empty() {
            return;
        }
        let area = egui::Area::new("messages".into()).pivot(Align2::LEFT_BOTTOM);
        area.fixed_pos(picture.rect.left_bottom() + egui::vec2(10.0, -10.0))
            .show(&picture.ctx, |ui| {
                ui.set_max_width((picture.rect.width() - 40.0).min(460.0));
                for notice in shown {
                    let frame = egui::Frame::popup(ui.style()).inner_margin(8);
                    let toast = frame
                        .show(ui, |ui| message(ui, notice))
                        .response
                        .interact(egui::Sense::click());
                    match toast.clicked() {
                        true => notice.seconds_left = 0.0,
                        false => notice.seconds_left -= seconds * f32::from(!toast.hovered()),
                    }
                }
            });
    }
}
