//! The controls that panels are made of. Each is a row, with its label first.

use std::ops::RangeInclusive;

use bevy::math::Vec3;
use bevy_egui::egui::emath::Numeric;
use bevy_egui::egui::{
    self, Button, Color32, DragValue, Response, RichText, Slider, SliderClamping, Ui, vec2,
};
use trodden::Grid;
use trodden_io::keys::{Key, Keyed, Number, Setting};

use super::theme;

const HEIGHT: f32 = 22.0;

/// What a number's control spans, and its unit. A number that is typed may lie outside.
#[derive(Clone)]
pub struct Span(pub RangeInclusive<f64>, pub &'static str);

fn row_with<R>(ui: &mut Ui, label: impl FnOnce(&mut Ui), contents: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2((0.36 * ui.available_width()).round().min(112.0), HEIGHT);
    let both = |ui: &mut Ui| {
        ui.allocate_ui_with_layout(size, *ui.layout(), |ui| {
            ui.set_min_size(size);
            label(ui)
        });
        contents(ui)
    };
    ui.horizontal(both).inner
}

pub fn row<R>(ui: &mut Ui, label: &str, tip: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let text = egui::Label::new(label)
        .truncate()
        .show_tooltip_when_elided(false);
    row_with(ui, |ui| _ = ui.add(text).on_hover_text(tip), contents)
}

/// A row that can be switched off. It starts as `first`.
pub fn optional<T>(
    ui: &mut Ui,
    (label, tip): (&str, &str),
    value: &mut Option<T>,
    first: T,
    contents: impl FnOnce(&mut Ui, &mut T),
) {
    let mut is_on = value.is_some();
    let switch = |ui: &mut Ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        ui.checkbox(&mut is_on, label).on_hover_text(tip);
    };
    row_with(ui, switch, |ui| {
        value
            .iter_mut()
            .zip([contents])
            .for_each(|(value, show)| show(ui, value))
    });
    *value = is_on.then(|| value.take().unwrap_or(first));
}

/// As many as fit a control.
fn digits(number: f64) -> String {
    let decimals = 4usize.saturating_sub(number.abs().log10().max(0.0) as usize);
    let text = format!("{number:.decimals$}");
    text.parse::<f64>()
        .map_or(text, |rounded| (rounded + 0.0).to_string())
}

/// It changes only once typing is over, which is then one step to undo.
pub fn number<N: Numeric>(
    ui: &mut Ui,
    value: &mut N,
    Span(range, unit): &Span,
    width: f32,
) -> Response {
    let old = value.to_f64();
    let speed = (range.end() - range.start()).min(2.0 * old.abs().max(20.0)) / 300.0;
    let field = DragValue::new(value)
        .speed(speed)
        .suffix(*unit)
        .update_while_editing(false);
    let field = field.custom_formatter(|number, _| digits(number));
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding.x, 1.0);
    let response = ui.add_sized([width, HEIGHT], field);
    ui.spacing_mut().button_padding.x = padding;
    // Leaving the text as it was must not round the number.
    if digits(value.to_f64()) == digits(old) && !response.dragged() {
        *value = N::from_f64(old);
    }
    if response.dragged() {
        *value = N::from_f64(
            value
                .to_f64()
                .clamp(range.start().min(old), range.end().max(old)),
        );
    }
    response
}

/// They share the rest of the row.
pub fn numbers<N: Numeric>(ui: &mut Ui, values: &mut [N], span: &Span) {
    let count = values.len() as f32;
    let width = (ui.available_width() - (count - 1.0) * ui.spacing().item_spacing.x) / count;
    values
        .iter_mut()
        .for_each(|value| _ = number(ui, value, span, width.floor()));
}

/// A wide range is logarithmic.
fn rail<N: Numeric>(ui: &mut Ui, value: &mut N, span: &Span) {
    let (low, high) = span.0.clone().into_inner();
    let width = if span.1.len() > 2 { 74.0 } else { 60.0 };
    ui.spacing_mut().slider_width = ui.available_width() - width - ui.spacing().item_spacing.x;
    let slider = Slider::new(value, N::from_f64(low)..=N::from_f64(high))
        .logarithmic(0.0 < low && high / low > 50.0);
    // Showing a value must not change it.
    ui.add(slider.show_value(false).clamping(SliderClamping::Edits));
    number(ui, value, span, width);
}

pub fn slider<N: Numeric>(ui: &mut Ui, label: &str, tip: &str, value: &mut N, span: Span) {
    row(ui, label, tip, |ui| rail(ui, value, &span));
}

pub fn switch(ui: &mut Ui, label: &str, tip: &str, is_on: &mut bool) {
    row(ui, label, tip, |ui| {
        ui.checkbox(is_on, "").on_hover_text(tip)
    });
}

/// A list that drops down, as wide as `width`.
pub fn list<T: PartialEq + Clone>(
    ui: &mut Ui,
    id: &str,
    value: &mut T,
    choices: &[(T, &str)],
    width: f32,
) -> Response {
    let current = (choices.iter().find(|(choice, _)| choice == value)).map_or("", |(_, name)| name);
    let items = |ui: &mut Ui| {
        for (choice, name) in choices {
            ui.selectable_value(value, choice.clone(), *name);
        }
    };
    let list = egui::ComboBox::from_id_salt(id)
        .selected_text(current)
        .width(width)
        .height(420.0);
    list.truncate().show_ui(ui, items).response
}

pub fn choice<T: PartialEq + Clone>(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    value: &mut T,
    choices: &[(T, &str)],
) {
    row(ui, label, tip, |ui| {
        list(ui, label, value, choices, ui.available_width())
    });
}

/// One of some layers, or none.
pub fn layer_choice(ui: &mut Ui, tip: &str, value: &mut Option<usize>, layers: &[trodden::Layer]) {
    let names = (0..).map(Some).zip(layers.iter().map(|layer| &*layer.name));
    choice(
        ui,
        "Layer",
        tip,
        value,
        &Vec::from_iter([(None, "none")].into_iter().chain(names)),
    );
}

/// In the 8 bits of sRGB that a scene file holds.
pub fn tint(ui: &mut Ui, label: &str, tint: &mut Vec3) {
    use bevy::color::{ColorToComponents, ColorToPacked, LinearRgba, Srgba};
    let mut levels = Srgba::from(LinearRgba::from_vec3(*tint)).to_u8_array_no_alpha();
    if row(ui, label, "Multiplies the colour", |ui| {
        ui.color_edit_button_srgb(&mut levels)
    })
    .changed()
    {
        *tint = LinearRgba::from(Srgba::from_u8_array_no_alpha(levels)).to_vec3();
    }
}

/// A control for each key that a scene has for `described`.
pub fn controls<T: Keyed>(ui: &mut Ui, described: &mut T) {
    controls_where(ui, described, |_| true);
}

pub fn controls_where<T: Keyed>(ui: &mut Ui, described: &mut T, is_shown: impl Fn(&str) -> bool) {
    for key in T::KEYS.iter().filter(|key| is_shown(key.name)) {
        ui.push_id(key.name, |ui| control(ui, key, described));
    }
}

/// It is labelled as the scene file names it.
fn control<T>(ui: &mut Ui, key: &Key<T>, described: &mut T) {
    let mut label = key.name.replace('_', " ");
    label[..1].make_ascii_uppercase();
    let span = Span(key.usual.clone().unwrap_or(0.0..=1.0), key.unit);
    match (key.setting)(described) {
        Setting::Number(setting) => keyed_number(ui, &label, key, span, setting),
        Setting::Limits(limits) => {
            let all = [span.0.start(), span.0.end()].map(|&end| end as f32);
            optional(ui, (&label, key.help), limits, all, |ui, ends| {
                numbers(ui, ends, &span)
            });
        }
        Setting::Switch(is_on) => switch(ui, &label, key.help, is_on),
        Setting::Color(color) => tint(ui, &label, color),
        Setting::Choice(setting) => {
            let choices: Vec<_> = (0..).zip(setting.names().iter().copied()).collect();
            let mut index = (setting
                .names()
                .iter()
                .position(|&name| name == setting.get()))
            .unwrap_or_default();
            choice(ui, &label, key.help, &mut index, &choices);
            setting.set(index);
        }
    }
}

fn keyed_number<T>(ui: &mut Ui, label: &str, key: &Key<T>, span: Span, setting: &mut dyn Number) {
    let mut number = setting.get();
    match (key.first, &mut number) {
        (None, Some(number)) => slider(ui, label, key.help, number, span),
        (first, number) => optional(
            ui,
            (label, key.help),
            number,
            first.unwrap_or_default(),
            |ui, it| rail(ui, it, &span),
        ),
    }
    let limits = key.limits.clone().unwrap_or(f64::MIN..=f64::MAX);
    if number != setting.get() {
        setting.set(number.map(|number| number.clamp(*limits.start(), *limits.end())));
    }
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(text).color(theme::BRIGHT));
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).weak().size(12.0)).wrap());
}

/// A heading that folds its contents away.
pub fn section(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    ui.separator();
    let header = egui::CollapsingHeader::new(RichText::new(title).color(theme::BRIGHT));
    header.default_open(is_open).show_unindented(ui, contents);
}

/// Whether it was clicked.
pub fn button(ui: &mut Ui, icon: &str, text: &str, tip: &str) -> bool {
    ui.button(format!("{icon}  {text}"))
        .on_hover_text(tip)
        .clicked()
}

pub fn icon_button(ui: &mut Ui, icon: &str, tip: &str, is_enabled: bool) -> bool {
    ui.add_enabled(is_enabled, Button::new(icon))
        .on_hover_text(tip)
        .clicked()
}

/// A row of a list, which leaves `spare` points at its right.
pub fn item<'a>(
    ui: &mut Ui,
    is_selected: bool,
    contents: impl egui::IntoAtoms<'a>,
    spare: f32,
) -> Response {
    let mut atoms = contents.into_atoms();
    atoms.push_right(egui::Atom::grow());
    let row = Button::selectable(is_selected, atoms).truncate();
    ui.add_sized([ui.available_width() - spare, 28.0], row)
}

/// Opaque, whatever its alpha.
pub fn texture(ui: &Ui, picture: &Grid<[u8; 4]>) -> egui::TextureHandle {
    let pixels = (picture.samples().iter())
        .map(|&[r, g, b, _]| Color32::from_rgb(r, g, b))
        .collect();
    let image = egui::ColorImage::new(picture.size().to_array().map(|side| side as usize), pixels);
    ui.ctx()
        .load_texture("picture", image, egui::TextureOptions::LINEAR)
}
