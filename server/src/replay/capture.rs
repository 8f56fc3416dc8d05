//! Replaying a workspace: its events go through a timeline of their own, in the order of arrival.

use bytes::Bytes;
use ringside_agents::{Envelope, OpenAsks};
use ringside_model::{deadline::Deadline, error::Result, text::split_lines};
use ringside_protocol::{Ask, EventSummary, LiveEvent, SessionId};

use super::{CONTEXT, Cue, Recording, Start, no_position};
use crate::workspace::{CaptureCheckpoint, Contents, Timeline, Workspace, events_of};

/// A position is the number of events applied.
pub struct CaptureRecording {
    session: SessionId,
    contents: Contents,
    total: u64,
    shows_sources: bool,
    timeline: Timeline,
    asks: OpenAsks,
    next_batch: u64,
    unread: Bytes,
    events_read: u64,
}

impl CaptureRecording {
    pub fn new(workspace: &Workspace) -> Result<Self> {
        let (contents, total, shows_sources) = workspace.contents()?;
        Ok(Self {
            session: workspace.id().clone(),
            contents,
            total,
            shows_sources,
            timeline: Timeline::default(),
            asks: OpenAsks::default(),
            next_batch: 0,
            unread: Bytes::new(),
            events_read: 0,
        })
    }
}

impl Recording for CaptureRecording {
    type Event = Envelope;

    fn wind(&mut self, start: &Start) -> Result<Option<String>> {
        let target = match start {
            Start::Beginning => 0,
            Start::Fraction(fraction) => (fraction * self.total as f64).round() as u64,
            Start::Position(position) => {
                position.parse().ok().filter(|&it| it <= self.total).ok_or_else(no_position)?
            }
        };
        let latest = target.saturating_sub(CONTEXT as u64 + 1);
        let checkpoint = self.contents.journal.checkpoint(latest, Deadline::start())?;
        let CaptureCheckpoint { commits, timeline, .. } = checkpoint.unwrap_or_default();
        (self.next_batch, self.events_read, self.timeline) = (commits, timeline.events, timeline);
        // An agent that waits says little, so what it waits on lies just before the checkpoint.
        if let Some(batch) =
            commits.checked_sub(1).map_or(Ok(None), |it| self.contents.batch(it))?
        {
            events_of(&batch).for_each(|event| self.asks.note(&event));
        }
        // Rows look as they do in the transcript, even before its second source has spoken.
        self.timeline.shows_sources = self.shows_sources;
        Ok((target > 0).then(|| target.to_string()))
    }

    fn next(&mut self) -> Result<Option<Cue<Envelope>>> {
        loop {
            let Some(length) = split_lines(&self.unread).next().map(<[u8]>::len) else {
                let Some(batch) = self.contents.batch(self.next_batch)? else { return Ok(None) };
                (self.unread, self.next_batch) = (batch, self.next_batch + 1);
                continue;
            };
            if let Some(event) = events_of(&self.unread.split_to(length)).next() {
                self.events_read += 1;
                let position = self.events_read.to_string();
                let summary =
                    EventSummary { position, at: Some(event.timestamp), label: event.label() };
                return Ok(Some(Cue {
                    summary,
                    fraction: self.events_read as f64 / self.total as f64,
                    event,
                }));
            }
        }
    }

    fn apply(&mut self, event: &Envelope) {
        self.timeline.apply(event);
        self.asks.note(event);
        while self.timeline.oldest_frozen().is_some() {
            self.timeline.forget_oldest_frozen();
        }
    }

    fn snapshot(&mut self) -> LiveEvent {
        self.timeline.skip_changes();
        self.timeline.snapshot(&self.session)
    }

    fn take_changes(&mut self) -> Vec<LiveEvent> {
        self.timeline.take_changes(&self.session)
    }

    fn ask(&self) -> Option<Ask> {
        self.asks.first().cloned()
    }

    fn detail(event: &Envelope) -> String {
        serde_json::to_string_pretty(event).unwrap_or_default()
    }
}
