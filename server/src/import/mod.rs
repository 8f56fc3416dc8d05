//! Copying transcripts into the store, in one pass and in bounded memory.

mod capture;
mod document;
mod drafts;
mod unpack;

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::Path,
    sync::Arc,
};

use bytes::Bytes;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ringside_protocol::{ApiError, SessionId};

use self::{drafts::Drafts, unpack::Unpacked};
use crate::{
    blob::file_error,
    error::{bad_request, too_large},
    formats::{
        LogFormat,
        records::Ending,
        sniff::{Layout, diagnose, layout, unknown_format},
    },
    log::probe::{HEAD_BYTES, probe},
    store::Shelf,
};

/// One line of a log, or one message or conversation of a document. It is held a few times over.
const RECORD_BYTES: usize = 32 << 20;

/// What came of an import. After a failure, the transcripts that were complete by then are kept.
#[derive(Default)]
pub struct Imported {
    pub ids: Vec<SessionId>,
    /// It names the file, the cause, and where the import stopped.
    pub failure: Option<ApiError>,
    /// Whether the failure is that this is no transcript at all.
    pub is_foreign: bool,
}

/// Why reading stopped, as the rest of a sentence about the file.
enum Stop {
    Foreign(String),
    At { place: String, cause: ApiError },
}

impl Stop {
    fn at(place: String, error: io::Error) -> Self {
        let cause = error.downcast().unwrap_or_else(|error| bad_request(error.to_string()));
        Self::At { place, cause }
    }
}

fn record_too_large() -> io::Error {
    io::Error::other(too_large(format!("a record is larger than {} MiB", RECORD_BYTES >> 20)))
}

/// Imports a file, with a progress bar if there is a terminal. A file that is unchanged since it was
/// last imported is not read again.
pub fn import_file(shelf: &Shelf, path: &Path) -> Imported {
    let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
    let (metadata, file) = match opened {
        Ok(opened) => opened,
        Err(error) => {
            return Imported { failure: Some(file_error(path, &error)), ..Imported::default() };
        }
    };
    let version = (path.canonicalize().ok().zip(metadata.modified().ok()))
        .filter(|_| metadata.is_file())
        .map(|(path, modified)| format!("{path:?} {} {modified:?}", metadata.len()));
    if let Some(ids) = version.as_ref().and_then(|version| shelf.receipt(version).ok()?) {
        return Imported { ids, ..Imported::default() };
    }
    let name = path.display().to_string();
    let style = ProgressStyle::with_template("Importing {msg} {wide_bar} {bytes}/{total_bytes}");
    let bar = ProgressBar::new(metadata.len())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(file_name(&name).to_owned())
        .with_finish(ProgressFinish::AndClear);
    let imported = import(shelf, &name, bar.wrap_read(file));
    if let Some(version) = version.filter(|_| imported.failure.is_none()) {
        // Without a receipt, the next import only takes longer.
        _ = shelf.keep_receipt(&version, imported.ids.clone());
    }
    imported
}

/// Imports whatever `input` holds. `name` is for messages, and the title of last resort.
pub fn import(shelf: &Shelf, name: &str, input: impl Read) -> Imported {
    let mut drafts = Drafts::new(shelf, file_name(name));
    let stop = read(input, &mut drafts).err();
    let ids = drafts.into_finished();
    let is_foreign = matches!(stop, None | Some(Stop::Foreign(_))) && ids.is_empty();
    let kept = match ids.len() {
        0 => "Nothing was imported.".into(),
        count => format!("Complete transcripts before that were imported: {count}."),
    };
    let failure = match stop {
        Some(Stop::Foreign(cause)) => Some(bad_request(format!("{name} {cause}."))),
        Some(Stop::At { place, cause: ApiError { code, message } }) => {
            let cause = message.trim_end_matches('.');
            Some(ApiError::new(code, format!("{name} stopped at {place}: {cause}. {kept}")))
        }
        None if ids.is_empty() => Some(bad_request(format!("{name} holds no messages."))),
        None => None,
    };
    Imported { ids, failure, is_foreign }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn read(input: impl Read, drafts: &mut Drafts) -> Result<(), Stop> {
    let (start, rest) = Unpacked::new(input)
        .and_then(Unpacked::read_ahead)
        .map_err(|it| Stop::at("its start".into(), it))?;
    let start = Bytes::from(start);
    let start = start.slice(if start.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 }..);
    let head = start.slice(..start.len().min(HEAD_BYTES as usize));
    let layout = layout(&head);
    let log = match layout {
        Layout::Document(_) | Layout::Capture => None,
        Layout::Lines => match probe(Arc::new(start.clone()), &head).ok().flatten() {
            Some((format, _)) => Some(format).filter(|format| !format.record_is_transcript()),
            // One record may be longer than all that was read ahead, or be cut short.
            None if head.starts_with(b"{\"") && !start.contains(&b'\n') => None,
            None => return Err(rest.failure().unwrap_or_else(|| Stop::Foreign(diagnose(&head)))),
        },
    };
    let input = BufReader::with_capacity(256 << 10, Cursor::new(start).chain(rest));
    match log {
        Some(format) => read_log(input, format, drafts),
        None if layout == Layout::Capture => return drafts.capture(input),
        None => document::read(input, drafts),
    }?;
    if drafts.has_met_format() { Ok(()) } else { Err(Stop::Foreign(unknown_format())) }
}

fn read_log(
    mut input: impl BufRead,
    format: &'static dyn LogFormat,
    drafts: &mut Drafts,
) -> Result<(), Stop> {
    for number in 1_u64.. {
        let mut read_line = || {
            let mut line = Vec::new();
            input.by_ref().take(RECORD_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
            if line.len() > RECORD_BYTES {
                return Err(record_too_large());
            }
            let ending = if line.ends_with(b"\n") { Ending::Closed } else { Ending::Open };
            drafts.line(format, line, ending).map_err(io::Error::other)?;
            if ending == Ending::Open {
                drafts.finish().map_err(io::Error::other)?;
            }
            Ok(ending)
        };
        if read_line().map_err(|error| Stop::at(format!("line {number}"), error))? == Ending::Open {
            break;
        }
    }
    Ok(())
}
