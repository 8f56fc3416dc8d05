//! The events of OpenCode's server. A row is a part of a message.

use std::borrow::Cow;

use ringside_model::{
    entry::{Entry, Kind},
    json::{Fields, Json},
    opencode::{Author, decode_error, decode_part},
};
use ringside_protocol::Role;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Dialect;
use crate::{TurnEnd, change::Changes, recent::Recent, trim::strip};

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

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Part {
    message: String,
    /// The role of its deltas, until it has its final text.
    streams_as: Option<Role>,
}

impl Dialect for OpenCode {
    const KIND: &str = "sse";
    const SOURCE: &str = "opencode";

    fn reduce(&mut self, event: Json, changes: &mut Changes) {
        let event = event.fields();
        let about = event.object("properties");
        let session = session_of(&about);
        if self.session.is_empty() {
            self.session = session.into();
        } else if self.subagents.get(&session).is_some() {
            return;
        }
        let status = about.object("status");
        match &*event.text("type") {
            "message.part.delta" if about.get("field") == "text" => {
                let id = about.text("partID");
                let role =
                    self.parts.get(&id).map_or(Some(Role::Assistant), |part| part.streams_as);
                if let Some(role) = role {
                    changes.append(&id, role, &about.text("delta"));
                }
            }
            "message.part.updated" => self.part(&about.object("part"), changes),
            "message.updated" => self.message(&about.object("info"), changes),
            "message.part.removed" => changes.remove(&about.text("partID")),
            "message.removed" => {
                let message = about.text("messageID");
                let parts = self.parts.iter().filter(|(_, part)| part.message == message);
                parts.for_each(|(id, _)| changes.remove(id));
                changes.remove(&message);
            }
            "session.error" => match &self.replying {
                Some(message) => changes.put(message, decode_error(&about.object("error"))),
                None => changes.push(decode_error(&about.object("error"))),
            },
            "session.status" if status.get("type") == "retry" => {
                let id = format!("{}/retry", self.replying.as_deref().unwrap_or_default());
                let text = format!("Trying again: {}", status.text("message"));
                changes.put(&id, Entry::message(Role::System, text));
            }
            "session.status" if status.get("type") == "idle" => self.replying = None,
            "session.created" | "session.updated"
                if about.get("info").get("parentID").is_string() =>
            {
                match about.object("info").text("id") {
                    id if id == self.session => self.is_subagent = true,
                    id => self.subagents.insert(&id, ()),
                }
            }
            _ => {}
        }
    }

    fn compact(event: &mut Value) {
        strip(event, "/properties", &["diff"]);
        strip(event, "/properties/info", &["system", "tools"]);
        strip(event, "/properties/info/summary", &["diffs"]);
        // Copies of the output, sent again whole each time that it grows.
        strip(event, "/properties/part/state/metadata", &["output", "preview", "display"]);
    }
}

impl OpenCode {
    fn message(&mut self, info: &Fields, changes: &mut Changes) {
        let Some(id) = info.get("id").some_text() else { return };
        if self.authors.get(&id).is_none() {
            self.replying = (info.get("role") == "assistant").then(|| id.to_string());
        }
        self.authors.insert(&id, Author::of(info));
        if info.get("error").is_object() {
            changes.put(&id, decode_error(&info.object("error")));
        }
    }

    fn part(&mut self, part: &Fields, changes: &mut Changes) {
        let Some(id) = part.get("id").some_text() else { return };
        let (message, time) = (part.text("messageID"), part.get("time"));
        // A capture may begin after the message did. Only the model's parts are timed.
        let likely = if time.is_object() { Author::Assistant } else { Author::User };
        let entries = decode_part(self.authors.get(&message).copied().unwrap_or(likely), part);
        let Some(first) = entries.first() else { return };
        let streams_as = match first.kind {
            Kind::Message(role) if time.get("end").is_null() => Some(role),
            _ => None,
        };
        self.parts.insert(&id, Part { message: message.into(), streams_as });
        // History says that an open part is empty, whatever it has streamed.
        if first.role() != Role::ToolRun && part.get("text") == "" {
            return changes.reserve(&id);
        }
        for mut entry in entries {
            if self.is_subagent && matches!(entry.kind, Kind::Message(_)) {
                entry.label.get_or_insert("Subagent".into());
            }
            changes.put(&id, entry);
        }
    }
}

/// What one of OpenCode's errors means for its turn.
pub fn ending(error: Json) -> TurnEnd {
    match decode_error(&error.fields()) {
        entry if entry.role() == Role::Error => TurnEnd::Failed(entry.text),
        _ => TurnEnd::Cancelled,
    }
}

/// The session that an event with these properties is about, or nothing.
pub fn session_of<'a>(about: &Fields<'a>) -> Cow<'a, str> {
    let inside = |holder| about.get(holder).get("sessionID").some_text();
    let own = about.get("sessionID").some_text();
    own.or_else(|| inside("part")).or_else(|| inside("info")).unwrap_or_default()
}
