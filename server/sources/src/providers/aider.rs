//! Aider's history: all the sessions of a project, in one file of Markdown.
//!
//! Lines that start with `####` are the user's, those with `>` Aider's own, and the rest the model's.

use std::{collections::HashSet, ops::Range, path::Path};

use ringside_model::{
    deadline::Deadline,
    entry::{Entry, ToolResult, labels},
    error::Result,
    facts::Usage,
    hash::fingerprint,
    json::{Fields, JsonBuf},
    markup::{escape, fence_output, leading_element},
    progress::TurnSignal,
    tools,
};
use ringside_protocol::Role;
use serde::Serialize;

use crate::{
    agent::Agent,
    containers::{
        conversion::Output,
        document::Span,
        log::{EarlierLines, Geometry, Log, LongLines},
    },
    disk::Disk,
    heading::Heading,
    provider::{ActivityReader, FileRole, Provider},
    providers::common::{activity, dated, local_time, name_above},
    session::{HeldSession, NativeSession, SessionFile},
};

const HEADER: &str = "# aider chat started at ";
/// A longer stretch of one speaker is cut into several rows.
const BLOCK_BYTES: usize = 4 << 20;

pub struct Aider;

impl Provider for Aider {
    fn name(&self) -> &'static str {
        "Aider's history"
    }

    fn agents(&self) -> &'static [Agent] {
        const { &[Agent::named("aider", "Aider")] }
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        name_above(path, 0).ends_with("aider.chat.history.md").then_some(FileRole::Database)
    }

    fn may_hold_sessions(&self, head: &[u8]) -> bool {
        encoding_rs::UTF_8.decode(head).0.trim_start().starts_with(HEADER)
    }

    fn sessions(&self, path: &Path, _: Option<&str>) -> Result<Vec<HeldSession>> {
        let file =
            SessionFile::open(&Disk::default(), path, Deadline::NEVER)?.as_utf8()?.for_one_pass();
        // A file that was cut may begin in the middle of a session.
        let mut starts = vec![(0, String::new())];
        for line in Span::whole(&*file.blob).lines() {
            let line = line?;
            let bytes = line.bytes()?.unwrap_or_default();
            if let Some(time) = bytes
                .strip_prefix("\u{FEFF}".as_bytes())
                .unwrap_or(&bytes)
                .strip_prefix(HEADER.as_bytes())
            {
                starts.push((line.range().start, String::from_utf8_lossy(time).trim().into()));
            }
        }
        let ends = starts.iter().skip(1).map(|(at, _)| *at).chain([file.blob.size()]);
        let mut seen = HashSet::new();
        let sessions = starts
            .iter()
            .zip(ends)
            .filter(|((start, _), end)| end - start > HEADER.len() as u64)
            .map(|((start, time), end)| {
                let is_new = seen.insert(time);
                session(
                    path,
                    time,
                    if is_new { 0 } else { *start },
                    *start..end,
                    end == file.blob.size(),
                )
            });
        Ok(sessions.collect())
    }

    fn keeps_words(&self) -> bool {
        false
    }

    fn turn_signal(&self, block: &Fields) -> Option<TurnSignal> {
        (block.text("by") == "edit").then_some(TurnSignal::Ended)
    }

    fn decode(&self, block: &Fields) -> Vec<Entry> {
        let (text, id) = (block.text("text"), block.get("line").source());
        let entries = match &*block.text("by") {
            "user"
                if text.starts_with('/')
                    && !["/ask ", "/code ", "/architect "]
                        .iter()
                        .any(|it| text.starts_with(it)) =>
            {
                vec![Entry::aside(labels::COMMAND, escape(&text))]
            }
            "user" => vec![Entry::message(Role::User, text.trim_end_matches("<blank>"))],
            "model" => {
                match leading_element(&text).filter(|it| it.name.starts_with("thinking-content-")) {
                    Some(thought) => vec![
                        Entry::message(Role::Thinking, thought.content.trim()),
                        Entry::message(Role::Assistant, thought.after.trim()),
                    ],
                    None => vec![Entry::message(Role::Assistant, text)],
                }
            }
            "edit" => vec![
                tools::edit(id, "edit", &block.text("path"), text.into()),
                Entry::outcome(ToolResult::of(id), ""),
            ],
            _ => vec![Entry::aside("Aider", fence_output(&text))],
        };
        dated(entries, self.time(block))
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["Tokens: "], |block| {
            let text = if block.text("by") == "aider" { block.text("text") } else { "".into() };
            text.lines()
                .filter_map(|line| usage(line.strip_prefix("Tokens: ")?, block.owned(&["model"])))
                .collect::<Vec<_>>()
        }))
    }
}

/// `twin` tells apart the sessions that started in one second.
fn session(path: &Path, time: &str, twin: u64, range: Range<u64>, is_last: bool) -> HeldSession {
    let native_id = format!("{} {time} {twin}", path.display());
    let started_at = local_time(JsonBuf::of(time).view());
    let cwd = path
        .parent()
        .filter(|_| name_above(path, 0).starts_with('.'))
        .map(|it| it.display().to_string());
    let about =
        Heading { native_id: Some(native_id.clone()), cwd, started_at, ..Heading::default() }
            .about(&Aider);
    let version = fingerprint(&range);
    let mut session = NativeSession::new(about, move |file| {
        let file = SessionFile::open(&file.disk, &file.path, file.deadline)?.as_utf8()?;
        let range = range.start.min(file.blob.size())..if is_last {
            file.blob.size()
        } else {
            range.end.min(file.blob.size())
        };
        let (log, _) = file.converted(&format!("from {}", range.start), |file, out| {
            convert(&Span::new(&*file.blob, range), started_at, out)
        })?;
        Ok(Box::new(Log::open(log.blob, &Aider, Geometry::STANDARD, LongLines::default())?))
    });
    session.updated_at = started_at.filter(|_| !is_last);
    HeldSession { native_id, version, read: Box::new(|| Ok(Some(session))) }
}

/// The lines of one speaker, or an edit.
#[derive(Clone, Default, Serialize)]
struct Block {
    by: &'static str,
    line: usize,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    model: Option<String>,
    timestamp: Option<i64>,
}

fn convert(session: &Span, started_at: Option<i64>, out: &mut Output) -> Result<Heading> {
    // Two spaces end the lines that are not the model's, unless an editor has trimmed them.
    let start = session.windows().next().transpose()?.unwrap_or_default();
    let has_marks = String::from_utf8_lossy(&start)
        .lines()
        .any(|line| line.starts_with("> ") && line.ends_with("  "));
    let (mut block, mut reply, mut is_open) =
        (Block { timestamp: started_at, ..Block::default() }, String::new(), false);
    for (number, line) in session.lines().enumerate() {
        let bytes = line?.bytes()?.unwrap_or_default();
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n']);
        let is_marked = !has_marks || line.ends_with("  ");
        let after = |mark: &str| {
            line.strip_prefix(mark)
                .filter(|it| it.is_empty() || it.starts_with(' '))
                .map(|it| it.get(1..).unwrap_or_default().trim_end())
        };
        let (by, text) = match (after("####"), after(">")) {
            _ if number == 0 && line.starts_with(HEADER) => continue,
            (Some(text), _) if is_marked => ("user", text),
            (_, Some(text)) if is_marked || block.by != "model" && block.by != "user" => {
                ("aider", text)
            }
            _ if is_open || line.trim().is_empty() => (block.by, line),
            _ => ("model", line),
        };
        // What Aider prints may span lines, of which only the last is marked.
        is_open = by == "aider" && !is_marked && (is_open || !line.trim().is_empty());
        let edited = text.strip_prefix("Applied edit to ").filter(|_| by == "aider");
        if by != block.by || edited.is_some() || block.text.len() > BLOCK_BYTES {
            let text = finish(&mut block, out)?;
            reply = if block.by == "model" { text } else { reply };
            (block.by, block.line) = (by, number);
        }
        if let Some(model) = ["Model: ", "Main model: "]
            .iter()
            .find_map(|it| text.strip_prefix(it))
            .filter(|_| by == "aider")
        {
            block.model = model.split(' ').next().map(Into::into);
        }
        match edited {
            Some(path) => out.record(&Block {
                by: "edit",
                text: diff_in(&reply, path),
                path: Some(path.into()),
                ..block.clone()
            })?,
            None => block.text.extend([text, "\n"]),
        }
    }
    finish(&mut block, out).map(|_| Heading::default())
}

/// Writes a block, and takes its text.
fn finish(block: &mut Block, out: &mut Output) -> Result<String> {
    block.text = block.text.trim_matches('\n').into();
    if !block.text.is_empty() {
        out.record(block)?;
        // Only the start of a session has a time.
        block.timestamp.take_if(|_| block.by == "user");
    }
    Ok(std::mem::take(&mut block.text))
}

/// What a reply does to a file. Each of its edits stands under the file's name, as blocks to replace or as the whole text.
fn diff_in(reply: &str, path: &str) -> String {
    let reply = leading_element(reply)
        .filter(|it| it.name.starts_with("thinking-content-"))
        .map_or(reply, |it| it.after);
    let (mut lines, mut diffs) = (reply.lines(), Vec::new());
    while lines.any(|line| line.trim_matches(['*', '`', ':', '#', ' ']) == path) {
        let listing: Vec<_> = lines
            .by_ref()
            .enumerate()
            .filter(|(index, line)| *index > 0 || !line.starts_with("```"))
            .map(|(_, line)| line)
            .take_while(|line| line.trim_end() != "```")
            .collect();
        let listing = listing.join("\n");
        diffs.push(tools::diff_of_blocks(&listing).unwrap_or_else(|| tools::diff_of("", &listing)));
    }
    diffs.join("@@\n")
}

/// From a line such as `12k sent, 3.5k cache hit, 225 received. Cost: …`.
fn usage(line: &str, model: Option<String>) -> Option<Usage> {
    let told = |what: &str| {
        let number = line.split(", ").find_map(|part| Some(part.split_once(what)?.0))?;
        let (digits, scale) = number.strip_suffix('k').map_or((number, 1.0), |it| (it, 1000.0));
        Some((digits.parse::<f64>().ok()? * scale).round() as u64)
    };
    let [cache_read, cache_write] = [" cache hit", " cache write"].map(|it| told(it).unwrap_or(0));
    let input = told(" sent")?.saturating_sub(cache_read).saturating_sub(cache_write);
    Some(Usage {
        model,
        input,
        output: told(" received")?,
        cache_read,
        cache_write,
        ..Usage::default()
    })
}
