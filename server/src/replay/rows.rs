//! Replaying a log or an import: each raw row is an event.

use std::sync::Arc;

use ringside_model::{
    entry::{Entry, Kind},
    error::Result,
    json::Json,
    text::one_line,
    transcript::{Object, Transcript},
};
use ringside_protocol::{Cursor, EventSummary, LiveEvent, RawRow, SessionId};
use ringside_sources::providers::ringside::write_entry;

use super::{CONTEXT, Cue, DETAIL_BYTES, Recording, Start, no_position};
use crate::page::Pager;

/// A position is a raw row and its object's key.
pub struct RowRecording {
    session: SessionId,
    transcript: Box<dyn Transcript>,
    /// The object that is being read, and its next row.
    reading: (Arc<Object>, usize),
    /// The object on screen, and how many of its rows are.
    shown: (Arc<Object>, usize),
    /// How many of those the reader has been sent.
    sent: usize,
    /// What the reader has not been sent of the object before. `None` is too much to send.
    behind: Option<Vec<LiveEvent>>,
}

impl RowRecording {
    pub fn new(session: SessionId, transcript: Box<dyn Transcript>) -> Self {
        let nowhere = (Arc::default(), 0);
        Self {
            session,
            transcript,
            reading: nowhere.clone(),
            shown: nowhere,
            sent: 0,
            behind: None,
        }
    }

    fn with_pager<T>(&self, work: impl FnOnce(Pager) -> T) -> T {
        let (object, rows) = &self.shown;
        let outline = Object {
            key: object.key.clone(),
            prev: object.prev.clone(),
            share: object.share,
            ..Object::default()
        };
        work(Pager::new(&self.session, &outline, &object.entries[..*rows]))
    }

    fn unsent(&self) -> Vec<LiveEvent> {
        let pages = self.with_pager(|pager| pager.changes(self.sent..self.shown.1));
        pages.into_iter().map(|page| LiveEvent::Rows { page }).collect()
    }

    /// The object and raw row of the event to start at.
    fn find(&self, start: &Start) -> Result<(Object, Option<usize>)> {
        let (key, RawRow(row)) = match start {
            Start::Beginning => {
                return Ok((self.transcript.read(Some(&self.transcript.locate(0.0)?.0))?, None));
            }
            Start::Fraction(fraction) => self.transcript.locate(*fraction)?,
            Start::Position(position) => {
                self.transcript.locate(0.0)?;
                let (row, key) = position.split_once('.').ok_or_else(no_position)?;
                let (row, object) =
                    (row.parse().map_err(|_| no_position())?, self.transcript.read(Some(key))?);
                return if row < object.entries.len() {
                    Ok((object, Some(row)))
                } else {
                    Err(no_position())
                };
            }
        };
        let (mut object, mut row) = (self.transcript.read(Some(&key))?, row as usize);
        while let Some(prev) = object.prev.as_ref().filter(|_| object.entries.is_empty()) {
            (object, row) = (self.transcript.read(Some(prev))?, usize::MAX);
        }
        let row = object.entries.len().checked_sub(1).map(|last| row.min(last));
        Ok((object, row))
    }
}

impl Recording for RowRecording {
    type Event = (Arc<Object>, usize);

    fn wind(&mut self, start: &Start) -> Result<Option<String>> {
        let (mut object, row) = self.find(start)?;
        let position = row.map(|row| format!("{row}.{}", object.key));
        if let Some(prev) = object.prev.as_ref().filter(|_| row.is_some_and(|row| row < CONTEXT)) {
            object = self.transcript.read(Some(prev))?;
        }
        self.reading = (Arc::new(object), 0);
        self.shown = self.reading.clone();
        Ok(position)
    }

    fn next(&mut self) -> Result<Option<Cue<Self::Event>>> {
        while self.reading.1 == self.reading.0.entries.len() {
            let Some(next) = &self.reading.0.next else { return Ok(None) };
            self.reading = (Arc::new(self.transcript.read(Some(next))?), 0);
        }
        let (object, row) = self.reading.clone();
        self.reading.1 += 1;
        let entry = &object.entries[row];
        let within = (row + 1) as f64 / object.entries.len() as f64;
        let fraction =
            object.share.map_or(within, |share| share.start + within * (share.end - share.start));
        let summary = EventSummary {
            position: format!("{row}.{}", object.key),
            at: entry.at,
            label: label(entry),
        };
        Ok(Some(Cue { summary, fraction, event: (object, row) }))
    }

    fn apply(&mut self, (object, row): &Self::Event) {
        if !Arc::ptr_eq(object, &self.shown.0) {
            // Rows simply follow only across one boundary, between neighbours.
            let follows = object.prev.as_ref() == Some(&self.shown.0.key);
            self.behind = self
                .behind
                .take()
                .filter(|behind| follows && behind.is_empty())
                .map(|_| self.unsent());
            self.sent = 0;
        }
        self.shown = (object.clone(), row + 1);
    }

    fn snapshot(&mut self) -> LiveEvent {
        (self.sent, self.behind) = (self.shown.1, Some(Vec::new()));
        LiveEvent::Snapshot { page: self.with_pager(|pager| pager.page(Cursor::End)) }
    }

    fn take_changes(&mut self) -> Vec<LiveEvent> {
        let Some(mut events) = self.behind.replace(Vec::new()) else {
            return vec![self.snapshot()];
        };
        events.extend(self.unsent());
        self.sent = self.shown.1;
        events
    }

    fn detail((object, row): &Self::Event) -> String {
        let Entry { kind, at, label, .. } = &object.entries[*row];
        let text = object.entries[*row].whole_text().head(DETAIL_BYTES);
        let mut line = Vec::new();
        _ = write_entry(
            &mut line,
            &Entry { at: *at, label: label.clone(), ..Entry::new(kind.clone(), text) },
        );
        Json::parse(&String::from_utf8_lossy(&line)).map(Json::pretty).unwrap_or_default()
    }
}

fn label(entry: &Entry) -> String {
    let (kind, words) = match &entry.kind {
        Kind::Call(call) => (call.name.clone(), &call.argument),
        Kind::Outcome(_) => ("result".into(), &entry.text),
        Kind::Message(role) | Kind::Notice(role) => {
            (format!("{role:?}").to_lowercase(), &entry.text)
        }
    };
    let words =
        ringside_model::markup::strip_ansi(&words[..words.floor_char_boundary(DETAIL_BYTES)]);
    format!("{} · {}", one_line(&kind, 40), one_line(&words, 60))
}
