//! The composer, and the agents and queue behind it.

use bevy::prelude::Resource;
use ringside_protocol::{
    AgentState, AgentStatus, Ask, Offer, Prompt, SessionId, Steer, WorkspaceStatus,
};

use crate::{action::Action, fetch::Pending, scroll::ScrollKey};

/// The open workspace, as far as it can be steered.
#[derive(Resource, Default)]
pub struct Steering {
    /// What the server last said, once it has.
    pub status: Option<WorkspaceStatus>,
    /// What is in the composer.
    pub draft: Draft,
    /// The images that were pasted into it, as `data:` addresses.
    pub images: Vec<String>,
    /// How often the target picker has been clicked.
    pub picks: usize,
    /// How often the queue's list has been paged.
    pub queue_page: usize,
    /// How much of the first open question has been read.
    pub ask: AskView,
}

/// The commands that the server has yet to confirm. They outlast their transcript, since a prompt
/// that was stored must still leave its draft.
#[derive(Resource, Default)]
pub struct SentCommands(pub Vec<(Pending<WorkspaceStatus>, SessionId, Steer)>);

impl SentCommands {
    /// The commands alone, oldest first.
    pub fn commands(&self) -> impl Iterator<Item = &Steer> {
        self.0.iter().map(|(.., command)| command)
    }
}

/// What the reader has seen of a question.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AskView {
    /// The question's id.
    pub id: String,
    /// Whether its end has been on screen.
    pub is_read: bool,
    /// How often its choices have been paged.
    pub choice_page: usize,
}

impl AskView {
    /// The name under which its text scrolls.
    pub const SCROLL: ScrollKey = ScrollKey("askText");
}

/// A prompt being written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Draft {
    /// Changes with every edit and is saved with the text, so that sending the same draft again
    /// after a lost reply, even after a reload, prompts only once.
    pub id: String,
    /// The text.
    pub text: String,
}

/// What the composer and the queue can do.
#[derive(Clone, Debug, PartialEq)]
pub enum SteerAction {
    /// The composer's text changed.
    Write(Draft),
    /// Send it.
    Send,
    /// An image was pasted into it.
    Attach(String),
    /// Take its images out.
    DropImages,
    /// Start it with a slash command.
    StartWith(String),
    /// Address the next agent.
    CycleTarget,
    /// Show the next few queued prompts.
    PageQueue,
    /// Show the question's next few choices.
    PageChoices,
    /// Save the queued prompt that is being edited.
    SaveEdit,
    /// Send any other command.
    Command(Steer),
}

impl From<Steer> for Action {
    fn from(command: Steer) -> Self {
        Self::Steer(SteerAction::Command(command))
    }
}

impl Steering {
    /// The agents that can be prompted.
    pub fn agents(&self) -> &[AgentStatus] {
        self.status.as_ref().map_or(&[], |status| &status.agents)
    }

    /// The agent that Send addresses. At first it is one that cannot be talked to, if there is any.
    pub fn target(&self) -> Option<&AgentStatus> {
        let first = self.agents().iter().position(|agent| !agent.abilities.voice).unwrap_or(0);
        self.agents().get((first + self.picks) % self.agents().len().max(1))
    }

    /// Whether there is a turn to stop.
    pub fn is_working(&self) -> bool {
        self.agents().iter().any(|agent| agent.state == AgentState::Working)
    }

    /// Whether Send would send anything that is not already on its way.
    pub fn can_send(&self, sent: &SentCommands) -> bool {
        let starts_draft = |command: &Steer| {
            text_from_draft(command).is_some_and(|text| self.draft.text.starts_with(text))
        };
        self.target().is_some()
            && !self.draft.text.trim().is_empty()
            && !sent.commands().any(starts_draft)
    }

    /// The question that the draft would answer.
    pub fn question(&self) -> Option<&Ask> {
        let first = self.status.as_ref()?.asks.first();
        first.filter(|ask| ask.takes_text && self.target().is_some_and(|it| it.name == ask.agent))
    }

    /// The target's commands that the draft is the start of.
    pub fn completions(&self) -> impl Iterator<Item = &Offer> {
        let typed = self.draft.text.strip_prefix('/').filter(|_| self.question().is_none());
        let commands = self.target().into_iter().flat_map(|agent| &agent.abilities.commands);
        commands.filter(move |command| typed.is_some_and(|typed| command.id.starts_with(typed)))
    }

    /// The draft as an answer to the question, or else as a prompt for the target.
    pub fn command(&self) -> Steer {
        let Draft { id, text } = self.draft.clone();
        let target = self.target().map(|agent| agent.name.clone());
        match self.question() {
            Some(ask) => Steer::Reply { id: ask.id.clone(), text },
            None => Steer::Send(Prompt { id, text, target, images: self.images.clone() }),
        }
    }
}

/// The text that a command has taken from the draft, if it has.
pub fn text_from_draft(command: &Steer) -> Option<&String> {
    match command {
        Steer::Send(Prompt { text, .. }) | Steer::Reply { text, .. } => Some(text),
        _ => None,
    }
}
