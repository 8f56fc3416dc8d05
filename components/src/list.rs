//! The list of transcripts.

use bevy::prelude::Resource;
use ringside_protocol::{SessionList, SessionSummary};

use crate::{
    fetch::Pending,
    scroll::{ScrollKey, Scrolls},
};

/// The height of one entry of the list, in CSS pixels.
pub const ENTRY_HEIGHT: f32 = 58.0;

/// The list, as far as the reader has scrolled it.
#[derive(Resource, Default)]
pub struct TranscriptList {
    /// The text of its filter.
    pub filter: String,
    /// Newest first.
    pub entries: Vec<SessionSummary>,
    /// What remains to be read.
    pub rest: Rest,
    /// The request under way.
    pub awaited: Option<Pending<SessionList>>,
}

/// The part of the list that has not been read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Rest {
    /// All of it. Any entries in hand stay on screen until the first page replaces them.
    #[default]
    All,
    /// What follows this cursor.
    After(String),
    /// Nothing.
    Nothing,
    /// Unknown, because a request failed with this message.
    Failed(String),
}

impl TranscriptList {
    /// The name of its place in [`Scrolls`].
    pub const SCROLL: ScrollKey = ScrollKey("entries");

    /// How far the entries in hand reach below the visible part, in CSS pixels.
    pub fn overhang(&self, scrolls: &Scrolls) -> f32 {
        let shown = scrolls.get(Self::SCROLL).map_or(0.0, |scroll| scroll.height);
        self.entries.len() as f32 * ENTRY_HEIGHT
            - shown
            - scrolls.distance(Self::SCROLL, ENTRY_HEIGHT)
    }
}
