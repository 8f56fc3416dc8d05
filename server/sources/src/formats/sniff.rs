//! What the first bytes of a file say about how to read it.

use std::fmt;

use ringside_model::json;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use super::LOG_FORMATS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
}

pub fn compression(head: &[u8]) -> Option<Compression> {
    match head {
        [0x1F, 0x8B, ..] => Some(Compression::Gzip),
        // The second is a frame to skip, which parallel compressors start with.
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            Some(Compression::Zstd)
        }
        _ => None,
    }
}

/// How JSON is laid out in a file.
#[derive(PartialEq, Eq)]
pub enum Layout {
    /// One record on each line, or no JSON at all.
    Lines,
    /// Values that must be read from the start. The keys are those seen of a first object.
    Document(Vec<String>),
    /// Envelopes of events, as lines or in one array.
    Capture,
}

pub fn layout(head: &[u8]) -> Layout {
    let head = json::mend(head);
    let text = head.trim_start_matches('\u{FEFF}').trim();
    let element =
        text.strip_prefix('[').map(str::trim_start).filter(|it| it.starts_with(['{', ']']));
    let opening = |text: &str| {
        let mut keys = Vec::new();
        let ending = serde_json::Deserializer::from_str(text).deserialize_map(Keys(&mut keys));
        (keys, ending)
    };
    let is_unfinished = |text| opening(text).1.is_err_and(|error| error.is_eof());
    let (keys, ending) = opening(element.unwrap_or(text));
    let has = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(&key.as_str()));
    if ["timestamp", "type", "data"].iter().all(|key| has(&[key]))
        && !has(&["uuid", "parentUuid", "role"])
    {
        return Layout::Capture;
    } else if element.is_some() {
        return Layout::Document(Vec::new());
    }
    let holds_messages = has(&["messages", "mapping"]) && !has(&["role", "type"]);
    let spans_lines = text.starts_with('{')
        && text.split_once('\n').is_some_and(|(first, _)| is_unfinished(first))
        && ending.err().is_none_or(|error| error.is_eof());
    if holds_messages || spans_lines { Layout::Document(keys) } else { Layout::Lines }
}

/// Collects an object's keys, and keeps them if the object breaks off.
struct Keys<'a>(&'a mut Vec<String>);

impl<'de> Visitor<'de> for Keys<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key()? {
            self.0.push(key);
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

/// Why a file that starts with `head` is no transcript, as the rest of a sentence about it.
pub fn diagnose(head: &[u8]) -> String {
    let text = String::from_utf8_lossy(head);
    let text = text.trim_start_matches('\u{FEFF}').trim();
    match head {
        _ if text.is_empty() => "is empty".into(),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [b'{' | b'[', 0, ..] | [0, b'{' | b'[', ..] => {
            "is encoded as UTF-16 or UTF-32; save it as UTF-8".into()
        }
        [b'P', b'K', 3, 4, ..] => {
            "is a zip archive; unpack it and open the JSON files inside".into()
        }
        _ if text.contains('\0') => "is a binary file, not a transcript".into(),
        _ => invalid_json(text).unwrap_or_else(unknown_format),
    }
}

fn invalid_json(text: &str) -> Option<String> {
    let opens = |line: &str| {
        matches!(line.trim(), "{" | "[") || line.starts_with("{\"") || line.starts_with("[{")
    };
    if !opens(text.lines().next()?) {
        let line = text.lines().take(5).position(opens)? + 1;
        return Some(format!("has other text before the JSON on line {line}"));
    }
    let error = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().next()?.err()?;
    error.is_syntax().then(|| format!("is not valid JSON: {error}"))
}

pub fn unknown_format() -> String {
    let known: Vec<_> = LOG_FORMATS.iter().map(|format| format.name()).collect();
    format!(
        "is in no format that Ringside knows. It reads {}, captures and snapshot chains, as JSON or JSON Lines",
        known.join(", ")
    )
}
