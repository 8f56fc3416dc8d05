//! What has been said, kept for the next socket. The service forgets it with each.

use std::{collections::VecDeque, mem};

use ringside_model::json::Json;
use ringside_protocol::Role;
use serde_json::{Value, json};

use crate::reducers::realtime::words;

/// About half of the smallest context that the service has.
const HISTORY_BYTES: usize = 48 << 10;
const HISTORY_ITEMS: usize = 400;
/// Starts the id of an item that is told again, so that its echo makes no row.
const RETOLD: &str = "retold_";

struct Said {
    id: String,
    is_users: bool,
    text: String,
}

#[derive(Default)]
pub struct Dialogue {
    items: VecDeque<Said>,
    /// Whether its start has been let go since the user was last told so.
    is_cut: bool,
    /// Whether it comes from the capture, and no socket has been told it.
    is_restored: bool,
    has_news: bool,
}

impl Dialogue {
    pub fn of(said: Vec<(Role, String)>) -> Self {
        let mut history = Self { is_restored: !said.is_empty(), ..Self::default() };
        for (role, text) in said {
            history.put(Said { id: String::new(), is_users: role == Role::User, text });
        }
        history
    }

    /// Keeps the messages that an event tells of. Spoken words are written down after their item has come.
    pub fn note(&mut self, event: Json) {
        if event.get("type") == "conversation.item.input_audio_transcription.completed" {
            let (id, text) = (event.get("item_id").to_text(), event.get("transcript").to_text());
            self.put(Said { id, is_users: true, text });
        }
        let items =
            event.get("response").get("output").items().into_iter().chain([event.get("item")]);
        for item in
            items.filter(|item| item.get("role") == "user" || item.get("role") == "assistant")
        {
            let text = item.get("content").items().into_iter().filter_map(words).collect();
            self.put(Said {
                id: item.get("id").to_text(),
                is_users: item.get("role") == "user",
                text,
            });
            self.has_news = true;
        }
    }

    fn put(&mut self, said: Said) {
        match self.items.iter_mut().find(|known| known.id == said.id && !said.id.is_empty()) {
            Some(_) if said.text.is_empty() => {}
            Some(known) => *known = said,
            None => self.items.push_back(said),
        }
        while self.items.len() > HISTORY_ITEMS
            || self.items.iter().map(|said| said.text.len()).sum::<usize>() > HISTORY_BYTES
        {
            (_, self.is_cut) = (self.items.pop_front(), true);
        }
    }

    /// Whether anything was said since this was last asked.
    pub fn take_news(&mut self) -> bool {
        mem::take(&mut self.has_news)
    }

    /// What the user should know of what a new socket was told.
    pub fn take_notice(&mut self) -> Option<&'static str> {
        match (mem::take(&mut self.is_cut), mem::take(&mut self.is_restored)) {
            (true, _) => {
                Some("The model goes on knowing only the latest part of what was said above.")
            }
            (false, true) => Some("This is a new session, which was told the recent conversation."),
            (false, false) => None,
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
        self.items.retain(|said| !said.text.is_empty());
        self.items.iter_mut().enumerate().map(event).collect()
    }
}

/// Whether an event only echoes what was told again.
pub fn is_echo(event: Json) -> bool {
    event.get("item").get("id").text().starts_with(RETOLD)
}
