//! Telling what a file is, by its content.

use std::{path::Path, rc::Rc};

use crate::{
    blob::Blob,
    error::Result,
    formats::{About, LOG_FORMATS, LogFormat},
    log::probe::{HEAD_BYTES, probe},
};

pub enum Content {
    Log(&'static dyn LogFormat, About),
    /// A sentence that names the file and says why it cannot be opened.
    Problem(String),
}

pub fn identify(path: &Path, blob: Rc<dyn Blob>) -> Result<Content> {
    let head = blob.read_from(0, HEAD_BYTES)?;
    Ok(match probe(blob, &head)? {
        Some((format, about)) => Content::Log(format, about),
        None => Content::Problem(format!("{} {}.", path.display(), diagnose(&head))),
    })
}

/// Why a file that starts with `head` is no transcript.
fn diagnose(head: &[u8]) -> String {
    let text = String::from_utf8_lossy(head);
    let text = text.trim_start_matches('\u{FEFF}').trim();
    match head {
        _ if text.is_empty() => "is empty".into(),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [b'{' | b'[', 0, ..] | [0, b'{' | b'[', ..] => {
            "is encoded as UTF-16; save it as UTF-8".into()
        }
        _ if text.contains('\0') => "is a binary file, not a transcript".into(),
        _ if text.starts_with('[') || text.lines().next() == Some("{") => {
            "is a JSON document, not a log with one record on each line".into()
        }
        _ => {
            let known: Vec<_> = LOG_FORMATS.iter().map(|format| format.name()).collect();
            format!("is in no format that Ringside knows. It reads {}", known.join(", "))
        }
    }
}
