//! A line-based log, read in place.
//!
//! An object is the lines that start in one slice of the file. Slices lie at fixed offsets, so any
//! of them is found without reading the others, and its rows keep their numbers as the file grows.

mod checkpoint;
mod earlier;
mod lines;
mod long_line;
mod probe;
mod series;
#[cfg(test)]
mod tests;

use std::{ops::Range, sync::Arc};

use ringside_model::{
    blob::Blob,
    calls::Calls,
    entry::{Entry, Kind},
    error::{Result, no_object},
    hash::digest,
    json::Fields,
    pattern::Pattern,
    progress::progress_of,
    text::split_lines,
    transcript::{Object, Transcript, progress_in_objects},
};
use ringside_protocol::{Progress, RawRow, Role, Share, Step};

use self::lines::{Lines, Slice};
pub(crate) use self::{
    checkpoint::LogCheckpoint,
    probe::{about_head, last_time, probe, with_tail},
    series::LogSeries,
};
pub use self::{
    earlier::EarlierLines,
    lines::Geometry,
    long_line::{Abridged, LongLines},
};
use super::{
    activity::Activity,
    records::{Ending, ObjectDecoder},
};
use crate::{provider::Provider, side_files::SideFiles};

/// Where a log stands is looked for in ever more of its end. A whole object would take too long.
const PROGRESS_BYTES: [u64; 4] = [2 << 10, 8 << 10, 32 << 10, 256 << 10];

/// A log, open for one request.
pub struct Log {
    lines: Lines,
    provider: &'static dyn Provider,
    side_files: SideFiles,
    long_lines: LongLines,
    /// Part of every key, so that keys do not outlive the file that they came from.
    fingerprint: String,
    /// The lines from this byte on were taken back.
    undone_from: u64,
}

impl Log {
    /// Opens a log of this provider's records.
    pub fn open(
        blob: Arc<dyn Blob>,
        provider: &'static dyn Provider,
        geometry: Geometry,
        long_lines: LongLines,
    ) -> Result<Self> {
        let head = blob.read_from(0, 256)?;
        let first_line = head.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        let fingerprint = digest(first_line, 6);
        let lines = Lines::new(blob, geometry, &|object| provider.is_record(object))?;
        let (side_files, undone_from) = (SideFiles::default(), u64::MAX);
        Ok(Self { lines, provider, side_files, long_lines, fingerprint, undone_from })
    }

    /// Lets the provider's decoder read these files.
    pub(crate) fn with_side_files(self, side_files: SideFiles) -> Self {
        Self { side_files, ..self }
    }

    fn decoder(&self, slice: &Slice) -> ObjectDecoder {
        ObjectDecoder::after(self.before(slice), self.provider, &self.side_files.for_object())
    }

    fn before(&self, slice: &Slice) -> EarlierLines {
        EarlierLines::before(&self.lines.blob, slice.start, self.provider)
    }

    fn key(&self, offset: u64) -> String {
        format!("{}-{}", self.fingerprint, offset / self.lines.geometry.slice)
    }

    /// The key of its first object.
    pub(crate) fn first_key(&self) -> String {
        self.key(0)
    }

    fn index(&self, key: Option<&str>) -> Result<u64> {
        let Lines { end, geometry, .. } = self.lines;
        let Some(key) = key else { return Ok(self.lines.start_of(end)? / geometry.slice) };
        let index = key.rsplit('-').next().and_then(|index| index.parse::<u64>().ok());
        let offset = index.and_then(|index| index.checked_mul(geometry.slice));
        let offset = offset.filter(|&offset| offset < end.max(1) && self.key(offset) == key);
        Ok(offset.ok_or_else(no_object)? / geometry.slice)
    }

    fn slice(&self, key: Option<&str>) -> Result<Slice> {
        self.lines.slice(self.index(key)?)
    }

    fn decode(&self, decoder: &mut ObjectDecoder, slice: &Slice) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let mut add = |line_start: u64, rows: Vec<Entry>| {
            let is_undone = line_start >= self.undone_from;
            entries.extend(
                rows.into_iter().map(|row| Entry { undone: row.undone || is_undone, ..row }),
            );
        };
        let mut start = slice.start;
        for line in split_lines(&slice.held) {
            let end = start + line.len() as u64;
            add(start, decoder.line(line, self.lines.ending_at(end)));
            start = end;
        }
        if let Some(line) = slice.long.clone() {
            let ending = self.lines.ending_at(line.end);
            let is_cut = line.end - line.start >= self.lines.geometry.reach;
            let is_record = |object: &Fields| self.provider.is_record(object);
            let held =
                self.long_lines.abridge(&*self.lines.blob, line.clone(), is_cut, &is_record)?;
            if held.is_record() || ending == Ending::Closed {
                add(line.start, held.decode(decoder, &self.lines.blob));
            }
        }
        Ok(entries)
    }

    fn read_through(
        &self,
        slice: Slice,
        prepare: impl FnOnce(ObjectDecoder) -> ObjectDecoder,
    ) -> Result<Object> {
        let mut decoder = prepare(self.decoder(&slice));
        let entries = self.decode(&mut decoder, &slice)?;
        let Object { turns, facts, inspection, .. } = decoder.into_object();
        let mut object = Object { turns, facts, inspection, ..self.object(&slice, entries)? };
        object.mark_own_rewinds();
        self.with_cursor(object, &slice)
    }

    fn with_cursor(&self, mut object: Object, slice: &Slice) -> Result<Object> {
        if object.next.is_none() {
            let Lines { blob, end, .. } = &self.lines;
            let ends_log = slice.start + slice.held.len() as u64 == *end;
            let held = if ends_log { &slice.held[..] } else { &[] };
            object.stream_cursor =
                LogCheckpoint::new(&**blob, *end, held)?.map(|it| it.to_string());
        }
        Ok(object)
    }

    fn share(&self, slice: &Slice) -> Share {
        let share = |offset: u64| offset as f64 / self.lines.end.max(1) as f64;
        Share {
            start: share(slice.start),
            end: if self.lines.end == 0 { 1.0 } else { share(slice.end) },
        }
    }

    fn object(&self, slice: &Slice, entries: Vec<Entry>) -> Result<Object> {
        let boundary = slice.index * self.lines.geometry.slice;
        let prev = boundary.checked_sub(1).map(|last| self.lines.start_of(last)).transpose()?;

        Ok(Object {
            key: self.key(boundary),
            entries,
            prev: prev.map(|offset| self.key(offset)),
            next: (slice.end < self.lines.end).then(|| self.key(slice.end)),
            share: Some(self.share(slice)),
            ..Object::default()
        })
    }
}

impl Transcript for Log {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        self.read_through(self.slice(key)?, |decoder| decoder)
    }

    fn read_with_facts(&self, key: Option<&str>) -> Result<Object> {
        self.read_through(self.slice(key)?, ObjectDecoder::with_facts)
    }

    fn read_usage(&self, key: Option<&str>) -> Result<Object> {
        let slice = self.slice(key)?;
        if slice.long.is_some() {
            return self.read_through(slice, ObjectDecoder::with_activity);
        }
        let usage =
            Activity::after(self.before(&slice), self.provider).map(|it| it.usage_in(&slice.held));
        let facts = usage.into_iter().flatten().map(|fact| fact.at(0)).collect();
        self.with_cursor(Object { facts, ..self.object(&slice, Vec::new())? }, &slice)
    }

    fn inspect(&self, key: Option<&str>, rows: Range<u32>) -> Result<Object> {
        self.read_through(self.slice(key)?, |decoder| decoder.inspecting(rows))
    }

    fn progress(&self) -> Result<Option<Progress>> {
        let Lines { blob, end, geometry, .. } = &self.lines;
        for length in PROGRESS_BYTES {
            let start = self.lines.start_of(end.saturating_sub(length))?;
            if end - start > geometry.line {
                break;
            }
            let held = blob.read(start..*end)?;
            let slice = Slice { index: 0, start, held, long: None, end: *end };
            let mut decoder =
                ObjectDecoder::new(self.provider, &SideFiles::default()).inspecting(0..0);
            let entries = self.decode(&mut decoder, &slice)?;
            let mut object = Object { entries, ..decoder.into_object() };
            object.mark_own_rewinds();
            let (rows, signal) = (&object.entries, object.inspection.signal);
            let progress = progress_of(rows, signal);
            // A call that is still open would lie beside the one that a result answers.
            let last_result = rows
                .iter()
                .rposition(|it| it.role() == Role::ToolRun)
                .filter(|&row| matches!(rows[row].kind, Kind::Outcome(_)));
            let is_certain = last_result.is_none_or(|row| Calls::new(rows).partner(row).is_some())
                || progress.as_ref().is_some_and(|it| it.step != Step::Thinking);
            if start == 0
                || (progress.is_some() && (is_certain || PROGRESS_BYTES.ends_with(&[length])))
            {
                return Ok(progress);
            }
        }
        progress_in_objects(self)
    }

    fn skim(&self, key: Option<&str>, pattern: &Pattern) -> Result<Object> {
        let slice = self.slice(key)?;
        match slice.long.is_some() || self.decoder(&slice).may_match(pattern, &slice.held) {
            true => self.read_through(slice, |decoder| decoder),
            false => self.object(&slice, Vec::new()),
        }
    }

    fn may_rewind(&self) -> bool {
        self.provider.turn_reader().is_some()
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        let start = self.lines.start_of((fraction * self.lines.end as f64) as u64)?;
        let slice = self.lines.slice(start / self.lines.geometry.slice)?;
        let rows = self.decode(&mut self.decoder(&slice), &slice)?.len();
        let row = ((self.share(&slice).depth_of(fraction) * rows as f64) as usize)
            .min(rows.saturating_sub(1));
        Ok((self.key(start), RawRow(row as u32)))
    }
}
