//! Importing a stream of bytes: telling how it is laid out, and saying what came of it.

use std::{
    io::{self, BufRead, BufReader, Cursor, Read},
    sync::Arc,
};

use bytes::Bytes;
use ringside_model::error::bad_request;
use ringside_protocol::ApiError;
use ringside_sources::{
    Provider, Providers, SideFiles,
    containers::records::Ending,
    diagnosis,
    opening::{HEAD_BYTES, JsonLayout, Opening},
};
use ringside_store::{ImportReason, Importer, Namespace};

use super::{
    document,
    drafts::Drafts,
    error::{ImportError, RECORD_BYTES, record_too_large},
    report::{Foreign, Imported},
    unpack::Unpacked,
};

/// Imports whatever `input` holds, because someone asked. `name` is for messages, and the title of
/// last resort.
pub fn import(namespace: &Namespace, name: &str, input: impl Read) -> Imported {
    import_with(
        &mut Importer::new(namespace),
        name,
        input,
        SideFiles::default(),
        ImportReason::Asked,
    )
}

pub fn import_with(
    importer: &mut Importer,
    name: &str,
    input: impl Read,
    side_files: SideFiles,
    intent: ImportReason,
) -> Imported {
    let providers = Providers::BUILT_IN;
    let mut drafts = Drafts::new(providers, importer, file_name(name), side_files, intent);
    let stop = read(input, &mut drafts).err();
    let Imported { ids, deleted, skipped, .. } = drafts.into_imported();
    let gave_nothing = ids.is_empty() && deleted == 0;
    let foreign = match &stop {
        _ if !gave_nothing || !skipped.is_empty() => None,
        None => Some(Foreign::Empty),
        Some(ImportError::Foreign(cause)) if cause == diagnosis::EMPTY => Some(Foreign::Empty),
        Some(ImportError::Foreign(cause)) if *cause == providers.unknown_format() => {
            Some(Foreign::Unknown)
        }
        Some(ImportError::Foreign(_)) => Some(Foreign::Unreadable),
        Some(ImportError::At { .. }) => None,
    };
    let kept = match ids.len() {
        0 => "Nothing was imported.".into(),
        count => format!("Complete transcripts before that were imported: {count}."),
    };
    let failure = match stop {
        Some(ImportError::Foreign(cause)) => Some(bad_request(format!("{name} {cause}."))),
        Some(ImportError::At { place, cause: ApiError { code, message } }) => {
            let cause = message.trim_end_matches('.');
            Some(ApiError::new(code, format!("{name} stopped at {place}: {cause}. {kept}")))
        }
        None if gave_nothing => Some(bad_request(format!("{name} holds no messages."))),
        None => None,
    };
    Imported { ids, deleted, skipped, failure, foreign }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn read(input: impl Read, drafts: &mut Drafts) -> Result<(), ImportError> {
    let (start, rest) = Unpacked::new(input)
        .and_then(Unpacked::read_ahead)
        .map_err(|it| ImportError::at("its start".into(), it))?;
    let start = Bytes::from(start);
    let start = start.slice(if start.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 }..);
    let head = start.slice(..start.len().min(HEAD_BYTES as usize));
    let providers = drafts.providers;
    let layout = providers.layout(&Opening::of(&head));
    let log = match layout {
        JsonLayout::Document | JsonLayout::Events => None,
        JsonLayout::Lines => match providers.probe(Arc::new(start.clone()), &head).ok().flatten() {
            Some((provider, _)) => {
                Some(provider).filter(|provider| !provider.record_is_transcript())
            }
            // One record may be longer than all that was read ahead, or be cut short.
            None if head.starts_with(b"{\"") && !start.contains(&b'\n') => None,
            None => {
                return Err(rest
                    .failure()
                    .unwrap_or_else(|| ImportError::Foreign(providers.diagnose(&head))));
            }
        },
    };
    let input = BufReader::with_capacity(256 << 10, Cursor::new(start).chain(rest));
    match log {
        Some(provider) => read_log(input, provider, drafts),
        None if layout == JsonLayout::Events => return drafts.capture(input),
        None => document::read(input, drafts),
    }?;
    if drafts.has_met_format() {
        Ok(())
    } else {
        Err(ImportError::Foreign(providers.unknown_format()))
    }
}

fn read_log(
    mut input: impl BufRead,
    provider: &'static dyn Provider,
    drafts: &mut Drafts,
) -> Result<(), ImportError> {
    for number in 1_u64.. {
        let mut read_line = || {
            let mut line = Vec::new();
            input.by_ref().take(RECORD_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
            if line.len() > RECORD_BYTES {
                return Err(record_too_large());
            }
            let ending = if line.ends_with(b"\n") { Ending::Closed } else { Ending::Open };
            drafts.line(provider, line, ending).map_err(io::Error::other)?;
            if ending == Ending::Open {
                drafts.finish().map_err(io::Error::other)?;
            }
            Ok(ending)
        };
        if read_line().map_err(|error| ImportError::at(format!("line {number}"), error))?
            == Ending::Open
        {
            break;
        }
    }
    Ok(())
}
