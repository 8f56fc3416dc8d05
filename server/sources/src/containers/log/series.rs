//! A session that goes on in a new log after each rewind.

use std::ops::Range;

use ringside_model::{
    error::{Result, no_object},
    pattern::Pattern,
    transcript::{Object, Transcript},
};
use ringside_protocol::{Progress, RawRow, Share};

use super::Log;

/// The logs of one session, read as one transcript. Their objects keep their keys.
pub struct LogSeries(Vec<Log>);

impl LogSeries {
    /// Takes each log, oldest first, with the number of its bytes that still stand.
    pub fn new(logs: impl IntoIterator<Item = (Log, u64)>) -> Self {
        let mut series: Vec<Log> = Vec::new();
        for (mut log, standing) in logs {
            if series.iter().any(|earlier| earlier.fingerprint == log.fingerprint) {
                log.fingerprint += &series.len().to_string();
            }
            series.push(Log { undone_from: standing, ..log });
        }
        Self(series)
    }

    fn index(&self, key: Option<&str>) -> Result<usize> {
        let fingerprint = key.map(|key| key.rsplit_once('-').unwrap_or_default().0);
        let holds = |log: &Log| fingerprint.is_none_or(|wanted| log.fingerprint == wanted);
        self.0.iter().rposition(holds).ok_or_else(no_object)
    }

    /// The share of the whole that the logs before this one have.
    fn share_before(&self, index: usize) -> f64 {
        let size = |logs: &[Log]| logs.iter().map(|log| log.lines.end.max(1)).sum::<u64>() as f64;
        size(&self.0[..index]) / size(&self.0)
    }

    /// An object of one log, linked to the logs around it.
    fn object(&self, key: Option<&str>, read: impl Fn(&Log) -> Result<Object>) -> Result<Object> {
        let index = self.index(key)?;
        let mut object = read(&self.0[index])?;
        if let (None, Some(before)) = (&object.prev, self.0[..index].last()) {
            object.prev = Some(before.key(before.lines.start_of(before.lines.end)?));
        }
        if let (None, Some(after)) = (&object.next, self.0.get(index + 1)) {
            (object.next, object.stream_cursor) = (Some(after.first_key()), None);
        }
        let (from, to) = (self.share_before(index), self.share_before(index + 1));
        let scale = |share: f64| from + share * (to - from);
        object.share = object.share.map(|it| Share { start: scale(it.start), end: scale(it.end) });
        Ok(object)
    }
}

impl Transcript for LogSeries {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        self.object(key, |log| log.read(key))
    }

    fn skim(&self, key: Option<&str>, pattern: &Pattern) -> Result<Object> {
        self.object(key, |log| log.skim(key, pattern))
    }

    fn read_with_facts(&self, key: Option<&str>) -> Result<Object> {
        self.object(key, |log| log.read_with_facts(key))
    }

    fn read_usage(&self, key: Option<&str>) -> Result<Object> {
        self.object(key, |log| log.read_usage(key))
    }

    fn inspect(&self, key: Option<&str>, rows: Range<u32>) -> Result<Object> {
        self.object(key, |log| log.inspect(key, rows.clone()))
    }

    fn progress(&self) -> Result<Option<Progress>> {
        self.0.iter().rev().find_map(|log| log.progress().transpose()).transpose()
    }

    fn may_rewind(&self) -> bool {
        self.0.iter().any(Log::may_rewind)
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        let index = (0..self.0.len()).rfind(|&index| self.share_before(index) <= fraction);
        let index = index.ok_or_else(no_object)?;
        let (from, to) = (self.share_before(index), self.share_before(index + 1));
        self.0[index].locate(((fraction - from) / (to - from)).min(1.0))
    }
}
