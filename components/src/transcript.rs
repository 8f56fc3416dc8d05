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
    /// Whether it is known to be a workspace.
    pub fn is_workspace(&self) -> bool {
        self.summary.as_ref().is_some_and(|summary| summary.workspace)
    }
}

/// How often the view was built from nothing: at the first load and at each switch.
#[derive(Resource, Default)]
pub struct Rebuilds(pub u64);
