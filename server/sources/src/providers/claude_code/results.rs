//! What a tool's result says besides its output: the user's decisions, and where more of it lies.

use std::path::Path;

use ringside_model::{
    entry::{Entry, Kind},
    json::{Fields, Json, mend},
    markup::join,
};
use ringside_protocol::{BodyKind, LineCounts, limits::OBJECT_BYTES};

use super::SUBAGENT;
use crate::{providers::blocks, side_files::SideFiles};

/// Opens an output of which the log has only the start.
pub const PERSISTED: &str = "<persisted-output>";

const REFUSALS: &[&str] = &[
    "The user doesn't want to proceed with this tool use",
    "The user doesn't want to take this action",
    "Permission for this tool use was denied",
    "The agent proposed a plan that was rejected by the user",
];

/// The rows that stand for an entry of a user's record. Only a result changes.
pub fn interpret(record: &Fields, mut entry: Entry) -> Vec<Entry> {
    let Kind::Outcome(result) = &mut entry.kind else { return vec![entry] };
    if let Some(words) = refusal(record, &entry.text).filter(|_| result.failed) {
        return Entry::refusal(&result.call_id, words);
    }
    let details = record.object("toolUseResult");
    result.subagent = details.first_text(&["agentId"]).map(|id| format!("{SUBAGENT}{id}"));
    result.lines = line_counts(&details);
    result.workflow = details.owned(&["runId"]);
    if result.subagent.is_some() || details.has("totalToolUseCount") {
        result.body = BodyKind::Markdown;
    }
    let answers = answers(&details);
    if !answers.is_empty() {
        entry.text.clear();
    } else if entry.text.starts_with("User has approved") {
        (result.body, entry.text) = (BodyKind::Markdown, details.text("plan").into());
    }
    [entry].into_iter().chain(answers).collect()
}

/// The call does not show how often its text was replaced, or what a file had before it was written.
fn line_counts(details: &Fields) -> Option<LineCounts> {
    if details.text("type") == "create" {
        return Some(LineCounts {
            added: details.text("content").lines().count() as u64,
            removed: 0,
        });
    }
    let lines = details.objects("structuredPatch").flat_map(|hunk| hunk.get("lines").items());
    details.has("structuredPatch").then(|| LineCounts::of(lines.filter_map(Json::as_str)))
}

/// What the user said when they refused the call, if they did refuse it.
fn refusal<'a>(record: &Fields, output: &'a str) -> Option<&'a str> {
    if REFUSALS.iter().any(|opening| output.starts_with(opening)) {
        let words = output.split_once("he user said:\n").unwrap_or_default().1;
        return Some(
            words.split_once("\n\nNote: The user's next message").map_or(words, |it| it.0),
        );
    }
    let is_refusal = record.object("permissionDecision").text("source") == "user_reject"
        || record.text("toolDenialKind") == "user-rejected";
    is_refusal.then(|| if record.is_true("holdsPersonsWords") { output } else { "" })
}

fn answers(details: &Fields) -> Vec<Entry> {
    let (chosen, annotations) = (details.object("answers"), details.object("annotations"));
    let answer = |question: Fields| {
        let question = question.text("question");
        let choice = match chosen.get(&question) {
            several if several.is_array() => {
                join(several.items().into_iter().map(Json::text), ", ")
            }
            one => one.to_text(),
        };
        join([choice.into(), annotations.object(&question).text("notes")], "\n")
    };
    Entry::answers(&details.objects("questions").map(answer).collect::<Vec<_>>())
}

/// Puts the whole output in place of its start, if the session's own folder has it.
pub fn read_persisted(entry: &mut Entry, side_files: &SideFiles) {
    let Kind::Outcome(result) = &entry.kind else { return };
    let Some(notice) = entry.text.strip_prefix(PERSISTED) else { return };
    let path = notice.split_once("saved to: ").and_then(|(_, rest)| rest.lines().next());
    let Some(name) = path.and_then(|path| path.trim().rsplit(['/', '\\']).next()) else { return };
    let Some(bytes) = session_file(side_files, &Path::new("tool-results").join(name)) else {
        return;
    };
    let source = mend(&bytes);
    entry.text = match Json::parse(&source).filter(|it| name.ends_with(".json") && it.is_array()) {
        Some(content) => blocks::result((**result).clone(), content).text,
        None => String::from_utf8_lossy(&bytes).into(),
    };
    if bytes.len() == OBJECT_BYTES {
        entry.text += "\n[Only the first 8 MiB of this output are shown.]";
    }
}

/// A file in the session's folder, which lies beside its log and above those of its subagents.
fn session_file(side_files: &SideFiles, name: &Path) -> Option<bytes::Bytes> {
    let log = side_files.path()?;
    match log.ancestors().take(4).position(|folder| folder.ends_with("subagents")) {
        Some(depth) => (0..depth).fold(side_files.clone(), |files, _| files.above()).read(name),
        None => {
            side_files.read(Path::new(crate::disk::without_ending(log).file_name()?).join(name))
        }
    }
}
