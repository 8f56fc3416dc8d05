//! Learning from the system which paths have changed, so that no folder need be walked to find out.

use std::{
    collections::HashSet,
    fs, mem,
    path::{Path, PathBuf},
    process,
    sync::{
        Arc, Condvar, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use notify::{
    Config, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, RecursiveMode, Watcher,
    event::ModifyKind,
};
use ringside_model::sync::lock;

/// With more changed paths than this, a walk is no slower.
const PATHS: usize = 4096;
const LONGEST_DELAY: Duration = Duration::from_millis(200);
/// Linux watches folder by folder, so it is told of just those that were walked.
const WATCHES_TREES: bool = !cfg!(target_os = "linux");

/// Watches some folders.
pub struct FolderWatch {
    watcher: RecommendedWatcher,
    watched: HashSet<PathBuf>,
    heard: Arc<(Mutex<Heard>, Condvar)>,
    /// Events come in order. So once that of this file has come, all earlier ones have.
    probe: PathBuf,
}

/// What has changed.
#[derive(Default)]
pub struct Heard {
    /// The paths whose content has changed.
    pub written: HashSet<PathBuf>,
    /// Those that came, went or were given other rights.
    pub replaced: HashSet<PathBuf>,
    /// Whether others may have changed too.
    pub is_incomplete: bool,
    has_probe: bool,
}

impl Heard {
    fn add(&mut self, event: notify::Result<Event>, probe: &Path) {
        match event {
            Ok(event) if event.paths.iter().any(|path| path.parent() == probe.parent()) => {
                self.has_probe |=
                    event.kind.is_create() && event.paths.iter().any(|it| it == probe);
            }
            Ok(event)
                if !event.need_rescan() && self.written.len() + self.replaced.len() < PATHS =>
            {
                let is_write =
                    matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any));
                if is_write { &mut self.written } else { &mut self.replaced }.extend(event.paths);
            }
            _ => self.is_incomplete = true,
        }
    }
}

impl FolderWatch {
    /// Watches nothing yet. It makes and removes an empty file in `scratch` now and then.
    pub fn new(scratch: &Path) -> notify::Result<Self> {
        static NUMBER: AtomicU64 = AtomicU64::new(0);
        let (scratch, number) =
            (dunce::canonicalize(scratch)?, NUMBER.fetch_add(1, Ordering::Relaxed));
        let probe = scratch.join(format!("{}-{number}", process::id()));
        let heard = Arc::<(Mutex<Heard>, Condvar)>::default();
        let (shared, awaited) = (heard.clone(), probe.clone());
        let hear = move |event| {
            lock(&shared.0).add(event, &awaited);
            shared.1.notify_all();
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(hear, config)?;
        watcher.watch(&scratch, RecursiveMode::NonRecursive)?;
        Ok(Self { watcher, watched: HashSet::new(), heard, probe })
    }

    /// Stops watching.
    pub fn into_scratch(mut self) -> PathBuf {
        self.probe.pop();
        self.probe
    }

    /// Watches those of these folders that it does not yet, and tells whether there were any.
    /// `folders` are all that lie under `roots`, with those.
    pub fn cover<'a>(
        &mut self,
        roots: impl Iterator<Item = &'a PathBuf>,
        folders: impl Iterator<Item = &'a PathBuf>,
    ) -> notify::Result<bool> {
        let wanted: Vec<_> = if WATCHES_TREES { roots.collect() } else { folders.collect() };
        let added = wanted.into_iter().filter(|&it| self.watched.insert(it.clone()) && it.is_dir());
        let watch =
            if WATCHES_TREES { PathOp::watch_recursive } else { PathOp::watch_non_recursive };
        let added: Vec<_> = added.cloned().map(watch).collect();
        if added.is_empty() {
            return Ok(false);
        }
        self.watcher.update_paths(added).map(|()| true).map_err(|error| error.source)
    }

    /// Waits until it has heard of all that happened before this call.
    pub fn catch_up(&self) {
        let (heard, arrived) = &*self.heard;
        lock(heard).has_probe = false;
        let made = fs::write(&self.probe, []);
        let delay = if made.is_ok() { LONGEST_DELAY } else { Duration::ZERO };
        let waited = arrived.wait_timeout_while(lock(heard), delay, |heard| !heard.has_probe);
        let (mut heard, _) = waited.unwrap_or_else(PoisonError::into_inner);
        heard.is_incomplete |= !heard.has_probe;
        drop(heard);
        // If it stays, the next probe makes no event, and the folders are walked.
        _ = fs::remove_file(&self.probe);
    }

    /// What has changed since the last call.
    pub fn take(&mut self) -> Heard {
        let heard = mem::take(&mut *lock(&self.heard.0));
        // A watch stays with its folder, and not with the folder's path.
        if heard.is_incomplete {
            self.watched.clear();
        } else if heard.replaced.iter().any(|path| self.watched.contains(path)) {
            self.watched.retain(|it| !it.ancestors().any(|above| heard.replaced.contains(above)));
        }
        heard
    }
}
