//! The rows of events, which add only what no item says.
//!
//! In code mode the model makes one call, of a script. What that script did is only in events.

use ringside_model::{
    entry::{Entry, ToolResult},
    json::{Fields, Json, JsonBuf},
    markup::join,
    tools,
};
use ringside_protocol::Role;
use serde_json::json;

use crate::providers::blocks;

/// Starts the id of a call that a script made. Any other has an item of its own.
const IN_SCRIPT: &str = "exec-";

pub fn decode(event: &Fields) -> Vec<Entry> {
    match &*event.text("type") {
        "error" => vec![error(event)],
        "task_complete" | "turn_complete" if event.has("error") => {
            vec![error(&event.object("error"))]
        }
        "turn_aborted" => vec![Entry::interrupted()],
        "thread_rolled_back" => vec![Entry::notice("The last turns were undone.")],
        "item_completed" => work(&event.object("item")),
        "exec_command_end" | "patch_apply_end" => work(event),
        _ => Vec::new(),
    }
}

/// The message may be the service's whole answer.
fn error(error: &Fields) -> Entry {
    let message = error.text("message");
    let inner = Json::parse(&message).and_then(|it| it.get("error").get("message").some_text());
    Entry::message(Role::Error, inner.as_deref().unwrap_or(&message))
}

fn work(item: &Fields) -> Vec<Entry> {
    let id = item.first_text(&["call_id", "id"]).unwrap_or_default();
    match &*item.text("type") {
        "SubAgentActivity" if item.text("kind") == "started" => subagent(&id, item),
        _ if !id.starts_with(IN_SCRIPT) => Vec::new(),
        "CommandExecution" | "exec_command_end" => {
            let input = JsonBuf::of(json!({"command": item.get("command")}));
            let result = ending(&id, item).exited(item.get("exit_code").as_i64());
            let output = Entry::outcome(result, item.text("aggregated_output"));
            vec![tools::call(&id, "shell", input.view()), unless_declined(&id, item, output)]
        }
        "FileChange" | "patch_apply_end" => {
            item.object("changes").iter().flat_map(|(path, it)| edit(&id, item, path, it)).collect()
        }
        "McpToolCall" => {
            let name = join([item.text("server"), item.text("tool")], ".");
            let output = match item.object("error").first(&["message"]) {
                message if message.is_string() => message,
                _ => item.object("result").get("content"),
            };
            let output = unless_declined(&id, item, blocks::result(ending(&id, item), output));
            vec![tools::call(&id, &name, item.get("arguments")), output]
        }
        _ => Vec::new(),
    }
}

fn ending(id: &str, item: &Fields) -> ToolResult {
    let failed = item.text("status") == "failed" || item.get("success").source() == "false";
    ToolResult { failed, ..ToolResult::of(id) }
}

fn unless_declined(id: &str, item: &Fields, output: Entry) -> Entry {
    if item.text("status") == "declined" { Entry::refusal(id, "").remove(0) } else { output }
}

fn edit(id: &str, item: &Fields, path: &str, change: Json) -> [Entry; 2] {
    let change = change.fields();
    let diff = match &*change.text("type") {
        "add" => tools::diff_of("", &change.text("content")),
        "delete" => tools::diff_of(&change.text("content"), ""),
        _ => change.text("unified_diff").into(),
    };
    let path = join([path, &change.text("move_path")], " → ");
    let output =
        Entry::outcome(ending(id, item), join([item.text("stdout"), item.text("stderr")], "\n"));
    [tools::edit(id, "apply_patch", &path, diff), unless_declined(id, item, output)]
}

/// The call that starts a subagent does not name its thread, so this event gets a line of its own.
fn subagent(call_id: &str, item: &Fields) -> Vec<Entry> {
    let id = format!("{call_id}/subagent");
    let subagent = item.owned(&["agent_thread_id"]);
    vec![
        tools::call_with_text(&id, "subagent", &item.text("agent_path")),
        Entry::outcome(ToolResult { subagent, ..ToolResult::of(&id) }, ""),
    ]
}
