//! The rows of one of Claude Code's records, read alone.

use ringside_model::{
    entry::{Entry, Kind, labels},
    json::{Fields, Json},
    markup::{element, fence, fence_output, join, leading_element, strip_ansi},
};
use ringside_protocol::Role;

use super::results;
use crate::providers::blocks;

pub fn decode(record: &Fields) -> Vec<Entry> {
    match &*record.text("type") {
        "user" => user(record),
        "assistant" => assistant(record),
        "system" => system(record),
        "attachment" => attachment(record),
        _ => Vec::new(),
    }
}

pub fn is_in_subagent_log(record: &Fields) -> bool {
    record.is_true("isSidechain") && record.has("agentId")
}

/// The content of a record's message, or a notice if it has none.
fn message(record: &Fields, role: Role, read_text: impl Fn(&str) -> Vec<Entry>) -> Vec<Entry> {
    let content = record.object("message").get("content");
    if content.is_array() || content.is_string() {
        blocks::decode(role, content, read_text)
    } else {
        vec![Entry::notice("A message in the log has no readable content.")]
    }
}

fn assistant(record: &Fields) -> Vec<Entry> {
    let role = if record.is_true("isApiErrorMessage") { Role::Error } else { Role::Assistant };
    let mut entries = message(record, role, |text| vec![Entry::message(role, text)]);
    if record.is_true("isSidechain") && !is_in_subagent_log(record) {
        entries.iter_mut().for_each(|entry| entry.label = Some(labels::SUBAGENT.into()));
    }
    entries
}

fn user(record: &Fields) -> Vec<Entry> {
    let entries = message(record, Role::User, |text| user_text(record, text));
    entries.into_iter().flat_map(|entry| results::interpret(record, entry)).collect()
}

/// The rows of a prompt that reached the agent in mid-turn. `sender` says whose it is.
pub fn queued(sender: &Fields, prompt: Json) -> Vec<Entry> {
    let mut entries = blocks::decode(Role::User, prompt, |text| user_text(sender, text));
    for entry in &mut entries {
        entry.label.get_or_insert_with(|| "Queued".into());
    }
    entries
}

/// Much that is sent in the user's name was not typed by one.
fn user_text(record: &Fields, text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let from_peer = text.strip_prefix("Another Claude session sent a message");
    let from_peer = from_peer.and_then(|rest| Some(rest.split_once('\n')?.1));
    let mut rest = from_peer.unwrap_or(text);
    while let Some((entry, after)) = wrapped(rest) {
        entries.push(entry);
        rest = after.strip_prefix(' ').unwrap_or(after).trim_start_matches(['\r', '\n']);
    }
    entries.push(if record.is_true("isCompactSummary") {
        Entry::aside(labels::SUMMARY, rest)
    } else if rest.starts_with("[Request interrupted by user") {
        Entry::interrupted()
    } else if let Some(sender) = from_peer.map(|_| PEER).or_else(|| other_sender(record, rest)) {
        Entry::aside(sender, rest)
    } else if record.is_true("isMeta") {
        if rest.starts_with("Caveat: ") {
            return entries;
        }
        Entry::message(Role::SkillAttached, rest)
    } else if record.is_true("isSidechain") {
        Entry::aside(if rest == "Warmup" { labels::WARM_UP } else { labels::DELEGATED }, rest)
    } else {
        Entry::message(Role::User, rest)
    });
    entries
}

const PEER: &str = "Another agent";

/// Who sent this text, if the record or its first words show that no person did.
fn other_sender(record: &Fields, text: &str) -> Option<&'static str> {
    let is_hook = ["Stop hook feedback:\n", "SubagentStop hook feedback:\n"];
    let is_own = record.is_true("isMeta") || record.is_true("isSidechain");
    match &*record.object("origin").text("kind") {
        _ if is_hook.iter().any(|opening| text.starts_with(opening)) => Some("Hook"),
        "human" | "cli" => None,
        "peer" | "coordinator" => Some(PEER),
        "task-notification" => Some("Background task"),
        "" if is_own || record.text("promptSource") != "system" => None,
        _ => Some("Added by Claude Code"),
    }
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
            return Some((
                Entry::aside(labels::COMMAND, join([name, element(text, "command-args")], " ")),
                "",
            ));
        }
        "bash-input" => Entry::aside("Shell command", fence(&format!("$ {content}"), "")),
        "local-command-stdout" | "bash-stdout" => Entry::aside("Output", fence_output(content)),
        "local-command-stderr" | "bash-stderr" => {
            Entry::aside("Error output", fence_output(content))
        }
        "ide_opened_file" | "ide_selection" | "ide_diagnostics" => Entry::aside("Editor", content),
        "user-memory-input" => Entry::aside("Memory", content),
        "user-prompt-submit-hook" | "session-start-hook" | "post-tool-use-hook" => {
            Entry::aside("Hook", fence_output(content))
        }
        "teammate-message" => Entry::aside("Teammate", content.trim()),
        "agent-message" | "cross-session-message" => Entry::aside(PEER, content.trim()),
        "task-notification" => {
            let told = join([element(content, "summary"), element(content, "result")], "\n\n");
            let told = if told.is_empty() { fence_output(content) } else { told };
            return Some((Entry::aside("Background task", told), ""));
        }
        "local-command-caveat" | "system-reminder" if is_closed() => Entry::aside("", ""),
        _ => return None,
    };
    Some((entry, wrapper.after))
}

fn system(record: &Fields) -> Vec<Entry> {
    let content = record.text("content");
    let content = strip_ansi(&content);
    vec![match &*record.text("subtype") {
        "compact_boundary" => Entry::compaction(),
        "local_command" => return wrapped(&content).map(|(entry, _)| entry).into_iter().collect(),
        "away_summary" => Entry::aside("Recap", content),
        "api_error" | "error" => api_error(&record.object("error")),
        "api_refusal" => {
            let explanation = record.first_text(&["apiRefusalExplanation"]);
            Entry::message(Role::Error, explanation.unwrap_or(content)).labelled("Refusal")
        }
        "model_refusal_fallback" | "informational" => Entry::message(Role::System, content),
        _ => match &*record.text("level") {
            "error" => Entry::message(Role::Error, content),
            "warning" => Entry::aside("Warning", content),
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
            let tells_sender = attachment.has("origin") || attachment.is_true("isMeta");
            queued(if tells_sender { &attachment } else { record }, attachment.get("prompt"))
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
            vec![Entry::aside("Blocked by a hook", fence_output(&reason))]
        }
        _ => Vec::new(),
    }
}
