//! Playing a transcript again, as the stream that it would have made. Nothing is written.
//!
//! A [`Recording`] knows one kind of transcript: `capture` for workspaces, `rows` for all others. The
//! [`Player`] holds only the few events on either side of its position.

mod capture;
mod rows;

use std::{collections::VecDeque, time::Duration};

use ringside_model::error::{Result, bad_request};
use ringside_protocol::{Ask, EventSummary, LiveEvent, ReplayProgress, ReplayQuery};

pub use self::{capture::CaptureRecording, rows::RowRecording};

/// Events listed on either side of the position.
const CONTEXT: usize = 10;
const DETAIL_BYTES: usize = 4 << 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// Between events that have no time.
const UNTIMED_PAUSE: Duration = Duration::from_millis(500);
/// Events applied in one step, however fast the replay.
const EVENTS_PER_STEP: usize = 2000;

/// Where a replay starts.
pub enum Start {
    Beginning,
    Position(String),
    Fraction(f64),
}

impl Start {
    pub fn new(query: &ReplayQuery) -> Result<Self> {
        match (&query.position, query.fraction) {
            (None, None | Some(0.0)) => Ok(Self::Beginning),
            (Some(position), None) => Ok(Self::Position(position.clone())),
            (None, Some(fraction @ 0.0..=1.0)) => Ok(Self::Fraction(fraction)),
            _ => Err(bad_request("Give a position, or a fraction between 0 and 1.")),
        }
    }
}

fn no_position() -> ringside_protocol::ApiError {
    bad_request("The transcript has no such position.")
}

pub struct Cue<E> {
    summary: EventSummary,
    fraction: f64,
    event: E,
}

/// The events of a transcript, and the picture that they make.
pub trait Recording: Send + 'static {
    type Event: Send;

    /// Winds to a little before `start`, and returns its position. `None` is before the first event.
    fn wind(&mut self, start: &Start) -> Result<Option<String>>;
    fn next(&mut self) -> Result<Option<Cue<Self::Event>>>;
    fn apply(&mut self, event: &Self::Event);
    /// The picture as it is. Changes count from here.
    fn snapshot(&mut self) -> LiveEvent;
    fn take_changes(&mut self) -> Vec<LiveEvent>;
    /// What an agent is waiting on.
    fn ask(&self) -> Option<Ask> {
        None
    }
    /// The event as it was recorded, indented.
    fn detail(event: &Self::Event) -> String;
}

/// A recording at some position.
pub trait Playback: Send {
    fn snapshot(&mut self) -> LiveEvent;
    fn progress(&self) -> ReplayProgress;
    /// How long after the last event the next one comes. `None` at the end.
    fn pause(&self) -> Option<Duration>;
    /// Applies the next event and those within `time` of it. Returns the changes and the time they took.
    fn play(&mut self, time: Duration) -> Result<(Vec<LiveEvent>, Duration)>;
}

pub struct Player<R: Recording> {
    recording: R,
    /// The last one is the position.
    past: VecDeque<Cue<R::Event>>,
    coming: VecDeque<Cue<R::Event>>,
}

impl<R: Recording> Player<R> {
    pub fn start(mut recording: R, start: &Start) -> Result<Box<dyn Playback>> {
        let target = recording.wind(start)?;
        let mut player = Self { recording, past: VecDeque::new(), coming: VecDeque::new() };
        player.read_ahead()?;
        while target.is_some()
            && player.past.back().map(|cue| &cue.summary.position) != target.as_ref()
        {
            if player.coming.is_empty() {
                return Err(no_position());
            }
            player.step()?;
        }
        Ok(Box::new(player))
    }

    fn read_ahead(&mut self) -> Result<()> {
        while self.coming.len() < CONTEXT {
            let Some(cue) = self.recording.next()? else { break };
            self.coming.push_back(cue);
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        if let Some(cue) = self.coming.pop_front() {
            self.recording.apply(&cue.event);
            self.past.push_back(cue);
            self.past.drain(..self.past.len().saturating_sub(CONTEXT + 1));
        }
        self.read_ahead()
    }
}

impl<R: Recording> Playback for Player<R> {
    fn snapshot(&mut self) -> LiveEvent {
        self.recording.snapshot()
    }

    fn progress(&self) -> ReplayProgress {
        let now = self.past.back();
        let mut detail = now.map(|cue| R::detail(&cue.event)).unwrap_or_default();
        if detail.len() > DETAIL_BYTES {
            detail.truncate(detail.floor_char_boundary(DETAIL_BYTES - '…'.len_utf8()));
            detail.push('…');
        }
        ReplayProgress {
            position: now.map(|cue| cue.summary.position.clone()),
            fraction: if self.coming.is_empty() {
                1.0
            } else {
                now.map_or(0.0, |cue| cue.fraction)
            },
            detail,
            events: self.past.iter().chain(&self.coming).map(|cue| cue.summary.clone()).collect(),
            last: self.coming.is_empty(),
            ask: self.recording.ask(),
        }
    }

    fn pause(&self) -> Option<Duration> {
        let next = self.coming.front()?;
        let Some(last) = self.past.back() else { return Some(Duration::ZERO) };
        let millis =
            next.summary.at.zip(last.summary.at).map(|(next, last)| next.saturating_sub(last));
        let pause = millis.map(|millis| Duration::from_millis(millis.try_into().unwrap_or(0)));
        Some(pause.unwrap_or(UNTIMED_PAUSE).min(LONGEST_PAUSE))
    }

    fn play(&mut self, time: Duration) -> Result<(Vec<LiveEvent>, Duration)> {
        let mut taken = Duration::ZERO;
        self.step()?;
        for _ in 1..EVENTS_PER_STEP {
            let Some(pause) = self.pause().filter(|&pause| taken + pause <= time) else { break };
            taken += pause;
            self.step()?;
        }
        Ok((self.recording.take_changes(), taken))
    }
}
