//! Files and folders. Those of the agents are only ever read.

use std::{
    fs::{DirBuilder, File, Metadata},
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::{SystemTime, UNIX_EPOCH},
};

use bytes::Bytes;
use ringside_model::{
    blob::{Blob, FileStamp},
    deadline::Deadline,
    error::{Result, no_object, unavailable},
    sync::lock,
};
use ringside_protocol::ApiError;

use crate::{containers::conversion::Conversions, copy::KeptCopy};

/// The state of the file that `metadata` describes.
pub(crate) fn stamp_of(metadata: &Metadata) -> FileStamp {
    let nanoseconds = |time: io::Result<SystemTime>| {
        let age = time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        age.map_or(0, |age| age.as_nanos() as u64)
    };
    #[cfg(unix)]
    let identity = std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    let identity = nanoseconds(metadata.created());
    FileStamp { identity, size: metadata.len(), modified: nanoseconds(metadata.modified()) }
}

#[cfg(unix)]
fn stamp_of_open(file: &File) -> io::Result<FileStamp> {
    Ok(stamp_of(&file.metadata()?))
}

/// A file that replaces another inherits its time of creation, and only an open one tells its number.
#[cfg(windows)]
fn stamp_of_open(file: &File) -> io::Result<FileStamp> {
    let identity = winapi_util::file::information(file)?.file_index();
    Ok(FileStamp { identity, ..stamp_of(&file.metadata()?) })
}

/// Opens files, only ever to read them, and counts what is read.
#[derive(Clone, Default)]
pub struct Disk {
    bytes_read: Arc<AtomicU64>,
    pub(crate) conversions: Arc<Conversions>,
    /// Stands in for the agents' files.
    pub(crate) copy: Option<Arc<dyn KeptCopy>>,
}

impl Disk {
    /// One that keeps the results of long conversions in a folder, from run to run.
    pub fn caching_in(folder: Option<PathBuf>) -> Self {
        Self { conversions: Arc::new(Conversions::in_folder(folder)), ..Self::default() }
    }

    /// The same, with a count of its own.
    pub fn uncounted(&self) -> Self {
        Self { bytes_read: Arc::default(), ..self.clone() }
    }

    /// Deletes the results of conversions that are of no more use.
    pub fn sweep(&self) {
        self.conversions.sweep();
    }

    /// The bytes read so far, through this and its clones.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }

    /// Opens one of a session's files, wherever it is kept.
    pub fn blob(&self, path: &Path, deadline: Deadline) -> Result<Arc<dyn Blob>> {
        match &self.copy {
            Some(copy) => copy
                .open(path, deadline)
                .ok_or_else(|| file_error(path, &io::ErrorKind::NotFound.into())),
            None => Ok(Arc::new(self.open(path, deadline)?)),
        }
    }

    /// What lies in one of a session's folders, by name.
    pub(crate) fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths: Vec<_> = match &self.copy {
            Some(copy) => copy
                .files()
                .into_iter()
                .filter(|it| it.0.parent() == Some(folder))
                .map(|it| it.0.into())
                .collect(),
            None => folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect(),
        };
        paths.sort();
        paths
    }

    /// Opens a regular file. Its reads fail after the deadline.
    pub fn open(&self, path: &Path, deadline: Deadline) -> Result<FileBlob> {
        let failed = |error| file_error(path, &error);
        // Opening a pipe would wait for its writer.
        if !path.metadata().map_err(failed)?.is_file() {
            return Err(unavailable(format!("{} is not a regular file.", path.display())));
        }
        let file = File::open(path).map_err(failed)?;
        let stamp = stamp_of_open(&file).map_err(failed)?;
        Ok(FileBlob {
            file: Arc::new(Mutex::new(file)),
            path: path.to_owned(),
            stamp,
            disk: self.clone(),
            deadline,
        })
    }
}

/// A file as it was when it was opened. What is appended later is out of sight.
#[derive(Clone)]
pub struct FileBlob {
    file: Arc<Mutex<File>>,
    path: PathBuf,
    stamp: FileStamp,
    disk: Disk,
    deadline: Deadline,
}

impl Blob for FileBlob {
    fn size(&self) -> u64 {
        self.stamp.size
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.deadline.remaining()?;
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.disk.bytes_read.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let mut file = lock(&self.file);
        match file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes)) {
            Ok(()) => Ok(bytes.into()),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(no_object()),
            Err(error) => Err(file_error(&self.path, &error)),
        }
    }

    fn version(&self) -> Option<String> {
        Some(format!("{:?} {:?}", self.path, self.stamp))
    }

    fn without_deadline(&self) -> Option<Arc<dyn Blob>> {
        Some(Arc::new(Self { deadline: Deadline::NEVER, ..self.clone() }))
    }

    fn stamp(&self) -> Option<FileStamp> {
        Some(self.stamp)
    }
}

/// Serves reads that lie close together from one read of a blob.
pub(crate) struct Buffered {
    blob: Arc<dyn Blob>,
    /// Where the last two reads started, and their bytes. One pass often looks ahead and then goes back.
    recent: Mutex<[(u64, Bytes); 2]>,
}

impl Buffered {
    pub fn new(blob: Arc<dyn Blob>) -> Self {
        Self { blob, recent: Mutex::default() }
    }
}

impl Blob for Buffered {
    fn size(&self) -> u64 {
        self.blob.size()
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        const AHEAD: u64 = 512 << 10;
        let mut recent = lock(&self.recent);
        let holds = |(start, bytes): &(u64, Bytes)| {
            *start <= range.start && range.end <= start + bytes.size()
        };
        if !holds(&recent[0]) {
            recent.swap(0, 1);
        }
        if !holds(&recent[0]) {
            recent[0] = (
                range.start,
                self.blob.read_from(range.start, AHEAD.max(range.end - range.start))?,
            );
        }
        let (start, bytes) = &recent[0];
        bytes.read(range.start - start..range.end - start)
    }
}

/// Makes a folder of Ringside's own, which only its user can look into.
pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Names the file and the cause.
pub fn file_error(path: &Path, error: &io::Error) -> ApiError {
    let path = path.display();
    unavailable(match error.kind() {
        io::ErrorKind::NotFound => format!("{path} does not exist."),
        _ => format!("{path} cannot be used: {error}."),
    })
}

pub(crate) fn ends_with(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// `a/b` for `a/b.jsonl` and for `a/b.jsonl.gz`.
pub(crate) fn without_ending(path: &Path) -> PathBuf {
    let stem = path.with_extension("");
    if ends_with(path, &[".gz", ".zst"]) { stem.with_extension("") } else { stem }
}
