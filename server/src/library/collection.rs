//! What the library asks of each place that holds transcripts.

use std::{collections::HashSet, sync::Arc};

use ringside_model::{
    blob::FileStamp,
    deadline::Deadline,
    error::Result,
    transcript::{Object, Transcript},
};
use ringside_protocol::{AgentLink, SessionId, SessionSummary};
use ringside_store::{Owner, Stored};

use crate::workspace::Workspace;

/// Provides transcripts: the store, the demo, or all that the agents' providers have claimed.
pub trait Collection: Send + Sync {
    /// The transcript with this id, if it is here and is this owner's.
    fn find(
        &self,
        owner: &Owner,
        id: &SessionId,
        deadline: Deadline,
    ) -> Result<Option<SessionHandle>>;

    /// What it offers to the list, in no order.
    fn candidates(&self, request: &ListRequest) -> Result<Vec<Candidate>>;

    /// Whether it may hang or fail as a whole. It is then listed apart, so that the others still show.
    fn is_remote(&self) -> bool {
        false
    }
}

/// A transcript that is known to exist.
pub type SessionHandle = Arc<dyn KnownSession>;

/// What can be done with a transcript, whichever collection it is from.
pub trait KnownSession: Send + Sync {
    /// Opens it for one request.
    fn open(&self, deadline: Deadline) -> Result<Box<dyn Transcript>>;

    /// Opens it for work that no reader waits for.
    fn open_in_background(&self) -> Result<Box<dyn Transcript>> {
        self.open(Deadline::NEVER)
    }

    fn summary(&self, deadline: Deadline) -> Result<SessionSummary>;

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

pub struct ListRequest<'a> {
    pub owner: &'a Owner,
    pub focus: &'a Focus,
    /// Later pages go on from what the first has found.
    pub is_first_page: bool,
    /// What the collections before this one have offered.
    pub earlier: &'a [Candidate],
    pub deadline: Deadline,
}

/// An entry that the list may show. It is read only when its turn in the list may have come.
pub struct Candidate {
    pub id: SessionId,
    pub tier: Tier,
    pub updated_at: i64,
    /// Reads its true date, if `updated_at` is only the latest that this can be.
    pub read_date: Option<Box<dyn FnOnce() -> i64 + Send>>,
    pub detail: Detail,
}

/// The list shows higher tiers first. Their numbers are in its cursors.
#[derive(Clone, Copy)]
pub enum Tier {
    Other = 0,
    InFocus = 1,
    /// A workspace of the folder that the agents were started for.
    Steered = 2,
}

pub enum Detail {
    Known(Box<SessionSummary>),
    /// Called when its page is asked for. It gives nothing if the entry does not belong in the list.
    Unread(Box<dyn FnOnce() -> Option<Examined> + Send>),
}

/// What reading a candidate has shown.
pub struct Examined {
    pub summary: SessionSummary,
    /// A filter matches this too.
    pub file_name: String,
}

impl Tier {
    pub fn in_focus_if(is_in_focus: bool) -> Self {
        if is_in_focus { Self::InFocus } else { Self::Other }
    }
}

impl Candidate {
    pub fn known(summary: SessionSummary, tier: Tier) -> Self {
        let (id, updated_at) = (summary.id.clone(), summary.updated_at);
        Self { id, tier, updated_at, read_date: None, detail: Detail::Known(Box::new(summary)) }
    }

    /// Whether it is known to be something that can be opened.
    pub fn opens(&self) -> bool {
        matches!(&self.detail, Detail::Known(summary) if summary.problem.is_none())
    }
}

/// An entry that stands for something that cannot be opened.
pub fn problem_entry(id: SessionId, title: String, message: String) -> SessionSummary {
    SessionSummary { id, title, problem: Some(message), ..SessionSummary::default() }
}
