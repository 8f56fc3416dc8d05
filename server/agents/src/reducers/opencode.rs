//! The events of OpenCode's server. A row is a part of a message.

use ringside_protocol::{BodyKind, Role};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Dialect, embedded_image};
use crate::{
    Item, TurnEnd,
    change::{Changes, Output},
    json::Lenient,
    recent::Recent,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OpenCode {
    /// The first session that was mentioned.
    session: String,
    /// Whether that is a subagent's, captured as a conversation of its own.
    is_subagent: bool,
    authors: Recent<Author, 64>,
    parts: Recent<Part, 128>,
    /// Their sessions share the stream. What they report is the outcome of a `task` call.
    subagents: Recent<(), 32>,
    /// The turn's latest reply. Its error is told by it and by the session, in either order.
    replying: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Author {
    User,
    Assistant,
    Summary,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Part {
    message: String,
    /// The role of its deltas, until it has its final text.
    streams_as: Option<Role>,
}

impl Dialect for OpenCode {
    const KIND: &str = "sse";
    const SOURCE: &str = "opencode";

    fn reduce(&mut self, event: &Value, changes: &mut Changes) {
        let about = &event["properties"];
        if self.session.is_empty() {
            self.session = session_of(event).into();
        } else if self.subagents.get(session_of(event)).is_some() {
            return;
        }
        match event["type"].text() {
            "message.part.delta" if about["field"] == "text" => {
                let id = about["partID"].text();
                let role = self.parts.get(id).map_or(Some(Role::Assistant), |part| part.streams_as);
                if let Some(role) = role {
                    changes.append(id, role, about["delta"].text());
                }
            }
            "message.part.updated" => self.part(&about["part"], changes),
            "message.updated" => self.message(&about["info"], changes),
            "message.part.removed" => changes.remove(about["partID"].text()),
            "message.removed" => {
                let message = about["messageID"].text();
                let parts = self.parts.iter().filter(|(_, part)| part.message == message);
                parts.for_each(|(id, _)| changes.remove(id));
                changes.remove(message);
            }
            "session.error" => match &self.replying {
                Some(message) => changes.put(message, failure(&about["error"])),
                None => changes.push(failure(&about["error"])),
            },
            "session.status" if about["status"]["type"] == "retry" => {
                let id = format!("{}/retry", self.replying.as_deref().unwrap_or_default());
                let text = format!("Trying again: {}", about["status"]["message"].text());
                changes.put(&id, Item::message(Role::System, &text));
            }
            "session.status" if about["status"]["type"] == "idle" => self.replying = None,
            "session.created" | "session.updated" if about["info"]["parentID"].is_string() => {
                match about["info"]["id"].text() {
                    id if id == self.session => self.is_subagent = true,
                    id => self.subagents.insert(id, ()),
                }
            }
            _ => {}
        }
    }

    fn compact(event: &mut Value) {
        event.strip("/properties", &["diff"]);
        event.strip("/properties/info", &["system", "tools"]);
        event.strip("/properties/info/summary", &["diffs"]);
        // Copies of the output, sent again whole each time that it grows.
        event.strip("/properties/part/state/metadata", &["output", "preview", "display"]);
    }
}

impl OpenCode {
    fn message(&mut self, info: &Value, changes: &mut Changes) {
        let Some(id) = info["id"].some_text() else { return };
        let author = match info["role"].text() {
            "user" => Author::User,
            _ if info["summary"] == true => Author::Summary,
            _ => Author::Assistant,
        };
        if self.authors.get(id).is_none() {
            self.replying = (info["role"] == "assistant").then(|| id.into());
        }
        self.authors.insert(id, author);
        if info["error"].is_object() {
            changes.put(id, failure(&info["error"]));
        }
    }

    fn part(&mut self, part: &Value, changes: &mut Changes) {
        let Some(id) = part["id"].some_text() else { return };
        let (message, text) = (part["messageID"].text(), part["text"].text());
        // A capture may begin after the message did. Only the model's parts are timed.
        let likely = if part["time"].is_object() { Author::Assistant } else { Author::User };
        let author = self.authors.get(message).copied().unwrap_or(likely);
        let speaker = if let Author::User = author { Role::User } else { Role::Assistant };
        let mut item = match (part["type"].text(), author) {
            ("text", Author::Summary) => Some(Item::aside("Compaction summary", text)),
            ("text", _) if part["synthetic"] == true => {
                Some(Item::aside("Added by OpenCode", text))
            }
            ("text", _) => Some(Item::message(speaker, text)),
            ("reasoning", _) => Some(Item::message(Role::Thinking, text)),
            ("file", _) => Some(match embedded_image(&part["url"]) {
                Some(image) => Item::image(speaker, image),
                None => Item::aside("Attachment", part["filename"].text()),
            }),
            ("compaction", _) => Some(Item::notice("The conversation was compacted here.")),
            ("tool", _) => None,
            _ => return,
        };
        if self.is_subagent
            && let Some(Item::Message { label, .. }) = &mut item
        {
            label.get_or_insert("Subagent".into());
        }
        let streams_as = match item {
            Some(Item::Message { role, .. }) if part["time"]["end"].is_null() => Some(role),
            _ => None,
        };
        self.parts.insert(id, Part { message: message.into(), streams_as });
        match item {
            None => tool(id, part, changes),
            // History says that an open part is empty, whatever it has streamed.
            Some(_) if part["text"] == "" => changes.reserve(id),
            Some(item) => changes.put(id, item),
        }
    }
}

fn tool(id: &str, part: &Value, changes: &mut Changes) {
    let (name, state) = (part["tool"].text(), &part["state"]);
    changes.call(id, name, state["input"].to_text());
    let exit = state["metadata"]["exit"].as_i64().unwrap_or_default();
    let (text, failed) = match state["status"].text() {
        "completed" => (state["output"].text(), exit != 0),
        "error" => (state["error"].text(), true),
        _ => return,
    };
    let (body, text) = opencode_output(name, text);
    let images = state["attachments"].items().iter().filter_map(|it| embedded_image(&it["url"]));
    let (text, images) = (text.into(), images.map(Into::into).collect());
    changes.outcome(id, Output { text, body, images }, failed);
}

/// How to show what one of OpenCode's tools answered, and that answer without its wrapper.
pub fn opencode_output<'a>(tool: &str, text: &'a str) -> (BodyKind, &'a str) {
    let (body, inner) = match tool {
        "task" => (BodyKind::Markdown, between(text, "<task_result>", "</task_result>")),
        "read" => (BodyKind::Terminal, between(text, "<content>", "</content>")),
        _ => (BodyKind::Terminal, None),
    };
    (body, inner.unwrap_or(text))
}

/// Up to the last `close`, since what is wrapped is not escaped and may hold one too.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.rsplit_once(close)?.0.trim())
}

fn failure(error: &Value) -> Item {
    match ending(error) {
        TurnEnd::Failed(message) => Item::message(Role::Error, &message),
        _ => Item::interrupted(),
    }
}

/// What one of OpenCode's errors means for its turn.
pub fn ending(error: &Value) -> TurnEnd {
    let message = error["data"]["message"].some_text();
    match error["name"].text() {
        "MessageAbortedError" => TurnEnd::Cancelled,
        _ => TurnEnd::Failed(message.unwrap_or("The request to the model failed.").into()),
    }
}

/// The session that an event is about, or nothing.
pub fn session_of(event: &Value) -> &str {
    let about = &event["properties"];
    let holders = [about, &about["part"], &about["info"]];
    holders.into_iter().find_map(|it| it["sessionID"].some_text()).unwrap_or_default()
}
