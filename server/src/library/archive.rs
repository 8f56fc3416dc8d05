//! The archive of the sessions that are read in place. Like them, it is the local owner's.

use std::{
    collections::HashMap,
    env,
    sync::{Arc, LazyLock, Mutex},
    thread,
};

use ringside_history::Source;
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request, unavailable},
    sync::lock,
    transcript::now,
};
use ringside_protocol::{ArchiveChoice, Expiring, SessionId};
use ringside_sources::{
    catalog::{Found, Urgency},
    copy::{CopyLabel, KeptCopy, portable},
};
use ringside_store::{Archive, Owner, StoredCopy};

use super::{Focus, OwnLibrary, files};

/// Most of a small session's time goes to waiting for the store.
const WRITERS: usize = 6;

static MACHINE: LazyLock<String> =
    LazyLock::new(|| gethostname::gethostname().to_string_lossy().into());

/// What came of bringing the archive up to date.
#[derive(Default)]
pub struct Archived {
    /// Those that were new or had changed, with subagents.
    pub sessions: u64,
    pub bytes: u64,
    pub unchanged: u64,
    pub problems: Vec<String>,
}

impl OwnLibrary {
    /// The archive as it was last listed.
    pub fn archive(&self) -> Arc<Archive> {
        lock(&self.state.archive).clone().unwrap_or_default()
    }

    pub fn refresh_archive(&self, deadline: Deadline) -> Result<Arc<Archive>> {
        if self.owner != Owner::Local {
            return Ok(Arc::default());
        }
        let archive = Arc::new(self.namespace().archive(&MACHINE, deadline)?);
        *lock(&self.state.archive) = Some(archive.clone());
        // Beside named paths, every session of the usual folders would seem to have gone.
        if matches!(self.library.focus, Focus::Everything { .. }) {
            self.library
                .catalog
                .set_copies(archive.copies.iter().map(|it| it.clone() as _).collect());
        }
        Ok(archive)
    }

    pub(super) fn expiring(&self) -> Option<Expiring> {
        let is_undecided = lock(&self.state.archive).as_ref().is_some_and(|it| it.choice.is_none());
        is_undecided.then(|| self.library.catalog.expiring(now()))?
    }

    pub fn choose_archiving(&self, choice: ArchiveChoice) -> Result<()> {
        if self.owner != Owner::Local {
            return Err(bad_request("Only whoever started the server has sessions to archive."));
        }
        self.namespace().choose_archiving(&MACHINE, choice)?;
        self.refresh_archive(Deadline::NEVER).map(drop)
    }

    /// Copies what is new of the sessions that `is_wanted` picks. `progress` hears of the share that is done.
    pub fn bring_up_to_date(
        &self,
        is_wanted: impl Fn(&Found) -> bool,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Archived> {
        let archive = self.refresh_archive(Deadline::NEVER)?;
        Ok(self.copy_changed(&archive, is_wanted, progress))
    }

    /// The same, going by a listing that has just been made.
    fn copy_changed(
        &self,
        archive: &Archive,
        is_wanted: impl Fn(&Found) -> bool,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Archived {
        let scan = self.library.catalog.scan();
        let kept: HashMap<_, _> =
            archive.copies.iter().map(|it| (&it.label().id, it.label())).collect();
        let wanted =
            scan.oldest_first().into_iter().filter(|it| it.copy.is_none() && is_wanted(it));
        let (unchanged, due): (Vec<_>, Vec<_>) =
            wanted.partition(|it| kept.get(&it.id).is_some_and(|copy| it.is_kept_in(copy)));
        let (total, done) = (due.iter().map(|it| it.size().max(1)).sum::<u64>(), Mutex::new(0));
        let advance = |bytes: u64| {
            let mut done = lock(&done);
            *done += bytes;
            progress((*done as f64 / total as f64).min(1.0));
        };
        let (queue, report) = (
            Mutex::new(due.iter()),
            Mutex::new(Archived { unchanged: unchanged.len() as u64, ..Archived::default() }),
        );
        let work = || {
            while let Some(found) = { lock(&queue).next() } {
                let copied = self.copy(found, archive, &advance);
                let mut report = lock(&report);
                match copied {
                    Ok(Some(bytes)) => {
                        (report.sessions, report.bytes) =
                            (report.sessions + 1, report.bytes + bytes);
                    }
                    Ok(None) => {}
                    Err(error) => report
                        .problems
                        .push(format!("{} was not archived. {error}", found.path.display())),
                }
            }
        };
        thread::scope(|scope| (0..WRITERS.min(due.len())).for_each(|_| _ = scope.spawn(work)));
        std::mem::take(&mut *lock(&report))
    }

    fn copy(
        &self,
        found: &Found,
        archive: &Archive,
        progress: &dyn Fn(u64),
    ) -> Result<Option<u64>> {
        let catalog = self.library.catalog.in_background();
        let Some(mut original) =
            catalog.original(found)?.filter(|it| !archive.deleted.contains(&it.key))
        else {
            return Ok(None);
        };
        let home = env::home_dir().and_then(|it| dunce::canonicalize(&it).ok()).unwrap_or_default();
        let mark_key = files::describe(&catalog, found).mark_key;
        original.label = CopyLabel {
            machine: MACHINE.clone(),
            home: portable(&home),
            mark_key,
            ..original.label
        };
        self.namespace().keep_copy(original, progress).map(Some)
    }

    /// Copies one session with all that belongs to it, even if it was deleted from the archive before.
    pub(super) fn keep(&self, id: &SessionId) -> Result<()> {
        let (catalog, mut archive) =
            (&self.library.catalog, self.refresh_archive(Deadline::NEVER)?);
        let Some(found) = catalog.find(id).filter(|_| self.owner == Owner::Local) else {
            return Ok(());
        };
        let family = catalog.family(&found);
        if !archive.deleted.is_empty() {
            for found in family.values() {
                catalog
                    .original(found)?
                    .map(|it| self.namespace().allow_copy(&it.key))
                    .transpose()?;
            }
            archive = self.refresh_archive(Deadline::NEVER)?;
        }
        let Archived { problems, .. } =
            self.copy_changed(&archive, |it| family.contains_key(&it.id), &|_| {});
        problems.first().map_or(Ok(()), |it| Err(unavailable(it.clone())))
    }

    /// Does what a running server owes the archive: all of it after a yes, and otherwise the starred sessions.
    pub(super) fn maintain_archive(&self) -> Result<()> {
        self.refresh_stored(Deadline::NEVER)?;
        let (archive, catalog) = (self.archive(), &self.library.catalog);
        let is_all = archive.choice.is_some_and(|it| it.keep_current)
            && matches!(self.library.focus, Focus::Everything { .. });
        let (stars, scan) = (lock(&self.state.starred).clone(), catalog.scan());
        let starred = archive
            .copies
            .iter()
            .map(|it| it.label())
            .filter(|it| !is_all && stars.contains(&it.mark_key));
        let changed = starred.filter_map(|label| {
            scan.files.get(&label.id).filter(|it| it.copy.is_none() && !it.is_kept_in(label))
        });
        let family: HashMap<_, _> = changed.flat_map(|found| catalog.family(found)).collect();
        if is_all || !family.is_empty() {
            let Archived { problems, .. } =
                self.bring_up_to_date(|it| is_all || family.contains_key(&it.id), &|_| {})?;
            problems.first().inspect(|problem| tracing::warn!("{problem}"));
        }
        Ok(())
    }

    /// The copy of a session, and then those of its later logs and subagents. It is empty if there is none.
    pub fn copies_of(&self, id: &SessionId) -> Result<Vec<Arc<StoredCopy>>> {
        let mut others = self.refresh_archive(Deadline::NEVER)?.copies.clone();
        let (mut copies, mut next): (Vec<_>, _) =
            (others.extract_if(.., |it| it.label().id == *id).collect(), 0);
        while let Some(parent) = copies.get(next).map(|it| it.label().id.clone()) {
            copies.extend(
                others.extract_if(.., |it| it.label().belongs_to.as_ref() == Some(&parent)),
            );
            next += 1;
        }
        Ok(copies)
    }

    /// False if the archive has no such session.
    pub fn delete_copies(&self, id: &SessionId) -> Result<bool> {
        let copies = self.copies_of(id)?;
        if copies.is_empty() {
            return Ok(false);
        }
        copies.iter().rev().try_for_each(|copy| copy.delete())?;
        self.refresh_stored(Deadline::NEVER)?;
        self.refresh_archive(Deadline::NEVER)?;
        self.refresh_files(Urgency::Asked);
        let scan = self.library.catalog.scan();
        let gone = copies.iter().map(|it| &it.label().id).filter(|id| !scan.files.contains_key(id));
        gone.for_each(|id| self.history().forget(Source::Files, id));
        Ok(true)
    }
}
