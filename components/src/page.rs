//! A page in the form in which windows hold it.

use std::{io, sync::Arc};

use ringside_protocol::{ObjectId, Page, RawRow, Role, Row, Share, SourceRange};

use crate::row::SourceKey;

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
        Self { object, range: page.source_range, rows }
    }
}

fn serialized_size(row: &Row) -> usize {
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
    serde_json::to_writer(&mut counter, row)
        .expect("a row is plain data, and counting cannot fail");
    counter.0
}
