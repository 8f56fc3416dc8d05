//! The list of transcripts.

use bevy::prelude::Resource;
use ringside_protocol::{SessionList, SessionSummary};

use crate::{access::Access, fetch::Pending};

/// The height of one entry of the list, in CSS pixels.
pub const ENTRY_HEIGHT: f32 = 58.0;
/// The height of the line under the list that names the user, in CSS pixels.
pub const USER_HEIGHT: f32 = 52.0;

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
    /// How far it is scrolled, in CSS pixels.
    pub scroll: f32,
    /// How much of it the chrome shows, in CSS pixels.
    pub height: f32,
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
    /// How far the entries in hand reach below the visible part, in CSS pixels.
    pub fn overhang(&self, access: &Access) -> f32 {
        let covered = if let Access::SignedIn(_) = access { USER_HEIGHT } else { 0.0 };
        self.entries.len() as f32 * ENTRY_HEIGHT + covered - self.height - self.scroll
    }
}
