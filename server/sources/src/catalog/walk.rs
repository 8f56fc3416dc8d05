//! Walking a folder for files that may be transcripts, and accounting for all else in it.

use std::{
    collections::HashSet,
    fs::Metadata,
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use crate::{
    agent::Root,
    disk::ends_with,
    provider::{FileRole, Provider},
    registry::Providers,
};

/// Agents' folders are shallow, and a mistaken path such as `/` must not take for ever.
const DEPTH: usize = 8;
/// An export may hold thousands of images, so only so many of the other files are named.
const NAMED_OTHERS: usize = 10;

pub const LOG_ENDINGS: &[&str] = &[".jsonl", ".ndjson"];
const OTHER_ENDINGS: &[&str] =
    &[".json", ".json.gz", ".json.zst", ".jsonl.gz", ".jsonl.zst", ".ndjson.gz", ".ndjson.zst"];

/// What a file is to the provider that knows it by its path, if one does.
pub type KnownRole = Option<(&'static dyn Provider, FileRole)>;

pub struct WalkedFile {
    pub path: PathBuf,
    /// Its path without the links to folders that led to it.
    pub real_path: PathBuf,
    pub metadata: Metadata,
    pub role: KnownRole,
    pub is_link: bool,
}

/// A place that may hold transcripts, and could not be looked into.
#[derive(Clone, PartialEq)]
pub struct Unreachable {
    /// Where it is.
    pub path: PathBuf,
    /// A sentence that names it and the cause.
    pub message: String,
}

pub struct Walk {
    providers: Providers,
    pub files: Vec<WalkedFile>,
    /// Each folder that was entered, and its real path.
    pub folders: Vec<(PathBuf, PathBuf)>,
    pub unreachable: Vec<Unreachable>,
    /// Sentences that name what was passed over on purpose.
    pub notes: Vec<String>,
    named_others: Vec<String>,
    others: usize,
    /// The real path of each folder from the root down to the current one.
    trail: Vec<PathBuf>,
    visited: HashSet<PathBuf>,
}

impl Walk {
    /// Follows links, and enters each folder once however many lead to it.
    pub fn of(providers: Providers, wanted: &Root) -> Self {
        let root = &*wanted.path;
        let mut walk = Self {
            providers,
            files: Vec::new(),
            folders: Vec::new(),
            unreachable: Vec::new(),
            notes: Vec::new(),
            named_others: Vec::new(),
            others: 0,
            trail: Vec::new(),
            visited: HashSet::new(),
        };
        let mut entries = WalkDir::new(root).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if !entry.file_type().is_dir() => {
                    if wanted.admits(entry.path(), false) {
                        walk.file(root, entry);
                    }
                }
                Ok(entry) if wanted.admits(entry.path(), true) && walk.enters(root, &entry) => {}
                Ok(_) => entries.skip_current_dir(),
                Err(error)
                    if error.path().is_some_and(|it| {
                        !wanted.admits(it, true) && !wanted.admits(it, false)
                    }) => {}
                Err(error) => walk.failure(root, &error),
            }
        }
        if walk.others > 0 {
            walk.named_others.sort();
            let (root, names) = (root.display(), walk.named_others.join(", "));
            let more = match walk.others - walk.named_others.len() {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            walk.notes.push(format!("{root}: passed over by name: {names}{more}."));
        }
        walk
    }

    fn enters(&mut self, root: &Path, folder: &DirEntry) -> bool {
        let (path, name) = (folder.path(), folder.file_name());
        self.trail.truncate(folder.depth());
        let parent = self.trail.last();
        let real = match parent {
            Some(_) if name == ".git" || name == "node_modules" => {
                self.pass_over(root, path);
                return false;
            }
            Some(parent) if !folder.path_is_symlink() => parent.join(name),
            _ => dunce::canonicalize(path).unwrap_or_else(|_| path.into()),
        };
        if self.visited.contains(&real) {
            return false;
        } else if self.trail.first().is_some_and(|root| root.starts_with(&real)) {
            self.notes.push(format!("{} leads back up, and was not followed.", path.display()));
            return false;
        } else if folder.depth() == DEPTH {
            if !path.read_dir().is_ok_and(|mut inside| inside.next().is_none()) {
                self.cannot_reach(
                    path,
                    &format!("lies {DEPTH} folders deep. Name it to look into it"),
                );
            }
            return false;
        }
        self.visited.insert(real.clone());
        self.folders.push((path.into(), real.clone()));
        self.trail.push(real);
        true
    }

    fn file(&mut self, root: &Path, file: DirEntry) {
        let role = self.providers.role(file.path());
        if matches!(role, Some((_, FileRole::Side))) {
            return;
        } else if !file.file_type().is_file() || !is_wanted(file.path(), role) {
            return self.pass_over(root, file.path());
        }
        let folder = file.depth().checked_sub(1).and_then(|depth| self.trail.get(depth));
        let real_path = folder.map_or(file.path().into(), |it| it.join(file.file_name()));
        match file.path().metadata() {
            Ok(metadata) => {
                let (is_link, path) = (file.path_is_symlink(), file.into_path());
                self.files.push(WalkedFile { path, real_path, metadata, role, is_link });
            }
            Err(error) => self.cannot_reach(file.path(), &format!("cannot be read: {error}")),
        }
    }

    fn failure(&mut self, root: &Path, error: &walkdir::Error) {
        let path = error.path().unwrap_or(root);
        // Any other error is a loop, which leads to nothing new.
        let Some(cause) = error.io_error() else { return };
        if path.extension().is_some() && !may_be_transcript(path) && !path.is_dir() {
            self.pass_over(root, path);
        } else {
            self.cannot_reach(path, &format!("cannot be read: {cause}"));
        }
    }

    fn cannot_reach(&mut self, path: &Path, why: &str) {
        let message = format!("{} {why}.", path.display());
        self.unreachable.push(Unreachable { path: path.into(), message });
    }

    fn pass_over(&mut self, root: &Path, path: &Path) {
        self.others += 1;
        if self.others <= NAMED_OTHERS {
            self.named_others.push(path.strip_prefix(root).unwrap_or(path).display().to_string());
        }
    }
}

pub fn is_wanted(path: &Path, role: KnownRole) -> bool {
    match role {
        Some((_, FileRole::Side)) => false,
        Some((_, FileRole::Session | FileRole::SessionOfFolder | FileRole::Database)) => true,
        Some((_, FileRole::Subagent)) | None => may_be_transcript(path),
    }
}

pub fn may_be_transcript(path: &Path) -> bool {
    // `._` starts the resource forks that macOS leaves on other file systems.
    let is_fork = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    !is_fork && (ends_with(path, LOG_ENDINGS) || ends_with(path, OTHER_ENDINGS))
}
