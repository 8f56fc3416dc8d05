//! What every source looks like to the routes: a chain of objects.

use std::ops::Range;

use ringside_protocol::{ObjectId, Progress, RawRow, SessionId, Share};

use crate::{
    edits::edits_of_rows,
    entry::Entry,
    error::{Result, no_object},
    facts::{LocatedFact, facts_of_rows},
    pattern::Pattern,
    progress::{TurnSignal, progress_of},
    rewinds::{Rewinds, TurnMark, mark_undone, rows_in},
};

/// How far back bookkeeping is stepped over, to find where a session stands.
const OBJECTS_FOR_PROGRESS: usize = 4;

/// A transcript, opened for one request. A key names an object within it, for good.
pub trait Transcript: Send {
    /// Reads the object with this key, or the newest.
    fn read(&self, key: Option<&str>) -> Result<Object>;

    /// Like `read`, but free to leave out all entries if none of them matches `pattern`.
    fn skim(&self, key: Option<&str>, _pattern: &Pattern) -> Result<Object> {
        self.read(key)
    }

    /// An object with its facts, in order. Where only rows are kept, they are what the rows say.
    fn read_with_facts(&self, key: Option<&str>) -> Result<Object> {
        let object = self.read(key)?;
        let facts = edits_of_rows(&object.entries);
        Ok(object.with_facts(facts))
    }

    /// Like `read_with_facts`, but free to leave out all entries, and all facts but usage.
    fn read_usage(&self, key: Option<&str>) -> Result<Object> {
        self.read_with_facts(key)
    }

    /// Like `read`, with an [`Inspection`] that has the records of these raw rows, if records are kept.
    fn inspect(&self, key: Option<&str>, _rows: Range<u32>) -> Result<Object> {
        self.read(key)
    }

    /// Where it stands, unless its end shows no turn.
    fn progress(&self) -> Result<Option<Progress>> {
        progress_in_objects(self)
    }

    /// The records of an object as lines, and the key of the next, if they are rows of a database.
    fn extract(&self, _key: &str) -> Result<(Vec<u8>, Option<String>)> {
        Err(no_object())
    }

    /// Whether its source may have told of edits and usage that were not kept.
    fn lacks_facts(&self) -> bool {
        false
    }

    /// Whether a later object may take back the rows of an earlier one, which does not show in it.
    fn may_rewind(&self) -> bool {
        false
    }

    /// The key and raw row near a share of the transcript.
    fn locate(&self, fraction: f64) -> Result<(String, RawRow)>;
}

/// One decoded object and its place in the chain.
#[derive(Default)]
pub struct Object {
    /// Names it within its transcript, for good.
    pub key: String,
    /// Its raw rows.
    pub entries: Vec<Entry>,
    /// What its records say about turns, each at the raw row where its record starts.
    pub turns: Vec<(u32, TurnMark)>,
    /// Its facts, if they were asked for.
    pub facts: Vec<LocatedFact>,
    /// What its records are, if that was asked for.
    pub inspection: Inspection,
    /// The key of the object before it.
    pub prev: Option<String>,
    /// The key of the object after it, where that is known.
    pub next: Option<String>,
    /// Whether its neighbours may hold the same rows.
    pub may_repeat: bool,
    /// Roughly where it lies in the transcript.
    pub share: Option<Share>,
    /// Whether rows are labelled with their sources.
    pub shows_sources: bool,
    /// Where a workspace's stream was when the object was read.
    pub stream_cursor: Option<String>,
}

/// What lies behind the rows of an object.
#[derive(Default)]
pub struct Inspection {
    /// The raw rows whose records are wanted.
    pub rows: Range<u32>,
    /// Those records, indented for reading.
    pub records: Vec<String>,
    /// The type of each record of the object that its provider does not know.
    pub unknown_types: Vec<String>,
    /// How many of its records cannot be read.
    pub damaged: u64,
    /// Its last word on the turn, and the number of raw rows up to and with that record.
    pub signal: Option<(usize, TurnSignal)>,
}

impl Inspection {
    /// Keeps the record that gave these raw rows, if it is wanted.
    pub fn offer(&mut self, rows: Range<usize>, record: impl FnOnce() -> String) {
        if rows.start.max(self.rows.start as usize) < rows.end.min(self.rows.end as usize) {
            self.records.push(record());
        }
    }
}

impl Object {
    /// An empty object in a transcript whose objects are simply counted.
    pub fn numbered(index: u64, count: u64) -> Self {
        let share = |index: u64| index as f64 / count as f64;
        Self {
            key: index.to_string(),
            prev: index.checked_sub(1).map(|prev| prev.to_string()),
            next: (index + 1 < count).then(|| (index + 1).to_string()),
            share: Some(Share { start: share(index), end: share(index + 1) }),
            ..Self::default()
        }
    }

    /// The same with these facts, and those that its rows say.
    pub fn with_facts(self, mut facts: Vec<LocatedFact>) -> Self {
        facts.extend(facts_of_rows(&self.entries, 0));
        facts.sort_by_key(|located| located.row);
        Self { facts, ..self }
    }

    /// Marks the rows that the object's own records take back.
    pub fn mark_own_rewinds(&mut self) {
        let mut rewinds = Rewinds::default();
        self.turns.iter().for_each(|&(row, mark)| rewinds.add((0, row), mark));
        mark_undone(&mut self.entries, rows_in(rewinds.undone(), 0));
    }

    /// The stream's cursor, if this is the last object.
    pub fn end_cursor(&self) -> String {
        let bytes = || {
            self.entries
                .iter()
                .map(|entry| entry.text.len() + usize::from(entry.undone))
                .sum::<usize>()
        };
        self.stream_cursor
            .clone()
            .unwrap_or_else(|| format!("{}.{}.{}", self.key, self.entries.len(), bytes()))
    }

    /// One of its raw rows.
    pub fn entry(&self, row: RawRow) -> Result<&Entry> {
        self.entries.get(row.0 as usize).ok_or_else(no_object)
    }
}

/// Where a transcript stands, going by its last objects.
pub fn progress_in_objects(transcript: &(impl Transcript + ?Sized)) -> Result<Option<Progress>> {
    let (mut key, mut later_signal) = (None, None);
    for _ in 0..OBJECTS_FOR_PROGRESS {
        let Object { entries, inspection, prev, .. } = transcript.inspect(key.as_deref(), 0..0)?;
        let signal = later_signal.or(inspection.signal);
        let progress = progress_of(&entries, signal);
        if progress.is_some() || prev.is_none() {
            return Ok(progress);
        }
        (key, later_signal) = (prev, signal.map(|(_, signal)| (usize::MAX, signal)));
    }
    Ok(None)
}

/// The number in the key of a counted object, or that of the last.
pub fn numbered_index(key: Option<&str>, count: u64) -> Result<u64> {
    let index = match key {
        Some(key) => key.parse().ok().filter(|it: &u64| *it < count && it.to_string() == key),
        None => count.checked_sub(1),
    };
    index.ok_or_else(no_object)
}

/// The key and raw row near a share of a transcript of `count` numbered objects.
pub fn locate_numbered(
    transcript: &dyn Transcript,
    count: u64,
    fraction: f64,
) -> Result<(String, RawRow)> {
    let position = fraction * count as f64;
    let index = (position as u64).min(count.saturating_sub(1));
    let Object { key, entries, .. } = transcript.read(Some(&index.to_string()))?;
    let row = ((position - index as f64) * entries.len() as f64) as usize;
    Ok((key, RawRow(row.min(entries.len().saturating_sub(1)) as u32)))
}

/// Whether a transcript that changed at this time counts as active.
pub fn is_recent(updated_at: i64) -> bool {
    now().abs_diff(updated_at) < 60_000
}

/// The present moment, in milliseconds since the Unix epoch.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// Binds a key to its transcript.
pub fn object_id(session: &SessionId, key: &str) -> ObjectId {
    format!("{session}.{key}").into()
}

/// The key in an id, unless the id is another transcript's.
pub fn object_key<'a>(session: &SessionId, id: &'a ObjectId) -> Result<&'a str> {
    let key = id.as_str().strip_prefix(session.as_str()).and_then(|rest| rest.strip_prefix('.'));
    key.ok_or_else(no_object)
}
