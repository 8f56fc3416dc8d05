//! Finding the files under the paths that were named.

mod copies;
mod databases;
mod found;
mod revisit;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs::Metadata,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use ringside_model::{blob::Blob, deadline::Deadline};
use ringside_protocol::SessionId;

pub use self::found::{Found, Origin, path_id};
use self::{databases::DatabaseFile, found::ID_DIGITS};
pub(super) use self::{databases::InDatabase, found::version_of, revisit::Revisit};
use super::walk::{KnownRole, LOG_ENDINGS, Unreachable, Walk, may_be_transcript};
use crate::{
    agent::Root,
    copy::KeptCopy,
    disk::{Disk, ends_with, without_ending},
    provider::FileRole,
    registry::Providers,
};

/// The files that were there at one moment.
#[derive(Clone)]
pub struct Scan {
    providers: Providers,
    /// All that may be a transcript.
    pub files: HashMap<SessionId, Arc<Found>>,
    /// Each folder that was named, with the files that the walk found under it.
    pub folders: Vec<(PathBuf, Vec<SessionId>)>,
    /// The places that could not be looked into.
    pub unreachable: Vec<Unreachable>,
    /// Sentences that name what was passed over on purpose.
    pub notes: Vec<String>,
    /// The files that change elsewhere than in their folder.
    pub(super) linked_files: Vec<PathBuf>,
    walked: HashMap<PathBuf, WalkedFolder>,
    /// For each file or folder that a session also depends on, that session's own file.
    dependents: HashMap<PathBuf, PathBuf>,
    databases: Vec<DatabaseFile>,
    by_name: HashMap<Box<str>, Vec<SessionId>>,
    /// By the alias of a session's first log, those of its later ones, in order.
    later_logs: HashMap<String, BTreeSet<String>>,
    /// Worked out when the first file of a chain is met.
    pub(super) continued: OnceLock<HashSet<PathBuf>>,
}

/// A folder that was entered.
#[derive(Clone)]
struct WalkedFolder {
    real_path: PathBuf,
    /// How its files are known, if it has any.
    origin: Option<Origin>,
    root: Arc<Root>,
}

impl Scan {
    /// What has not changed in a database is taken from the `earlier` scan.
    pub(super) fn new(
        providers: Providers,
        roots: &[Root],
        copies: &[Arc<dyn KeptCopy>],
        earlier: Option<&Self>,
    ) -> Self {
        let mut scan = Self {
            providers,
            files: HashMap::new(),
            folders: Vec::new(),
            unreachable: Vec::new(),
            notes: Vec::new(),
            linked_files: Vec::new(),
            walked: HashMap::new(),
            dependents: HashMap::new(),
            databases: Vec::new(),
            by_name: HashMap::new(),
            later_logs: HashMap::new(),
            continued: OnceLock::new(),
        };
        let (mut neighbourhoods, mut usual_files) = (HashSet::new(), Vec::new());
        for wanted @ Root { path: root, .. } in roots {
            // The id comes from the path, so it must not depend on how the path was spelled.
            let root = dunce::canonicalize(root)
                .or_else(|_| std::path::absolute(root))
                .unwrap_or(root.into());
            if root.is_dir() {
                scan.add_folder(Root { path: root, ..wanted.clone() });
            } else if wanted.agent.is_some() {
                usual_files.push(root);
            } else {
                neighbourhoods.extend(root.parent().map(Path::to_owned));
                scan.add_named_file(root);
            }
        }
        usual_files.into_iter().for_each(|file| scan.add_usual_file(file));
        neighbourhoods.iter().for_each(|folder| scan.add_neighbours(folder));
        scan.read_databases(earlier);
        scan.add_copies(copies);
        scan.unreachable.sort_by(|a, b| a.path.cmp(&b.path));
        scan.unreachable.dedup_by(|a, b| a.path == b.path);
        for found in scan.files.values() {
            if let Some(name) = found.alias(providers) {
                if let Some(first) = providers.first_log(&found.path) {
                    scan.later_logs.entry(first).or_default().insert(name.clone());
                }
                let named = scan.by_name.entry(name.into());
                named.or_insert_with(|| Vec::with_capacity(1)).push(found.id.clone());
            }
        }
        scan
    }

    fn add(&mut self, found: Found) -> SessionId {
        let id = found.id.clone();
        self.dependents.extend(found.other_files.iter().map(|it| (it.clone(), found.path.clone())));
        if self.files.get(&id).is_none_or(|known| known.origin < found.origin) {
            self.files.insert(id.clone(), Arc::new(found));
        }
        id
    }

    /// Adds a file and notes its id in `ids`, unless it is a database.
    fn add_file(&mut self, file: Found, role: KnownRole, ids: &mut Vec<SessionId>) {
        match role {
            Some((provider, FileRole::Database)) => {
                self.databases.push(DatabaseFile { provider, file: Arc::new(file) });
            }
            _ => ids.push(self.add(file)),
        }
    }

    fn add_walk(
        &mut self,
        walk: Walk,
        root: &Arc<Root>,
        mut origin: impl FnMut(&Path) -> Origin,
    ) -> Vec<SessionId> {
        self.unreachable.extend(walk.unreachable);
        self.notes.extend(walk.notes);
        let mut ids = Vec::with_capacity(walk.files.len());
        for (folder, real_path) in walk.folders {
            self.walked.entry(folder).or_insert_with(|| WalkedFolder {
                real_path,
                origin: None,
                root: root.clone(),
            });
        }
        for file in walk.files {
            let origin = origin(&file.path);
            if let Some(folder) = file.path.parent().and_then(|it| self.walked.get_mut(it)) {
                folder.origin = folder.origin.max(Some(origin));
            }
            self.linked_files.extend(file.is_link.then(|| file.path.clone()));
            let found =
                Found::new(file.path, &file.real_path, origin, Some(file.metadata), file.role);
            self.add_file(found, file.role, &mut ids);
        }
        ids
    }

    fn add_folder(&mut self, root: Root) {
        let root = Arc::new(root);
        let walk = Walk::of(self.providers, &root);
        // Without its session's log, nothing would lead to a subagent's.
        let mut subagent_folders = HashSet::new();
        for file in &walk.files {
            let stem = without_ending(&file.path);
            // A string is hashed sooner than a path, and there is one for every file.
            subagent_folders
                .extend(self.providers.subagent_folders(&stem).map(PathBuf::into_os_string));
        }
        // The files of a folder come together, so most have the answer of the one before.
        let mut last = (PathBuf::new(), Origin::Folder);
        let origin = |path: &Path| {
            let folder = path.parent().unwrap_or(path);
            if folder.as_os_str() != last.0.as_os_str() {
                let is_companion =
                    folder.ancestors().any(|it| subagent_folders.contains(it.as_os_str()));
                last =
                    (folder.into(), if is_companion { Origin::Companion } else { Origin::Folder });
            }
            last.1
        };
        let ids = self.add_walk(walk, &root, origin);
        self.folders.push((root.path.clone(), ids));
    }

    fn add_named_file(&mut self, path: PathBuf) {
        let stem = without_ending(&path);
        for folder in self.providers.subagent_folders(&stem).filter(|folder| folder.is_dir()) {
            let root = Arc::new(folder.into());
            self.add_walk(Walk::of(self.providers, &root), &root, |_| Origin::Companion);
        }
        self.add_lone_file(path, Origin::Named);
    }

    /// A database that an agent's settings name. Its folder is watched for it, and for nothing else.
    fn add_usual_file(&mut self, path: PathBuf) {
        let Some(folder) = path.parent().map(Path::to_owned) else { return };
        let root = Arc::new(Root { files: &[""], ..folder.clone().into() });
        let walked = WalkedFolder { real_path: folder.clone(), origin: None, root };
        self.walked.entry(folder.clone()).or_insert(walked);
        self.folders.push((folder, Vec::new()));
        self.add_lone_file(path, Origin::Folder);
    }

    /// Its name need not say what it is.
    fn add_lone_file(&mut self, path: PathBuf, origin: Origin) {
        let head =
            Disk::default().open(&path, Deadline::start()).and_then(|it| it.read_from(0, 4 << 10));
        let holder = head.ok().and_then(|head| self.providers.holder(&path, &head));
        let role = holder.map(|it| (it, FileRole::Database)).or_else(|| self.providers.role(&path));
        let file = Found::new(path.clone(), &path, origin, path.metadata().ok(), role);
        self.add_file(file, role, &mut Vec::new());
    }

    fn add_neighbours(&mut self, folder: &Path) {
        let providers = self.providers;
        let session =
            |path: &Path| providers.first_log(path).unwrap_or_else(|| providers.alias(path));
        let named = self.files.values().filter(|found| found.origin == Origin::Named);
        let named: HashSet<_> = named.map(|found| session(&found.path)).collect();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            let is_subagent = matches!(providers.role(&path), Some((_, FileRole::Subagent)));
            if (is_subagent || (ends_with(&path, LOG_ENDINGS) && named.contains(&session(&path))))
                && may_be_transcript(&path)
                && let Some(metadata) = path.metadata().ok().filter(Metadata::is_file)
            {
                self.add(Found::new(path.clone(), &path, Origin::Neighbour, Some(metadata), None));
            }
        }
    }

    /// The files, so that of two versions of a source the earlier is imported first.
    pub fn oldest_first(&self) -> Vec<&Found> {
        let mut files: Vec<_> = self.files.values().map(|found| &**found).collect();
        files.sort_by_key(|&found| (found.updated_at, &found.path));
        files
    }

    /// The logs of a file's session, oldest first. Most sessions have only the one.
    pub(super) fn series<'a>(&'a self, found: &'a Found) -> Vec<&'a Found> {
        if self.later_logs.is_empty() || !found.is_named_like_log() {
            return vec![found];
        }
        let own = self.providers.alias(&found.path);
        let first = self.providers.first_log(&found.path).unwrap_or_else(|| own.clone());
        let names = [&first].into_iter().chain(self.later_logs.get(&first).into_iter().flatten());
        let log =
            |name: &String| if *name == own { Some(found) } else { self.relative(found, name) };
        names.filter_map(log).filter(|log| log.is_named_like_log()).collect()
    }

    /// The file that `from` calls `name`. Of several copies it is the nearest.
    pub(super) fn relative(&self, from: &Found, name: &str) -> Option<&Found> {
        let own_folder = without_ending(&from.path);
        let shared =
            |other: &Path| other.iter().zip(&own_folder).take_while(|(a, b)| a == b).count();
        let others = self.named(name).filter(|other| other.id != from.id);
        others.max_by_key(|it| (shared(&it.path), it.is_named_like_log(), &it.id))
    }

    /// Whether the agent has moved a session on: into its database, or into a plain log beside the file.
    pub(super) fn has_successor(&self, found: &Found) -> bool {
        let is_successor = |other: &Found| {
            other.in_database.is_some()
                || (other.is_named_like_log()
                    && !found.is_named_like_log()
                    && without_ending(&other.path) == without_ending(&found.path))
        };
        let may_have = found.origin == Origin::Folder
            && found.in_database.is_none()
            && !(self.databases.is_empty() && found.is_named_like_log());
        // A name without a digit is no id, and may be that of any session.
        let alias = may_have
            .then(|| self.providers.alias(&found.path))
            .filter(|it| it.contains(char::is_numeric));
        alias.is_some_and(|alias| self.named(&alias).any(is_successor))
    }

    /// The files that others call `name`.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &Found> {
        let ids = self.by_name.get(name).into_iter().flatten();
        ids.filter_map(|id| self.files.get(id)).map(|found| &**found)
    }
}
