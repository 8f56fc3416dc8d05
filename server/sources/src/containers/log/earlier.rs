//! Looking back from an object, for the few rows that depend on a record before it.

use std::sync::Arc;

use memchr::{
    memchr,
    memmem::{Finder, FinderRev},
    memrchr,
};
use ringside_model::{blob::Blob, json::JsonBuf, text::split_lines};

const LOOK_BACK_BYTES: u64 = 8 << 20;
const STEP_BYTES: u64 = 256 << 10;
const FIRST_LINE_BYTES: u64 = 256 << 10;

/// The lines of a log before an object. Nothing is read until it is asked for. The default has none.
#[derive(Clone, Default)]
pub struct EarlierLines(Option<(Arc<dyn Blob>, u64)>);

impl EarlierLines {
    pub(super) fn before(blob: &Arc<dyn Blob>, end: u64) -> Self {
        Self((end > 0).then(|| (blob.clone(), end)))
    }

    /// Whether no line comes before.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The log's first record.
    pub fn first(&self) -> Option<JsonBuf> {
        let (blob, end) = self.0.as_ref()?;
        let head = blob.read_from(0, FIRST_LINE_BYTES.min(*end)).ok()?;
        record(&head[..memchr(b'\n', &head)?])
    }

    /// The last record whose source holds `mark`, if it lies in the last 8 MiB. No more is read than it takes.
    pub fn last_containing(&self, mark: &str) -> Option<JsonBuf> {
        let ((blob, end), mark) = (self.0.as_ref()?, FinderRev::new(mark));
        let lengths = std::iter::successors(Some(STEP_BYTES), |&length| {
            (length < LOOK_BACK_BYTES.min(*end)).then(|| LOOK_BACK_BYTES.min(4 * length))
        });
        lengths.map(|length| end.saturating_sub(length)).find_map(|start| {
            let bytes = blob.read(start..*end).ok()?;
            let line = memrchr(b'\n', &bytes[..mark.rfind(&bytes)?])
                .map(|at| at + 1)
                .or((start == 0).then_some(0))?;
            record(split_lines(&bytes[line..]).next()?)
        })
    }

    /// The records in the last 8 MiB whose source holds `mark`, in their order.
    pub fn containing(&self, mark: &str) -> Vec<JsonBuf> {
        let Some((blob, end)) = &self.0 else { return Vec::new() };
        let bytes = blob.read(end.saturating_sub(LOOK_BACK_BYTES)..*end).unwrap_or_default();
        let mark = Finder::new(mark);
        split_lines(&bytes).filter(|line| mark.find(line).is_some()).filter_map(record).collect()
    }
}

fn record(line: &[u8]) -> Option<JsonBuf> {
    JsonBuf::parse(&line[memchr(b'{', line)?..]).ok()
}
