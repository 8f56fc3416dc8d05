//! What a voice agent can have done by the coding agent beside it, and what it is told of that.

use ringside_agents::{Call, Errand, TurnEnd};
use ringside_model::{
    error::{Result, bad_request},
    text::one_line,
};
use ringside_protocol::{AgentState, Prompt, Role, Steer};
use ringside_store::new_secret;

use super::{AgentGroup, Member};
use crate::workspace::Capture;

/// Starts the id of a task. The name of the voice agent follows, and then a space.
const TASK: &str = "task of ";
/// A voice agent's context is small.
const REPLY_BYTES: usize = 2000;

/// The voice agent that a prompt is a task of.
pub(super) fn sender_of(prompt: &Prompt) -> Option<String> {
    Some(prompt.id.strip_prefix(TASK)?.rsplit_once(' ')?.0.into())
}

impl AgentGroup {
    pub(super) fn coder(&self) -> Option<&Member> {
        self.members.iter().find(|member| !member.config.is_voice())
    }

    pub fn voice_name(&self) -> Result<String> {
        let voice = self.members.iter().find(|member| member.config.is_voice());
        let absent = || bad_request("No voice agent is attached. Start Ringside with --realtime.");
        voice.map(|member| member.status.name.clone()).ok_or_else(absent)
    }

    pub fn talk(&self, voice: &str, call: Call) -> Result<()> {
        let agent = self.member(Some(voice))?.agent();
        agent
            .map(|agent| agent.talk(call))
            .ok_or_else(|| bad_request("The voice agent is not connected."))
    }

    pub(super) fn run_errand(
        &mut self,
        voice: &str,
        id: String,
        errand: Errand,
        capture: &mut Capture,
    ) {
        let output = self.errand(voice, errand, capture).unwrap_or_else(|error| error.message);
        if let Some(agent) = self.member(Some(voice)).ok().and_then(Member::agent) {
            agent.function_output(id, output);
        }
    }

    fn errand(&mut self, voice: &str, errand: Errand, capture: &mut Capture) -> Result<String> {
        let coder = self.coder().ok_or_else(|| bad_request("There is no coding agent."))?;
        let name = coder.status.name.clone();
        match errand {
            // Some commands change what an agent may do without asking.
            Errand::Task(text) if text.trim_start().starts_with('/') => {
                Err(bad_request("A task cannot be a slash command."))
            }
            Errand::Task(text) => {
                let id = format!("{TASK}{voice} {}", &new_secret()?[..12]);
                let target = Some(name.clone());
                self.steer(Steer::Send(Prompt { id, text, target, images: Vec::new() }), capture)?;
                Ok(format!("The task is queued for {name}."))
            }
            Errand::Status => {
                let state =
                    match (self.asks.iter().find(|ask| ask.agent == name), coder.status.state) {
                        (Some(ask), _) => {
                            format!("waits for the user to answer on the screen: {}", ask.title)
                        }
                        _ if coder.is_in_turn() => "is working".into(),
                        (_, AgentState::Down) => "is down".into(),
                        _ => "is idle".into(),
                    };
                let (queued, reply) = (capture.queue.waiting.len(), last_reply(&name, capture));
                let paused = if capture.queue.is_halted() { ", paused" } else { "" };
                Ok(format!("{name} {state}\n\nQueued prompts: {queued}{paused}.{reply}"))
            }
            Errand::Stop => {
                let outcome =
                    if coder.is_in_turn() { "was told to stop" } else { "was not working" };
                coder.agent().inspect(|agent| agent.cancel());
                self.steer(Steer::Stop, capture)?;
                Ok(format!("{name} {outcome}."))
            }
        }
    }

    pub(super) fn tell_end(&self, voice: &str, coder: &str, end: &TurnEnd, capture: &Capture) {
        let news = match end {
            TurnEnd::Done => {
                format!("{coder} has finished the task.{}", last_reply(coder, capture))
            }
            TurnEnd::Cancelled => format!("{coder} was stopped before it finished the task."),
            TurnEnd::Failed(cause) => {
                format!("{coder} failed at the task.\n\n> {}", one_line(cause, REPLY_BYTES))
            }
        };
        if let Some(agent) = self.member(Some(voice)).ok().and_then(Member::agent) {
            agent.tell(news);
        }
    }
}

/// A paragraph that quotes it, if the agent has replied to its last prompt.
fn last_reply(coder: &str, capture: &Capture) -> String {
    match capture.said_with(coder).pop() {
        Some((Role::Assistant, reply)) => {
            format!(" Its last reply:\n\n> {}", one_line(&reply, REPLY_BYTES))
        }
        _ => String::new(),
    }
}
