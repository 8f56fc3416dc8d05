//! Telling a log that has grown from one that was replaced, without reading all of it.

use std::fmt;

use flate2::Crc;
use ringside_model::{
    blob::{Blob, FileStamp},
    error::Result,
};

/// How much of a log's end is compared. A change of length anywhere before that shifts it.
const CHECKED_BYTES: u64 = 1 << 20;

/// A log as it once was. This is its stream's cursor, so the server need remember nothing.
#[derive(Clone, Copy)]
pub struct LogCheckpoint {
    stamp: FileStamp,
    /// Where its last whole line ended.
    end: u64,
    checksum: u32,
}

/// Of the checked bytes before `end`, of which the last are `held` already.
fn checksum(blob: &dyn Blob, end: u64, held: &[u8]) -> Result<u32> {
    let held = &held[held.len().saturating_sub(CHECKED_BYTES as usize)..];
    let mut crc = Crc::new();
    crc.update(&blob.read(end.saturating_sub(CHECKED_BYTES)..end - held.len() as u64)?);
    crc.update(held);
    Ok(crc.sum())
}

impl LogCheckpoint {
    /// `None` unless `blob` is a file. `held` are the bytes just before `end`, if any are at hand.
    pub(super) fn new(blob: &dyn Blob, end: u64, held: &[u8]) -> Result<Option<Self>> {
        let Some(stamp) = blob.stamp() else { return Ok(None) };
        Ok(Some(Self { stamp, end, checksum: checksum(blob, end, held)? }))
    }

    pub fn parse(cursor: &str) -> Option<Self> {
        let numbers = cursor.split('.').map(|part| u64::from_str_radix(part, 16).ok());
        let [identity, size, modified, end, checksum] = numbers.collect::<Option<Vec<_>>>()?[..]
        else {
            return None;
        };
        let stamp = FileStamp { identity, size, modified };
        Some(Self { stamp, end, checksum: checksum.try_into().ok()? })
    }

    /// Whether `blob` is this log still, with at most lines added.
    pub fn is_start_of(&self, blob: &dyn Blob) -> Result<bool> {
        let has_only_grown = blob.stamp().is_some_and(|now| {
            now == self.stamp || (now.identity == self.stamp.identity && now.size > self.stamp.size)
        });
        // A short log is compared whole, so it matters not how it was written.
        let may_be = self.end <= blob.size() && (has_only_grown || self.end <= CHECKED_BYTES);
        Ok(may_be && checksum(blob, self.end, &[])? == self.checksum)
    }
}

impl fmt::Display for LogCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { stamp: FileStamp { identity, size, modified }, end, checksum } = self;
        write!(f, "{identity:x}.{size:x}.{modified:x}.{end:x}.{checksum:x}")
    }
}
