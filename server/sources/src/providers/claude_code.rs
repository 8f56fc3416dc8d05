//! Claude Code's logs.

use std::path::{Path, PathBuf};

use ringside_model::{
    entry::{Entry, Kind},
    facts::{Fact, FileEdit, TitleRank, Usage},
    json::{Fields, Json},
    markup::{element, fence, fence_output, join, leading_element, strip_ansi},
};
use ringside_protocol::{BodyKind, Role};

use super::blocks::{self, count, dated};
use crate::provider::{ActivityReader, FileRole, Home, Provider};

/// Starts the name of a subagent, and of its log.
const SUBAGENT: &str = "agent-";

pub struct ClaudeCode;

impl Provider for ClaudeCode {
    fn name(&self) -> &'static str {
        "Claude Code logs"
    }

    fn homes(&self) -> &'static [Home] {
        &[Home {
            agent: "Claude Code",
            folder: ".claude",
            variable: Some("CLAUDE_CONFIG_DIR"),
            sessions: "projects",
        }]
    }

    /// Older versions keep subagents' logs beside the session's.
    fn role(&self, path: &Path) -> Option<FileRole> {
        let name = path.file_name()?.as_encoded_bytes();
        name.starts_with(SUBAGENT.as_bytes()).then_some(FileRole::Subagent)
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
        let entries = match &*record.text("type") {
            "user" => user(record),
            "assistant" => assistant(record),
            "system" => system(record),
            "attachment" => attachment(record),
            _ => return Vec::new(),
        };
        dated(entries, record.get("timestamp").as_time())
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let text = |key| record.first_text(&[key]).map(String::from);
        let mut facts = vec![Fact::Agent("claude-code")];
        facts.extend(Fact::title(TitleRank::Summary, &record.text("summary")));
        facts.extend(Fact::title(TitleRank::Generated, &record.text("aiTitle")));
        facts.extend(Fact::title(TitleRank::Chosen, &record.text("customTitle")));
        facts.extend(text("cwd").map(Fact::Folder));
        if matches!(&*record.text("type"), "user" | "assistant") {
            if is_in_subagent_log(record) {
                let name = format!("{SUBAGENT}{}", record.text("agentId"));
                facts.push(Fact::Subagent { parent: text("sessionId"), name });
            }
            facts.extend(text("sessionId").map(Fact::WrittenIn));
        }
        facts
    }

    fn activity_reader(&self) -> Option<Box<dyn ActivityReader>> {
        Some(Box::new(Self))
    }
}

impl ActivityReader for ClaudeCode {
    fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact> {
        let fact = match (&*record.text("type"), rows.first().map(|row| &row.kind)) {
            ("assistant", _) => usage(&record.object("message")).map(Fact::Usage),
            ("user", Some(Kind::Outcome(result))) if !result.failed => {
                edit(&result.call_id, &record.object("toolUseResult")).map(Fact::Edit)
            }
            _ => None,
        };
        fact.into_iter().collect()
    }
}

/// Each line of a response repeats its usage, and the count of output grows from line to line.
fn usage(message: &Fields) -> Option<Usage> {
    let model = message.first_text(&["model"]);
    // Claude Code writes some messages itself, such as errors.
    let is_response = message.has("usage") && model.as_deref() != Some("<synthetic>");
    let tokens = message.object("usage");
    is_response.then(|| Usage {
        response_id: message.first_text(&["id"]).map(Into::into),
        running_total: None,
        model: model.map(Into::into),
        input: count(&tokens, "input_tokens"),
        output: count(&tokens, "output_tokens"),
        cache_read: count(&tokens, "cache_read_input_tokens"),
        cache_write: count(&tokens, "cache_creation_input_tokens"),
    })
}

fn edit(call_id: &str, details: &Fields) -> Option<FileEdit> {
    let mut edit = FileEdit::new(call_id, &details.first_text(&["filePath"])?);
    if details.text("type") == "create" {
        return Some(edit.with_content(&details.text("content")));
    }
    let lines = details.objects("structuredPatch").flat_map(|hunk| hunk.get("lines").items());
    lines.filter_map(Json::as_str).for_each(|line| edit.count(&line));
    details.has("structuredPatch").then_some(edit)
}

fn is_in_subagent_log(record: &Fields) -> bool {
    record.is_true("isSidechain") && record.has("agentId")
}

/// The content of a record's message, or a notice if it has none.
fn message(record: &Fields, role: Role, read_text: impl Fn(&str) -> Vec<Entry>) -> Vec<Entry> {
    let content = record.object("message").get("content");
    if content.is_array() || content.source().starts_with('"') {
        blocks::decode(role, content, read_text)
    } else {
        vec![Entry::notice("A message in the log has no readable content.")]
    }
}

fn assistant(record: &Fields) -> Vec<Entry> {
    let role = if record.is_true("isApiErrorMessage") { Role::Error } else { Role::Assistant };
    let mut entries = message(record, role, |text| vec![Entry::message(role, text)]);
    if record.is_true("isSidechain") && !is_in_subagent_log(record) {
        entries.iter_mut().for_each(|entry| entry.label = Some("Subagent".into()));
    }
    entries
}

fn user(record: &Fields) -> Vec<Entry> {
    let mut entries = message(record, Role::User, |text| user_text(record, text));
    if let [Entry { kind: Kind::Outcome(outcome), .. }, ..] = entries.as_mut_slice() {
        let details = record.object("toolUseResult");
        outcome.subagent = details.first_text(&["agentId"]).map(|id| format!("{SUBAGENT}{id}"));
        if outcome.subagent.is_some() || details.has("totalToolUseCount") {
            outcome.body = BodyKind::Markdown;
        }
    }
    entries
}

/// Much that is sent in the user's name was not typed by one.
fn user_text(record: &Fields, text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut rest = text;
    while let Some((entry, after)) = wrapped(rest) {
        entries.push(entry);
        rest = after.trim_start();
    }
    entries.push(if record.is_true("isCompactSummary") {
        aside("Compaction summary", rest)
    } else if rest.starts_with("[Request interrupted by user") {
        Entry::message(Role::System, rest.trim_matches(['[', ']']))
    } else if record.is_true("isMeta") {
        if rest.starts_with("Caveat: ") {
            return entries;
        }
        Entry::message(Role::SkillAttached, rest)
    } else if record.is_true("isSidechain") {
        aside("Prompt to a subagent", rest)
    } else {
        Entry::message(Role::User, rest)
    });
    entries
}

/// The row for the wrapper that `text` opens with, blank for bookkeeping, and the text after it.
fn wrapped(text: &str) -> Option<(Entry, &str)> {
    let wrapper = leading_element(text)?;
    let content = wrapper.content;
    let is_closed = || text.contains(&format!("</{}>", wrapper.name));
    let entry = match wrapper.name {
        "command-name" | "command-message" | "command-args" => {
            let name = Some(element(text, "command-name")).filter(|name| !name.is_empty());
            let name = name.unwrap_or(element(text, "command-message"));
            return Some((aside("Command", join([name, element(text, "command-args")], " ")), ""));
        }
        "bash-input" => aside("Shell command", fence(&format!("$ {content}"), "")),
        "local-command-stdout" | "bash-stdout" => aside("Output", fence_output(content)),
        "local-command-stderr" | "bash-stderr" => aside("Error output", fence_output(content)),
        "ide_opened_file" | "ide_selection" | "ide_diagnostics" => aside("Editor", content),
        "user-memory-input" => aside("Memory", content),
        "user-prompt-submit-hook" => aside("Hook", fence_output(content)),
        "teammate-message" => aside("Teammate", content.trim()),
        "task-notification" => {
            let told = join([element(content, "summary"), element(content, "result")], "\n\n");
            let told = if told.is_empty() { fence_output(content) } else { told };
            return Some((aside("Background task", told), ""));
        }
        "local-command-caveat" | "system-reminder" if is_closed() => aside("", ""),
        _ => return None,
    };
    Some((entry, wrapper.after))
}

fn system(record: &Fields) -> Vec<Entry> {
    let content = record.text("content");
    let content = strip_ansi(&content);
    vec![match &*record.text("subtype") {
        "compact_boundary" => Entry::notice("The conversation was compacted here."),
        "local_command" => return wrapped(&content).map(|(entry, _)| entry).into_iter().collect(),
        "away_summary" => aside("Recap", content),
        "api_error" | "error" => api_error(&record.object("error")),
        "api_refusal" => {
            let explanation = record.first_text(&["apiRefusalExplanation"]);
            Entry::message(Role::Error, explanation.unwrap_or(content)).labelled("Refusal")
        }
        "model_refusal_fallback" | "informational" => Entry::message(Role::System, content),
        _ => match &*record.text("level") {
            "error" => Entry::message(Role::Error, content),
            "warning" => aside("Warning", content),
            _ => return Vec::new(),
        },
    }]
}

fn api_error(error: &Fields) -> Entry {
    let inner = || error.object("error").object("error").first_text(&["message"]);
    let entry = match error.first_text(&["formatted", "message"]).or_else(inner) {
        Some(message) => Entry::message(Role::Error, message),
        None => Entry::new(Kind::Notice(Role::Error), "The request to the model failed."),
    };
    entry.labelled("API")
}

fn attachment(record: &Fields) -> Vec<Entry> {
    let attachment = record.object("attachment");
    match &*attachment.text("type") {
        "queued_command" => {
            let read_text = |text: &str| user_text(record, text);
            let mut entries = blocks::decode(Role::User, attachment.get("prompt"), read_text);
            for entry in &mut entries {
                entry.label.get_or_insert_with(|| "Queued".into());
            }
            entries
        }
        "invoked_skills" => {
            let skill = |skill: Fields| {
                Entry::message(Role::SkillAttached, skill.text("content"))
                    .labelled(skill.text("name"))
            };
            attachment.objects("skills").map(skill).collect()
        }
        "hook_blocking_error" => {
            let reason = attachment.object("blockingError").text("blockingError");
            vec![aside("Blocked by a hook", fence_output(&reason))]
        }
        _ => Vec::new(),
    }
}

fn aside(label: &str, text: impl Into<String>) -> Entry {
    Entry::message(Role::System, text).labelled(label)
}
