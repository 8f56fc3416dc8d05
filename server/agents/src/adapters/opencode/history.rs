//! A session's history, retold as the events that would have built it.

use ringside_model::json::{Json, JsonBuf};
use serde_json::json;

use super::Api;
use crate::{Problem, trim::strip};

/// The messages created after some time, oldest first.
///
/// The server pages backwards. Only the cursors are kept on the way back, and the pages are fetched
/// again on the way forward, so a long session costs no more memory than a short one.
pub struct PastMessages<'a> {
    api: &'a Api,
    session: String,
    after: Option<i64>,
    cursors: Vec<String>,
    /// Kept, since it has no cursor and would be another page by the time that it is needed.
    newest: Option<Vec<JsonBuf>>,
}

impl<'a> PastMessages<'a> {
    pub async fn after(api: &'a Api, session: &str, after: Option<i64>) -> Result<Self, Problem> {
        let reaches_back =
            |page: &[JsonBuf]| page.first().is_none_or(|it| created(it.get("info")) <= after);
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

    pub async fn next_page(&mut self) -> Result<Option<Vec<JsonBuf>>, Problem> {
        let mut page = match self.cursors.pop() {
            Some(cursor) => Some(self.api.history(&self.session, Some(&cursor)).await?.messages),
            None => self.newest.take(),
        };
        if let Some(messages) = &mut page {
            messages.retain(|message| created(message.get("info")) > self.after);
        }
        Ok(page)
    }
}

pub fn created(info: Json) -> Option<i64> {
    info.get("time").get("created").as_i64()
}

/// The events of one message. As in a live turn, its end and any error come after its parts.
pub fn retell(message: Json) -> Vec<JsonBuf> {
    let info = message.get("info");
    let event = |name: &str, field: &str, value: Json| {
        let about = json!({"sessionID": info.get("sessionID"), field: value});
        JsonBuf::of(json!({"type": name, "properties": about}))
    };
    let mut begun = json!(info);
    strip(&mut begun, "", &["error"]);
    strip(&mut begun, "/time", &["completed"]);
    let begun = JsonBuf::of(begun);

    let mut events = vec![event("message.updated", "info", begun.view())];
    let parts = message.get("parts").items().into_iter();
    events.extend(parts.map(|part| event("message.part.updated", "part", part)));
    events.extend((begun.view() != info).then(|| event("message.updated", "info", info)));
    events
}
