//! What the library asks of each place that holds transcripts.

use std::{collections::HashSet, sync::Arc};

use ringside_history::{Candidate, Description, Tier, Version};
use ringside_model::{
    blob::FileStamp,
    deadline::Deadline,
    error::Result,
    transcript::{Object, Transcript},
};
use ringside_protocol::{AgentLink, SessionId, SessionSummary};
use ringside_store::{Owner, Stored};

use crate::workspace::Workspace;

/// A place that finds transcripts: the store, the demo, or the files that providers have claimed.
pub trait Collection: Send + Sync {
    /// The transcript with this id, if it is here and is this owner's.
    fn find(
        &self,
        owner: &Owner,
        id: &SessionId,
        deadline: Deadline,
    ) -> Result<Option<SessionHandle>>;
}

/// A transcript that is known to exist.
pub type SessionHandle = Arc<dyn KnownSession>;

/// What can be done with a transcript, whichever collection it is from.
pub trait KnownSession: Send + Sync {
    /// Opens it for one request.
    fn open(&self, deadline: Deadline) -> Result<Box<dyn Transcript>>;

    /// Opens it without any effect, as on a workspace that is not running.
    fn peek(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        self.open(deadline)
    }

    /// The same transcript for work that no reader waits for, if that makes a difference.
    fn in_background(&self) -> Option<SessionHandle> {
        None
    }

    fn describe(&self, deadline: Deadline) -> Result<Description>;

    /// The version of its rows just now, as the history would be told it, if that is exact.
    fn content_version(&self, _deadline: Deadline) -> Result<Option<u64>> {
        Ok(None)
    }

    /// The transcript that this one calls `name`.
    fn relative(&self, _name: &str) -> Option<SessionId> {
        None
    }

    /// Prepares [`Self::relative`] for the names in an object, where many at once cost less.
    fn look_up_relatives(&self, _object: &Object) {}

    /// The subagent that it started with this prompt, at about this time.
    fn delegate(&self, _prompt: &str, _at: Option<i64>) -> Option<SessionId> {
        None
    }

    /// The agents of one run of a workflow.
    fn workflow(&self, _run: &str) -> Vec<AgentLink> {
        Vec::new()
    }

    /// Differs once the transcript has changed. It is cheap enough to be asked again and again.
    fn change_mark(&self) -> Result<ChangeMark> {
        Ok(ChangeMark::Revision(0))
    }

    /// Whether a reader who has come as far as `cursor` may hold rows that it no longer has.
    fn is_replaced_since(&self, _cursor: &str) -> Result<bool> {
        Ok(false)
    }

    /// Its place in a store, through which it can be changed.
    fn stored(&self) -> Option<&Stored> {
        None
    }

    /// The workspace that it is, if it is one.
    fn workspace(&self, _deadline: Deadline) -> Result<Option<Arc<Workspace>>> {
        Ok(None)
    }
}

/// The state of a transcript, as far as that can be told without reading it.
#[derive(PartialEq)]
pub enum ChangeMark {
    Files(Vec<FileStamp>),
    Revision(u64),
}

/// What the server was started for. That comes first in the list, so it is what opens.
pub enum Focus {
    /// Paths, some of which were imported as these transcripts.
    Paths(HashSet<SessionId>),
    Demo,
    /// Whatever there is, and the demo if that is nothing.
    Everything {
        has_logs: bool,
    },
}

impl Focus {
    /// The tier of a transcript that is in the store, or with no id of one that is read in place.
    pub fn tier(&self, stored: Option<&SessionId>) -> Tier {
        match self {
            Self::Paths(imported) if stored.is_none_or(|id| imported.contains(id)) => Tier::InFocus,
            _ => Tier::Other,
        }
    }
}

/// An entry that stands for something that cannot be opened.
pub fn problem_entry(id: SessionId, title: String, message: String) -> SessionSummary {
    SessionSummary { id, title, problem: Some(message), ..SessionSummary::default() }
}

/// A candidate that costs no read to describe.
pub fn described(description: Description, tier: Tier, content: u64) -> Candidate {
    let SessionSummary { id, updated_at: changed_at, active: is_live, .. } =
        description.summary.clone();
    let version = Version { content, context: 0 };
    Candidate { id, tier, changed_at, is_live, version, description: Some(Box::new(description)) }
}
