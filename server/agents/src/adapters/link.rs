//! An adapter's side of the channels. It keeps the promises that all adapters make: each prompt is
//! answered once and shown once, each ask is closed, and an outage is told once.

use std::{mem, time::Duration};

use ringside_protocol::{Abilities, AgentSetting, AgentState, AgentStatus, Ask, Prompt, limits};
use serde::Serialize;
use serde_json::json;
use tokio::{sync::mpsc, time::sleep};

use super::ask::AskDraft;
use crate::{
    Call, Envelope, Problem, Report, TurnEnd, outage_text,
    reducers::{Dialect, Plain},
    trim::clip_strings,
};

/// Leaves room for the envelope, so that whatever is captured can be read again.
const EVENT_BYTES: usize = limits::OBJECT_BYTES - 64 * 1024;
/// Reports that may wait to be read.
pub const REPORT_CAPACITY: usize = 512;
/// With fewer places left, nothing more is read from the agent. The adapter then still has room to
/// report what it does, so it never stops listening for Stop.
const SPARE_REPORTS: usize = 128;
const ROOM_CHECK: Duration = Duration::from_millis(5);

#[derive(Debug)]
pub enum Command {
    Prompt(Prompt),
    Cancel,
    Answer { ask: String, choice: String },
    Reply { ask: String, text: String },
    Set { setting: String, value: String },
    Voice(VoiceCommand),
}

#[derive(Debug)]
pub enum VoiceCommand {
    Talk(Call),
    FunctionOutput { id: String, output: String },
    Tell(String),
}

/// Sends reports in an agent's name.
#[derive(Clone)]
pub struct Reporter {
    name: String,
    reports: mpsc::Sender<Report>,
}

impl Reporter {
    pub fn tag<D: Dialect>(&self, session: &str, event: impl Serialize) -> Envelope {
        let mut envelope = Envelope::now(D::KIND, &self.name, session, event);
        if envelope.data.view().source().len() > EVENT_BYTES {
            envelope.edit(|_, event| clip_strings(event, limits::ROW_TEXT_BYTES));
        }
        envelope
    }

    pub async fn capture<D: Dialect>(&self, session: &str, event: impl Serialize) {
        self.send(Report::Event(self.tag::<D>(session, event))).await;
    }

    /// Waits until the reports leave room for another of the agent's events.
    pub async fn room(&self) {
        // Waiting for the places themselves would take them from the adapter's other reports.
        while self.reports.capacity() < SPARE_REPORTS && !self.reports.is_closed() {
            sleep(ROOM_CHECK).await;
        }
    }

    async fn send(&self, report: Report) {
        // With nobody listening, the last commands are still carried out.
        _ = self.reports.send(report).await;
    }
}

pub struct Link {
    pub reporter: Reporter,
    commands: mpsc::UnboundedReceiver<Command>,
    status: AgentStatus,
    turn: Option<Turn>,
    /// Stop was asked for, and the agent has not yet been seen to rest.
    stopping: bool,
    asks: Vec<Ask>,
    outage: Outage,
}

struct Turn {
    prompt: Prompt,
    progress: Delivery,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Delivery {
    Uncertain,
    Accepted,
    Shown,
}

/// What rows have said since the last turn. An agent that keeps failing must not fill the screen.
#[derive(Clone, Copy, PartialEq)]
enum Outage {
    Untold,
    Told,
    ToldOver,
}

impl Link {
    pub fn new(
        name: &str,
        commands: mpsc::UnboundedReceiver<Command>,
        reports: mpsc::Sender<Report>,
    ) -> Self {
        Self {
            reporter: Reporter { name: name.into(), reports },
            commands,
            status: AgentStatus::new(name, AgentState::Connecting),
            turn: None,
            stopping: false,
            asks: Vec::new(),
            outage: Outage::Untold,
        }
    }

    /// The next command that makes sense, or none at shutdown. It is safe to cancel.
    pub async fn command(&mut self) -> Option<Command> {
        loop {
            let command = self.commands.recv().await?;
            let makes_sense = match &command {
                Command::Prompt(_) | Command::Set { .. } | Command::Voice(_) => true,
                Command::Reply { ask, .. } => {
                    self.asks.iter().any(|open| open.id == *ask && open.takes_text)
                }
                Command::Cancel => {
                    self.stopping |= self.turn.is_some() || self.is_working();
                    self.stopping
                }
                Command::Answer { ask, choice } => {
                    let open = self.asks.iter().filter(|open| open.id == *ask);
                    open.flat_map(|open| &open.choices).any(|it| it.id == *choice)
                }
            };
            if makes_sense {
                return Some(command);
            }
        }
    }

    pub async fn report(&self, report: Report) {
        self.reporter.send(report).await;
    }

    pub async fn notice(&self, text: &str) {
        self.report(Report::Event(Envelope::notice(&self.status.name, text))).await;
    }

    pub async fn error(&self, text: &str) {
        self.report(Report::Event(Envelope::error(&self.status.name, text))).await;
    }

    pub fn is_working(&self) -> bool {
        self.status.state == AgentState::Working
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping
    }

    pub fn has_turn(&self) -> bool {
        self.turn.is_some()
    }

    pub async fn connecting(&self) {
        self.report(Report::Status(self.status.clone())).await;
    }

    /// The agent can be reached. Follow with [`working`](Self::working) or [`rest`](Self::rest).
    pub async fn connected(&mut self) {
        if self.outage == Outage::Told {
            self.outage = Outage::ToldOver;
            self.notice(&format!("{} is connected.", self.status.name)).await;
        }
    }

    /// Says where the next turn will run.
    pub async fn works_in(&mut self, folder: Option<&str>) {
        self.set_status(AgentStatus { folder: folder.map(Into::into), ..self.status.clone() })
            .await;
    }

    /// Says how it will run, and what it can be given.
    pub async fn offers(&mut self, settings: Vec<AgentSetting>, abilities: Abilities) {
        let mode = settings.iter().find(|setting| setting.id == AgentSetting::MODE);
        let mode = mode.map(|it| it.current.clone()).filter(|mode| !mode.is_empty());
        self.set_status(AgentStatus { mode, settings, abilities, ..self.status.clone() }).await;
    }

    async fn set_status(&mut self, status: AgentStatus) {
        if status != self.status {
            self.status = status;
            self.report(Report::Status(self.status.clone())).await;
        }
    }

    pub async fn working(&mut self) {
        self.outage = Outage::Untold;
        self.set_state(AgentState::Working, None).await;
    }

    /// The agent is idle, and the turn, if there was one, ended like this.
    pub async fn rest(&mut self, end: TurnEnd) {
        self.end_turn(end).await;
        self.stopping = false;
        self.set_state(AgentState::Idle, None).await;
    }

    /// The prompt to send, or nothing if the agent is busy and it has gone back.
    pub async fn begin_turn(&mut self, prompt: Prompt) -> Option<Prompt> {
        if self.is_working() {
            self.report(Report::Undelivered(prompt)).await;
            return None;
        }
        self.turn = Some(Turn { prompt: prompt.clone(), progress: Delivery::Uncertain });
        self.working().await;
        Some(prompt)
    }

    /// The agent has the prompt, so it must not be given again.
    pub fn prompt_accepted(&mut self) {
        self.advance(Delivery::Accepted);
    }

    /// A captured event shows the prompt.
    pub fn prompt_shown(&mut self) {
        self.advance(Delivery::Shown);
    }

    pub fn awaits_echo(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.progress < Delivery::Shown)
    }

    /// Shows the prompt, unless the agent has.
    pub async fn show_prompt(&mut self) {
        if let Some(turn) = self.turn.as_ref().filter(|_| self.awaits_echo()) {
            let event = json!({"type": "message", "role": "user", "text": turn.prompt.text});
            self.reporter.capture::<Plain>("", event).await;
            self.prompt_shown();
        }
    }

    /// Hands the prompt back if nothing says that the agent got it.
    pub async fn return_lost_prompt(&mut self) {
        if let Some(turn) = self.turn.take_if(|turn| turn.progress == Delivery::Uncertain) {
            self.report(Report::Undelivered(turn.prompt)).await;
        }
    }

    /// Ends the turn with a failure that no event of the agent's tells of.
    pub async fn fail(&mut self, message: &str) {
        self.show_prompt().await;
        self.error(message).await;
        self.rest(TurnEnd::Failed(message.into())).await;
    }

    /// Stop, for an agent that cannot be told yet.
    pub async fn abandon_turn(&mut self) {
        self.return_lost_prompt().await;
        self.end_turn(TurnEnd::Cancelled).await;
    }

    pub async fn down(&mut self, Problem(problem): Problem, turn_goes_on: bool) {
        if !turn_goes_on {
            self.return_lost_prompt().await;
        }
        if self.outage == Outage::Untold {
            self.outage = Outage::Told;
            self.error(&outage_text(&self.status.name, &problem)).await;
        }
        if !turn_goes_on {
            self.end_turn(TurnEnd::Failed(problem.clone())).await;
            self.stopping = false;
        }
        self.close_asks().await;
        self.set_state(AgentState::Down, Some(problem)).await;
    }

    /// Opens an ask, and returns its id.
    pub async fn ask(&mut self, request: AskDraft) -> String {
        let ask = request.into_ask(&self.status.name);
        self.asks.push(ask.clone());
        let id = ask.id.clone();
        self.report(Report::Asked(ask)).await;
        id
    }

    pub async fn close_ask(&mut self, id: &str) {
        if let Some(at) = self.asks.iter().position(|ask| ask.id == id) {
            let ask = self.asks.remove(at);
            self.report(Report::AskClosed(ask.id)).await;
        }
    }

    pub async fn close_asks(&mut self) {
        for ask in mem::take(&mut self.asks) {
            self.report(Report::AskClosed(ask.id)).await;
        }
    }

    async fn end_turn(&mut self, end: TurnEnd) {
        self.close_asks().await;
        if self.turn.take().is_some() {
            let end = if self.stopping { TurnEnd::Cancelled } else { end };
            self.report(Report::TurnEnded(end)).await;
        }
    }

    fn advance(&mut self, progress: Delivery) {
        if let Some(turn) = self.turn.as_mut().filter(|turn| turn.progress < progress) {
            turn.progress = progress;
        }
    }

    async fn set_state(&mut self, state: AgentState, problem: Option<String>) {
        self.set_status(AgentStatus { state, problem, ..self.status.clone() }).await;
    }
}
