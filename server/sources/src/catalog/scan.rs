//! Finding the files under the paths that were named.

use std::{
    collections::{HashMap, HashSet},
    fs::Metadata,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::UNIX_EPOCH,
};

use ringside_model::hash::digest;
use ringside_protocol::SessionId;

use super::walk::{LOG_ENDINGS, Unreachable, Walk, ends_with, may_be_transcript, without_ending};

/// How a file came to be known, the least direct way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// It lies beside a named log, and holds the work of a subagent of that or another log.
    Neighbour,
    /// It holds a subagent's work, and is reached through the call that started it.
    Companion,
    Folder,
    Named,
}

/// A file that may be a transcript. Nothing of it has been read.
#[derive(Debug)]
pub struct Found {
    pub id: SessionId,
    pub path: PathBuf,
    pub origin: Origin,
    pub size: u64,
    pub updated_at: i64,
}

impl Found {
    fn new(path: PathBuf, real_path: &Path, origin: Origin, metadata: Option<Metadata>) -> Self {
        let age =
            metadata.as_ref().and_then(|it| it.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        Self {
            id: path_id(real_path),
            path,
            origin,
            size: metadata.map_or(0, |it| it.len()),
            updated_at: age.map_or(0, |age| age.as_millis() as i64),
        }
    }

    pub fn is_named_like_log(&self) -> bool {
        ends_with(&self.path, LOG_ENDINGS)
    }

    /// Folders hold all sorts of JSON. Only a file that is named like a log is worth a complaint.
    pub fn should_be_transcript(&self) -> bool {
        self.origin == Origin::Named || self.name().contains(".jsonl") || self.is_named_like_log()
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

pub fn path_id(path: &Path) -> SessionId {
    digest(path.as_os_str().as_encoded_bytes(), 16).into()
}

/// The files that were there at one moment.
#[derive(Default)]
pub struct Scan {
    pub files: HashMap<SessionId, Arc<Found>>,
    /// Each folder that was named, with the files under it.
    pub folders: Vec<(PathBuf, Vec<SessionId>)>,
    pub unreachable: Vec<Unreachable>,
    /// Sentences that name what was passed over on purpose.
    pub notes: Vec<String>,
    by_name: HashMap<String, Vec<Arc<Found>>>,
    /// Worked out when the first snapshot is met.
    pub(super) earlier_snapshots: OnceLock<HashSet<PathBuf>>,
}

impl Scan {
    pub fn new(roots: &[PathBuf]) -> Self {
        let (mut scan, mut neighbourhoods) = (Self::default(), HashSet::new());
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
        for found in scan.files.values().filter(|found| found.should_be_transcript()) {
            scan.by_name.entry(source_name(&found.path)).or_default().push(found.clone());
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

    fn add_walk(&mut self, walk: Walk, origin: impl Fn(&Path) -> Origin) -> Vec<SessionId> {
        self.unreachable.extend(walk.unreachable);
        self.notes.extend(walk.notes);
        let found = walk.files.into_iter().map(|file| {
            let origin = origin(&file.path);
            Found::new(file.path, &file.real_path, origin, Some(file.metadata))
        });
        found.map(|found| self.add(found)).collect()
    }

    fn add_folder(&mut self, root: PathBuf) {
        let walk = Walk::of(&root);
        let logs: HashSet<_> = walk.files.iter().map(|file| without_ending(&file.path)).collect();
        // Without its session's log, nothing would lead to a subagent's.
        let holds_companions = |folder: &Path| {
            folder.ends_with("subagents") && folder.parent().is_some_and(|it| logs.contains(it))
        };
        let origin = |path: &Path| match path.ancestors().any(holds_companions) {
            true => Origin::Companion,
            false => Origin::Folder,
        };
        let ids = self.add_walk(walk, origin);
        self.folders.push((root, ids));
    }

    fn add_named_file(&mut self, path: PathBuf) {
        let subagents = without_ending(&path).join("subagents");
        if subagents.is_dir() {
            self.add_walk(Walk::of(&subagents), |_| Origin::Companion);
        }
        self.add(Found::new(path.clone(), &path, Origin::Named, path.metadata().ok()));
    }

    fn add_neighbours(&mut self, folder: &Path) {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b"agent-")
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

    /// The file that `from` calls `name`. Of several copies it is the nearest.
    pub fn relative(&self, from: &Found, name: &str) -> Option<&Found> {
        let own_folder = without_ending(&from.path);
        let shared =
            |other: &Path| other.iter().zip(&own_folder).take_while(|(a, b)| a == b).count();
        let others = self.by_name.get(name)?.iter().filter(|other| other.id != from.id);
        Some(others.max_by_key(|it| (shared(&it.path), it.is_named_like_log(), &it.id))?)
    }
}

/// What other transcripts call a file: its stem, or the UUID that its stem ends with.
pub fn source_name(path: &Path) -> String {
    const UUID_BYTES: usize = 36;
    let stem = without_ending(path);
    let stem = stem.file_name().unwrap_or_default().to_string_lossy();
    let end = stem.len().checked_sub(UUID_BYTES).and_then(|start| stem.get(start..));
    let is_uuid = |end: &&str| end.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    end.filter(|_| !stem.starts_with("agent-")).filter(is_uuid).unwrap_or(&stem).to_owned()
}
