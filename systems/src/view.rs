//! Overlays, preferences and toasts.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions, FindAction},
    bookmarks::BookmarkAction,
    embedding::Colors,
    find::Find,
    gesture::PointerState,
    home::HomeVisit,
    host::{Effect, Effects, Wake},
    input::Field,
    row::Press,
    screen::{Screen, Viewport},
    transcript::OpenTranscript,
    view::{Overlay, Preferences, ThemeChoice, Toast},
};
use ringside_typeset::Style;

use crate::{AddToPhase, Phase};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Overlay>()
        .init_resource::<Preferences>()
        .init_resource::<Press>()
        .init_resource::<Toast>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::Measure, set_style)
        .add_to_phase(Phase::Paint, expire_toast);
}

fn act(
    mut actions: ResMut<Actions>,
    mut effects: ResMut<Effects>,
    mut overlay: ResMut<Overlay>,
    mut preferences: ResMut<Preferences>,
    mut toast: ResMut<Toast>,
    find: Res<Find>,
    pointer: Res<PointerState>,
    time: Res<Time>,
    visit: Res<HomeVisit>,
) {
    for action in actions.iter_mut() {
        match action {
            Action::ToggleTools => preferences.hide_tools ^= true,
            Action::ToggleThinking => preferences.hide_thinking ^= true,
            Action::ToggleConversation => {
                let hides = !preferences.is_conversation_only();
                (preferences.hide_tools, preferences.hide_thinking, preferences.hide_notices) =
                    (hides, hides, hides);
            }
            Action::CycleTheme => {
                preferences.theme = match preferences.theme {
                    ThemeChoice::System => ThemeChoice::Light,
                    ThemeChoice::Light => ThemeChoice::Dark,
                    ThemeChoice::Dark => ThemeChoice::System,
                };
            }
            Action::SetNotifying(notifies) => preferences.notifies = *notifies,
            Action::Show(shown) => {
                *overlay = shown.clone();
                // On a phone, the keyboard would cover the choices.
                if matches!(shown, Overlay::Choose(_)) && !pointer.touch {
                    effects.push(Effect::Focus(Field::Choice));
                }
            }
            // Home has a field of its own for that.
            Action::Focus(Field::Filter) if visit.is_here() => {}
            Action::Focus(field) => {
                *overlay = if *field == Field::Filter { Overlay::Drawer } else { Overlay::None };
                effects.push(Effect::Focus(*field));
            }
            Action::Open(_)
            | Action::Restore(_)
            | Action::Home(_)
            | Action::Usage(_)
            | Action::ToggleCalls
            | Action::Step(..)
            | Action::Star(..)
            | Action::Bookmark(BookmarkAction::Here)
            | Action::New
            | Action::Start
            | Action::Replay(_)
            | Action::Find(FindAction::Open) => {
                *overlay = Overlay::None;
            }
            // Dismiss closes one thing, so the systems after this one see only what is left for them.
            Action::Dismiss if *overlay != Overlay::None => *action = Action::Show(Overlay::None),
            Action::Dismiss if find.open => *action = Action::Find(FindAction::Close),
            Action::Notify(text) => {
                toast.show(text.as_str(), time.elapsed());
            }
            _ => {}
        }
        if *action == Action::Show(Overlay::None) {
            *overlay = Overlay::None;
        }
    }
}

/// Tells the typesetter what rows look like in this frame.
fn set_style(
    mut typesetter: ResMut<Press>,
    colors: Res<Colors>,
    preferences: Res<Preferences>,
    screen: Res<Screen>,
    transcript: Res<OpenTranscript>,
    viewport: Res<Viewport>,
) {
    let (width, pixel_ratio) = (viewport.column.width(), screen.pixel_ratio);
    let theme = preferences.theme(&screen);
    typesetter.set_style(Style { width, pixel_ratio, theme });
    typesetter.set_palette(colors.over(*theme.palette()));
    if transcript.is_changed() {
        typesetter.set_transcript(transcript.id.clone());
    }
    typesetter.begin_frame();
}

fn expire_toast(mut toast: ResMut<Toast>, mut wake: ResMut<Wake>, time: Res<Time>) {
    match &toast.0 {
        Some(notice) if notice.until > time.elapsed() => wake.at(notice.until),
        Some(_) => toast.0 = None,
        None => {}
    }
}
