//! A workspace in memory. One lock orders all that happens to it, and each change ends by telling
//! its readers.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use ringside_agents::{Agent, Envelope, Report, Source};
use ringside_protocol::{LiveEvent, RawRow, SessionId, Steer, WorkspaceStatus};
use tokio::sync::mpsc::Receiver;

use super::{Capture, Feed, Followed, Frame, Joined, capture::Contents, crew::Crew};
use crate::{
    blob::Deadline,
    error::{Result, no_transcript},
    hex::new_secret,
    store::Stored,
    threads::{blocking, lock},
    transcript::{Object, Transcript, numbered_index},
};

/// An agent's reports are taken at most this often, so that a flood of deltas becomes a few events.
const REPORT_PAUSE: Duration = Duration::from_millis(10);
const REPORTS_AT_ONCE: usize = 256;
/// How often the list's entry is rewritten, and other servers' commits are looked for.
const HOUSEKEEPING: Duration = Duration::from_secs(1);
/// How long an unused workspace is held. Letting it go ends its agents' connections.
const LINGER: Duration = Duration::from_secs(60);
const LINGER_CONNECTED: Duration = Duration::from_secs(3600);

pub struct Workspace {
    pub stored: Stored,
    feed: Feed,
    /// Tells the cursors of this time in memory from those of any other.
    epoch: String,
    state: Mutex<State>,
    /// For the list, which must not wait for the lock.
    is_in_turn: AtomicBool,
}

struct State {
    capture: Capture,
    crew: Crew,
    /// What readers were last told.
    status: WorkspaceStatus,
    version: u64,
    used: Instant,
    caught_up: Instant,
    /// The events and the title that the list's entry stands for, and when that was written.
    listed: (u64, Option<String>, Instant),
    is_closed: bool,
}

impl Workspace {
    pub fn open(stored: Stored, sources: Vec<Source>, deadline: Deadline) -> Result<Arc<Self>> {
        let mut capture = Capture::open(stored.journal()?, deadline)?;
        if !sources.is_empty() {
            capture.queue.recover();
        }
        let (now, timeline) = (Instant::now(), capture.timeline());
        let state = Mutex::new(State {
            listed: (timeline.events, timeline.first_prompt().map(Into::into), now),
            capture,
            crew: Crew::new(sources),
            status: WorkspaceStatus::default(),
            version: 0,
            used: now,
            caught_up: now,
            is_closed: false,
        });
        let epoch = new_secret()?[..8].to_owned();
        let workspace = Arc::new(Self {
            stored,
            feed: Feed::default(),
            epoch,
            state,
            is_in_turn: false.into(),
        });
        workspace.change(|_| Ok(())).map(|()| workspace)
    }

    pub fn id(&self) -> &SessionId {
        self.stored.id()
    }

    pub fn is_in_turn(&self) -> bool {
        self.is_in_turn.load(Ordering::Relaxed)
    }

    fn state(&self) -> Result<MutexGuard<'_, State>> {
        Some(lock(&self.state)).filter(|state| !state.is_closed).ok_or_else(no_transcript)
    }

    fn cursor(&self, state: &State) -> String {
        format!("{}.{}", self.epoch, state.version)
    }

    fn change(self: &Arc<Self>, work: impl FnOnce(&mut State) -> Result<()>) -> Result<()> {
        let mut state = self.state()?;
        let outcome = work(&mut state);
        self.settle(&mut state, |_| false);
        outcome
    }

    /// Connects the agents that are needed or `wanted`, and tells readers what has changed.
    fn settle(self: &Arc<Self>, state: &mut State, wanted: impl Fn(&str) -> bool) {
        for (seat, reports) in state.crew.connect(&state.capture.queue, wanted) {
            tokio::spawn(listen(Arc::downgrade(self), seat, reports));
        }
        let timeline = state.capture.timeline_mut();
        if self.feed.has_readers() {
            let events = timeline.take_changes(self.id());
            state.version += u64::from(!events.is_empty());
            self.feed.advance(&events, &self.cursor(state));
        } else {
            state.version += u64::from(timeline.skip_changes());
        }
        self.is_in_turn.store(state.crew.is_in_turn(), Ordering::Relaxed);
        let status = state.crew.status(&state.capture.queue);
        if status != state.status {
            self.feed.send(&LiveEvent::Status(status.clone()));
            state.status = status;
        }
    }

    /// Takes in other servers' commits, before a request is answered.
    pub fn refresh(self: &Arc<Self>, deadline: Deadline) -> Result<()> {
        self.change(|state| {
            state.used = Instant::now();
            state.capture.catch_up(deadline)
        })
    }

    pub fn connect_all(self: &Arc<Self>) -> Result<()> {
        self.settle(&mut *self.state()?, |_| true);
        Ok(())
    }

    /// Returns once the events are durable.
    pub fn post(self: &Arc<Self>, events: Vec<Envelope>) -> Result<()> {
        self.change(|state| state.capture.save(events, None))?;
        self.tidy(&mut *self.state()?, false);
        Ok(())
    }

    pub fn steer(self: &Arc<Self>, command: Steer) -> Result<WorkspaceStatus> {
        self.change(|state| state.crew.steer(command, &mut state.capture))?;
        let mut state = self.state()?;
        self.tidy(&mut state, false);
        Ok(state.status.clone())
    }

    /// Says whether the store is so far behind that the agent should wait.
    fn hear(self: &Arc<Self>, seat: usize, reports: Vec<Report>) -> Result<bool> {
        let mut state = self.state()?;
        let State { crew, capture, .. } = &mut *state;
        for report in reports {
            if let Report::Bookmark(new) = &report
                && capture.queue.bookmarks.values().all(|known| known.session != new.session)
            {
                // At worst, the next start lists the session a second time.
                _ = self.stored.claim_session(&new.session);
            }
            crew.hear(seat, report, capture);
        }
        // If this fails, the next tick tries again.
        _ = crew.advance(capture);
        state.used = Instant::now();
        self.settle(&mut state, |_| false);
        Ok(state.capture.is_backlog_full())
    }

    /// Does what is due. Says whether the workspace could be let go.
    pub fn tick(self: &Arc<Self>) -> Result<bool> {
        let mut state = self.state()?;
        let State { crew, capture, caught_up, .. } = &mut *state;
        // Whatever fails here stays due.
        _ = crew.advance(capture);
        let has_saved = capture.is_backup_due() && capture.save(Vec::new(), None).is_ok();
        if self.feed.has_readers() && caught_up.elapsed() >= HOUSEKEEPING {
            *caught_up = Instant::now();
            _ = capture.catch_up(Deadline::start());
        }
        self.settle(&mut state, |_| false);
        if has_saved {
            self.tidy(&mut state, true);
        }
        let linger = if state.crew.is_connected() { LINGER_CONNECTED } else { LINGER };
        Ok(state.used.elapsed() > linger
            && state.capture.is_saved()
            && !state.crew.has_work(&state.capture.queue))
    }

    /// Stores what follows from a save. The commits hold all of it, so a failure can wait for the next.
    fn tidy(&self, state: &mut State, at_once: bool) {
        _ = state.capture.consolidate();
        let (timeline, (events, title, written)) = (state.capture.timeline(), &state.listed);
        let is_stale = *events != timeline.events
            && (at_once || *events == 0 || written.elapsed() >= HOUSEKEEPING);
        let prompt = timeline.first_prompt();
        if (is_stale || title.as_deref() != prompt) && self.stored.touch(prompt).is_ok() {
            state.listed = (timeline.events, prompt.map(Into::into), Instant::now());
        }
    }

    /// Ends all turns and drops whatever the agents say after that.
    pub fn close(&self) {
        let mut state = lock(&self.state);
        state.is_closed = true;
        state.crew.cancel();
        state.crew.dismiss();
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
        (saved, state.crew.dismiss())
    }

    /// The events so far, their number, and whether they come from several sources.
    pub fn contents(&self) -> Result<(Contents, u64, bool)> {
        let State { capture, .. } = &*self.state()?;
        Ok((capture.contents(), capture.timeline().events, capture.timeline().shows_sources))
    }

    pub fn transcript(self: Arc<Self>, deadline: Deadline) -> Box<dyn Transcript> {
        Box::new(Rows { workspace: self, deadline })
    }
}

async fn listen(workspace: Weak<Workspace>, seat: usize, mut reports: Receiver<Report>) {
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
        let Ok(must_wait) = blocking(move || workspace.hear(seat, batch)).await else { return };
        is_backlog_full = must_wait;
        if !is_flood {
            tokio::time::sleep(REPORT_PAUSE).await;
        }
    }
}

impl Followed for Workspace {
    fn join(self: Arc<Self>, cursor: Option<&str>) -> Result<Joined> {
        let mut state = self.state()?;
        // Someone is looking: show the state of the agents that are about to be, or have been, used.
        let (is_new, bookmarks) =
            (state.capture.timeline().events == 0, state.capture.queue.bookmarks.clone());
        self.settle(&mut state, |agent| is_new || bookmarks.contains_key(agent));
        let now = self.cursor(&state);
        let snapshot = (cursor != Some(&now)).then(|| state.capture.timeline().snapshot(self.id()));
        let opening = snapshot.into_iter().chain([LiveEvent::Status(state.status.clone())]);
        Ok(self.feed.join(opening.map(|event| Frame::new(&event, Some(&now))).collect()))
    }
}

/// The newest objects come from memory, and the others from the store.
struct Rows {
    workspace: Arc<Workspace>,
    deadline: Deadline,
}

impl Transcript for Rows {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        let state = self.workspace.state()?;
        let timeline = state.capture.timeline();
        let index = numbered_index(key, timeline.count())?;
        let outline = Object {
            stream_cursor: Some(self.workspace.cursor(&state)),
            ..timeline.outline(index)
        };
        let held = timeline.rows(index).map(<[_]>::to_vec);
        let sealed = state.capture.journal.segments(timeline.count(), self.deadline);
        drop(state);
        let entries =
            held.map_or_else(|| sealed.read(Some(&outline.key)).map(|it| it.entries), Ok)?;
        Ok(Object { entries, ..outline })
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        let count = self.workspace.state()?.capture.timeline().count();
        crate::transcript::locate_numbered(self, count, fraction)
    }
}
