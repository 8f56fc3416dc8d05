//! Claude Code's logs.

mod activity;
mod queue;
mod results;
mod rows;
pub mod stream;

use std::path::{Path, PathBuf};

use memchr::memmem;
use ringside_model::{
    entry::{Entry, labels},
    facts::{Fact, TitleRank},
    json::Fields,
    progress::TurnSignal,
    rewinds::{RecordId, TurnMark},
};
use ringside_protocol::Role;

use self::queue::{Queue, QueueStep, Verdict};
use super::common::{dated, side_json, tree_ids, unless_known};
use crate::{
    agent::{Agent, Base, Home},
    containers::log::EarlierLines,
    provider::{ActivityReader, Decoder, FileRole, Provider, TurnReader},
    session::SessionFile,
    side_files::SideFiles,
};

/// Starts the name of a subagent, and of its log.
const SUBAGENT: &str = "agent-";

const TYPES: &[&str] = &[
    "agent-name",
    "ai-title",
    "api-request*",
    "assistant",
    "atis-latch",
    "attachment",
    "bridge-session",
    "call-started",
    "cost-state",
    "custom-title",
    "file-history-snapshot",
    "frame-link",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "progress",
    "tools-used",
    "queue-operation",
    "relocated",
    "result",
    "started",
    "summary",
    "system",
    "user",
    "worktree-state",
];

pub struct ClaudeCode;

impl Provider for ClaudeCode {
    fn name(&self) -> &'static str {
        "Claude Code logs"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "claude-code",
            name: "Claude Code",
            resume: Some("claude --resume"),
            homes: &[
                Home { base: Base::User, folder: ".claude/projects", files: &[] },
                Home { base: Base::Variable("CLAUDE_CONFIG_DIR"), folder: "projects", files: &[] },
            ],
        }]
    }

    /// Older versions keep subagents' logs beside the session's.
    fn role(&self, path: &Path) -> Option<FileRole> {
        let name = path.file_name()?.as_encoded_bytes();
        if name == b"journal.jsonl" && path.parent()?.parent()?.ends_with("workflows") {
            return Some(FileRole::Side);
        }
        name.starts_with(SUBAGENT.as_bytes()).then_some(FileRole::Subagent)
    }

    fn belongings(&self, session: &SessionFile) -> Vec<PathBuf> {
        let stem = crate::disk::without_ending(&session.path);
        vec![stem.with_extension("meta.json"), stem]
    }

    fn days_kept(&self, folder: &SideFiles) -> Option<f64> {
        Some(side_json(folder, "settings.json").get("cleanupPeriodDays").as_f64().unwrap_or(30.0))
    }

    fn subagent_folder(&self, stem: &Path) -> Option<PathBuf> {
        Some(stem.join("subagents"))
    }

    fn alias<'a>(&self, stem: &'a str) -> Option<&'a str> {
        stem.starts_with(SUBAGENT).then_some(stem)
    }

    fn recognises(&self, record: &Fields) -> bool {
        match &*record.text("type") {
            "user" | "assistant" => record.get("message").is_object(),
            "summary" => record.has("leafUuid"),
            "file-history-snapshot"
            | "queue-operation"
            | "permission-mode"
            | "last-prompt"
            | "ai-title"
            | "custom-title" => true,
            _ => record.has("uuid") && record.has("sessionId") && !record.has("role"),
        }
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let entries = rows::decode(record);
        if entries.is_empty() { entries } else { dated(entries, self.time(record)) }
    }

    fn unknown_type(&self, record: &Fields) -> Option<String> {
        unless_known(&record.text("type"), TYPES)
    }

    fn decoder(&self, side_files: &SideFiles, earlier: EarlierLines) -> Option<Box<dyn Decoder>> {
        Some(Box::new(LogDecoder { queue: Queue::after(earlier), side_files: side_files.clone() }))
    }

    fn turn_reader(&self) -> Option<TurnReader> {
        Some(turn)
    }

    fn turn_signal(&self, record: &Fields) -> Option<TurnSignal> {
        match (&*record.text("type"), &*record.text("subtype")) {
            ("assistant", _) if record.object("message").text("stop_reason") == "tool_use" => {
                Some(TurnSignal::GoesOn)
            }
            ("system", "api_error") if record.has("retryInMs") => Some(TurnSignal::GoesOn),
            ("system", "turn_duration") => Some(TurnSignal::Ended),
            _ => None,
        }
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let text = |key| record.owned(&[key]);
        let mut facts = vec![Fact::Agent("claude-code")];
        let id = |key| record.first_text(&[key]).map(|id| RecordId::of(&id));
        facts.extend(id("leafUuid").zip(text("summary")).map(|(last, it)| Fact::Summary(last, it)));
        facts.extend(id("uuid").map(Fact::Record));
        facts.extend(self.time(record).map(Fact::Time));
        facts.extend(Fact::title(TitleRank::Generated, &record.text("aiTitle")));
        facts.extend(Fact::title(TitleRank::Chosen, &record.text("customTitle")));
        facts.extend(text("cwd").map(Fact::Folder));
        // Outside a repository, too, it writes `HEAD`.
        facts.extend(text("gitBranch").filter(|name| name != "HEAD").map(Fact::Branch));
        if matches!(&*record.text("type"), "user" | "assistant") {
            if rows::is_in_subagent_log(record) {
                let name = format!("{SUBAGENT}{}", record.text("agentId"));
                facts.push(Fact::Subagent { parent: text("sessionId"), name });
            }
            facts.extend(text("sessionId").map(Fact::WrittenIn));
        }
        facts
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(Box::new(activity::Activity::default()))
    }
}

/// Adds what a record alone does not hold: queued prompts, and outputs that lie in files.
struct LogDecoder {
    queue: Queue,
    side_files: SideFiles,
}

impl Decoder for LogDecoder {
    fn decode(&mut self, record: &Fields) -> Vec<Entry> {
        let mut entries = ClaudeCode.decode(record);
        match QueueStep::of(record).map_or(Verdict::Own, |step| self.queue.take(step)) {
            Verdict::Own => {}
            Verdict::Prompt(content) => {
                entries = dated(rows::queued(record, content.view()), ClaudeCode.time(record));
            }
            Verdict::Repeat => entries.iter_mut().for_each(|entry| entry.text.clear()),
        }
        entries.iter_mut().for_each(|entry| results::read_persisted(entry, &self.side_files));
        entries
    }

    fn needs_context(&self, lines: &[u8]) -> bool {
        ["\"remove\"", results::PERSISTED]
            .iter()
            .any(|mark| memmem::find(lines, mark.as_bytes()).is_some())
    }
}

/// Records form a tree, in which a rewind starts a branch. So do parallel calls, but with no prompt.
fn turn(record: &Fields, rows: &[Entry]) -> Option<TurnMark> {
    let (id, parent) =
        tree_ids(record, ["uuid", "parentUuid"]).filter(|_| !record.is_true("isSidechain"))?;
    let is_prompt = || match rows.iter().map(|row| (row.role(), row.label.as_deref())).next_back() {
        Some((Role::User, None)) => rows.iter().all(|row| row.role() != Role::ToolRun),
        // Commands that the model answers are written in this order, and the program's own in another.
        Some((_, Some(labels::COMMAND))) => {
            record.object("message").text("content").starts_with("<command-message>")
        }
        _ => false,
    };
    Some(match &*record.text("type") {
        "user" if is_prompt() => TurnMark::Prompt { id: Some(id), parent: Some(parent) },
        "user" | "assistant" => TurnMark::Message { id, parent },
        _ => TurnMark::Bookkeeping { id, parent },
    })
}
