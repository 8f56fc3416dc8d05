//! `ringside hook`. It prints nothing, since agents take what a hook prints for a decision.

use std::io::{self, IsTerminal, Read};

use ringside_model::{
    json::{Fields, JsonBuf},
    progress::{progress, progress_of_call},
    text::title_of,
    tools,
    transcript::now,
};
use ringside_protocol::{Progress, Step};

use super::{CliResult, folders::notes_folder};
use crate::notes::Notes;

/// An event may hold a tool's whole output.
const EVENT_BYTES: u64 = 64 << 20;

pub fn hook(event: Option<String>) -> CliResult {
    let (mut bytes, since) = (Vec::new(), now());
    match event {
        Some(event) => bytes = event.into(),
        None if io::stdin().is_terminal() => {
            return Err(
                "An agent's hook runs this command. docs/attention.md has the lines to paste."
                    .into(),
            );
        }
        None => _ = io::stdin().take(EVENT_BYTES).read_to_end(&mut bytes)?,
    }
    let event =
        JsonBuf::parse(&bytes).map_err(|_| "The hook's event is not JSON of at most 64 MiB.")?;
    let event = event.view().fields();
    let session = event
        .first_text(&["session_id", "thread-id"])
        .ok_or("The hook's event names no session.")?;
    let Some(progress) = progress_in(&event) else { return Ok(()) };
    let folder = notes_folder().ok_or("There is no home folder to keep the event in.")?;
    Ok(Notes::at(Some(folder)).note_hook(&session, &Progress { since, ..progress })?)
}

/// What an event of Claude Code, Codex, Gemini CLI or Qwen Code says of its session's state.
fn progress_in(event: &Fields) -> Option<Progress> {
    let call = |step| {
        progress_of_call(&tools::call("", &event.text("tool_name"), event.get("tool_input")), step)
    };
    let said = |step, keys: &[&str]| Some(progress(step, &event.first(keys).text(), None));
    match &*event.first_text(&["hook_event_name", "type"])? {
        "PermissionRequest" => call(Step::Permission),
        "PreToolUse" | "BeforeTool" => call(Step::Running),
        "Notification" => match &*event.text("notification_type") {
            "permission_prompt" => said(Step::Permission, &["message"]),
            "ToolPermission" => Some(confirmation(&event.object("details"))),
            "elicitation_dialog" => said(Step::Question, &["message"]),
            _ => None,
        },
        "UserPromptSubmit" | "PostToolUse" | "PostToolUseFailure" | "BeforeAgent" | "AfterTool" => {
            Some(progress(Step::Thinking, "", None))
        }
        "Stop" | "AfterAgent" | "agent-turn-complete" => said(
            Step::Reply,
            &["last_assistant_message", "prompt_response", "last-assistant-message"],
        ),
        "StopFailure" => said(Step::Error, &["last_assistant_message", "error_details", "error"]),
        "SessionEnd" | "Interrupt" => Some(progress(Step::Stopped, "", None)),
        _ => None,
    }
}

/// Gemini CLI's message names only the kind of tool, so the words come from its details.
fn confirmation(details: &Fields) -> Progress {
    let action = match &*details.text("type") {
        "exec" => "this command",
        "edit" => "an edit",
        _ => "this tool",
    };
    let subject = details.first_text(&["command", "filePath", "toolDisplayName", "prompt"]);
    let text = title_of(&format!("Allow {action}? {}", subject.unwrap_or_default()));
    Progress { text, ..progress(Step::Permission, "", None) }
}
