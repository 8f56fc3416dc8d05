//! Finding, in the background, the rewinds that reach from one object of a log into an earlier one.
//!
//! A page has the marks of its own object at once. The others take a pass over the whole log, which
//! no reader waits for: pages get what is known so far, and streams tell of the rest.

use std::{
    collections::VecDeque,
    ops::Range,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use ringside_model::{
    error::Result,
    rewinds::{Rewinds, mark_undone, rows_in},
    sync::lock,
    transcript::{Object, Transcript, object_id},
};
use ringside_protocol::{LiveEvent, RawRow, RowSpan, SessionId};

use crate::{
    library::{ChangeMark, SessionHandle},
    threads::give_way,
};

/// The logs whose pass is remembered, so that it goes on from where it was when they grow.
const LOGS: usize = 32;
/// A pass waits this long, for the first paint or for more of a burst of writes.
const PAUSE: Duration = Duration::from_millis(150);

/// The raw rows that rewinds took back, under the keys of their objects.
#[derive(Default, PartialEq)]
pub struct Undone(Vec<(String, Range<u32>)>);

impl Undone {
    /// Reads a whole transcript, if that can show anything.
    pub fn of(transcript: &dyn Transcript) -> Result<Self> {
        let mut pass = Pass::default();
        pass.read_on(transcript, || true)?;
        Ok(pass.undone())
    }

    pub fn mark(&self, object: &mut Object) {
        let own = self.0.iter().filter(|(key, _)| *key == object.key);
        mark_undone(&mut object.entries, own.map(|(_, rows)| rows.clone()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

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
struct Pass {
    rewinds: Rewinds,
    /// The key of each object, and the number of its raw rows.
    objects: Vec<(String, u32)>,
    /// How many marks of the last one have been taken in. It may yet get more.
    marks: usize,
    cursor: String,
}

impl Pass {
    fn read_on(&mut self, transcript: &dyn Transcript, is_wanted: impl Fn() -> bool) -> Result<()> {
        let mut next = match self.objects.last() {
            _ if !transcript.may_rewind() => None,
            Some((key, _)) => Some(key.clone()),
            None => Some(transcript.locate(0.0)?.0),
        };
        while let Some(key) = next.filter(|_| is_wanted()) {
            let object = transcript.read(Some(&key))?;
            let known = self.objects.pop_if(|(last, _)| *last == key).map_or(0, |_| self.marks);
            let number = self.objects.len() as u64;
            for &(row, mark) in object.turns.iter().skip(known) {
                self.rewinds.add((number, row), mark);
            }
            self.objects.push((key, object.entries.len() as u32));
            (self.marks, self.cursor) = (object.turns.len(), object.end_cursor());
            next = object.next;
        }
        Ok(())
    }

    fn undone(&self) -> Undone {
        let of_object = |((key, count), number): (&(String, u32), u64)| {
            let rows =
                rows_in(self.rewinds.undone(), number).map(|it| it.start..it.end.min(*count));
            rows.filter(|rows| !rows.is_empty()).map(|rows| (key.clone(), rows)).collect::<Vec<_>>()
        };
        Undone(self.objects.iter().zip(0..).flat_map(of_object).collect())
    }
}

/// The logs that were read last, the latest first.
#[derive(Clone, Default)]
pub struct RewindFinder(Arc<Mutex<VecDeque<(SessionId, SharedKnown)>>>);

type SharedKnown = Arc<Mutex<Known>>;

struct Known {
    undone: Arc<Undone>,
    /// The state of the log when the last pass began.
    mark: Option<ChangeMark>,
    /// It is away while a thread reads on.
    pass: Option<Pass>,
}

impl RewindFinder {
    /// What is known so far. If the log has changed, more is looked for.
    pub fn undone(&self, id: &SessionId, session: &SessionHandle) -> Arc<Undone> {
        let (shared, mark) = (self.known(id), session.change_mark().ok());
        let mut known = lock(&shared);
        if known.mark != mark
            && let Some(pass) = known.pass.take()
        {
            known.mark = mark;
            let (shared, session) = (shared.clone(), session.clone());
            thread::spawn(move || read_on(pass, &session, &shared));
        }
        known.undone.clone()
    }

    /// Drops what was known of a log that has been replaced.
    pub fn forget(&self, id: &SessionId) {
        lock(&self.0).retain(|(known, _)| known != id);
    }

    fn known(&self, id: &SessionId) -> SharedKnown {
        let mut logs = lock(&self.0);
        let held = logs.iter().position(|(known, _)| known == id).and_then(|at| logs.remove(at));
        let fresh = || Known { undone: Arc::default(), mark: None, pass: Some(Pass::default()) };
        let known = held.map_or_else(|| Arc::new(Mutex::new(fresh())), |(_, known)| known);
        logs.truncate(LOGS - 1);
        logs.push_front((id.clone(), known.clone()));
        known
    }
}

fn read_on(mut pass: Pass, session: &SessionHandle, shared: &SharedKnown) {
    give_way();
    thread::sleep(PAUSE);
    let is_wanted = || Arc::strong_count(shared) > 1;
    let read = |pass: &mut Pass| pass.read_on(&*session.open_in_background()?, is_wanted);
    if session.is_replaced_since(&pass.cursor).unwrap_or(true) || read(&mut pass).is_err() {
        pass = Pass::default();
        // A log that cannot be read says so on its pages.
        _ = read(&mut pass);
    }
    let (undone, mut known) = (pass.undone(), lock(shared));
    if *known.undone != undone {
        known.undone = Arc::new(undone);
    }
    known.pass = Some(pass);
}
