//! Which transcript is open.

use bevy::prelude::Resource;
use ringside_protocol::{SessionId, SessionSummary};

use crate::fetch::Pending;

/// The open transcript.
#[derive(Resource, Default)]
pub struct OpenTranscript {
    /// Which one, once the address or the list has said.
    pub id: Option<SessionId>,
    /// Its title and particulars.
    pub summary: Option<SessionSummary>,
    /// The request for them.
    pub awaited: Option<Pending<SessionSummary>>,
    /// Whether they may have changed since that request was sent.
    pub is_stale: bool,
}

impl OpenTranscript {
    /// The workspace that takes its prompts, if it is known to have one.
    pub fn steered_through(&self) -> Option<&SessionId> {
        self.summary.as_ref()?.steered_through()
    }

    /// Whether it is a log that its agent could go on with, here or in a terminal.
    pub fn can_be_continued(&self) -> bool {
        self.summary.as_ref().is_some_and(|it| it.resume.is_some() || it.continues_with.is_some())
    }
}

/// How often the view was built from nothing: at the first load and at each switch.
#[derive(Resource, Default)]
pub struct Rebuilds(pub u64);
