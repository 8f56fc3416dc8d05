//! What the viewer asks of the page that hosts it.

use std::{sync::Arc, time::Duration};

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::{PieceQuery, SessionId};
use ringside_typeset::ImageId;

use crate::input::Field;

/// Something that only the host can do.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Put text on the clipboard.
    Copy(Arc<str>),
    /// Put a long text on the clipboard, piece by piece, without the viewer holding it.
    CopyWhole(SessionId, PieceQuery),
    /// Open a link in a new tab.
    OpenLink(Arc<str>),
    /// Put the caret in a field, with its line selected.
    Focus(Field),
    /// Put the caret after the text of a field.
    FocusEnd(Field),
    /// Let the reader choose files, and import them.
    ChooseFiles,
    /// Let the reader make a file of a transcript.
    Share(SessionId),
    /// Take a prompt that the server has stored off the start of its transcript's draft.
    Sent(SessionId, String),
    /// Put this at the start of the draft, in place of any slash command there.
    StartDraft(String),
    /// Try again to be let in.
    SignIn,
    /// End this browser's access, and forget what it kept.
    SignOut,
    /// Free the texture of an image.
    DropImage(ImageId),
}

/// The effects that the host has yet to carry out.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Effects(pub Vec<Effect>);

/// When the next frame is needed even without input. A settled viewer needs none.
#[derive(Resource, Default)]
pub struct Wake(pub Option<Duration>);

impl Wake {
    /// Asks for a frame no later than `time`.
    pub fn at(&mut self, time: Duration) {
        self.0 = Some(self.0.map_or(time, |earliest| earliest.min(time)));
    }

    /// Asks for a frame at once.
    pub fn now(&mut self) {
        self.at(Duration::ZERO);
    }
}
