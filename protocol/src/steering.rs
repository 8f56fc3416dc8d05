//! Workspaces: their agents, their queue of prompts, and the commands that steer them.

use serde::{Deserialize, Serialize};

use crate::{SessionId, is_default};

/// The body that creates a workspace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewWorkspace {
    /// Its title. If it is empty, the first prompt serves.
    #[serde(default)]
    pub title: String,
}

/// The answer to [`NewWorkspace`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Created {
    /// The workspace's id.
    pub id: SessionId,
}

/// All that there is to steer in a workspace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct WorkspaceStatus {
    /// The agents that this reader may prompt.
    pub agents: Vec<AgentStatus>,
    /// The prompts that wait, next first.
    pub queue: Vec<Prompt>,
    /// Whether the queue is held back.
    pub paused: bool,
    /// The agents' open questions, oldest first.
    pub asks: Vec<Ask>,
}

/// One agent of a workspace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AgentStatus {
    /// Its name, which is also a prompt's `target`.
    pub name: String,
    /// What it is doing.
    pub state: AgentState,
    /// Why it is down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub problem: Option<String>,
}

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum AgentState {
    /// It is being started or reached.
    Connecting,
    /// It can take a prompt.
    Idle,
    /// It is in a turn.
    Working,
    /// It cannot be reached, and will be tried again.
    #[serde(other)]
    Down,
}

/// A prompt for an agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Prompt {
    /// Chosen by the sender. A prompt with an id that was seen before is acknowledged and dropped.
    pub id: String,
    /// What to say.
    pub text: String,
    /// The agent's name; without it, the first agent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Option<String>,
}

/// A request for permission, or a question, that an agent waits on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ask {
    /// Names it in the answer.
    pub id: String,
    /// The agent's name.
    pub agent: String,
    /// The question, on one line.
    pub title: String,
    /// The command or file that it is about, as plain text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: String,
    /// The possible answers, including any way to decline.
    pub choices: Vec<Choice>,
}

/// One answer to an [`Ask`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Choice {
    /// Names it in the answer.
    pub id: String,
    /// What its button says.
    pub label: String,
}

/// The body of the `steer` route, which answers with the new [`WorkspaceStatus`] once it is durable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Steer {
    /// Start a turn, or queue the prompt if one is under way.
    Send(Prompt),
    /// End the turn. Any prompts that wait are paused.
    Stop,
    /// Hold the queue back.
    Pause,
    /// Let it go on.
    Resume,
    /// Change the text of a queued prompt.
    Edit {
        /// The prompt.
        id: String,
        /// Its new text.
        text: String,
    },
    /// Move a queued prompt to the front.
    Promote {
        /// The prompt.
        id: String,
    },
    /// Take a prompt out of the queue.
    Remove {
        /// The prompt.
        id: String,
    },
    /// Answer an [`Ask`].
    Answer {
        /// The ask.
        id: String,
        /// The [`Choice`].
        choice: String,
    },
}
