//! Which turns were taken back.
//!
//! Logs only grow, so a rewind leaves its turns in place, and shows only in a later record. Each
//! object has [`TurnMark`]s, and [`Rewinds`] is their fold, in reading order.

use std::{collections::HashMap, ops::Range};

use crate::{entry::Entry, hash::fingerprint};

/// Records since the last prompt that are remembered, and how far back through them a parent is followed.
const RECENT_RECORDS: usize = 4096;
const ANCESTORS: usize = 64;

/// Stands for the id of a record, within one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(u64);

impl RecordId {
    /// The parent of a conversation's first record.
    pub const ROOT: Self = Self(0);

    /// Of a record that its agent calls this.
    pub fn of(id: &str) -> Self {
        Self(fingerprint(id))
    }
}

/// What a record says about the order of turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnMark {
    /// A turn starts. If an earlier one has the same parent, this takes its place.
    Prompt {
        /// Its record, if that has an id.
        id: Option<RecordId>,
        /// The record that it follows, if records form a tree.
        parent: Option<RecordId>,
    },
    /// Another message of a tree.
    Message {
        /// Its record.
        id: RecordId,
        /// The record that it follows.
        parent: RecordId,
    },
    /// A record of a tree that is no message. To follow it is to follow its parent.
    Bookkeeping {
        /// Its record.
        id: RecordId,
        /// The record that it follows.
        parent: RecordId,
    },
    /// So many of the latest turns that stand are taken back.
    RollBack(usize),
    /// This turn and all after it are taken back.
    RevertTo(RecordId),
}

/// The number of an object, and a raw row in it.
pub type RowPlace = (u64, u32);

/// The turns so far, and the stretches of rows that were taken back.
#[derive(Default)]
pub struct Rewinds {
    /// Where each turn that stands starts.
    standing: Vec<RowPlace>,
    by_id: HashMap<RecordId, RowPlace>,
    /// The first turn that followed each record.
    by_parent: HashMap<RecordId, RowPlace>,
    /// For bookkeeping, its parent.
    recent: HashMap<RecordId, Option<RecordId>>,
    /// In order, and apart.
    undone: Vec<Range<RowPlace>>,
}

impl Rewinds {
    /// Takes in the next mark, whose record starts at `place`.
    pub fn add(&mut self, place: RowPlace, mark: TurnMark) {
        let first_undone = match mark {
            TurnMark::Prompt { id, parent } => return self.start_turn(place, id, parent),
            TurnMark::Message { id, parent } => {
                // Where replies have no parent, a prompt without one means nothing.
                if parent == RecordId::ROOT {
                    self.by_parent.remove(&parent);
                }
                return self.remember(id, None);
            }
            TurnMark::Bookkeeping { id, parent } => return self.remember(id, Some(parent)),
            TurnMark::RollBack(turns) => {
                self.standing.get(self.standing.len().saturating_sub(turns))
            }
            TurnMark::RevertTo(id) => self.by_id.get(&id),
        };
        if let Some(&start) = first_undone {
            self.undo(start..place);
        }
    }

    fn start_turn(&mut self, place: RowPlace, id: Option<RecordId>, parent: Option<RecordId>) {
        // A resumed session may write a record again.
        if id.is_some_and(|id| *self.by_id.entry(id).or_insert(place) != place) {
            return;
        }
        let parents = std::iter::successors(parent, |parent| *self.recent.get(parent)?);
        let parents: Vec<_> = parents.take(ANCESTORS).collect();
        if let Some(&start) = parents.iter().find_map(|parent| self.by_parent.get(parent)) {
            self.undo(start..place);
        }
        // An id that no record has could be the parent of anything.
        for parent in parents {
            if parent == RecordId::ROOT || self.recent.contains_key(&parent) {
                self.by_parent.entry(parent).or_insert(place);
            }
        }
        self.standing.push(place);
        self.recent.clear();
        id.into_iter().for_each(|id| self.remember(id, None));
    }

    fn remember(&mut self, id: RecordId, parent: Option<RecordId>) {
        if self.recent.len() == RECENT_RECORDS {
            self.recent.clear();
        }
        self.recent.insert(id, parent);
    }

    fn undo(&mut self, mut rows: Range<RowPlace>) {
        self.standing.truncate(self.standing.partition_point(|&turn| turn < rows.start));
        while let Some(last) = self.undone.pop_if(|last| last.end >= rows.start) {
            rows.start = rows.start.min(last.start);
        }
        self.undone.push(rows);
    }

    /// The stretches that were taken back, in order.
    pub fn undone(&self) -> &[Range<RowPlace>] {
        &self.undone
    }
}

/// The same rows, as stretches that are in order and apart.
pub fn merged(mut stretches: Vec<Range<RowPlace>>) -> Vec<Range<RowPlace>> {
    stretches.sort_by_key(|stretch| stretch.start);
    stretches.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        kept.end = if touches { kept.end.max(next.end) } else { kept.end };
        touches
    });
    stretches
}

/// The raw rows of one object that lie in these stretches, which are in order.
pub fn rows_in(stretches: &[Range<RowPlace>], object: u64) -> impl Iterator<Item = Range<u32>> {
    let later = &stretches[stretches.partition_point(|it| it.end.0 < object)..];
    let within = later.iter().take_while(move |it| it.start.0 <= object);
    let row = move |(number, row): RowPlace, other| if number == object { row } else { other };
    within.map(move |it| row(it.start, 0)..row(it.end, u32::MAX)).filter(|rows| !rows.is_empty())
}

/// Marks these raw rows, as far as they exist.
pub fn mark_undone(entries: &mut [Entry], rows: impl IntoIterator<Item = Range<u32>>) {
    for Range { start, end } in rows {
        let within = entries.iter_mut().take(end as usize).skip(start as usize);
        within.for_each(|entry| entry.undone = true);
    }
}
