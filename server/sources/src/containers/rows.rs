//! A session whose records are numbered rows, in a database or in a copy of them.

use std::{collections::BTreeMap, ops::Range, path::PathBuf};

use ringside_model::{
    deadline::Deadline,
    error::{Result, no_object},
    json::{self, Json},
    text::split_lines,
    transcript::{Object, Transcript},
};
use ringside_protocol::{RawRow, Share};

use super::records::ObjectDecoder;
use crate::{provider::Provider, session::SessionFile, side_files::SideFiles};

/// Records in numbered objects, which need not follow on from each other.
pub(crate) trait Rows: Send {
    /// The first object with any record, from this one on.
    fn first_from(&self, object: i64) -> Result<Option<i64>>;
    /// The last such before this one.
    fn last_before(&self, object: i64) -> Result<Option<i64>>;
    fn records(&self, object: i64) -> Result<Vec<Vec<u8>>>;
}

/// Each object is a file of lines, whose name is its number.
pub(crate) struct CopiedRows {
    session: SessionFile,
    objects: BTreeMap<i64, PathBuf>,
}

impl CopiedRows {
    pub fn of(session: &SessionFile) -> Self {
        let files = session.disk.copy.iter().flat_map(|copy| copy.files());
        let objects = files
            .filter_map(|(path, _)| Some((path.file_stem()?.to_str()?.parse().ok()?, path.into())));
        Self { objects: objects.collect(), session: session.clone() }
    }
}

impl Rows for CopiedRows {
    fn first_from(&self, object: i64) -> Result<Option<i64>> {
        Ok(self.objects.range(object..).next().map(|it| *it.0))
    }

    fn last_before(&self, object: i64) -> Result<Option<i64>> {
        Ok(self.objects.range(..object).next_back().map(|it| *it.0))
    }

    fn records(&self, object: i64) -> Result<Vec<Vec<u8>>> {
        let Some(path) = self.objects.get(&object) else { return Ok(Vec::new()) };
        let lines = self.session.disk.blob(path, self.session.deadline)?.read_from(0, u64::MAX)?;
        Ok(split_lines(&lines).map(Into::into).collect())
    }
}

pub(crate) struct RowTranscript<R> {
    pub rows: R,
    pub provider: &'static dyn Provider,
    pub deadline: Deadline,
}

impl<R: Rows> RowTranscript<R> {
    /// The first and the last object. A session without rows has one, which is empty.
    fn ends(&self) -> Result<(i64, i64)> {
        Ok(self
            .rows
            .first_from(i64::MIN)?
            .zip(self.rows.last_before(i64::MAX)?)
            .unwrap_or_default())
    }

    fn read_through(
        &self,
        key: Option<&str>,
        prepare: impl FnOnce(ObjectDecoder) -> ObjectDecoder,
    ) -> Result<Object> {
        self.deadline.remaining()?;
        let (first, last) = self.ends()?;
        let is_object =
            |index: &i64| (first..=last).contains(index) && Some(&*index.to_string()) == key;
        let index = key
            .map_or(Some(last), |key| key.parse().ok().filter(is_object))
            .ok_or_else(no_object)?;

        let mut decoder = prepare(ObjectDecoder::new(self.provider, &SideFiles::default()));
        let decode = |bytes: Vec<u8>| {
            let source = json::mend(&bytes);
            match Json::parse(&source) {
                Some(record) => decoder.record(&record.fields()),
                None => vec![
                    decoder.unreadable("A row of the database is damaged or too large.", &source),
                ],
            }
        };
        let entries = self.rows.records(index)?.into_iter().flat_map(decode).collect();

        let share = |index: i64| (index - first) as f64 / (last + 1 - first) as f64;
        let next = if index < last { self.rows.first_from(index + 1)? } else { None };
        let mut object = Object {
            key: index.to_string(),
            entries,
            prev: self.rows.last_before(index)?.map(|prev| prev.to_string()),
            next: next.map(|next| next.to_string()),
            share: Some(Share { start: share(index), end: share(next.unwrap_or(last + 1)) }),
            ..decoder.into_object()
        };
        object.mark_own_rewinds();
        Ok(object)
    }
}

impl<R: Rows> Transcript for RowTranscript<R> {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        self.read_through(key, |decoder| decoder)
    }

    fn read_with_facts(&self, key: Option<&str>) -> Result<Object> {
        self.read_through(key, ObjectDecoder::with_facts)
    }

    fn inspect(&self, key: Option<&str>, rows: Range<u32>) -> Result<Object> {
        self.read_through(key, |decoder| decoder.inspecting(rows))
    }

    fn extract(&self, key: &str) -> Result<(Vec<u8>, Option<String>)> {
        let (index, mut lines) = (key.parse().map_err(|_| no_object())?, Vec::new());
        for record in self.rows.records(index)? {
            // In JSON a line can break only where a space would do.
            lines.extend(
                record.into_iter().map(|it| if it == b'\n' { b' ' } else { it }).chain([b'\n']),
            );
        }
        Ok((lines, self.rows.first_from(index.saturating_add(1))?.map(|next| next.to_string())))
    }

    fn may_rewind(&self) -> bool {
        self.provider.turn_reader().is_some()
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        let (first, last) = self.ends()?;
        let wanted = last.min(first + (fraction * (last + 1 - first) as f64) as i64);
        let index = self.rows.last_before(wanted + 1)?.unwrap_or(last);
        if fraction <= 0.0 {
            return Ok((index.to_string(), RawRow(0)));
        }
        let Object { key, entries, share, .. } = self.read(Some(&index.to_string()))?;
        let row = (share.map_or(0.0, |it| it.depth_of(fraction)) * entries.len() as f64) as usize;
        Ok((key, RawRow(row.min(entries.len().saturating_sub(1)) as u32)))
    }
}
