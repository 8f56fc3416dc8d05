//! Codex's rollouts.
//!
//! A rollout holds its content twice: as the model's items, and as events for the interface, in one
//! of two dialects. The items are the same in both and include every tool call, so rows come from
//! them. Events add only what no item says.

use std::collections::HashMap;

use ringside_model::{
    entry::{Entry, Kind, ToolResult},
    facts::{Fact, FileEdit, TitleRank, Usage},
    json::{Fields, Json},
    markup::{element, fence_output, join, leading_element},
    tools,
};
use ringside_protocol::Role;

use super::blocks::{self, count, dated};
use crate::provider::{ActivityReader, Home, Provider};

const UUID_BYTES: usize = 36;

pub struct Codex;

impl Provider for Codex {
    fn name(&self) -> &'static str {
        "Codex rollouts"
    }

    fn homes(&self) -> &'static [Home] {
        &[Home {
            agent: "Codex",
            folder: ".codex",
            variable: Some("CODEX_HOME"),
            sessions: "sessions",
        }]
    }

    /// A rollout's name ends with the id of its thread.
    fn alias<'a>(&self, stem: &'a str) -> Option<&'a str> {
        let end = stem.get(stem.len().checked_sub(UUID_BYTES)?..)?;
        end.split('-').map(str::len).eq([8, 4, 4, 4, 12]).then_some(end)
    }

    fn recognises(&self, record: &Fields) -> bool {
        let kinds = ["session_meta", "response_item", "event_msg", "turn_context"];
        kinds.contains(&&*record.text("type")) && record.has("payload")
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let payload = || record.object("payload");
        let entries = match &*record.text("type") {
            "response_item" if record.object("metadata").is_true("compaction_output") => {
                let summary = blocks::plain(Role::System, payload().get("content")).into_iter();
                summary.map(|entry| entry.labelled("Compaction summary")).collect()
            }
            "response_item" => item(&payload()),
            "event_msg" => event(&payload()).into_iter().collect(),
            "compacted" => vec![Entry::notice("The conversation was compacted here.")],
            "session_meta" if forked_from(&payload()).is_some() => {
                vec![Entry::notice("This transcript is a fork. Earlier rows are in its parent.")]
            }
            _ => return Vec::new(),
        };
        dated(entries, record.get("timestamp").as_time())
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let mut facts = Vec::new();
        match &*record.text("type") {
            "session_meta" => {
                let meta = record.object("payload");
                facts.push(Fact::Agent("codex"));
                facts.extend(meta.first_text(&["cwd"]).map(|path| Fact::Folder(path.into())));
                facts.extend(forked_from(&meta).map(Fact::Parent));
                facts.extend(rollout_id(&meta).map(Fact::NativeId));
            }
            "event_msg" => {
                let name = record.object("payload").text("thread_name");
                facts.extend(Fact::title(TitleRank::Chosen, &name));
            }
            _ => {}
        }
        facts
    }

    fn activity_reader(&self) -> Option<Box<dyn ActivityReader>> {
        Some(Box::<Activity>::default())
    }
}

/// A thread that is rewound goes on in another rollout, which has the same id and its own rows.
fn rollout_id(meta: &Fields) -> Option<String> {
    let (id, base) = (meta.first_text(&["id"])?, meta.object("history_base"));
    Some(match base.text("thread_id") == id {
        true => format!("{id} from {}", base.get("end_byte_offset").source()),
        false => id.into(),
    })
}

fn forked_from(meta: &Fields) -> Option<String> {
    let base = meta.object("history_base").first_text(&["thread_id"]);
    base.or_else(|| meta.first_text(&["forked_from_id"])).map(Into::into)
}

fn item(item: &Fields) -> Vec<Entry> {
    let id = item.first_text(&["call_id", "id"]).unwrap_or_default();
    let done = |text| Entry::outcome(ToolResult::of(&id), text);
    match &*item.text("type") {
        "message" => match &*item.text("role") {
            "user" => blocks::decode(Role::User, item.get("content"), user_text),
            "assistant" => blocks::plain(Role::Assistant, item.get("content")),
            _ => Vec::new(),
        },
        "agent_message" => {
            let entries = blocks::plain(Role::System, item.get("content")).into_iter();
            entries.map(|entry| entry.labelled(item.text("author"))).collect()
        }
        "reasoning" => {
            let summary = item.objects("summary").map(|part| part.text("text"));
            vec![Entry::message(Role::Thinking, join(summary, "\n\n"))]
        }
        "function_call" => vec![tools::call(&id, &item.text("name"), item.get("arguments"))],
        "custom_tool_call" => vec![tools::call(&id, &item.text("name"), item.get("input"))],
        "local_shell_call" => vec![tools::call(&id, "shell", item.get("action"))],
        "tool_search_call" => vec![tools::call(&id, "tool_search", item.get("arguments"))],
        "web_search_call" => vec![tools::call(&id, "web_search", item.get("action")), done("")],
        "image_generation_call" => {
            let image = item.first_text(&["result"]).map(Into::into).into_iter().collect();
            let call = tools::call(&id, "image_generation", item.get("revised_prompt"));
            vec![call, done("").with_images(image)]
        }
        "function_call_output" | "custom_tool_call_output" => vec![output(&id, item.get("output"))],
        "tool_search_output" => vec![done(&item.get("tools").pretty())],
        _ => Vec::new(),
    }
}

/// Codex sends its own context in the user's name.
fn user_text(text: &str) -> Vec<Entry> {
    if let Some((context, request)) = text.split_once("\n## My request for Codex:\n") {
        let context =
            context.trim_start_matches("# Context from my IDE setup:").replace("\n## ", "\n");
        let context = Entry::message(Role::System, context.trim()).labelled("Editor");
        return vec![context, Entry::message(Role::User, request)];
    }
    vec![match leading_element(text).map(|wrapper| (wrapper.name, wrapper.content)) {
        Some(("skill", skill)) => {
            Entry::message(Role::SkillAttached, skill).labelled(element(skill, "name"))
        }
        Some(("user_shell_command", run)) => {
            Entry::message(Role::System, fence_output(run)).labelled("Shell command")
        }
        Some((
            "environment_context"
            | "user_instructions"
            | "turn_aborted"
            | "user_action"
            | "subagent_notification"
            | "image",
            _,
        )) => return Vec::new(),
        _ if text.starts_with("# AGENTS.md instructions") || text == "</image>" => {
            return Vec::new();
        }
        _ => Entry::message(Role::User, text),
    }]
}

/// A command's output comes with its exit code, as JSON in a string or under a few header lines.
fn output(call_id: &str, output: Json) -> Entry {
    let Some(text) = output.as_str() else {
        return blocks::result(ToolResult::of(call_id), output);
    };
    let finished =
        |failed, text: &str| Entry::outcome(ToolResult { failed, ..ToolResult::of(call_id) }, text);
    let report = Json::parse(&text).map(Json::fields).unwrap_or_default();
    if let Some(printed) = report.get("output").as_str() {
        let code = report.object("metadata").get("exit_code").as_f64();
        return finished(code.is_some_and(|code| code != 0.0), &printed);
    }
    let (header, printed) = text.split_once("\nOutput:\n").unwrap_or_default();
    let code = header.lines().find_map(|line| {
        line.strip_prefix("Process exited with code ").or_else(|| line.strip_prefix("Exit code: "))
    });
    match code {
        Some("0") => finished(false, printed),
        code => finished(code.is_some(), &text),
    }
}

fn event(event: &Fields) -> Option<Entry> {
    Some(match &*event.text("type") {
        "error" => Entry::message(Role::Error, event.text("message")),
        "turn_aborted" => Entry::notice("The turn was interrupted."),
        "thread_rolled_back" => Entry::notice("The last turns were undone."),
        _ => return None,
    })
}

/// What earlier records of an object have said, which its edits and usage depend on.
#[derive(Default)]
struct Activity {
    model: Option<String>,
    running_total: Option<u64>,
    /// By the id of their call, the edits that neither an event nor a result has confirmed yet.
    proposed: HashMap<String, Vec<FileEdit>>,
}

impl ActivityReader for Activity {
    fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact> {
        let payload = record.object("payload");
        let edits = match (&*record.text("type"), &*payload.text("type")) {
            ("turn_context", _) => {
                self.model = payload.first_text(&["model"]).map(Into::into);
                Vec::new()
            }
            ("token_usage_record", _) => {
                return self.usage(&payload, "usage", "thread_token_usage");
            }
            ("event_msg", "token_count") => {
                return self.usage(
                    &payload.object("info"),
                    "last_token_usage",
                    "total_token_usage",
                );
            }
            ("event_msg", "patch_apply_end") => self.reported_edits(&payload),
            ("event_msg", "item_completed") => self.reported_edits(&payload.object("item")),
            _ => rows.iter().flat_map(|row| self.confirmed_edits(row)).collect(),
        };
        edits.into_iter().map(Fact::Edit).collect()
    }
}

impl Activity {
    /// Events repeat a response, and report a compaction as one. Only a total that moves counts.
    fn usage(&mut self, report: &Fields, own: &str, total: &str) -> Vec<Fact> {
        let running_total = report.has(total).then(|| count(&report.object(total), "total_tokens"));
        if !report.has(own) || (running_total.is_some() && running_total == self.running_total) {
            return Vec::new();
        }
        self.running_total = running_total;
        let tokens = report.object(own);
        let cache_read = count(&tokens, "cached_input_tokens");
        let cache_write = count(&tokens, "cache_write_input_tokens");
        vec![Fact::Usage(Usage {
            response_id: report.first_text(&["response_id"]).map(Into::into),
            running_total,
            model: report.first_text(&["model"]).map(Into::into).or_else(|| self.model.clone()),
            input: count(&tokens, "input_tokens")
                .saturating_sub(cache_read)
                .saturating_sub(cache_write),
            output: count(&tokens, "output_tokens"),
            cache_read,
            cache_write,
        })]
    }

    /// The edits that an event reports, which take the place of those that its call proposed.
    fn reported_edits(&mut self, event: &Fields) -> Vec<FileEdit> {
        let call_id = event.first_text(&["call_id", "id"]).unwrap_or_default();
        if event.has("changes") {
            self.proposed.remove(&*call_id);
        }
        if !event.is_true("success") && event.text("status") != "completed" {
            return Vec::new();
        }
        let edit = |(path, change): (&str, Json)| {
            let (edit, change) = (FileEdit::new(&call_id, path), change.fields());
            let lines = change.text("content").lines().count() as u64;
            match &*change.text("type") {
                "add" => FileEdit { added: lines, ..edit },
                "delete" => FileEdit { removed: lines, ..edit },
                _ => edit.with_diff(&change.text("unified_diff")),
            }
        };
        event.object("changes").iter().map(edit).collect()
    }

    /// Older rollouts have no such events, so there a patch counts once its call has succeeded.
    fn confirmed_edits(&mut self, row: &Entry) -> Vec<FileEdit> {
        match &row.kind {
            Kind::Call(call)
                if call.name == "apply_patch" || row.text.starts_with("apply_patch") =>
            {
                self.proposed.insert(call.id.clone(), patch_edits(&call.id, &row.text));
                Vec::new()
            }
            Kind::Outcome(result) => {
                let has_applied = !result.failed && row.text.contains("Success.");
                self.proposed.remove(&result.call_id).filter(|_| has_applied).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }
}

fn patch_edits(call_id: &str, patch: &str) -> Vec<FileEdit> {
    let mut edits = Vec::new();
    for line in patch.lines() {
        if let Some((_, path)) = line.strip_prefix("*** ").and_then(|it| it.split_once(" File: ")) {
            edits.push(FileEdit::new(call_id, path));
        } else if let Some(edit) = edits.last_mut() {
            edit.count(line);
        }
    }
    edits
}
