//! A workspace in memory. One lock orders all that happens to it, and each change ends by telling
//! its readers.

mod claim;
mod rows;
mod standing;
mod steering;

use std::{
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use ringside_agents::{Agent, Envelope};
use ringside_model::{
    deadline::Deadline,
    error::{Result, no_transcript},
    sync::lock,
};
use ringside_protocol::{LiveEvent, SessionId, WorkspaceStatus};
use ringside_store::{Stored, WorkingFolder, new_secret};

use self::claim::Claim;
pub use self::standing::Standing;
use super::{Agents, Capture, agent_group::AgentGroup, capture::Contents, stop::Stop};
use crate::feed::{EncodedEvent, Feed, Followed, Joined};

/// How often the list's entry is rewritten, and other servers' commits are looked for.
const HOUSEKEEPING: Duration = Duration::from_secs(1);
/// How long an unused workspace is held. Letting it go ends its agents' connections.
const LINGER: Duration = Duration::from_secs(60);
const LINGER_CONNECTED: Duration = Duration::from_secs(3600);

pub struct Workspace {
    pub stored: Stored,
    agents: Arc<Agents>,
    feed: Feed,
    /// Tells the cursors of this time in memory from those of any other.
    epoch: String,
    state: Mutex<State>,
    // The list and Stop use the rest, since they must not wait for `state`.
    is_in_turn: AtomicBool,
    stop: Arc<Stop>,
    /// What readers were last told.
    status: Mutex<WorkspaceStatus>,
    standing: Mutex<Standing>,
}

struct State {
    capture: Capture,
    group: AgentGroup,
    claim: Claim,
    folder: Option<WorkingFolder>,
    /// The time of the last record of a continued log, when the agent loaded it.
    loaded_at: Option<i64>,
    /// Why the last save that no request waited for has failed.
    save_failure: Option<String>,
    version: u64,
    used: Instant,
    caught_up: Instant,
    /// The events and the title that the list's entry stands for, and when that was written.
    listed: (u64, Option<String>, Instant),
    is_closed: bool,
}

impl Workspace {
    pub fn open(stored: Stored, agents: Arc<Agents>, deadline: Deadline) -> Result<Arc<Self>> {
        let capture = Capture::open(stored.journal()?, deadline)?;
        let (now, timeline, stop) = (Instant::now(), capture.timeline(), Arc::<Stop>::default());
        let state = Mutex::new(State {
            listed: (timeline.events, timeline.first_prompt().map(Into::into), now),
            capture,
            group: AgentGroup::new(agents.offered_to(stored.owner()), stop.clone()),
            claim: Claim::None,
            folder: None,
            loaded_at: None,
            save_failure: None,
            version: 0,
            used: now,
            caught_up: now,
            is_closed: false,
        });
        let epoch = new_secret()?[..8].to_owned();
        let (feed, is_in_turn, status, standing) = Default::default();
        let workspace = Arc::new(Self {
            stored,
            agents,
            feed,
            epoch,
            state,
            is_in_turn,
            stop,
            status,
            standing,
        });
        workspace.change(|state| {
            workspace.read_folder(state, deadline)?;
            if state.capture.queue.is_running() {
                workspace.claim_if_free(state);
            }
            Ok(())
        })?;
        Ok(workspace)
    }

    pub fn id(&self) -> &SessionId {
        self.stored.id()
    }

    pub fn is_in_turn(&self) -> bool {
        self.is_in_turn.load(Ordering::Relaxed)
    }

    fn state(&self) -> Result<MutexGuard<'_, State>> {
        let mut state = lock(&self.state);
        // Whoever comes first after a Stop pauses the queue, so that no prompt slips out.
        if self.stop.take_pending() && state.claim.is_ours() {
            state.capture.queue.pause_waiting();
            state.capture.ask_for_backup();
        }
        Some(state).filter(|state| !state.is_closed).ok_or_else(no_transcript)
    }

    fn cursor(&self, state: &State) -> String {
        format!("{}.{}", self.epoch, state.version)
    }

    fn change(self: &Arc<Self>, work: impl FnOnce(&mut State) -> Result<()>) -> Result<()> {
        let mut state = self.state()?;
        let outcome = work(&mut state);
        self.settle(&mut state);
        outcome
    }

    /// Connects the agents that are needed, and tells readers what has changed.
    fn settle(self: &Arc<Self>, state: &mut State) {
        self.release_if_useless(state);
        self.connect(state, |_| false);
        let timeline = state.capture.timeline_mut();
        if self.feed.has_readers() {
            let events = timeline.take_changes(self.id());
            state.version += u64::from(!events.is_empty());
            self.feed.advance(&events, &self.cursor(state));
        } else {
            state.version += u64::from(timeline.skip_changes());
        }
        self.is_in_turn.store(state.group.is_in_turn(), Ordering::Relaxed);
        self.note_standing(state);
        self.publish(self.status_of(state));
    }

    fn publish(&self, status: WorkspaceStatus) {
        let mut published = lock(&self.status);
        if *published != status {
            self.feed.send(&LiveEvent::Status(status.clone()));
            *published = status;
        }
    }

    /// Takes in other servers' commits, before a request is answered.
    pub fn refresh(self: &Arc<Self>, deadline: Deadline) -> Result<()> {
        self.change(|state| {
            state.used = Instant::now();
            state.capture.catch_up(deadline)
        })
    }

    /// Returns once the events are durable. `is_awaited` says whether their sender is still there.
    pub fn post(
        self: &Arc<Self>,
        events: Vec<Envelope>,
        is_awaited: impl Fn() -> bool,
    ) -> Result<()> {
        self.change(|state| {
            state.capture.save(events, None)?;
            // Readers need not wait for the rest.
            self.settle(state);
            self.tidy(state, false);
            if !is_awaited() {
                state.capture.expect_repeat();
            }
            Ok(())
        })
    }

    /// Does what is due. Says whether the workspace could be let go.
    pub fn tick(self: &Arc<Self>) -> Result<bool> {
        let state = &mut *self.state()?;
        // Whatever fails here stays due.
        let mut saved = state.advance();
        if saved.is_ok() && state.capture.is_backup_due() {
            saved = self.back_up(state);
        }
        self.note_saved(state, saved);
        if self.feed.has_readers() && state.caught_up.elapsed() >= HOUSEKEEPING {
            state.caught_up = Instant::now();
            if let Err(error) = state.capture.catch_up(Deadline::start()) {
                tracing::warn!("Workspace {} may be out of date: {error}", self.id());
            }
            self.prepare_for_reader(state);
        }
        self.settle(state);
        let linger = if state.group.is_connected() { LINGER_CONNECTED } else { LINGER };
        let has_work = state.claim.is_ours() && state.group.has_work(&state.capture.queue);
        Ok(state.used.elapsed() > linger && state.capture.is_saved() && !has_work)
    }

    fn back_up(&self, state: &mut State) -> Result<()> {
        state.capture.save(Vec::new(), None).map(|()| self.tidy(state, true))
    }

    /// Readers are told of a failure for as long as it lasts, and the log once.
    fn note_saved(&self, state: &mut State, outcome: Result<()>) {
        match outcome {
            Ok(()) => state.save_failure = None,
            Err(error) if state.save_failure.is_none() => {
                tracing::warn!(
                    "Workspace {} is not saved, and will be tried again: {error}",
                    self.id()
                );
                state.save_failure = Some(error.message);
            }
            Err(_) => {}
        }
    }

    /// Stores what follows from a save. The commits hold all of it, so a failure can wait for the next.
    fn tidy(&self, state: &mut State, at_once: bool) {
        let consolidated = state.capture.consolidate();
        self.note_standing(state);
        let (timeline, (events, title, written)) = (state.capture.timeline(), &state.listed);
        let is_stale = *events != timeline.events
            && (at_once || *events == 0 || written.elapsed() >= HOUSEKEEPING);
        let prompt = timeline.first_prompt();
        let mut touched = Ok(());
        if is_stale || title.as_deref() != prompt {
            let listed = (timeline.events, prompt.map(Into::into), Instant::now());
            touched = self
                .stored
                .touch(prompt, self.standing().steered.progress)
                .map(|()| state.listed = listed);
        }
        if let Err(error) = consolidated.and(touched) {
            tracing::warn!(
                "Workspace {} is saved, but its pages and its time are not: {error}",
                self.id()
            );
        }
    }

    /// Ends all turns and drops whatever the agents say after that.
    pub fn close(&self) {
        self.stop.press();
        let mut state = lock(&self.state);
        state.is_closed = true;
        state.group.dismiss();
        state.claim.release();
    }

    /// Saves everything, and hands over the agents for them to be shut down.
    pub fn flush(&self) -> (Result<()>, Vec<Agent>) {
        let mut state = lock(&self.state);
        state.is_closed = true;
        let saved =
            if state.capture.is_saved() { Ok(()) } else { state.capture.save(Vec::new(), None) };
        if saved.is_ok() {
            self.tidy(&mut state, true);
        }
        state.claim.release();
        (saved, state.group.dismiss())
    }

    /// The events so far, their number, and whether they come from several sources.
    pub fn contents(&self) -> Result<(Contents, u64, bool)> {
        let State { capture, .. } = &*self.state()?;
        Ok((capture.contents(), capture.timeline().events, capture.timeline().shows_sources))
    }
}

impl Followed for Workspace {
    fn join(self: Arc<Self>, cursor: Option<&str>) -> Result<Joined> {
        let mut state = self.state()?;
        self.prepare_for_reader(&mut state);
        self.settle(&mut state);
        let now = self.cursor(&state);
        let snapshot = (cursor != Some(&now)).then(|| state.capture.timeline().snapshot(self.id()));
        let opening = snapshot.into_iter().chain([LiveEvent::Status(lock(&self.status).clone())]);
        Ok(self.feed.join(opening.map(|event| EncodedEvent::new(&event, Some(&now))).collect()))
    }
}
