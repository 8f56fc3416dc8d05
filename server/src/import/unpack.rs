//! Decompressing, with a guard against files that were made to unpack without end.

use std::{
    cell::Cell,
    io::{self, BufReader, Cursor, Read},
    rc::Rc,
};

use ringside_model::error::{bad_request, too_large};
use ringside_protocol::{ApiError, ErrorCode};
use ringside_sources::{
    containers::conversion::as_utf8,
    opening::{Compression, compression},
};

use super::error::ImportError;

pub struct Unpacked<'a> {
    input: Box<dyn Read + 'a>,
    pub kind: Option<Compression>,
    packed: Rc<Cell<u64>>,
    unpacked: u64,
    /// Repeated to every later read, which a decoder might answer as if the file had ended well.
    failure: Option<ApiError>,
}

impl<'a> Unpacked<'a> {
    pub fn new(mut input: impl Read + 'a) -> io::Result<Self> {
        let mut magic = Vec::new();
        input.by_ref().take(4).read_to_end(&mut magic)?;
        let (kind, packed) = (compression(&magic), Rc::default());
        let input =
            CountingReader { input: Cursor::new(magic).chain(input), count: Rc::clone(&packed) };
        let input: Box<dyn Read> = match kind {
            Some(Compression::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(input)),
            Some(Compression::Zstd) => Box::new(zstd::Decoder::with_buffer(BufReader::new(input))?),
            None => Box::new(input),
        };
        Ok(Self { input: Box::new(as_utf8(input)), kind, packed, unpacked: 0, failure: None })
    }

    /// The start of the content, and the rest. So most bombs are refused before any write. Damage is
    /// reported when reading gets there.
    pub fn read_ahead(mut self) -> io::Result<(Vec<u8>, Self)> {
        let mut start = Vec::new();
        match self.by_ref().take(Compression::GRACE_BYTES + 1).read_to_end(&mut start) {
            Err(error)
                if self.failure.as_ref().is_some_and(|it| it.code == ErrorCode::TooLarge) =>
            {
                Err(error)
            }
            _ => Ok((start, self)),
        }
    }

    pub fn failure(self) -> Option<ImportError> {
        Some(ImportError::At { place: format!("byte {}", self.packed.get()), cause: self.failure? })
    }
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(failure) = &self.failure {
            return Err(io::Error::other(failure.clone()));
        }
        let failure = match self.input.read(buffer) {
            Ok(length) => {
                self.unpacked += length as u64;
                match self.kind.filter(|it| self.unpacked > it.largest_content(self.packed.get())) {
                    Some(kind) => bomb(kind),
                    None => return Ok(length),
                }
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Err(error),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                bad_request("it is cut short")
            }
            Err(error) => bad_request(error.to_string()),
        };
        Err(io::Error::other(self.failure.insert(failure).clone()))
    }
}

pub fn bomb(kind: Compression) -> ApiError {
    too_large(format!("it unpacks to more than {} times its size", kind.ratio()))
}

struct CountingReader<R> {
    input: R,
    count: Rc<Cell<u64>>,
}

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.count.set(self.count.get() + length as u64);
        Ok(length)
    }
}
