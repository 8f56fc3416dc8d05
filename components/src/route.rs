//! Which screen is shown, as the fragment of the page's address spells it.

use bevy::prelude::Resource;
use ringside_protocol::{ObjectId, RawRow, SessionId};
use ringside_typeset::Spot;
use serde::{Deserialize, Serialize};

/// A screen and a place in it. Addresses are saved and shared, so their spelling never changes.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// The open transcript, else the most recent one: at a line, or else at its end.
    Current(Option<TopLine>),
    /// One transcript: at a line, or else at its end.
    Transcript(SessionId, Option<TopLine>),
}

/// The line of a transcript that an address puts at the top of the screen.
#[derive(Clone, Debug, PartialEq)]
pub struct TopLine {
    /// Its object.
    pub object: ObjectId,
    /// Its raw row.
    pub row: RawRow,
    /// Its place in the row's text.
    pub spot: Spot,
    /// CSS pixels from the viewport's top to the line's.
    pub y: f32,
}

/// Counts the jumps that the browser's Back button should undo.
#[derive(Resource, Default)]
pub struct Jumps(pub u32);

/// The parameters of a fragment, in the order in which they are written.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Fragment {
    session: Option<SessionId>,
    object: Option<ObjectId>,
    row: Option<RawRow>,
    section: Option<u32>,
    offset: Option<u32>,
    y: Option<f32>,
}

impl Route {
    /// Reads a fragment, with or without its `#`. One that makes no sense names nothing.
    pub fn from_fragment(fragment: &str) -> Self {
        let Fragment { session, object, row, section, offset, y } =
            serde_urlencoded::from_str(fragment.trim_start_matches('#')).unwrap_or_default();
        let line = object.map(|object| TopLine {
            object,
            row: row.unwrap_or_default(),
            spot: Spot { section: section.unwrap_or(0), offset: offset.unwrap_or(0) },
            y: y.unwrap_or(0.0),
        });
        match session {
            Some(session) => Self::Transcript(session, line),
            None => Self::Current(line),
        }
    }

    /// The fragment that leads here, without its `#`.
    pub fn to_fragment(&self) -> String {
        let line = self.line();
        let fragment = Fragment {
            session: self.session().cloned(),
            object: line.map(|line| line.object.clone()),
            row: line.map(|line| line.row),
            section: line.map(|line| line.spot.section),
            offset: line.map(|line| line.spot.offset),
            y: line.map(|line| line.y),
        };
        // Strings and numbers always have a spelling.
        serde_urlencoded::to_string(fragment).unwrap_or_default()
    }

    /// The transcript that it names.
    pub fn session(&self) -> Option<&SessionId> {
        match self {
            Self::Current(_) => None,
            Self::Transcript(session, _) => Some(session),
        }
    }

    /// The line that it names.
    pub fn line(&self) -> Option<&TopLine> {
        let (Self::Current(line) | Self::Transcript(_, line)) = self;
        line.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_addresses_keep_their_spelling() {
        for saved in ["", "session=a%2Fb", "session=a&object=3&row=7&section=1&offset=20&y=-4.5"] {
            assert_eq!(Route::from_fragment(&format!("#{saved}")).to_fragment(), saved);
        }
    }

    #[test]
    fn nonsense_names_nothing() {
        assert_eq!(Route::from_fragment("#session=a&row=many"), Route::Current(None));
    }
}
