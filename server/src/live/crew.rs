//! A workspace's agents: connecting them, taking their reports, and giving them prompts.

use ringside_agents::{Agent, Report, Source, TurnEnd};
use ringside_protocol::{AgentState, AgentStatus, Ask, Prompt, Steer, WorkspaceStatus};
use tokio::sync::mpsc::Receiver;

use super::{Capture, queue::Queue};
use crate::error::{Result, bad_request, not_found};

/// An agent that keeps asking without waiting for answers is not listened to beyond this.
const OPEN_ASKS: usize = 64;

struct Seat {
    source: Source,
    /// An agent is not reached until it is needed.
    agent: Option<Agent>,
    status: AgentStatus,
    /// Whether it has a prompt of ours that it has not finished with.
    has_prompt: bool,
}

impl Seat {
    fn is_in_turn(&self) -> bool {
        self.has_prompt || self.status.state == AgentState::Working
    }

    fn is_ready(&self) -> bool {
        self.agent.is_some() && !self.has_prompt && self.status.state == AgentState::Idle
    }
}

pub struct Crew {
    seats: Vec<Seat>,
    asks: Vec<Ask>,
}

impl Crew {
    pub fn new(sources: Vec<Source>) -> Self {
        let seat = |source: Source| {
            let status =
                AgentStatus { name: source.name().into(), state: AgentState::Idle, problem: None };
            Seat { source, agent: None, status, has_prompt: false }
        };
        Self { seats: sources.into_iter().map(seat).collect(), asks: Vec::new() }
    }

    pub fn is_in_turn(&self) -> bool {
        self.seats.iter().any(Seat::is_in_turn)
    }

    pub fn is_connected(&self) -> bool {
        self.seats.iter().any(|seat| seat.agent.is_some())
    }

    pub fn has_work(&self, queue: &Queue) -> bool {
        self.is_in_turn() || self.seats.iter().any(|seat| queue.has_work_for(&seat.status.name))
    }

    pub fn status(&self, queue: &Queue) -> WorkspaceStatus {
        let status = |seat: &Seat| match seat.status.state {
            AgentState::Idle if seat.has_prompt => {
                AgentStatus { state: AgentState::Working, ..seat.status.clone() }
            }
            _ => seat.status.clone(),
        };
        WorkspaceStatus {
            agents: self.seats.iter().map(status).collect(),
            queue: queue.waiting.iter().cloned().collect(),
            paused: queue.paused,
            asks: self.asks.clone(),
        }
    }

    /// Connects the agents that have a prompt waiting or are `wanted`. Returns each one's seat and reports.
    pub fn connect(
        &mut self,
        queue: &Queue,
        wanted: impl Fn(&str) -> bool,
    ) -> Vec<(usize, Receiver<Report>)> {
        let mut connected = Vec::new();
        for (index, seat) in self.seats.iter_mut().enumerate() {
            let name = &seat.status.name;
            if seat.agent.is_none() && (queue.has_work_for(name) || wanted(name)) {
                let (agent, reports) = seat.source.start(queue.bookmarks.get(name).cloned());
                (seat.agent, seat.status.state) = (Some(agent), AgentState::Connecting);
                connected.push((index, reports));
            }
        }
        connected
    }

    pub fn dismiss(&mut self) -> Vec<Agent> {
        self.seats.iter_mut().filter_map(|seat| seat.agent.take()).collect()
    }

    pub fn cancel(&self) {
        let busy = self.seats.iter().filter(|seat| seat.is_in_turn());
        busy.filter_map(|seat| seat.agent.as_ref()).for_each(Agent::cancel);
    }

    pub fn hear(&mut self, seat: usize, report: Report, capture: &mut Capture) {
        let seat = &mut self.seats[seat];
        let name = &seat.status.name;
        match report {
            Report::Event(event) => {
                capture.record(event);
                // Until this is saved, a kill would put the prompt back in the queue.
                if capture.queue.confirm(name) {
                    capture.hurry_backup();
                }
            }
            Report::Status(status) => seat.status = status,
            Report::Bookmark(bookmark) => capture.resume_at(name, bookmark),
            Report::Asked(ask) => self.asks.extend((self.asks.len() < OPEN_ASKS).then_some(ask)),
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
                capture.queue.confirm(name);
                if matches!(end, TurnEnd::Failed(_)) {
                    capture.queue.set_paused(true);
                }
                capture.ask_for_backup();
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
            Steer::Stop => {
                // Stopping must work even if the store does not.
                self.cancel();
                queue.set_paused(queue.paused || !queue.waiting.is_empty());
                capture.queue = queue.clone();
                capture.ask_for_backup();
            }
            Steer::Pause => queue.set_paused(true),
            Steer::Resume => queue.set_paused(false),
            Steer::Edit { id, text } => queue.edit(&id, text)?,
            Steer::Promote { id } => queue.promote(&id)?,
            Steer::Remove { id } => queue.remove(&id),
            Steer::Answer { id, choice } => return self.answer(&id, &choice),
        }
        self.dispatch(queue, capture)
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
            seat.has_prompt = true;
            if let Some(agent) = &seat.agent {
                agent.prompt(prompt);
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
        if let Some(agent) = &self.seat(Some(&ask.agent))?.agent {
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
