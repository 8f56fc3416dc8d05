//! The user's commands to a workspace, and its agents' reports.

use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use ringside_agents::{Call, Report, ResumePoint, TurnEnd, outage_text};
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request},
    sync::lock,
};
use ringside_protocol::{Steer, WorkspaceStatus};
use tokio::{sync::mpsc::Receiver, time::timeout};

use super::{State, Workspace, claim::Claim};
use crate::{
    threads::blocking,
    workspace::agent_group::{AgentGroup, ConnectionId},
};

/// An agent's reports are taken at most this often, so that a flood of deltas becomes a few events.
const REPORT_PAUSE: Duration = Duration::from_millis(10);
const REPORTS_AT_ONCE: usize = 256;
/// How long the answer to Stop waits for the store.
const STOP_PATIENCE: Duration = Duration::from_secs(2);

impl Workspace {
    /// Tells the agents at once. The pause need not be saved first, since a restart pauses too.
    pub async fn stop(self: Arc<Self>) -> Result<WorkspaceStatus> {
        self.stop.press();
        let workspace = self.clone();
        let saved = timeout(STOP_PATIENCE, blocking(move || workspace.steer(Steer::Stop))).await;
        saved.unwrap_or_else(|_| {
            let mut status = lock(&self.status).clone();
            status.paused |= !status.queue.is_empty();
            status.problem = Some("Stopped. The page catches up once the store answers.".into());
            self.publish(status.clone());
            Ok(status)
        })
    }

    /// Carries out a command. For Stop, use [`stop`](Self::stop).
    pub fn steer(self: &Arc<Self>, command: Steer) -> Result<WorkspaceStatus> {
        self.change(|state| {
            self.claim(state)?;
            if matches!(command, Steer::Send(_) | Steer::Resume) {
                self.adopt_folder(state, self.agents.home())?;
            }
            match (&command, state.why_not_steerable()) {
                (Steer::Send(_), Some(reason)) => Err(bad_request(reason)),
                _ => state.group.steer(command, &mut state.capture),
            }
        })?;
        self.tidy(&mut *self.state()?, false);
        Ok(lock(&self.status).clone())
    }

    /// Begins a spoken conversation with its voice agent.
    pub fn talk(self: &Arc<Self>, call: Call) -> Result<()> {
        self.change(|state| {
            let voice = state.group.voice_name()?;
            self.claim(state)?;
            self.adopt_folder(state, self.agents.home())?;
            self.connect(state, |name| name == voice);
            state.group.talk(&voice, call)
        })
    }

    /// Has an agent load a log's session, unless it is in a turn or has seen all up to `updated_at`.
    pub fn go_on_from(
        self: &Arc<Self>,
        agent: &str,
        resume_point: ResumePoint,
        updated_at: i64,
    ) -> Result<()> {
        self.change(|state| {
            self.claim(state)?;
            let ended_at = state.group.ended.as_ref().map(|(at, _)| *at);
            let knows_all =
                state.group.is_connected() && ended_at.max(state.loaded_at) >= Some(updated_at);
            if !knows_all && !state.group.is_in_turn() {
                state.group =
                    AgentGroup::new(self.agents.offered_to(self.stored.owner()), self.stop.clone());
                state.capture.queue.resume_points.clear();
                state.capture.resume_at(agent, resume_point);
                (state.folder, state.loaded_at) = (None, Some(updated_at));
                self.read_folder(state, Deadline::NEVER)?;
                self.connect(state, |_| true);
            }
            Ok(())
        })
    }

    pub fn connect_all(self: &Arc<Self>) -> Result<()> {
        self.change(|state| {
            self.claim_if_free(state);
            self.connect(state, |_| true);
            Ok(())
        })
    }

    /// Someone is looking: shows the state of the agents that are about to be, or have been, used.
    pub(super) fn prepare_for_reader(self: &Arc<Self>, state: &mut State) {
        let is_new = state.capture.timeline().events == 0;
        let used: Vec<_> = state.capture.queue.resume_points.keys().cloned().collect();
        let is_wanted = |agent: &str| is_new || used.iter().any(|name| name == agent);
        let needs_lease = match state.claim {
            Claim::Ours(_) => false,
            Claim::Theirs => true,
            Claim::None => state.capture.queue.has_turn() || state.group.names().any(is_wanted),
        };
        if needs_lease {
            self.claim_if_free(state);
        }
        self.connect(state, is_wanted);
    }

    /// Connects the agents that have a prompt waiting or are `wanted`.
    pub(super) fn connect(self: &Arc<Self>, state: &mut State, wanted: impl Fn(&str) -> bool) {
        if state.claim.is_ours() {
            for (connection, reports) in state.group.connect(&state.capture, wanted) {
                tokio::spawn(listen(Arc::downgrade(self), connection, reports));
            }
        }
    }

    pub(super) fn status_of(&self, state: &State) -> WorkspaceStatus {
        let mut status = state.group.status(&state.capture.queue);
        if matches!(state.claim, Claim::Theirs) {
            status.agents.clear();
            status.obstacles.clear();
        }
        let unsaved = || state.save_failure.as_ref().map(|cause| format!("Not saved yet. {cause}"));
        // The reader of a log does not see the workspace's rows, which would tell of these.
        let unseen = || {
            state.folder.as_ref()?.continues.as_ref()?;
            let agent = status.agents.first()?;
            match (&agent.problem, &state.group.ended) {
                (Some(problem), _) => Some(outage_text(&agent.name, problem)),
                (_, Some((_, TurnEnd::Failed(cause)))) if !state.group.is_in_turn() => {
                    Some(format!("The turn failed: {cause}"))
                }
                _ => None,
            }
        };
        WorkspaceStatus {
            problem: state.why_not_steerable().or_else(unsaved).or_else(unseen),
            ..status
        }
    }

    /// Says whether the store is so far behind that the agent should wait.
    fn hear(self: &Arc<Self>, connection: ConnectionId, reports: Vec<Report>) -> Result<bool> {
        let state = &mut *self.state()?;
        for report in reports {
            if let Report::ResumePoint(new) = &report
                && state
                    .capture
                    .queue
                    .resume_points
                    .values()
                    .all(|known| known.session != new.session)
                && let Err(error) = (self.stored.claim_session(&new.session))
                    .and_then(|()| self.adopt_folder(state, new.folder.as_deref()))
            {
                tracing::warn!("The next start may list workspace {} twice: {error}", self.id());
            }
            state.group.hear(connection, report, &mut state.capture);
        }
        // After a failure it is left to the ticks, so that each report does not wait for another.
        if state.save_failure.is_none() {
            let advanced = state.advance();
            self.note_saved(state, advanced);
        }
        state.used = Instant::now();
        self.settle(state);
        Ok(state.capture.is_backlog_full())
    }
}

async fn listen(
    workspace: Weak<Workspace>,
    connection: ConnectionId,
    mut reports: Receiver<Report>,
) {
    let mut is_backlog_full = false;
    loop {
        let mut batch = Vec::new();
        if !is_backlog_full && reports.recv_many(&mut batch, REPORTS_AT_ONCE).await == 0 {
            return;
        }
        let (is_flood, Some(workspace)) = (batch.len() == REPORTS_AT_ONCE, workspace.upgrade())
        else {
            return;
        };
        let Ok(must_wait) = blocking(move || workspace.hear(connection, batch)).await else {
            return;
        };
        is_backlog_full = must_wait;
        if !is_flood {
            tokio::time::sleep(REPORT_PAUSE).await;
        }
    }
}
