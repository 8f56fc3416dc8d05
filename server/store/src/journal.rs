//! The objects behind a workspace: its commits, and the segments and checkpoints made from them.

use bytes::Bytes;
use object_store::{ObjectStoreExt, PutMode, path::Path};
use ringside_model::{deadline::Deadline, entry::Entry, error::Result};
use ringside_sources::providers::ringside::{write_entry, write_header};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    backend::{Store, decode, encode, unless_missing},
    segments::{Segments, segment_path},
    writer::unwritable,
};

/// The objects of one workspace.
#[derive(Clone)]
pub struct Journal {
    pub(crate) store: Store,
    pub(crate) folder: Path,
}

/// One write: a header, and events in JSON Lines.
pub struct Commit<H> {
    /// What its writer says of it.
    pub header: H,
    /// The events.
    pub events: Bytes,
}

impl Journal {
    fn commit_path(&self, index: u64) -> Path {
        self.folder.clone().join(format!("{index:010}.events"))
    }

    fn checkpoints(&self) -> Path {
        self.folder.clone().join("checkpoints")
    }

    /// Makes a commit durable. False if another has this number already.
    pub fn commit(&self, index: u64, header: impl Serialize, events: &[&[u8]]) -> Result<bool> {
        let bytes = [&[&encode(header)[..], b"\n"], events].concat().concat();
        self.store.put(&self.commit_path(index), bytes.into(), PutMode::Create)
    }

    /// `None` after the last commit.
    pub fn read<H: DeserializeOwned>(
        &self,
        index: u64,
        deadline: Deadline,
    ) -> Result<Option<Commit<H>>> {
        let found = self.store.wait(deadline, self.store.fetch(&self.commit_path(index)))?;
        let Some(mut events) = found else { return Ok(None) };
        let header = events.split_to(memchr::memchr(b'\n', &events).map_or(0, |at| at + 1));
        Ok(Some(Commit { header: decode(&header)?, events }))
    }

    /// Keeps the state after this many events, and returns its size.
    pub fn save_checkpoint(&self, events: u64, state: impl Serialize) -> Result<usize> {
        let (path, bytes) = (self.checkpoints().join(format!("{events:012}.state")), encode(state));
        self.store.put(&path, bytes.clone(), PutMode::Create).map(|_| bytes.len())
    }

    /// The latest state after at most this many events. One that this version cannot read is passed
    /// over, since the commits say the same.
    pub fn checkpoint<T: DeserializeOwned>(
        &self,
        events: u64,
        deadline: Deadline,
    ) -> Result<Option<T>> {
        let (objects, _) = self.store.list(&self.checkpoints(), deadline)?;
        let count = |path: &Path| path.filename()?.strip_suffix(".state")?.parse::<u64>().ok();
        let paths = objects.into_iter().map(|meta| meta.location);
        let latest = paths.filter(|path| count(path).is_some_and(|count| count <= events)).max();
        let Some(latest) = latest else { return Ok(None) };
        Ok(self.store.wait(deadline, self.store.fetch(&latest))?.and_then(|it| decode(&it).ok()))
    }

    /// Keeps the rows of an object that can no longer change. Every writer works out the same rows,
    /// so it does not matter whose are kept.
    pub fn seal(&self, index: u64, entries: &[Entry]) -> Result<()> {
        let mut bytes = Vec::new();
        write_header(&mut bytes, None, None).map_err(unwritable)?;
        entries.iter().try_for_each(|entry| write_entry(&mut bytes, entry)).map_err(unwritable)?;
        self.store.put(&segment_path(&self.folder, index), bytes.into(), PutMode::Create).map(drop)
    }

    /// Whether this object's rows have been kept.
    pub fn is_sealed(&self, index: u64, deadline: Deadline) -> Result<bool> {
        let (objects, path) = (&self.store.0.objects, segment_path(&self.folder, index));
        Ok(self
            .store
            .wait(deadline, async { unless_missing(objects.head(&path).await) })?
            .is_some())
    }

    /// The rows of an object that was sealed.
    pub fn sealed_rows(&self, index: u64, deadline: Deadline) -> Result<Vec<Entry>> {
        // They were held in memory while they were written, so they can be again.
        let (store, folder) = (self.store.clone(), self.folder.clone());
        Segments { store, folder, count: index + 1, held_bytes: u64::MAX, deadline }.rows(index)
    }

    /// Deletes a journal that no manifest claims.
    pub fn discard(&self) -> Result<()> {
        self.store.delete_folder(&self.folder)
    }
}
