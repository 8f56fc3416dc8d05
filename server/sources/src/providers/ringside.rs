//! Ringside's own JSON Lines, which is both what `export` writes and what the store keeps.
//!
//! A header, then one raw row on each line, with nothing lost.

use std::io::{self, Write};

use ringside_model::{
    edits::FileEdit,
    entry::{Call, Entry, Kind, ToolResult},
    facts::{Fact, TitleRank, Usage},
    json::Fields,
    text::WholeText,
};
use ringside_protocol::Role;
use serde::{Deserialize, Serialize};

use super::messages::Messages;
use crate::{
    containers::log::EarlierLines,
    provider::{ActivityReader, Provider},
};

/// Of the header, and of everything else in the store.
pub const VERSION: u32 = 1;

/// The provider of these lines.
pub struct Ringside;

impl Provider for Ringside {
    fn name(&self) -> &'static str {
        "its own exports"
    }

    fn recognises(&self, record: &Fields) -> bool {
        record.get("ringside").as_f64() == Some(VERSION.into())
    }

    fn is_record(&self, object: &Fields) -> bool {
        self.recognises(object) || Messages.recognises(object)
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        if record.has("ringside") {
            return Vec::new();
        }
        let kind = match (read(record, "call"), read(record, "result"), read(record, "role")) {
            (Some(call), ..) => Kind::Call(call),
            (_, Some(outcome), _) => Kind::Outcome(outcome),
            (.., Some(Role::ToolRun)) => Kind::Outcome(Box::default()),
            (.., Some(role)) if record.is_true("notice") => Kind::Notice(role),
            (.., Some(role)) => Kind::Message(role),
            (.., None) => return vec![Entry::notice("A record has no role.")],
        };
        vec![Entry {
            at: read(record, "at"),
            label: read(record, "label"),
            source: read(record, "source"),
            images: read(record, "images").unwrap_or_default(),
            undone: record.is_true("undone"),
            ..Entry::new(kind, record.text("text"))
        }]
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let project = record.first_text(&["project"]).map(|name| Fact::Project(name.into()));
        Fact::title(TitleRank::Chosen, &record.text("title")).into_iter().chain(project).collect()
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(Box::new(Self))
    }
}

impl ActivityReader for Ringside {
    fn read(&mut self, record: &Fields, _rows: &[Entry]) -> Vec<Fact> {
        let fact = |kept: Fields| {
            read(&kept, "edit").map(Fact::Edit).or_else(|| read(&kept, "usage").map(Fact::Usage))
        };
        record.objects("facts").filter_map(fact).collect()
    }

    fn usage_marks(&self) -> &'static [&'static str] {
        &["\"usage\""]
    }
}

fn read<'a, T: Deserialize<'a>>(record: &Fields<'a>, key: &str) -> Option<T> {
    record.has(key).then(|| serde_json::from_str(record.get(key).source()).ok())?
}

/// Writes the first line.
pub fn write_header(
    out: &mut impl Write,
    title: Option<&str>,
    project: Option<&str>,
) -> io::Result<()> {
    write!(out, "{{\"ringside\":{VERSION}")?;
    write_member(out, "title", title)?;
    write_member(out, "project", project)?;
    out.write_all(b"}\n")
}

/// Writes a raw row. That is done by hand because a text may be too long to hold.
pub fn write_entry(out: &mut impl Write, entry: &Entry) -> io::Result<()> {
    out.write_all(b"{\"role\":")?;
    serde_json::to_writer(&mut *out, &entry.role())?;
    write_member(out, "at", entry.at)?;
    write_member(out, "label", entry.label.as_ref())?;
    write_member(out, "source", entry.source.as_ref())?;
    write_member(out, "undone", entry.undone.then_some(true))?;
    match &entry.kind {
        Kind::Message(_) => {}
        Kind::Notice(_) => write_member(out, "notice", Some(true))?,
        Kind::Call(call) => write_member::<&Call>(out, "call", Some(call))?,
        Kind::Outcome(outcome) => write_member::<&ToolResult>(out, "result", Some(outcome))?,
    }
    out.write_all(b",\"text\":")?;
    write_string(out, &entry.whole_text())?;
    for (index, image) in (0..).map_while(|index| entry.whole_image(index)).enumerate() {
        out.write_all(if index == 0 { b",\"images\":[" } else { b"," })?;
        write_string(out, &image)?;
    }
    out.write_all(if entry.images.is_empty() { b"}\n" } else { b"]}\n" })
}

/// Adds a fact to the raw row that `lines` end with, if it is one that is kept. Tells whether that row now has any.
pub fn add_fact(lines: &mut Vec<u8>, has_facts: bool, fact: &Fact) -> io::Result<bool> {
    #[derive(Serialize)]
    #[serde(rename_all = "snake_case")]
    enum Kept<'a> {
        Edit(&'a FileEdit),
        Usage(&'a Usage),
    }

    let kept = match fact {
        Fact::Edit(edit) => Kept::Edit(edit),
        Fact::Usage(usage) => Kept::Usage(usage),
        _ => return Ok(has_facts),
    };
    let (ending, opening) = if has_facts { ("]}\n", ",") } else { ("}\n", ",\"facts\":[") };
    lines.splice(lines.len() - ending.len().., opening.bytes());
    serde_json::to_writer(&mut *lines, &kept)?;
    lines.write_all(b"]}\n").map(|()| true)
}

fn write_member<T: Serialize>(out: &mut impl Write, key: &str, value: Option<T>) -> io::Result<()> {
    let Some(value) = value else { return Ok(()) };
    write!(out, ",\"{key}\":")?;
    Ok(serde_json::to_writer(out, &value)?)
}

fn write_string(out: &mut impl Write, text: &WholeText) -> io::Result<()> {
    out.write_all(b"\"")?;
    for window in text.windows() {
        let quoted = serde_json::to_vec(&window.map_err(io::Error::other)?)?;
        out.write_all(&quoted[1..quoted.len() - 1])?;
    }
    out.write_all(b"\"")
}
