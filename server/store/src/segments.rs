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
    ActivityReader, Provider, SideFiles, containers::records::ObjectDecoder,
    providers::ringside::Ringside,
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

/// What is wanted of a segment.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    Rows,
    /// Its rows, unless none of them matches.
    RowsIf(&'a Pattern),
    RowsAndFacts,
}

impl Segments {
    pub fn rows(&self, index: u64) -> Result<Vec<Entry>> {
        Ok(self.fill(Object::default(), index, Wanted::Rows)?.entries)
    }

    /// Gives an object the content of a segment.
    fn fill(&self, mut object: Object, index: u64, wanted: Wanted) -> Result<Object> {
        let (path, wants_facts) =
            (segment_path(&self.folder, index), matches!(wanted, Wanted::RowsAndFacts));
        let Self { store, deadline, .. } = self;
        let found =
            store.wait(*deadline, async { unless_missing(store.objects().get(&path).await) })?;
        let found = found.ok_or_else(missing_segment)?;
        let size = found.meta.size;
        let mut decoder = ObjectDecoder::new(&Ringside, &SideFiles::default()).with_activity();
        if size > self.held_bytes {
            drop(found);
            let blob: Arc<dyn Blob> =
                Arc::new(Remote { store: store.clone(), path, size, deadline: *deadline });
            let held = store
                .0
                .long_lines
                .abridge(&*blob, 0..size, false, &|object| Ringside.is_record(object))?;
            object.entries = held.decode(&mut decoder, &blob);
            return Ok(if wants_facts { object.with_facts(decoder.take_facts()) } else { object });
        }
        let (bytes, mut facts) = (store.wait(*deadline, found.bytes())?, Vec::new());
        if matches!(wanted, Wanted::RowsIf(pattern) if !decoder.may_match(pattern, &bytes)) {
            return Ok(object);
        }
        // Unlike in a log, a blank row keeps its place.
        for line in split_lines(&bytes).map(json::mend) {
            let Some(record) = Json::parse(&line).map(Json::fields) else {
                object.entries.push(Entry::notice("A row in the store is damaged."));
                continue;
            };
            let kept = wants_facts.then(|| Ringside.read(&record, &[])).into_iter().flatten();
            facts.extend(kept.map(|fact| fact.at(object.entries.len())));
            object.entries.append(&mut Ringside.decode(&record));
        }
        Ok(if wants_facts { object.with_facts(facts) } else { object })
    }
}

/// An import: the segments of its first batch, then those of each update.
pub struct Batches {
    pub parts: Vec<Segments>,
    pub undone: Vec<Range<RowPlace>>,
    pub keeps_facts: bool,
}

impl Batches {
    fn count(&self) -> u64 {
        self.parts.iter().map(|batch| batch.count).sum()
    }

    fn object(&self, key: Option<&str>, wanted: Wanted) -> Result<Object> {
        let index = numbered_index(key, self.count())?;
        let mut within = index;
        for batch in &self.parts {
            if within < batch.count {
                let mut object =
                    batch.fill(Object::numbered(index, self.count()), within, wanted)?;
                mark_undone(&mut object.entries, rows_in(&self.undone, index));
                return Ok(object);
            }
            within -= batch.count;
        }
        Err(no_object())
    }
}

impl Transcript for Batches {
    fn read(&self, key: Option<&str>) -> Result<Object> {
        self.object(key, Wanted::Rows)
    }

    fn skim(&self, key: Option<&str>, pattern: &Pattern) -> Result<Object> {
        self.object(key, Wanted::RowsIf(pattern))
    }

    fn read_with_facts(&self, key: Option<&str>) -> Result<Object> {
        self.object(key, Wanted::RowsAndFacts)
    }

    fn lacks_facts(&self) -> bool {
        !self.keeps_facts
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
