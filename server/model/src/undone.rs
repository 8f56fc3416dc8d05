//! The rewinds that reach from one object of a log into an earlier one, which take a pass over it all.

use std::ops::Range;

use ringside_protocol::{LiveEvent, RawRow, RowSpan, SessionId};
use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    rewinds::{Rewinds, TurnMark, mark_undone, rows_in},
    transcript::{Object, Transcript, object_id},
};

/// The raw rows that rewinds took back, under the keys of their objects.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Undone(Vec<(String, Range<u32>)>);

impl Undone {
    /// Reads a whole transcript, if that can show anything.
    pub fn of(transcript: &dyn Transcript) -> Result<Self> {
        let mut pass = Pass::default();
        pass.read_on(transcript, || true)?;
        Ok(pass.undone())
    }

    /// Whether a raw row of an object is among them.
    pub fn has(&self, key: &str, row: RawRow) -> bool {
        self.0.iter().any(|(own, rows)| own == key && rows.contains(&row.0))
    }

    /// Marks those of an object.
    pub fn mark(&self, object: &mut Object) {
        let own = self.0.iter().filter(|(key, _)| *key == object.key);
        mark_undone(&mut object.entries, own.map(|(_, rows)| rows.clone()));
    }

    /// Whether nothing was taken back.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What tells a viewer of them.
    pub fn event(&self, session: &SessionId) -> LiveEvent {
        let spans = self.0.iter().map(|(key, rows)| RowSpan {
            object_id: object_id(session, key),
            start: RawRow(rows.start),
            end: RawRow(rows.end),
        });
        LiveEvent::Undone { spans: spans.collect() }
    }
}

/// How far a log has been read.
#[derive(Default)]
pub struct Pass {
    rewinds: Rewinds,
    /// The key of each object, and the number of its raw rows.
    objects: Vec<(String, u32)>,
    /// How many marks of the last one have been taken in. It may yet get more.
    marks: usize,
    /// Where the log's stream was at its end.
    pub cursor: String,
}

impl Pass {
    /// Reads to the end of the log, or until it is no longer wanted.
    pub fn read_on(
        &mut self,
        transcript: &dyn Transcript,
        is_wanted: impl Fn() -> bool,
    ) -> Result<()> {
        let mut next = match self.objects.last() {
            _ if !transcript.may_rewind() => None,
            Some((key, _)) => Some(key.clone()),
            None => Some(transcript.locate(0.0)?.0),
        };
        while let Some(key) = next.filter(|_| is_wanted()) {
            let object = transcript.read(Some(&key))?;
            self.add(key, object.entries.len() as u32, &object.turns);
            (self.cursor, next) = (object.end_cursor(), object.next);
        }
        Ok(())
    }

    /// Takes in the next object, or the last one again, which has so many raw rows.
    pub fn add(&mut self, key: String, rows: u32, turns: &[(u32, TurnMark)]) {
        let known = self.objects.pop_if(|(last, _)| *last == key).map_or(0, |_| self.marks);
        let number = self.objects.len() as u64;
        for &(row, mark) in turns.iter().skip(known) {
            self.rewinds.add((number, row), mark);
        }
        self.objects.push((key, rows));
        self.marks = turns.len();
    }

    /// What it has found so far.
    pub fn undone(&self) -> Undone {
        let of_object = |((key, count), number): (&(String, u32), u64)| {
            let rows =
                rows_in(self.rewinds.undone(), number).map(|it| it.start..it.end.min(*count));
            rows.filter(|rows| !rows.is_empty()).map(|rows| (key.clone(), rows)).collect::<Vec<_>>()
        };
        Undone(self.objects.iter().zip(0..).flat_map(of_object).collect())
    }
}
