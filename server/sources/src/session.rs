//! A session that a provider has claimed, and the file that leads to it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ringside_model::{
    about::About, blob::Blob, deadline::Deadline, error::Result, transcript::Transcript,
};
use ringside_protocol::ApiError;

use crate::{disk::Disk, side_files::SideFiles};

/// The file that stands for a session, open for one request.
pub struct SessionFile {
    /// Where it lies.
    pub path: PathBuf,
    /// Its content.
    pub blob: Arc<dyn Blob>,
    /// Opens the session's other files.
    pub disk: Disk,
    /// When the request's reads must stop.
    pub deadline: Deadline,
}

impl SessionFile {
    /// Opens a file for reading.
    pub fn open(disk: &Disk, path: &Path, deadline: Deadline) -> Result<Self> {
        let blob = Arc::new(disk.open(path, deadline)?);
        Ok(Self { path: path.into(), blob, disk: disk.clone(), deadline })
    }

    /// The files around this one.
    pub fn side_files(&self) -> SideFiles {
        SideFiles::of(&self.path, self.disk.clone(), self.deadline)
    }
}

/// A provider's word that a file is its own.
pub enum FileClaim {
    /// The file stands for this session.
    Session(Box<NativeSession>),
    /// It cannot be opened. The error names the file and says why.
    Broken(ApiError),
}

type Opener = dyn Fn(&SessionFile) -> Result<Box<dyn Transcript>> + Send + Sync;

/// A session as its agent keeps it: one file, several, or rows of a database.
pub struct NativeSession {
    /// What it says about itself. In a database, its agent and native id make its id.
    pub about: About,
    /// When it last changed, if that is not when its file did.
    pub updated_at: Option<i64>,
    /// Further files and folders that change when it does.
    pub other_files: Vec<PathBuf>,
    /// The earlier file that it continues, which is not listed if the two share a chain name.
    pub predecessor: Option<PathBuf>,
    /// The names of the chains of files that it may be a part of.
    pub chain_names: Vec<String>,
    open: Box<Opener>,
}

impl NativeSession {
    /// `open` is called for each request, and picks the container.
    pub fn new(
        about: About,
        open: impl Fn(&SessionFile) -> Result<Box<dyn Transcript>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            about,
            updated_at: None,
            other_files: Vec::new(),
            predecessor: None,
            chain_names: Vec::new(),
            open: Box::new(open),
        }
    }

    pub(crate) fn open(&self, file: &SessionFile) -> Result<Box<dyn Transcript>> {
        (self.open)(file)
    }
}
