//! What `codex exec --json` prints. It has no prompt, time, folder or model.

use std::collections::HashMap;

use ringside_model::{
    entry::{Entry, ToolResult},
    facts::{Fact, Usage, UsageKind},
    json::Fields,
    markup::join,
    tools,
};
use ringside_protocol::Role;

use crate::{
    containers::log::EarlierLines,
    provider::{ActivityReader, Decoder, Provider},
    providers::{
        blocks,
        common::{activity, unless_known, usage_with_cache},
    },
    side_files::SideFiles,
};

const THREAD: &str = "\"thread.started\"";
const EVENTS: &[&str] = &[
    "thread.started",
    "turn.started",
    "turn.completed",
    "turn.failed",
    "item.started",
    "item.updated",
    "item.completed",
];
const ITEMS: &[&str] = &[
    "",
    "agent_message",
    "reasoning",
    "command_execution",
    "file_change",
    "mcp_tool_call",
    "collab_tool_call",
    "web_search",
    "todo_list",
    "error",
];

pub struct CodexExec;

impl Provider for CodexExec {
    fn name(&self) -> &'static str {
        "the output of `codex exec --json`"
    }

    fn recognises(&self, record: &Fields) -> bool {
        EVENTS.contains(&&*record.text("type")) && !record.has("data")
    }

    fn is_excerpt(&self) -> bool {
        true
    }

    fn decode(&self, event: &Fields) -> Vec<Entry> {
        let item = event.object("item");
        match &*event.text("type") {
            "item.started" if runs(&item) => completed(&item).into_iter().take(1).collect(),
            "item.completed" => completed(&item),
            "turn.failed" => {
                vec![Entry::message(Role::Error, event.object("error").text("message"))]
            }
            "error" => vec![Entry::message(Role::Error, event.text("message"))],
            _ => Vec::new(),
        }
    }

    fn decoder(&self, _: &SideFiles, earlier: EarlierLines) -> Option<Box<dyn Decoder>> {
        Some(Box::new(ExecDecoder { earlier, is_running: HashMap::new() }))
    }

    fn unknown_type(&self, event: &Fields) -> Option<String> {
        let unknown = unless_known(&event.text("type"), EVENTS).filter(|kind| kind != "error");
        unknown.or_else(|| unless_known(&event.object("item").text("type"), ITEMS))
    }

    fn describe(&self, event: &Fields) -> Vec<Fact> {
        [Fact::Agent("codex")]
            .into_iter()
            .chain(event.owned(&["thread_id"]).map(Fact::NativeId))
            .collect()
    }

    fn activity_reader(&self, earlier: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        let keys =
            ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];
        let mut thread = None;
        // Each count covers all of the thread so far, with its earlier runs.
        Some(activity(&["\"usage\"", THREAD], move |event| {
            thread = event.owned(&["thread_id"]).or(thread.take());
            let earlier = || earlier.last_containing(THREAD)?.view().fields().owned(&["thread_id"]);
            event.has("usage").then(|| Usage {
                kind: UsageKind::Sum,
                response_id: thread.clone().or_else(earlier),
                ..usage_with_cache(&event.object("usage"), keys, None)
            })
        }))
    }
}

/// Whether an item takes long enough that its call is shown as soon as it starts.
fn runs(item: &Fields) -> bool {
    matches!(&*item.text("type"), "command_execution" | "mcp_tool_call")
}

/// Leaves out the call of a completed item, if its start has shown it.
struct ExecDecoder {
    earlier: EarlierLines,
    is_running: HashMap<String, bool>,
}

impl Decoder for ExecDecoder {
    fn decode(&mut self, event: &Fields) -> Vec<Entry> {
        let (item, mut entries) = (event.object("item"), CodexExec.decode(event));
        if runs(&item) && !entries.is_empty() {
            let (id, is_end) = (item.get("id"), event.text("type") == "item.completed");
            let started_earlier = || {
                self.earlier
                    .last_containing(id.source())
                    .is_some_and(|it| it.get("type") != "item.completed")
            };
            let was_running = self.is_running.insert(id.to_text(), !is_end);
            if is_end && was_running.unwrap_or_else(started_earlier) {
                entries.remove(0);
            }
        }
        entries
    }

    fn needs_context(&self, _: &[u8]) -> bool {
        false
    }
}

fn completed(item: &Fields) -> Vec<Entry> {
    let (id, kind, status) = (item.text("id"), item.text("type"), item.text("status"));
    let result = ToolResult {
        failed: status == "failed",
        refused: status == "declined",
        ..ToolResult::of(&id)
    };
    let done = |call: Entry| vec![call, Entry::outcome(result.clone(), "")];
    match &*kind {
        "agent_message" => vec![Entry::message(Role::Assistant, item.text("text"))],
        "reasoning" => vec![Entry::message(Role::Thinking, item.text("text"))],
        "error" => vec![Entry::aside("Warning", item.text("message"))],
        "command_execution" => vec![
            tools::shell(&id, "shell", &item.text("command")),
            Entry::outcome(
                result.clone().exited(item.get("exit_code").as_i64()),
                item.text("aggregated_output"),
            ),
        ],
        "mcp_tool_call" => {
            let (name, error) = (
                join([item.text("server"), item.text("tool")], "."),
                item.object("error").get("message"),
            );
            let output = if error.is_null() { item.object("result").get("content") } else { error };
            vec![
                tools::call(&id, &name, item.get("arguments")),
                blocks::result(result.clone(), output),
            ]
        }
        // It names the files, and none of their lines.
        "file_change" => item
            .objects("changes")
            .flat_map(|it| done(tools::edit(&id, "apply_patch", &it.text("path"), String::new())))
            .collect(),
        "todo_list" => {
            let line = |task: Fields| {
                format!(
                    "- [{}] {}",
                    if task.is_true("completed") { 'x' } else { ' ' },
                    task.text("text")
                )
            };
            vec![Entry::aside("Tasks", join(item.objects("items").map(line), "\n"))]
        }
        "web_search" | "collab_tool_call" => done(tools::call_with_text(
            &id,
            &item.first_text(&["tool", "type"]).unwrap_or_default(),
            &item.first(&["query", "prompt"]).text(),
        )),
        _ => Vec::new(),
    }
}
