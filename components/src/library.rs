//! The list of transcripts, and which of them is open.

use bevy::prelude::Resource;
use ringside_protocol::{SessionId, SessionSummary};
use serde::Deserialize;

use crate::fetch::Ticket;

/// The height of one entry of the list, in CSS pixels.
pub const ENTRY_HEIGHT: f32 = 58.0;
/// The height of the line under the list that names the user, in CSS pixels.
pub const USER_HEIGHT: f32 = 52.0;

/// The open transcript.
#[derive(Resource, Default)]
pub struct Transcript {
    /// Which one, once the address or the list has said.
    pub id: Option<SessionId>,
    /// Its title and particulars.
    pub summary: Option<SessionSummary>,
    /// The request for them.
    pub awaited: Option<Ticket>,
    /// How often the view was built from nothing: at the first load and at each switch.
    pub rebuilds: u64,
}

impl Transcript {
    /// Whether it is known to be a workspace.
    pub fn is_workspace(&self) -> bool {
        self.summary.as_ref().is_some_and(|summary| summary.workspace)
    }
}

/// The list, as far as the reader has scrolled it.
#[derive(Resource, Default)]
pub struct Library {
    /// Whose list it is.
    pub access: Access,
    /// The text of its filter.
    pub filter: String,
    /// Newest first.
    pub entries: Vec<SessionSummary>,
    /// What remains to be read.
    pub rest: Rest,
    /// The request under way.
    pub awaited: Option<Ticket>,
    /// How far it is scrolled, in CSS pixels.
    pub scroll: f32,
    /// How much of it the chrome shows, in CSS pixels.
    pub height: f32,
}

/// Whether the server lets this browser in, as the host has said.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Access {
    /// The host signs nobody in.
    #[default]
    Anonymous,
    /// As the user of this name, or with none as whoever started the server.
    SignedIn(Option<String>),
    /// Not at all. The message says what to do.
    Refused(String),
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

impl Library {
    /// How far the entries in hand reach below the visible part, in CSS pixels.
    pub fn overhang(&self) -> f32 {
        let covered = if let Access::SignedIn(_) = self.access { USER_HEIGHT } else { 0.0 };
        self.entries.len() as f32 * ENTRY_HEIGHT + covered - self.height - self.scroll
    }

    /// Why the server does not let this browser in, if it does not.
    pub fn refusal(&self) -> Option<&str> {
        if let Access::Refused(message) = &self.access { Some(message) } else { None }
    }
}
