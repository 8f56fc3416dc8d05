//! Keeping the scan current, and saying what has changed in it.

use std::{
    collections::HashSet,
    mem,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use ringside_model::sync::lock;
use ringside_protocol::SessionId;

use super::{
    Catalog, Scan,
    scan::Revisit,
    watch::{FolderWatch, Heard},
};
use crate::copy::KeptCopy;

/// How much it matters that nothing is missed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    /// A request is being answered, which must show all that happened before it.
    Asked,
    /// A page waits to be told of changes.
    Followed,
    /// Nobody waits.
    Idle,
}

/// The files that may have come, gone or changed.
#[derive(Default)]
pub enum Changed {
    /// Any of them.
    #[default]
    Any,
    /// These.
    Only(HashSet<SessionId>),
}

/// How the scan is kept current.
pub struct Refresher {
    /// Where a watch may write, until one is started.
    scratch: Option<PathBuf>,
    watch: Option<FolderWatch>,
    walked_at: Instant,
    walk_time: Duration,
    changed: Changed,
}

impl Refresher {
    /// Takes over from a walk that began at this time.
    pub fn after_walk(began: Instant) -> Self {
        let (walked_at, walk_time) = (Instant::now(), began.elapsed());
        Self { scratch: None, watch: None, walked_at, walk_time, changed: Changed::Any }
    }

    /// Network folders tell of no changes, so even watched ones are walked, if seldom.
    fn is_walk_due(&self, urgency: Urgency, is_watched: bool) -> bool {
        let second = Duration::from_secs(1);
        let pause = match (urgency, is_watched) {
            (Urgency::Asked, true) => return false,
            (Urgency::Asked, false) => return true,
            (Urgency::Followed, false) => (20 * self.walk_time).clamp(second, 10 * second),
            (Urgency::Followed, true) | (Urgency::Idle, _) => {
                (500 * self.walk_time).max(5 * second)
            }
        };
        self.walked_at.elapsed() >= pause
    }

    /// Whether it has begun to watch some folder, in which something may have changed just before.
    fn cover(&mut self, scan: &Scan) -> bool {
        let Some(watch) = &mut self.watch else { return false };
        let roots = scan.folders.iter().map(|(root, _)| root);
        watch.cover(roots, scan.walked_folders()).unwrap_or_else(|error| {
            // Watches can run out. A folder that went just now is no reason to give up.
            let has_gone = matches!(error.kind, notify::ErrorKind::PathNotFound);
            self.scratch = self.watch.take().filter(|_| has_gone).map(FolderWatch::into_scratch);
            false
        })
    }
}

impl Catalog {
    /// Lets it watch the folders, from the first time that nobody waits. It may write in `scratch`.
    pub fn watch_from(&self, scratch: &Path) {
        lock(&self.refresher).scratch = Some(scratch.into());
    }

    /// Brings the scan up to date, as far as that is worth its cost.
    pub fn refresh(&self, urgency: Urgency) {
        let refresher = &mut *lock(&self.refresher);
        // What lies around a named file is not walked, and so not watched.
        let can_watch = self.scan().folders.len() == self.roots.len();
        if let Some(scratch) = refresher.scratch.take_if(|_| urgency == Urgency::Idle && can_watch)
        {
            refresher.watch = FolderWatch::new(&scratch).ok();
            refresher.cover(&self.scan());
            return self.walk(refresher);
        }
        let heard = refresher.watch.as_mut().filter(|_| can_watch).map(|watch| {
            if urgency == Urgency::Asked {
                watch.catch_up();
            }
            watch.take()
        });
        let is_due = refresher.is_walk_due(urgency, heard.is_some());
        if is_due || heard.is_some_and(|heard| !self.revisit(&heard, &mut refresher.changed)) {
            self.walk(refresher);
        }
        if let (renamed, Changed::Only(ids)) = (self.take_renamed(), &mut refresher.changed) {
            ids.extend(renamed);
        }
    }

    /// Takes in all that an archive holds. What is not among the files is then read from there.
    pub fn set_copies(&self, copies: Vec<Arc<dyn KeptCopy>>) {
        let (refresher, scan) = (&mut *lock(&self.refresher), self.scan());
        let absent = |copies: &[Arc<dyn KeptCopy>]| -> HashSet<_> {
            let labels = copies.iter().map(|copy| copy.label());
            let absent = labels.filter(|label| scan.lacks(label));
            absent.map(|label| (label.id.clone(), label.version)).collect()
        };
        let now = absent(&copies);
        let before = mem::replace(&mut *lock(&self.copies), copies);
        if now != absent(&before) {
            self.walk(refresher);
        }
    }

    /// What has changed since the last call, which is for one caller alone.
    pub fn take_changed(&self) -> Changed {
        mem::replace(&mut lock(&self.refresher).changed, Changed::Only(HashSet::new()))
    }

    /// Takes in what was heard. False if only a walk can tell what it means.
    fn revisit(&self, heard: &Heard, changed: &mut Changed) -> bool {
        if heard.is_incomplete {
            return false;
        }
        let scan = self.scan();
        let written = heard.written.iter().filter(|path| !scan.has_walked(path));
        let paths = written.chain(&heard.replaced).chain(&scan.linked_files);
        let Some(revisits) = scan.revisit(paths) else { return false };
        drop(scan);
        if revisits.iter().any(|it| matches!(it, Revisit::Gone(_))) {
            if !lock(&self.copies).is_empty() {
                return false;
            }
            self.disk.conversions.sweep();
        }
        for revisit in revisits.into_iter().filter(|it| !matches!(it, Revisit::Same)) {
            let touched = Arc::make_mut(&mut lock(&self.scan)).apply(revisit);
            if let Changed::Only(ids) = changed {
                ids.extend(touched);
            }
        }
        true
    }

    fn walk(&self, refresher: &mut Refresher) {
        loop {
            let began = Instant::now();
            let copies = lock(&self.copies).clone();
            let scan =
                Arc::new(Scan::new(self.providers, &self.roots, &copies, Some(&self.scan())));
            (refresher.walked_at, refresher.walk_time) = (Instant::now(), began.elapsed());
            lock(&self.contents).retain(|id, _| scan.files.contains_key(id));
            self.descriptions.keep_only(&scan);
            self.disk.conversions.sweep();
            let before = mem::replace(&mut *lock(&self.scan), scan.clone());
            match &mut refresher.changed {
                Changed::Only(ids) if scan.has_same_files(&before) => {
                    ids.extend(scan.changed_since(&before));
                }
                changed => *changed = Changed::Any,
            }
            if !refresher.cover(&scan) {
                return;
            }
        }
    }
}
