//! OpenAI Realtime's server events, under their current names and those of the beta.

use std::borrow::Cow;

use ringside_model::{entry::Entry, json::Json, markup::data_url};
use ringside_protocol::Role;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Dialect;
use crate::{TurnEnd, change::Changes, recent::Recent, trim::strip};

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

    fn reduce(&mut self, event: Json, changes: &mut Changes) {
        if let Some(message) = complaint(event) {
            return changes.push(Entry::message(Role::Error, message));
        } else if is_expiry(event) {
            return changes.push(Entry::notice("The session reached its time limit."));
        }
        let name = event.get("type").text();
        let (subject, step) = name.rsplit_once('.').unwrap_or_default();
        let speaker = match subject {
            "conversation.item.input_audio_transcription" | "input_audio_buffer" => Role::User,
            "response.output_audio_transcript"
            | "response.audio_transcript"
            | "response.output_text"
            | "response.text" => Role::Assistant,
            "conversation.item" | "response.output_item" => {
                if matches!(step, "added" | "created" | "done") {
                    self.item(event.get("item"), changes);
                }
                return;
            }
            "response.function_call_arguments" if step == "done" => return call(event, changes),
            "response" if step == "done" => return self.finish(event.get("response"), changes),
            _ => return,
        };
        let index = event.get("content_index").as_i64().unwrap_or_default().max(0) as u64;
        let mut row = || self.row(speaker, event.get("item_id"), index, changes);
        let (id, item) = match step {
            "delta" => {
                let id = row();
                return changes.append(&id, speaker, &event.get("delta").text());
            }
            // The user's words may be transcribed only after the answer has begun.
            "speech_started" | "committed" if event.get("item_id").is_string() => {
                let id = row();
                return changes.reserve(&id);
            }
            "done" | "completed" => (row(), words(event).map(|text| Entry::message(speaker, text))),
            "failed" => (row(), Some(Entry::notice("What was said could not be transcribed."))),
            _ => return,
        };
        *self.open_row(speaker) = None;
        put_or_reserve(&id, item, changes);
    }

    fn compact(event: &mut Value) {
        match event["type"].as_str().unwrap_or_default() {
            "response.output_audio.delta" | "response.audio.delta" => strip(event, "", &["delta"]),
            _ => strip(event, "", &["audio"]),
        }
        strip(event, "", &["obfuscation"]);
        strip(event, "/part", &["audio"]);
        strip(event, "/session", &["instructions", "tools"]);
        strip(event, "/response", &["instructions", "tools"]);
        let count = |event: &Value, list: &str| {
            event.pointer(list).and_then(Value::as_array).map_or(0, Vec::len)
        };
        let outputs =
            (0..count(event, "/response/output")).map(|it| format!("/response/output/{it}"));
        for item in outputs.chain(["/item".into()]) {
            for index in 0..count(event, &format!("{item}/content")) {
                strip(event, &format!("{item}/content/{index}"), &["audio"]);
            }
        }
    }
}

impl Realtime {
    fn item(&mut self, item: Json, changes: &mut Changes) {
        let role = match (&*item.get("type").text(), &*item.get("role").text()) {
            ("function_call", _) => return call(item, changes),
            ("function_call_output", _) => {
                return changes.outcome(
                    &item.get("call_id").text(),
                    item.get("output").to_text(),
                    false,
                );
            }
            (_, "user") => Role::User,
            (_, "assistant") => Role::Assistant,
            (_, "system") => {
                let text: String =
                    item.get("content").items().into_iter().filter_map(words).collect();
                return changes.put(&item.get("id").text(), Entry::message(Role::System, &text));
            }
            _ => return,
        };
        // An item with no content yet still takes its place.
        let contents = item.get("content").items();
        for index in 0..contents.len().max(1) {
            let content = contents.get(index).copied().unwrap_or(Json::NULL);
            let image = data_url(&content.get("image_url").text());
            let image = image.map(|image| Entry::message(role, "").with_images(vec![image]));
            let said = words(content).map(|text| Entry::message(role, text)).or(image);
            let id = self.row(role, item.get("id"), index as u64, changes);
            if said.is_some() {
                *self.open_row(role) = None;
            }
            put_or_reserve(&id, said, changes);
        }
    }

    fn finish(&mut self, response: Json, changes: &mut Changes) {
        response.get("output").items().into_iter().for_each(|item| self.item(item, changes));
        self.assistant = None;
        let item = match ending(response) {
            TurnEnd::Failed(message) => Entry::message(Role::Error, &message),
            TurnEnd::Cancelled => Entry::interrupted(),
            TurnEnd::Done if response.get("status") == "incomplete" => {
                Entry::notice("The reply was cut short.")
            }
            TurnEnd::Done => return,
        };
        match response.get("id").some_text() {
            Some(id) => changes.put(&id, item),
            None => changes.push(item),
        }
    }

    /// The id of the row for one piece of an item's content.
    fn row(&mut self, role: Role, item: Json, index: u64, changes: &mut Changes) -> String {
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

pub fn words(content: Json<'_>) -> Option<Cow<'_, str>> {
    content.get("text").some_text().or(content.get("transcript").some_text())
}

fn put_or_reserve(id: &str, item: Option<Entry>, changes: &mut Changes) {
    match item {
        Some(item) => changes.put(id, item),
        None => changes.reserve(id),
    }
}

fn call(call: Json, changes: &mut Changes) {
    if let (Some(id), Some(name)) = (call.get("call_id").some_text(), call.get("name").some_text())
    {
        changes.call(&id, &name, &call.get("arguments").to_text());
    }
}

/// The message of an `error` event. A cancel that came too late is no error, nor is an expiry.
pub fn complaint(event: Json<'_>) -> Option<Cow<'_, str>> {
    let error = event.get("error");
    let is_routine = error.get("code") == "response_cancel_not_active" || is_expiry(event);
    (event.get("type") == "error" && !is_routine).then(|| {
        error.get("message").some_text().unwrap_or("The service reported an error.".into())
    })
}

/// Whether the session has reached its greatest length, after which the service closes it.
pub fn is_expiry(event: Json) -> bool {
    event.get("error").get("code") == "session_expired"
}

/// What a finished response means for its turn.
pub fn ending(response: Json) -> TurnEnd {
    let message = response.get("status_details").get("error").get("message").some_text();
    match &*response.get("status").text() {
        "cancelled" => TurnEnd::Cancelled,
        "failed" => TurnEnd::Failed(message.as_deref().unwrap_or("The response failed.").into()),
        _ => TurnEnd::Done,
    }
}
