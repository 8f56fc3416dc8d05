//! GitHub Copilot CLI's events.

use std::path::{Path, PathBuf};

use ringside_model::{
    entry::{Entry, ToolResult, labels},
    facts::{Fact, TitleRank, Usage, UsageKind},
    json::{Fields, Json},
    markup::{element, escape, join},
    rewinds::{RecordId, TurnMark},
    tools,
};
use ringside_protocol::Role;
use serde::Deserialize;

use crate::{
    agent::{Agent, Base, Home},
    containers::log::EarlierLines,
    opening::{JsonLayout, Opening},
    provider::{ActivityReader, FileRole, Provider, TurnReader},
    providers::common::{
        activity, dated, name_above, of_subagent_if, unless_known, usage_with_cache,
    },
    session::SessionFile,
    side_files::SideFiles,
};

const FILES: &[&str] = &["*/events.jsonl", "*.jsonl"];
const SHUTDOWN: &str = "\"session.shutdown\"";
const USAGE: &str = "\"session.usage_record\"";
const TOKENS: [&str; 4] = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"];
/// There are well over a hundred, of which most only report progress.
const TYPES: &[&str] = &[
    "abort",
    "assistant.*",
    "hook.*",
    "model.*",
    "permission.*",
    "session.*",
    "skill.*",
    "subagent.*",
    "system.*",
    "tool.*",
    "user.*",
];

pub struct CopilotCli;

impl Provider for CopilotCli {
    fn name(&self) -> &'static str {
        "GitHub Copilot CLI events"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "copilot-cli",
            name: "Copilot CLI",
            resume: Some("copilot --resume="),
            homes: &[
                Home { base: Base::User, folder: ".copilot/session-state", files: FILES },
                Home {
                    base: Base::Variable("COPILOT_HOME"),
                    folder: "session-state",
                    files: FILES,
                },
            ],
        }]
    }

    fn belongings(&self, session: &SessionFile) -> Vec<PathBuf> {
        ["workspace.yaml", "plan.md", "checkpoints", "rewind-file-snapshots"]
            .map(|name| session.path.with_file_name(name))
            .into()
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        (name_above(path, 0) == "events.jsonl" && name_above(path, 2) == "session-state")
            .then_some(FileRole::SessionOfFolder)
    }

    /// They would pass for a capture.
    fn layout(&self, opening: &Opening) -> Option<JsonLayout> {
        (!opening.is_array && ["type", "data", "id", "parentId"].iter().all(|key| opening.has(key)))
            .then(|| opening.layout())
    }

    fn recognises(&self, record: &Fields) -> bool {
        record.get("data").is_object()
            && record.has("id")
            && record.iter().any(|(key, _)| key == "parentId")
            && self.unknown_type(record).is_none()
    }

    fn decode(&self, event: &Fields) -> Vec<Entry> {
        let data = event.object("data");
        let call = |it: &Fields| {
            tools::call(
                &it.text("toolCallId"),
                &it.first(&["name", "toolName"]).text(),
                it.get("arguments"),
            )
        };
        let entries = match &*event.text("type") {
            "user.message"
                if !event.has("agentId") && !matches!(&*data.text("source"), "" | "user") =>
            {
                vec![Entry::aside("Added by Copilot", data.text("content"))]
            }
            "user.message" => {
                let attached = data.objects("attachments").map(|it| {
                    Entry::aside("Attachment", escape(&it.first(&["displayName", "path"]).text()))
                });
                [Entry::message(Role::User, data.text("content"))]
                    .into_iter()
                    .chain(attached)
                    .collect()
            }
            "assistant.message" => {
                let said = [
                    Entry::message(Role::Thinking, data.text("reasoningText")),
                    Entry::message(Role::Assistant, data.text("content")),
                ];
                said.into_iter().chain(data.objects("toolRequests").map(|it| call(&it))).collect()
            }
            "assistant.reasoning" => vec![Entry::message(Role::Thinking, data.text("content"))],
            "tool.user_requested" => vec![call(&data)],
            "tool.execution_complete" => result(&data),
            "session.task_complete" => vec![Entry::message(Role::Assistant, data.text("summary"))],
            "session.error" => vec![Entry::message(Role::Error, data.text("message"))],
            "session.compaction_complete" if data.get("success").source() != "false" => vec![
                Entry::compaction(),
                Entry::aside(labels::SUMMARY, data.text("summaryContent")),
            ],
            "system.notification" => vec![Entry::aside(
                "Background task",
                element(&data.text("content"), "system_notification"),
            )],
            "skill.invoked" => vec![
                Entry::message(Role::SkillAttached, data.text("content"))
                    .labelled(data.text("name")),
            ],
            "abort" => vec![Entry::interrupted()],
            _ => Vec::new(),
        };
        dated(
            of_subagent_if(event.has("agentId") || data.has("parentToolCallId"), entries),
            self.time(event),
        )
    }

    fn unknown_type(&self, event: &Fields) -> Option<String> {
        unless_known(&event.text("type"), TYPES)
    }

    fn turn_reader(&self) -> Option<TurnReader> {
        Some(|event, _| match &*event.text("type") {
            "user.message" if !event.has("agentId") => {
                Some(TurnMark::Prompt { id: Some(RecordId::of(&event.text("id"))), parent: None })
            }
            "session.snapshot_rewind" => {
                Some(TurnMark::RevertTo(RecordId::of(&event.object("data").text("upToEventId"))))
            }
            _ => None,
        })
    }

    fn describe(&self, event: &Fields) -> Vec<Fact> {
        let data = event.object("data");
        let context = data.object("context");
        let facts = [
            Some(Fact::Agent("copilot-cli")),
            data.owned(&["sessionId"]).map(Fact::NativeId),
            context.owned(&["cwd"]).map(Fact::Folder),
            context.owned(&["branch"]).map(Fact::Branch),
            data.owned(&["model", "currentModel", "newModel", "selectedModel"])
                .filter(|_| !event.has("agentId"))
                .map(Fact::Model),
            self.time(event).map(Fact::Time),
        ];
        facts.into_iter().flatten().collect()
    }

    fn describe_side_files(&self, side_files: &SideFiles) -> Vec<Fact> {
        #[derive(Default, Deserialize)]
        struct Workspace {
            name: Option<String>,
            summary: Option<String>,
            cwd: Option<String>,
        }
        let source = side_files.read("workspace.yaml").unwrap_or_default();
        let Workspace { name, summary, cwd } =
            serde_saphyr::from_slice(&source).unwrap_or_default();
        Fact::title(TitleRank::Generated, &name.or(summary).unwrap_or_default())
            .into_iter()
            .chain(cwd.map(Fact::Folder))
            .collect()
    }

    /// Older versions tell of input only as they exit, and then as totals.
    fn activity_reader(&self, earlier: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        let (mut last, mut has_own_records) = (None, false);
        Some(activity(&[SHUTDOWN, USAGE], move |event| match &*event.text("type") {
            "session.usage_record" => {
                let tokens = event.object("data").object("usage");
                has_own_records = true;
                vec![Usage {
                    response_id: event.owned(&["id"]),
                    kind: UsageKind::Aside.when(event.has("agentId")),
                    ..usage_with_cache(&tokens, TOKENS, tokens.owned(&["model"]))
                }]
            }
            "session.shutdown" if !has_own_records && earlier.last_containing(USAGE).is_none() => {
                let before = last.replace(totals(event));
                gains(
                    totals(event),
                    &before
                        .or_else(|| {
                            Some(totals(&earlier.last_containing(SHUTDOWN)?.view().fields()))
                        })
                        .unwrap_or_default(),
                )
            }
            _ => Vec::new(),
        }))
    }
}

fn totals(shutdown: &Fields) -> Vec<Usage> {
    let usage = |(model, it): (&str, Json)| Usage {
        response_id: shutdown.owned(&["id"]).map(|id| id + model),
        ..usage_with_cache(&it.get("usage").fields(), TOKENS, Some(model.into()))
    };
    shutdown.object("data").object("modelMetrics").iter().map(usage).collect()
}

/// What the totals of each model have gained. Totals that have fallen were counted anew.
fn gains(totals: Vec<Usage>, earlier: &[Usage]) -> Vec<Usage> {
    let gain = |now: &Usage| {
        let before = earlier.iter().find(|it| it.model == now.model)?;
        Some(Usage {
            input: now.input.checked_sub(before.input)?,
            output: now.output.checked_sub(before.output)?,
            cache_read: now.cache_read.checked_sub(before.cache_read)?,
            cache_write: now.cache_write.checked_sub(before.cache_write)?,
            ..now.clone()
        })
    };
    totals
        .into_iter()
        .map(|now| Usage { kind: UsageKind::Sum, ..gain(&now).unwrap_or(now) })
        .collect()
}

fn result(data: &Fields) -> Vec<Entry> {
    let (id, error) = (data.text("toolCallId"), data.object("error"));
    if matches!(&*error.text("code"), "rejected" | "denied") {
        return Entry::refusal(
            &id,
            error.text("message").split_once("User feedback: ").unwrap_or_default().1,
        );
    }
    let text = join([data.object("result").text("content"), error.text("message")], "\n");
    let code = text
        .trim_end()
        .strip_suffix('>')
        .and_then(|it| it.rsplit_once("with exit code ")?.1.parse().ok());
    vec![Entry::outcome(
        ToolResult { failed: !data.is_true("success"), ..ToolResult::of(&id) }.exited(code),
        text,
    )]
}
