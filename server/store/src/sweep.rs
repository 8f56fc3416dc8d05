//! Deleting what killed writers left behind.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use object_store::path::Path;
use ringside_model::{deadline::Deadline, error::Result};

use crate::{backend::Store, manifest::Revision, namespace::Namespace, stored::Stored};

/// Segments that nothing has claimed after this long were left by a writer that was killed.
const ABANDONED_AFTER_SECONDS: i64 = 7 * 24 * 3600;
/// A temporary file lasts for one write.
const TEMPORARY_FOR: Duration = Duration::from_secs(3600);

impl Store {
    /// Looks at every file of a store on disk. A failure is logged.
    pub fn sweep_temporary_files(&self) {
        if let Some(folder) = &self.0.folder {
            folder.remove_temporary_files(&"v1".into(), TEMPORARY_FOR);
        }
    }
}

impl Namespace {
    /// Does a [`Self::sweep`]. A failure is logged.
    pub fn sweep_now(&self) {
        if let Err(error) = self.sweep(jiff::Timestamp::now().as_second()) {
            tracing::warn!("What killed imports left behind was not swept. {error}");
        }
    }

    /// Deletes the segments that no transcript claims. `now` is in seconds since the Unix epoch.
    pub fn sweep(&self, now: i64) -> Result<()> {
        let (_, batches) = self.store.list(&self.path("segments"), Deadline::NEVER)?;
        let is_old =
            |batch: &&str| began(batch).is_some_and(|at| at < now - ABANDONED_AFTER_SECONDS);
        let mut unclaimed: HashSet<_> =
            batches.iter().filter_map(Path::filename).filter(is_old).collect();
        if unclaimed.is_empty() {
            return Ok(());
        }
        let mut by_id = HashMap::<String, Stored>::new();
        for listed in self.list(Deadline::NEVER)? {
            // A manifest that cannot be read may claim any of them, so then none goes.
            let Ok(manifest) = &listed.stored.manifest else { return Ok(()) };
            unclaimed.remove(&*manifest.batch);
            for batch in listed.revision.iter().flat_map(Revision::batches) {
                unclaimed.remove(batch);
            }
            by_id.insert(listed.stored.id.to_string(), listed.stored);
        }
        for batch in unclaimed {
            // What the list knows of an update may be behind.
            let updated = batch.split_once('.').and_then(|(id, _)| by_id.get(id));
            let latest = updated.map(|stored| stored.revision(Deadline::NEVER)).transpose()?;
            if !latest.iter().flat_map(Revision::batches).any(|claimed| claimed == batch) {
                self.store.delete_folder(&self.batch_path(batch))?;
            }
        }
        Ok(())
    }
}

/// A batch is named `SECONDS-SECRET`, or for an update `ID.SECONDS-SECRET`.
fn began(batch: &str) -> Option<i64> {
    batch.rsplit('.').next()?.split_once('-')?.0.parse().ok()
}
