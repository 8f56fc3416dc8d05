//! Pi's sessions: a tree of entries, in which a rewind only starts a branch.

use ringside_model::{
    entry::{Entry, Kind, ToolResult, labels},
    facts::{Fact, TitleRank, Usage, UsageKind},
    json::Fields,
    markup::{fence, fence_output, leading_element},
};
use ringside_protocol::Role;

use crate::{
    agent::{Agent, Base, Home},
    containers::log::EarlierLines,
    provider::{ActivityReader, Provider, TurnReader},
    providers::{
        blocks,
        common::{activity, dated, name_above, tree_mark, unless_known, usage_beside_cache},
    },
    side_files::SideFiles,
};

const TYPES: &[&str] = &[
    "session",
    "message",
    "model_change",
    "thinking_level_change",
    "compaction",
    "branch_summary",
    "custom",
    "custom_message",
    "label",
    "session_info",
];

pub struct Pi;

impl Provider for Pi {
    fn name(&self) -> &'static str {
        "Pi and OpenClaw sessions"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "pi",
            name: "Pi",
            resume: Some("pi --session"),
            homes: &[
                Home { base: Base::User, folder: ".pi/agent/sessions", files: &[] },
                Home {
                    base: Base::Variable("PI_CODING_AGENT_DIR"),
                    folder: "sessions",
                    files: &[],
                },
                Home {
                    base: Base::Variable("PI_CODING_AGENT_SESSION_DIR"),
                    folder: "",
                    files: &[],
                },
            ],
        }]
    }

    fn recognises(&self, record: &Fields) -> bool {
        match &*record.text("type") {
            "session" => record.has("id") && record.has("cwd"),
            "message" => record.has("timestamp") && record.object("message").has("role"),
            kind => TYPES.contains(&kind) && record.has("id") && record.has("parentId"),
        }
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let entries = match &*record.text("type") {
            "message" => message(&record.object("message")),
            "compaction" => {
                vec![Entry::compaction(), Entry::aside(labels::SUMMARY, record.text("summary"))]
            }
            "branch_summary" => {
                vec![Entry::aside("Summary of another branch", record.text("summary"))]
            }
            "custom_message" => added(record),
            _ => Vec::new(),
        };
        dated(entries, self.time(record))
    }

    fn unknown_type(&self, record: &Fields) -> Option<String> {
        unless_known(&record.text("type"), TYPES)
    }

    fn turn_reader(&self) -> Option<TurnReader> {
        // A summary of the branch that was left stands where the new one starts.
        Some(|record, rows| {
            tree_mark(
                record,
                ["id", "parentId"],
                if record.text("type") == "message" { rows } else { &[] },
            )
        })
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let is_header = record.text("type") == "session";
        let parent = record.first_text(&["parentSession"]).and_then(|it| {
            Some(it.rsplit(['_', '/', '\\']).next()?.trim_end_matches(".jsonl").into())
        });
        let facts = [
            Some(Fact::Agent("pi")),
            record.owned(&["id"]).filter(|_| is_header).map(Fact::NativeId),
            record.owned(&["cwd"]).map(Fact::Folder),
            record.owned(&["modelId"]).map(Fact::Model),
            parent.map(Fact::Parent),
            self.time(record).map(Fact::Time),
            Fact::title(TitleRank::Chosen, &record.text("name")),
        ];
        facts.into_iter().flatten().collect()
    }

    /// OpenClaw is built on Pi, and only the folder tells their logs apart.
    fn describe_side_files(&self, side_files: &SideFiles) -> Vec<Fact> {
        let is_openclaw = side_files
            .path()
            .is_some_and(|it| name_above(it, 1) == "sessions" && name_above(it, 3) == "agents");
        Vec::from_iter(is_openclaw.then_some(Fact::Agent("openclaw")))
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["\"usage\""], |record| {
            let message =
                if record.has("message") { record.object("message") } else { record.clone() };
            let tokens = message.has("usage").then(|| message.object("usage"))?;
            // A fork copies entries with their short ids and their times.
            let response_id = record.owned(&["id"]).map(|id| id + &record.text("timestamp"));
            let usage = usage_beside_cache(
                &tokens,
                ["input", "output", "cacheRead", "cacheWrite"],
                message.owned(&["model"]),
            );
            Some(Usage {
                response_id,
                kind: UsageKind::Sum.when(message.text("role") != "assistant"),
                ..usage
            })
        }))
    }
}

fn message(message: &Fields) -> Vec<Entry> {
    let content = message.get("content");
    match &*message.text("role") {
        "user" => blocks::decode(Role::User, content, prompt),
        "assistant" => {
            let ending = match &*message.text("stopReason") {
                "aborted" => Entry::interrupted(),
                _ => Entry::message(Role::Error, message.text("errorMessage")),
            };
            [blocks::plain(Role::Assistant, content), vec![ending]].concat()
        }
        "toolResult" => {
            let mut entry = blocks::result(
                ToolResult {
                    failed: message.is_true("isError"),
                    ..ToolResult::of(&message.text("toolCallId"))
                },
                content,
            );
            if let Kind::Outcome(result) = &mut entry.kind
                && result.failed
            {
                result.exit_code = entry
                    .text
                    .rsplit_once("Command exited with code ")
                    .and_then(|(_, code)| code.trim().parse().ok());
            }
            vec![entry]
        }
        "bashExecution" => vec![
            Entry::aside("Shell command", fence(&format!("$ {}", message.text("command")), "")),
            Entry::aside("Output", fence_output(&message.text("output"))),
        ],
        "custom" | "hookMessage" => added(message),
        _ => Vec::new(),
    }
}

fn prompt(text: &str) -> Vec<Entry> {
    match leading_element(text).filter(|wrapper| wrapper.name == "skill") {
        Some(skill) => vec![
            Entry::message(Role::User, skill.after.trim_start()),
            Entry::message(Role::SkillAttached, skill.content),
        ],
        None => super::openclaw::prompt(text),
    }
}

/// What an extension has put in.
fn added(message: &Fields) -> Vec<Entry> {
    let entries = blocks::plain(Role::System, message.get("content")).into_iter();
    entries
        .map(|entry| {
            entry.labelled(message.first_text(&["customType"]).unwrap_or("Extension".into()))
        })
        .collect()
}
