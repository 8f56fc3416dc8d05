//! Files, which are only ever read.

use std::{
    fs::{File, Metadata},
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

/// Opens files, only ever to read them, and counts what is read.
#[derive(Clone, Default)]
pub struct Disk {
    bytes_read: Arc<AtomicU64>,
}

impl Disk {
    /// The bytes read so far, through this and its clones.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }

    /// Opens a regular file. Its reads fail after the deadline.
    pub fn open(&self, path: &Path, deadline: Deadline) -> Result<FileBlob> {
        let failed = |error| file_error(path, &error);
        // Opening a pipe would wait for its writer.
        if !path.metadata().map_err(failed)?.is_file() {
            return Err(unavailable(format!("{} is not a regular file.", path.display())));
        }
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        Ok(FileBlob {
            file: Mutex::new(file),
            path: path.to_owned(),
            stamp: stamp_of(&metadata),
            disk: self.clone(),
            deadline,
        })
    }
}

/// A file as it was when it was opened. What is appended later is out of sight.
pub struct FileBlob {
    file: Mutex<File>,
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

    fn stamp(&self) -> Option<FileStamp> {
        Some(self.stamp)
    }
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
