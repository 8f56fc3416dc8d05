//! Finding the files under the paths that were named.

mod revisit;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs::Metadata,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::UNIX_EPOCH,
};

use ringside_model::hash::{digest, fingerprint};
use ringside_protocol::SessionId;

pub(super) use self::revisit::Revisit;
use super::walk::{KnownRole, LOG_ENDINGS, Unreachable, Walk, may_be_transcript};
use crate::{
    disk::{ends_with, stamp_of, without_ending},
    provider::{FileRole, Provider},
    registry::{FileKind, Providers},
};

const ID_DIGITS: usize = 16;

/// How a file came to be known, the least direct way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// It lies beside a named log, and holds more of its session, or the work of some log's subagent.
    Neighbour,
    /// It holds a subagent's work, and is reached through the call that started it.
    Companion,
    /// It lies under a folder that was named.
    Folder,
    /// It was named itself.
    Named,
}

/// A file that may be a transcript and has not been read, or a session in a database.
pub struct Found {
    /// A file's comes from its path, and that of a session in a database from its native id.
    pub id: SessionId,
    /// The file.
    pub path: PathBuf,
    /// How it came to be known.
    pub origin: Origin,
    /// When it last changed, in milliseconds since the Unix epoch.
    pub updated_at: i64,
    pub(super) size: Option<u64>,
    /// Differs once the file has changed.
    pub(super) version: u64,
    /// The session, if the file is a database.
    pub(super) in_database: Option<Arc<FileKind>>,
}

impl Found {
    fn new(path: PathBuf, real_path: &Path, origin: Origin, metadata: Option<Metadata>) -> Self {
        let age =
            metadata.as_ref().and_then(|it| it.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        Self {
            id: path_id(real_path),
            version: metadata.as_ref().map_or(0, version_of),
            path,
            origin,
            size: Some(metadata.map_or(0, |it| it.len())),
            in_database: None,
            updated_at: age.map_or(0, |age| age.as_millis() as i64),
        }
    }

    /// Whether its name ends like a log's.
    pub fn is_named_like_log(&self) -> bool {
        ends_with(&self.path, LOG_ENDINGS)
    }

    /// Folders hold all sorts of JSON. Only a file that is named like a log is worth a complaint.
    pub fn should_be_transcript(&self) -> bool {
        self.origin == Origin::Named || self.name().contains(".jsonl") || self.is_named_like_log()
    }

    /// What other sessions call it.
    fn alias(&self, providers: Providers) -> Option<String> {
        match &self.in_database {
            Some(content) => content.about()?.native_id.clone(),
            None => self.should_be_transcript().then(|| providers.alias(&self.path)),
        }
    }

    /// The file's name.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

pub(super) fn version_of(metadata: &Metadata) -> u64 {
    // Unlike the other time, this one cannot be set back.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = 0;
    fingerprint((stamp_of(metadata), changed))
}

/// The id of whatever lies at a real path.
pub fn path_id(path: &Path) -> SessionId {
    digest(path.as_os_str().as_encoded_bytes(), ID_DIGITS).into()
}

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
    /// The real path of each folder that was entered, and how its files are known, if it has any.
    walked: HashMap<PathBuf, (PathBuf, Option<Origin>)>,
    databases: Vec<PathBuf>,
    by_name: HashMap<Box<str>, Vec<SessionId>>,
    /// By the alias of a session's first log, those of its later ones, in order.
    later_logs: HashMap<String, BTreeSet<String>>,
    /// Worked out when the first file of a chain is met.
    pub(super) continued: OnceLock<HashSet<PathBuf>>,
}

impl Scan {
    pub(super) fn new(providers: Providers, roots: &[PathBuf]) -> Self {
        let mut scan = Self {
            providers,
            files: HashMap::new(),
            folders: Vec::new(),
            unreachable: Vec::new(),
            notes: Vec::new(),
            linked_files: Vec::new(),
            walked: HashMap::new(),
            databases: Vec::new(),
            by_name: HashMap::new(),
            later_logs: HashMap::new(),
            continued: OnceLock::new(),
        };
        let mut neighbourhoods = HashSet::new();
        for root in roots {
            // The id comes from the path, so it must not depend on how the path was spelled.
            let root =
                root.canonicalize().or_else(|_| std::path::absolute(root)).unwrap_or(root.into());
            if root.is_dir() {
                scan.add_folder(root);
            } else {
                neighbourhoods.extend(root.parent().map(Path::to_owned));
                scan.add_named_file(root);
            }
        }
        neighbourhoods.iter().for_each(|folder| scan.add_neighbours(folder));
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
        if self.files.get(&id).is_none_or(|known| known.origin < found.origin) {
            self.files.insert(id.clone(), Arc::new(found));
        }
        id
    }

    /// Adds a file, or the sessions in it, and notes their ids in `ids`.
    fn add_file(&mut self, file: Found, role: KnownRole, ids: &mut Vec<SessionId>) {
        match role {
            Some((provider, FileRole::Database)) => ids.extend(self.add_database(provider, &file)),
            _ => ids.push(self.add(file)),
        }
    }

    fn add_database(&mut self, provider: &dyn Provider, file: &Found) -> Vec<SessionId> {
        self.databases.push(file.path.clone());
        let sessions = provider.sessions(&file.path).unwrap_or_else(|error| {
            self.unreachable.push(Unreachable { path: file.path.clone(), message: error.message });
            Vec::new()
        });
        let found = sessions.into_iter().filter_map(|session| {
            let agent = session.about.agent.unwrap_or(provider.name());
            let name = format!("{agent} {}", session.about.native_id.as_ref()?);
            Some(Found {
                id: digest(name.as_bytes(), ID_DIGITS).into(),
                path: file.path.clone(),
                // Naming a database names none of its sessions, as with a folder.
                origin: file.origin.min(Origin::Folder),
                updated_at: session.updated_at.unwrap_or(file.updated_at),
                size: None,
                version: fingerprint((session.updated_at, file.version)),
                in_database: Some(Arc::new(FileKind::Claimed(Box::new(session)))),
            })
        });
        found.map(|found| self.add(found)).collect()
    }

    fn add_walk(&mut self, walk: Walk, mut origin: impl FnMut(&Path) -> Origin) -> Vec<SessionId> {
        self.unreachable.extend(walk.unreachable);
        self.notes.extend(walk.notes);
        let mut ids = Vec::with_capacity(walk.files.len());
        for (folder, real_path) in walk.folders {
            self.walked.entry(folder).or_insert((real_path, None));
        }
        for file in walk.files {
            let origin = origin(&file.path);
            if let Some(folder) = file.path.parent().and_then(|it| self.walked.get_mut(it)) {
                folder.1 = folder.1.max(Some(origin));
            }
            self.linked_files.extend(file.is_link.then(|| file.path.clone()));
            let found = Found::new(file.path, &file.real_path, origin, Some(file.metadata));
            self.add_file(found, file.role, &mut ids);
        }
        ids
    }

    fn add_folder(&mut self, root: PathBuf) {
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
        let ids = self.add_walk(walk, origin);
        self.folders.push((root, ids));
    }

    fn add_named_file(&mut self, path: PathBuf) {
        let stem = without_ending(&path);
        for folder in self.providers.subagent_folders(&stem).filter(|folder| folder.is_dir()) {
            self.add_walk(Walk::of(self.providers, &folder), |_| Origin::Companion);
        }
        let file = Found::new(path.clone(), &path, Origin::Named, path.metadata().ok());
        self.add_file(file, self.providers.role(&path), &mut Vec::new());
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
                self.add(Found::new(path.clone(), &path, Origin::Neighbour, Some(metadata)));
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

    /// The files that others call `name`.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &Found> {
        let ids = self.by_name.get(name).into_iter().flatten();
        ids.filter_map(|id| self.files.get(id)).map(|found| &**found)
    }
}
