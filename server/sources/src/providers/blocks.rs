//! Message content as the model APIs spell it: a string, or an array of typed blocks.

use ringside_model::{
    entry::{Entry, ToolResult},
    json::{Fields, Json},
    markup::{data_url, fence, join, leading_element},
    tools,
};
use ringside_protocol::Role;

use super::gemini_parts::{self, DOCUMENT_NOT_SHOWN};

/// The raw rows of a message whose text is all the speaker's own.
pub fn plain(role: Role, content: Json) -> Vec<Entry> {
    if content.is_null() || content.is_array() || content.is_string() {
        decode(role, content, |text| vec![Entry::message(role, text)])
    } else if let Some(text) = content.fields().first_text(&["text"]) {
        vec![Entry::message(role, text)]
    } else {
        vec![Entry::message(role, fence(&content.pretty(), ""))]
    }
}

/// The raw rows of a message. `read_text` says what a block of text is.
///
/// Images join the message's last text, since that is what talks about them.
pub(super) fn decode(
    role: Role,
    content: Json,
    read_text: impl Fn(&str) -> Vec<Entry>,
) -> Vec<Entry> {
    if let Some(text) = content.as_str() {
        return read_text(&text);
    }
    let mut entries = Vec::new();
    let mut images = Vec::new();
    for item in content.items() {
        let block = item.fields();
        match &*block.text("type") {
            "thinking" | "reasoning" => {
                let text = block.first_text(&["thinking", "text"]).unwrap_or_default();
                entries.push(Entry::message(Role::Thinking, text));
            }
            "tool_use" | "server_tool_use" | "mcp_tool_use" | "toolCall" => {
                let (id, name) = (block.text("id"), block.text("name"));
                entries.push(tools::call(&id, &name, block.first(&["input", "arguments"])));
            }
            kind if kind.ends_with("tool_result") => {
                let call_id = block.text("tool_use_id").into();
                let outcome = ToolResult {
                    call_id,
                    failed: block.is_true("is_error"),
                    ..ToolResult::default()
                };
                entries.push(result(outcome, block.get("content")));
            }
            "document" | "file" | "input_file" => {
                entries.push(Entry::notice(DOCUMENT_NOT_SHOWN));
            }
            kind => match image(&block) {
                Some(image) => images.push(image),
                None if kind.contains("image") => {
                    entries.push(Entry::notice("An image that is kept elsewhere is not shown."));
                }
                None if let Some(entry) = gemini_parts::part(&block) => entries.push(entry),
                None => {
                    let text = item.as_str().or_else(|| block.first_text(&["text", "refusal"]));
                    entries.extend(read_text(&text.unwrap_or_default()));
                }
            },
        }
    }
    let own = entries.iter().rposition(|entry| entry.role() == role);
    match own
        .or_else(|| entries.iter().rposition(|entry| entry.label.is_some() && !entry.is_blank()))
    {
        Some(index) => entries[index].images = images,
        None => entries.push(Entry::message(role, "").with_images(images)),
    }
    entries
}

/// The raw row of a tool's result.
pub(super) fn result(outcome: ToolResult, content: Json) -> Entry {
    let mut images = Vec::new();
    let mut read = |item: Json| {
        let block = item.fields();
        if let Some(image) = image(&block) {
            images.push(image);
            return String::new();
        }
        match item.as_str().or_else(|| block.first_text(&["text", "tool_name"])) {
            Some(text) => without_wrappers(&text).to_owned(),
            None if item.is_null() || block.has("text") => String::new(),
            None => item.pretty(),
        }
    };
    let text = if content.is_array() {
        join(content.items().into_iter().map(read), "\n\n")
    } else {
        read(content)
    };
    Entry::outcome(outcome, text).with_images(images)
}

/// Drops what a harness added to a result for the model's eyes only.
fn without_wrappers(output: &str) -> &str {
    let reminded = output.trim_end().strip_suffix("</system-reminder>");
    let output = reminded
        .and_then(|text| text.rsplit_once("\n<system-reminder>"))
        .map_or(output, |(output, _)| output.trim_end_matches('\n'));
    match leading_element(output) {
        Some(error) if error.name == "tool_use_error" && error.after.is_empty() => error.content,
        _ => output,
    }
}

/// The base64 of an image that is embedded in a block.
fn image(block: &Fields) -> Option<String> {
    match &*block.text("type") {
        "image" => block.object("source").owned(&["data"]).or_else(|| block.owned(&["data"])),
        "image_url" | "input_image" => {
            let url = block.get("image_url");
            data_url(&url.as_str().unwrap_or_else(|| url.fields().text("url")))
        }
        "" => gemini_parts::image(block),
        _ => None,
    }
}
