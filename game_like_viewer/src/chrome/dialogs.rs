//! The dialogs that ask before something is changed or removed.

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    bookmarks::{BookmarkAction, BookmarkDraft},
    input::Field,
    steering::SteerAction,
    transcript::OpenTranscript,
    view::Overlay,
};
use ringside_protocol::SessionSummary;

use crate::widget::{
    BODY, Button, CODE, Node, RADIUS, SMALL, TARGET, TITLE, TextView, Ui, column, row, space,
    stack, text_field,
};

const SIGN_OUT_WARNING: &str = "Your drafts will be removed from this browser. To come back, you \
    will need an address with a token.";
const BUTTON_WIDTH: f32 = 90.0;

pub(super) fn draw(mut ui: Ui, overlay: Res<Overlay>, transcript: Res<OpenTranscript>) {
    let palette = ui.palette();
    let save = |text: &str, action| {
        Button::worded("confirm", "Save", (!text.trim().is_empty()).then_some(action))
    };
    let warning = |words: String| {
        TextView::paragraph(words.clone(), BODY, palette.text).node().status("warning", words)
    };
    let removal = || {
        let title = transcript.summary.as_ref().map_or("", |summary| &summary.title);
        warning(format!("All of “{title}” will be removed from Ringside's store for good."))
    };
    let (heading, content, confirm) = match &*overlay {
        Overlay::Rename(title) => (
            "Rename transcript",
            text_field(Field::Title, "Title", title, &overlay, &palette).height(TARGET),
            save(title, Action::Rename),
        ),
        Overlay::EditQueued(prompt) => (
            "Edit the queued prompt",
            text_field(Field::Queued, "Queued prompt", &prompt.text, &overlay, &palette)
                .height(3.0 * TARGET),
            save(&prompt.text, Action::Steer(SteerAction::SaveEdit)),
        ),
        Overlay::Bookmark(BookmarkDraft { excerpt, note, exists, .. }) => {
            let field = text_field(Field::Note, "A note, if you like", note, &overlay, &palette);
            let excerpt = TextView::line(excerpt, SMALL, palette.muted).node().height(26.0);
            let content = column().child(excerpt).child(field.height(2.0 * TARGET));
            let remove =
                Button::worded("remove", "Remove", Action::Bookmark(BookmarkAction::Remove));
            let save = Button::worded("confirm", "Save", Action::Bookmark(BookmarkAction::Save));
            let remove = exists.then(|| remove.inked(palette.ember_text));
            return show(&mut ui, "Bookmark this row", content, remove, save);
        }
        Overlay::Continue if let Some(summary) = &transcript.summary => {
            return go_on(&mut ui, summary, transcript.command());
        }
        Overlay::Delete => (
            "Delete this transcript?",
            removal(),
            Button::worded("confirm", "Delete", Action::Delete),
        ),
        Overlay::Clear => {
            ("Clear this transcript?", removal(), Button::worded("confirm", "Clear", Action::Clear))
        }
        Overlay::SignOut => (
            "Sign out of this browser?",
            warning(SIGN_OUT_WARNING.to_owned()),
            Button::worded("confirm", "Sign out", Action::SignOut),
        ),
        _ => return,
    };
    show(&mut ui, heading, content, None, confirm);
}

/// Offers the ways to go on with a log, and names the folder that they work in.
fn go_on(ui: &mut Ui, summary: &SessionSummary, command: Option<String>) {
    let SessionSummary { cwd, archived, continues_with, continuation, progress, .. } = summary;
    let palette = ui.palette();
    let is_busy = progress.as_ref().is_some_and(|it| it.step.is_in_turn());
    let words = match (continues_with, cwd) {
        _ if *archived => "This is the archive's copy. To go on with it, first put it back where its agent looks for it.".into(),
        _ if continuation.is_some() => "To go on in a terminal, run this command.".into(),
        _ if is_busy => "This session is in the middle of a turn. Finish or stop it where it runs, and then go on here or with this command.".into(),
        (Some(agent), Some(folder)) => format!("{agent} will go on with it here, and work in this folder:\n{folder}"),
        _ => "Run this command in a terminal. To go on in this page, start Ringside with its agent attached.".to_owned(),
    };
    let command = command.map(|command| {
        let code = TextView::paragraph(command.clone(), CODE, palette.text).node().pad(10.0, 8.0);
        let code = code.card(RADIUS, palette.ground, palette.border).readable("resume", command);
        stack().padding([10.0, 0.0, 0.0, 0.0]).child(code)
    });
    let words =
        TextView::paragraph(words.clone(), BODY, palette.text).node().status("warning", words);
    let copy = command
        .as_ref()
        .map(|_| Button::worded("copyResume", "Copy command", Action::CopyResumeCommand));
    let here = Button::worded("confirm", "Continue", (!is_busy).then_some(Action::Continue));
    let (other, confirm) = match copy {
        Some(copy) if continues_with.is_none() || continuation.is_some() => (None, copy),
        copy => (copy, here),
    };
    show(ui, "Continue this session", column().child(words).children(command), other, confirm);
}

/// Draws a dialog with a heading, its content, Cancel, a button that confirms and perhaps another.
fn show<'a>(
    ui: &mut Ui,
    heading: &'a str,
    content: Node<'a>,
    other: Option<Button>,
    confirm: Button,
) {
    let (palette, mut above_keyboard) = (ui.palette(), ui.bounds());
    above_keyboard.max.y *= 0.8;
    let confirm = confirm.prominent(true).node();
    let confirm_width = confirm.measure(ui, above_keyboard.width()).width.max(BUTTON_WIDTH);
    let buttons = row()
        .child(Button::worded("cancel", "Cancel", Action::Dismiss).wide(BUTTON_WIDTH))
        .child(confirm.width(confirm_width));
    let card = column()
        .width((above_keyboard.width() - 16.0).min(440.0))
        .fit_height()
        .pad(20.0, 12.0)
        .floating("dialog", palette.border)
        .child(TextView::line(heading, TITLE, palette.strong).node().height(TARGET))
        .child(Button::row().at_end().children(other).child(buttons.at_end()))
        .children([content, space(12.0)]);
    ui.backdrop(0.6);
    ui.show(card, above_keyboard);
}
