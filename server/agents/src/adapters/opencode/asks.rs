//! OpenCode's requests for permission and its questions, as asks.

use ringside_model::json::{Json, JsonBuf};
use ringside_protocol::Choice;
use serde_json::json;

use super::{Api, api::PostOutcome};
use crate::{
    Problem,
    adapters::{
        Link,
        ask::{AskDraft, choice},
    },
};

const DECLINE: &str = "reject";
const DONE: &str = "done";

pub enum Answer<'a> {
    Choice(&'a str),
    Text(String),
}

/// What a captured request asks of the user.
pub fn asked_in(request: Json) -> AskDraft {
    match request.get("questions").is_null() {
        true => permission(request, None),
        false => Open::new(request.into()).next_question(),
    }
}

/// The requests that wait for the user.
#[derive(Default)]
pub struct Asks(Vec<Open>);

struct Open {
    ask: String,
    request: JsonBuf,
    /// For the questions that are behind it.
    answers: Vec<Vec<String>>,
    /// For the present question, if it takes several answers.
    picked: Vec<String>,
}

impl Asks {
    pub async fn open(
        &mut self,
        request: JsonBuf,
        api: &Api,
        link: &mut Link,
    ) -> Result<(), Problem> {
        if self.0.iter().all(|open| open.request.get("id") != request.get("id")) {
            let open = Open::new(request);
            let worded = match open.request.get("questions").is_null() {
                true => {
                    permission(open.request.view(), input_of_call(open.request.view(), api).await?)
                }
                false => open.next_question(),
            };
            self.0.push(Open { ask: link.ask(worded).await, ..open });
        }
        Ok(())
    }

    /// The request was answered, here or elsewhere.
    pub async fn close(&mut self, request: Json<'_>, link: &mut Link) {
        if let Some(at) = self.0.iter().position(|open| open.request.get("id") == request) {
            link.close_ask(&self.0.remove(at).ask).await;
        }
    }

    pub async fn answer(
        &mut self,
        ask: &str,
        answer: Answer<'_>,
        api: &Api,
        link: &mut Link,
    ) -> Result<(), Problem> {
        let Some(at) = self.0.iter().position(|open| open.ask == ask) else { return Ok(()) };
        let mut open = self.0.remove(at);
        link.close_ask(ask).await;
        let choice = match answer {
            Answer::Choice(choice) => choice,
            Answer::Text(text) => {
                open.picked.push(text);
                DONE
            }
        };
        let (subject, verb, body) = if open.request.get("questions").is_null() {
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
        match api.post(&[subject, &open.request.get("id").text(), verb], body).await? {
            // The next connection asks again.
            PostOutcome::Refused(problem) => Err(problem),
            PostOutcome::Accepted(_) | PostOutcome::Gone => Ok(()),
        }
    }
}

impl Open {
    fn new(request: JsonBuf) -> Self {
        Self { ask: String::new(), request, answers: vec![], picked: vec![] }
    }

    fn question(&self) -> Json<'_> {
        let questions = self.request.get("questions").items();
        questions.get(self.answers.len()).copied().unwrap_or(Json::NULL)
    }

    fn pick(&mut self, choice: &str) {
        let options = self.question().get("options").items();
        let option = choice.parse().ok().and_then(|index: usize| options.get(index));
        let label = option.map(|option| option.get("label").to_text());
        self.picked.extend(label);
        if choice == DONE || !self.question().get("multiple").is_true() {
            self.answers.push(std::mem::take(&mut self.picked));
        }
    }

    fn next_question(&self) -> AskDraft {
        let (mut choices, mut details) = (Vec::new(), Vec::new());
        for (index, option) in self.question().get("options").items().into_iter().enumerate() {
            let label = option.get("label").text();
            if self.picked.iter().any(|picked| *picked == label) {
                details.push(format!("{label}: chosen"));
            } else {
                choices.push(choice(&index.to_string(), &label));
                details.extend(
                    option.get("description").some_text().map(|it| format!("{label}: {it}")),
                );
            }
        }
        choices.extend((!self.picked.is_empty()).then(|| choice(DONE, "That is all")));
        choices.push(Choice { declines: true, ..choice(DECLINE, "Dismiss") });
        AskDraft {
            title: self.question().get("question").to_text(),
            details,
            diffs: vec![],
            choices,
            takes_text: self.question().get("custom").source() != "false",
        }
    }
}

fn permission(asked: Json, input: Option<JsonBuf>) -> AskDraft {
    let (action, metadata) = (asked.get("permission").text(), asked.get("metadata"));
    let mut request = AskDraft { title: format!("Allow {action}?"), ..AskDraft::default() };
    match input {
        Some(input) => request.describe(input.view(), |_, _| false),
        None => request.describe(metadata, |name, _| matches!(name, "files" | "patterns")),
    }
    for file in metadata.get("files").items() {
        let moved = |to| format!("{} moves to {to}", file.get("filePath").text());
        request.details.extend(file.get("movePath").some_text().map(moved));
    }
    let patterns =
        |field: &str| asked.get(field).items().into_iter().map(Json::text).collect::<Vec<_>>();
    patterns("patterns").into_iter().filter(|it| it != "*").for_each(|it| request.mention(&it));

    let always = patterns("always");
    let grants = match always.iter().any(|pattern| pattern == "*") {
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
    request
}

/// Only the call has all that would be done, such as a command's folder. An edit has its diff.
async fn input_of_call(asked: Json<'_>, api: &Api) -> Result<Option<JsonBuf>, Problem> {
    let (tool, session) = (asked.get("tool"), asked.get("sessionID").text());
    let is_edit = asked.get("metadata").get("diff").is_string();
    let Some(message) = tool.get("messageID").some_text().filter(|_| !is_edit) else {
        return Ok(None);
    };
    let message = api.get(&["session", &session, "message", &message]).await?;
    let mut parts = message.get("parts").items().into_iter();
    let call = parts.find(|part| part.get("callID") == tool.get("callID"));
    let input = call.map(|call| call.get("state").get("input"));
    Ok(input.filter(|input| !matches!(input.source(), "null" | "{}")).map(JsonBuf::from))
}
