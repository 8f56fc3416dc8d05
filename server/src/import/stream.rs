//! Importing a stream of bytes: telling how it is laid out, and saying what came of it.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::Path,
    sync::Arc,
};

use bytes::Bytes;
use ringside_model::{deadline::Deadline, error::bad_request};
use ringside_protocol::ApiError;
use ringside_sources::{
    Provider, Providers, SideFiles, Start,
    containers::records::Ending,
    diagnosis,
    disk::Disk,
    opening::{HEAD_BYTES, JsonLayout, Opening, is_zip},
};
use ringside_store::{ImportReason, Importer, Namespace};

use super::{
    archive, document,
    drafts::Drafts,
    error::{ImportError, RECORD_BYTES, record_too_large},
    in_place,
    report::{Foreign, Imported},
    unpack::Unpacked,
};
use crate::spool::Spool;

/// Imports whatever `input` holds, because someone asked. `name` is for messages, and the title of
/// last resort.
pub fn import(namespace: &Namespace, name: &str, input: impl Read) -> Imported {
    import_with(&mut Importer::new(namespace), name, input, None, ImportReason::Asked)
}

/// `path` is where the input lies, if that is a file.
pub fn import_with(
    importer: &mut Importer,
    name: &str,
    input: impl Read,
    path: Option<&Path>,
    intent: ImportReason,
) -> Imported {
    let providers = Providers::BUILT_IN;
    let side_files = path.map(|path| SideFiles::of(path, Disk::default(), Deadline::NEVER));
    let own_path = path.unwrap_or(Path::new(file_name(name)));
    let mut drafts = Drafts::new(
        providers,
        importer,
        file_name(name),
        providers.alias(own_path),
        side_files.unwrap_or_default(),
        intent,
    );
    let stop = read(input, path, &mut drafts).err();
    let Imported { ids, deleted, skipped, has_other_files, .. } = drafts.into_imported();
    let gave_nothing = ids.is_empty() && deleted == 0;
    let foreign = match &stop {
        _ if !gave_nothing || !skipped.is_empty() => None,
        None => Some(Foreign::Empty),
        Some(ImportError::Foreign(cause)) if cause == diagnosis::EMPTY => Some(Foreign::Empty),
        Some(ImportError::Foreign(cause)) if cause == diagnosis::UNKNOWN => Some(Foreign::Unknown),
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
    Imported { ids, deleted, skipped, failure, foreign, has_other_files }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn read(input: impl Read, path: Option<&Path>, drafts: &mut Drafts) -> Result<(), ImportError> {
    let at_start = |error| ImportError::at("its start".into(), error);
    let (start, rest) = Unpacked::new(input).and_then(Unpacked::read_ahead).map_err(at_start)?;
    let start = Bytes::from(start);
    let head = start.slice(..start.len().min(HEAD_BYTES as usize));
    let (providers, opening, name) = (drafts.providers, Opening::of(&head), drafts.file_name);
    if is_zip(&head)
        || providers.needs_file(&Start {
            path: path.unwrap_or(name.as_ref()),
            head: &head,
            opening: &opening,
        })
    {
        let spool;
        let path = match path.filter(|_| rest.kind.is_none()) {
            Some(path) => path,
            None => {
                spool = spooled(name, Cursor::new(start).chain(rest))
                    .map_err(|it| ImportError::at("its end".into(), it))?;
                &spool.path
            }
        };
        return match is_zip(&head) {
            true => archive::read(File::open(path).map_err(at_start)?, drafts),
            false => in_place::read(path, drafts),
        };
    }
    let layout = providers.layout(&opening);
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
                    .unwrap_or_else(|| ImportError::Foreign(diagnosis::diagnose(&head))));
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
        Err(ImportError::Foreign(diagnosis::UNKNOWN.into()))
    }
}

fn spooled(name: &str, mut input: impl Read) -> io::Result<Spool> {
    let (spool, mut file) = Spool::new(name)?;
    io::copy(&mut input, &mut file).map(|_| spool)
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
