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
        self.command().is_some()
            || self.summary.as_ref().is_some_and(|it| it.continues_with.is_some())
    }

    /// What to run to go on with it. One that is read from the archive has to be put back first.
    pub fn command(&self) -> Option<String> {
        let SessionSummary { id, archived, resume, .. } = self.summary.as_ref()?;
        // Another machine may have written the id.
        let is_one_word = id.as_str().bytes().all(|byte| byte.is_ascii_alphanumeric());
        (*archived && is_one_word).then(|| format!("ringside restore {id}")).or(resume.clone())
    }
}

/// How often the view was built from nothing: at the first load and at each switch.
#[derive(Resource, Default)]
pub struct Rebuilds(pub u64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archived_session_is_put_back_by_an_id_that_is_safe_in_a_shell() {
        let command = |id: &str| {
            let summary = SessionSummary { id: id.into(), archived: true, ..Default::default() };
            OpenTranscript { summary: Some(summary), ..Default::default() }.command()
        };
        assert_eq!(command("5f3e").as_deref(), Some("ringside restore 5f3e"));
        assert_eq!(command("5f; reboot"), None);
    }
}
