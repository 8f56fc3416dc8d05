//! The whole text of a raw row, which may be too long to hold.

use std::{borrow::Cow, fmt, ops::Range, sync::Arc};

use ringside_protocol::Piece;

use crate::{
    blob::Blob,
    error::{Result, bad_request, no_object},
    json,
    markup::{ansi_sequences, strip_ansi},
};

/// The longest title.
pub const TITLE_BYTES: usize = 160;

/// The first of the private-use characters that stand in for what was left in the file.
const FIRST_MARK: u32 = 0x10_FF00;

/// The ends of the long strings of one line. The mark with the same index shows where each belongs.
pub struct Spills {
    /// Where they lie.
    pub blob: Arc<dyn Blob>,
    /// The stretches of each.
    pub strings: Arc<[Vec<TextRun>]>,
}

impl fmt::Debug for Spills {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Spills").finish_non_exhaustive()
    }
}

/// Comparing the strings would mean reading them.
impl PartialEq for Spills {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.strings, &other.strings)
    }
}

/// The character that stands in for spilled string number `index`.
pub fn mark(index: usize) -> Option<char> {
    char::from_u32(FIRST_MARK + u32::try_from(index).ok()?)
}

/// A short stretch of a file that decodes to text on its own.
#[derive(Clone)]
pub struct TextRun {
    source: Range<u64>,
    escaped: bool,
    length: u64,
}

impl TextRun {
    /// Measures `bytes`, which lie at `start` and, if `escaped`, inside a JSON string.
    pub fn new(start: u64, bytes: &[u8], escaped: bool) -> Self {
        let length = decode(bytes, escaped).len() as u64;
        Self { source: start..start + bytes.len() as u64, escaped, length }
    }
}

fn decode(bytes: &[u8], escaped: bool) -> Cow<'_, str> {
    if !escaped {
        return String::from_utf8_lossy(bytes);
    }
    let source = json::mend(bytes);
    if !source.contains('\\') {
        return source;
    }
    serde_json::from_str(&format!("\"{source}\"")).map_or(source, Cow::Owned)
}

enum Part<'a> {
    Held(&'a str),
    Spilled(&'a dyn Blob, &'a TextRun),
}

impl<'a> Part<'a> {
    fn len(&self) -> u64 {
        match self {
            Self::Held(text) => text.len() as u64,
            Self::Spilled(_, run) => run.length,
        }
    }

    fn read(&self) -> Result<Cow<'a, str>> {
        match *self {
            Self::Held(text) => Ok(text.into()),
            Self::Spilled(blob, run) => {
                let text = decode(&blob.read(run.source.clone())?, run.escaped).into_owned();
                if text.len() as u64 == run.length { Ok(text.into()) } else { Err(no_object()) }
            }
        }
    }
}

/// Text of any length, read a window at a time.
pub struct WholeText<'a> {
    head: &'a str,
    rest: Vec<Part<'a>>,
}

impl<'a> WholeText<'a> {
    /// The text in which each mark stands for its string in `spills`.
    pub fn new(marked: &'a str, spills: Option<&'a Spills>) -> Self {
        let Some(spills) = spills else { return Self { head: marked, rest: Vec::new() } };
        let runs = |c: char| spills.strings.get(u32::from(c).checked_sub(FIRST_MARK)? as usize);
        let mut held = marked.split(|c| runs(c).is_some());
        let head = held.next().unwrap_or_default();
        let mut rest = Vec::new();
        // Only the first use of a mark counts, so that a forged one cannot multiply the text.
        let mut unused = vec![true; spills.strings.len()];
        for (c, after) in marked.chars().filter(|&c| runs(c).is_some()).zip(held) {
            if std::mem::take(&mut unused[(u32::from(c) - FIRST_MARK) as usize]) {
                let runs = runs(c).into_iter().flatten();
                rest.extend(runs.map(|run| Part::Spilled(&*spills.blob, run)));
            }
            rest.push(Part::Held(after));
        }
        Self { head, rest }
    }

    /// Its length in bytes.
    pub fn len(&self) -> u64 {
        self.head.len() as u64 + self.rest.iter().map(Part::len).sum::<u64>()
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// At most `limit` bytes from the start, without a read.
    pub fn head(&self, limit: usize) -> &'a str {
        &self.head[..self.head.floor_char_boundary(limit)]
    }

    /// The characters that start in `range`, and the offset of the first.
    pub fn window(&self, range: Range<u64>) -> Result<(u64, Cow<'a, str>)> {
        let within = |text: &str, origin: u64| {
            let cut = |at: u64| text.ceil_char_boundary(at.saturating_sub(origin) as usize);
            cut(range.start)..cut(range.end)
        };
        let wanted = within(self.head, 0);
        let (mut start, mut window) = (wanted.start as u64, Cow::from(&self.head[wanted]));
        let mut origin = self.head.len() as u64;
        for part in &self.rest {
            if origin >= range.end {
                break;
            } else if origin + part.len() <= range.start {
                start += part.len();
            } else {
                let text = part.read()?;
                let wanted = within(&text, origin);
                start += wanted.start as u64;
                window.to_mut().push_str(&text[wanted]);
            }
            origin += part.len();
        }
        Ok((start, window))
    }

    /// All of the text, a bounded stretch at a time.
    pub fn windows(&self) -> impl Iterator<Item = Result<Cow<'a, str>>> {
        const STEP: u64 = 1 << 20;
        (0..self.len()).step_by(STEP as usize).map(|start| Ok(self.window(start..start + STEP)?.1))
    }

    /// The piece of at most `limit` bytes that holds the byte at `offset`.
    pub fn piece(&self, offset: u64, limit: usize) -> Result<Piece> {
        // The last character of a piece may reach three bytes past its stride.
        let stride = limit as u64 - 3;
        let total_bytes = self.len();
        if offset > total_bytes {
            return Err(bad_request(format!("The text has only {total_bytes} bytes.")));
        }
        let offset = offset.min(total_bytes.saturating_sub(1));
        let nth = |index: u64| self.window(index * stride..(index + 1) * stride);
        let (start, text) = match nth(offset / stride)? {
            (start, _) if start > offset => nth(offset / stride - 1)?,
            window => window,
        };
        Ok(Piece { start, end: start + text.len() as u64, text: text.into_owned(), total_bytes })
    }

    /// One of its pieces without a terminal's control sequences, even those that cross its edges.
    pub fn without_sequences(&self, piece: Piece) -> Result<Piece> {
        const MARGIN: u64 = 4 << 10;
        let (origin, around) =
            self.window(piece.start.saturating_sub(MARGIN)..piece.end + MARGIN)?;
        let (mut from, end) = ((piece.start - origin) as usize, (piece.end - origin) as usize);
        let mut text = String::new();
        for sequence in ansi_sequences(&around).chain(Some(end..end)) {
            text.push_str(around.get(from..sequence.start.min(end)).unwrap_or_default());
            from = from.max(sequence.end);
        }
        Ok(Piece { text, ..piece })
    }
}

/// The start of `text`, as a title.
pub fn title_of(text: &str) -> String {
    one_line(&strip_ansi(text), TITLE_BYTES)
}

/// The lines in `bytes`, each with its newline.
pub fn split_lines(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1);
        bytes.split_off(..length).filter(|line| !line.is_empty())
    })
}

/// The start of `text` on one line of at most `limit` bytes.
pub fn one_line(text: &str, limit: usize) -> String {
    let text = text.trim_start();
    let start = &text[..text.floor_char_boundary(4 * limit)];
    let words = start.split(|c: char| c.is_whitespace() || c.is_control());
    let mut line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if line.len() > limit || start.len() < text.trim_end().len() {
        line.truncate(line.floor_char_boundary(limit - '…'.len_utf8()));
        line.push('…');
    }
    line
}

/// `text` for a terminal, on one line: each control character is spelled as JSON would.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape_where(text, char::is_control)
}

/// Like [`printable`], but newlines and tabs stay.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    escape_where(text, |c| c.is_control() && !matches!(c, '\n' | '\t'))
}

fn escape_where(text: &str, is_escaped: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_escaped) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            c if !is_escaped(c) => escaped.push(c),
            '\n' | '\r' | '\t' => escaped.extend(c.escape_default()),
            c => escaped.push_str(&format!("\\u{:04x}", u32::from(c))),
        }
    }
    escaped.into()
}
