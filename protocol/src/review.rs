//! What a whole session adds up to.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RawRow, Spend, UsageGroup, is_default};

/// The sums of a session, with its subagents. It is read from its end, a stretch for each request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// The share that has been read. Unless it is 1, no number here is a total.
    pub progress: f64,
    /// The time of its first row, in milliseconds since the Unix epoch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub started_at: Option<i64>,
    /// The time of its last.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ended_at: Option<i64>,
    /// The files that it edited.
    pub files: u64,
    /// Lines added to them.
    pub added: u64,
    /// Lines removed from them.
    pub removed: u64,
    /// All that it used.
    pub spend: Spend,
    /// The same for each model, the costliest first.
    pub models: Vec<UsageGroup>,
    /// The model that gave most of its own responses.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// The size of the model's context, from response to response. A long session has one point for several.
    pub context: Vec<ContextPoint>,
    /// In order. Of those of one kind that lie very close together, only the first is here.
    pub marks: Vec<RailMark>,
    /// Whether it was imported by a release that did not keep edits and usage.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lacks_facts: bool,
}

impl Review {
    /// Whether all of the session has been read.
    pub fn is_complete(&self) -> bool {
        self.progress >= 1.0
    }
}

/// The size of the context at one place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ContextPoint {
    /// The tokens that the model was given.
    pub tokens: u64,
    /// The object of the response, or of the compaction.
    pub object_id: ObjectId,
    /// Its raw row.
    pub row: RawRow,
    /// When, in milliseconds since the Unix epoch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<i64>,
    /// Whether the conversation was compacted here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_compaction: bool,
}

/// A place that a reader may want to find again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct RailMark {
    /// What lies there.
    pub kind: MarkKind,
    /// From 0 at the transcript's start to 1 at its end.
    pub position: f64,
    /// When, in milliseconds since the Unix epoch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<i64>,
    /// The start of a prompt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
}

/// The kinds of [`RailMark`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum MarkKind {
    /// A prompt.
    #[default]
    Prompt,
    /// A failed call or request.
    Failure,
    /// A compaction.
    Compaction,
    /// A bookmark.
    Bookmark,
}
