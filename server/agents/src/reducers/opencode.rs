//! The events of OpenCode's server. A row is a part of a message.

use std::borrow::Cow;

use ringside_model::{
    entry::{Entry, Kind, labels},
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
    /// The first part of each prompt, by the id of its message.
    #[serde(default)]
    openings: Recent<String, 256>,
    /// The part from which on an undo has taken everything back, while a redo is possible.
    #[serde(default)]
    reverted: Option<String>,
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
                // The next prompt makes an undo final in this way.
                self.reverted = None;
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
            "session.updated" => self.revert(about.object("info").get("revert"), changes),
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
    fn revert(&mut self, revert: Json, changes: &mut Changes) {
        let opening = || self.openings.get(&revert.get("messageID").text()).cloned();
        let from = revert.get("partID").some_text().map(String::from).or_else(opening);
        if from != self.reverted {
            self.reverted.iter().for_each(|part| changes.undo(part, false));
            from.iter().for_each(|part| changes.undo(part, true));
            self.reverted = from;
        }
    }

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
        let author = self.authors.get(&message).copied().unwrap_or(likely);
        let entries = decode_part(author, part);
        let Some(first) = entries.first() else { return };
        if let Author::User = author {
            self.openings.get_or_insert_with(&message, || id.to_string());
        }
        let streams_as = match first.kind {
            Kind::Message(role) if time.get("end").is_null() => Some(role),
            _ => None,
        };
        self.parts.insert(&id, Part { message: message.into(), streams_as });
        // History says that an open part is empty, whatever it has streamed.
        if first.role() != Role::ToolRun && part.get("text") == "" {
            return changes.reserve(&id);
        }
        for (index, mut entry) in entries.into_iter().enumerate() {
            if self.is_subagent && matches!(entry.kind, Kind::Message(_)) {
                entry.label.get_or_insert(labels::SUBAGENT.into());
            }
            match entry.kind {
                Kind::Message(_) if index > 0 => changes.put(&format!("{id}/{index}"), entry),
                _ => changes.put(&id, entry),
            }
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
