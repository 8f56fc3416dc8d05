//! Workspaces: their agents, their queue of prompts, and the commands that steer them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{BodyKind, SessionId, is_default};

/// The body that creates a workspace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewWorkspace {
    /// Its title. If it is empty, the first prompt serves.
    #[serde(default)]
    pub title: String,
    /// The folder that its agents work in: one of the [`Folders`]. Without it, the first of those.
    #[serde(default, skip_serializing_if = "is_default")]
    pub folder: Option<String>,
}

/// Where a new workspace can work.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Folders {
    /// The attached agents' own, and then those of known projects, the latest first.
    pub folders: Vec<String>,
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
#[serde(default, rename_all = "camelCase")]
pub struct WorkspaceStatus {
    /// The agents that this reader may prompt.
    pub agents: Vec<AgentStatus>,
    /// The prompts that wait, next first.
    pub queue: Vec<Prompt>,
    /// Whether the queue is held back.
    pub paused: bool,
    /// The agents' open questions, oldest first.
    pub asks: Vec<Ask>,
    /// How many further questions wait behind those.
    #[serde(skip_serializing_if = "is_default")]
    pub more_asks: usize,
    /// Why a queued prompt would not go even if it were next, by the prompt's id.
    #[serde(skip_serializing_if = "is_default")]
    pub obstacles: BTreeMap<String, String>,
    /// The prompt that was removed last, for as long as it can be restored.
    #[serde(skip_serializing_if = "is_default")]
    pub removed: Option<Prompt>,
    /// Whether the commands `hold` and `release` are understood.
    #[serde(skip_serializing_if = "is_default")]
    pub can_hold: bool,
    /// Why the workspace cannot be steered from here, or is not being saved.
    #[serde(skip_serializing_if = "is_default")]
    pub problem: Option<String>,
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
    /// The folder that it works in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub folder: Option<String>,
    /// The mode that its next turn runs in, such as `plan`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mode: Option<String>,
    /// What can be changed about it, such as its `mode` and its `model`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: Vec<AgentSetting>,
    /// What it takes besides text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub abilities: Abilities,
}

/// Something about an agent that has one of several values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AgentSetting {
    /// Names it in the command `set`.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// The id of the value that it has; empty if the agent has not said.
    pub current: String,
    /// The values that it can have.
    pub values: Vec<Offer>,
}

impl AgentSetting {
    /// The id of the one that picks the mode.
    pub const MODE: &str = "mode";
    /// The id of the one that picks the model.
    pub const MODEL: &str = "model";

    /// What people call the value that it has.
    pub fn current_name(&self) -> &str {
        self.values.iter().find(|it| it.id == self.current).map_or(&self.current, |it| &it.name)
    }
}

/// A setting's value, or a command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Offer {
    /// What the agent calls it.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// What it is for, on one line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: String,
}

/// What an agent takes besides text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Abilities {
    /// The commands that a prompt can start with, after a slash.
    #[serde(skip_serializing_if = "is_default")]
    pub commands: Vec<Offer>,
    /// Whether a prompt may have images.
    #[serde(skip_serializing_if = "is_default")]
    pub images: bool,
    /// Whether it can be talked to.
    #[serde(skip_serializing_if = "is_default")]
    pub voice: bool,
}

impl AgentStatus {
    /// An agent of which nothing more is known.
    pub fn new(name: &str, state: AgentState) -> Self {
        let (problem, folder, mode, settings, abilities) = Default::default();
        Self { name: name.into(), state, problem, folder, mode, settings, abilities }
    }

    /// One of its settings.
    pub fn setting(&self, id: &str) -> Option<&AgentSetting> {
        self.settings.iter().find(|setting| setting.id == id)
    }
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Prompt {
    /// Chosen by the sender. A prompt with an id that was seen before is acknowledged and dropped.
    pub id: String,
    /// What to say.
    pub text: String,
    /// The agent's name; without it, the first agent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Option<String>,
    /// Images, as `data:` addresses in base64. A status leaves them out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub images: Vec<String>,
}

/// A request for permission, or a question, that an agent waits on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Ask {
    /// Names it in the answer.
    pub id: String,
    /// The agent's name.
    pub agent: String,
    /// The question, on one line.
    pub title: String,
    /// All that it is about, as plain text: a whole command, or a file's path and its diff.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: String,
    /// `diff` if the detail holds one. Any other kind is shown as it stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: BodyKind,
    /// The possible answers, including any way to decline.
    pub choices: Vec<Choice>,
    /// Whether the command `reply` can answer it in the user's own words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub takes_text: bool,
}

/// One answer to an [`Ask`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Choice {
    /// Names it in the answer.
    pub id: String,
    /// What its button says.
    pub label: String,
    /// What it allows beyond this one request, in a sentence.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grants: Option<String>,
    /// Whether it allows nothing, and so may be chosen before all of the request has been read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub declines: bool,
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
    /// Let it go on. If it is not paused, this ends every hold on its next prompt.
    Resume,
    /// Keep a queued prompt from being sent while it is edited. Those behind it wait too.
    Hold {
        /// The prompt.
        id: String,
    },
    /// End one hold.
    Release {
        /// The prompt.
        id: String,
    },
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
    /// Put a prompt that was removed within the last minute back in its place.
    Restore {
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
    /// Answer an [`Ask`] that takes text.
    Reply {
        /// The ask.
        id: String,
        /// The answer.
        text: String,
    },
    /// Change one of an agent's settings.
    Set {
        /// The agent's name; without it, the first agent.
        #[serde(default, skip_serializing_if = "is_default")]
        target: Option<String>,
        /// The [`AgentSetting`].
        setting: String,
        /// One of its values.
        value: String,
    },
}

impl Steer {
    /// The id of the queued prompt or of the ask that the command is about.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Send(_) | Self::Stop | Self::Pause | Self::Resume | Self::Set { .. } => None,
            Self::Hold { id }
            | Self::Release { id }
            | Self::Edit { id, .. }
            | Self::Promote { id }
            | Self::Remove { id }
            | Self::Restore { id }
            | Self::Answer { id, .. }
            | Self::Reply { id, .. } => Some(id),
        }
    }
}
