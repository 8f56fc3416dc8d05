//! Writing a whole transcript out, an object at a time.

mod markdown;

use std::{
    collections::HashMap,
    io::{self, Write},
};

use clap::ValueEnum;
use ringside_model::{
    entry::Entry,
    error::{Result, too_large},
    hash::digest,
    transcript::Transcript,
    undone::Undone,
};
use ringside_protocol::{Role, SessionSummary, limits::VISITED_OBJECTS};
use ringside_sources::providers::ringside::{write_entry, write_header};

use self::markdown::MarkdownWriter;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// For people
    #[value(alias = "md")]
    Markdown,
    /// For programs; it imports back to the same rows
    Jsonl,
}

pub fn export(
    transcript: &dyn Transcript,
    summary: &SessionSummary,
    format: Format,
    out: &mut impl Write,
) -> io::Result<()> {
    let newest = transcript.read(None).map_err(io::Error::other)?;
    let keys = if newest.may_repeat {
        chain_keys(transcript, newest.key, newest.prev)
    } else {
        transcript.locate(0.0).map(|(first, _)| vec![first])
    };
    // The oldest is last.
    let mut keys = keys.map_err(io::Error::other)?;
    let (undone, mut repeats) =
        (Undone::of(transcript).map_err(io::Error::other)?, Repeats::default());
    let mut next_rows = || -> Result<Option<Vec<Entry>>> {
        let Some(key) = keys.pop() else { return Ok(None) };
        let mut object = transcript.read(Some(&key))?;
        undone.mark(&mut object);
        if object.may_repeat {
            repeats.remove_from(&mut object.entries);
        }
        object.entries.retain(|entry| !entry.is_blank());
        for entry in &mut object.entries {
            (entry.label, entry.source) = (entry.full_label(object.shows_sources), None);
        }
        keys.extend(object.next);
        Ok(Some(object.entries))
    };
    let mut objects = std::iter::from_fn(|| next_rows().map_err(io::Error::other).transpose());
    match format {
        Format::Markdown => {
            let mut writer = MarkdownWriter::begin(out, &summary.title)?;
            objects.try_for_each(|rows| writer.add(rows?))?;
            writer.finish()?;
        }
        Format::Jsonl => {
            write_header(out, Some(&summary.title), summary.project.as_deref())?;
            objects.try_for_each(|rows| rows?.iter().try_for_each(|row| write_entry(out, row)))?;
        }
    }
    out.flush()
}

/// The keys of a chain, the newest first, up to its root or to where it loops.
fn chain_keys(
    transcript: &dyn Transcript,
    newest: String,
    mut prev: Option<String>,
) -> Result<Vec<String>> {
    let mut keys = vec![newest];
    while let Some(key) = prev.filter(|key| !keys.contains(key)) {
        if keys.len() > VISITED_OBJECTS {
            return Err(too_large(format!(
                "The chain goes back more than {VISITED_OBJECTS} steps."
            )));
        }
        prev = transcript.read(Some(&key))?.prev;
        keys.push(key);
    }
    Ok(keys)
}

/// How often each row occurs in the previous snapshot.
#[derive(Default)]
struct Repeats(HashMap<(Role, Option<i64>, String), usize>);

impl Repeats {
    fn remove_from(&mut self, entries: &mut Vec<Entry>) {
        let mut previous = std::mem::take(&mut self.0);
        entries.retain(|entry| {
            let row = (entry.role(), entry.at, digest(entry.text.as_bytes(), 32));
            let is_repeat = previous.get_mut(&row).filter(|left| **left > 0).map(|left| *left -= 1);
            *self.0.entry(row).or_default() += 1;
            is_repeat.is_none()
        });
    }
}
