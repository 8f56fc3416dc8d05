//! What happened in a transcript, a line for each thing.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RawRow, SessionId, Spend, is_default};

/// The parameters of the `outline` route. With neither, it starts at the transcript's start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OutlineQuery {
    /// Where the previous answer stopped.
    pub cursor: Option<String>,
    /// Asks for the items of this object, and for a few screens of them on either side.
    pub around: Option<ObjectId>,
}

/// The items of some objects that follow one another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    /// In reading order.
    pub items: Vec<OutlineItem>,
    /// Those objects, in the same order.
    pub objects: Vec<ObjectId>,
    /// Whether another object lies before them.
    pub has_earlier: bool,
    /// Where to go on; absent at the end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cursor: Option<String>,
}

/// One thing that happened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct OutlineItem {
    /// What kind of thing.
    pub kind: OutlineKind,
    /// The object that holds it.
    pub object_id: ObjectId,
    /// Its raw row, which for anything that a tool did is that of the call.
    pub row: RawRow,
    /// The start of what was said or done, on one line.
    pub text: String,
    /// The question of an answer, the verdict on a plan, the cause of a failure or the hash of a commit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: String,
    /// When, in milliseconds since the Unix epoch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<i64>,
    /// Whether a rewind took it back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub undone: bool,
    /// The transcript of a subagent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub session_id: Option<SessionId>,
    /// How long the agent worked on a prompt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub duration_ms: Option<i64>,
    /// What a prompt's turn or a subagent used. It is absent if that is nothing, or not counted yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spend: Option<Spend>,
}

/// The kinds of [`OutlineItem`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum OutlineKind {
    /// The user started a turn.
    #[default]
    Prompt,
    /// The user answered a question, or said why they refused a call.
    Answer,
    /// The user did not allow a call.
    Refusal,
    /// The turn was stopped before its end.
    Interruption,
    /// The agent proposed a plan.
    Plan,
    /// A call failed, or a request to the model did.
    Failure,
    /// The agent started another.
    Subagent,
    /// The agent made a git commit.
    Commit,
    /// The conversation was summarised, to make room in the model's context.
    Compaction,
}
