//! A page in the form in which windows hold it.

use std::{io, sync::Arc};

use ringside_protocol::{
    ApiError, ObjectId, PAGE_VERSION, Page, RawRow, Role, Row, Share, SourceRange,
};
use serde::Serialize;

use crate::{
    http::{failure, unreadable},
    row::SourceKey,
    window::Frontier,
};

/// Shown where the reader passes between objects that may overlap.
const BOUNDARY_TEXT: &str = "Earlier stored snapshot; some rows may repeat";

/// What a page said about its object.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectInfo {
    /// The object.
    pub id: ObjectId,
    /// Its raw rows when the page was read.
    pub total_rows: u32,
    /// The object before it.
    pub prev: Option<ObjectId>,
    /// The object after it, where the source knows.
    pub next: Option<ObjectId>,
    /// Whether its neighbours may hold the same rows.
    pub may_repeat: bool,
    /// Where it lies in an ordered transcript.
    pub share: Option<Share>,
}

/// A row in a window.
#[derive(Clone, Debug)]
pub struct HeldRow {
    /// Its identity.
    pub key: SourceKey,
    /// Its content, shared with its entity and with the other window.
    pub row: Arc<Row>,
    /// Its object.
    pub object: Arc<ObjectInfo>,
    /// Its serialized size.
    pub bytes: usize,
}

impl HeldRow {
    fn new(object: &Arc<ObjectInfo>, row: Row) -> Self {
        let (raw_start, raw_end) = (row.raw_start, row.raw_end);
        Self {
            key: SourceKey { raw_start, raw_end, object_id: object.id.clone() },
            bytes: serialized_size(&row),
            row: Arc::new(row),
            object: Arc::clone(object),
        }
    }

    /// The notice that follows the last row of an object that may overlap the next one.
    pub(crate) fn boundary_after(object: &Arc<ObjectInfo>) -> Self {
        let end = RawRow(object.total_rows);
        let (role, text) = (Role::System, BOUNDARY_TEXT.to_owned());
        Self::new(object, Row { raw_start: end, raw_end: end, role, text, ..Row::default() })
    }

    /// Whether this is such a notice. It alone stands for no raw row.
    pub fn is_boundary(&self) -> bool {
        self.key.raw_start == self.key.raw_end
    }
}

/// A page whose rows are keyed and weighed. Transports build it outside the frame.
#[derive(Clone, Debug)]
pub struct HeldPage {
    /// The object that was read.
    pub object: Arc<ObjectInfo>,
    /// The raw rows that the page consumed.
    pub range: SourceRange,
    /// In reading order.
    pub rows: Vec<HeldRow>,
    /// On a tail page, where the transcript's stream goes on from.
    pub stream_cursor: Option<String>,
}

impl HeldPage {
    /// Leaves out what lies past a frontier, as if the transcript ended there.
    pub fn cut_at(&mut self, end: &Frontier) {
        if self.object.id == end.object.id {
            self.object = Arc::clone(&end.object);
            self.rows.retain(|held| held.key.raw_end <= end.row);
            self.rows.iter_mut().for_each(|held| held.object = Arc::clone(&end.object));
            self.range.start = self.range.start.min(end.row);
            self.range.end = self.range.end.min(end.row);
        }
    }
}

impl From<Page> for HeldPage {
    fn from(page: Page) -> Self {
        let object = Arc::new(ObjectInfo {
            id: page.object_id,
            total_rows: page.source_range.total_rows,
            prev: page.prev_object_id,
            next: page.next_object_id,
            may_repeat: page.may_repeat,
            share: page.share,
        });
        let rows = page.rows.into_iter().map(|row| HeldRow::new(&object, row)).collect();
        Self { object, range: page.source_range, rows, stream_cursor: page.stream_cursor }
    }
}

impl From<HeldPage> for Page {
    fn from(page: HeldPage) -> Self {
        let ObjectInfo { id, prev, next, may_repeat, share, .. } =
            Arc::unwrap_or_clone(page.object);
        Self {
            version: PAGE_VERSION,
            object_id: id,
            rows: page.rows.into_iter().map(|held| Arc::unwrap_or_clone(held.row)).collect(),
            source_range: page.range,
            next_before_row: Some(page.range.start).filter(|start| start.0 > 0),
            prev_object_id: prev,
            next_object_id: next,
            may_repeat,
            history_complete: false,
            incomplete: true,
            share,
            stream_cursor: page.stream_cursor,
        }
    }
}

/// Windows rely on keys that are unique and in order, so a page must prove that first.
pub fn check(page: &Page) -> Result<(), ApiError> {
    if page.version != PAGE_VERSION {
        return Err(failure("The server speaks another version of Ringside. Reload the page."));
    }
    let range = page.source_range;
    let bounds = page.rows.iter().flat_map(|row| [row.raw_start, row.raw_end]);
    let in_order = [range.start].into_iter().chain(bounds).chain([range.end]).is_sorted();
    let sound = in_order
        && range.end.0 <= range.total_rows
        && page.rows.iter().all(|row| row.raw_start < row.raw_end);
    if sound { Ok(()) } else { Err(unreadable()) }
}

pub(crate) fn serialized_size(value: &impl Serialize) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value)
        .expect("rows are plain data, and counting cannot fail");
    counter.0
}
