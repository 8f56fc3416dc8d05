//! Writing rows as segments, and then the one object that makes them part of a transcript.

use std::{io, mem};

use bytes::Bytes;
use object_store::{PutMode, path::Path};
use ringside_model::{
    entry::{Entry, Kind},
    error::{Result, unavailable},
    facts::Fact,
    rewinds::RowPlace,
    transcript::now,
};
use ringside_protocol::{SessionId, limits::PAGE_RAW_ROWS};
use ringside_sources::providers::ringside::{add_fact, write_entry, write_header};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::{
    backend::encode,
    manifest::ImportPart,
    namespace::Namespace,
    rows::{RowLine, rows_of},
    secret::new_secret,
    segments::segment_path,
};

/// A segment is about one page, so a page costs the same in a transcript of any length.
const SEGMENT_ROWS: u32 = PAGE_RAW_ROWS;
const SEGMENT_BYTES: usize = 1 << 20;
/// A segment ends this much early to keep a call together with its result.
const SLACK_ROWS: u32 = 12;

/// Dropping it before `publish` takes back what it wrote.
pub struct Writer {
    namespace: Namespace,
    /// No other writer has this folder, so none can be overwritten.
    batch: String,
    /// Held back: a short transcript that is here already then costs no write at all.
    first: Option<Vec<u8>>,
    open: Vec<u8>,
    open_rows: u32,
    /// Whether the last row is a call, and whether it has facts. It stays open for more of those until the next comes.
    awaits_result: bool,
    has_facts: bool,
    segments: u64,
    bytes: u64,
    /// The times of the oldest and the newest row.
    pub(crate) times: Option<(i64, i64)>,
    /// Of all segments but the first.
    hash: Sha256,
    has_unclaimed_segments: bool,
}

impl Writer {
    /// A writer of a new transcript.
    pub fn new(namespace: &Namespace) -> Result<Self> {
        Ok(Self::in_batch(namespace, new_batch()?))
    }

    /// For the rows that an update adds to a transcript.
    pub(crate) fn adding_to(namespace: &Namespace, id: &SessionId) -> Result<Self> {
        Ok(Self::in_batch(namespace, format!("{id}.{}", new_batch()?)))
    }

    fn in_batch(namespace: &Namespace, batch: String) -> Self {
        Self {
            namespace: namespace.clone(),
            batch,
            first: None,
            open: Vec::new(),
            open_rows: 0,
            awaits_result: false,
            has_facts: false,
            segments: 0,
            bytes: 0,
            times: None,
            hash: Sha256::new(),
            has_unclaimed_segments: false,
        }
    }

    /// Adds a row at the end.
    pub fn push(&mut self, entry: &Entry) -> Result<()> {
        self.start_row(entry.at, matches!(entry.kind, Kind::Call(_)))?;
        write_entry(&mut self.open, entry).map_err(unwritable)
    }

    /// Keeps an edit or usage with the last row, if there is one.
    pub fn add_fact(&mut self, fact: &Fact) -> Result<()> {
        if !self.open.is_empty() {
            self.has_facts = add_fact(&mut self.open, self.has_facts, fact).map_err(unwritable)?;
        }
        Ok(())
    }

    pub(crate) fn copy(&mut self, row: &RowLine) -> Result<()> {
        self.start_row(row.at, row.is_call)?;
        self.open.extend_from_slice(row.line);
        Ok(())
    }

    fn start_row(&mut self, at: Option<i64>, is_call: bool) -> Result<()> {
        if self.is_full() {
            self.seal()?;
        }
        (self.open_rows, self.awaits_result, self.has_facts) = (self.open_rows + 1, is_call, false);
        if let Some(at) = at {
            let (oldest, newest) = self.times.unwrap_or((at, at));
            self.times = Some((oldest.min(at), newest.max(at)));
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        let (rows, bytes) = match self.awaits_result {
            true => (SEGMENT_ROWS, 2 * SEGMENT_BYTES),
            false => (SEGMENT_ROWS - SLACK_ROWS, SEGMENT_BYTES),
        };
        self.open_rows >= rows || self.open.len() >= bytes
    }

    /// Puts a row before all the others.
    pub fn push_front(&mut self, entry: &Entry) -> Result<()> {
        let mut line = Vec::new();
        write_entry(&mut line, entry).map_err(unwritable)?;
        self.first.as_mut().unwrap_or(&mut self.open).splice(..0, line);
        Ok(())
    }

    fn seal(&mut self) -> Result<()> {
        let rows = mem::take(&mut self.open);
        self.open_rows = 0;
        self.segments += 1;
        if self.first.is_none() {
            self.first = Some(rows);
            return Ok(());
        }
        self.hash.update(&rows);
        self.write_segment(self.segments - 1, rows)
    }

    fn write_segment(&mut self, index: u64, mut rows: Vec<u8>) -> Result<()> {
        let mut header = Vec::new();
        write_header(&mut header, None, None).map_err(unwritable)?;
        rows.splice(..0, header);
        self.bytes += rows.len() as u64;
        self.has_unclaimed_segments = true;
        let path = segment_path(&self.namespace.batch_path(&self.batch), index);
        match self.namespace.store.put(&path, rows.into(), PutMode::Create)? {
            true => Ok(()),
            false => Err(unavailable("Another writer has written this segment.")),
        }
    }

    /// Where the next row will lie.
    pub fn next_place(&self) -> RowPlace {
        if self.is_full() { (self.segments + 1, 0) } else { (self.segments, self.open_rows) }
    }

    /// Whether it has no row.
    pub fn is_empty(&self) -> bool {
        self.first.is_none() && self.open.is_empty()
    }

    /// Ends the last segment. Everything below needs that.
    pub(crate) fn close(&mut self) -> Result<()> {
        if self.open.is_empty() { Ok(()) } else { self.seal() }
    }

    /// The id that these rows have if their source gives them none. It is asked before `publish`.
    pub(crate) fn content_id(&self, title: Option<&str>) -> SessionId {
        let hash = self.hash.clone().chain_update(self.first.as_deref().unwrap_or_default());
        self.namespace.id_for(&hash.chain_update(title.unwrap_or_default()).finalize())
    }

    /// When the rows last changed.
    pub(crate) fn updated_at(&self) -> i64 {
        self.times.map_or_else(now, |(_, newest)| newest)
    }

    /// The content of each segment, read back.
    pub(crate) fn segments(&self) -> impl Iterator<Item = Result<Bytes>> {
        (0..self.segments).map(|index| match &self.first {
            Some(held) if index == 0 => Ok(Bytes::copy_from_slice(held)),
            _ => self.namespace.read_segment(&self.batch, index).map(rows_of),
        })
    }

    /// Creates the object that `claim` makes of the segments and their size. False if another
    /// writer's is at `path`.
    pub(crate) fn publish<T: Serialize>(
        &mut self,
        path: &Path,
        claim: impl FnOnce(ImportPart, u64) -> T,
    ) -> Result<bool> {
        if let Some(first) = self.first.take() {
            self.write_segment(0, first)?;
        }
        let claim =
            claim(ImportPart { batch: self.batch.clone(), segments: self.segments }, self.bytes);
        // A write that reports failure may still have happened, and then its segments must stay.
        self.has_unclaimed_segments = false;
        let is_created = self.namespace.store.put(path, encode(claim), PutMode::Create)?;
        self.has_unclaimed_segments = !is_created;
        Ok(is_created)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.has_unclaimed_segments
            && let Err(error) =
                self.namespace.store.delete_folder(&self.namespace.batch_path(&self.batch))
        {
            tracing::warn!("Unused segments of an import stay until they are swept. {error}");
        }
    }
}

/// A name for a folder of segments, which says when it was begun.
pub(crate) fn new_batch() -> Result<String> {
    Ok(format!("{}-{}", jiff::Timestamp::now().as_second(), new_secret()?))
}

pub(crate) fn unwritable(error: io::Error) -> ringside_protocol::ApiError {
    unavailable(format!("A row cannot be written: {error}."))
}
