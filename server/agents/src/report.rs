//! What an adapter tells its workspace.

use ringside_protocol::{AgentStatus, Ask, Prompt};
use serde::{Deserialize, Serialize};

use crate::Envelope;

/// One piece of news from an adapter.
///
/// Every prompt is answered by exactly one [`Undelivered`](Self::Undelivered) or
/// [`TurnEnded`](Self::TurnEnded). All rows arrive as events, prompts and failures included.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// Something to capture.
    Event(Envelope),
    /// The agent's state has changed.
    Status(AgentStatus),
    /// Where to resume after a restart. Save it together with the events that came before it.
    ResumePoint(ResumePoint),
    /// The agent waits for an answer.
    Asked(Ask),
    /// The ask with this id needs no answer any more.
    AskClosed(String),
    /// The agent did not get this prompt. Give it again when the agent is next reported idle.
    Undelivered(Prompt),
    /// The turn that a prompt began is over.
    TurnEnded(TurnEnd),
    /// A voice agent has called a function, and waits for [`Agent::function_output`](crate::Agent::function_output).
    Called {
        /// Names the call in its output.
        id: String,
        /// What it wants.
        errand: Errand,
    },
}

/// All that a voice agent can ask of the coding agent beside it. Answering an ask is not among it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Errand {
    /// Queue this prompt.
    Task(String),
    /// Say what it is doing, and what it said last.
    Status,
    /// Stop its turn.
    Stop,
}

/// How a turn ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TurnEnd {
    /// The agent finished.
    Done,
    /// It was stopped.
    Cancelled,
    /// It failed, for this reason.
    Failed(String),
}

/// A session of an agent, and how much of it has been captured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResumePoint {
    /// The agent's own id for the session.
    pub session: String,
    /// Messages created before this time are captured in their final form.
    #[serde(default)]
    pub(crate) settled: Option<i64>,
    /// The folder that the session works in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// Whether it was last seen in a turn that goes on while nobody is connected.
    #[serde(default)]
    pub is_busy: bool,
    /// Whether no other session will do, because this one's log is what the user reads.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_required: bool,
}

impl ResumePoint {
    /// The start of a session, none of which has been captured.
    pub fn of(session: &str) -> Self {
        Self {
            session: session.into(),
            settled: None,
            folder: None,
            is_busy: false,
            is_required: false,
        }
    }

    /// The end of a session that is read from its own log, at this time.
    pub fn continuing(session: &str, folder: &str, time: i64) -> Self {
        let (settled, folder) = (Some(time), Some(folder.into()));
        Self { settled, folder, is_required: true, ..Self::of(session) }
    }
}
