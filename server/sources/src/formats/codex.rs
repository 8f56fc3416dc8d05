//! Codex's rollouts.
//!
//! A rollout holds its content twice: as the model's items, and as events for the interface, in one
//! of two dialects. The items are the same in both and include every tool call, so rows come from
//! them. Events add only what no item says.

use ringside_model::{
    entry::{Entry, ToolResult},
    json::{Fields, Json},
    markup::{element, fence_output, join, leading_element},
    tools,
};
use ringside_protocol::Role;

use super::{About, LogFormat, TitleRank, blocks, dated};

pub struct Codex;

impl LogFormat for Codex {
    fn name(&self) -> &'static str {
        "Codex rollouts"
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

    fn describe(&self, record: &Fields, about: &mut About) {
        match &*record.text("type") {
            "session_meta" => {
                let meta = record.object("payload");
                about.offer_folder(&meta.text("cwd"));
                about.parent = about.parent.take().or_else(|| forked_from(&meta));
                // A fork may go on to repeat its parent's record.
                about.native_id = about.native_id.take().or_else(|| rollout_id(&meta));
                about.agent = Some("codex");
            }
            "event_msg" => {
                about.offer_title(TitleRank::Chosen, &record.object("payload").text("thread_name"));
            }
            _ => {}
        }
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
