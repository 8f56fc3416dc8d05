//! Finding where lines start and end, with bounded reads.

use std::{ops::Range, sync::Arc};

use bytes::Bytes;
use memchr::{memchr, memrchr};
use ringside_model::{blob::Blob, error::Result, json};
use ringside_protocol::limits::OBJECT_BYTES;

use crate::containers::records::{Ending, IsRecord, records};

/// The sizes that a log is read by, in bytes.
#[derive(Clone, Copy)]
pub struct Geometry {
    /// The stretch of the file whose lines make one object.
    pub slice: u64,
    /// The longest line that is held whole.
    pub line: u64,
    /// How far one request follows a line. The rest of a longer one is a few empty objects, so that
    /// no line, however long, keeps a request from finishing.
    pub reach: u64,
}

impl Geometry {
    /// The sizes that every log is read by outside tests.
    pub const STANDARD: Self = Self { slice: 1 << 20, line: OBJECT_BYTES as u64, reach: 256 << 20 };
}

/// The lines that start in one slice, not yet decoded.
pub struct Slice {
    pub index: u64,
    pub start: u64,
    /// Whole lines from `start` on.
    pub held: Bytes,
    /// A last line that is too long to hold.
    pub long: Option<Range<u64>>,
    /// Where the next line starts, or where the search for it gave up.
    pub end: u64,
}

/// Most lines are short, so a scan starts with small reads.
fn scan_steps() -> impl Iterator<Item = u64> {
    [4 << 10, 32 << 10].into_iter().chain(std::iter::repeat(256 << 10))
}

/// The readable part of a blob.
pub struct Lines {
    pub blob: Arc<dyn Blob>,
    pub geometry: Geometry,
    /// The end of the last line that is neither blank nor half written.
    pub end: u64,
    last: Ending,
}

impl Lines {
    pub fn new(blob: Arc<dyn Blob>, geometry: Geometry, is_record: IsRecord) -> Result<Self> {
        let mut lines = Self { end: blob.size(), blob, geometry, last: Ending::Open };
        lines.trim()?;
        if lines.last == Ending::Open {
            let start = lines.start_of(lines.end)?;
            if !lines.holds_record(start, is_record)? {
                lines.end = start;
                lines.trim()?;
            }
        }
        Ok(lines)
    }

    /// Drops trailing blanks. A newline among them closes the last line.
    fn trim(&mut self) -> Result<()> {
        let mut closed = false;
        self.end = self.scan_back(self.end, |bytes| {
            let found = bytes.iter().rposition(|&byte| byte > b' ');
            closed |= bytes[found.unwrap_or(0)..].contains(&b'\n');
            found
        })?;
        self.last = if closed { Ending::Closed } else { Ending::Open };
        Ok(())
    }

    fn holds_record(&self, start: u64, is_record: IsRecord) -> Result<bool> {
        if self.end - start > self.geometry.line {
            return Ok(self.blob.read(self.end - 1..self.end)? == "}");
        }
        let line = self.blob.read(start..self.end)?;
        Ok(records(&json::mend(&line), is_record).any(|record| record.is_some()))
    }

    pub fn ending_at(&self, end: u64) -> Ending {
        if end == self.end { self.last } else { Ending::Closed }
    }

    /// The start of the line that holds `offset`, or the limit of reach.
    pub fn start_of(&self, offset: u64) -> Result<u64> {
        self.scan_back(offset, |bytes| memrchr(b'\n', bytes))
    }

    /// The offset just after the last byte before `end` that `find` picks.
    fn scan_back(&self, mut end: u64, mut find: impl FnMut(&[u8]) -> Option<usize>) -> Result<u64> {
        let floor = end.saturating_sub(self.geometry.reach);
        for step in scan_steps() {
            let start = end.saturating_sub(step).max(floor);
            if let Some(at) = find(&self.blob.read(start..end)?) {
                return Ok(start + at as u64 + 1);
            } else if start == floor {
                break;
            }
            end = start;
        }
        Ok(floor)
    }

    /// The start of the line after the one that holds `offset`, or the limit of reach.
    fn next_start(&self, mut offset: u64) -> Result<u64> {
        let ceiling = (offset + self.geometry.reach).min(self.end);
        for step in scan_steps() {
            let end = (offset + step).min(ceiling);
            if let Some(at) = memchr(b'\n', &self.blob.read(offset..end)?) {
                return Ok(offset + at as u64 + 1);
            } else if end == ceiling {
                break;
            }
            offset = end;
        }
        Ok(ceiling)
    }

    pub fn slice(&self, index: u64) -> Result<Slice> {
        let from = index * self.geometry.slice;
        let to = (from + self.geometry.slice).min(self.end);
        let end = self.next_start(to.saturating_sub(1))?;
        // A line starts where the byte before it is a newline.
        let origin = from.saturating_sub(1);
        let bytes = self.blob.read(origin..end.min(to + self.geometry.line))?;
        let inside = &bytes[..(to.saturating_sub(1) - origin) as usize];
        let first = if from == 0 { Some(0) } else { memchr(b'\n', inside).map(|at| at + 1) };
        let Some(first) = first else {
            return Ok(Slice { index, start: from, held: Bytes::new(), long: None, end });
        };
        let last = memrchr(b'\n', inside).map_or(0, |at| at + 1);
        let long =
            Some(origin + last as u64..end).filter(|it| it.end - it.start > self.geometry.line);
        let held = bytes.slice(first..if long.is_some() { last } else { bytes.len() });
        Ok(Slice { index, start: origin + first as u64, held, long, end })
    }
}
