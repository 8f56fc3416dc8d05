//! What agents were waiting on at some point of a capture, for its replay.

use ringside_model::json::Json;
use ringside_protocol::Ask;

use super::{acp, opencode};
use crate::{
    Envelope,
    reducers::{
        Dialect,
        acp::{Acp, is_users_answer},
        opencode::OpenCode,
    },
};

const MOST: usize = 16;

/// The fold of a capture's requests and their answers.
#[derive(Default)]
pub struct OpenAsks {
    /// Each under the id that its protocol gives it, oldest first.
    asks: Vec<Ask>,
    calls: acp::KnownCalls,
}

impl OpenAsks {
    /// The one that has waited longest.
    pub fn first(&self) -> Option<&Ask> {
        self.asks.first()
    }

    /// Takes in the next event.
    pub fn note(&mut self, Envelope { kind, source, data, .. }: &Envelope) {
        let about = data.get("properties");
        let (asked, answered, ends_all) = match kind.as_str() {
            Acp::KIND => {
                self.calls.note(data.get("params").get("update"));
                let (id, result) = (data.get("id"), data.get("result"));
                let asked = acp::asked_in(data.view(), &self.calls).map(|ask| (id, ask));
                let ends_all =
                    data.get("method") == "session/prompt" || result.get("stopReason").is_string();
                (asked, is_users_answer(result).then_some(id), ends_all)
            }
            OpenCode::KIND => match &*data.get("type").text() {
                "permission.asked" | "question.asked" => {
                    (Some((about.get("id"), opencode::asked_in(about))), None, false)
                }
                "permission.replied" | "question.replied" | "question.rejected" => {
                    (None, Some(about.get("requestID")), false)
                }
                name => (
                    None,
                    None,
                    name == "session.idle" || about.get("status").get("type") == "idle",
                ),
            },
            // Ringside says so when an agent has died in a turn.
            _ => (None, None, data.get("type") == "error"),
        };
        let answered = answered.map(Json::to_text);
        self.asks
            .retain(|it| it.agent != *source || !(ends_all || Some(&it.id) == answered.as_ref()));
        if let Some((id, ask)) = asked.filter(|_| self.asks.len() < MOST) {
            self.asks.push(Ask { id: id.to_text(), ..ask.into_ask(source) });
        }
    }
}
