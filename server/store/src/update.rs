//! Adding to an import the rows that another version of its source has.
//!
//! Stored rows are never replaced or moved, whichever version is the newer.

use std::{collections::HashMap, mem, ops::Range};

use bytes::Bytes;
use ringside_model::{
    about::About,
    deadline::Deadline,
    entry::Entry,
    error::Result,
    rewinds::{RowPlace, merged, rows_in},
    text::split_lines,
};
use ringside_sources::providers::ringside::write_entry;

use crate::{
    manifest::Revision,
    rows::{RowHash, RowLine},
    stored::Stored,
    writer::{Writer, unwritable},
};

const BRANCH_NOTICE: &str = "The rows below are from another version of this transcript, which differs from the rows above.";

/// The most rows that may now be read between two that an earlier release stored.
const ROWS_BETWEEN: usize = 256;

impl Stored {
    pub(crate) fn update(
        &self,
        version: &Writer,
        undone: &[Range<RowPlace>],
        about: &About,
    ) -> Result<()> {
        loop {
            let before = self.revision(Deadline::NEVER)?;
            let (mut added, undone) = self.missing_rows(&before, version, undone)?;
            let has_rows = !added.is_empty();
            if !has_rows && undone == before.undone {
                return self.list_as(&before);
            }
            let mut after = Revision { number: before.number + 1, undone, ..before };
            if has_rows && (added.updated_at() >= after.updated_at || version.times.is_none()) {
                after.updated_at = added.updated_at();
                after.title = about.given_title().map_or(after.title, Into::into);
            }
            after.project = after.project.or_else(|| about.project.clone());
            let is_published =
                added.publish(&self.revision_path(after.number)?, |part, bytes| {
                    after.parts.extend(has_rows.then_some(part));
                    after.bytes += bytes;
                    after.clone()
                })?;
            // Otherwise another writer has updated it, perhaps with some of the same rows.
            if is_published {
                return self.list_as(&after);
            }
        }
    }

    /// The rows to add, and all that is undone once they have been. What was undone stays so.
    fn missing_rows(
        &self,
        revision: &Revision,
        version: &Writer,
        undone_in_version: &[Range<RowPlace>],
    ) -> Result<(Writer, Vec<Range<RowPlace>>)> {
        let mut notice = Vec::new();
        write_entry(&mut notice, &Entry::notice(BRANCH_NOTICE)).map_err(unwritable)?;
        let notice = RowLine::new(&notice);
        let mut known = KnownRows::new(notice.hash);
        // The index of the first row of each segment.
        let mut starts = Vec::new();
        for segment in self.namespace.segments(&revision.parts) {
            starts.push(known.rows.len());
            split_lines(&segment?).for_each(|line| known.push(&RowLine::new(line)));
        }
        let released = self.first_revision()?;
        let read_less = released.lineage.is_none().then_some(released.parts[0].segments as usize);
        let rows_read_less =
            read_less.map_or(0, |count| *starts.get(count).unwrap_or(&known.rows.len()));

        let mut added = Addition {
            writer: Writer::adding_to(&self.namespace, &self.id)?,
            first_segment: starts.len() as u64,
            undone: revision.undone.clone(),
            held: Vec::new(),
            follows_last_row: false,
        };
        let mut expected = 0;
        for (segment, number) in version.segments().zip(0..) {
            let (segment, undone_rows) =
                (segment?, Vec::from_iter(rows_in(undone_in_version, number)));
            for (row, within) in split_lines(&segment).map(RowLine::new).zip(0..) {
                let is_undone = undone_rows.iter().any(|rows| rows.contains(&within));
                let Some(index) = known.take(row.hash) else {
                    added.held.push((segment.slice_ref(row.line), is_undone));
                    if expected >= rows_read_less || added.held.len() > ROWS_BETWEEN {
                        added.write_held(&notice)?;
                    }
                    continue;
                };
                // Version 0.1.0 made no rows of some records. At the end they would be out of place.
                if index == expected {
                    added.held.clear();
                }
                added.write_held(&notice)?;
                expected = index + 1;
                added.follows_last_row = expected == known.rows.len() && added.writer.is_empty();
                let segment = starts.partition_point(|&start| start <= index) - 1;
                added.mark(is_undone, (segment as u64, (index - starts[segment]) as u32));
            }
        }
        added.write_held(&notice)?;
        added.writer.close()?;
        Ok((added.writer, merged(added.undone)))
    }
}

/// What an update adds.
struct Addition {
    writer: Writer,
    /// The number that its first segment has in the transcript.
    first_segment: u64,
    undone: Vec<Range<RowPlace>>,
    /// New rows that are not written yet, and whether each is undone.
    held: Vec<(Bytes, bool)>,
    follows_last_row: bool,
}

impl Addition {
    fn write_held(&mut self, branch_notice: &RowLine) -> Result<()> {
        for (line, is_undone) in mem::take(&mut self.held) {
            if !mem::replace(&mut self.follows_last_row, true) {
                self.writer.copy(branch_notice)?;
            }
            let (segment, row) = self.writer.next_place();
            self.mark(is_undone, (self.first_segment + segment, row));
            self.writer.copy(&RowLine::new(&line))?;
        }
        Ok(())
    }

    fn mark(&mut self, is_undone: bool, (segment, row): RowPlace) {
        self.undone.extend(is_undone.then_some((segment, row)..(segment, row + 1)));
    }
}

/// The stored rows, each of which can stand for one row of another version.
///
/// A row with a time is known wherever it comes. One without, such as a second "Yes.", is known
/// only in its place: after the same row, or at the start of a branch.
struct KnownRows {
    /// `None` once it has been taken.
    rows: Vec<Option<RowHash>>,
    known_anywhere: HashMap<RowHash, usize>,
    branch_notice: RowHash,
    previous: Previous,
}

/// What the other version's previous row was.
#[derive(Clone, Copy)]
enum Previous {
    Nothing,
    Stored(usize),
    New,
}

impl KnownRows {
    fn new(branch_notice: RowHash) -> Self {
        let (rows, known_anywhere) = Default::default();
        Self { rows, known_anywhere, branch_notice, previous: Previous::Nothing }
    }

    fn push(&mut self, row: &RowLine) {
        if row.at.is_some() || self.rows.last() == Some(&Some(self.branch_notice)) {
            self.known_anywhere.entry(row.hash).or_insert(self.rows.len());
        }
        self.rows.push(Some(row.hash));
    }

    /// The index of the stored row that the other version's next row is, if it is one.
    fn take(&mut self, hash: RowHash) -> Option<usize> {
        let is_same = |index: &usize| self.rows.get(*index) == Some(&Some(hash));
        let in_place = match self.previous {
            // A log may have lost its start.
            Previous::Nothing => (0..self.rows.len()).find(is_same),
            Previous::Stored(index) => Some(index + 1).filter(is_same),
            Previous::New => None,
        };
        let found = in_place.or_else(|| self.known_anywhere.get(&hash).copied().filter(is_same));
        self.previous = found.map_or(Previous::New, Previous::Stored);
        found.inspect(|&index| self.rows[index] = None)
    }
}
