//! What has been said, kept for the next socket. The service forgets it with each.

use std::collections::VecDeque;

use ringside_model::json::Json;
use serde_json::{Value, json};

use crate::reducers::realtime::words;

/// About half of the smallest context that the service has.
const HISTORY_BYTES: usize = 48 << 10;
/// Starts the id of an item that is told again, so that its echo makes no row.
const RETOLD: &str = "retold_";

#[derive(Clone)]
struct Said {
    id: String,
    is_users: bool,
    text: String,
}

#[derive(Clone, Default)]
pub struct History {
    items: VecDeque<Said>,
    /// Whether its start has been let go.
    pub is_cut: bool,
}

impl History {
    /// Keeps the messages that an event tells of.
    pub fn note(&mut self, event: Json) {
        let items =
            event.get("response").get("output").items().into_iter().chain([event.get("item")]);
        for item in
            items.filter(|item| item.get("role") == "user" || item.get("role") == "assistant")
        {
            let text: String = item.get("content").items().into_iter().filter_map(words).collect();
            let said =
                Said { id: item.get("id").to_text(), is_users: item.get("role") == "user", text };
            match self.items.iter_mut().find(|known| known.id == said.id && !said.id.is_empty()) {
                _ if said.text.is_empty() => {}
                Some(known) => *known = said,
                None => self.items.push_back(said),
            }
            while self.items.iter().map(|said| said.text.len()).sum::<usize>() > HISTORY_BYTES {
                (_, self.is_cut) = (self.items.pop_front(), true);
            }
        }
    }

    /// The events that tell it to a new socket, whose own ids may be those of the old one.
    pub fn retell(&mut self, is_beta: bool) -> Vec<Value> {
        let event = |(index, said): (usize, &mut Said)| {
            let (role, kind) = match (said.is_users, is_beta) {
                (true, _) => ("user", "input_text"),
                (false, true) => ("assistant", "text"),
                (false, false) => ("assistant", "output_text"),
            };
            said.id = format!("{RETOLD}{index}");
            let content = json!([{"type": kind, "text": said.text}]);
            let item = json!({"id": said.id, "type": "message", "role": role, "content": content});
            json!({"type": "conversation.item.create", "item": item})
        };
        self.items.iter_mut().enumerate().map(event).collect()
    }
}

/// Whether an event only echoes what was told again.
pub fn is_echo(event: Json) -> bool {
    event.get("item").get("id").text().starts_with(RETOLD)
}
