//! What the viewer says over the rows: errors, emptiness and toasts.

use bevy::prelude::Res;
use ringside_components::{
    access::Access, action::Action, control::ControlKind, screen::CssRect, view::Toast,
};

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    pen::{BODY, Pen},
    situation::Situation,
};

/// Says why there are no rows on screen.
pub(super) fn empty_state(mut pen: Pen, situation: Res<Situation>) {
    let Some(text) = situation.emptiness else { return };
    let column = pen.regions.column;
    let label = pen.paragraph(text, BODY, column.width());
    pen.place(&label, column, 0.5, pen.palette().muted);
    pen.control("empty", text, column, ControlKind::Status);
}

const RETRY_WIDTH: f32 = 84.0;

/// Says what to do about a browser that is not let in, where the rows would be.
fn refusal(pen: &mut Pen, message: &str) {
    let column = pen.regions.column;
    let width = column.width().min(420.0);
    let label = pen.paragraph(message, BODY, width);
    let mut content = column.centred(width, pen.size(&label).height + 16.0 + TARGET);
    let retry = Button::worded("retry", "Retry", Action::Retry).prominent(true);
    pen.button(retry, content.cut_bottom(TARGET).centred(RETRY_WIDTH, TARGET));
    content.cut_bottom(16.0);
    pen.place(&label, content, 0.5, pen.palette().text);
    pen.control("error", message.to_owned(), content, ControlKind::Status);
}

pub(super) fn error(mut pen: Pen, access: Res<Access>, situation: Res<Situation>) {
    if let Some(message) = access.refusal() {
        return refusal(&mut pen, message);
    }
    let Some(message) = &situation.error else { return };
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
    pen.control("error", message.clone(), content, ControlKind::Status);
}

pub(super) fn copy_button(mut pen: Pen, situation: Res<Situation>) {
    if situation.offers_copy {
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
