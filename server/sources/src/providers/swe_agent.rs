//! The trajectories of SWE-agent and mini-swe-agent. Both retell a run as messages, and end with its patch.

use std::path::Path;

use ringside_model::{
    edits::{FileEdit, edits_of_rows},
    entry::{Entry, ToolResult, labels},
    error::{Result, unavailable},
    facts::{Fact, Usage, UsageKind},
    json::{Fields, Json, JsonBuf},
    markup::{element, fence_output},
    progress::TurnSignal,
    tools,
};
use ringside_protocol::Role;
use serde_json::json;

use crate::{
    agent::Agent,
    containers::{
        conversion::{Convert, Output},
        document::{Members, Span},
        log::EarlierLines,
    },
    heading::Heading,
    opening::Opening,
    provider::{ActivityReader, FileRole, Provider, Start},
    providers::{
        blocks,
        common::{dated, unquoted, usage_with_cache},
    },
    session::SessionFile,
};

const MINI: &str = "mini-swe-agent";
const SUBMISSION: &str = "submission";

pub struct SweAgent;

impl Provider for SweAgent {
    fn name(&self) -> &'static str {
        "SWE-agent and mini-swe-agent trajectories"
    }

    fn agents(&self) -> &'static [Agent] {
        const { &[Agent::named("swe-agent", "SWE-agent"), Agent::named(MINI, MINI)] }
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        (path.extension()? == "traj").then_some(FileRole::Session)
    }

    fn conversion(&self, start: &Start) -> Option<Convert> {
        let is_whole = start.is_object_with(&["trajectory"])
            && (start.opening.has("environment") || start.mentions("\"observation\""));
        let is_mini = (start.is_object_with(&["info"]) && start.mentions("\"model_stats\""))
            || start.is_object_with(&["trajectory_format"])
            || (start.is_array_with(&["role"]) && start.mentions("\"<returncode>"));
        (is_whole || is_mini).then_some(convert)
    }

    fn decode(&self, message: &Fields) -> Vec<Entry> {
        let text = blocks::result(ToolResult::default(), message.get("content")).text;
        let entries = match &*message.text("role") {
            _ if message.has(SUBMISSION) => patch(&message.text(SUBMISSION)),
            "system" => vec![Entry::aside(labels::INSTRUCTIONS, text)],
            "assistant" => reply(message, &text),
            _ if message.is_true("isResult") => vec![result(&message.object("extra"), &text)],
            "user" if message.is_true("isTask") => task(&text),
            _ => vec![Entry::message(Role::System, fence_output(&text))],
        };
        dated(entries, self.time(message))
    }

    fn turn_signal(&self, message: &Fields) -> Option<TurnSignal> {
        (message.has(SUBMISSION) || message.text("role") == "exit").then_some(TurnSignal::Ended)
    }

    fn time(&self, message: &Fields) -> Option<i64> {
        message
            .get("timestamp")
            .as_time()
            .or_else(|| message.object("extra").get("timestamp").as_time())
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(Box::new(Self))
    }
}

/// Most edits are commands, so only the patch tells what changed.
impl ActivityReader for SweAgent {
    fn read(&mut self, message: &Fields, rows: &[Entry]) -> Vec<Fact> {
        let (response, totals) =
            (message.object("extra").object("response"), message.object("model_stats"));
        let tokens = response.object("usage");
        let tokens = tokens
            .clone()
            .with("cached", tokens.object("prompt_tokens_details").get("cached_tokens"));
        let own = usage_with_cache(
            &tokens,
            ["prompt_tokens", "completion_tokens", "cached", "cache_creation_input_tokens"],
            response.owned(&["model"]),
        );
        let all = Usage {
            kind: UsageKind::Sum,
            ..usage_with_cache(
                &totals,
                ["tokens_sent", "tokens_received", "", ""],
                message.owned(&["model"]),
            )
        };
        let usage =
            [own, all].into_iter().filter(|it| it.input > 0 || it.output > 0).map(Fact::Usage);
        let edits = edits_of_rows(if message.has(SUBMISSION) { rows } else { &[] });
        usage.chain(edits.into_iter().map(|it| it.fact)).collect()
    }

    fn usage_marks(&self) -> &'static [&'static str] {
        &["\"usage\"", "\"model_stats\""]
    }
}

fn convert(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let whole = Span::whole(&*file.blob);
    let run = if Opening::of(&file.blob.read_from(0, 1 << 10)?).is_array {
        Members::default()
    } else {
        whole.members()?
    };
    let messages = run.span("history").or(run.span("messages"));
    if messages.is_none() && run.span("trajectory").is_some() {
        return Err(unavailable(format!(
            "{} is cut short: it ends before its history.",
            file.path.display()
        )));
    }
    let (mut unanswered, mut has_task, mut last) = (0, false, JsonBuf::default());
    for span in messages.unwrap_or(&whole).elements() {
        let span = span?;
        last = span.value()?.unwrap_or_default();
        let message = last.view().fields();
        match &*message.text("role") {
            _ if message.is_true("is_demo") => {}
            "assistant" => {
                unanswered = SweAgent
                    .decode(&message)
                    .iter()
                    .filter(|it| it.role() == Role::ToolRun)
                    .count();
                out.copy(&span)?;
            }
            "user" | "tool" | "exit" if unanswered > 0 => {
                unanswered -= 1;
                out.copy_with(&span, "isResult", &true)?;
            }
            "user" if !std::mem::replace(&mut has_task, true) => {
                out.copy_with(&span, "isTask", &true)?;
            }
            _ => out.copy(&span)?,
        }
    }

    let (info, config) = (run.get("info"), unquoted(run.get("replay_config").view()));
    let model = [
        info.get("config").get("model").get("model_name"),
        config.get("agent").get("model").get("name"),
    ]
    .into_iter()
    .find_map(Json::some_text);
    let submission = info.get(SUBMISSION).some_text().unwrap_or_else(|| last.get("content").text());
    out.record(
        &json!({SUBMISSION: submission, "model_stats": info.get("model_stats"), "model": model}),
    )?;
    let first_step = run
        .elements("trajectory")
        .next()
        .transpose()?
        .map(|it| it.members())
        .transpose()?
        .unwrap_or_default();
    Ok(Heading {
        agent: run.span("history").is_none().then(|| MINI.into()),
        cwd: unquoted(first_step.get("state").view())
            .view()
            .fields()
            .owned(&["working_dir"])
            .or_else(|| info.get("config").get("environment").fields().owned(&["cwd"])),
        model: model.map(Into::into),
        ..Heading::default()
    })
}

/// The task stands in a template.
fn task(text: &str) -> Vec<Entry> {
    const FRAMES: [[&str; 2]; 4] = [
        ["ISSUE:\n", "\nINSTRUCTIONS:"],
        ["<pr_description>", "</pr_description>"],
        ["Please solve this issue: ", "\nYou can execute bash commands"],
        ["Your task: ", "\nPlease reply with"],
    ];
    let framed = FRAMES.iter().find_map(|[start, end]| {
        text.split_once(start).map(|(_, rest)| rest.rsplit_once(end).unwrap_or((rest, "")))
    });
    let (task, rest) = framed.unwrap_or((text, ""));
    vec![Entry::message(Role::User, task.trim()), Entry::aside(labels::INSTRUCTIONS, rest.trim())]
}

/// Ids repeat, so calls have none, and are answered in order.
fn reply(message: &Fields, text: &str) -> Vec<Entry> {
    let fenced = ["```bash\n", "```mswea_bash_command\n"].iter().find_map(|start| {
        let (before, rest) = text.split_once(start)?;
        Some((before, rest.rsplit_once("\n```")?.0))
    });
    let call = |it: Fields| {
        tools::call("", &it.object("function").text("name"), it.object("function").get("arguments"))
    };
    let mut calls: Vec<_> = message.objects("tool_calls").map(call).collect();
    let (said, command) = match message.first_text(&["action"]) {
        _ if !calls.is_empty() => (text.into(), None),
        Some(action) => (message.text("thought"), Some(action)),
        None => fenced
            .map_or((text.into(), None), |(said, command)| (said.into(), Some(command.into()))),
    };
    calls.extend(command.map(|command| tools::shell("", "bash", &command)));
    [
        vec![
            Entry::message(Role::Thinking, message.text("reasoning_content")),
            Entry::message(Role::Assistant, said.trim()),
        ],
        calls,
    ]
    .concat()
}

fn result(extra: &Fields, text: &str) -> Entry {
    let code =
        extra.get("returncode").as_i64().or_else(|| element(text, "returncode").parse().ok());
    let printed = text
        .split_once("<output>")
        .and_then(|(_, rest)| rest.rsplit_once("</output>"))
        .map_or(text, |(printed, _)| printed);
    let result = ToolResult {
        failed: extra.text("interrupt_type") == "FormatError"
            || text.starts_with("Your proposed edit has introduced new syntax error"),
        ..ToolResult::default()
    }
    .exited(code);
    Entry::outcome(
        result,
        extra.get("raw_output").as_str().unwrap_or(printed.trim_start_matches('\n').into()),
    )
}

/// An edit for each file of a patch in git's format.
fn patch(patch: &str) -> Vec<Entry> {
    let patch = format!("\n{}", patch.trim_start());
    let edit = |file: &str| {
        let path = file.lines().next().unwrap_or_default().rsplit(" b/").next().unwrap_or_default();
        let (id, diff) = (
            format!("{SUBMISSION} {path}"),
            FileEdit::default().with_diff(&format!("diff {file}")).diff,
        );
        [tools::edit(&id, SUBMISSION, path, diff), Entry::outcome(ToolResult::of(&id), "")]
    };
    patch.split("\ndiff --git ").skip(1).flat_map(edit).collect()
}
