//! What the first bytes of a file show, whichever agent wrote it.

use std::fmt;

use ringside_model::json;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

/// How much of a file's start is looked at to tell what it is.
pub const HEAD_BYTES: u64 = 64 << 10;

/// How a file is packed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    /// By gzip.
    Gzip,
    /// By Zstandard.
    Zstd,
}

impl Compression {
    /// Any file may unpack to this much.
    pub const GRACE_BYTES: u64 = 16 << 20;

    /// Beyond that, how many times its size. Real logs shrink by 5 to 20 times.
    pub fn ratio(self) -> u64 {
        match self {
            Self::Gzip => 200,
            Self::Zstd => 1000,
        }
    }

    /// The most that so many bytes may unpack to.
    pub fn largest_content(self, packed: u64) -> u64 {
        packed.saturating_mul(self.ratio()).max(Self::GRACE_BYTES)
    }
}

/// How a file that starts with `head` is packed, if it is.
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

/// Whether a file that starts with `head` is a ZIP archive.
pub fn is_zip(head: &[u8]) -> bool {
    matches!(head, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..])
}

/// How JSON is laid out in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JsonLayout {
    /// One record on each line, or no JSON at all.
    Lines,
    /// Values that must be read from the start.
    Document,
    /// Events of live agents, which have to pass through their reducers.
    Events,
}

/// The JSON that a file opens with.
pub struct Opening {
    /// The keys that were seen of the first object, at the top or in an array there.
    pub keys: Vec<String>,
    /// Whether the file opens with an array of objects.
    pub is_array: bool,
    spans_lines: bool,
}

impl Opening {
    /// Looks at the start of a file.
    pub fn of(head: &[u8]) -> Self {
        let head = json::mend(head);
        let text = head.trim_start_matches('\u{FEFF}').trim();
        let element =
            text.strip_prefix('[').map(str::trim_start).filter(|it| it.starts_with(['{', ']']));
        let is_unfinished = |text| first_keys(text).1.is_err_and(|error| error.is_eof());
        let (keys, ending) = first_keys(element.unwrap_or(text));
        let spans_lines = text.starts_with('{')
            && text.split_once('\n').is_some_and(|(first, _)| is_unfinished(first))
            && ending.err().is_none_or(|error| error.is_eof());
        Self { keys, is_array: element.is_some(), spans_lines }
    }

    /// Whether the first object has this key.
    pub fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|seen| seen == key)
    }

    /// The layout, going by the syntax alone.
    pub(crate) fn layout(&self) -> JsonLayout {
        if self.is_array || self.spans_lines { JsonLayout::Document } else { JsonLayout::Lines }
    }
}

fn first_keys(text: &str) -> (Vec<String>, serde_json::Result<()>) {
    let mut keys = Vec::new();
    let ending = serde_json::Deserializer::from_str(text).deserialize_map(Keys(&mut keys));
    (keys, ending)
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
