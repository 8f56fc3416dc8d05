//! The right to steer a workspace, which one server has at a time.
//!
//! On a disk it is a file's lock, which ends with its process. A bucket has no locks, so there it
//! is a term that its holder keeps renewing: each renewal creates the next numbered object, and of
//! two servers that try the same number only one succeeds.

use std::{
    fs::{self, File, TryLockError},
    time::{Duration, Instant},
};

use object_store::{PutMode, path::Path};
use ringside_model::{deadline::Deadline, error::Result, transcript::now};
use ringside_sources::disk::file_error;
use serde::{Deserialize, Serialize};

use crate::{
    backend::{Store, encode},
    journal::Journal,
    secret::new_secret,
};

/// How long a killed server keeps others out.
const TERM: Duration = Duration::from_secs(30);
/// The rest of the term allows for clocks that differ.
const RENEW_AFTER: Duration = Duration::from_secs(10);

/// The right to steer a workspace, while it is held.
pub struct Lease(Mechanism);

enum Mechanism {
    Lock(File),
    Term(Term),
}

struct Term {
    store: Store,
    folder: Path,
    holder: String,
    renewed: Option<Instant>,
}

#[derive(Serialize, Deserialize)]
struct TermRecord {
    holder: String,
    /// Milliseconds since the Unix epoch.
    until: i64,
}

impl Journal {
    /// `None` while another server has it.
    pub fn lease(&self) -> Result<Option<Lease>> {
        if let Some(disk) = &self.store.0.folder {
            disk.is_made()?;
            let folder = disk.path.join(self.folder.as_ref());
            let file = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
            let file = file.map_err(|error| file_error(&folder, &error))?;
            match file.try_lock() {
                Ok(()) => return Ok(Some(Lease(Mechanism::Lock(file)))),
                Err(TryLockError::WouldBlock) => return Ok(None),
                // Some network disks have no locks either.
                Err(TryLockError::Error(_)) => {}
            }
        }
        let (store, folder) = (self.store.clone(), self.folder.clone().join("leases"));
        let mut term = Term { store, folder, holder: new_secret()?, renewed: None };
        Ok(term.extend(TERM)?.then_some(Lease(Mechanism::Term(term))))
    }
}

impl Lease {
    /// Renews it if that is due. False if another server has taken it meanwhile.
    pub fn keep(&mut self) -> Result<bool> {
        match &mut self.0 {
            Mechanism::Term(term) if term.renewed.is_none_or(|at| at.elapsed() >= RENEW_AFTER) => {
                term.extend(TERM)
            }
            _ => Ok(true),
        }
    }

    /// Lets others have it at once. If this fails, they wait for the term to end.
    pub fn release(self) {
        match self.0 {
            // Closing would not do while a process that is being started shares the file.
            Mechanism::Lock(file) => _ = file.unlock(),
            Mechanism::Term(mut term) => _ = term.extend(Duration::ZERO),
        }
    }
}

impl Term {
    fn extend(&mut self, length: Duration) -> Result<bool> {
        let (began, now) = (Instant::now(), now());
        let (number, latest) = self.latest()?;
        // A holder that was replaced once has missed what its successor did.
        let is_free = |record: &TermRecord| record.until <= now && self.renewed.is_none();
        if latest.is_some_and(|record| record.holder != self.holder && !is_free(&record)) {
            return Ok(false);
        }
        let record =
            TermRecord { holder: self.holder.clone(), until: now + length.as_millis() as i64 };
        self.store.put(&self.path(number + 1), encode(record), PutMode::Create)?;
        // Old numbers are deleted, so a slow server could create one of them again.
        if self.latest()?.1.is_none_or(|record| record.holder != self.holder) {
            return Ok(false);
        }
        self.renewed = Some(began);
        // The one before the latest stays, for whoever has just listed it.
        _ = self.store.delete(vec![self.path(number.saturating_sub(1))]);
        Ok(true)
    }

    fn path(&self, number: u64) -> Path {
        self.folder.clone().join(format!("{number:010}.lease"))
    }

    fn latest(&self) -> Result<(u64, Option<TermRecord>)> {
        let (objects, _) = self.store.list(&self.folder, Deadline::start())?;
        let number = |path: &Path| path.filename()?.strip_suffix(".lease")?.parse().ok();
        match objects.iter().filter_map(|meta| number(&meta.location)).max() {
            Some(number) => Ok((number, self.store.get(&self.path(number), Deadline::start())?)),
            None => Ok((0, None)),
        }
    }
}
