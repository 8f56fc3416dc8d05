//! The states of an import. Its manifest is the first, and each update creates the next.

use object_store::{PutMode, path::Path};
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request, no_transcript},
    sync::lock,
};
use serde::{Deserialize, Serialize};

use super::{
    Stored, encode,
    lineage::Lineage,
    namespace::{Body, Manifest},
};

/// The segments of one batch.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub batch: String,
    pub segments: u64,
}

/// All that there is to know of an import at one time.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    pub number: u64,
    pub title: String,
    pub project: Option<String>,
    pub updated_at: i64,
    pub bytes: u64,
    /// `None` if it was imported without a note of its source.
    pub lineage: Option<Lineage>,
    /// An update only adds to these, so every row keeps its key.
    pub parts: Vec<Part>,
}

impl Revision {
    pub fn batches(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|part| &*part.batch)
    }

    /// What only its content identifies has no later version.
    fn can_be_updated(&self) -> bool {
        self.lineage.as_ref().is_none_or(|lineage| lineage.identity().is_some())
    }
}

impl Stored {
    pub(super) fn first_revision(&self) -> Result<Revision> {
        let Manifest { title, project, updated_at, bytes, batch, body } = self.manifest.clone()?;
        let Body::Rows { segments, lineage } = body else {
            return Err(bad_request("This transcript is a workspace."));
        };
        let parts = vec![Part { batch, segments }];
        Ok(Revision { number: 0, title, project, updated_at, bytes, lineage, parts })
    }

    /// They lie in the manifest's batch, so none outlives a deletion and meets a new import.
    fn revisions(&self) -> Result<Path> {
        Ok(self.namespace.batch_path(&self.manifest.clone()?.batch).join("revisions"))
    }

    pub(super) fn revision_path(&self, number: u64) -> Result<Path> {
        Ok(self.revisions()?.join(format!("{number:010}.revision")))
    }

    /// The latest.
    pub(super) fn revision(&self, deadline: Deadline) -> Result<Revision> {
        let (first, store) = (self.first_revision()?, &self.namespace.store);
        if !first.can_be_updated() {
            return Ok(first);
        }
        let paths = store.list(&self.revisions()?, deadline)?.0.into_iter().map(|it| it.location);
        match paths.filter(|path| path.extension() == Some("revision")).max() {
            Some(latest) => {
                store.get(&latest, deadline)?.inspect(|it| self.meet(it)).ok_or_else(no_transcript)
            }
            None => Ok(first),
        }
    }

    /// Changes when this process learns of an update, by making it, reading it or listing it. It does
    /// not ask the store, so it can be watched.
    pub fn known_revision(&self) -> u64 {
        let Ok(Manifest { batch, .. }) = &self.manifest else { return 0 };
        lock(&self.namespace.store.0.known_revisions).get(batch).copied().unwrap_or(0)
    }

    fn meet(&self, revision: &Revision) {
        let Ok(Manifest { batch, .. }) = &self.manifest else { return };
        let mut known = lock(&self.namespace.store.0.known_revisions);
        let number = known.entry(batch.clone()).or_default();
        *number = revision.number.max(*number);
    }

    /// Copies a revision to where the list reads it, so that listing opens no transcript.
    pub(super) fn list_as(&self, revision: &Revision) -> Result<()> {
        let (store, path) = (&self.namespace.store, self.namespace.latest_path(&self.id));
        let copy = encode(revision);
        if revision.number > 0
            && store.wait(Deadline::NEVER, store.fetch(&path))?.is_none_or(|known| known != copy)
        {
            store.put(&path, copy, PutMode::Overwrite)?;
        }
        Ok(())
    }

    /// The revision to list, given the copy that was found beside the manifest.
    pub(super) fn listed_revision(&self, copy: Option<Revision>) -> Option<Revision> {
        let first = self.first_revision().ok()?;
        let copy = copy.filter(|copy| copy.parts.first() == first.parts.first());
        Some(copy.inspect(|copy| self.meet(copy)).unwrap_or(first))
    }
}
