//! The rows that a reader has marked.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RawRow, SessionId, SessionSummary, is_default};

/// The parameters of the `bookmarks` route.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BookmarksQuery {
    /// Keeps those of one transcript.
    pub session_id: Option<SessionId>,
    /// Keeps those whose note, excerpt or transcript's title has every word. It may hold filters.
    pub q: Option<String>,
    /// Where the previous answer stopped.
    pub cursor: Option<String>,
}

/// One page of bookmarks, the latest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BookmarkList {
    /// The bookmarks.
    pub bookmarks: Vec<Bookmark>,
    /// Their transcripts, each once.
    pub sessions: Vec<SessionSummary>,
    /// Where to go on; absent at the end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cursor: Option<String>,
}

/// A marked row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Bookmark {
    /// Its transcript.
    pub session_id: SessionId,
    /// Its object.
    pub object_id: ObjectId,
    /// Its raw row.
    pub row: RawRow,
    /// What the reader wrote, which may be nothing.
    pub note: String,
    /// The start of the row's text.
    pub excerpt: String,
    /// When it was last saved, in milliseconds since the Unix epoch.
    pub saved_at: i64,
}

/// Marks a row, or changes its note.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewBookmark {
    /// The row's object.
    pub object_id: ObjectId,
    /// Its raw row.
    pub row: RawRow,
    /// At most 2,000 characters.
    #[serde(default)]
    pub note: String,
}
