//! The calls inside a tool group.

use serde::{Deserialize, Serialize};

use crate::{ImageRef, RawRow, SessionId, is_default};

/// A call and its result, or whichever of the two lies in the group.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    /// The tool's name. It is empty for a result whose call is unknown.
    pub name: String,
    /// The main argument on one line: a command, a path, a pattern.
    pub argument: String,
    /// What the agent said that the call is for, unless the argument says it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub purpose: String,
    /// How the call ended.
    pub status: CallStatus,
    /// The exit code of a command that failed, where the source says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exit_code: Option<i64>,
    /// What it changes in a file, if it is an edit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lines: Option<LineCounts>,
    /// What the tool was given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Option<ToolBody>,
    /// What the tool answered.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: Option<ToolBody>,
    /// Images in the answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub images: Vec<ImageRef>,
    /// The transcript of the subagent that this call started.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subagent: Option<SessionId>,
    /// The agents of a call that started several, as a workflow does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agents: Vec<AgentLink>,
}

/// The size of an edit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LineCounts {
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
}

impl LineCounts {
    /// Counts the lines of a diff's hunks.
    pub fn of<S: AsRef<str>>(lines: impl IntoIterator<Item = S>) -> Self {
        let count = |line: S| Self {
            added: line.as_ref().starts_with('+').into(),
            removed: line.as_ref().starts_with('-').into(),
        };
        lines.into_iter().map(count).sum()
    }
}

impl std::iter::Sum for LineCounts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| Self {
            added: sum.added.saturating_add(it.added),
            removed: sum.removed.saturating_add(it.removed),
        })
    }
}

/// One of the agents that a call started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AgentLink {
    /// The agent's transcript.
    pub id: SessionId,
    /// What the agent is called, or what it was asked.
    pub title: String,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    /// It has a result.
    Done,
    /// Its result is an error.
    Failed,
    /// The user did not allow it, so it never ran.
    Refused,
    /// No result is in sight: it lies in another object, or never came.
    #[default]
    #[serde(other)]
    Unanswered,
}

/// The start of a call's input or output. Each is the text of one raw row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolBody {
    /// The raw row whose text this is.
    pub row: RawRow,
    /// How to show the text.
    pub kind: BodyKind,
    /// For code, a language name or file extension.
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: Option<String>,
    /// The first bytes of the text.
    pub preview: String,
    /// The length of the whole text.
    pub total_bytes: u64,
}

/// How to show a [`ToolBody`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum BodyKind {
    /// Source code or structured data.
    Code,
    /// Lines that start with `+`, `-`, a space or `@@`.
    Diff,
    /// Markdown, which is also how to-do lists travel.
    Markdown,
    /// Monospaced text that may hold ANSI escapes.
    #[default]
    #[serde(other)]
    Terminal,
}
