//! OpenCode's requests for permission and its questions, as asks.

use ringside_protocol::Choice;
use serde_json::{Value, json};

use super::{Api, api::Reply};
use crate::{
    Problem,
    adapters::{
        Link,
        ask::{Request, choice},
    },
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
    pub async fn open(
        &mut self,
        request: Value,
        api: &Api,
        link: &mut Link,
    ) -> Result<(), Problem> {
        if self.0.iter().all(|open| open.request["id"] != request["id"]) {
            let open = Open { ask: String::new(), request, answers: vec![], picked: vec![] };
            let worded = match open.request["questions"] {
                Value::Null => permission(&open.request, api).await?,
                _ => open.next_question(),
            };
            self.0.push(Open { ask: link.ask(worded).await, ..open });
        }
        Ok(())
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
                self.0.push(Open { ask: link.ask(open.next_question()).await, ..open });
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

    fn next_question(&self) -> Request {
        let (mut choices, mut details) = (Vec::new(), Vec::new());
        for (index, option) in self.question()["options"].items().iter().enumerate() {
            let label = option["label"].text();
            if self.picked.iter().any(|picked| picked == label) {
                details.push(format!("{label}: chosen"));
            } else {
                choices.push(choice(&index.to_string(), label));
                details
                    .extend(option["description"].some_text().map(|it| format!("{label}: {it}")));
            }
        }
        choices.extend((!self.picked.is_empty()).then(|| choice(DONE, "That is all")));
        choices.push(Choice { declines: true, ..choice(DECLINE, "Dismiss") });
        Request { title: self.question()["question"].to_text(), details, diffs: vec![], choices }
    }
}

async fn permission(asked: &Value, api: &Api) -> Result<Request, Problem> {
    let (action, metadata) = (asked["permission"].text(), &asked["metadata"]);
    let mut request = Request { title: format!("Allow {action}?"), ..Request::default() };
    // For any tool but the shell and the editors, only the call says what would be done.
    let is_spelt_out = metadata["command"].is_string() || metadata["diff"].is_string();
    let mut input = if is_spelt_out { Value::Null } else { input_of_call(asked, api).await? };
    if input.is_null() {
        input = metadata.clone();
        input.strip("", &["files", "patterns"]);
    }
    request.describe(&input);
    for file in metadata["files"].items() {
        let moved = |to| format!("{} moves to {to}", file["filePath"].text());
        request.details.extend(file["movePath"].some_text().map(moved));
    }
    let patterns = |field: &str| asked[field].items().iter().map(Lenient::text).collect::<Vec<_>>();
    patterns("patterns").into_iter().filter(|it| *it != "*").for_each(|it| request.mention(it));

    let always = patterns("always");
    let grants = match always.contains(&"*") {
        true => format!("“Always allow” also allows every later {action} request."),
        false => format!(
            "“Always allow” also allows every later {action} request that matches:\n{}",
            always.join("\n")
        ),
    };
    request.choices.push(choice("once", "Allow once"));
    if !always.is_empty() {
        request.choices.push(Choice { grants: Some(grants), ..choice("always", "Always allow") });
    }
    request.choices.push(Choice { declines: true, ..choice(DECLINE, "Reject") });
    Ok(request)
}

async fn input_of_call(asked: &Value, api: &Api) -> Result<Value, Problem> {
    let Some(message) = asked["tool"]["messageID"].some_text() else { return Ok(Value::Null) };
    let message = api.get(&["session", asked["sessionID"].text(), "message", message]).await?;
    let call = message["parts"].items().iter().find(|it| it["callID"] == asked["tool"]["callID"]);
    let input = call.map(|call| &call["state"]["input"]).filter(|input| **input != json!({}));
    Ok(input.cloned().unwrap_or_default())
}
