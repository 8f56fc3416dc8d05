//! What records say besides their rows, as data.
//!
//! Some facts describe the session, and [`About`](crate::about::About) is their fold. The others say what happened in
//! it. Those are worked out only when [`read_with_facts`](crate::transcript::Transcript::read_with_facts)
//! is called, so that pages and searches do not pay for them.

use ringside_protocol::{RawRow, Role};
use serde::{Deserialize, Serialize};

use crate::{
    edits::FileEdit,
    entry::{Entry, Kind},
    rewinds::RecordId,
};

/// One thing that a record says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// The agent that wrote the record. Stored ids come from it, so its spelling never changes.
    Agent(&'static str),
    /// A title for the session.
    Title(TitleRank, String),
    /// A summary of the conversation that ends at a record, which may be another session's.
    Summary(RecordId, String),
    /// The record has this id.
    Record(RecordId),
    /// The record was written at this time, in milliseconds since the Unix epoch.
    Time(i64),
    /// The folder that the agent worked in.
    Folder(String),
    /// The name of that folder, where its path is not known.
    Project(String),
    /// The git branch that the agent was on. The last stands.
    Branch(String),
    /// The model that the agent was set to. The last stands.
    Model(String),
    /// What the agent calls the session. The first stands, since a fork may repeat its parent's.
    NativeId(String),
    /// The native id of the session that the record was written in. The last stands, since a
    /// resumed session starts with copies of another's records.
    WrittenIn(String),
    /// The native id of the session that this one was started or forked from.
    Parent(String),
    /// The log goes on from the first so many bytes of the log with this alias.
    Continues(String, u64),
    /// The session is a subagent's, and has a native id of its own.
    Delegated,
    /// The record is a subagent's. So is the session, if no earlier record has said whose it is.
    Subagent {
        /// The native id of the session that started it.
        parent: Option<String>,
        /// What that session calls it.
        name: String,
    },
    /// The user said this.
    Prompt(String),
    /// A tool call failed, or with no call a request to the model.
    Failure {
        /// The id of the call.
        call_id: Option<String>,
    },
    /// A file was changed. An edit that failed or was refused is no such fact.
    Edit(FileEdit),
    /// A response of the model used tokens.
    Usage(Usage),
}

/// Where a title comes from, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TitleRank {
    /// The first row from the system or the agent.
    FirstRow,
    /// The command that the agent first answered.
    FirstCommand,
    /// The first thing that the user said.
    FirstPrompt,
    /// The agent's summary.
    Summary,
    /// A title that the agent made up.
    Generated,
    /// A title that the user gave.
    Chosen,
}

/// The tokens of one response. The four counts do not overlap.
///
/// Agents repeat a response, within a session and in its forks, so whoever adds these up must tell
/// the copies by their ids or running totals. Imports keep it, so its members keep their names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    /// The id of the response, where the agent records it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_id: Option<String>,
    /// The id of its request, which tells responses apart where a gateway gives many the same id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    /// All of the session's tokens, and those of output, up to and with this response, where the agent counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running_total: Option<[u64; 2]>,
    /// When, in milliseconds since the Unix epoch.
    pub at: Option<i64>,
    /// The model.
    pub model: Option<String>,
    /// Input that was neither read from the cache nor written to it.
    pub input: u64,
    /// Output, with reasoning.
    pub output: u64,
    /// Input that was read from the cache.
    pub cache_read: u64,
    /// Input that was written to the cache.
    pub cache_write: u64,
    /// The part of that which is kept for an hour, and so costs more.
    pub cache_write_hour: u64,
    /// Whether it was served in the fast mode, which costs more too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_fast: bool,
    /// What it counts.
    pub kind: UsageKind,
}

/// What a [`Usage`] counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum UsageKind {
    /// One response in the session's own context.
    #[default]
    Own,
    /// One response in another context, such as a subagent's in its parent's log.
    Aside,
    /// Several responses, of which the sizes are not known.
    Sum,
}

impl UsageKind {
    /// This kind if `holds`, and else the usual one.
    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::Own }
    }
}

/// A fact and its place in an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocatedFact {
    /// Its raw row, else the first of its record, else the one that comes next.
    pub row: RawRow,
    /// What is said there.
    pub fact: Fact,
}

impl Fact {
    /// A title, unless `text` is blank.
    pub fn title(rank: TitleRank, text: &str) -> Option<Self> {
        (!text.trim().is_empty()).then(|| Self::Title(rank, text.into()))
    }

    /// What a row says, whichever agent it is from.
    pub fn of_row(entry: &Entry) -> Option<Self> {
        match &entry.kind {
            Kind::Message(Role::User) => Some(Self::Prompt(entry.text.clone())),
            Kind::Message(Role::Error) | Kind::Notice(Role::Error) => {
                Some(Self::Failure { call_id: None })
            }
            Kind::Outcome(result) if result.failed => {
                Some(Self::Failure { call_id: Some(result.call_id.clone()) })
            }
            _ => None,
        }
    }

    /// This fact, at a raw row.
    pub fn at(self, row: usize) -> LocatedFact {
        LocatedFact { row: RawRow(row as u32), fact: self }
    }
}

/// What these rows say. The first of them is raw row `first`.
pub fn facts_of_rows(entries: &[Entry], first: usize) -> impl Iterator<Item = LocatedFact> {
    entries.iter().zip(first..).filter_map(|(entry, row)| Some(Fact::of_row(entry)?.at(row)))
}
