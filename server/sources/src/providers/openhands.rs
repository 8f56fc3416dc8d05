//! OpenHands's conversations: a folder with a file for each event, or in older versions one array of them.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use ringside_model::{
    entry::{Entry, ToolResult, labels},
    error::Result,
    facts::{Fact, Usage, UsageKind},
    json::{Fields, Json, JsonBuf},
    markup::join,
    tools,
};
use ringside_protocol::Role;
use serde_json::json;

use crate::{
    agent::{Agent, Base, Home},
    containers::{
        conversion::{Convert, Output, of_array},
        document::Span,
        log::EarlierLines,
    },
    heading::Heading,
    provider::{ActivityReader, FileRole, Provider, Start},
    providers::{
        blocks,
        common::{
            activity, dated, local_time, name_above, side_json, unless_known, usage_with_cache,
        },
    },
    session::SessionFile,
};

const FILES: &[&str] = &["*/events/event-00000-*.json"];
const KINDS: &[&str] = &[
    "ACPToolCallEvent",
    "ActionEvent",
    "AgentErrorEvent",
    "Condensation*",
    "Conversation*",
    "HookExecutionEvent",
    "InterruptEvent",
    "LLMCompletionLogEvent",
    "MessageEvent",
    "ObservationEvent",
    "PauseEvent",
    "SystemPromptEvent",
    "TokenEvent",
    "UserRejectObservation",
];
/// It also holds keys, so only the model, the folder and the usage are taken from it.
const STATE: &str = "base_state.json";

pub struct OpenHands;

impl Provider for OpenHands {
    fn name(&self) -> &'static str {
        "OpenHands conversations"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "openhands",
            name: "OpenHands",
            resume: Some("openhands --resume"),
            homes: &[
                Home { base: Base::User, folder: ".openhands/conversations", files: FILES },
                Home {
                    base: Base::Variable("OPENHANDS_PERSISTENCE_DIR"),
                    folder: "conversations",
                    files: FILES,
                },
                Home {
                    base: Base::Variable("OPENHANDS_CONVERSATIONS_DIR"),
                    folder: "",
                    files: FILES,
                },
            ],
        }]
    }

    /// The first event stands for the conversation.
    fn role(&self, path: &Path) -> Option<FileRole> {
        match number_of(path) {
            Some(0) => Some(FileRole::Session),
            Some(_) => Some(FileRole::Side),
            None => (name_above(path, 0) == STATE).then_some(FileRole::Side),
        }
    }

    fn other_files(&self, event: &Path) -> Vec<PathBuf> {
        event
            .parent()
            .into_iter()
            .flat_map(|events| [events.into(), events.with_file_name(STATE)])
            .collect()
    }

    fn belongings(&self, session: &SessionFile) -> Vec<PathBuf> {
        Vec::from_iter(number_of(&session.path).map(|_| self.other_files(&session.path))).concat()
    }

    fn extract(&self, file: &SessionFile) -> Option<Vec<u8>> {
        let state =
            (name_above(&file.path, 0) == STATE).then(|| side_json(&file.side_files(), STATE))?;
        let (folder, model) =
            (state.get("workspace").get("working_dir"), state.get("agent").get("llm").get("model"));
        let kept = json!({"id": state.get("id"), "stats": state.get("stats"), "workspace": {"working_dir": folder}, "agent": {"llm": {"model": model}}});
        Some(kept.to_string().into())
    }

    fn conversion(&self, start: &Start) -> Option<Convert> {
        if start.is_array_with(&["id", "source"])
            && ["action", "observation", "kind"].iter().any(|key| start.opening.has(key))
        {
            return Some(of_array);
        }
        (number_of(start.path).is_some() && start.is_object_with(&["id", "source"]))
            .then_some(of_folder)
    }

    fn decode(&self, event: &Fields) -> Vec<Entry> {
        dated(if event.has("kind") { decode(event) } else { decode_older(event) }, self.time(event))
    }

    fn time(&self, event: &Fields) -> Option<i64> {
        local_time(event.get("timestamp"))
    }

    fn unknown_type(&self, event: &Fields) -> Option<String> {
        unless_known(&event.first_text(&["kind"])?, KINDS)
    }

    fn describe(&self, _: &Fields) -> Vec<Fact> {
        vec![Fact::Agent("openhands")]
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["\"prompt_tokens\""], |event| {
            let response = event.object("tool_call_metadata").object("model_response");
            let tokens = [event.object("usage"), response.object("usage")]
                .into_iter()
                .find(|it| it.has("prompt_tokens"))?;
            let keys =
                ["prompt_tokens", "completion_tokens", "cache_read_tokens", "cache_write_tokens"];
            let usage = usage_with_cache(
                &tokens,
                keys,
                tokens.owned(&["model"]).or_else(|| response.owned(&["model"])),
            );
            Some(Usage {
                response_id: tokens.owned(&["response_id"]).or_else(|| response.owned(&["id"])),
                kind: UsageKind::Aside.when(!event.has("source")),
                ..usage
            })
        }))
    }
}

/// That in the name of an event's file.
fn number_of(path: &Path) -> Option<u64> {
    name_above(path, 0)
        .strip_prefix("event-")?
        .strip_suffix(".json")?
        .split_once('-')?
        .0
        .parse()
        .ok()
}

fn of_folder(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let state = side_json(&file.side_files().above(), STATE);
    let usages = |metrics: Json<'_>| match metrics.get("token_usages").items() {
        each if each.is_empty() => vec![JsonBuf::from(metrics.get("accumulated_token_usage"))],
        each => each.into_iter().map(JsonBuf::from).collect(),
    };
    let mut unplaced: Vec<_> = state
        .get("stats")
        .get("usage_to_metrics")
        .fields()
        .iter()
        .flat_map(|(_, it)| usages(it))
        .map(Some)
        .collect();
    let places: HashMap<_, _> = unplaced
        .iter()
        .flatten()
        .zip(0..)
        .map(|(it, index)| (it.get("response_id").to_text(), index))
        .collect();

    let entries = file.path.parent().map(|it| file.disk.list(it)).unwrap_or_default();
    let mut events: Vec<_> =
        entries.into_iter().filter_map(|it| Some((number_of(&it)?, it))).collect();
    events.sort();
    for (_, path) in events {
        let blob = file.disk.blob(&path, file.deadline)?;
        let event = Span::whole(&*blob);
        match event
            .members()?
            .text("llm_response_id")
            .and_then(|id| unplaced[*places.get(&id)?].take())
        {
            Some(usage) => out.copy_with(&event, "usage", &usage)?,
            None => out.copy(&event)?,
        }
    }
    unplaced.iter().flatten().try_for_each(|usage| out.record(&json!({"usage": usage})))?;
    Ok(Heading {
        native_id: state.view().fields().owned(&["id"]).or_else(|| {
            (name_above(&file.path, 3) == "conversations").then(|| name_above(&file.path, 2).into())
        }),
        cwd: state.get("workspace").fields().owned(&["working_dir"]),
        model: state.get("agent").get("llm").fields().owned(&["model"]),
        ..Heading::default()
    })
}

fn decode(event: &Fields) -> Vec<Entry> {
    let (id, tool) = (event.text("tool_call_id"), event.text("tool_name"));
    let thinking = |of: &Fields| {
        Entry::message(
            Role::Thinking,
            of.owned(&["reasoning_content"]).unwrap_or_else(|| {
                join(of.objects("thinking_blocks").map(|it| it.text("thinking")), "\n\n")
            }),
        )
    };
    match &*event.text("kind") {
        "MessageEvent" => {
            let message = event.object("llm_message");
            let role = match &*event.text("source") {
                "user" => Role::User,
                "agent" => Role::Assistant,
                _ => Role::System,
            };
            [
                vec![thinking(&message)],
                blocks::plain(role, message.get("content")),
                blocks::plain(Role::SkillAttached, event.get("extended_content")),
            ]
            .concat()
        }
        "ActionEvent" => {
            let action = event.object("action").without(&["kind"]);
            let own = match &*tool {
                "finish" => Entry::message(Role::Assistant, action.text("message")),
                "think" => Entry::message(Role::Thinking, action.text("thought")),
                _ if event.has("action") => tools::call(
                    &id,
                    &tool,
                    JsonBuf::of(action.with("description", event.get("summary"))).view(),
                ),
                _ => tools::call(&id, &tool, event.object("tool_call").get("arguments")),
            };
            [vec![thinking(event)], blocks::plain(Role::Assistant, event.get("thought")), vec![own]]
                .concat()
        }
        "ObservationEvent" if !matches!(&*tool, "finish" | "think") => {
            let seen = event.object("observation");
            // A command that still runs has the code -1.
            let result = ToolResult { failed: seen.is_true("is_error"), ..ToolResult::of(&id) }
                .exited(seen.get("exit_code").as_i64().filter(|&code| code > 0));
            vec![blocks::result(result, seen.first(&["content", "output"]))]
        }
        "AgentErrorEvent" => vec![Entry::outcome(
            ToolResult { failed: true, ..ToolResult::of(&id) },
            event.text("error"),
        )],
        "UserRejectObservation" => Entry::refusal(
            &id,
            Some(&*event.text("rejection_reason"))
                .filter(|it| !it.starts_with("User rejected"))
                .unwrap_or_default(),
        ),
        "ConversationErrorEvent" => {
            vec![Entry::message(Role::Error, event.first(&["detail", "code"]).text())]
        }
        "Condensation" => {
            vec![Entry::compaction(), Entry::aside(labels::SUMMARY, event.text("summary"))]
        }
        "PauseEvent" | "InterruptEvent" => vec![Entry::interrupted()],
        _ => Vec::new(),
    }
}

fn decode_older(event: &Fields) -> Vec<Entry> {
    let (arguments, action) = (event.object("args"), event.text("action"));
    let said = |role, keys: &[&str]| {
        Entry::message(role, arguments.first_text(keys).unwrap_or_else(|| event.text("message")))
    };
    match (&*action, &*event.text("observation")) {
        ("system" | "recall" | "change_agent_state" | "null", _)
        | ("", "" | "recall" | "agent_state_changed" | "think" | "null") => Vec::new(),
        ("message", _) => vec![said(
            if event.text("source") == "user" { Role::User } else { Role::Assistant },
            &["content"],
        )],
        ("finish", _) => vec![said(Role::Assistant, &["final_thought"])],
        ("think", _) => vec![said(Role::Thinking, &["thought"])],
        ("condensation", _) => {
            vec![Entry::compaction(), Entry::aside(labels::SUMMARY, arguments.text("summary"))]
        }
        ("", "error") if !event.has("cause") => {
            vec![Entry::message(Role::Error, event.text("content"))]
        }
        ("", seen) => {
            let extras = event.object("extras");
            let code = extras
                .object("metadata")
                .get("exit_code")
                .as_i64()
                .or(extras.get("exit_code").as_i64())
                .filter(|&code| code > 0);
            let failed = seen == "error" || event.text("content").starts_with("ERROR:");
            let result = ToolResult {
                failed,
                refused: seen == "user_rejected",
                ..ToolResult::of(event.get("cause").source())
            };
            vec![Entry::outcome(result.exited(code), event.text("content"))]
        }
        (name, _) => {
            let (id, thought) = (
                event.get("id").source(),
                Entry::message(Role::Assistant, arguments.text("thought")),
            );
            vec![
                thought,
                match name {
                    "run" => tools::shell(id, name, &arguments.text("command")),
                    _ => tools::call(id, name, JsonBuf::of(arguments.without(&["thought"])).view()),
                },
            ]
        }
    }
}
