//! Adding to an import the rows that another version of its source has.
//!
//! Stored rows are never replaced or moved, whichever version is the newer.

use std::collections::HashMap;

use ringside_model::{
    deadline::Deadline, entry::Entry, error::Result, facts::About, text::split_lines,
};
use ringside_sources::providers::ringside::write_entry;

use crate::{
    manifest::Revision,
    rows::{RowHash, RowLine, hash},
    stored::Stored,
    writer::{Writer, unwritable},
};

const BRANCH_NOTICE: &str = "The rows below are from another version of this transcript, which differs from the rows above.";

impl Stored {
    pub(crate) fn update(&self, version: &Writer, about: &About) -> Result<()> {
        loop {
            let before = self.revision(Deadline::NEVER)?;
            let mut added = self.missing_rows(&before, version)?;
            if added.is_empty() {
                return self.list_as(&before);
            }
            let mut after = Revision { number: before.number + 1, ..before };
            if added.updated_at() >= after.updated_at || version.times.is_none() {
                after.updated_at = added.updated_at();
                after.title = about.given_title().map_or(after.title, Into::into);
            }
            after.project = after.project.or_else(|| about.project.clone());
            let is_published =
                added.publish(&self.revision_path(after.number)?, |part, bytes| {
                    after.parts.push(part);
                    after.bytes += bytes;
                    after.clone()
                })?;
            // Otherwise another writer has updated it, perhaps with some of the same rows.
            if is_published {
                return self.list_as(&after);
            }
        }
    }

    fn missing_rows(&self, revision: &Revision, version: &Writer) -> Result<Writer> {
        let mut notice = Vec::new();
        write_entry(&mut notice, &Entry::notice(BRANCH_NOTICE)).map_err(unwritable)?;
        let mut known = KnownRows::new(hash(&notice));
        for segment in self.namespace.segments(&revision.parts) {
            split_lines(&segment?).for_each(|line| known.push(&RowLine::new(line)));
        }
        let mut added = Writer::adding_to(&self.namespace, &self.id)?;
        let mut follows_last_row = false;
        for segment in version.segments() {
            for row in split_lines(&segment?).map(RowLine::new) {
                if let Some(index) = known.take(row.hash) {
                    follows_last_row = index + 1 == known.rows.len() && added.is_empty();
                    continue;
                }
                if !follows_last_row {
                    added.copy(&RowLine::new(&notice))?;
                }
                added.copy(&row)?;
                follows_last_row = true;
            }
        }
        added.close()?;
        Ok(added)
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
