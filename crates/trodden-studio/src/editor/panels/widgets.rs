//! The controls that settings are made of.

use std::ops::RangeInclusive;

use bevy::math::Vec3;
use bevy_egui::egui::{self, Slider, SliderClamping, Ui};

/// `name` may end in a unit in brackets. A wide range is logarithmic.
pub fn slider(ui: &mut Ui, name: &str, value: &mut f32, range: RangeInclusive<f32>, tip: &str) {
    let (name, unit) = name
        .strip_suffix(')')
        .and_then(|rest| rest.split_once('('))
        .unwrap_or((name, ""));
    let is_wide = *range.start() > 0.0 && range.end() / range.start() > 50.0;
    let slider = Slider::new(value, range)
        .text(name)
        .suffix(unit)
        .logarithmic(is_wide);
    // Showing a value must not change it.
    ui.spacing_mut().slider_width = 84.0;
    ui.add(slider.clamping(SliderClamping::Edits))
        .on_hover_text(tip);
}

/// A slider that can be switched off.
pub fn optional(
    ui: &mut Ui,
    name: &str,
    value: &mut Option<f32>,
    usual: f32,
    range: RangeInclusive<f32>,
    tip: &str,
) {
    ui.horizontal(|ui| {
        let (mut is_on, mut number) = (value.is_some(), value.unwrap_or(usual));
        ui.checkbox(&mut is_on, "").on_hover_text(tip);
        ui.add_enabled_ui(is_on, |ui| slider(ui, name, &mut number, range, tip));
        *value = is_on.then_some(number);
    });
}

pub fn choice<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    choices: &[(T, &str)],
) -> egui::Response {
    let current = choices
        .iter()
        .find(|(choice, _)| choice == value)
        .map_or("", |(_, name)| name);
    let list = |ui: &mut Ui| {
        choices
            .iter()
            .for_each(|(choice, name)| _ = ui.selectable_value(value, choice.clone(), *name))
    };
    egui::ComboBox::from_label(name)
        .selected_text(current)
        .show_ui(ui, list)
        .response
}

/// In the 8 bits of sRGB that a scene file holds.
pub fn tint(ui: &mut Ui, name: &str, tint: &mut Vec3) {
    use bevy::color::{ColorToComponents, ColorToPacked, LinearRgba, Srgba};
    let mut levels = Srgba::from(LinearRgba::from_vec3(*tint)).to_u8_array_no_alpha();
    ui.horizontal(|ui| {
        if ui
            .color_edit_button_srgb(&mut levels)
            .on_hover_text("Multiplies the colour")
            .changed()
        {
            *tint = LinearRgba::from(Srgba::from_u8_array_no_alpha(levels)).to_vec3();
        }
        ui.label(name);
    });
}
