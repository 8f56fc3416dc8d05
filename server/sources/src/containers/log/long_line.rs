//! Lines that are too long to hold.
//!
//! Such a line is streamed past, and each long string in it is cut down to its start and a mark.
//! What is left is ordinary JSON, so providers need not know, and a
//! [`WholeText`](ringside_model::text::WholeText) reads the rest from the file when it is asked for.

use std::{
    ops::Range,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use memchr::{memchr, memchr2};
use ringside_model::{
    blob::Blob,
    entry::Entry,
    error::Result,
    json,
    sync::lock,
    text::{Spills, TextRun, mark},
};
use ringside_protocol::{Role, limits::OBJECT_BYTES};

use crate::containers::records::{Ending, IsRecord, ObjectDecoder, records};

/// The start of each string that is kept, and the size of the runs that the rest is read in.
const RUN_BYTES: usize = 64 << 10;
/// A run may overshoot by one escape.
const LOOKAHEAD: usize = RUN_BYTES + 16;
const WINDOW_BYTES: u64 = 1 << 20;

/// Remembers the last line that was abridged, so that its pieces do not each cost a pass over it.
#[derive(Clone, Default)]
pub struct LongLines(Arc<Mutex<Option<Remembered>>>);

/// A line, under the version of its blob and its place there.
type Remembered = (String, Arc<Abridged>);

impl LongLines {
    /// Reads the line in `range`. `is_cut` says that the line goes on after that.
    pub fn abridge(
        &self,
        blob: &dyn Blob,
        range: Range<u64>,
        is_cut: bool,
        is_record: IsRecord,
    ) -> Result<Arc<Abridged>> {
        let last = || lock(&self.0);
        let name = blob.version().map(|version| format!("{version} {range:?}"));
        if let Some((_, line)) = last().as_ref().filter(|(held, _)| Some(held) == name.as_ref()) {
            return Ok(line.clone());
        }
        let record = if is_cut { None } else { Abridged::record(blob, range.clone(), is_record)? };
        let line = match record {
            Some(record) => Arc::new(record),
            None => Arc::new(Abridged::verbatim(blob, range)?),
        };
        *last() = name.map(|name| (name, line.clone()));
        Ok(line)
    }
}

/// A line without the ends of its long strings.
pub struct Abridged {
    held: Vec<u8>,
    strings: Arc<[Vec<TextRun>]>,
    is_record: bool,
}

impl Abridged {
    /// `None` if the line is no JSON, or is long even without its long strings.
    fn record(blob: &dyn Blob, range: Range<u64>, is_record: IsRecord) -> Result<Option<Self>> {
        let mut reader = RunReader { blob, range, window: Bytes::new() };
        let (mut held, mut strings) = (Vec::new(), Vec::new());
        while reader.fill()? && held.len() <= OBJECT_BYTES {
            let quote = memchr(b'"', &reader.window);
            let (_, between) = reader.take(quote.map_or(reader.window.len(), |at| at + 1));
            held.extend(between.iter().filter(|&&byte| byte != 0));
            if quote.is_some() {
                let (start, rest) = reader.string(true)?;
                held.extend(&start);
                if let Some(mark) = mark(strings.len()).filter(|_| !rest.is_empty()) {
                    held.extend(mark.to_string().bytes());
                    strings.push(rest);
                }
                held.push(b'"');
            }
        }
        let is_record = held.len() <= OBJECT_BYTES
            && records(&json::mend(&held), is_record).any(|r| r.is_some());
        Ok(is_record.then(|| Self { held, strings: strings.into(), is_record }))
    }

    fn verbatim(blob: &dyn Blob, range: Range<u64>) -> Result<Self> {
        let (start, rest) = RunReader { blob, range, window: Bytes::new() }.string(false)?;
        Ok(Self { held: start.into(), strings: [rest].into(), is_record: false })
    }

    pub(super) fn is_record(&self) -> bool {
        self.is_record
    }

    pub(super) fn held(&self) -> &[u8] {
        &self.held
    }

    /// Its raw rows, which read the rest of their text from `blob`.
    pub fn decode(&self, decoder: &mut ObjectDecoder, blob: &Arc<dyn Blob>) -> Vec<Entry> {
        let mut entries = if self.is_record {
            decoder.line(&self.held, Ending::Closed)
        } else {
            let mut text = String::from_utf8_lossy(&self.held).into_owned();
            text.extend(mark(0));
            vec![Entry::message(Role::System, text).labelled("Oversized line")]
        };
        let spills = Arc::new(Spills { blob: blob.clone(), strings: self.strings.clone() });
        for entry in &mut entries {
            entry.spills = Some(spills.clone());
        }
        entries
    }
}

struct RunReader<'a> {
    blob: &'a dyn Blob,
    /// What has not been taken yet. It starts with `window`.
    range: Range<u64>,
    window: Bytes,
}

impl RunReader<'_> {
    /// Makes sure that a whole run is in the window, and says whether anything is left.
    fn fill(&mut self) -> Result<bool> {
        let Range { start, end } = self.range;
        if (self.window.len() as u64) < (end - start).min(LOOKAHEAD as u64) {
            self.window = self.blob.read(start..end.min(start + WINDOW_BYTES))?;
        }
        Ok(start < end)
    }

    fn take(&mut self, length: usize) -> (u64, Bytes) {
        let start = self.range.start;
        self.range.start += length as u64;
        (start, self.window.split_to(length))
    }

    /// The first run of a string and the places of the others. An `escaped` string ends at its
    /// closing quote, and any other with the line.
    fn string(&mut self, escaped: bool) -> Result<(Bytes, Vec<TextRun>)> {
        let (mut first, mut rest) = (None, Vec::new());
        while self.fill()? {
            if escaped && self.window[0] == b'"' {
                self.take(1);
                break;
            }
            let (start, bytes) = self.take(run_length(&self.window, escaped));
            match first {
                None => first = Some(bytes),
                Some(_) => rest.push(TextRun::new(start, &bytes, escaped)),
            }
        }
        Ok((first.unwrap_or_default(), rest))
    }
}

/// Where to end a run: at the closing quote, or near the limit but in no escape or character.
fn run_length(bytes: &[u8], escaped: bool) -> usize {
    let limit = bytes.len().min(RUN_BYTES);
    let mut at = 0;
    while escaped && at < limit {
        let Some(found) = memchr2(b'"', b'\\', &bytes[at..limit]) else { break };
        at += found;
        if bytes[at] == b'"' {
            return at;
        }
        at += json::escape_length(&bytes[at..]);
    }
    let end = at.max(limit).min(bytes.len());
    end + bytes[end..].iter().take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count()
}
