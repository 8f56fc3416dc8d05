//! A running adapter, seen as a workspace sees it.

use std::time::Duration;

use ringside_agents::{Agent, AgentConfig, Assignment, Envelope, Report, ResumePoint, TurnEnd};
use ringside_protocol::{AgentState, AgentStatus, Ask, Prompt};
use tokio::{sync::mpsc::Receiver, time::timeout};

use crate::rows::Rows;

/// Only a hang takes this long, even on a machine that is busy.
pub const FOREVER: Duration = Duration::from_secs(180);

pub struct Run {
    pub agent: Agent,
    reports: Receiver<Report>,
    pub rows: Rows,
    pub capture: Vec<Envelope>,
    pub status: Option<AgentStatus>,
    pub resume_point: Option<ResumePoint>,
    pub asks: Vec<Ask>,
    pub ends: Vec<TurnEnd>,
    pub returned: Vec<Prompt>,
    /// How many rows earlier checks have covered.
    checked: usize,
}

impl Run {
    pub fn start(source: &AgentConfig, resume_point: Option<ResumePoint>) -> Self {
        Self::assigned(source, Assignment { resume_point, ..Assignment::default() })
    }

    pub fn assigned(source: &AgentConfig, assignment: Assignment) -> Self {
        let (resume_point, (agent, reports)) =
            (assignment.resume_point.clone(), source.start(assignment));
        let (rows, capture, asks, ends, returned) = Default::default();
        Self {
            agent,
            reports,
            rows,
            capture,
            status: None,
            resume_point,
            asks,
            ends,
            returned,
            checked: 0,
        }
    }

    /// As after a restart of Ringside: a new adapter, with the same rows and resume point.
    #[cfg(unix)]
    pub async fn restart(self, source: &AgentConfig) -> Self {
        let Self { agent, rows, capture, resume_point, checked, .. } = self;
        agent.shut_down().await;
        Self { rows, capture, checked, ..Self::start(source, resume_point) }
    }

    pub async fn until(&mut self, is_so: impl Fn(&Self) -> bool) {
        let wait = async {
            while !is_so(self) {
                let report = self.reports.recv().await.expect("the adapter ended");
                self.take(report);
            }
        };
        let waited = timeout(FOREVER, wait).await;
        assert!(waited.is_ok(), "stuck at {:?} with {:#?}", self.status, self.rows.shown());
    }

    pub async fn reaches(&mut self, state: AgentState) {
        self.until(|run| run.status.as_ref().is_some_and(|it| it.state == state)).await;
    }

    pub async fn shows(&mut self, line: &str) {
        self.until(|run| run.rows.shown().iter().skip(run.checked).any(|it| it == line)).await;
    }

    /// Why it is down, once it is.
    pub async fn problem(&mut self) -> String {
        self.reaches(AgentState::Down).await;
        self.status.clone().unwrap().problem.unwrap()
    }

    pub async fn send(&mut self, text: &str) {
        self.reaches(AgentState::Idle).await;
        self.agent.prompt(prompt(text));
    }

    pub async fn end(&mut self) -> TurnEnd {
        self.until(|run| !run.ends.is_empty()).await;
        assert_eq!(self.asks, [], "a turn's asks close before it ends");
        self.ends.remove(0)
    }

    pub async fn turn(&mut self, text: &str) -> TurnEnd {
        self.send(text).await;
        self.end().await
    }

    /// Waits for an ask, and picks the choice with this label.
    #[cfg(unix)]
    pub async fn answer(&mut self, label: &str) -> Ask {
        self.until(|run| !run.asks.is_empty()).await;
        let ask = self.asks[0].clone();
        let choice = ask.choices.iter().find(|choice| choice.label == label);
        self.agent.answer(&ask.id, &choice.unwrap_or_else(|| panic!("{ask:?}")).id);
        self.until(|run| !run.asks.contains(&ask)).await;
        ask
    }

    /// Checks the rows since the last check. An expected line that ends in `…` is a prefix.
    #[track_caller]
    pub fn added(&mut self, expected: &[&str]) {
        let shown = self.rows.shown().split_off(self.checked);
        let fits = |(line, wanted): (&String, &&str)| match wanted.strip_suffix('…') {
            Some(start) => line.starts_with(start),
            None => line == wanted,
        };
        let is_same = shown.len() == expected.len() && shown.iter().zip(expected).all(fits);
        assert!(is_same, "expected {expected:#?}, but the rows are {shown:#?}");
        self.checked += shown.len();
    }

    /// Checks that the capture, compacted, saved and read again, gives the rows of the live run.
    pub fn assert_replays(&self) {
        let mut compacted = self.capture.clone();
        compacted.iter_mut().for_each(Envelope::compact);
        let saved = ringside_agents::read_batch(&serde_json::to_vec(&compacted).unwrap()).unwrap();
        assert_eq!(Rows::of(&saved).items, self.rows.items);
    }

    fn take(&mut self, report: Report) {
        match report {
            Report::Event(event) => {
                self.rows.feed(&event);
                self.capture.push(event);
            }
            Report::Status(status) => self.status = Some(status),
            Report::ResumePoint(resume_point) => self.resume_point = Some(resume_point),
            Report::Asked(ask) => self.asks.push(ask),
            Report::AskClosed(id) => self.asks.retain(|ask| ask.id != id),
            Report::Undelivered(prompt) => self.returned.push(prompt),
            Report::TurnEnded(end) => self.ends.push(end),
            Report::Called { errand, .. } => panic!("no functions were declared: {errand:?}"),
        }
    }
}

pub fn prompt(text: &str) -> Prompt {
    Prompt { id: text.into(), text: text.into(), ..Prompt::default() }
}

/// An environment with one variable.
pub fn env(name: &'static str, value: &'static str) -> impl Fn(&str) -> Option<String> {
    move |asked| (asked == name).then(|| value.into())
}
