//! The parts of OpenCode's messages, which its exports and its live events share.

use ringside_protocol::{BodyKind, Role};
use serde::{Deserialize, Serialize};

use crate::{
    entry::{Entry, Kind, ToolResult},
    json::Fields,
    markup::data_url,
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

/// The entries of a part: none, one, or a call and its result.
pub fn decode_part(author: Author, part: &Fields) -> Vec<Entry> {
    let role = if let Author::User = author { Role::User } else { Role::Assistant };
    let aside = |label| Entry::message(Role::System, part.text("text")).labelled(label);
    vec![match (&*part.text("type"), author) {
        ("text", Author::Summary) => aside("Compaction summary"),
        ("text", _) if part.is_true("synthetic") => aside("Added by OpenCode"),
        ("text", _) => Entry::message(role, part.text("text")),
        ("reasoning", _) => Entry::message(Role::Thinking, part.text("text")),
        ("file", _) => match data_url(&part.text("url")) {
            Some(image) => Entry::message(role, "").with_images(vec![image]),
            None => Entry::message(Role::System, part.text("filename")).labelled("Attachment"),
        },
        ("compaction", _) => Entry::notice("The conversation was compacted here."),
        ("tool", _) => return tool(part),
        _ => return Vec::new(),
    }]
}

fn tool(part: &Fields) -> Vec<Entry> {
    let (id, name, state) = (part.text("callID"), part.text("tool"), part.object("state"));
    let call = tools::call(&id, &name, state.get("input"));
    let exit = state.object("metadata").get("exit").as_f64();
    let (text, failed) = match &*state.text("status") {
        "completed" => (state.text("output"), exit.is_some_and(|code| code != 0.0)),
        "error" => (state.text("error"), true),
        _ => return vec![call],
    };
    let (body, inner) = match &*name {
        "task" => (BodyKind::Markdown, between(&text, "<task_result>", "</task_result>")),
        "read" => (BodyKind::Terminal, between(&text, "<content>", "</content>")),
        _ => (BodyKind::Terminal, None),
    };
    let images = state.objects("attachments").filter_map(|file| data_url(&file.text("url")));
    let result = ToolResult { failed, body, ..ToolResult::of(&id) };
    vec![call, Entry::outcome(result, inner.unwrap_or(&text)).with_images(images.collect())]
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
