//! Stored rows as lines, to be compared and copied without being decoded.

use bytes::Bytes;
use ringside_model::{deadline::Deadline, error::Result, text::split_lines};
use serde::{Deserialize, de::IgnoredAny};
use sha2::{Digest, Sha256};

use crate::{
    manifest::ImportPart,
    namespace::Namespace,
    segments::{missing_segment, segment_path},
};

/// Stands for all of a row: its time, role and text.
pub type RowHash = u128;

pub struct RowLine<'a> {
    pub line: &'a [u8],
    pub hash: RowHash,
    pub at: Option<i64>,
    pub is_call: bool,
}

impl<'a> RowLine<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        #[derive(Default, Deserialize)]
        struct RowMembers {
            at: Option<i64>,
            call: Option<IgnoredAny>,
        }
        let RowMembers { at, call } = serde_json::from_slice(line).unwrap_or_default();
        Self { line, hash: hash(line), at, is_call: call.is_some() }
    }
}

pub fn hash(line: &[u8]) -> RowHash {
    Sha256::digest(line).iter().take(16).fold(0, |hash, &byte| hash << 8 | RowHash::from(byte))
}

/// A segment without its header.
pub fn rows_of(segment: Bytes) -> Bytes {
    segment.slice(split_lines(&segment).next().map_or(0, <[u8]>::len)..)
}

/// The hash of each row, reading a segment at a time.
pub fn hashes(
    segments: impl Iterator<Item = Result<Bytes>>,
) -> impl Iterator<Item = Result<RowHash>> {
    segments.flat_map(|segment| match segment {
        Ok(rows) => split_lines(&rows).map(|line| Ok(hash(line))).collect(),
        Err(error) => vec![Err(error)],
    })
}

impl Namespace {
    pub(crate) fn read_segment(&self, batch: &str, index: u64) -> Result<Bytes> {
        let path = segment_path(&self.batch_path(batch), index);
        self.store.wait(Deadline::NEVER, self.store.fetch(&path))?.ok_or_else(missing_segment)
    }

    /// The rows of each segment, in order.
    pub(crate) fn segments(&self, parts: &[ImportPart]) -> impl Iterator<Item = Result<Bytes>> {
        parts.iter().flat_map(move |ImportPart { batch, segments }| {
            (0..*segments).map(move |index| self.read_segment(batch, index).map(rows_of))
        })
    }
}
