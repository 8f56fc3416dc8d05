//! The options menu, the list of keys and the full-size image.

use bevy::prelude::Res;
use bevy_egui::egui::{self, Color32, Shape, pos2};
use ringside_components::{
    action::Action,
    control::ControlKind,
    embedding::Features,
    keymap::BINDINGS,
    replay::ReplayAction,
    ring::Ring,
    screen::{CssRect, CssSize},
    transcript::Transcript,
    view::{Overlay, Preferences, ThemeChoice},
};
use ringside_typeset::{ImageId, ImageSource};

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    dialogs,
    icon::Icon,
    pen::{BODY, CODE, Pen, RADIUS, TITLE, to_egui},
};
use crate::image_texture;

const MENU_WIDTH: f32 = 220.0;

pub(super) fn draw(
    mut pen: Pen,
    features: Res<Features>,
    overlay: Res<Overlay>,
    preferences: Res<Preferences>,
    ring: Res<Ring>,
    transcript: Res<Transcript>,
) {
    match &*overlay {
        Overlay::None | Overlay::Drawer => {}
        Overlay::Menu => menu(&mut pen, *features, &preferences, &ring, &transcript),
        Overlay::Help => help(&mut pen, *features),
        Overlay::Image(image, source) => full_size(&mut pen, *image, source),
        Overlay::Rename(title) => dialogs::rename(&mut pen, title),
        Overlay::Delete => dialogs::remove(&mut pen, &transcript, "Delete", Action::Delete),
        Overlay::Clear => dialogs::remove(&mut pen, &transcript, "Clear", Action::Clear),
        Overlay::SignOut => sign_out(&mut pen),
        Overlay::EditQueued(prompt) => dialogs::edit_queued(&mut pen, &prompt.text),
    }
}

fn sign_out(pen: &mut Pen) {
    const WARNING: &str = "Your drafts will be removed from this browser. To come back, you will \
        need an address with a token.";
    let label = pen.paragraph(WARNING, BODY, dialogs::width(pen) - 2.0 * dialogs::PADDING);
    let confirm = Button::worded("confirm", "Sign out", Action::SignOut);
    let content =
        dialogs::dialog(pen, "Sign out of this browser?", pen.size(&label).height, confirm);
    pen.place(&label, content, 0.0, pen.palette().text);
    pen.control("warning", WARNING, content, ControlKind::Status);
}

fn menu(
    pen: &mut Pen,
    features: Features,
    preferences: &Preferences,
    ring: &Ring,
    transcript: &Transcript,
) {
    let theme = match preferences.theme {
        ThemeChoice::System => "Theme: system",
        ThemeChoice::Light => "Theme: light",
        ThemeChoice::Dark => "Theme: dark",
    };
    let (toggle, button) = (ControlKind::Toggle, |action| ControlKind::Button(Some(action)));
    let mut items = vec![
        ("showTools", "Show tools", toggle(Action::ToggleTools, !preferences.hide_tools)),
        (
            "showThinking",
            "Show thinking",
            toggle(Action::ToggleThinking, !preferences.hide_thinking),
        ),
        ("theme", theme, button(Action::CycleTheme)),
        ("start", "Go to the start", button(Action::Start)),
        ("keys", "Keys", button(Action::Show(Overlay::Help))),
    ];
    if ring.is_ordered() {
        items.push(("replay", "Replay", button(Action::Replay(ReplayAction::Open))));
    }
    if let Some(stored) = transcript.summary.as_ref().filter(|summary| summary.stored) {
        let rename = Action::Show(Overlay::Rename(stored.title.clone()));
        items.push(("rename", "Rename…", button(rename)));
        items.extend(
            stored.workspace.then(|| ("clear", "Clear…", button(Action::Show(Overlay::Clear)))),
        );
        items.push(("delete", "Delete…", button(Action::Show(Overlay::Delete))));
    }

    items.retain(
        |(.., kind)| !matches!(kind, ControlKind::Button(Some(action)) if !features.offers(action)),
    );

    let palette = pen.palette();
    pen.backdrop(0.0);
    // On a low screen the items flow into more columns.
    let mut room = pen.screen.bounds().inflate(-8.0, -2.0);
    room.min.y = pen.regions.top_bar.max.y - 2.0;
    let columns = items.len().div_ceil((((room.height() - 8.0) / TARGET) as usize).max(1));
    let lines = items.len().div_ceil(columns);
    let width = (MENU_WIDTH * columns as f32).min(room.width());
    let card = room.cut_right(width).cut_top(lines as f32 * TARGET + 8.0);
    pen.floating("menuCard", card, palette.border);
    let cell = CssSize::new((width - 8.0) / columns as f32, TARGET);
    for (index, (name, label, kind)) in items.into_iter().enumerate() {
        let offset = CssSize::new(
            4.0 + (index / lines) as f32 * cell.width,
            4.0 + (index % lines) as f32 * TARGET,
        );
        let mut row = CssRect::from_origin_and_size(card.min + offset, cell);
        let is_on = matches!(kind, ControlKind::Toggle(_, true));
        if pen.control(name, label, row, kind) {
            pen.fill(row, RADIUS, palette.hover);
        }
        let tick = row.cut_left(38.0).center();
        if is_on {
            pen.icon(Icon::Check, tick, palette.accent);
        }
        pen.text(label, BODY, row, palette.text);
    }
}

fn help(pen: &mut Pen, features: Features) {
    let (palette, screen) = (pen.palette(), pen.screen.bounds());
    pen.backdrop(0.6);

    let columns = if screen.width() >= 760.0 { 2 } else { 1 };
    let keys: Vec<_> = BINDINGS.iter().filter(|key| features.offers(&key.action)).collect();
    let lines = keys.len().div_ceil(columns);
    let line_height = ((screen.height() - 96.0) / lines as f32).min(32.0);
    let width = (columns as f32 * 364.0).min(screen.width() - 16.0);
    let card = screen.centred(width, lines as f32 * line_height + 72.0);
    pen.floating("helpCard", card, palette.border);

    let mut rest = card.inflate(-4.0, -6.0);
    let mut head = rest.cut_top(TARGET + 4.0);
    pen.button(Button::close(), head.cut_right(TARGET));
    pen.text("Keys", TITLE, head.inflate(-16.0, 0.0), palette.strong);

    let column_width = rest.width() / columns as f32;
    for bindings in keys.chunks(lines) {
        let mut column = rest.cut_left(column_width).inflate(-16.0, 0.0);
        for binding in bindings {
            let mut line = column.cut_top(line_height);
            for chord in binding.chords.iter().rev() {
                let label = pen.line(chord, CODE, line.width());
                let width = pen.size(&label).width + 12.0;
                let cap = line.cut_right(width + 4.0).centred(width, line_height.min(22.0));
                pen.card(cap, 5.0, palette.ground, palette.border);
                pen.place(&label, cap, 0.5, palette.strong);
            }
            pen.text(binding.meaning, BODY, line, palette.text);
        }
    }
    let spoken = keys.iter().map(|key| format!("{}: {}.", key.meaning, key.chords.join(" or ")));
    pen.control("keyList", spoken.collect::<Vec<_>>().join(" "), card, ControlKind::Status);
}

fn full_size(pen: &mut Pen, image: ImageId, source: &ImageSource) {
    let screen = pen.screen.bounds();
    pen.backdrop(0.9);
    let size = pen.press.show_image(image, source).then(|| pen.press.image_size(image)).flatten();
    if let Some([width, height]) = size.map(|size| size.map(|side| side as f32)) {
        let room = screen.inflate(-8.0, -TARGET - 8.0);
        let scale = (room.width() / width).min(room.height() / height).min(1.0);
        let rect = to_egui(room.centred(width * scale, height * scale));
        let whole = egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        pen.shape(Shape::image(image_texture(image), rect, whole, Color32::WHITE));
    }
    let corner = screen.inflate(-4.0, -4.0).cut_top(TARGET).cut_right(TARGET);
    pen.fill(corner.inflate(-5.0, -5.0), RADIUS, pen.palette().raised);
    pen.button(Button::close(), corner);
}
