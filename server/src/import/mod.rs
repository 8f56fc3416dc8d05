//! Copying transcripts into the store, in one pass and in bounded memory.

mod capture;
mod document;
mod drafts;
mod file;
mod unpack;

use std::{
    fmt::Display,
    io::{self, BufRead, BufReader, Cursor, Read},
    sync::Arc,
};

use bytes::Bytes;
use ringside_protocol::{ApiError, SessionId};

pub use self::file::import_file;
use self::{drafts::Drafts, unpack::Unpacked};
use ringside_model::error::{bad_request, too_large};
use ringside_sources::{
    formats::{
        LogFormat,
        records::Ending,
        sniff::{Layout, diagnose, layout, unknown_format},
    },
    log::probe::{HEAD_BYTES, probe},
};
use ringside_store::{Importer, Intent, Namespace};

/// One line of a log, or one message or conversation of a document. It is held a few times over.
const RECORD_BYTES: usize = 32 << 20;

/// What came of an import. After a failure, the transcripts that were complete by then are kept.
#[derive(Default)]
pub struct Imported {
    pub ids: Vec<SessionId>,
    /// How many transcripts were left out because they had been deleted.
    pub deleted: usize,
    /// What to call each conversation that holds no readable message.
    pub skipped: Vec<String>,
    /// It names the file, the cause, and where the import stopped.
    pub failure: Option<ApiError>,
    /// Set if the failure is that no transcript was found in the file at all.
    pub foreign: Option<Foreign>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Foreign {
    /// It holds nothing, or only an agent's bookkeeping.
    Empty,
    /// It is something else.
    Unknown,
    /// It is no valid JSON in UTF-8, so there is no telling what it is.
    Unreadable,
}

impl Imported {
    /// A sentence for each conversation that was skipped in the file with this name.
    pub fn skips(&self, name: impl Display) -> impl Iterator<Item = String> {
        let skipped = self.skipped.iter();
        skipped.map(move |it| format!("{name}: {it} holds no readable message, and was skipped."))
    }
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

/// Imports whatever `input` holds, because someone asked. `name` is for messages, and the title of
/// last resort.
pub fn import(namespace: &Namespace, name: &str, input: impl Read) -> Imported {
    import_with(&mut Importer::new(namespace), name, input, Intent::Asked)
}

fn import_with(importer: &mut Importer, name: &str, input: impl Read, intent: Intent) -> Imported {
    let mut drafts = Drafts::new(importer, file_name(name), intent);
    let stop = read(input, &mut drafts).err();
    let Imported { ids, deleted, skipped, .. } = drafts.into_imported();
    let gave_nothing = ids.is_empty() && deleted == 0;
    let foreign = match &stop {
        _ if !gave_nothing || !skipped.is_empty() => None,
        None => Some(Foreign::Empty),
        Some(Stop::Foreign(cause)) if *cause == diagnose(b"") => Some(Foreign::Empty),
        Some(Stop::Foreign(cause)) if *cause == unknown_format() => Some(Foreign::Unknown),
        Some(Stop::Foreign(_)) => Some(Foreign::Unreadable),
        Some(Stop::At { .. }) => None,
    };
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
        None if gave_nothing => Some(bad_request(format!("{name} holds no messages."))),
        None => None,
    };
    Imported { ids, deleted, skipped, failure, foreign }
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
