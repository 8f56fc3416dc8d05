//! A workspace's agents: connecting them, taking their reports, and giving them prompts.

mod answers;
mod voice;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ringside_agents::{Agent, AgentConfig, Assignment, Envelope, Report, TurnEnd};
use ringside_model::{
    error::{Result, bad_request, not_found},
    transcript::now,
};
use ringside_protocol::{
    AgentState, AgentStatus, Ask, Prompt, Steer, WorkspaceStatus, limits::QUEUED_PROMPTS,
};
use tokio::sync::mpsc::Receiver;

use super::{Capture, queue::Queue, stop::Stop};

/// Questions that a status spells out. It counts the rest.
const LISTED_ASKS: usize = 16;
const TIME_TO_UNDO: Duration = Duration::from_secs(60);

/// Tells one connection to an agent from those before it.
pub type ConnectionId = u64;

struct Member {
    config: AgentConfig,
    /// An agent is not reached until it is needed.
    agent: Option<(ConnectionId, Agent)>,
    status: AgentStatus,
    /// Whether it has a prompt of ours that it has not finished with.
    has_prompt: bool,
    /// The voice agent that this prompt came from, which is told of its end.
    tells: Option<String>,
}

impl Member {
    fn new(config: AgentConfig) -> Self {
        let mut status = AgentStatus::new(config.name(), AgentState::Idle);
        (status.folder, status.abilities.voice) = (config.program_folder(), config.is_voice());
        Self { config, agent: None, status, has_prompt: false, tells: None }
    }

    fn agent(&self) -> Option<&Agent> {
        self.agent.as_ref().map(|(_, agent)| agent)
    }

    fn is_in_turn(&self) -> bool {
        self.has_prompt || self.status.state == AgentState::Working
    }

    fn is_ready(&self) -> bool {
        self.agent.is_some() && !self.has_prompt && self.status.state == AgentState::Idle
    }
}

struct Removed {
    position: usize,
    prompt: Prompt,
    at: Instant,
}

pub struct AgentGroup {
    members: Vec<Member>,
    asks: Vec<Ask>,
    /// The latest last.
    removed: Vec<Removed>,
    connections: ConnectionId,
    stop: Arc<Stop>,
    /// The folder that the user chose for the agents.
    pub chosen_folder: Option<String>,
    /// When an agent was last given a prompt.
    pub prompted_at: Option<i64>,
    /// When the last turn ended, and how.
    pub ended: Option<(i64, TurnEnd)>,
}

impl AgentGroup {
    pub fn new(configs: &[AgentConfig], stop: Arc<Stop>) -> Self {
        let members = configs.iter().cloned().map(Member::new).collect();
        let (asks, removed, connections, chosen_folder, prompted_at, ended) = Default::default();
        Self { members, asks, removed, connections, stop, chosen_folder, prompted_at, ended }
    }

    pub fn retain(&mut self, may_stay: impl Fn(&AgentConfig) -> bool) {
        self.members.retain(|member| may_stay(&member.config));
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| member.config.name())
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn is_in_turn(&self) -> bool {
        self.members.iter().any(Member::is_in_turn)
    }

    pub fn is_connected(&self) -> bool {
        self.members.iter().any(|member| member.agent.is_some())
    }

    pub fn has_work(&self, queue: &Queue) -> bool {
        self.is_in_turn() || self.names().any(|name| queue.has_work_for(name))
    }

    pub fn status(&self, queue: &Queue) -> WorkspaceStatus {
        let status = |member: &Member| {
            let mut status = member.status.clone();
            if status.state == AgentState::Idle && member.has_prompt {
                status.state = AgentState::Working;
            }
            if self.chosen_folder.is_some() && !member.config.is_voice() {
                status.folder.clone_from(&self.chosen_folder);
            }
            status
        };
        let shown = |Prompt { id, text, target, .. }: &Prompt| Prompt {
            id: id.clone(),
            text: text.clone(),
            target: target.clone(),
            images: Vec::new(),
        };
        let obstacle = |prompt: &Prompt| Some((prompt.id.clone(), self.obstacle(prompt, queue)?));
        WorkspaceStatus {
            agents: self.members.iter().map(status).collect(),
            queue: queue.waiting.iter().map(shown).collect(),
            paused: queue.is_halted(),
            asks: self.asks.iter().take(LISTED_ASKS).cloned().collect(),
            more_asks: self.asks.len().saturating_sub(LISTED_ASKS),
            obstacles: queue.waiting.iter().filter_map(obstacle).collect(),
            removed: self.restorable().next_back().map(|removed| shown(&removed.prompt)),
            can_hold: true,
            problem: None,
        }
    }

    fn obstacle(&self, prompt: &Prompt, queue: &Queue) -> Option<String> {
        let target = prompt.target.as_deref();
        if self.member(target).is_err() {
            Some(format!("Waits: {} is not attached", target.unwrap_or("its agent")))
        } else {
            queue.is_held(&prompt.id).then(|| "Waits: it was opened for editing".into())
        }
    }

    fn restorable(&self) -> impl DoubleEndedIterator<Item = &Removed> {
        self.removed.iter().filter(|removed| removed.at.elapsed() < TIME_TO_UNDO)
    }

    /// Takes the queue over from a server that has ended, and says which turns that cut off.
    pub fn recover(&self, capture: &mut Capture) {
        if !capture.queue.is_running() {
            return;
        }
        for agent in capture.queue.recover() {
            let goes_on = capture.queue.resume_points.get(&agent).is_some_and(|it| it.is_busy);
            let notice = match goes_on {
                // Its history will tell what became of the turn.
                true if self.member(Some(&agent)).is_ok() => continue,
                true => format!(
                    "Ringside stopped in this turn. The rest shows once {agent} is attached."
                ),
                false => "This turn was cut off, because Ringside stopped.".into(),
            };
            capture.record(Envelope::notice(&agent, &notice));
        }
        capture.hurry_backup();
    }

    /// Connects the agents that have a prompt waiting or are `wanted`, and returns their reports.
    pub fn connect(
        &mut self,
        capture: &Capture,
        wanted: impl Fn(&str) -> bool,
    ) -> Vec<(ConnectionId, Receiver<Report>)> {
        let (queue, has_coder, mut connected) =
            (&capture.queue, self.coder().is_some(), Vec::new());
        for member in &mut self.members {
            let name = &member.status.name;
            if member.agent.is_none() && (queue.has_work_for(name) || wanted(name)) {
                let (agent, reports) = member.config.start(Assignment {
                    resume_point: queue.resume_points.get(name).cloned(),
                    folder: self.chosen_folder.clone(),
                    said: if member.config.is_voice() {
                        capture.said_with(name)
                    } else {
                        Vec::new()
                    },
                    has_coder,
                });
                self.connections += 1;
                member.agent = Some((self.connections, agent));
                member.status.state = AgentState::Connecting;
                connected.push((self.connections, reports));
            }
        }
        if !connected.is_empty() {
            self.stop.reach(
                self.members.iter().filter_map(Member::agent).map(Agent::canceller).collect(),
            );
        }
        connected
    }

    /// Disconnects every agent. Whatever they still report is dropped.
    pub fn dismiss(&mut self) -> Vec<Agent> {
        self.asks.clear();
        let vacate = |member: &mut Member| {
            std::mem::replace(member, Member::new(member.config.clone())).agent
        };
        self.members.iter_mut().filter_map(vacate).map(|(_, agent)| agent).collect()
    }

    pub fn hear(&mut self, connection: ConnectionId, report: Report, capture: &mut Capture) {
        let is_its =
            |member: &&mut Member| member.agent.as_ref().is_some_and(|it| it.0 == connection);
        let Some(member) = self.members.iter_mut().find(is_its) else { return };
        let name = &member.status.name;
        match report {
            Report::Event(event) => {
                capture.record(event);
                // Until this is saved, a kill would put the prompt back in the queue.
                if capture.queue.confirm(name) {
                    capture.hurry_backup();
                }
            }
            Report::Status(status) => {
                let folder = status.folder.or(member.status.folder.take());
                member.status = AgentStatus { folder, ..status };
                member.status.abilities.voice = member.config.is_voice();
            }
            Report::ResumePoint(resume_point) => capture.resume_at(name, resume_point),
            Report::Asked(ask) => self.asks.push(ask),
            Report::AskClosed(id) => self.asks.retain(|ask| ask.id != id),
            Report::Undelivered(prompt) => {
                capture.queue.put_back(prompt);
                capture.ask_for_backup();
                member.has_prompt = false;
                // It says when it is idle again.
                if member.status.state == AgentState::Idle {
                    member.status.state = AgentState::Connecting;
                }
            }
            Report::TurnEnded(end) => {
                capture.queue.end_turn(name);
                if matches!(end, TurnEnd::Failed(_)) {
                    capture.queue.set_paused(true);
                }
                // Until this is saved, a kill would make the turn seem to have been cut off.
                capture.hurry_backup();
                member.has_prompt = false;
                let (coder, voice) = (name.clone(), member.tells.take());
                voice.inspect(|voice| self.tell_end(voice, &coder, &end, capture));
                self.ended = Some((now(), end));
            }
            Report::Called { id, errand } => {
                let voice = name.clone();
                self.run_errand(&voice, id, errand, capture);
            }
        }
    }

    pub fn steer(&mut self, command: Steer, capture: &mut Capture) -> Result<()> {
        let mut queue = capture.queue.clone();
        match command {
            Steer::Send(prompt) if queue.has_seen(&prompt.id) => {}
            Steer::Send(prompt) => {
                let member = self.member(prompt.target.as_deref())?;
                if !prompt.images.is_empty() && !member.status.abilities.images {
                    return Err(bad_request(format!("{} takes no images.", member.status.name)));
                }
                queue.send(
                    Prompt { target: Some(member.status.name.clone()), ..prompt },
                    member.is_in_turn(),
                )?;
            }
            // The agents have been told already.
            Steer::Stop => queue.pause_waiting(),
            Steer::Pause => queue.set_paused(true),
            Steer::Resume => queue.resume(),
            Steer::Hold { id } => queue.hold(&id)?,
            Steer::Release { id } => queue.release(&id),
            Steer::Edit { id, text } => queue.edit(&id, text)?,
            Steer::Promote { id } => queue.promote(&id)?,
            Steer::Remove { id } => return self.remove(&id, queue, capture),
            Steer::Restore { id } => return self.restore(&id, queue, capture),
            Steer::Answer { id, choice } => return self.answer(&id, &choice),
            Steer::Reply { id, text } => return self.reply(&id, &text),
            Steer::Set { target, setting, value } => {
                return self.set(target.as_deref(), &setting, &value);
            }
        }
        self.dispatch(queue, capture)
    }

    fn remove(&mut self, id: &str, mut queue: Queue, capture: &mut Capture) -> Result<()> {
        let removed = queue.remove(id);
        self.dispatch(queue, capture)?;
        let at = Instant::now();
        self.removed.extend(removed.map(|(position, prompt)| Removed { position, prompt, at }));
        self.removed.drain(..self.removed.len().saturating_sub(QUEUED_PROMPTS));
        Ok(())
    }

    fn restore(&mut self, id: &str, mut queue: Queue, capture: &mut Capture) -> Result<()> {
        let removed = self.restorable().find(|removed| removed.prompt.id == id);
        let removed = removed.ok_or_else(|| not_found("That prompt can no longer be restored."))?;
        queue.restore(removed.position, removed.prompt.clone())?;
        self.dispatch(queue, capture)?;
        self.removed.retain(|removed| removed.prompt.id != id);
        Ok(())
    }

    /// Gives the next prompts to the agents that are ready for them.
    pub fn advance(&mut self, capture: &mut Capture) -> Result<()> {
        let has_next =
            |member: &Member| member.is_ready() && capture.queue.has_work_for(&member.status.name);
        if self.members.iter().any(has_next) {
            self.dispatch(capture.queue.clone(), capture)
        } else {
            Ok(())
        }
    }

    /// The queue is saved before a prompt goes, so that a restart cannot send it again.
    fn dispatch(&mut self, mut queue: Queue, capture: &mut Capture) -> Result<()> {
        let ready = self.members.iter_mut().filter(|member| member.is_ready());
        let turns: Vec<_> =
            ready.filter_map(|member| Some((queue.take(&member.status.name)?, member))).collect();
        capture.save(Vec::new(), Some(queue))?;
        for (prompt, member) in turns {
            let begin =
                || member.agent().into_iter().for_each(|agent| agent.prompt(prompt.clone()));
            // Stop may have come while the queue was being saved.
            member.has_prompt = self.stop.unless_pending(begin);
            if member.has_prompt {
                (member.tells, self.prompted_at) = (voice::sender_of(&prompt), Some(now()));
            } else {
                capture.queue.put_back(prompt);
                capture.hurry_backup();
            }
        }
        Ok(())
    }

    fn member(&self, name: Option<&str>) -> Result<&Member> {
        let found =
            self.members.iter().find(|member| name.is_none_or(|name| member.status.name == name));
        found.ok_or_else(|| match self.members.is_empty() {
            true => bad_request(
                "No agent is attached. Start Ringside with --opencode, --realtime or --agent.",
            ),
            false => bad_request("No agent of that name is attached."),
        })
    }
}
