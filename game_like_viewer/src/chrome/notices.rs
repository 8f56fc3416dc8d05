//! What the viewer says in and over the rows: edges, errors, emptiness and toasts.

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    control::ControlKind,
    direction::Direction::{self, Earlier, Newer},
    gesture::{Gesture, Hand},
    layout::Layout,
    library::{Library, Rest, Transcript},
    navigation::Navigation,
    ring::Ring,
    screen::{CssRect, Viewport},
    selection::Selected,
    view::Toast,
};

use super::{
    arrangement::{FOOT_ROOM, TARGET},
    button::Button,
    cut::Cut,
    pen::{BODY, Pen, SMALL},
};

/// The error on display.
pub(crate) fn error_message<'a>(
    navigation: &'a Navigation,
    library: &'a Library,
    transcript: &Transcript,
) -> Option<&'a str> {
    match (&navigation.failure, &library.rest) {
        (Some(failure), _) => Some(&failure.error.message),
        (None, Rest::Failed(message)) if transcript.id.is_none() => Some(message),
        _ => None,
    }
}

/// Says what lies beyond the first and the last row, where that is on screen.
pub(super) fn edges(
    mut pen: Pen,
    layout: Res<Layout>,
    navigation: Res<Navigation>,
    ring: Res<Ring>,
    viewport: Res<Viewport>,
) {
    let (column, muted) = (pen.regions.column, pen.palette().muted);
    for end in Direction::BOTH.into_iter().filter(|_| !layout.visible().is_empty()) {
        let gap = pen.screen.css(layout.gap(end, &viewport));
        let loading = navigation.awaited().is_some_and(|intent| intent.direction() == Some(end));
        let text = match end {
            _ if gap == 0.0 => continue,
            _ if loading => "Loading…",
            Earlier if ring.reaches(Earlier) => "Start of the transcript",
            Earlier => "Scroll up for earlier rows",
            Newer if ring.reaches(Newer) && !pen.regions.dock.is_empty() => continue,
            Newer if ring.reaches(Newer) => "To steer an agent, start Ringside with --agent",
            Newer if ring.beyond(Newer).is_some() => "Scroll down for newer rows",
            Newer => "End of this snapshot",
        };
        let mut rest = column;
        let line = match end {
            Earlier => rest.cut_top(gap).cut_bottom(TARGET - 8.0),
            Newer => rest.cut_bottom(gap).cut_top(FOOT_ROOM),
        };
        pen.clipped(column, |pen| pen.centred_text(text, SMALL, line, muted));
    }
}

/// Says why there are no rows on screen.
pub(super) fn empty_state(
    mut pen: Pen,
    layout: Res<Layout>,
    library: Res<Library>,
    navigation: Res<Navigation>,
    ring: Res<Ring>,
    transcript: Res<Transcript>,
) {
    if !layout.visible().is_empty() || error_message(&navigation, &library, &transcript).is_some() {
        return;
    }
    let text = match ring.viewed() {
        None if transcript.id.is_none() && library.rest == Rest::Nothing => "No transcripts yet.",
        None => "Opening…",
        Some(_) if navigation.awaited().is_some() => "Loading…",
        Some(_) if pen.regions.dock.height() > 0.0 && ring.rows().is_empty() => {
            "Nothing has been said yet."
        }
        Some(window) if !window.rows().is_empty() => {
            "All rows here are hidden. Options shows them."
        }
        Some(_) if ring.reaches(Earlier) && ring.reaches(Newer) => {
            "This transcript has no messages."
        }
        Some(_) => "Nothing to show in this part. Try Earlier or Newer.",
    };
    let column = pen.regions.column;
    let label = pen.paragraph(text, BODY, column.width());
    pen.place(&label, column, 0.5, pen.palette().muted);
    pen.control("empty", text, column, ControlKind::Status);
}

pub(super) fn error(
    mut pen: Pen,
    library: Res<Library>,
    navigation: Res<Navigation>,
    transcript: Res<Transcript>,
) {
    const RETRY_WIDTH: f32 = 84.0;
    let Some(message) = error_message(&navigation, &library, &transcript) else { return };
    let palette = pen.palette();
    let width = (pen.regions.stage.width() - 16.0).min(560.0);
    let label = pen.paragraph(message, BODY, width - RETRY_WIDTH - 28.0);
    let card = above_bottom_bar(&pen, width, (pen.size(&label).height + 24.0).max(TARGET + 8.0));
    pen.floating("errorCard", card, palette.ember);

    let mut content = card.inflate(-4.0, 0.0);
    let retry = Button::worded("retry", "Retry", Action::Retry).prominent(true);
    pen.button(retry, content.cut_right(RETRY_WIDTH).centred(RETRY_WIDTH, TARGET));
    content.cut_left(12.0);
    pen.place(&label, content, 0.0, palette.strong);
    pen.control("error", message.to_owned(), content, ControlKind::Status);
}

/// A finger has no Ctrl+C.
pub(super) fn copy_button(mut pen: Pen, hand: Res<Hand>, selected: Res<Selected>) {
    let has_text = selected.0.as_ref().is_some_and(|selection| !selection.is_empty());
    if has_text && hand.touch && !matches!(hand.gesture, Gesture::Selecting) {
        let rect = above_bottom_bar(&pen, 150.0, TARGET);
        let button = Button::new("copy", "Copy selection", Action::CopySelection);
        pen.button(button.text("Copy selection").prominent(true), rect);
    }
}

pub(super) fn toast(mut pen: Pen, toast: Res<Toast>) {
    let Some(notice) = &toast.0 else { return };
    let palette = pen.palette();
    let label = pen.paragraph(&notice.text, BODY, (pen.regions.stage.width() - 48.0).min(520.0));
    let size = pen.size(&label);
    let card = above_bottom_bar(&pen, size.width + 32.0, size.height + 16.0);
    pen.card(card, 10.0, palette.raised, palette.accent);
    pen.place(&label, card, 0.5, palette.strong);
    pen.control("toast", notice.text.clone(), card, ControlKind::Status);
}

fn above_bottom_bar(pen: &Pen, width: f32, height: f32) -> CssRect {
    let mut stage = pen.regions.stage;
    stage.cut_bottom(pen.regions.tray_height + 12.0);
    stage.cut_bottom(height).centred(width, height)
}
