//! Turning a range of an object's raw rows into a page.

mod links;
mod tool_group;

use std::ops::Range;

use ringside_model::{
    calls::{Calls, Showing},
    entry::Entry,
    markup::join,
    text::one_line,
    transcript::{Object, object_id},
};
use ringside_protocol::{
    Cursor, ImageRef, PAGE_VERSION, Page, RawRow, Role, Row, SessionId, SourceRange,
    limits::{PAGE_BYTES, PAGE_RAW_ROWS, ROW_TEXT_BYTES},
};

pub use self::links::Links;
use crate::image;

/// Room for all of a page but its rows.
const ENVELOPE_BYTES: usize = 8 << 10;
const LABEL_BYTES: usize = 80;
const ROW_IMAGES: usize = 100;

fn is_said(entry: &Entry) -> bool {
    !entry.is_blank() && !matches!(entry.role(), Role::ToolRun | Role::Thinking)
}

/// An object is far too small for an index to overflow.
fn raw(index: usize) -> RawRow {
    RawRow(index as u32)
}

/// Makes the pages of one object.
pub struct Pager<'a> {
    session: &'a SessionId,
    /// Its entries are not looked at, so that a caller need not copy them into it.
    outline: &'a Object,
    entries: &'a [Entry],
    calls: Calls<'a>,
    links: Links,
}

impl<'a> Pager<'a> {
    pub fn new(session: &'a SessionId, outline: &'a Object, entries: &'a [Entry]) -> Self {
        Self { session, outline, entries, calls: Calls::new(entries), links: Links::default() }
    }

    pub fn linking(self, links: Links) -> Self {
        Self { links, ..self }
    }

    pub fn page(&self, cursor: Cursor) -> Page {
        let length = self.entries.len();
        self.page_of(match cursor {
            Cursor::End => self.range_before(length),
            Cursor::Before(end) => self.range_before(length.min(end.0 as usize)),
            Cursor::At(start) => {
                self.start_of(length.saturating_sub(1).min(start.0 as usize)..length)
            }
        })
    }

    /// The pages, in order, of every display row that a change to these raw rows affects.
    pub fn changes(&self, changed: impl IntoIterator<Item = usize>) -> Vec<Page> {
        let mut is_affected = vec![false; self.entries.len()];
        for row in
            changed.into_iter().flat_map(|row| self.calls.partner(row).into_iter().chain([row]))
        {
            is_affected[row] = true;
        }
        // Whether a reply has a header depends on what was said last before it.
        let mut follows_change = false;
        for (entry, is_affected) in self.entries.iter().zip(&mut is_affected) {
            let is_changed = *is_affected && entry.role() != Role::ToolRun;
            *is_affected |= follows_change && entry.role() == Role::Assistant;
            follows_change = is_changed || (follows_change && !is_said(entry));
        }
        // A tool group goes whole. A row that was blank may have cut one in two by getting text.
        let groups = |entry: &Entry| entry.role() == Role::ToolRun || entry.is_blank();
        let mut start = 0;
        for run in self.entries.chunk_by(|a, b| groups(a) && groups(b)) {
            let end = start + run.len();
            let is_cut = groups(&run[0])
                && is_affected.get(end) == Some(&true)
                && end + 1 < self.entries.len();
            let follows_cut = groups(&run[0]) && start > 0 && is_affected[start - 1];
            if is_cut || follows_cut || is_affected[start..end].contains(&true) {
                is_affected[start..end].fill(true);
            }
            start = end;
        }
        let (mut pages, mut start) = (Vec::new(), 0);
        for run in is_affected.chunk_by(PartialEq::eq) {
            let end = start + run.len();
            while run[0] && start < end {
                let range = self.start_of(start..end);
                start = range.end;
                pages.push(self.page_of(range));
            }
            start = end;
        }
        pages
    }

    fn page_of(&self, range: Range<usize>) -> Page {
        let (id, object) = (|key: &String| object_id(self.session, key), self.outline);
        Page {
            version: PAGE_VERSION,
            object_id: id(&object.key),
            source_range: SourceRange {
                start: raw(range.start),
                end: raw(range.end),
                total_rows: self.entries.len() as u32,
            },
            next_before_row: (range.start > 0).then(|| raw(range.start)),
            rows: self.build(range),
            prev_object_id: object.prev.as_ref().map(id),
            next_object_id: object.next.as_ref().map(id),
            may_repeat: object.may_repeat,
            history_complete: false,
            incomplete: true,
            share: object.share,
            stream_cursor: None,
        }
    }

    fn range_before(&self, end: usize) -> Range<usize> {
        end - self.fitting((0..end).rev())..end
    }

    /// As much of the start of `range` as fits in a page.
    fn start_of(&self, range: Range<usize>) -> Range<usize> {
        range.start..range.start + self.fitting(range)
    }

    /// How many of these raw rows fit in a page. Each is weighed alone, since grouping only saves.
    fn fitting(&self, candidates: impl Iterator<Item = usize>) -> usize {
        let mut bytes = ENVELOPE_BYTES;
        let fits = |&index: &usize| {
            bytes += serde_json::to_vec(&self.build(index..index + 1)).map_or(0, |json| json.len());
            bytes <= PAGE_BYTES
        };
        candidates.take(PAGE_RAW_ROWS as usize).take_while(fits).count()
    }

    fn build(&self, mut range: Range<usize>) -> Vec<Row> {
        let mut rows = Vec::new();
        while let Some(start) = range.next() {
            let row = match self.calls.showing(start) {
                Showing::Nothing => continue,
                Showing::Message => self.message(start),
                Showing::Tool => self.tool_group(start..range.end),
                Showing::Spoken(label) => self.spoken(start, label),
            };
            range.start = row.raw_end.0 as usize;
            rows.push(row);
        }
        rows
    }

    fn spoken(&self, index: usize, label: &str) -> Row {
        let row = self.message(index);
        let label = Some(join(row.label.as_deref().into_iter().chain([label]), " · "));
        Row { role: Role::Assistant, label, ..row }
    }

    fn message(&self, index: usize) -> Row {
        let whole = self.entries[index].whole_text();
        let text = whole.head(ROW_TEXT_BYTES);
        let total_bytes = Some(whole.len()).filter(|&total| total > text.len() as u64);
        Row {
            text: text.to_owned(),
            excerpt: total_bytes.is_some(),
            total_bytes,
            images: self.images(index),
            continues: self.continues_turn(index),
            ..self.bare_row(index..index + 1)
        }
    }

    /// Whether it is a reply, and the last thing that anyone said before it was one too.
    fn continues_turn(&self, index: usize) -> bool {
        let own = &self.entries[index];

        let is_alike = |entry: &Entry| {
            entry.role() == Role::Assistant
                && entry.label.is_none()
                && (&entry.source, entry.undone) == (&own.source, own.undone)
        };
        is_alike(own) && self.entries[..index].iter().rfind(|it| is_said(it)).is_some_and(is_alike)
    }

    /// A row with the key, role, time and label of `range`.
    fn bare_row(&self, range: Range<usize>) -> Row {
        let first = &self.entries[range.start];
        let label =
            first.full_label(self.outline.shows_sources).map(|label| one_line(&label, LABEL_BYTES));
        Row {
            raw_start: raw(range.start),
            raw_end: raw(range.end),
            role: first.role(),
            at: first.at,
            undone: first.undone,
            label: label.filter(|label| !label.is_empty()),
            ..Row::default()
        }
    }

    fn images(&self, row: usize) -> Vec<ImageRef> {
        let images = self.entries[row].images.iter().take(ROW_IMAGES).zip(0..);
        images
            .map(|(data, index)| ImageRef { row: raw(row), index, size: image::size(data) })
            .collect()
    }
}
