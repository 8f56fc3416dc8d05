//! Decides when the chrome must be drawn again.
//!
//! The chrome may read only the resources that [`needs_drawing`] watches. Those that change with
//! every scroll or token reach it boiled down to a [`Situation`], which seldom changes.

use std::borrow::Cow;

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    access::Access,
    anchor::Position,
    control::Controls,
    direction::Direction::{Earlier, Newer},
    embedding::Features,
    find::{Find, FindQuery},
    gesture::{Gesture, PointerState},
    layout::{Layout, ScrollProgress},
    list::{Rest, TranscriptList},
    live::Live,
    navigation::{Failure, Navigation},
    replay::Replay,
    ring::Ring,
    row::Press,
    screen::{Screen, Viewport},
    selection::Selected,
    steering::{SentCommands, Steering},
    transcript::Transcript,
    view::{Overlay, Toast},
};
use ringside_protocol::ErrorCode;
use ringside_typeset::Palette;

/// All that the chrome knows of the rows, the link and the hand.
#[derive(Resource, Default, PartialEq)]
pub(super) struct Situation {
    pub following: bool,
    pub at_start: bool,
    /// Whether there are rows for the scrollbar to stand for.
    pub has_scrollbar: bool,
    /// Whether their share of the whole transcript is known too.
    pub has_rail: bool,
    pub is_down: bool,
    pub has_news: bool,
    pub error: Option<String>,
    /// Why there are no rows on screen.
    pub emptiness: Option<&'static str>,
    /// The name of the control under the mouse.
    pub hovered: Option<Cow<'static, str>>,
    /// Whether a finger has selected text, which it cannot copy with a key.
    pub offers_copy: bool,
    /// Overlays and replays are drawn in every frame, and so may read anything.
    is_animated: bool,
    look: (Palette, u64),
}

/// The error on display.
pub(crate) fn error_message<'a>(
    access: &'a Access,
    navigation: &'a Navigation,
    list: &'a TranscriptList,
    live: &'a Live,
    transcript: &Transcript,
) -> Option<&'a str> {
    let is_stored = transcript.summary.as_ref().is_some_and(|summary| summary.stored);
    access.refusal().or(match (&live.refusal, &navigation.failure, &list.rest) {
        (Some(error), ..) if error.code == ErrorCode::NotFound => Some(match is_stored {
            true => "This transcript has been deleted.",
            false => "This transcript's file has been deleted or moved, or is no longer served.",
        }),
        (_, Some(Failure { error, .. }), _) | (Some(error), ..) => Some(&error.message),
        (.., Rest::Failed(message)) if transcript.id.is_none() => Some(message),
        _ => None,
    })
}

#[derive(SystemParam)]
pub(super) struct Sources<'w> {
    list: Res<'w, TranscriptList>,
    navigation: Res<'w, Navigation>,
    replay: Res<'w, Replay>,
    ring: Res<'w, Ring>,
    transcript: Res<'w, Transcript>,
}

impl Sources<'_> {
    fn emptiness(&self) -> &'static str {
        let Self { list, navigation, replay, ring, transcript } = self;
        match ring.viewed() {
            None if transcript.id.is_none() && list.rest == Rest::Nothing => "No transcripts yet.",
            None => "Opening…",
            Some(_) if navigation.awaited().is_some() => "Loading…",
            Some(window) if !window.rows().is_empty() => {
                "All rows here are hidden. Options shows them."
            }
            Some(_) if replay.is_some() || transcript.is_workspace() => {
                "Nothing has been said yet."
            }
            Some(_) if ring.reaches(Earlier) && ring.reaches(Newer) => {
                "This transcript has no messages."
            }
            Some(_) => "Nothing to show in this part. Try Earlier or Newer.",
        }
    }
}

pub(super) fn assess(
    mut situation: ResMut<Situation>,
    access: Res<Access>,
    controls: Res<Controls>,
    scroll_progress: Res<ScrollProgress>,
    pointer_state: Res<PointerState>,
    layout: Res<Layout>,
    live: Res<Live>,
    overlay: Res<Overlay>,
    position: Res<Position>,
    press: Res<Press>,
    selected: Res<Selected>,
    sources: Sources,
    viewport: Res<Viewport>,
) {
    let error =
        error_message(&access, &sources.navigation, &sources.list, &live, &sources.transcript);
    let has_selection = selected.0.as_ref().is_some_and(|selection| !selection.is_empty());
    situation.set_if_neq(Situation {
        following: *position == Position::Following,
        at_start: sources.ring.reaches(Earlier) && layout.gap(Earlier, &viewport) > 0,
        has_scrollbar: scroll_progress.0.is_some(),
        has_rail: scroll_progress
            .0
            .as_ref()
            .is_some_and(|progress| progress.in_transcript.is_some()),
        is_down: live.is_down,
        has_news: live.has_news,
        error: error.map(str::to_owned),
        emptiness: (layout.visible().is_empty() && error.is_none()).then(|| sources.emptiness()),
        hovered: pointer_state
            .hover()
            .and_then(|point| controls.at(point))
            .map(|it| it.name.clone()),
        offers_copy: has_selection
            && pointer_state.touch
            && !matches!(pointer_state.gesture, Gesture::Selecting),
        is_animated: *overlay != Overlay::None || sources.replay.is_some(),
        look: (press.palette(), press.revision()),
    });
}

pub(super) fn needs_drawing(
    access: Res<Access>,
    query: Res<FindQuery>,
    sent: Res<SentCommands>,
    features: Res<Features>,
    find: Res<Find>,
    list: Res<TranscriptList>,
    screen: Res<Screen>,
    situation: Res<Situation>,
    steering: Res<Steering>,
    toast: Res<Toast>,
    transcript: Res<Transcript>,
    viewport: Res<Viewport>,
) -> bool {
    situation.is_animated
        || situation.is_changed()
        || features.is_changed()
        || find.is_changed()
        || access.is_changed()
        || query.is_changed()
        || sent.is_changed()
        || list.is_changed()
        || screen.is_changed()
        || steering.is_changed()
        || toast.is_changed()
        || transcript.is_changed()
        || viewport.is_changed()
}
