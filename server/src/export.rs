//! Writing a whole transcript out, an object at a time.

use std::{
    collections::HashMap,
    io::{self, Write},
};

use clap::ValueEnum;
use ringside_model::{
    entry::{Entry, Kind},
    error::{Result, too_large},
    hash::digest,
    markup::{escape, missing_fence, strip_ansi},
    transcript::Transcript,
};
use ringside_protocol::{BodyKind, Role, SessionSummary, limits::VISITED_OBJECTS};
use ringside_sources::providers::ringside::{write_entry, write_header};

use crate::image;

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
    match format {
        Format::Markdown => writeln!(out, "# {}", escape(&summary.title))?,
        Format::Jsonl => write_header(out, Some(&summary.title), summary.project.as_deref())?,
    }
    let mut repeats = Repeats::default();
    while let Some(key) = keys.pop() {
        let mut object = transcript.read(Some(&key)).map_err(io::Error::other)?;
        if object.may_repeat {
            repeats.remove_from(&mut object.entries);
        }
        for entry in object.entries.iter_mut().filter(|entry| !entry.is_blank()) {
            (entry.label, entry.source) = (entry.full_label(object.shows_sources), None);
            match format {
                Format::Markdown => write_markdown(out, entry)?,
                Format::Jsonl => write_entry(out, entry)?,
            }
        }
        keys.extend(object.next);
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

fn write_markdown(out: &mut impl Write, entry: &Entry) -> io::Result<()> {
    let (heading, body, language) = match &entry.kind {
        Kind::Message(role) | Kind::Notice(role) => {
            (speaker(*role).into(), BodyKind::Markdown, None)
        }
        Kind::Call(call) => {
            let language =
                if call.body == BodyKind::Diff { Some("diff") } else { call.language.as_deref() };
            (
                format!("### {}", escape(format!("{} {}", call.name, call.argument).trim())),
                call.body,
                language,
            )
        }
        Kind::Outcome(outcome) if outcome.failed => ("#### Failed".into(), outcome.body, None),
        Kind::Outcome(outcome) => ("#### Result".into(), outcome.body, None),
    };
    write!(out, "\n{heading}")?;
    let at = entry.at.and_then(|at| jiff::Timestamp::from_millisecond(at).ok());
    let at = at.filter(|_| entry.role() != Role::ToolRun).map(|at| format!("{at:.0}"));
    for detail in entry.label.as_deref().map(escape).into_iter().chain(at) {
        write!(out, " · {detail}")?;
    }
    out.write_all(b"\n\n")?;

    let text = entry.whole_text();
    let windows = || text.windows().map(|window| window.map_err(io::Error::other));
    if body == BodyKind::Markdown {
        windows().try_for_each(|window| out.write_all(strip_ansi(&window?).as_bytes()))?;
        writeln!(out)?;
        let is_whole = text.len() == entry.text.len() as u64;
        if let Some(fence) = missing_fence(&entry.text).filter(|_| is_whole) {
            writeln!(out, "{fence}")?;
        }
    } else {
        let (mut longest, mut run, mut ends_line) = (2, 0, true);
        for window in windows() {
            for byte in strip_ansi(&window?).bytes() {
                run = if byte == b'`' { run + 1 } else { 0 };
                (longest, ends_line) = (longest.max(run), byte == b'\n');
            }
        }
        let fence = "`".repeat(longest + 1);
        let language = language.filter(|name| name.chars().all(char::is_alphanumeric));
        writeln!(out, "{fence}{}", language.unwrap_or_default())?;
        windows().try_for_each(|window| out.write_all(strip_ansi(&window?).as_bytes()))?;
        writeln!(out, "{}{fence}", if ends_line { "" } else { "\n" })?;
    }
    for encoded in (0..).map_while(|index| entry.whole_image(index)) {
        if let Ok(address) = image::data_url(&encoded) {
            writeln!(out, "\n![]({address})")?;
        }
    }
    Ok(())
}

fn speaker(role: Role) -> &'static str {
    match role {
        Role::User => "## User",
        Role::Assistant => "## Assistant",
        Role::Thinking => "## Thinking",
        Role::ToolRun => "## Tools",
        Role::Error => "## Error",
        Role::SkillAttached => "## Skill",
        Role::System => "## System",
    }
}
