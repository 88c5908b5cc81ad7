//! The bar at the top, and the keys of its commands.

use bevy::prelude::*;
use bevy_egui::egui::{self, Key, KeyboardShortcut, Modifiers, Ui};
use bevy_trodden::Figure;
use egui_phosphor::regular as icon;
use trodden_io::Demo;

use super::{Dialog, Purpose, Screen, widgets};
use crate::cli::{QUALITIES, VIEWS, quality_name, view_name};
use crate::editor::actions::Action;

struct Command {
    icon: &'static str,
    name: &'static str,
    shortcut: KeyboardShortcut,
    run: fn(&mut Screen),
}

const fn command(
    icon: &'static str,
    name: &'static str,
    (modifiers, key): (Modifiers, Key),
    run: fn(&mut Screen),
) -> Command {
    let shortcut = KeyboardShortcut::new(modifiers, key);
    Command {
        icon,
        name,
        shortcut,
        run,
    }
}

const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFTED: Modifiers = CTRL.plus(Modifiers::SHIFT);

const FILE: [Command; 8] = [
    command(icon::FILE, "New", (CTRL, Key::N), |it| {
        it.act(Action::New(None))
    }),
    command(icon::FOLDER_OPEN, "Open…", (CTRL, Key::O), |it| {
        it.browse(Purpose::Open)
    }),
    command(icon::FLOPPY_DISK, "Save", (CTRL, Key::S), |it| {
        it.act(Action::Save(None))
    }),
    command(icon::FLOPPY_DISK, "Save as…", (SHIFTED, Key::S), |it| {
        it.browse(Purpose::SaveAs(None))
    }),
    command(icon::DOWNLOAD_SIMPLE, "Import…", (CTRL, Key::I), |it| {
        it.browse(Purpose::Import(None))
    }),
    command(icon::EXPORT, "Export…", (CTRL, Key::E), |it| {
        it.panels.dialog = Some(Dialog::Export)
    }),
    command(
        icon::CAMERA,
        "Screenshot…",
        (Modifiers::NONE, Key::F12),
        |it| it.panels.dialog = Some(Dialog::Screenshot),
    ),
    command(icon::SIGN_OUT, "Quit", (CTRL, Key::Q), |it| {
        it.act(Action::Quit)
    }),
];

const EDIT: [Command; 2] = [
    command(icon::ARROW_U_UP_LEFT, "Undo", (CTRL, Key::Z), |it| {
        it.act(Action::Undo)
    }),
    command(icon::ARROW_U_UP_RIGHT, "Redo", (CTRL, Key::Y), |it| {
        it.act(Action::Redo)
    }),
];

const HELP: [Command; 1] = [command(
    icon::KEYBOARD,
    "Mouse and keys",
    (Modifiers::NONE, Key::F1),
    |it| it.panels.dialog = Some(Dialog::Keys),
)];

const UNLISTED: [Command; 1] = [command("", "Redo", (SHIFTED, Key::Z), |it| {
    it.act(Action::Redo)
})];

impl Screen<'_, '_> {
    pub(super) fn menus(&mut self, ui: &mut Ui) {
        self.menu(ui, "File", &FILE);
        self.menu(ui, "Edit", &EDIT);
        ui.menu_button("Demos", |ui| {
            for &demo in Demo::ALL
                .iter()
                .filter(|demo| ui.button(demo.name()).clicked())
            {
                self.act(Action::New(Some(demo)));
            }
        });
        self.menu(ui, "Help", &HELP);
        ui.add_space((232.0 - ui.cursor().left()).max(0.0));
        ui.spacing_mut().button_padding.x = 7.0;
        for (figure, icon, name, tip) in [
            (
                None,
                icon::PENCIL_SIMPLE,
                "Edit",
                "Puts the figure away (Esc)",
            ),
            (
                Some(Figure::Walker),
                icon::PERSON_SIMPLE_WALK,
                "Walk",
                "W, A, S and D steer a walker",
            ),
            (
                Some(Figure::Truck),
                icon::TRUCK,
                "Drive",
                "W, A, S and D steer a truck",
            ),
        ] {
            ui.selectable_value(&mut self.controls.figure, figure, format!("{icon} {name}"))
                .on_hover_text(tip);
        }
        let has_script = self.editing.studio.document.scene().script != default();
        if has_script
            && widgets::button(
                ui,
                icon::PLAY,
                "Replay",
                "Clears all tracks, and lays down the scene's own",
            )
        {
            self.act(Action::Replay);
        }
        ui.separator();
        let (mut view, mut quality) = (*self.view, *self.quality);
        ui.label("Camera");
        widgets::list(
            ui,
            "camera",
            &mut self.editing.rig.is_flying,
            &[(false, "orbit"), (true, "fly")],
            60.0,
        );
        ui.label("View");
        widgets::list(
            ui,
            "view",
            &mut view,
            &VIEWS.map(|it| (it, view_name(it))),
            86.0,
        );
        ui.label("Quality");
        widgets::list(
            ui,
            "quality",
            &mut quality,
            &QUALITIES.map(|it| (it, quality_name(it))),
            78.0,
        );
        self.view.set_if_neq(view);
        self.quality.set_if_neq(quality);
    }

    fn menu(&mut self, ui: &mut Ui, title: &str, commands: &[Command]) {
        ui.menu_button(title, |ui| {
            ui.set_min_width(200.0);
            for Command {
                icon,
                name,
                shortcut,
                run,
            } in commands
            {
                let item = egui::Button::new(format!("{icon}  {name}"));
                if ui
                    .add(item.shortcut_text(ui.ctx().format_shortcut(shortcut)))
                    .clicked()
                {
                    run(self);
                }
            }
        });
    }

    pub(super) fn shortcuts(&mut self, ui: &Ui) {
        let mut commands: Vec<_> = [&FILE[..], &EDIT, &HELP, &UNLISTED]
            .into_iter()
            .flatten()
            .collect();
        // Those without Shift would match with it too.
        commands.sort_by_key(|command| !command.shortcut.modifiers.shift);
        for Command { shortcut, run, .. } in commands {
            let times = ui
                .input_mut(|it| it.count_and_consume_key(shortcut.modifiers, shortcut.logical_key));
            (0..times).for_each(|_| run(self));
        }
    }
}
