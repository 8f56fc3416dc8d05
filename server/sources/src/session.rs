//! A session that a provider has claimed, and the file that leads to it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use ringside_model::{
    about::About,
    blob::{Blob, FileStamp},
    deadline::Deadline,
    error::Result,
    transcript::Transcript,
};
use ringside_protocol::ApiError;

use crate::{
    containers::conversion::{Output, transcoding},
    disk::{Buffered, Disk},
    heading::Heading,
    side_files::SideFiles,
};

/// The file that stands for a session, open for one request.
#[derive(Clone)]
pub struct SessionFile {
    /// Where it lies.
    pub path: PathBuf,
    /// Its content.
    pub blob: Arc<dyn Blob>,
    /// The state of the session's other files, on which a conversion depends too.
    pub other_stamps: Vec<FileStamp>,
    /// Opens those.
    pub disk: Disk,
    /// When the request's reads must stop.
    pub deadline: Deadline,
}

impl SessionFile {
    /// Opens a file for reading.
    pub fn open(disk: &Disk, path: &Path, deadline: Deadline) -> Result<Self> {
        Ok(Self::new(disk, path, disk.blob(path, deadline)?, deadline))
    }

    /// A file with this content.
    pub fn new(disk: &Disk, path: &Path, blob: Arc<dyn Blob>, deadline: Deadline) -> Self {
        Self { path: path.into(), blob, other_stamps: Vec::new(), disk: disk.clone(), deadline }
    }

    /// The same file, with the log that `convert` makes of it as its content. `part` tells apart the conversions of one file.
    pub fn converted(
        &self,
        part: &str,
        convert: impl FnOnce(&Self, &mut Output) -> Result<Heading>,
    ) -> Result<(Self, Heading)> {
        let (blob, heading) = self.disk.conversions.get(self, part, convert)?;
        Ok((Self { blob, ..self.clone() }, heading))
    }

    /// The same file, with its content in UTF-8 if it has another encoding.
    pub fn as_utf8(&self) -> Result<Self> {
        match transcoding(&self.blob.read_from(0, 4)?) {
            Some(convert) => Ok(self.converted("0", convert)?.0),
            None => Ok(self.clone()),
        }
    }

    /// The same file, for a pass over all of it in small reads, however long that takes.
    pub(crate) fn for_one_pass(&self) -> Self {
        let blob = Arc::new(Buffered::new(
            self.blob.without_deadline().unwrap_or_else(|| self.blob.clone()),
        ));
        Self { blob, deadline: Deadline::NEVER, ..self.clone() }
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

/// One of the sessions in a file that holds many.
pub struct HeldSession {
    /// What its agent calls it.
    pub native_id: String,
    /// Differs once it has changed.
    pub version: u64,
    /// Reads what it says about itself, which is done once for each version. It gives `None` if it is no session.
    pub read: Box<dyn FnOnce() -> Result<Option<NativeSession>>>,
}

type Opener = dyn Fn(&SessionFile) -> Result<Box<dyn Transcript>> + Send + Sync;

/// A session as its agent keeps it: one file, several, or rows of a database.
pub struct NativeSession {
    /// What it says about itself. In a database, its agent and native id make its id.
    pub about: About,
    /// When it last changed, if that is not when its file did.
    pub updated_at: Option<i64>,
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
            predecessor: None,
            chain_names: Vec::new(),
            open: Box::new(open),
        }
    }

    pub(crate) fn open(&self, file: &SessionFile) -> Result<Box<dyn Transcript>> {
        (self.open)(file)
    }
}
