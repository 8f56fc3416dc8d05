//! The states of an import. Its manifest is the first, and each update creates the next.

use object_store::{PutMode, path::Path};
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request, no_transcript},
    sync::lock,
    transcript::Transcript,
};
use ringside_protocol::limits::OBJECT_BYTES;

use crate::{
    backend::encode,
    manifest::{ImportPart, Manifest, ManifestBody, Revision},
    segments::{Batches, Segments},
    stored::Stored,
};

impl Stored {
    /// Opens an import, as it is now. A workspace is opened through its journal.
    pub fn open(&self, deadline: Deadline) -> Result<Box<dyn Transcript>> {
        let open = |ImportPart { batch, segments: count }| {
            let (store, folder) = (self.namespace.store.clone(), self.namespace.batch_path(&batch));
            Segments { store, folder, count, held_bytes: OBJECT_BYTES as u64, deadline }
        };
        let Revision { parts, undone, .. } = self.revision(deadline)?;
        let keeps_facts = matches!(
            self.manifest,
            Ok(Manifest { body: ManifestBody::Rows { keeps_facts: true, .. }, .. })
        );
        Ok(Box::new(Batches { parts: parts.into_iter().map(open).collect(), undone, keeps_facts }))
    }

    /// That of an import as it is now. A workspace has none that can be relied on.
    pub fn content_version(&self, deadline: Deadline) -> Result<Option<u64>> {
        self.is_import().then(|| Ok(self.revision(deadline)?.content_version())).transpose()
    }

    pub(crate) fn first_revision(&self) -> Result<Revision> {
        let Manifest { title, project, updated_at, bytes, batch, body } = self.manifest.clone()?;
        let ManifestBody::Rows { segments, lineage, undone, .. } = body else {
            return Err(bad_request("This transcript is a workspace."));
        };
        let (parts, lineage) = (vec![ImportPart { batch, segments }], lineage.map(|it| *it));
        Ok(Revision { number: 0, title, project, updated_at, bytes, lineage, parts, undone })
    }

    /// They lie in the manifest's batch, so none outlives a deletion and meets a new import.
    fn revisions(&self) -> Result<Path> {
        Ok(self.namespace.batch_path(&self.manifest.clone()?.batch).join("revisions"))
    }

    pub(crate) fn revision_path(&self, number: u64) -> Result<Path> {
        Ok(self.revisions()?.join(format!("{number:010}.revision")))
    }

    /// The latest.
    pub(crate) fn revision(&self, deadline: Deadline) -> Result<Revision> {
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
    pub(crate) fn list_as(&self, revision: &Revision) -> Result<()> {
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
    pub(crate) fn listed_revision(&self, copy: Option<Revision>) -> Option<Revision> {
        let first = self.first_revision().ok()?;
        let copy = copy.filter(|copy| copy.parts.first() == first.parts.first());
        Some(copy.inspect(|copy| self.meet(copy)).unwrap_or(first))
    }
}
