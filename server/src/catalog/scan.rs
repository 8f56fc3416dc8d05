//! Finding the files under the paths that were named.

use std::{
    collections::{HashMap, HashSet},
    fs::Metadata,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::UNIX_EPOCH,
};

use ringside_protocol::SessionId;
use walkdir::{DirEntry, WalkDir};

use crate::hex::digest;

/// Agents' folders are shallow, and a mistaken path such as `/` must not take for ever.
const DEPTH: usize = 8;
const LOG_ENDINGS: &[&str] = &[".jsonl", ".ndjson"];
const OTHER_ENDINGS: &[&str] =
    &[".json", ".json.gz", ".json.zst", ".jsonl.gz", ".jsonl.zst", ".ndjson.gz", ".ndjson.zst"];

/// How a file came to be known, the least direct way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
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
    fn new(path: PathBuf, origin: Origin, metadata: Option<Metadata>) -> Self {
        let age =
            metadata.as_ref().and_then(|it| it.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        Self {
            id: digest(path.as_os_str().as_encoded_bytes(), 16).into(),
            path,
            origin,
            size: metadata.map_or(0, |it| it.len()),
            updated_at: age.map_or(0, |age| age.as_millis() as i64),
        }
    }

    pub fn is_named_like_log(&self) -> bool {
        ends_with(&self.path, LOG_ENDINGS)
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// The files that were there at one moment.
#[derive(Default)]
pub struct Scan {
    pub files: HashMap<SessionId, Arc<Found>>,
    by_name: HashMap<String, Vec<Arc<Found>>>,
    /// Worked out when the first snapshot is met.
    pub(super) earlier_snapshots: OnceLock<HashSet<PathBuf>>,
}

impl Scan {
    pub fn new(roots: &[PathBuf]) -> Self {
        let mut files = HashMap::<SessionId, Arc<Found>>::new();
        for found in roots.iter().flat_map(|root| under(root)) {
            if files.get(&found.id).is_none_or(|known| known.origin < found.origin) {
                files.insert(found.id.clone(), Arc::new(found));
            }
        }
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for found in files.values().filter(|found| found.is_named_like_log()) {
            by_name.entry(source_name(&found.path)).or_default().push(found.clone());
        }
        Self { files, by_name, earlier_snapshots: OnceLock::new() }
    }

    /// The file that `from` calls `name`. Of several copies it is the nearest.
    pub fn relative(&self, from: &Found, name: &str) -> Option<SessionId> {
        let shared =
            |other: &Path| other.iter().zip(&from.path).take_while(|(a, b)| a == b).count();
        let others = self.by_name.get(name)?.iter().filter(|other| other.id != from.id);
        Some(others.max_by_key(|other| (shared(&other.path), &other.id))?.id.clone())
    }
}

/// What other transcripts call a file: its stem, or the UUID that its stem ends with.
fn source_name(path: &Path) -> String {
    const UUID_BYTES: usize = 36;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let end = stem.len().checked_sub(UUID_BYTES).and_then(|start| stem.get(start..));
    let is_uuid = |end: &&str| end.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    end.filter(|_| !stem.starts_with("agent-")).filter(is_uuid).unwrap_or(&stem).to_owned()
}

fn under(root: &Path) -> Vec<Found> {
    // The id comes from the path, so it must not depend on how the path was spelled.
    let root = root.canonicalize().or_else(|_| std::path::absolute(root)).unwrap_or(root.into());
    if root.is_dir() {
        let origin = |entry: &DirEntry| {
            let folder = entry.path().parent().filter(|_| entry.depth() > 2);
            let is_subagent = folder.is_some_and(|folder| folder.ends_with("subagents"));
            if is_subagent { Origin::Companion } else { Origin::Folder }
        };
        return logs(&root, DEPTH).filter_map(|entry| found(origin(&entry), entry)).collect();
    }
    let beside = root.parent().into_iter().flat_map(|folder| logs(folder, 1));
    let companions = logs(&root.with_extension("").join("subagents"), DEPTH)
        .chain(beside.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"agent-")));
    let mut files: Vec<_> = companions.filter_map(|it| found(Origin::Companion, it)).collect();
    let metadata = root.metadata().ok();
    files.push(Found::new(root, Origin::Named, metadata));
    files
}

fn logs(folder: &Path, depth: usize) -> impl Iterator<Item = DirEntry> + use<> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        // `._` starts the resource forks that macOS leaves on other file systems.
        entry.depth() == 0
            || !(name == b".git" || name == b"node_modules" || name.starts_with(b"._"))
    };
    let is_log =
        |it: &DirEntry| ends_with(it.path(), LOG_ENDINGS) || ends_with(it.path(), OTHER_ENDINGS);
    WalkDir::new(folder)
        .max_depth(depth)
        .into_iter()
        .filter_entry(is_wanted)
        .flatten()
        .filter(is_log)
}

fn ends_with(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

fn found(origin: Origin, entry: DirEntry) -> Option<Found> {
    let metadata = entry.path().metadata().ok().filter(Metadata::is_file)?;
    Some(Found::new(entry.into_path(), origin, Some(metadata)))
}
