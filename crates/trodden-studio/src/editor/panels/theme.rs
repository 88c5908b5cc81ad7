//! Colours, sizes and fonts.

use bevy_egui::egui::{self, Color32, CornerRadius, FontId, Margin, Stroke, TextStyle, vec2};

const fn grey(level: u8) -> Color32 {
    // Slightly blue.
    Color32::from_rgb(level, level + 1 + level / 40, level + 5 + level / 20)
}

pub const BAR: Color32 = grey(24);
pub const PANEL: Color32 = grey(33);
pub const ACCENT: Color32 = Color32::from_rgb(52, 112, 168);
pub const BRIGHT: Color32 = Color32::from_rgb(236, 240, 246);
pub const GOOD: Color32 = Color32::from_rgb(134, 200, 150);

pub fn panel(fill: Color32, x: i8, y: i8) -> egui::Frame {
    egui::Frame::new()
        .fill(fill)
        .inner_margin(Margin::symmetric(x, y))
}

pub fn install(context: &egui::Context) {
    let mut fonts = egui::FontDefinitions::default();
    egui_phosphor::add_to_fonts(&mut fonts, egui_phosphor::Variant::Regular);
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    // A frame can outlast any limit on a click.
    context.options_mut(|options| options.input_options.max_click_duration = f64::MAX);
    context.all_styles_mut(|style| {
        for (text, size) in [(TextStyle::Small, 11.0), (TextStyle::Heading, 16.0)] {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.interaction.selectable_labels = false;
        // Frames may be too slow for them.
        style.animation_time = 0.0;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 4.0), vec2(7.0, 3.0));
        (spacing.interact_size.y, spacing.slider_rail_height) = (22.0, 4.0);
        spacing.scroll = egui::style::ScrollStyle {
            bar_width: 4.0,
            ..egui::style::ScrollStyle::solid()
        };
        (spacing.window_margin, spacing.tooltip_width) = (Margin::same(12), 300.0);

        let visuals = &mut style.visuals;
        (
            visuals.panel_fill,
            visuals.window_fill,
            visuals.extreme_bg_color,
        ) = (PANEL, grey(38), grey(20));
        (visuals.faint_bg_color, visuals.window_stroke) = (grey(41), Stroke::new(1.0, grey(62)));
        (visuals.selection.bg_fill, visuals.selection.stroke) = (ACCENT, Stroke::new(1.0, BRIGHT));
        visuals.warn_fg_color = Color32::from_rgb(235, 196, 110);
        visuals.error_fg_color = Color32::from_rgb(250, 135, 120);
        visuals.weak_text_color = Some(grey(140));
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        for (state, fill, text) in [
            (&mut widgets.noninteractive, PANEL, grey(186)),
            (&mut widgets.inactive, grey(54), grey(206)),
            (&mut widgets.hovered, grey(70), BRIGHT),
            (&mut widgets.active, grey(84), BRIGHT),
            (&mut widgets.open, grey(62), BRIGHT),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke) =
                (fill, fill, Stroke::new(1.0, text));
            (state.corner_radius, state.expansion, state.bg_stroke) =
                (CornerRadius::same(4), 0.0, Stroke::NONE);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, grey(50));
    });
}
