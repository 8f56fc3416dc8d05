//! Reading a stored transcript, whose objects are its segments.

use std::{ops::Range, sync::Arc};

use bytes::Bytes;
use object_store::{ObjectStoreExt, path::Path};
use ringside_model::{
    blob::Blob,
    deadline::Deadline,
    entry::Entry,
    error::{Result, no_object, unavailable},
    json::{self, Json},
    pattern::Pattern,
    rewinds::{RowPlace, mark_undone, rows_in},
    text::split_lines,
    transcript::{Object, Transcript, locate_numbered, numbered_index},
};
use ringside_protocol::{ApiError, RawRow};
use ringside_sources::{
    Provider, SideFiles, containers::records::ObjectDecoder, providers::ringside::Ringside,
};

use crate::backend::{Store, unless_missing};

pub fn segment_path(folder: &Path, index: u64) -> Path {
    folder.clone().join(format!("{index:010}.rows"))
}

pub fn missing_segment() -> ApiError {
    unavailable("A segment is missing from the store.")
}

/// The segments of one batch.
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
            store.wait(*deadline, async { unless_missing(store.objects().get(&path).await) })?;
        let found = found.ok_or_else(missing_segment)?;
        let size = found.meta.size;
        let mut decoder = ObjectDecoder::new(&Ringside, &SideFiles::default());
        if size > self.held_bytes {
            drop(found);
            let blob: Arc<dyn Blob> =
                Arc::new(Remote { store: store.clone(), path, size, deadline: *deadline });
            return Ok(store
                .0
                .long_lines
                .abridge(&*blob, 0..size, false, &|object| Ringside.is_record(object))?
                .decode(&mut decoder, &blob));
        }
        let bytes = store.wait(*deadline, found.bytes())?;
        if pattern.is_some_and(|pattern| !decoder.may_match(pattern, &bytes)) {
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

/// An import: the segments of its first batch, then those of each update.
pub struct Batches {
    pub parts: Vec<Segments>,
    pub undone: Vec<Range<RowPlace>>,
}

impl Batches {
    fn count(&self) -> u64 {
        self.parts.iter().map(|batch| batch.count).sum()
    }

    fn object(&self, key: Option<&str>, pattern: Option<&Pattern>) -> Result<Object> {
        let index = numbered_index(key, self.count())?;
        let mut within = index;
        for batch in &self.parts {
            if within < batch.count {
                let mut entries = batch.entries(segment_path(&batch.folder, within), pattern)?;
                mark_undone(&mut entries, rows_in(&self.undone, index));
                return Ok(Object { entries, ..Object::numbered(index, self.count()) });
            }
            within -= batch.count;
        }
        Err(no_object())
    }
}

impl Transcript for Batches {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        self.object(key, None)
    }

    fn skim(&self, key: Option<&str>, pattern: &Pattern) -> Result<Object> {
        self.object(key, Some(pattern))
    }

    fn locate(&self, fraction: f64) -> Result<(String, RawRow)> {
        locate_numbered(self, self.count(), fraction)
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
        let read = async { self.store.objects().get_range(&self.path, range).await };
        let bytes = self.store.wait(self.deadline, read)?;
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(no_object()) }
    }

    fn version(&self) -> Option<String> {
        Some(self.path.to_string())
    }
}
