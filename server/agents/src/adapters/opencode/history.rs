//! A session's history, retold as the events that would have built it.

use serde_json::{Value, json};

use super::Api;
use crate::{Problem, json::Lenient};

/// The messages created after some time, oldest first.
///
/// The server pages backwards. Only the cursors are kept on the way back, and the pages are fetched
/// again on the way forward, so a long session costs no more memory than a short one.
pub struct History<'a> {
    api: &'a Api,
    session: String,
    after: Option<i64>,
    cursors: Vec<String>,
    /// Kept, since it has no cursor and would be another page by the time that it is needed.
    newest: Option<Vec<Value>>,
}

impl<'a> History<'a> {
    pub async fn after(api: &'a Api, session: &str, after: Option<i64>) -> Result<Self, Problem> {
        let reaches_back =
            |page: &[Value]| page.first().is_none_or(|it| created(&it["info"]) <= after);
        let newest = api.history(session, None).await?;
        let mut earlier = newest.earlier.filter(|_| !reaches_back(&newest.messages));
        let mut cursors = Vec::new();
        while let Some(cursor) = earlier.filter(|cursor| !cursors.contains(cursor)) {
            let page = api.history(session, Some(&cursor)).await?;
            earlier = page.earlier.filter(|_| !reaches_back(&page.messages));
            cursors.push(cursor);
        }
        Ok(Self { api, session: session.into(), after, cursors, newest: Some(newest.messages) })
    }

    pub async fn next_page(&mut self) -> Result<Option<Vec<Value>>, Problem> {
        let mut page = match self.cursors.pop() {
            Some(cursor) => Some(self.api.history(&self.session, Some(&cursor)).await?.messages),
            None => self.newest.take(),
        };
        if let Some(messages) = &mut page {
            messages.retain(|message| created(&message["info"]) > self.after);
        }
        Ok(page)
    }
}

pub fn created(info: &Value) -> Option<i64> {
    info["time"]["created"].as_i64()
}

/// The events of one message. As in a live turn, its end and any error come after its parts.
pub fn retell(message: &Value) -> Vec<Value> {
    let info = &message["info"];
    let event = |name: &str, field: &str, value: &Value| json!({"type": name, "properties": {"sessionID": info["sessionID"], field: value}});
    let mut begun = info.clone();
    begun.strip("", &["error"]);
    begun.strip("/time", &["completed"]);

    let mut events = vec![event("message.updated", "info", &begun)];
    let parts = message["parts"].items().iter();
    events.extend(parts.map(|part| event("message.part.updated", "part", part)));
    events.extend((begun != *info).then(|| event("message.updated", "info", info)));
    events
}
