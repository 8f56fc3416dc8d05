//! The parts of OpenCode's messages, which its exports and its live events share.

use ringside_protocol::{BodyKind, Role};
use serde::{Deserialize, Serialize};

use crate::{
    entry::{Entry, Kind, ToolResult, labels},
    json::{Fields, Json},
    markup::{data_url, join},
    tools,
};

/// Whose message a part belongs to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Author {
    /// The user's.
    User,
    /// The model's.
    Assistant,
    /// The model's summary of a conversation that was compacted.
    Summary,
}

impl Author {
    /// The author of the message with this `info`.
    pub fn of(info: &Fields) -> Self {
        match () {
            () if info.text("role") == "user" => Self::User,
            () if info.is_true("summary") => Self::Summary,
            () => Self::Assistant,
        }
    }
}

/// The entries of a part. Those of a tool are its call, its result, and what the user said to it.
pub fn decode_part(author: Author, part: &Fields) -> Vec<Entry> {
    let role = if let Author::User = author { Role::User } else { Role::Assistant };
    let aside = |label| Entry::aside(label, part.text("text"));
    vec![match (&*part.text("type"), author) {
        ("text", Author::Summary) => aside(labels::SUMMARY),
        ("text", _) if part.is_true("synthetic") => aside("Added by OpenCode"),
        ("text", _) => Entry::message(role, part.text("text")),
        ("reasoning", _) => Entry::message(Role::Thinking, part.text("text")),
        ("file", _) => match data_url(&part.text("url")) {
            Some(image) => Entry::message(role, "").with_images(vec![image]),
            None => Entry::aside("Attachment", part.text("filename")),
        },
        ("compaction", _) => Entry::compaction(),
        ("subtask", _) => return subtask(part),
        ("tool", _) => return tool(part),
        _ => return Vec::new(),
    }]
}

/// A command of the user's that a subagent carries out. Its prompt comes from the command's template.
fn subtask(part: &Fields) -> Vec<Entry> {
    let command = part.first_text(&["command"]).map(|name| format!("/{name}"));
    let command = command.map(|command| Entry::message(Role::User, command));
    command.into_iter().chain([Entry::aside(labels::DELEGATED, part.text("prompt"))]).collect()
}

fn tool(part: &Fields) -> Vec<Entry> {
    let (id, name, state) = (part.text("callID"), part.text("tool"), part.object("state"));
    let call = tools::call(&id, &name, state.get("input"));
    let (metadata, error) = (state.object("metadata"), state.text("error"));
    let (text, failed) = match &*state.text("status") {
        "completed" if name == "question" && metadata.has("answers") => {
            let answer = |choices: Json| join(choices.items().into_iter().map(Json::text), ", ");
            let answers: Vec<_> = metadata.get("answers").items().into_iter().map(answer).collect();
            let result = Entry::outcome(ToolResult::of(&id), "");
            return [vec![call, result], Entry::answers(&answers)].concat();
        }
        "completed" => (state.text("output"), false),
        "error" if let Some(words) = refusal(&error) => {
            return [vec![call], Entry::refusal(&id, words)].concat();
        }
        "error" => (state.text("error"), true),
        _ => return vec![call],
    };
    let (body, inner) = match &*name {
        "task" => (BodyKind::Markdown, between(&text, "<task_result>", "</task_result>")),
        "read" => (BodyKind::Terminal, between(&text, "<content>", "</content>")),
        _ => (BodyKind::Terminal, None),
    };
    let images = state.objects("attachments").filter_map(|file| data_url(&file.text("url")));
    let subagent = metadata.first_text(&["sessionId"]).filter(|_| name == "task").map(Into::into);
    let result = ToolResult { failed, body, subagent, ..ToolResult::of(&id) };
    let result = result.exited(metadata.get("exit").as_i64());
    vec![call, Entry::outcome(result, inner.unwrap_or(&text)).with_images(images.collect())]
}

/// What the user said when they refused a call or a question, if that is what this error tells of.
fn refusal(error: &str) -> Option<&str> {
    let error = error.trim_start_matches("Error: ");
    let is_refusal = ["The user rejected permission", "The user dismissed this question"]
        .iter()
        .any(|opening| error.starts_with(opening));
    is_refusal.then(|| error.split_once("with the following feedback: ").map_or("", |it| it.1))
}

/// Up to the last `close`, since what is wrapped is not escaped and may hold one too.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.rsplit_once(close)?.0.trim())
}

/// The entry for the error that ended a message. Being stopped is none of the error roles.
pub fn decode_error(error: &Fields) -> Entry {
    match error.object("data").first_text(&["message"]) {
        _ if error.text("name") == "MessageAbortedError" => Entry::interrupted(),
        Some(message) => Entry::message(Role::Error, message),
        None => Entry::new(Kind::Notice(Role::Error), "The request to the model failed."),
    }
}
