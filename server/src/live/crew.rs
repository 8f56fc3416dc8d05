//! A workspace's agents: connecting them, taking their reports, and giving them prompts.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ringside_agents::{Agent, Envelope, Report, Source, TurnEnd};
use ringside_protocol::{
    AgentState, AgentStatus, Ask, Prompt, Steer, WorkspaceStatus, limits::QUEUED_PROMPTS,
};
use tokio::sync::mpsc::Receiver;

use super::{Capture, queue::Queue, stop::Stop};
use crate::error::{Result, bad_request, not_found};

/// Questions that a status spells out. It counts the rest.
const LISTED_ASKS: usize = 16;
const TIME_TO_UNDO: Duration = Duration::from_secs(60);

/// Tells one connection to an agent from those before it.
pub type ConnectionId = u64;

struct Seat {
    source: Source,
    /// An agent is not reached until it is needed.
    agent: Option<(ConnectionId, Agent)>,
    status: AgentStatus,
    /// Whether it has a prompt of ours that it has not finished with.
    has_prompt: bool,
}

impl Seat {
    fn new(source: Source) -> Self {
        let idle = AgentStatus::new(source.name(), AgentState::Idle);
        let status = AgentStatus { folder: source.program_folder(), ..idle };
        Self { source, agent: None, status, has_prompt: false }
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

pub struct Crew {
    seats: Vec<Seat>,
    asks: Vec<Ask>,
    /// The latest last.
    removed: Vec<Removed>,
    connections: ConnectionId,
    stop: Arc<Stop>,
}

impl Crew {
    pub fn new(sources: &[Source], stop: Arc<Stop>) -> Self {
        let seats = sources.iter().cloned().map(Seat::new).collect();
        Self { seats, asks: Vec::new(), removed: Vec::new(), connections: 0, stop }
    }

    pub fn retain(&mut self, may_stay: impl Fn(&Source) -> bool) {
        self.seats.retain(|seat| may_stay(&seat.source));
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.seats.iter().map(|seat| seat.source.name())
    }

    pub fn is_empty(&self) -> bool {
        self.seats.is_empty()
    }

    pub fn is_in_turn(&self) -> bool {
        self.seats.iter().any(Seat::is_in_turn)
    }

    pub fn is_connected(&self) -> bool {
        self.seats.iter().any(|seat| seat.agent.is_some())
    }

    pub fn has_work(&self, queue: &Queue) -> bool {
        self.is_in_turn() || self.names().any(|name| queue.has_work_for(name))
    }

    pub fn status(&self, queue: &Queue) -> WorkspaceStatus {
        let status = |seat: &Seat| match seat.status.state {
            AgentState::Idle if seat.has_prompt => {
                AgentStatus { state: AgentState::Working, ..seat.status.clone() }
            }
            _ => seat.status.clone(),
        };
        let obstacle = |prompt: &Prompt| Some((prompt.id.clone(), self.obstacle(prompt, queue)?));
        WorkspaceStatus {
            agents: self.seats.iter().map(status).collect(),
            queue: queue.waiting.iter().cloned().collect(),
            paused: queue.paused,
            asks: self.asks.iter().take(LISTED_ASKS).cloned().collect(),
            more_asks: self.asks.len().saturating_sub(LISTED_ASKS),
            obstacles: queue.waiting.iter().filter_map(obstacle).collect(),
            removed: self.restorable().next_back().map(|removed| removed.prompt.clone()),
            can_hold: true,
            problem: None,
        }
    }

    fn obstacle(&self, prompt: &Prompt, queue: &Queue) -> Option<String> {
        let target = prompt.target.as_deref();
        if self.seat(target).is_err() {
            Some(format!("Waits: {} is not attached", target.unwrap_or("its agent")))
        } else {
            queue.is_held(&prompt.id).then(|| "Waits while it is being edited".into())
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
            let goes_on = capture.queue.bookmarks.get(&agent).is_some_and(|it| it.is_busy);
            let notice = match goes_on {
                // Its history will tell what became of the turn.
                true if self.seat(Some(&agent)).is_ok() => continue,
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
        queue: &Queue,
        wanted: impl Fn(&str) -> bool,
    ) -> Vec<(ConnectionId, Receiver<Report>)> {
        let mut connected = Vec::new();
        for seat in &mut self.seats {
            let name = &seat.status.name;
            if seat.agent.is_none() && (queue.has_work_for(name) || wanted(name)) {
                let (agent, reports) = seat.source.start(queue.bookmarks.get(name).cloned());
                self.connections += 1;
                seat.agent = Some((self.connections, agent));
                seat.status.state = AgentState::Connecting;
                connected.push((self.connections, reports));
            }
        }
        if !connected.is_empty() {
            self.stop
                .reach(self.seats.iter().filter_map(Seat::agent).map(Agent::canceller).collect());
        }
        connected
    }

    /// Disconnects every agent. Whatever they still report is dropped.
    pub fn dismiss(&mut self) -> Vec<Agent> {
        self.asks.clear();
        let vacate =
            |seat: &mut Seat| std::mem::replace(seat, Seat::new(seat.source.clone())).agent;
        self.seats.iter_mut().filter_map(vacate).map(|(_, agent)| agent).collect()
    }

    pub fn hear(&mut self, connection: ConnectionId, report: Report, capture: &mut Capture) {
        let is_its = |seat: &&mut Seat| seat.agent.as_ref().is_some_and(|it| it.0 == connection);
        let Some(seat) = self.seats.iter_mut().find(is_its) else { return };
        let name = &seat.status.name;
        match report {
            Report::Event(event) => {
                capture.record(event);
                // Until this is saved, a kill would put the prompt back in the queue.
                if capture.queue.confirm(name) {
                    capture.hurry_backup();
                }
            }
            Report::Status(status) => {
                let folder = status.folder.or(seat.status.folder.take());
                seat.status = AgentStatus { folder, ..status };
            }
            Report::Bookmark(bookmark) => capture.resume_at(name, bookmark),
            Report::Asked(ask) => self.asks.push(ask),
            Report::AskClosed(id) => self.asks.retain(|ask| ask.id != id),
            Report::Undelivered(prompt) => {
                capture.queue.put_back(prompt);
                capture.ask_for_backup();
                seat.has_prompt = false;
                // It says when it is idle again.
                if seat.status.state == AgentState::Idle {
                    seat.status.state = AgentState::Connecting;
                }
            }
            Report::TurnEnded(end) => {
                capture.queue.end_turn(name);
                if matches!(end, TurnEnd::Failed(_)) {
                    capture.queue.set_paused(true);
                }
                // Until this is saved, a kill would make the turn seem to have been cut off.
                capture.hurry_backup();
                seat.has_prompt = false;
            }
        }
    }

    pub fn steer(&mut self, command: Steer, capture: &mut Capture) -> Result<()> {
        let mut queue = capture.queue.clone();
        match command {
            Steer::Send(prompt) if queue.has_seen(&prompt.id) => {}
            Steer::Send(prompt) => {
                let seat = self.seat(prompt.target.as_deref())?;
                queue.send(
                    Prompt { target: Some(seat.status.name.clone()), ..prompt },
                    seat.is_in_turn(),
                )?;
            }
            // The agents have been told already.
            Steer::Stop => queue.pause_waiting(),
            Steer::Pause => queue.set_paused(true),
            Steer::Resume => queue.set_paused(false),
            Steer::Hold { id } => queue.hold(&id)?,
            Steer::Release { id } => queue.release(&id),
            Steer::Edit { id, text } => queue.edit(&id, text)?,
            Steer::Promote { id } => queue.promote(&id)?,
            Steer::Remove { id } => return self.remove(&id, queue, capture),
            Steer::Restore { id } => return self.restore(&id, queue, capture),
            Steer::Answer { id, choice } => return self.answer(&id, &choice),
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
            |seat: &Seat| seat.is_ready() && capture.queue.has_work_for(&seat.status.name);
        if self.seats.iter().any(has_next) {
            self.dispatch(capture.queue.clone(), capture)
        } else {
            Ok(())
        }
    }

    /// The queue is saved before a prompt goes, so that a restart cannot send it again.
    fn dispatch(&mut self, mut queue: Queue, capture: &mut Capture) -> Result<()> {
        let ready = self.seats.iter_mut().filter(|seat| seat.is_ready());
        let turns: Vec<_> =
            ready.filter_map(|seat| Some((queue.take(&seat.status.name)?, seat))).collect();
        capture.save(Vec::new(), Some(queue))?;
        for (prompt, seat) in turns {
            let begin = || seat.agent().into_iter().for_each(|agent| agent.prompt(prompt.clone()));
            // Stop may have come while the queue was being saved.
            seat.has_prompt = self.stop.unless_pending(begin);
            if !seat.has_prompt {
                capture.queue.put_back(prompt);
                capture.hurry_backup();
            }
        }
        Ok(())
    }

    fn answer(&mut self, id: &str, choice: &str) -> Result<()> {
        let ask = self.asks.iter().find(|ask| ask.id == id);
        let ask = ask.ok_or_else(|| not_found("That question is no longer open."))?;
        if !ask.choices.iter().any(|known| known.id == choice) {
            return Err(bad_request("That is not one of the question's choices."));
        }
        if let Some(agent) = self.seat(Some(&ask.agent))?.agent() {
            agent.answer(id, choice);
        }
        self.asks.retain(|ask| ask.id != id);
        Ok(())
    }

    fn seat(&self, name: Option<&str>) -> Result<&Seat> {
        let found = self.seats.iter().find(|seat| name.is_none_or(|name| seat.status.name == name));
        found.ok_or_else(|| match self.seats.is_empty() {
            true => bad_request(
                "No agent is attached. Start Ringside with --opencode, --realtime or --agent.",
            ),
            false => bad_request("No agent of that name is attached."),
        })
    }
}
