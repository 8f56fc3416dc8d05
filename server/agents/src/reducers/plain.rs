//! Plain events, for people's own harnesses and for Ringside's notices.

use ringside_model::{entry::Entry, json::Json};
use ringside_protocol::Role;
use serde::{Deserialize, Serialize};

use super::Dialect;
use crate::change::Changes;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plain {
    /// The row that a delta without an id continues, and its role.
    streaming: Option<(String, Role)>,
    /// The call that a result without an id answers.
    last_call: Option<String>,
}

impl Dialect for Plain {
    const KIND: &str = "plain";

    fn reduce(&mut self, event: Json, changes: &mut Changes) {
        let event = event.fields();
        let named = Some(event.get("id").to_text()).filter(|id| !id.is_empty());
        let text = event.get("text").to_text();
        let role = event.get("role").some_text().map(|name| role(&name));
        let entry = match &*event.get("type").text() {
            "delta" => return self.delta(named, role, &text, changes),
            "message" => Entry::message(role.unwrap_or(Role::Assistant), &text),
            "thinking" => Entry::message(Role::Thinking, &text),
            "notice" => Entry::message(Role::System, &text),
            "error" => Entry::message(Role::Error, &text),
            "tool_call" => {
                let id = named.unwrap_or_else(|| changes.fresh_id());
                changes.call(&id, &event.text("name"), &event.get("input").to_text());
                *self = Self { streaming: None, last_call: Some(id) };
                return;
            }
            "tool_result" => {
                let id = named.or_else(|| self.last_call.take());
                let id = id.unwrap_or_else(|| changes.fresh_id());
                return changes.outcome(
                    &id,
                    event.get("output").to_text(),
                    event.get("failed").is_true(),
                );
            }
            "remove" => return named.iter().for_each(|id| changes.remove(id)),
            _ => return,
        };
        self.streaming = None;
        match named {
            Some(id) => changes.put(&id, entry),
            None => changes.push(entry),
        }
    }
}

impl Plain {
    fn delta(&mut self, id: Option<String>, role: Option<Role>, text: &str, changes: &mut Changes) {
        let continued = self.streaming.take().filter(|(last_id, last_role)| {
            id.as_ref().is_none_or(|id| id == last_id) && role.is_none_or(|it| it == *last_role)
        });
        let (id, role) = self.streaming.insert(continued.unwrap_or_else(|| {
            (id.unwrap_or_else(|| changes.fresh_id()), role.unwrap_or(Role::Assistant))
        }));
        changes.append(id, *role, text);
    }
}

fn role(name: &str) -> Role {
    match name {
        "user" => Role::User,
        "assistant" => Role::Assistant,
        "thinking" => Role::Thinking,
        "error" => Role::Error,
        _ => Role::System,
    }
}
