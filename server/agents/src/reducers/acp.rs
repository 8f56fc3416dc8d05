//! The JSON-RPC messages of the Agent Client Protocol, in both directions.

use ringside_protocol::{BodyKind, Role};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Dialect;
use crate::{
    Item,
    change::{Changes, Output},
    json::{Lenient, clip},
    recent::Recent,
};

/// Output kept for a call that is still running, in case its last update does not repeat it.
const HELD_OUTPUT_BYTES: usize = 32 * 1024;
const NAME_BYTES: usize = 80;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Acp {
    /// The id of the prompt whose answer will end the turn.
    turn: Option<String>,
    /// The id of a `session/load` that is repeating rows which are there already.
    reloading: Option<String>,
    has_prompted: bool,
    streaming: Option<Run>,
    calls: Recent<Call, 64>,
    /// The row of this turn's plan.
    plan: Option<String>,
}

/// Chunks that follow one another in one row.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Run {
    row: String,
    role: Role,
    message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Call {
    row: String,
    name: String,
    held: Output,
    /// Whether it failed, once it has ended.
    failed: Option<bool>,
}

impl Dialect for Acp {
    const KIND: &str = "acp";

    fn reduce(&mut self, message: &Value, changes: &mut Changes) {
        let (id, params) = (|| message["id"].to_text(), &message["params"]);
        match message["method"].text() {
            "session/update" if self.reloading.is_none() => self.update(&params["update"], changes),
            "session/prompt" => {
                *self = Self { turn: Some(id()), has_prompted: true, ..Self::default() };
                for block in params["prompt"].items() {
                    self.chunk(Role::User, "", block, changes);
                    self.streaming = None;
                }
            }
            "session/load" if self.has_prompted => self.reloading = Some(id()),
            "" if self.reloading == Some(id()) => self.reloading = None,
            // Each side numbers its own requests, so an id alone does not tell whose answer it is.
            "" if self.turn == Some(id()) && message["result"]["outcome"].is_null() => {
                self.turn = None;
                closing_row(message).into_iter().for_each(|item| changes.push(item));
            }
            _ => {}
        }
    }

    fn compact(message: &mut Value) {
        message.strip("/params/update", &["availableCommands"]);
        if message["params"]["update"]["content"]["type"] == "audio" {
            message.strip("/params/update/content", &["data"]);
        }
    }

    fn event_name(message: &Value) -> Option<&str> {
        let name = message["params"]["update"]["sessionUpdate"].some_text();
        let answer = if message["error"].is_object() { "error" } else { "result" };
        name.or(message["method"].some_text()).or(Some(answer))
    }
}

impl Acp {
    fn update(&mut self, update: &Value, changes: &mut Changes) {
        let role = match update["sessionUpdate"].text() {
            "agent_message_chunk" => Role::Assistant,
            "agent_thought_chunk" => Role::Thinking,
            // In a turn it could only be an echo of the prompt.
            "user_message_chunk" if self.turn.is_none() => Role::User,
            "tool_call" | "tool_call_update" => return self.call(update, changes),
            "plan" => return self.plan(&update["entries"], changes),
            _ => return,
        };
        self.chunk(role, update["messageId"].text(), &update["content"], changes);
    }

    fn chunk(&mut self, role: Role, message: &str, block: &Value, changes: &mut Changes) {
        let run = self.streaming.take().filter(|run| run.role == role && run.message == message);
        if let Some(image) = image(block) {
            return changes.push(Item::image(role, image));
        }
        let run =
            run.unwrap_or_else(|| Run { row: changes.fresh_id(), role, message: message.into() });
        changes.append(&run.row, role, text(block));
        self.streaming = Some(run);
    }

    fn call(&mut self, update: &Value, changes: &mut Changes) {
        let id = update["toolCallId"].text();
        // Some agents use an id again once its call has ended.
        let is_new = self
            .calls
            .get(id)
            .is_none_or(|call| call.failed.is_some() && update["sessionUpdate"] == "tool_call");
        if is_new {
            let (row, name) = (changes.fresh_id(), clip(tool_name(update), NAME_BYTES));
            self.calls.insert(id, Call { row, name, held: Output::default(), failed: None });
            self.streaming = None;
        }
        let Some(call) = self.calls.get_mut(id) else { return };
        let (input, title) = (&update["rawInput"], update["title"].text());
        if !input.is_null() && *input != json!({}) {
            changes.call(&call.row, &call.name, input.to_text());
        } else if is_new {
            changes.call(&call.row, &call.name, if title == call.name { "" } else { title }.into());
        }

        let was_running = call.failed.is_none();
        if let status @ ("completed" | "failed") = update["status"].text() {
            call.failed = Some(status == "failed");
        }
        match (call.failed, output(update)) {
            (None, Some(Output { text, body, .. })) => {
                call.held = Output { text: clip(&text, HELD_OUTPUT_BYTES), body, images: vec![] };
            }
            (Some(failed), output) if was_running || output.is_some() => {
                let held = std::mem::take(&mut call.held);
                changes.outcome(&call.row, output.unwrap_or(held), failed);
            }
            _ => {}
        }
    }

    /// A plan reads as a call to the to-do tool that other agents have, and is updated in place.
    fn plan(&mut self, entries: &Value, changes: &mut Changes) {
        let row = self.plan.get_or_insert_with(|| {
            self.streaming = None;
            changes.fresh_id()
        });
        changes.call(row, "update_plan", json!({"plan": entries}).to_string());
        changes.outcome(row, String::new(), false);
    }
}

/// The protocol has a title for a call, which may be the tool's name or a whole sentence.
fn tool_name(call: &Value) -> &str {
    let title = call["title"].some_text();
    let word = title.filter(|title| title.chars().all(|it| it.is_alphanumeric() || it == '_'));
    let kind = match call["kind"].text() {
        "" | "other" => None,
        "execute" => Some("shell"),
        kind => Some(kind),
    };
    call["name"].some_text().or(word).or(kind).unwrap_or("tool")
}

fn output(update: &Value) -> Option<Output> {
    let mut output = Output::default();
    let mut pieces = Vec::new();
    for content in update["content"].items() {
        if content["type"] == "diff" {
            output.body = BodyKind::Diff;
            for (sign, side) in [('-', "oldText"), ('+', "newText")] {
                pieces.extend(content[side].text().lines().map(|line| format!("{sign}{line}")));
            }
        } else if let Some(image) = image(&content["content"]) {
            output.images.push(image.into());
        } else if content["content"].is_object() {
            pieces.push(text(&content["content"]).into());
        }
    }
    output.text = if pieces.is_empty() { update["rawOutput"].to_text() } else { pieces.join("\n") };
    (!output.text.is_empty() || !output.images.is_empty()).then_some(output)
}

fn text(block: &Value) -> &str {
    let resource = &block["resource"];
    let places = [&block["text"], &resource["text"], &block["uri"], &resource["uri"]];
    places.into_iter().find_map(Lenient::some_text).unwrap_or_default()
}

fn image(block: &Value) -> Option<&str> {
    block["data"].some_text().filter(|_| block["type"] == "image")
}

/// What to say about the answer to a prompt, unless the turn simply ended.
fn closing_row(answer: &Value) -> Option<Item> {
    if answer["error"].is_object() {
        return Some(Item::message(Role::Error, &complaint(&answer["error"])));
    }
    match answer["result"]["stopReason"].text() {
        "cancelled" => Some(Item::interrupted()),
        "refusal" => Some(Item::notice("The agent declined to go on.")),
        "max_tokens" | "max_turn_requests" => Some(Item::notice("The turn reached its limit.")),
        _ => None,
    }
}

/// A JSON-RPC error in words. Its message is often just "Internal error".
pub fn complaint(error: &Value) -> String {
    let message = error["message"].some_text().unwrap_or("The agent reported an error");
    let data = &error["data"];
    match [data, &data["details"], &data["message"]].into_iter().find_map(Lenient::some_text) {
        Some(details) if !message.contains(details) => format!("{message}: {details}"),
        _ => message.into(),
    }
}
