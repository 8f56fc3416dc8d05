//! Turning a range of an object's raw rows into a page.

mod tool_group;

use std::ops::Range;

use ringside_protocol::{
    Cursor, ImageRef, PAGE_VERSION, Page, RawRow, Role, Row, SessionId, SourceRange,
    limits::{PAGE_BYTES, PAGE_RAW_ROWS, ROW_TEXT_BYTES},
};

use self::tool_group::partners;
use crate::{
    entry::Entry,
    image,
    text::one_line,
    transcript::{Object, object_id},
};

/// Room for all of a page but its rows.
const ENVELOPE_BYTES: usize = 8 << 10;
const LABEL_BYTES: usize = 80;
const ROW_IMAGES: usize = 100;

/// Finds the transcript of a subagent by what its source calls it.
pub type FindSubagent<'a> = &'a dyn Fn(&str) -> Option<SessionId>;

pub fn page(session: &SessionId, object: &Object, cursor: Cursor, find: FindSubagent) -> Page {
    let entries = object.entries.as_slice();
    let rows = Rows { entries, partners: partners(entries), find_subagent: find };
    let range = match cursor {
        Cursor::End => rows.range_before(entries.len()),
        Cursor::Before(end) => rows.range_before(entries.len().min(end.0 as usize)),
        Cursor::At(start) => rows.range_from(entries.len().saturating_sub(1).min(start.0 as usize)),
    };
    let id = |key: &String| object_id(session, key);
    Page {
        version: PAGE_VERSION,
        object_id: id(&object.key),
        source_range: SourceRange {
            start: raw(range.start),
            end: raw(range.end),
            total_rows: entries.len() as u32,
        },
        next_before_row: (range.start > 0).then(|| raw(range.start)),
        rows: rows.build(range),
        prev_object_id: object.prev.as_ref().map(id),
        next_object_id: object.next.as_ref().map(id),
        may_repeat: object.may_repeat,
        history_complete: false,
        incomplete: true,
        share: object.share,
        stream_cursor: None,
    }
}

/// An object is far too small for an index to overflow.
fn raw(index: usize) -> RawRow {
    RawRow(index as u32)
}

/// Makes the display rows of one object.
struct Rows<'a> {
    entries: &'a [Entry],
    /// For each call its result, and for each result its call.
    partners: Vec<Option<usize>>,
    find_subagent: FindSubagent<'a>,
}

impl Rows<'_> {
    fn range_before(&self, end: usize) -> Range<usize> {
        end - self.fitting((0..end).rev())..end
    }

    fn range_from(&self, start: usize) -> Range<usize> {
        start..start + self.fitting(start..self.entries.len())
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
        while !range.is_empty() {
            let row = match self.entries[range.start].role() {
                Role::ToolRun => self.tool_group(range.clone()),
                _ => self.message(range.start),
            };
            range.start = row.raw_end.0 as usize;
            rows.push(row);
        }
        rows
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
            ..self.bare_row(index..index + 1)
        }
    }

    /// A row with the key, role, time and label of `range`.
    fn bare_row(&self, range: Range<usize>) -> Row {
        let first = &self.entries[range.start];
        let label = first.label.as_deref().map(|label| one_line(label, LABEL_BYTES));
        Row {
            raw_start: raw(range.start),
            raw_end: raw(range.end),
            role: first.role(),
            at: first.at,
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
