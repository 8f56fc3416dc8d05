//! Searching all of an owner's transcripts, and what they add up to.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RawRow, Role, SearchHit, SessionId, SessionSummary, is_default};

/// The parameters of a search of every transcript.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct HistoryQuery {
    /// What to look for, with any filters.
    pub q: String,
    /// Whether its text is a regular expression.
    #[serde(default)]
    pub regex: bool,
    /// Whether case matters.
    #[serde(default)]
    pub match_case: bool,
    /// Asks only for an outline: the first hit in each of so many rows of a transcript, and the
    /// transcripts whose title matches.
    pub per_session: Option<u32>,
    /// Where the previous answer stopped.
    pub cursor: Option<String>,
}

/// The hits in one stretch of the history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HistoryResults {
    /// The newest transcript first, and within each the newest hit.
    pub hits: Vec<HistoryHit>,
    /// The transcripts that matched, in the same order.
    pub sessions: Vec<SessionSummary>,
    /// Where to go on; absent at the end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cursor: Option<String>,
    /// The share of the transcripts that has been searched.
    pub progress: f64,
    /// A sentence for each thing that could not be searched.
    #[serde(default, skip_serializing_if = "is_default")]
    pub problems: Vec<String>,
}

/// One match, in any transcript.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct HistoryHit {
    /// The transcript that holds the match.
    pub session_id: SessionId,
    /// The object that holds it.
    pub object_id: ObjectId,
    /// The raw row that holds it.
    pub row: RawRow,
    /// Who speaks there.
    pub role: Role,
    /// When, in milliseconds since the Unix epoch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<i64>,
    /// Whether a rewind took the row back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub undone: bool,
    /// The match with a few words on either side.
    pub snippet: String,
    /// Where the match starts in the snippet, in bytes.
    pub mark_start: u32,
    /// Where it ends there.
    pub mark_end: u32,
    /// As in a `SearchHit`.
    pub offset: u64,
    /// As in a `SearchHit`.
    pub length: u32,
    /// As in a `SearchHit`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: Option<f64>,
}

impl HistoryHit {
    /// The snippet before the match, the match, and the rest.
    pub fn snippet_parts(&self) -> [&str; 3] {
        let (head, after) =
            self.snippet.split_at(self.snippet.floor_char_boundary(self.mark_end as usize));
        let (before, marked) = head.split_at(head.floor_char_boundary(self.mark_start as usize));
        [before, marked, after]
    }
}

impl From<HistoryHit> for SearchHit {
    fn from(
        HistoryHit { object_id, row, snippet, offset, length, position, .. }: HistoryHit,
    ) -> Self {
        Self { object_id, row, snippet, offset, length, position }
    }
}

/// The parameters of the `overview` route.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(deny_unknown_fields)]
pub struct OverviewQuery {
    /// Where the previous answer stopped.
    pub cursor: Option<String>,
}

/// What an owner's transcripts add up to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// One page of the projects, the one that was last worked on first.
    pub projects: Vec<Project>,
    /// Where the next page of them starts; absent at the end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cursor: Option<String>,
    /// The agents that wrote the transcripts, by name.
    pub agents: Vec<String>,
    /// The files that have not been looked into yet. Unless it is 0, no count is a total.
    pub uncounted: u64,
    /// Whether no transcript was found, apart from the demo's.
    pub is_empty: bool,
    /// Where logs are looked for, if the owner is whoever started the server.
    pub folders: Vec<String>,
    /// Sessions that are about to be deleted, until the owner has said whether to keep copies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expiring: Option<Expiring>,
}

/// The sessions that an agent will delete within a week, and that the archive does not have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Expiring {
    /// Such as `claude-code`.
    pub agent: String,
    /// For how long it keeps one.
    pub days: u64,
    /// How many there are.
    pub sessions: u64,
}

/// The body of `POST /api/archive`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ArchiveChoice {
    /// Whether a running server copies every session of its machine into the archive.
    pub keep_current: bool,
}

/// A folder that agents have worked in, with its git worktrees.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Project {
    /// Its whole path, or only its name where no more is known.
    pub folder: String,
    /// The number of its transcripts, without those of subagents.
    pub sessions: u64,
    /// The number of worktrees that some of them worked in.
    pub worktrees: u64,
    /// The time of the latest, in milliseconds since the Unix epoch.
    pub updated_at: i64,
}
