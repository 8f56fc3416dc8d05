//! Where a session stands: whether its agent works, waits for the user, or has finished.

use serde::{Deserialize, Serialize};

use crate::is_default;

/// Whose move it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    /// The agent is in a turn.
    Working,
    /// It waits for an answer.
    NeedsYou,
    /// Its last turn ended with an error.
    Failed,
    /// Its last turn is over.
    #[serde(other)]
    Done,
}

/// The last thing that is known to have happened in a session.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Progress {
    /// What kind of thing it is.
    pub step: Step,
    /// The start of the question, plan, command, reply or error, as one line of plain text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    /// When it happened, in milliseconds since the Unix epoch.
    pub since: i64,
}

/// The kinds of [`Progress`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// The model has the word.
    Thinking,
    /// A tool was called, and has not answered.
    Running,
    /// The agent has asked a question.
    Question,
    /// It has proposed a plan.
    Plan,
    /// It has asked for permission.
    Permission,
    /// The turn ended with an error.
    Error,
    /// The turn was interrupted, or left unfinished.
    Stopped,
    /// The turn ended with a reply.
    #[serde(other)]
    Reply,
}

impl Step {
    /// The state that it leaves a session in.
    pub fn state(self) -> SessionState {
        match self {
            Self::Thinking | Self::Running => SessionState::Working,
            Self::Question | Self::Plan | Self::Permission => SessionState::NeedsYou,
            Self::Error => SessionState::Failed,
            Self::Stopped | Self::Reply => SessionState::Done,
        }
    }

    /// Whether a turn is still open after it.
    pub fn is_in_turn(self) -> bool {
        matches!(self.state(), SessionState::Working | SessionState::NeedsYou)
    }
}

/// What a list does with the sessions that call for attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum AttentionListing {
    /// They come before its first page.
    First,
    /// It has no others.
    Only,
}

/// The body that marks a session as read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ReadMark {
    /// The `since` of the progress that the user has seen.
    pub until: i64,
}
