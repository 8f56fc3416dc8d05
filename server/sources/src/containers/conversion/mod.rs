//! Turning a file that can only be read from its start into a log, once for each version of it.

mod kept;
mod output;

use std::{
    io::{self, Read},
    sync::Arc,
};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use ringside_model::{
    blob::Blob,
    error::{Result, too_large, unavailable},
};

pub(crate) use self::kept::Conversions;
pub use self::output::Output;
use super::document::Span;
use crate::{heading::Heading, opening::Compression, session::SessionFile};

/// Writes the records of a file as JSON lines, and tells what else the file says of its session.
pub type Convert = fn(&SessionFile, &mut Output) -> Result<Heading>;

/// Reads text in any encoding that a byte order mark names as UTF-8, and anything else as it is.
pub fn as_utf8<R: Read>(input: R) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// The conversion that a file which starts with `head` needs before its JSON can be seen.
pub(crate) fn transcoding(head: &[u8]) -> Option<Convert> {
    Encoding::for_bom(head).filter(|(encoding, _)| *encoding != UTF_8)?;
    Some(|file, out| out.pour(as_utf8(reader(&file.blob))).map(|_| Heading::default()))
}

struct BlobReader {
    blob: Arc<dyn Blob>,
    at: u64,
}

/// Reads a blob from its start.
fn reader(blob: &Arc<dyn Blob>) -> impl io::BufRead + use<> {
    io::BufReader::with_capacity(256 << 10, BlobReader { blob: blob.clone(), at: 0 })
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.blob.read_from(self.at, buffer.len() as u64).map_err(io::Error::other)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.at += bytes.len() as u64;
        Ok(bytes.len())
    }
}

/// The conversion of a file that is one array of records.
pub fn of_array(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    out.copy_all(Span::whole(&*file.blob).elements()).map(|()| Heading::default())
}

/// The conversion of a log that Zstandard has packed.
pub fn unpack_zstd(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let (path, most) = (file.path.display(), Compression::Zstd.largest_content(file.blob.size()));
    let input = zstd::Decoder::with_buffer(reader(&file.blob));
    let input =
        input.map_err(|error| unavailable(format!("{path} cannot be decoded: {error}.")))?;
    match out.pour(input.take(most + 1))? {
        bytes if bytes > most => {
            Err(too_large(format!("{path} unpacks to more than any log would.")))
        }
        _ => Ok(Heading::default()),
    }
}
