//! The parts of Gemini's messages. They have no `type`: the name of a member says what each is.
//!
//! Its REST interface writes those names in camel case, and its Python library in snake case.

use ringside_model::{
    entry::{Entry, Kind, ToolResult},
    json::{Fields, Json},
    tools,
};
use ringside_protocol::Role;

use super::blocks;

pub const DOCUMENT_NOT_SHOWN: &str = "An attached document is not shown.";

const CALL: &[&str] = &["functionCall", "function_call"];
const RESPONSE: &[&str] = &["functionResponse", "function_response"];
const CODE: &[&str] = &["executableCode", "executable_code"];
const CODE_RESULT: &[&str] = &["codeExecutionResult", "code_execution_result"];
const INLINE: &[&str] = &["inlineData", "inline_data"];
const FILE: &[&str] = &["fileData", "file_data"];

/// The raw row of a part that is neither plain text nor an image.
pub fn part(part: &Fields) -> Option<Entry> {
    let member = |names| Some(part.first(names)).filter(|it| it.is_object()).map(Json::fields);
    Some(if let Some(call) = member(CALL) {
        tools::call(&call.text("id"), &call.text("name"), call.get("args"))
    } else if let Some(answer) = member(RESPONSE) {
        response(&answer)
    } else if let Some(code) = member(CODE) {
        tools::call_with_text("", "code_execution", &code.text("code"))
    } else if let Some(result) = member(CODE_RESULT) {
        let failed = result.first_text(&["outcome"]).is_some_and(|it| it != "OUTCOME_OK");
        Entry::outcome(ToolResult { failed, ..ToolResult::default() }, result.text("output"))
    } else if member(INLINE).or_else(|| member(FILE)).is_some() {
        Entry::notice(DOCUMENT_NOT_SHOWN)
    } else if part.is_true("thought") {
        Entry::message(Role::Thinking, part.text("text"))
    } else {
        return None;
    })
}

/// The base64 of the image that a part holds.
pub fn image(part: &Fields) -> Option<String> {
    let inline = part.first(INLINE).fields();
    let is_image = inline.first_text(&["mimeType", "mime_type"])?.starts_with("image/");
    inline.first_text(&["data"]).filter(|_| is_image).map(Into::into)
}

/// Whether a message holds answers that each name their own call.
pub fn has_responses(message: &Fields) -> bool {
    message.objects("parts").any(|part| part.first(RESPONSE).is_object())
}

/// A response has to be an object, so a tool's text comes as the only member of one.
fn response(answer: &Fields) -> Entry {
    let response = answer.get("response");
    let members = response.fields();
    let only_text = match members.iter().collect::<Vec<_>>()[..] {
        [(_, value)] => value.as_str(),
        _ => None,
    };
    let outcome = ToolResult { failed: members.has("error"), ..ToolResult::of(&answer.text("id")) };
    Entry::outcome(outcome, only_text.map_or_else(|| response.pretty(), Into::into))
}

/// The rows of the responses to a call of Gemini CLI or Qwen Code, which ended with this status.
pub fn results(parts: Json, status: &str) -> Vec<Entry> {
    let mut entries = blocks::plain(Role::System, parts);
    for Entry { kind, text, .. } in &mut entries {
        let Kind::Outcome(result) = kind else { continue };
        let is_refused =
            status == "cancelled" && ["denied", "did not allow"].iter().any(|it| text.contains(it));
        let code = text
            .rsplit_once("\nExit Code: ")
            .and_then(|(_, rest)| rest.lines().next()?.trim().parse().ok());
        let failed = !is_refused && (result.failed || status == "error");
        **result = ToolResult { failed, refused: is_refused, ..(**result).clone() }.exited(code);
    }
    entries
}
