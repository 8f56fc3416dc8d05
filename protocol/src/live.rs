//! What a transcript's stream says as the transcript grows or is replayed.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, Page, RawRow, ReplayProgress, WorkspaceStatus};

/// The parameters of the `stream` route.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(deny_unknown_fields)]
pub struct StreamQuery {
    /// A tail page's `streamCursor`, or an event's id. If the stream cannot go on from exactly
    /// there, it starts with a snapshot.
    pub cursor: Option<String>,
}

/// The data of one Server-Sent Event. Applying one twice is the same as applying it once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LiveEvent {
    /// The transcript's last page, from which the following events go on.
    Snapshot {
        /// The page.
        page: Page,
    },
    /// The present rows of one range. They replace the rows held for it, or follow the last one.
    Rows {
        /// The range and its rows.
        page: Page,
    },
    /// More text at the end of one row.
    Delta(Delta),
    /// All the rows that rewinds are known to have taken back. Pages read before may lack the mark.
    Undone {
        /// In no order. A stretch that crosses objects has an item for each.
        spans: Vec<RowSpan>,
    },
    /// The agents and the queue of a workspace.
    Status(WorkspaceStatus),
    /// How far a replay has come.
    Replay(ReplayProgress),
    /// The transcript's file was replaced or rewritten, so any row read before may be out of date.
    /// A snapshot follows.
    Replaced,
    /// The list of transcripts has changed.
    List,
    /// Nothing has happened, and the link is alive. Events from a newer server read as this one.
    #[serde(other)]
    Heartbeat,
}

/// Text appended to a row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Delta {
    /// The row's object.
    pub object_id: ObjectId,
    /// The row's first raw row. With the object, it is the row's id.
    pub raw_start: RawRow,
    /// The length in bytes of the row's text before this, which exposes repeats and gaps.
    pub offset: usize,
    /// What is appended.
    pub text: String,
}

/// Some raw rows of one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct RowSpan {
    /// The object.
    pub object_id: ObjectId,
    /// The first raw row.
    pub start: RawRow,
    /// One past the last raw row.
    pub end: RawRow,
}
