//! Bytes that are read in place, and the deadline for reading them.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use bytes::Bytes;
use ringside_protocol::{ApiError, limits::READ_BUDGET};

use crate::{
    error::{Result, no_object, timeout, unavailable},
    threads::lock,
};

/// Bytes of a known size that can be read anywhere. Reading blocks.
pub trait Blob: Send + Sync {
    fn size(&self) -> u64;

    /// Reads all of `range`, which lies within the size.
    fn read(&self, range: Range<u64>) -> Result<Bytes>;

    /// Reads up to `length` bytes from `start`.
    fn read_from(&self, start: u64, length: u64) -> Result<Bytes> {
        self.read(start.min(self.size())..start.saturating_add(length).min(self.size()))
    }

    /// Names this very content, if what was learnt from it is worth keeping.
    fn version(&self) -> Option<String> {
        None
    }

    /// The state of its file, if it is one.
    fn stamp(&self) -> Option<FileStamp> {
        None
    }
}

/// What can be told of a file's content without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp {
    /// Differs for another file that was moved to the same path.
    pub identity: u64,
    pub size: u64,
    /// In nanoseconds since the Unix epoch.
    pub modified: u64,
}

impl FileStamp {
    pub fn of(metadata: &Metadata) -> Self {
        let nanoseconds = |time: io::Result<SystemTime>| {
            let age = time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            age.map_or(0, |age| age.as_nanos() as u64)
        };
        #[cfg(unix)]
        let identity = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let identity = nanoseconds(metadata.created());
        Self { identity, size: metadata.len(), modified: nanoseconds(metadata.modified()) }
    }
}

impl Blob for Bytes {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        Ok(self.slice(range.start as usize..range.end as usize))
    }
}

/// When a request's reads must stop.
#[derive(Clone, Copy, Debug)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    /// For work that nobody's screen waits for.
    pub const NEVER: Self = Self(None);

    /// The read budget, from now.
    pub fn start() -> Self {
        Self(Some(Instant::now() + READ_BUDGET))
    }

    pub fn remaining(self) -> Result<Duration> {
        let Some(end) = self.0 else { return Ok(Duration::MAX) };
        end.checked_duration_since(Instant::now()).ok_or_else(timeout)
    }
}

/// Opens files, only ever to read them, and counts what is read.
#[derive(Clone, Default)]
pub struct Disk {
    bytes_read: Arc<AtomicU64>,
}

impl Disk {
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }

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
            stamp: FileStamp::of(&metadata),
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
