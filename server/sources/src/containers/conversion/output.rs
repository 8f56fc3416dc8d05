//! Where a conversion writes: memory at first, and a file once that would be too much.

use std::{
    io::{self, BufWriter, Read, Write},
    path::PathBuf,
};

use bytes::Bytes;
use ringside_model::error::{Result, unavailable};
use ringside_protocol::ApiError;
use serde::Serialize;
use tempfile::{NamedTempFile, TempPath};

use crate::{containers::document::Span, disk::make_private_folder};

/// More than this goes to a file.
const MEMORY_BYTES: usize = 2 << 20;

/// The log that a conversion writes.
pub struct Output {
    source: PathBuf,
    sink: Sink,
}

struct Sink {
    /// Where the file should be made. If it cannot be, it goes among the system's temporary files.
    folder: Option<PathBuf>,
    memory: Vec<u8>,
    file: Option<BufWriter<NamedTempFile>>,
}

pub(super) enum Written {
    Memory(Bytes),
    File(TempPath),
}

impl Output {
    pub(super) fn new(source: PathBuf, folder: Option<PathBuf>) -> Self {
        Self { source, sink: Sink { folder, memory: Vec::new(), file: None } }
    }

    /// Writes a record of the conversion's own making.
    pub fn record(&mut self, record: &impl Serialize) -> Result<()> {
        let line = serde_json::to_vec(record).unwrap_or_default();
        // A value that was never parsed has the line breaks of its document.
        self.write_on_line(&line)?;
        self.write(b"\n")
    }

    /// Stands for a record that cannot be read, so that the reader is told of it.
    pub fn damage(&mut self) -> Result<()> {
        self.write(b"damaged\n")
    }

    /// Writes each of these records as it is.
    pub fn copy_all<'a>(
        &mut self,
        mut records: impl Iterator<Item = Result<Span<'a>>>,
    ) -> Result<()> {
        records.try_for_each(|record| self.copy(&record?))
    }

    /// Writes a record as it is.
    pub fn copy(&mut self, record: &Span) -> Result<()> {
        record.windows().try_for_each(|window| self.write_on_line(&window?))?;
        self.write(b"\n")
    }

    /// Writes an object with one more member, which tells what only the rest of its file does.
    pub fn copy_with(&mut self, record: &Span, name: &str, value: &impl Serialize) -> Result<()> {
        let bytes = record.bytes()?;
        let Some(open) = bytes.as_ref().and_then(|it| it.trim_ascii_end().strip_suffix(b"}"))
        else {
            return self.copy(record);
        };
        let comma = if open.trim_ascii_end().ends_with(b"{") { "" } else { "," };
        let value = serde_json::to_string(value).unwrap_or_default();
        self.write_on_line(open)?;
        self.write_on_line(format!("{comma}\"{name}\":{value}}}").as_bytes())?;
        self.write(b"\n")
    }

    /// Writes all that a reader gives, and tells how much that was.
    pub(crate) fn pour(&mut self, mut input: impl Read) -> Result<u64> {
        io::copy(&mut input, &mut self.sink).map_err(|error| self.failure(&error))
    }

    fn write_on_line(&mut self, bytes: &[u8]) -> Result<()> {
        // A log's first line is part of its rows' addresses, and these records may yet change.
        if self.sink.file.is_none() && self.sink.memory.is_empty() {
            self.write(b"\n")?;
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            self.write(&bytes[start..end])?;
            start = end + 1;
        }
        self.write(&bytes[start..])
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.sink.write_all(bytes).map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &io::Error) -> ApiError {
        unavailable(format!("{} cannot be decoded: {error}.", self.source.display()))
    }

    pub(super) fn finish(mut self) -> Result<Written> {
        let Some(file) = self.sink.file.take() else {
            return Ok(Written::Memory(self.sink.memory.into()));
        };
        let file = file.into_inner().map_err(|error| self.failure(error.error()))?;
        Ok(Written::File(file.into_temp_path()))
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.file.is_none() && self.memory.len() + bytes.len() > MEMORY_BYTES {
            let in_folder = self.folder.as_ref().and_then(|folder| {
                make_private_folder(folder).and_then(|()| NamedTempFile::new_in(folder)).ok()
            });
            let file =
                BufWriter::with_capacity(256 << 10, in_folder.map_or_else(NamedTempFile::new, Ok)?);
            self.file.insert(file).write_all(&std::mem::take(&mut self.memory))?;
        }
        match &mut self.file {
            Some(file) => file.write(bytes),
            None => self.memory.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
