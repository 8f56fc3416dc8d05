//! OpenCode's requests for permission and its questions, as asks.

use serde_json::{Value, json};

use super::{Api, api::Reply};
use crate::{
    Problem,
    adapters::{Link, link::choice},
    json::Lenient,
};

const DECLINE: &str = "reject";
const DONE: &str = "done";

/// The requests that wait for the user.
#[derive(Default)]
pub struct Asks(Vec<Open>);

struct Open {
    ask: String,
    request: Value,
    /// For the questions that are behind it.
    answers: Vec<Vec<String>>,
    /// For the present question, if it takes several answers.
    picked: Vec<String>,
}

impl Asks {
    pub async fn open(&mut self, request: Value, link: &mut Link) {
        if self.0.iter().all(|open| open.request["id"] != request["id"]) {
            let open = Open { ask: String::new(), request, answers: vec![], picked: vec![] };
            self.pose(open, link).await;
        }
    }

    /// The request was answered, here or elsewhere.
    pub async fn close(&mut self, request: &Value, link: &mut Link) {
        if let Some(at) = self.0.iter().position(|open| open.request["id"] == *request) {
            link.close_ask(&self.0.remove(at).ask).await;
        }
    }

    pub async fn answer(
        &mut self,
        ask: &str,
        choice: &str,
        api: &Api,
        link: &mut Link,
    ) -> Result<(), Problem> {
        let Some(at) = self.0.iter().position(|open| open.ask == ask) else { return Ok(()) };
        let mut open = self.0.remove(at);
        link.close_ask(ask).await;
        let (subject, verb, body) = if open.request["questions"].is_null() {
            ("permission", "reply", json!({"reply": choice}))
        } else if choice == DECLINE {
            ("question", "reject", json!({}))
        } else {
            open.pick(choice);
            if !open.question().is_null() {
                self.pose(open, link).await;
                return Ok(());
            }
            ("question", "reply", json!({"answers": open.answers}))
        };
        match api.post(&[subject, open.request["id"].text(), verb], body).await? {
            // The next connection asks again.
            Reply::Refused(problem) => Err(problem),
            Reply::Accepted(_) | Reply::Gone => Ok(()),
        }
    }

    async fn pose(&mut self, mut open: Open, link: &mut Link) {
        open.ask = if open.request["questions"].is_null() {
            ask_permission(&open.request, link).await
        } else {
            open.ask_question(link).await
        };
        self.0.push(open);
    }
}

impl Open {
    fn question(&self) -> &Value {
        &self.request["questions"][self.answers.len()]
    }

    fn pick(&mut self, choice: &str) {
        let options = self.question()["options"].items();
        let option = choice.parse().ok().and_then(|index: usize| options.get(index));
        self.picked.extend(option.map(|option| option["label"].to_text()));
        if choice == DONE || self.question()["multiple"] != true {
            self.answers.push(std::mem::take(&mut self.picked));
        }
    }

    async fn ask_question(&self, link: &mut Link) -> String {
        let (mut choices, mut detail) = (Vec::new(), Vec::new());
        for (index, option) in self.question()["options"].items().iter().enumerate() {
            let label = option["label"].text();
            if self.picked.iter().any(|picked| picked == label) {
                detail.push(format!("{label}: chosen"));
            } else {
                choices.push(choice(&index.to_string(), label));
                detail.extend(option["description"].some_text().map(|it| format!("{label}: {it}")));
            }
        }
        choices.extend((!self.picked.is_empty()).then(|| choice(DONE, "That is all")));
        choices.push(choice(DECLINE, "Dismiss"));
        link.ask(self.question()["question"].text(), &detail.join("\n"), choices).await
    }
}

async fn ask_permission(request: &Value, link: &mut Link) -> String {
    let patterns: Vec<_> = request["patterns"].items().iter().map(Lenient::text).collect();
    let about = ["command", "diff"].iter().find_map(|it| request["metadata"][it].some_text());
    let title = format!("Allow {}?", request["permission"].text());
    let choices = [("once", "Allow once"), ("always", "Always allow"), (DECLINE, "Reject")];
    let choices = choices.map(|(id, label)| choice(id, label)).into();
    link.ask(&title, about.unwrap_or(&patterns.join("\n")), choices).await
}
