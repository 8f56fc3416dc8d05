//! Reading a stored transcript, whose objects are its segments.

use std::{ops::Range, sync::Arc};

use bytes::Bytes;
use object_store::{ObjectStoreExt, path::Path};
use ringside_protocol::RawRow;

use super::{Store, unless_missing};
use crate::{
    blob::{Blob, Deadline},
    entry::Entry,
    error::{Result, no_object, unavailable},
    formats::{LogFormat, ringside::Ringside},
    json::{self, Json},
    log::split_lines,
    search::Pattern,
    transcript::{Object, Transcript, locate_numbered, numbered_index},
};

pub fn segment_path(folder: &Path, index: u64) -> Path {
    folder.clone().join(format!("{index:010}.rows"))
}

pub struct Segments {
    pub store: Store,
    pub folder: Path,
    pub count: u64,
    /// The largest segment that is read whole.
    pub held_bytes: u64,
    pub deadline: Deadline,
}

impl Segments {
    fn object(&self, key: Option<&str>, pattern: Option<&Pattern>) -> Result<Object> {
        let index = numbered_index(key, self.count)?;
        let entries = self.entries(segment_path(&self.folder, index), pattern)?;
        Ok(Object { entries, ..Object::numbered(index, self.count) })
    }

    fn entries(&self, path: Path, pattern: Option<&Pattern>) -> Result<Vec<Entry>> {
        let Self { store, deadline, .. } = self;
        let found =
            store.wait(*deadline, async { unless_missing(store.0.objects.get(&path).await) })?;
        let found = found.ok_or_else(|| unavailable("A segment is missing from the store."))?;
        let size = found.meta.size;
        if size > self.held_bytes {
            drop(found);
            let blob: Arc<dyn Blob> =
                Arc::new(Remote { store: store.clone(), path, size, deadline: *deadline });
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
        // Unlike in a log, a blank row keeps its place.
        let decode = |line| match Json::parse(&json::mend(line)) {
            Some(record) => Ringside.decode(&record.fields()),
            None => vec![Entry::notice("A row in the store is damaged.")],
        };
        Ok(split_lines(&bytes).flat_map(decode).collect())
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
        locate_numbered(self, self.count, fraction)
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
