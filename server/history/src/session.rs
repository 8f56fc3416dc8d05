//! What the history is told of transcripts, and how it asks for more.

use ringside_model::{
    deadline::Deadline,
    error::Result,
    transcript::{Object, Transcript},
};
use ringside_protocol::{SessionId, SessionSummary};
use serde::{Deserialize, Serialize};

/// Reaches one owner's transcripts.
pub trait Sessions: Sync {
    /// The time of a transcript's last record.
    fn date(&self, id: &SessionId) -> Option<i64>;

    /// What the list knows of a transcript, unless it has gone.
    fn describe(&self, id: &SessionId) -> Option<Description>;

    /// Opens a transcript.
    fn open(&self, id: &SessionId, deadline: Deadline) -> Result<Box<dyn Transcript>>;

    /// Whether its objects are as they were when its stream was at `cursor`, but for the last.
    fn has_only_grown(&self, id: &SessionId, cursor: &str) -> bool;

    /// The version of its rows just now, if that is exact.
    fn content_version(&self, id: &SessionId) -> Option<u64>;

    /// Each raw row of one of its objects that leads to a subagent, in order, with that subagent.
    fn calls(&self, id: &SessionId, object: &Object) -> Vec<(usize, SessionId)>;

    /// The subagents that are known to be its own without any call.
    fn subagents(&self, id: &SessionId) -> Vec<SessionId>;

    /// Whether an agent is in a turn in it.
    fn is_in_turn(&self, id: &SessionId) -> bool;

    /// Where it lies, so that a later run can ask [`Self::has_gone`].
    fn location(&self, id: &SessionId) -> String;

    /// Whether a transcript that lay there, and that is not on offer, no longer exists.
    fn has_gone(&self, location: &str) -> bool;
}

/// Who offers a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// It is read in place.
    Files,
    /// It is in the store.
    Store,
    /// It is part of the demo.
    Demo,
}

/// The list shows higher tiers first. Their numbers are in its cursors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Any other.
    Other = 0,
    /// What the server was started for.
    InFocus = 1,
    /// A workspace of the folder that the agents were started for.
    Steered = 2,
}

/// The state of a transcript, as far as that can be told without reading it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// Differs once its rows do.
    pub content: u64,
    /// Differs once something else that its description depends on does.
    pub context: u64,
}

/// A transcript that is on offer.
pub struct Candidate {
    /// Its id.
    pub id: SessionId,
    /// Its part of the list.
    pub tier: Tier,
    /// When it last changed. No record is likely to be later.
    pub changed_at: i64,
    /// Whether such a change is an agent's doing, and so makes it active for a while.
    pub is_live: bool,
    /// Its state.
    pub version: Version,
    /// Its description, if that costs nothing.
    pub description: Option<Box<Description>>,
}

/// What the list knows of a transcript.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// Without what its owner has noted, and what a digest counts.
    pub summary: SessionSummary,
    /// A filter matches this too.
    pub file_name: Box<str>,
    /// What its owner's marks are kept under.
    pub mark_key: SessionId,
    /// Whether it belongs in the list.
    pub is_listed: bool,
    /// Whether it has rows that no other transcript stands for.
    pub is_searched: bool,
    /// Whether its [`Version`] changes with every one of its rows. Only then is it indexed.
    pub has_exact_version: bool,
    /// Whether it may be another once other transcripts have come or gone.
    pub is_provisional: bool,
}

impl Description {
    /// That of a transcript which is listed, and needs no look at a file.
    pub fn listed(summary: SessionSummary) -> Self {
        let (mark_key, is_searched) = (summary.id.clone(), summary.problem.is_none());
        Self { summary, mark_key, is_listed: true, is_searched, ..Self::default() }
    }
}

/// What an owner has noted of a whole transcript.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    /// Replaces its own.
    pub title: Option<String>,
    /// Whether it is starred.
    pub is_starred: bool,
}
