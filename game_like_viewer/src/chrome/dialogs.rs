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

use crate::widget::{
    BODY, Button, Node, SMALL, TARGET, TITLE, TextView, Ui, column, row, space, text_field,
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
    let buttons = row()
        .child(Button::worded("cancel", "Cancel", Action::Dismiss).wide(BUTTON_WIDTH))
        .child(confirm.prominent(true).wide(BUTTON_WIDTH));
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
