//! Menus: that of options, and those of Home's filters.

use bevy::prelude::{App, Res, Resource};
use ringside_components::{
    action::Action,
    control::ControlKind,
    embedding::Features,
    home::{Home, HomeVisit, Projects},
    replay::ReplayAction,
    ring::Ring,
    screen::CssPoint,
    transcript::OpenTranscript,
    view::{Overlay, Preferences, ThemeChoice},
};
use ringside_protocol::SessionSummary;

use super::{home, regions::Regions};
use crate::widget::{AddPanel, Button, Icon, MenuItem, Ui, show_menu};

pub(super) fn plugin(app: &mut App) {
    app.add_summary(|ring: Res<Ring>| CanReplay(ring.is_ordered())).add_panel(draw);
}

#[derive(Resource, Default, PartialEq)]
struct CanReplay(bool);

fn draw(
    mut ui: Ui,
    can_replay: Res<CanReplay>,
    features: Res<Features>,
    home: Res<Home>,
    overlay: Res<Overlay>,
    preferences: Res<Preferences>,
    projects: Res<Projects>,
    regions: Res<Regions>,
    transcript: Res<OpenTranscript>,
    visit: Res<HomeVisit>,
) {
    let mut room = ui.bounds().inflate(-8.0, -2.0);
    room.min.y = regions.top_bar.max.y - 2.0;
    match *overlay {
        Overlay::Menu => {
            room.max.x -= regions.review.width();
            let mut items = match visit.is_here() {
                true => general_items(&preferences).into(),
                false => transcript_items(&preferences, &transcript, can_replay.0),
            };
            items.retain(|item| item.action().is_none_or(|action| features.offers(action)));
            show_menu(&mut ui, items, room, CssPoint::new(room.max.x, room.min.y));
        }
        Overlay::Pick(kind) => {
            let chip = ui.place_of(home::chip_name(kind)).unwrap_or(room);
            let items = home::choices(kind, &home.query, &projects.about.agents);
            show_menu(&mut ui, items, room, CssPoint::new(chip.min.x + Button::INSET, chip.max.y));
        }
        _ => {}
    }
}

/// The button that opens the menu of options.
pub(super) fn options_button() -> Button {
    Button::new("menu", "Options", Action::Show(Overlay::Menu)).icon(Icon::Options)
}

fn general_items(preferences: &Preferences) -> [MenuItem; 3] {
    let theme = match preferences.theme {
        ThemeChoice::System => "Theme: system",
        ThemeChoice::Light => "Theme: light",
        ThemeChoice::Dark => "Theme: dark",
    };
    [
        MenuItem::button("theme", theme, Action::CycleTheme),
        MenuItem::new(
            "notify",
            "Notifications",
            ControlKind::Toggle(Action::SetNotifying(!preferences.notifies), preferences.notifies),
        ),
        MenuItem::button("keys", "Keys", Action::Show(Overlay::Help)),
    ]
}

fn transcript_items(
    preferences: &Preferences,
    transcript: &OpenTranscript,
    can_replay: bool,
) -> Vec<MenuItem> {
    let (button, [theme, notify, keys]) = (MenuItem::button, general_items(preferences));
    let toggle =
        |name, label, action, on| MenuItem::new(name, label, ControlKind::Toggle(action, on));
    let mut items = vec![
        toggle(
            "conversation",
            "Conversation only",
            Action::ToggleConversation,
            preferences.is_conversation_only(),
        ),
        toggle("showTools", "Show tools", Action::ToggleTools, !preferences.hide_tools),
        toggle("showThinking", "Show thinking", Action::ToggleThinking, !preferences.hide_thinking),
        button("calls", "Open or fold all tools", Action::ToggleCalls),
        theme,
        notify,
        button("start", "Go to the start", Action::Start),
        keys,
    ];
    items
        .extend(can_replay.then(|| button("replay", "Replay", Action::Replay(ReplayAction::Open))));
    if let Some(SessionSummary { id, title, starred, stored, archived, workspace, .. }) =
        &transcript.summary
    {
        let star = if *starred { "Remove the star" } else { "Star" };
        items.push(button("starItem", star, Action::Star(id.clone(), !starred)));
        items.extend(
            transcript
                .can_be_continued()
                .then(|| button("continueItem", "Continue…", Action::Show(Overlay::Continue))),
        );
        items.push(button("share", "Share…", Action::Share));
        items.push(button("rename", "Rename…", Action::Show(Overlay::Rename(title.clone()))));
        items.extend(
            (*stored && *workspace)
                .then(|| button("clear", "Clear…", Action::Show(Overlay::Clear))),
        );
        items.extend(
            (*stored || *archived)
                .then(|| button("delete", "Delete…", Action::Show(Overlay::Delete))),
        );
    }
    items
}
