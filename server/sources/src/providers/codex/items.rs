//! The rows of the items that the model reads and writes.

use ringside_model::{
    entry::{Entry, ToolResult, labels},
    json::{Fields, Json},
    markup::{element, fence_output, join, leading_element},
    tools,
};
use ringside_protocol::Role;

use crate::providers::blocks;

pub fn decode(item: &Fields) -> Vec<Entry> {
    let id = item.first_text(&["call_id", "id"]).unwrap_or_default();
    let done = |text| Entry::outcome(ToolResult::of(&id), text);
    match &*item.text("type") {
        "message" => match &*item.text("role") {
            "user" => user_message(item),
            "assistant" => blocks::decode(Role::Assistant, item.get("content"), reply),
            _ => Vec::new(),
        },
        "agent_message" => {
            let entries = blocks::plain(Role::System, item.get("content")).into_iter();
            entries.map(|entry| entry.labelled(item.text("author"))).collect()
        }
        "reasoning" => {
            let parts = item.objects("summary").chain(item.objects("content"));
            vec![Entry::message(Role::Thinking, join(parts.map(|part| part.text("text")), "\n\n"))]
        }
        "function_call" => vec![tools::call(&id, &item.text("name"), item.get("arguments"))],
        "custom_tool_call" => vec![tools::call(&id, &item.text("name"), item.get("input"))],
        "local_shell_call" => vec![tools::call(&id, "shell", item.get("action"))],
        "tool_search_call" => vec![tools::call(&id, "tool_search", item.get("arguments"))],
        "web_search_call" => vec![tools::call(&id, "web_search", item.get("action")), done("")],
        "image_generation_call" => {
            let image = item.owned(&["result"]).into_iter().collect();
            let call = tools::call(&id, "image_generation", item.get("revised_prompt"));
            vec![call, done("").with_images(image)]
        }
        "function_call_output" | "custom_tool_call_output" => output(&id, item.get("output")),
        "tool_search_output" => vec![done(&item.get("tools").pretty())],
        _ => Vec::new(),
    }
}

/// Codex sends its own context in the user's name. Current versions say whose each part is.
fn user_message(item: &Fields) -> Vec<Entry> {
    let metadata = item.object("internal_chat_message_metadata_passthrough");
    let kinds = metadata.get("content_item_kinds").items();
    let parts = item.objects("content").map(|part| part.text("text"));
    let kinds: Vec<_> = parts.zip(kinds.into_iter().map(Json::text)).collect();
    blocks::decode(Role::User, item.get("content"), |text| {
        match kinds.iter().find(|(part, _)| part == text).map(|(_, kind)| &**kind) {
            Some("user.text") if !is_image_tag(text) => typed(text),
            Some(kind) if !kind.is_empty() && kind != "unknown" => {
                injected(text).unwrap_or_else(|| vec![Entry::aside("Added by Codex", text)])
            }
            _ => injected(text).unwrap_or_else(|| typed(text)),
        }
    })
}

fn typed(text: &str) -> Vec<Entry> {
    let Some((context, request)) = text.split_once("\n## My request for Codex:\n") else {
        return vec![Entry::message(Role::User, text)];
    };
    let context = context.trim_start_matches("# Context from my IDE setup:").replace("\n## ", "\n");
    vec![Entry::aside("Editor", context.trim()), Entry::message(Role::User, request)]
}

/// These stand on either side of a pasted image.
fn is_image_tag(text: &str) -> bool {
    text == "</image>"
        || leading_element(text).is_some_and(|tag| tag.name == "image" && tag.content.is_empty())
}

/// The rows of text that looks like Codex's own. Most of it is context, which has none.
fn injected(text: &str) -> Option<Vec<Entry>> {
    const OPENINGS: &[&str] = &[
        "# AGENTS.md instructions",
        "Warning: apply_patch was requested via ",
        "Warning: The maximum number of unified exec processes",
    ];
    if is_image_tag(text) || OPENINGS.iter().any(|opening| text.starts_with(opening)) {
        return Some(Vec::new());
    }
    let wrapper = leading_element(text)?;
    let content = wrapper.content;
    Some(match wrapper.name {
        "skill" => {
            vec![Entry::message(Role::SkillAttached, content).labelled(element(content, "name"))]
        }
        "user_shell_command" => vec![Entry::aside("Shell command", fence_output(content))],
        "hook_prompt" => vec![Entry::aside("Hook", content.trim())],
        "environment_context"
        | "user_instructions"
        | "turn_aborted"
        | "user_action"
        | "subagent_notification"
        | "agent_message_board_notification"
        | "recommended_plugins"
        | "goal_context"
        | "codex_internal_context" => Vec::new(),
        name if name.starts_with("external_") => Vec::new(),
        _ => return None,
    })
}

/// How a call ended is only in the words of its output.
fn output(call_id: &str, output: Json) -> Vec<Entry> {
    let result = ToolResult::of(call_id);
    let whole = match output.as_str() {
        Some(text) => Entry::outcome(result.clone(), text),
        None => blocks::result(result.clone(), output),
    };
    let text = &*whole.text;
    let report = Json::parse(text).map(Json::fields).unwrap_or_default();
    let answers = answers(&report);
    if !answers.is_empty() {
        return [vec![Entry::outcome(result, "")], answers].concat();
    } else if is_refusal(text) {
        return Entry::refusal(call_id, "");
    }
    let (result, shown) = match report.get("output").as_str() {
        Some(printed) => {
            (result.exited(report.object("metadata").get("exit_code").as_i64()), printed)
        }
        None => {
            let subagent = report.owned(&["agent_id"]);
            let (result, shown) = under_header(ToolResult { subagent, ..result }, text);
            (result, shown.into())
        }
    };
    vec![Entry::outcome(result, shown).with_images(whole.images.clone())]
}

/// The output of a command or a script comes under a few lines that say how it ended.
fn under_header(result: ToolResult, text: &str) -> (ToolResult, &str) {
    const FAILURES: &[&str] = &[
        "Script failed\n",
        "apply_patch verification failed",
        "exec_command failed",
        "write_stdin failed",
        "execution error",
        "failed to parse function arguments",
        "failed in sandbox",
        "patch rejected",
        "unsupported call",
        "unsupported custom tool call",
    ];
    let failed = FAILURES.iter().any(|opening| text.starts_with(opening));
    let (header, printed) = text.split_once("\nOutput:\n").unwrap_or_default();
    let code = header.lines().find_map(|line| {
        line.strip_prefix("Process exited with code ").or_else(|| line.strip_prefix("Exit code: "))
    });
    let result = ToolResult { failed, ..result }.exited(code.and_then(|code| code.parse().ok()));
    match code {
        _ if header.starts_with("Script ") => (result, printed.trim_start_matches('\n')),
        Some(_) => (result, printed),
        None => (result, text),
    }
}

/// Only a short message of Codex's own says so. Longer output may quote anything.
fn is_refusal(text: &str) -> bool {
    let is_own = ["exec command ", "exec_command failed", "patch ", "rejected "];
    !text.trim().contains('\n')
        && text.contains("rejected by user")
        && is_own.iter().any(|opening| text.starts_with(opening))
}

fn answers(report: &Fields) -> Vec<Entry> {
    let answer = |(_, given): (&str, Json)| {
        let parts = given.get("answers").items().into_iter().map(Json::text);
        join(parts.map(|part| part.strip_prefix("user_note: ").unwrap_or(&part).to_owned()), "\n")
    };
    Entry::answers(&report.object("answers").iter().map(answer).collect::<Vec<_>>())
}

/// A plan comes inside a reply, and reads as a row of its own.
fn reply(text: &str) -> Vec<Entry> {
    let said = |text: &str| Entry::message(Role::Assistant, text.trim_matches('\n'));
    let plan = text.split_once("<proposed_plan>\n").and_then(|(before, rest)| {
        let (plan, after) = rest.split_once("</proposed_plan>")?;
        Some(vec![said(before), said(plan).labelled(labels::PLAN), said(after)])
    });
    plan.unwrap_or_else(|| vec![Entry::message(Role::Assistant, text)])
}
