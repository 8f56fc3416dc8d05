//! What the viewer says over the rows: errors, emptiness and toasts.

use bevy::{
    ecs::system::SystemParam,
    prelude::{App, Res, Resource},
};
use ringside_components::{
    access::Access,
    action::Action,
    direction::Direction::{Earlier, Newer},
    gesture::{Gesture, PointerState},
    home::HomeVisit,
    layout::Layout,
    list::TranscriptList,
    live::Live,
    navigation::{Failure, Navigation},
    paged::Rest,
    replay::Replay,
    ring::Ring,
    selection::Selected,
    transcript::OpenTranscript,
    view::Toast,
};
use ringside_protocol::ErrorCode;

use super::regions::Regions;
use crate::widget::{AddPanel, BODY, Button, Node, TextView, Ui, column, row, space, stack};

const RETRY_WIDTH: f32 = 84.0;

/// Adds the words that say why there are no rows, which lie under all other panels.
pub(super) fn emptiness_plugin(app: &mut App) {
    app.add_summary(emptiness).add_panel(draw_emptiness);
}

/// Adds the error and the offer to copy.
pub(super) fn plugin(app: &mut App) {
    app.add_summary(notices).add_panel(draw);
}

/// All that can go wrong for long enough to be shown.
#[derive(SystemParam)]
pub(crate) struct Errors<'w> {
    access: Res<'w, Access>,
    list: Res<'w, TranscriptList>,
    live: Res<'w, Live>,
    navigation: Res<'w, Navigation>,
    transcript: Res<'w, OpenTranscript>,
    visit: Res<'w, HomeVisit>,
}

impl Errors<'_> {
    /// The error on display.
    pub fn message(&self) -> Option<&str> {
        let Self { access, list, live, navigation, transcript, visit } = self;
        let is_stored = transcript.summary.as_ref().is_some_and(|summary| summary.stored);
        access.refusal().or(match (&live.refusal, &navigation.failure, &list.rest) {
            (Some(error), ..) if error.code == ErrorCode::NotFound => Some(match is_stored {
                true => "This transcript has been deleted.",
                false => {
                    "This transcript's file has been deleted or moved, or is no longer served."
                }
            }),
            (_, Some(Failure { error, .. }), _) | (Some(error), ..) => Some(&error.message),
            (.., Rest::Failed(message)) if transcript.id.is_none() && !visit.is_here() => {
                Some(message)
            }
            _ => None,
        })
    }
}

/// Why there are no rows on screen.
#[derive(Resource, Default, PartialEq)]
struct Emptiness(Option<&'static str>);

fn emptiness(
    errors: Errors,
    layout: Res<Layout>,
    replay: Res<Replay>,
    ring: Res<Ring>,
) -> Emptiness {
    let Errors { list, navigation, transcript, visit, .. } = &errors;
    let is_unexplained =
        layout.visible().is_empty() && !visit.is_here() && errors.message().is_none();
    Emptiness(is_unexplained.then(|| match ring.viewed() {
        None if transcript.id.is_none() && list.rest == Rest::Nothing => "No transcripts yet.",
        None => "Opening…",
        Some(_) if navigation.awaited().is_some() => "Loading…",
        Some(window) if !window.rows().is_empty() => {
            "All rows here are hidden. Options shows them."
        }
        Some(_) if replay.is_some() || transcript.steered_through().is_some() => {
            "Nothing has been said yet."
        }
        Some(_) if ring.reaches(Earlier) && ring.reaches(Newer) => {
            "This transcript has no messages."
        }
        Some(_) => "Nothing to show here. Try Earlier or Newer.",
    }))
}

fn draw_emptiness(mut ui: Ui, emptiness: Res<Emptiness>, regions: Res<Regions>) {
    if let Some(words) = emptiness.0 {
        let text = TextView::paragraph(words, BODY, ui.palette().muted).centred();
        ui.show(text.node().status("empty", words), regions.column);
    }
}

#[derive(Resource, Default, PartialEq)]
struct Notices {
    error: Option<String>,
    /// Whether a finger has selected text, which it cannot copy with a key.
    offers_copy: bool,
}

fn notices(errors: Errors, pointer: Res<PointerState>, selected: Res<Selected>) -> Notices {
    let has_selection = selected.0.as_ref().is_some_and(|selection| !selection.is_empty());
    Notices {
        error: errors.message().map(str::to_owned),
        offers_copy: has_selection
            && pointer.touch
            && !matches!(pointer.gesture, Gesture::Selecting),
    }
}

fn draw(mut ui: Ui, access: Res<Access>, notices: Res<Notices>, regions: Res<Regions>) {
    let palette = ui.palette();
    if let Some(message) = access.refusal() {
        // A browser that is not let in is told what to do, where the rows would be.
        let words = TextView::paragraph(message, BODY, palette.text).centred().node();
        let content = column().width(regions.column.width().min(420.0)).fit_height().children([
            words.status("error", message.to_owned()),
            space(16.0),
            retry(),
        ]);
        ui.show(content, regions.column);
    } else if let Some(message) = &notices.error {
        let words = TextView::paragraph(message, BODY, palette.strong)
            .node()
            .padding([12.0, 8.0, 12.0, 0.0]);
        let card = row()
            .width((regions.stage.width() - 16.0).min(560.0))
            .fit_height()
            .padding([0.0, 4.0, 0.0, 16.0])
            .floating("errorCard", palette.ember)
            .child(words.grow().status("error", message.clone()))
            .child(stack().pad(0.0, 4.0).child(retry()));
        ui.show(card.align(0.5, 1.0), regions.above_cards());
    }
    if notices.offers_copy {
        let copy = Button::worded("copy", "Copy selection", Action::CopySelection).prominent(true);
        ui.show(copy.wide(150.0).align(0.5, 1.0), regions.above_cards());
    }
}

fn retry<'a>() -> Node<'a> {
    Button::worded("retry", "Retry", Action::Retry).prominent(true).wide(RETRY_WIDTH)
}

pub(super) fn draw_toast(mut ui: Ui, regions: Res<Regions>, toast: Res<Toast>) {
    let Some(notice) = &toast.0 else { return };
    let palette = ui.palette();
    let card = (TextView::paragraph(&notice.text, BODY, palette.strong).centred().node())
        .pad(16.0, 8.0)
        .fit_width()
        .fit_height()
        .align(0.5, 1.0)
        .card(10.0, palette.raised, palette.accent)
        .status("toast", notice.text.clone());
    let room = stack().width((regions.stage.width() - 16.0).min(552.0));
    ui.show(room.child(card), regions.above_cards());
}
