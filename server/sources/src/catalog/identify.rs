//! Telling what a file is, by its content.

use std::{path::Path, sync::Arc};

use ringside_model::{
    blob::Blob,
    error::{Result, unavailable},
};
use ringside_protocol::{ApiError, ErrorCode, limits::OBJECT_BYTES};
use serde::de::IgnoredAny;

use crate::{
    chain::{Link, Snapshot},
    formats::{
        About, LogFormat,
        sniff::{Layout, compression, diagnose, layout},
    },
    log::probe::{HEAD_BYTES, probe},
};

pub enum Content {
    Log(&'static dyn LogFormat, About),
    Snapshot(Link, About),
    /// It can only be read from its start, so it has to be imported.
    Packed,
    /// It is no transcript. The error names the file and says why.
    Foreign(ApiError),
    /// It is a transcript that cannot be opened.
    Broken(ApiError),
}

pub fn identify(path: &Path, blob: Arc<dyn Blob>) -> Result<Content> {
    let head = blob.read_from(0, HEAD_BYTES)?;
    match layout(&head) {
        _ if compression(&head).is_some() => return Ok(Content::Packed),
        Layout::Capture => return Ok(Content::Packed),
        Layout::Document(_) if holds_several(&head) => return Ok(Content::Packed),
        Layout::Document(keys) => return document(path, &*blob, &keys),
        Layout::Lines => {}
    }
    Ok(match probe(blob, &head)? {
        Some((format, _)) if format.record_is_transcript() => Content::Packed,
        Some((format, about)) => Content::Log(format, about),
        None => Content::Foreign(unavailable(format!("{} {}.", path.display(), diagnose(&head)))),
    })
}

/// Whether a second object follows the first, as in a data set with a conversation on each line.
fn holds_several(head: &[u8]) -> bool {
    let mut values = serde_json::Deserializer::from_slice(head).into_iter::<IgnoredAny>();
    matches!(values.next(), Some(Ok(_)))
        && head[values.byte_offset()..].trim_ascii_start().starts_with(b"{")
}

/// A snapshot has an id and messages. A request to a model, or an export, has other things too.
fn document(path: &Path, blob: &dyn Blob, keys: &[String]) -> Result<Content> {
    let has = |wanted: &str| keys.iter().any(|key| key == wanted);
    let is_certain = has("id") && (has("prev") || keys.len() == 2);
    let is_small = blob.size() <= OBJECT_BYTES as u64;
    let is_possible = has("messages") && !has("info") && !has("system") && is_small;
    if !(is_possible || is_certain && has("messages")) {
        return Ok(Content::Packed);
    }
    Ok(match Snapshot::read(path, blob) {
        Ok(Snapshot { link, about, .. }) if link.has_id() => Content::Snapshot(link, about),
        Err(error) if error.code == ErrorCode::Timeout => return Err(error),
        Err(error) if is_certain => Content::Broken(error),
        _ => Content::Packed,
    })
}
