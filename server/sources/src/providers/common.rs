//! Small readers of records, which many providers share.

use std::{collections::HashMap, ffi::OsStr, path::Path};

use jiff::{civil::DateTime, tz::TimeZone};
use ringside_model::{
    edits::{FileEdit, asked_edits},
    entry::{Entry, Kind, labels},
    facts::{Fact, Usage},
    json::{self, Fields, Json, JsonBuf},
    rewinds::{RecordId, TurnMark},
};
use ringside_protocol::Role;

use crate::{provider::ActivityReader, side_files::SideFiles};

/// Gives every entry of a record the record's time.
pub fn dated(mut entries: Vec<Entry>, at: Option<i64>) -> Vec<Entry> {
    for entry in &mut entries {
        entry.at = entry.at.or(at);
    }
    entries
}

/// Marks the entries of a record as taken back, if they were.
pub fn undone_if(is_undone: bool, entries: Vec<Entry>) -> Vec<Entry> {
    entries.into_iter().map(|entry| Entry { undone: is_undone, ..entry }).collect()
}

/// Marks the entries of a record as a subagent's, if they are. No person prompts one.
pub fn of_subagent_if(is_subagent: bool, entries: Vec<Entry>) -> Vec<Entry> {
    let own = |entry: Entry| match entry.role() {
        _ if !is_subagent => entry,
        Role::User => {
            Entry { kind: Kind::Message(Role::System), ..entry }.labelled(labels::DELEGATED)
        }
        Role::System | Role::ToolRun if !matches!(entry.kind, Kind::Call(_)) => entry,
        _ => entry.labelled(labels::SUBAGENT),
    };
    entries.into_iter().map(own).collect()
}

/// A count of tokens or lines, which is 0 if it is absent.
pub fn count(fields: &Fields, key: &str) -> u64 {
    fields.get(key).as_f64().map_or(0, |count| count as u64)
}

/// The usage in these members: of input with its cached part, output, reads of the cache and writes to it.
pub fn usage_with_cache(tokens: &Fields, keys: [&str; 4], model: Option<String>) -> Usage {
    let usage = usage_beside_cache(tokens, keys, model);
    Usage {
        input: usage.input.saturating_sub(usage.cache_read).saturating_sub(usage.cache_write),
        ..usage
    }
}

/// The same, where the first leaves out the cached part.
pub fn usage_beside_cache(tokens: &Fields, keys: [&str; 4], model: Option<String>) -> Usage {
    let [input, output, cache_read, cache_write] = keys.map(|key| count(tokens, key));
    Usage { model, input, output, cache_read, cache_write, ..Usage::default() }
}

/// A time that has no zone, from an agent that wrote it by this machine's clock.
pub fn local_time(time: Json) -> Option<i64> {
    let text = time.text();
    let local = || {
        Some(TimeZone::system().to_timestamp(text.parse::<DateTime>().ok()?).ok()?.as_millisecond())
    };
    text.parse::<jiff::Timestamp>().is_err().then(local).flatten().or_else(|| time.as_time())
}

/// A type of record, unless it is among these. One that ends in `*` stands for all that start so.
pub fn unless_known(kind: &str, known: &[&str]) -> Option<String> {
    let is_it = |known: &&str| {
        known.strip_suffix('*').map_or(kind == *known, |start| kind.starts_with(start))
    };
    (!known.iter().any(is_it)).then(|| kind.into())
}

/// The name of a file, or of the folder so many levels above it.
pub fn name_above(path: &Path, levels: usize) -> &str {
    path.ancestors()
        .nth(levels)
        .and_then(Path::file_name)
        .and_then(OsStr::to_str)
        .unwrap_or_default()
}

/// The JSON in a side file, which is null if there is none.
pub fn side_json(side_files: &SideFiles, name: impl AsRef<Path>) -> JsonBuf {
    let bytes = side_files.read(name).unwrap_or_default();
    serde_json::from_str(json::mend(&bytes).trim_start_matches('\u{FEFF}')).unwrap_or_default()
}

/// A value that is JSON itself, or a string that holds some.
pub fn unquoted(value: Json) -> JsonBuf {
    let inner =
        value.as_str().and_then(|text| serde_json::from_str(&json::mend(text.as_bytes())).ok());
    inner.unwrap_or_else(|| value.into())
}

/// The id of a record and that of its parent, in a tree whose members have these names.
pub fn tree_ids(record: &Fields, [id, parent]: [&str; 2]) -> Option<(RecordId, RecordId)> {
    let id = RecordId::of(&record.first_text(&[id])?);
    let parent = record.iter().find(|(key, _)| *key == parent)?.1;
    Some((id, parent.some_text().map_or(RecordId::ROOT, |parent| RecordId::of(&parent))))
}

/// The place of a record in such a tree.
pub fn tree_mark(record: &Fields, names: [&str; 2], rows: &[Entry]) -> Option<TurnMark> {
    let (id, parent) = tree_ids(record, names)?;
    Some(match rows {
        _ if rows.iter().any(|row| row.role() == Role::User && row.label.is_none()) => {
            TurnMark::Prompt { id: Some(id), parent: Some(parent) }
        }
        [] => TurnMark::Bookkeeping { id, parent },
        _ => TurnMark::Message { id, parent },
    })
}

/// The reader for an agent whose edits are its calls that succeeded. `usage` reads a record that has one of `marks`.
pub fn activity<U: IntoIterator<Item = Usage>>(
    marks: &'static [&'static str],
    usage: impl FnMut(&Fields) -> U + 'static,
) -> Box<dyn ActivityReader> {
    Box::new(CallActivity { marks, usage, asked: HashMap::new() })
}

struct CallActivity<F> {
    marks: &'static [&'static str],
    usage: F,
    /// By the id of their call.
    asked: HashMap<String, Vec<FileEdit>>,
}

impl<F: FnMut(&Fields) -> U, U: IntoIterator<Item = Usage>> ActivityReader for CallActivity<F> {
    fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact> {
        let mut facts = Vec::from_iter((self.usage)(record).into_iter().map(Fact::Usage));
        for row in rows {
            match &row.kind {
                Kind::Call(call) => {
                    _ = self.asked.insert(call.id.clone(), asked_edits(call, &row.text));
                }
                Kind::Outcome(result) => {
                    let made =
                        self.asked.remove(&result.call_id).filter(|_| result.has_succeeded());
                    facts.extend(made.into_iter().flatten().map(Fact::Edit));
                }
                Kind::Message(_) | Kind::Notice(_) => {}
            }
        }
        facts
    }

    fn usage_marks(&self) -> &'static [&'static str] {
        self.marks
    }
}
