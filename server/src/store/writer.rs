//! Writing a transcript: its segments one by one, and then the manifest that makes it exist.

use std::{io, mem};

use object_store::PutMode;
use ringside_protocol::{SessionId, limits::PAGE_RAW_ROWS};
use sha2::{Digest, Sha256};

use super::{
    Shelf, encode,
    segments::segment_path,
    shelf::{Body, Manifest},
};
use crate::{
    blob::Deadline,
    entry::{Entry, Kind},
    error::{Result, unavailable},
    formats::{
        About,
        ringside::{write_entry, write_header},
    },
    hex::new_secret,
};

/// A segment is about one page, so a page costs the same in a transcript of any length.
const SEGMENT_ROWS: u32 = PAGE_RAW_ROWS;
const SEGMENT_BYTES: usize = 1 << 20;
/// A segment ends this much early to keep a call together with its result.
const SLACK_ROWS: u32 = 12;

/// Dropping it before `finish` takes back what it wrote.
pub struct Writer {
    shelf: Shelf,
    /// No other writer has this folder, so none can be overwritten.
    batch: String,
    /// Held back: a short transcript that is here already then costs no write at all.
    first: Option<Vec<u8>>,
    open: Vec<u8>,
    open_rows: u32,
    segments: u64,
    bytes: u64,
    newest: Option<i64>,
    hash: Sha256,
    has_unclaimed_segments: bool,
}

impl Writer {
    pub fn new(shelf: &Shelf) -> Result<Self> {
        Ok(Self {
            shelf: shelf.clone(),
            batch: new_batch()?,
            first: None,
            open: Vec::new(),
            open_rows: 0,
            segments: 0,
            bytes: 0,
            newest: None,
            hash: Sha256::new(),
            has_unclaimed_segments: false,
        })
    }

    pub fn push(&mut self, entry: &Entry) -> Result<()> {
        write_entry(&mut self.open, entry).map_err(unwritable)?;
        self.open_rows += 1;
        self.newest = self.newest.max(entry.at);
        let awaits_result = matches!(entry.kind, Kind::Call(_));
        let (rows, bytes) = match awaits_result {
            true => (SEGMENT_ROWS, 2 * SEGMENT_BYTES),
            false => (SEGMENT_ROWS - SLACK_ROWS, SEGMENT_BYTES),
        };
        if self.open_rows >= rows || self.open.len() >= bytes { self.seal() } else { Ok(()) }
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
        let path = segment_path(&self.shelf.batch_path(&self.batch), index);
        match self.shelf.store.put(&path, rows.into(), PutMode::Create)? {
            true => Ok(()),
            false => Err(unavailable("Another writer has written this segment.")),
        }
    }

    /// The transcript's id, which comes from its content. `None` if it has no rows.
    pub fn finish(mut self, about: &About, fallback_title: &str) -> Result<Option<SessionId>> {
        if !self.open.is_empty() {
            self.seal()?;
        }
        let Some(first) = self.first.take() else { return Ok(None) };
        self.hash.update(&first);
        self.hash.update(about.title().unwrap_or_default());
        let id = self.shelf.id_for(&mem::take(&mut self.hash).finalize());
        if self.shelf.find(&id, Deadline::NEVER)?.is_some() {
            return Ok(Some(id));
        }
        self.write_segment(0, first)?;
        let manifest = Manifest {
            title: about.title().unwrap_or(fallback_title).into(),
            project: about.project.clone(),
            updated_at: self.newest.unwrap_or_else(|| jiff::Timestamp::now().as_millisecond()),
            bytes: self.bytes,
            batch: self.batch.clone(),
            body: Body::Rows { segments: self.segments },
        };
        // A write that reports failure may still have happened, and then its segments must stay.
        self.has_unclaimed_segments = false;
        let path = self.shelf.manifest_path(&id);
        self.has_unclaimed_segments =
            !self.shelf.store.put(&path, encode(manifest), PutMode::Create)?;
        Ok(Some(id))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.has_unclaimed_segments {
            // What this misses is swept up later.
            _ = self.shelf.store.delete_folder(&self.shelf.batch_path(&self.batch));
        }
    }
}

/// A name for a folder of segments, which says when it was begun.
pub(super) fn new_batch() -> Result<String> {
    Ok(format!("{}-{}", jiff::Timestamp::now().as_second(), new_secret()?))
}

pub(super) fn unwritable(error: io::Error) -> ringside_protocol::ApiError {
    unavailable(format!("A row cannot be written: {error}."))
}
