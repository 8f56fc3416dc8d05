//! The dialogs that ask before something is changed or removed.

use ringside_components::{
    action::Action, control::ControlKind, input::Field, screen::CssRect, steering::SteerAction,
    transcript::Transcript,
};

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    pen::{BODY, Pen, TITLE},
};

pub(super) fn rename(pen: &mut Pen, title: &str) {
    let save =
        Button::worded("confirm", "Save", (!title.trim().is_empty()).then_some(Action::Rename));
    let content = dialog(pen, "Rename transcript", TARGET, save);
    pen.field(Field::Title, "Title", title, content);
}

pub(super) fn edit_queued(pen: &mut Pen, text: &str) {
    let action = (!text.trim().is_empty()).then_some(Action::Steer(SteerAction::SaveEdit));
    let content = dialog(
        pen,
        "Edit the queued prompt",
        3.0 * TARGET,
        Button::worded("confirm", "Save", action),
    );
    pen.field(Field::Queued, "Queued prompt", text, content);
}

pub(super) fn remove(pen: &mut Pen, transcript: &Transcript, verb: &'static str, action: Action) {
    let title = transcript.summary.as_ref().map_or("", |summary| &summary.title);
    let warning = format!("All of “{title}” will be removed from Ringside's store for good.");
    let label = pen.paragraph(&warning, BODY, width(pen) - 2.0 * PADDING);
    let (heading, confirm) =
        (format!("{verb} this transcript?"), Button::worded("confirm", verb, action));
    let content = dialog(pen, &heading, pen.size(&label).height, confirm);
    pen.place(&label, content, 0.0, pen.palette().text);
    pen.control("warning", warning, content, ControlKind::Status);
}

pub(super) const PADDING: f32 = 20.0;

pub(super) fn width(pen: &Pen) -> f32 {
    (pen.screen.bounds().width() - 16.0).min(440.0)
}

/// Draws a dialog with a heading, Cancel and one other button. Gives the room for its content.
pub(super) fn dialog(
    pen: &mut Pen,
    heading: &str,
    content_height: f32,
    confirm: Button,
) -> CssRect {
    let palette = pen.palette();
    pen.backdrop(0.6);
    let mut above_keyboard = pen.screen.bounds();
    above_keyboard = above_keyboard.cut_top(above_keyboard.height() * 0.8);
    let card = above_keyboard.centred(width(pen), content_height + 2.0 * TARGET + 36.0);
    pen.floating("dialog", card, palette.border);

    let mut rest = card.inflate(-PADDING, -12.0);
    pen.text(heading, TITLE, rest.cut_top(TARGET), palette.strong);
    let mut buttons = rest.cut_bottom(TARGET).cut_right(180.0).translate([5.0, 0.0].into());
    pen.button(Button::worded("cancel", "Cancel", Action::Dismiss), buttons.cut_left(90.0));
    pen.button(confirm.prominent(true), buttons);
    rest.cut_top(content_height)
}
