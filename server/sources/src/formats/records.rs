//! The records on one line of a log, as crashes and editors leave it.

use ringside_model::{
    entry::Entry,
    json::{self, Fields},
    pattern::Pattern,
};

use super::{LogFormat, recognise};

/// Tries at finding a record after damage. Each may read the rest of the line.
const RESYNC_ATTEMPTS: usize = 32;

/// Whether a line is known to be finished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Closed,
    /// Its writer may be in the middle of it, so damage at its end is no damage yet.
    Open,
}

/// The raw rows of a line. Each damaged stretch becomes one notice.
pub fn decode_line(format: &dyn LogFormat, line: &[u8], ending: Ending) -> Vec<Entry> {
    visit_line(format, line, ending, |_| {})
}

/// Like [`decode_line`], and shows each record to `visit`.
pub fn visit_line(
    format: &dyn LogFormat,
    line: &[u8],
    ending: Ending,
    mut visit: impl FnMut(&Fields),
) -> Vec<Entry> {
    let line = json::mend(line);
    let mut records = records(&line).peekable();
    let mut entries = Vec::new();
    while let Some(record) = records.next() {
        match record {
            Some(record) => {
                visit(&record);
                entries.extend(decode_record(format, &record));
            }
            None if ending == Ending::Open && records.peek().is_none() => {}
            None => entries.push(Entry::notice("A line of the log is damaged and cannot be read.")),
        }
    }
    entries
}

/// False only if no raw row in these lines matches.
pub fn may_match(pattern: &Pattern, format: &dyn LogFormat, lines: &[u8]) -> bool {
    pattern.may_match(lines, |line| decode_line(format, line, Ending::Closed))
}

pub fn decode_record(format: &dyn LogFormat, record: &Fields) -> impl Iterator<Item = Entry> {
    format.decode(record).into_iter().filter(|entry| !entry.is_blank())
}

/// The records on a line, with `None` for each damaged stretch. There are several where a newline
/// was lost.
pub fn records(line: &str) -> impl Iterator<Item = Option<Fields<'_>>> {
    let mut rest = line;
    let mut attempts = RESYNC_ATTEMPTS;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_padding);
        if rest.is_empty() {
            return None;
        }
        let (record, after) = match leading_record(rest) {
            Some((record, after)) => (Some(record), after),
            None => (None, resync(rest, &mut attempts).unwrap_or_default()),
        };
        rest = after;
        Some(record)
    })
}

/// White space, a byte order mark, the zeros that a crash leaves, and other systems' separators.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || c.is_ascii_control() || c == '\u{FEFF}'
}

fn leading_record(text: &str) -> Option<(Fields<'_>, &str)> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    let record = stream.next()?.ok()?;
    Some((record, &text[stream.byte_offset()..]))
}

/// Skips damage up to a whole record, as opposed to an object nested in the damaged one.
fn resync<'a>(damaged: &'a str, attempts: &mut usize) -> Option<&'a str> {
    let mut rest = &damaged[damaged.ceil_char_boundary(1)..];
    while *attempts > 0 {
        rest = &rest[rest.find("{\"")?..];
        let Some((record, after)) = leading_record(rest) else {
            *attempts -= 1;
            rest = &rest[1..];
            continue;
        };
        let next = after.trim_start_matches(is_padding).bytes().next();
        if matches!(next, None | Some(b'{')) && recognise(&record).is_some() {
            *attempts -= 1;
            return Some(rest);
        }
        rest = after;
    }
    None
}
