//! The files that a session edited, and how.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RawRow, SessionId, TokenSpan, is_default};

/// The parameters of the `changes` route.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChangesQuery {
    /// Where the previous answer stopped.
    pub cursor: Option<String>,
}

/// One page of the edited files, by path. Until the whole session has been read, it is empty and has a cursor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    /// The files.
    pub files: Vec<ChangedFile>,
    /// Where to go on; absent at the end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cursor: Option<String>,
}

/// A file, and the sum of the edits to it that stand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ChangedFile {
    /// As the agent first spelled it.
    pub path: String,
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
    /// The number of edits.
    pub edits: u64,
    /// What became of it as a whole, where the log says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub change: Option<FileChange>,
}

/// What becomes of a file as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    /// It was not there before.
    Created,
    /// It had another path before.
    Renamed,
    /// It has another path now.
    Moved,
    /// It is there no more.
    Deleted,
}

/// The parameters of the `diff` route.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DiffQuery {
    /// The `path` of a `ChangedFile`.
    pub path: String,
    /// Whether to give one diff of all the edits together.
    #[serde(default, skip_serializing_if = "is_default")]
    pub net: bool,
    /// Where the previous answer stopped.
    pub cursor: Option<String>,
}

/// One page of the edits to a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct FileDiff {
    /// In the order of the edits.
    pub items: Vec<DiffItem>,
    /// Whether there are several edits, and the log holds enough to be sure of their net diff.
    pub has_net: bool,
    /// Where to go on; absent at the end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cursor: Option<String>,
}

/// One line of a [`FileDiff`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DiffItem {
    /// An edit starts, or the net diff does.
    Heading(DiffHeading),
    /// Lines that did not change are left out.
    Gap,
    /// A line of the file.
    Line(DiffLine),
}

/// What the lines up to the next heading are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct DiffHeading {
    /// Which edit they are, counting from 1. The net diff has no number.
    #[serde(default, skip_serializing_if = "is_default")]
    pub number: Option<u64>,
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
    /// When, in milliseconds since the Unix epoch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<i64>,
    /// The call that made the edit, which may be in a subagent's transcript.
    #[serde(default, skip_serializing_if = "is_default")]
    pub call: Option<RowLink>,
    /// The prompt that led to it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prompt: Option<RowLink>,
    /// The start of that prompt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prompt_text: String,
}

/// A raw row of any transcript.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct RowLink {
    /// The transcript.
    pub session_id: SessionId,
    /// The object.
    pub object_id: ObjectId,
    /// The raw row.
    pub row: RawRow,
}

/// A line of a file, as a diff shows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct DiffLine {
    /// What became of it.
    pub change: LineChange,
    /// Its number before the edit, where the log has that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub old: Option<u64>,
    /// Its number after the edit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub new: Option<u64>,
    /// Its text, with spaces for tabs, and cut short if it is very long.
    pub text: String,
    /// The start and the end, in bytes, of each run of words that differs from the line's other version.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<(u32, u32)>))]
    pub words: Vec<(u32, u32)>,
    /// Its syntax colours, as in `Highlights`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<(u32, u32, crate::TokenClass)>))]
    pub spans: Vec<TokenSpan>,
}

/// What an edit did to a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum LineChange {
    /// Nothing.
    #[default]
    Kept,
    /// It added the line.
    Added,
    /// It removed the line.
    Removed,
}
