//! What a scan knows of one file.

use std::{
    fs::Metadata,
    path::{Path, PathBuf},
    sync::Arc,
    time::UNIX_EPOCH,
};

use ringside_model::hash::{digest, fingerprint};
use ringside_protocol::SessionId;

use super::InDatabase;
use crate::{
    catalog::walk::{KnownRole, LOG_ENDINGS},
    copy::KeptCopy,
    disk::{ends_with, stamp_of},
    registry::Providers,
};

pub(super) const ID_DIGITS: usize = 16;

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
    pub(in crate::catalog) size: Option<u64>,
    /// Differs once the file has changed.
    pub(in crate::catalog) version: u64,
    /// The session, if the file is a database.
    pub(in crate::catalog) in_database: Option<Box<InDatabase>>,
    /// The files and folders, besides its own, that change when the session does.
    pub(in crate::catalog) other_files: Box<[PathBuf]>,
    /// What it is read from, if its files are not on this machine.
    pub copy: Option<Arc<dyn KeptCopy>>,
}

impl Found {
    pub(super) fn new(
        path: PathBuf,
        real_path: &Path,
        origin: Origin,
        metadata: Option<Metadata>,
        role: KnownRole,
    ) -> Self {
        let other_files = role.map(|(provider, _)| provider.other_files(&path)).unwrap_or_default();
        let others: Vec<_> = other_files.iter().flat_map(|it| it.metadata()).collect();
        let age = |it: &Metadata| it.modified().ok()?.duration_since(UNIX_EPOCH).ok();
        let age = metadata.iter().chain(&others).filter_map(age).max();
        Self {
            id: path_id(real_path),
            version: version_of(metadata.iter().chain(&others)),
            path,
            origin,
            size: Some(metadata.map_or(0, |it| it.len())),
            in_database: None,
            copy: None,
            other_files: other_files.into(),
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
    pub(in crate::catalog) fn alias(&self, providers: Providers) -> Option<String> {
        match &self.in_database {
            Some(held) => Some(held.native_id.clone()),
            None => (self.should_be_transcript() || providers.role(&self.path).is_some())
                .then(|| providers.alias(&self.path)),
        }
    }

    /// The file's name.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Of a session's files, its own first.
pub(in crate::catalog) fn version_of<'a>(files: impl IntoIterator<Item = &'a Metadata>) -> u64 {
    fingerprint(files.into_iter().map(version_of_one).collect::<Vec<_>>())
}

fn version_of_one(metadata: &Metadata) -> u64 {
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
    // On Windows, one path can be spelled with either slash.
    let path: PathBuf = path.components().collect();
    digest(path.as_os_str().as_encoded_bytes(), ID_DIGITS).into()
}
