//! OpenAI Realtime's server events, under their current names and those of the beta.

use ringside_protocol::Role;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Dialect, embedded_image};
use crate::{Item, TurnEnd, change::Changes, json::Lenient, recent::Recent};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Realtime {
    /// The rows that text without an `item_id` goes to.
    user: Option<OpenRow>,
    assistant: Option<OpenRow>,
    /// The rows of items whose text came before their id did.
    adopted: Recent<String, 16>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum OpenRow {
    Named(String),
    Unnamed(String),
}

impl Dialect for Realtime {
    const KIND: &str = "realtime";

    fn reduce(&mut self, event: &Value, changes: &mut Changes) {
        if let Some(message) = complaint(event) {
            return changes.push(Item::message(Role::Error, message));
        }
        let (subject, step) = event["type"].text().rsplit_once('.').unwrap_or_default();
        let speaker = match subject {
            "conversation.item.input_audio_transcription" | "input_audio_buffer" => Role::User,
            "response.output_audio_transcript"
            | "response.audio_transcript"
            | "response.output_text"
            | "response.text" => Role::Assistant,
            "conversation.item" | "response.output_item" => {
                if matches!(step, "added" | "created" | "done") {
                    self.item(&event["item"], changes);
                }
                return;
            }
            "response.function_call_arguments" if step == "done" => return call(event, changes),
            "response" if step == "done" => return self.finish(&event["response"], changes),
            _ => return,
        };
        let index = event["content_index"].as_u64().unwrap_or_default();
        let mut row = || self.row(speaker, &event["item_id"], index, changes);
        let (id, item) = match step {
            "delta" => {
                let id = row();
                return changes.append(&id, speaker, event["delta"].text());
            }
            // The user's words may be transcribed only after the answer has begun.
            "speech_started" | "committed" if event["item_id"].is_string() => {
                let id = row();
                return changes.reserve(&id);
            }
            "done" | "completed" => (row(), words(event).map(|text| Item::message(speaker, text))),
            "failed" => (row(), Some(Item::notice("What was said could not be transcribed."))),
            _ => return,
        };
        *self.open_row(speaker) = None;
        put_or_reserve(&id, item, changes);
    }

    fn compact(event: &mut Value) {
        match event["type"].text() {
            "response.output_audio.delta" | "response.audio.delta" => event.strip("", &["delta"]),
            _ => event.strip("", &["audio"]),
        }
        event.strip("", &["obfuscation"]);
        event.strip("/part", &["audio"]);
        event.strip("/session", &["instructions", "tools"]);
        event.strip("/response", &["instructions", "tools"]);
        for index in 0..event["item"]["content"].items().len() {
            event.strip(&format!("/item/content/{index}"), &["audio"]);
        }
    }
}

impl Realtime {
    fn item(&mut self, item: &Value, changes: &mut Changes) {
        let role = match (item["type"].text(), item["role"].text()) {
            ("function_call", _) => return call(item, changes),
            ("function_call_output", _) => {
                return changes.outcome(item["call_id"].text(), item["output"].to_text(), false);
            }
            (_, "user") => Role::User,
            (_, "assistant") => Role::Assistant,
            (_, "system") => {
                let text: String = item["content"].items().iter().filter_map(words).collect();
                return changes.put(item["id"].text(), Item::message(Role::System, &text));
            }
            _ => return,
        };
        // An item with no content yet still takes its place.
        for index in 0..item["content"].items().len().max(1) {
            let content = &item["content"][index];
            let image = embedded_image(&content["image_url"]).map(|it| Item::image(role, it));
            let said = words(content).map(|text| Item::message(role, text)).or(image);
            let id = self.row(role, &item["id"], index as u64, changes);
            if said.is_some() {
                *self.open_row(role) = None;
            }
            put_or_reserve(&id, said, changes);
        }
    }

    fn finish(&mut self, response: &Value, changes: &mut Changes) {
        response["output"].items().iter().for_each(|item| self.item(item, changes));
        self.assistant = None;
        let item = match ending(response) {
            TurnEnd::Failed(message) => Item::message(Role::Error, &message),
            TurnEnd::Cancelled => Item::interrupted(),
            TurnEnd::Done if response["status"] == "incomplete" => {
                Item::notice("The reply was cut short.")
            }
            TurnEnd::Done => return,
        };
        match response["id"].some_text() {
            Some(id) => changes.put(id, item),
            None => changes.push(item),
        }
    }

    /// The id of the row for one piece of an item's content.
    fn row(&mut self, role: Role, item: &Value, index: u64, changes: &mut Changes) -> String {
        let named = item.some_text().map(|item| format!("{item}/{index}"));
        let open = match (named, self.open_row(role).take()) {
            (Some(name), Some(OpenRow::Unnamed(row))) => {
                self.adopted.insert(&name, row.clone());
                OpenRow::Named(row)
            }
            (Some(name), _) => OpenRow::Named(self.adopted.get(&name).cloned().unwrap_or(name)),
            (None, open) => open.unwrap_or_else(|| OpenRow::Unnamed(changes.fresh_id())),
        };
        let (OpenRow::Named(id) | OpenRow::Unnamed(id)) = self.open_row(role).insert(open);
        id.clone()
    }

    fn open_row(&mut self, role: Role) -> &mut Option<OpenRow> {
        if role == Role::User { &mut self.user } else { &mut self.assistant }
    }
}

fn words(content: &Value) -> Option<&str> {
    content["text"].some_text().or(content["transcript"].some_text())
}

fn put_or_reserve(id: &str, item: Option<Item>, changes: &mut Changes) {
    match item {
        Some(item) => changes.put(id, item),
        None => changes.reserve(id),
    }
}

fn call(call: &Value, changes: &mut Changes) {
    if let (Some(id), Some(name)) = (call["call_id"].some_text(), call["name"].some_text()) {
        changes.call(id, name, call["arguments"].to_text());
    }
}

/// The message of an `error` event. A cancel that came too late is no error.
pub fn complaint(event: &Value) -> Option<&str> {
    let error = &event["error"];
    (event["type"] == "error" && error["code"] != "response_cancel_not_active")
        .then(|| error["message"].some_text().unwrap_or("The service reported an error."))
}

/// What a finished response means for its turn.
pub fn ending(response: &Value) -> TurnEnd {
    let message = response["status_details"]["error"]["message"].some_text();
    match response["status"].text() {
        "cancelled" => TurnEnd::Cancelled,
        "failed" => TurnEnd::Failed(message.unwrap_or("The response failed.").into()),
        _ => TurnEnd::Done,
    }
}
