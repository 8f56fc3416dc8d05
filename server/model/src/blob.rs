//! Bytes that are read in place, wherever they lie.

use std::{ops::Range, sync::Arc};

use bytes::Bytes;

use crate::error::Result;

/// Bytes of a known size that can be read anywhere. Reading blocks.
pub trait Blob: Send + Sync {
    /// Its length in bytes.
    fn size(&self) -> u64;

    /// Reads all of `range`, which lies within the size.
    fn read(&self, range: Range<u64>) -> Result<Bytes>;

    /// Reads up to `length` bytes from `start`.
    fn read_from(&self, start: u64, length: u64) -> Result<Bytes> {
        self.read(start.min(self.size())..start.saturating_add(length).min(self.size()))
    }

    /// Names this very content, if what was learnt from it is worth keeping.
    fn version(&self) -> Option<String> {
        None
    }

    /// The same bytes, to be read for as long as it takes, if its own reads have a deadline.
    fn without_deadline(&self) -> Option<Arc<dyn Blob>> {
        None
    }

    /// The state of its file, if it is one.
    fn stamp(&self) -> Option<FileStamp> {
        None
    }
}

/// What can be told of a file's content without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp {
    /// Differs for another file that was moved to the same path.
    pub identity: u64,
    /// Its length in bytes.
    pub size: u64,
    /// In nanoseconds since the Unix epoch.
    pub modified: u64,
}

impl Blob for Bytes {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        Ok(self.slice(range.start as usize..range.end as usize))
    }
}
