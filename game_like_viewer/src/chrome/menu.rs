//! The menu of options.

use bevy::prelude::{App, Res, Resource};
use ringside_components::{
    action::Action,
    control::ControlKind,
    embedding::Features,
    replay::ReplayAction,
    ring::Ring,
    transcript::OpenTranscript,
    view::{Overlay, Preferences, ThemeChoice},
};

use super::regions::Regions;
use crate::widget::{AddPanel, BODY, Icon, TARGET, TextView, Ui, column, row, stack};

const COLUMN_WIDTH: f32 = 220.0;
const PADDING: f32 = 4.0;

/// A name, a label and what it does.
type MenuItem = (&'static str, &'static str, ControlKind);

pub(super) fn plugin(app: &mut App) {
    app.add_summary(|ring: Res<Ring>| CanReplay(ring.is_ordered())).add_panel(draw);
}

#[derive(Resource, Default, PartialEq)]
struct CanReplay(bool);

fn draw(
    mut ui: Ui,
    can_replay: Res<CanReplay>,
    features: Res<Features>,
    overlay: Res<Overlay>,
    preferences: Res<Preferences>,
    regions: Res<Regions>,
    transcript: Res<OpenTranscript>,
) {
    if *overlay != Overlay::Menu {
        return;
    }
    let mut items = items(&preferences, &transcript, can_replay.0);
    items.retain(
        |(.., kind)| !matches!(kind, ControlKind::Button(Some(action)) if !features.offers(action)),
    );

    // On a low screen the items flow into more columns, of even length.
    let (palette, mut room) = (ui.palette(), ui.bounds().inflate(-8.0, -2.0));
    room.min.y = regions.top_bar.max.y - 2.0;
    let columns =
        items.len().div_ceil((((room.height() - 2.0 * PADDING) / TARGET) as usize).max(1));
    let width = (COLUMN_WIDTH * columns as f32).min(room.width());
    let height = items.len().div_ceil(columns) as f32 * TARGET + 2.0 * PADDING;
    let items = items.into_iter().map(|(name, label, kind)| {
        let tick = match kind {
            ControlKind::Toggle(_, true) => stack().icon(Icon::Check, palette.accent),
            _ => stack(),
        };
        row()
            .size((width - 2.0 * PADDING) / columns as f32, TARGET)
            .item(name, label, kind, None, 0.0)
            .child(tick.width(38.0))
            .child(TextView::line(label, BODY, palette.text).node().grow())
    });
    let card = column().wrap().size(width, height).align(1.0, 0.0).pad(PADDING, PADDING);
    ui.backdrop(0.0);
    ui.show(card.floating("menuCard", palette.border).children(items), room);
}

fn items(
    preferences: &Preferences,
    transcript: &OpenTranscript,
    can_replay: bool,
) -> Vec<MenuItem> {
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
    if can_replay {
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
    items
}
