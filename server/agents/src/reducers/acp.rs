//! The JSON-RPC messages of the Agent Client Protocol, in both directions.

use std::borrow::Cow;

use ringside_model::{
    entry::{Entry, ToolResult},
    json::{Fields, Json},
    markup::join,
    tools::diff_of,
};
use ringside_protocol::{BodyKind, Role};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Dialect;
use crate::{
    change::{Changes, ToolOutput},
    recent::Recent,
    trim::{clip, strip},
};

/// Output kept for a call that is still running, in case its last update does not repeat it.
const HELD_OUTPUT_BYTES: usize = 32 * 1024;
/// The end of what a running command has printed, where that comes only in pieces.
const PRINTED_BYTES: usize = 1 << 20;
const NAME_BYTES: usize = 80;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Acp {
    /// The id of the prompt whose answer will end the turn.
    turn: Option<String>,
    /// The id of a `session/load` that is repeating rows which are there already.
    reloading: Option<String>,
    has_prompted: bool,
    streaming: Option<ChunkRun>,
    calls: Recent<OpenCall, 64>,
    /// The row of this turn's plan.
    plan: Option<String>,
}

/// Chunks that follow one another in one row.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct ChunkRun {
    row: String,
    role: Role,
    message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OpenCall {
    row: String,
    name: String,
    held: ToolOutput,
    /// Whether it failed, once it has ended.
    failed: Option<bool>,
}

impl Dialect for Acp {
    const KIND: &str = "acp";

    fn reduce(&mut self, message: Json, changes: &mut Changes) {
        let message = message.fields();
        let (id, params) = (|| message.get("id").to_text(), message.get("params"));
        match &*message.get("method").text() {
            "session/update" if self.reloading.is_none() => {
                self.update(&params.get("update").fields(), changes);
            }
            "session/prompt" => {
                *self = Self { turn: Some(id()), has_prompted: true, ..Self::default() };
                prompt_rows(params.get("prompt")).into_iter().for_each(|row| changes.push(row));
            }
            "session/load" if self.has_prompted => self.reloading = Some(id()),
            "" if self.reloading == Some(id()) => self.reloading = None,
            // Each side numbers its own requests, so an id alone does not tell whose answer it is.
            "" if self.turn == Some(id()) && !is_users_answer(message.get("result")) => {
                self.turn = None;
                closing_row(&message).into_iter().for_each(|item| changes.push(item));
            }
            _ => {}
        }
    }

    fn compact(message: &mut Value) {
        strip(message, "/params/update", &["availableCommands"]);
        if message["params"]["update"]["content"]["type"] == "audio" {
            strip(message, "/params/update/content", &["data"]);
        }
    }

    fn event_name(message: Json<'_>) -> Option<Cow<'_, str>> {
        let name = message.get("params").get("update").get("sessionUpdate").some_text();
        let answer = if message.get("error").is_object() { "error" } else { "result" };
        name.or(message.get("method").some_text()).or(Some(answer.into()))
    }
}

impl Acp {
    fn update(&mut self, update: &Fields, changes: &mut Changes) {
        let role = match &*update.get("sessionUpdate").text() {
            "agent_message_chunk" => Role::Assistant,
            "agent_thought_chunk" => Role::Thinking,
            // In a turn it could only be an echo of the prompt.
            "user_message_chunk" if self.turn.is_none() => Role::User,
            "tool_call" | "tool_call_update" => return self.call(update, changes),
            "plan" => return self.plan(update.get("entries"), changes),
            _ => return,
        };
        self.chunk(role, &update.text("messageId"), update.get("content"), changes);
    }

    fn chunk(&mut self, role: Role, message: &str, block: Json, changes: &mut Changes) {
        let run = self.streaming.take().filter(|run| run.role == role && run.message == message);
        if let Some(image) = image(block) {
            return changes.push(Entry::message(role, "").with_images(vec![image.into()]));
        }
        let run = run.unwrap_or_else(|| ChunkRun {
            row: changes.fresh_id(),
            role,
            message: message.into(),
        });
        changes.append(&run.row, role, &text(block));
        self.streaming = Some(run);
    }

    fn call(&mut self, update: &Fields, changes: &mut Changes) {
        let id = &*update.text("toolCallId");
        // Some agents use an id again once its call has ended.
        let is_new = self
            .calls
            .get(id)
            .is_none_or(|call| call.failed.is_some() && update.get("sessionUpdate") == "tool_call");
        if is_new {
            let (row, name) = (changes.fresh_id(), clip(&tool_name(update), NAME_BYTES));
            self.calls
                .insert(id, OpenCall { row, name, held: ToolOutput::default(), failed: None });
            self.streaming = None;
        }
        let Some(call) = self.calls.get_mut(id) else { return };
        let (input, title) = (update.get("rawInput"), update.get("title").text());
        if !input.is_null() && input.source() != "{}" {
            changes.call(&call.row, &call.name, &input.to_text());
        } else if is_new {
            let title = Some(title).filter(|title| *title != call.name).unwrap_or_default();
            let paths = update.objects("content").map(|content| content.text("path"));
            let paths: Vec<_> = paths.filter(|path| !title.contains(&**path)).collect();
            let subject = join([title].into_iter().chain(paths), " ");
            changes.call(&call.row, &call.name, &subject);
        }
        let meta = update.object("_meta");
        if let Some(printed) =
            meta.first(&["terminal_output_delta", "terminal_output"]).get("data").as_str()
        {
            let text = &mut call.held.text;
            text.push_str(&printed);
            text.drain(..text.ceil_char_boundary(text.len().saturating_sub(PRINTED_BYTES)));
        }

        let was_running = call.failed.is_none();
        if let status @ ("completed" | "failed") = &*update.text("status") {
            call.failed = Some(status == "failed");
        }
        match (call.failed, output(update)) {
            (None, Some(ToolOutput { text, body, .. })) => {
                call.held =
                    ToolOutput { text: clip(&text, HELD_OUTPUT_BYTES), body, images: vec![] };
            }
            (Some(failed), output) if was_running || output.is_some() => {
                let held = std::mem::take(&mut call.held);
                let exit_code = meta.object("terminal_exit").get("exit_code").as_i64();
                let result = ToolResult { failed, ..ToolResult::default() }.exited(exit_code);
                let is_printed = meta.has("terminal_exit") && !held.text.is_empty();
                changes.result(&call.row, output.filter(|_| !is_printed).unwrap_or(held), result);
            }
            _ => {}
        }
    }

    /// A plan reads as a call to the to-do tool that other agents have, and is updated in place.
    fn plan(&mut self, entries: Json, changes: &mut Changes) {
        let row = self.plan.get_or_insert_with(|| {
            self.streaming = None;
            changes.fresh_id()
        });
        changes.call(row, "update_plan", &json!({"plan": entries}).to_string());
        changes.outcome(row, String::new(), false);
    }
}

/// Whether a result answers a request for permission, or a form.
pub fn is_users_answer(result: Json) -> bool {
    !result.fields().first(&["outcome", "action"]).is_null()
}

/// The protocol has a title for a call, which may be the tool's name or a whole sentence.
fn tool_name<'a>(call: &Fields<'a>) -> Cow<'a, str> {
    let title = call.get("title").some_text();
    let word = title.filter(|title| title.chars().all(|it| it.is_alphanumeric() || it == '_'));
    let kind = match call.text("kind") {
        kind if kind.is_empty() || kind == "other" => None,
        kind if kind == "execute" => Some("shell".into()),
        kind => Some(kind),
    };
    call.get("name").some_text().or(word).or(kind).unwrap_or("tool".into())
}

fn output(update: &Fields) -> Option<ToolOutput> {
    let mut output = ToolOutput::default();
    let mut pieces = Vec::new();
    for content in update.get("content").items() {
        if content.get("type") == "diff" {
            output.body = BodyKind::Diff;
            let diff = diff_of(&content.get("oldText").text(), &content.get("newText").text());
            pieces.push(format!(
                "@@ {}\n{}",
                content.get("path").text(),
                diff.trim_end_matches('\n')
            ));
        } else if let Some(image) = image(content.get("content")) {
            output.images.push(image.into());
        } else if content.get("content").is_object() {
            pieces.push(text(content.get("content")).into());
        }
    }
    output.text =
        if pieces.is_empty() { update.get("rawOutput").to_text() } else { pieces.join("\n") };
    (!output.text.is_empty() || !output.images.is_empty()).then_some(output)
}

fn text(block: Json<'_>) -> Cow<'_, str> {
    let resource = block.get("resource");
    let places = [block.get("text"), resource.get("text"), block.get("uri"), resource.get("uri")];
    places.into_iter().find_map(Json::some_text).unwrap_or_default()
}

/// An image joins the text before it, which is what talks about it.
fn prompt_rows(blocks: Json) -> Vec<Entry> {
    let mut rows: Vec<(String, Vec<String>)> = Vec::new();
    for block in blocks.items() {
        match (image(block), rows.last_mut()) {
            (Some(image), Some((_, images))) => images.push(image.into()),
            (Some(image), None) => rows.push((String::new(), vec![image.into()])),
            (None, _) => rows.push((text(block).into(), Vec::new())),
        }
    }
    let rows = rows.into_iter().filter(|(text, images)| !text.is_empty() || !images.is_empty());
    rows.map(|(text, images)| Entry::message(Role::User, &text).with_images(images)).collect()
}

fn image(block: Json<'_>) -> Option<Cow<'_, str>> {
    block.get("data").some_text().filter(|_| block.get("type") == "image")
}

/// What to say about the answer to a prompt, unless the turn simply ended.
fn closing_row(answer: &Fields) -> Option<Entry> {
    if answer.get("error").is_object() {
        return Some(Entry::message(Role::Error, complaint(answer.get("error"))));
    }
    match &*answer.get("result").get("stopReason").text() {
        "cancelled" => Some(Entry::interrupted()),
        "refusal" => Some(Entry::notice("The agent declined to go on.")),
        "max_tokens" | "max_turn_requests" => Some(Entry::notice("The turn reached its limit.")),
        _ => None,
    }
}

/// A JSON-RPC error in words. Its message is often just "Internal error".
pub fn complaint(error: Json) -> String {
    let message = error.get("message").some_text().unwrap_or("The agent reported an error".into());
    let data = error.get("data");
    match [data, data.get("details"), data.get("message")].into_iter().find_map(Json::some_text) {
        Some(details) if !message.contains(&*details) => format!("{message}: {details}"),
        _ => message.into(),
    }
}
