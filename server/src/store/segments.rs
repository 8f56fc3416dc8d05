//! Reading a stored transcript, whose objects are its segments.

use std::{ops::Range, rc::Rc};

use bytes::Bytes;
use object_store::{ObjectStoreExt, path::Path};
use ringside_protocol::{RawRow, Share, limits::OBJECT_BYTES};

use super::{Store, unless_missing};
use crate::{
    blob::{Blob, Deadline},
    entry::Entry,
    error::{Result, no_object, unavailable},
    formats::{
        records::{Ending, decode_line},
        ringside::Ringside,
    },
    search::Pattern,
    transcript::{Object, Transcript},
};

pub fn segment_path(folder: &Path, index: u64) -> Path {
    folder.clone().join(format!("{index:010}.rows"))
}

pub struct Segments {
    pub store: Store,
    pub folder: Path,
    pub count: u64,
    pub deadline: Deadline,
}

impl Segments {
    fn object(&self, key: Option<&str>, pattern: Option<&Pattern>) -> Result<Object> {
        let index = match key {
            Some(key) => {
                key.parse().ok().filter(|it: &u64| *it < self.count && it.to_string() == key)
            }
            None => self.count.checked_sub(1),
        };
        let index = index.ok_or_else(no_object)?;
        let share = |index: u64| index as f64 / self.count as f64;
        Ok(Object {
            key: index.to_string(),
            entries: self.entries(segment_path(&self.folder, index), pattern)?,
            prev: index.checked_sub(1).map(|prev| prev.to_string()),
            next: (index + 1 < self.count).then(|| (index + 1).to_string()),
            may_repeat: false,
            share: Some(Share { start: share(index), end: share(index + 1) }),
        })
    }

    fn entries(&self, path: Path, pattern: Option<&Pattern>) -> Result<Vec<Entry>> {
        let Self { store, deadline, .. } = self;
        let found =
            store.wait(*deadline, async { unless_missing(store.0.objects.get(&path).await) })?;
        let found = found.ok_or_else(|| unavailable("A segment is missing from the store."))?;
        let size = found.meta.size;
        if size > OBJECT_BYTES as u64 {
            drop(found);
            let blob: Rc<dyn Blob> =
                Rc::new(Remote { store: store.clone(), path, size, deadline: *deadline });
            return Ok(store
                .0
                .long_lines
                .abridge(&*blob, 0..size, false)?
                .decode(&Ringside, &blob));
        }
        let bytes = store.wait(*deadline, found.bytes())?;
        if pattern.is_some_and(|pattern| !pattern.may_match(&Ringside, &bytes)) {
            return Ok(Vec::new());
        }
        let lines = crate::log::split_lines(&bytes);
        Ok(lines.flat_map(|line| decode_line(&Ringside, line, Ending::Closed)).collect())
    }
}

impl Transcript for Segments {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        self.object(key, None)
    }

    fn skim(&self, key: Option<&str>, pattern: &Pattern) -> Result<Object> {
        self.object(key, Some(pattern))
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        let position = fraction * self.count as f64;
        let index = (position as u64).min(self.count.saturating_sub(1));
        let Object { key, entries, .. } = self.read(Some(&index.to_string()))?;
        let row = ((position - index as f64) * entries.len() as f64) as usize;
        Ok((key, RawRow(row.min(entries.len().saturating_sub(1)) as u32)))
    }
}

/// A segment that is too large to hold, because one of its rows is.
struct Remote {
    store: Store,
    path: Path,
    size: u64,
    deadline: Deadline,
}

impl Blob for Remote {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        let length = range.end - range.start;
        let bytes =
            self.store.wait(self.deadline, self.store.0.objects.get_range(&self.path, range))?;
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(no_object()) }
    }

    fn version(&self) -> Option<String> {
        Some(self.path.to_string())
    }
}
