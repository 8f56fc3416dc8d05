//! What the viewer asks of the page that hosts it.

use std::{sync::Arc, time::Duration};

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::{ObjectId, PieceQuery, RawRow, SessionId};
use ringside_typeset::ImageId;
use serde::{Deserialize, Serialize};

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
    /// Put the caret in a field.
    Focus(Field),
    /// Take a prompt that the server has stored off the start of its transcript's draft.
    Sent(SessionId, String),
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

/// A transcript and a line in it, as the fragment of the page's address spells them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Address {
    /// The transcript; without it, the most recent.
    pub session: Option<SessionId>,
    /// The anchor's object; without it, the end of the transcript.
    pub object: Option<ObjectId>,
    /// The anchor's raw row.
    pub row: Option<RawRow>,
    /// The section of the anchor's spot.
    pub section: Option<u32>,
    /// The offset of the anchor's spot.
    pub offset: Option<u32>,
    /// CSS pixels from the viewport's top to the anchor's line.
    pub y: Option<f32>,
}
