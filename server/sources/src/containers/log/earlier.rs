//! Looking back from an object, for the few rows that depend on a record before it.

use std::sync::Arc;

use memchr::{
    memchr,
    memmem::{Finder, FinderRev},
    memrchr,
};
use ringside_model::{
    blob::Blob,
    json::{self, JsonBuf},
    text::split_lines,
};

use crate::{containers::records::records, provider::Provider};

const LOOK_BACK_BYTES: u64 = 8 << 20;
const STEP_BYTES: u64 = 256 << 10;
const FIRST_LINE_BYTES: u64 = 256 << 10;

/// The lines of a log before an object. Nothing is read until it is asked for. The default has none.
#[derive(Clone, Default)]
pub struct EarlierLines(Option<(Arc<dyn Blob>, u64, &'static dyn Provider)>);

impl EarlierLines {
    pub(super) fn before(blob: &Arc<dyn Blob>, end: u64, provider: &'static dyn Provider) -> Self {
        Self((end > 0).then(|| (blob.clone(), end, provider)))
    }

    /// Whether no line comes before.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The log's first record.
    pub fn first(&self) -> Option<JsonBuf> {
        let (blob, end, provider) = self.0.as_ref()?;
        let head = blob.read_from(0, FIRST_LINE_BYTES.min(*end)).ok()?;
        records_on(&head[..memchr(b'\n', &head)?], "", *provider).into_iter().next()
    }

    /// The last record whose source holds `mark`, if it lies in the last 8 MiB. No more is read than it takes.
    pub fn last_containing(&self, mark: &str) -> Option<JsonBuf> {
        let ((blob, end, provider), finder) = (self.0.as_ref()?, FinderRev::new(mark));
        let lengths = std::iter::successors(Some(STEP_BYTES), |&length| {
            (length < LOOK_BACK_BYTES.min(*end)).then(|| LOOK_BACK_BYTES.min(4 * length))
        });
        lengths.map(|length| end.saturating_sub(length)).find_map(|start| {
            let bytes = blob.read(start..*end).ok()?;
            let line = memrchr(b'\n', &bytes[..finder.rfind(&bytes)?])
                .map(|at| at + 1)
                .or((start == 0).then_some(0))?;
            records_on(split_lines(&bytes[line..]).next()?, mark, *provider).pop()
        })
    }

    /// The records in the last 8 MiB whose source holds `mark`, in their order.
    pub fn containing(&self, mark: &str) -> Vec<JsonBuf> {
        let Some((blob, end, provider)) = &self.0 else { return Vec::new() };
        let bytes = blob.read(end.saturating_sub(LOOK_BACK_BYTES)..*end).unwrap_or_default();
        let finder = Finder::new(mark);
        let lines = split_lines(&bytes).filter(|line| finder.find(line).is_some());
        lines.flat_map(|line| records_on(line, mark, *provider)).collect()
    }
}

/// Those that hold `mark`, found as the decoder finds them on a line that a crash has damaged.
fn records_on(line: &[u8], mark: &str, provider: &dyn Provider) -> Vec<JsonBuf> {
    let line = json::mend(line);
    records(&line, &|object| provider.is_record(object))
        .flatten()
        .map(JsonBuf::of)
        .filter(|record| record.view().source().contains(mark))
        .collect()
}
