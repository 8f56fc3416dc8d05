//! Qwen Code's logs: Gemini's parts, in an envelope like Claude Code's.

use std::path::{Path, PathBuf};

use ringside_model::{
    entry::{Entry, labels},
    facts::{Fact, TitleRank, Usage},
    json::{Fields, Json},
};
use ringside_protocol::Role;

use crate::{
    agent::{Agent, Base, Home},
    containers::log::EarlierLines,
    provider::{ActivityReader, Provider, TurnReader},
    providers::{
        blocks,
        common::{activity, count, dated, tree_mark, unless_known, usage_with_cache},
        gemini_parts,
    },
    session::SessionFile,
};

const FILES: &[&str] = &["*/chats/*.jsonl", "*/subagents/*/agent-*.jsonl"];
const SUBTYPES: &[&str] = &[
    "",
    "agent_*",
    "at_command",
    "attribution_snapshot",
    "background_task_completed",
    "branch_checkpoint",
    "chat_compression",
    "cron",
    "custom_title",
    "file_history_snapshot",
    "generated_ui_state",
    "goal_*",
    "managed_session_*",
    "memory_*",
    "mid_turn_user_message",
    "notification",
    "parent_session",
    "rewind",
    "session_*",
    "slash_command",
    "tool_loop_end",
    "turn_*",
    "ui_telemetry",
    "user_text_elements",
];

pub struct Qwen;

impl Provider for Qwen {
    fn name(&self) -> &'static str {
        "Qwen Code logs"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "qwen-code",
            name: "Qwen Code",
            resume: Some("qwen --resume"),
            homes: &[
                Home { base: Base::User, folder: ".qwen/projects", files: FILES },
                Home { base: Base::Variable("QWEN_HOME"), folder: "projects", files: FILES },
                Home { base: Base::Variable("QWEN_RUNTIME_DIR"), folder: "projects", files: FILES },
            ],
        }]
    }

    fn belongings(&self, session: &SessionFile) -> Vec<PathBuf> {
        vec![session.path.with_extension("meta.json")]
    }

    fn subagent_folder(&self, stem: &Path) -> Option<PathBuf> {
        let chats = stem.parent().filter(|it| it.ends_with("chats"))?;
        Some(chats.with_file_name("subagents").join(stem.file_name()?))
    }

    fn recognises(&self, record: &Fields) -> bool {
        record.has("uuid")
            && record.has("sessionId")
            && (record.has("systemPayload")
                || record.has("provenance")
                || record.object("message").has("parts"))
    }

    fn is_record(&self, object: &Fields) -> bool {
        object.has("uuid") && object.has("sessionId")
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let (parts, payload) =
            (record.object("message").get("parts"), record.object("systemPayload"));
        let entries = match (&*record.text("type"), &*record.text("subtype")) {
            ("user", _) => prompt(record, parts, &payload),
            ("assistant", _) => blocks::plain(Role::Assistant, parts),
            ("tool_result", _) => {
                gemini_parts::results(parts, &record.object("toolCallResult").text("status"))
            }
            (_, "chat_compression") => vec![Entry::compaction()],
            (_, "slash_command") if payload.text("phase") == "invocation" => {
                vec![Entry::aside(labels::COMMAND, payload.text("rawCommand"))]
            }
            _ => Vec::new(),
        };
        dated(entries, self.time(record))
    }

    fn unknown_type(&self, record: &Fields) -> Option<String> {
        unless_known(&record.text("type"), &["user", "assistant", "tool_result", "system"])
            .or_else(|| unless_known(&record.text("subtype"), SUBTYPES))
    }

    fn turn_reader(&self) -> Option<TurnReader> {
        Some(|record, rows| tree_mark(record, ["uuid", "parentUuid"], rows))
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let (session, payload) = (record.owned(&["sessionId"]), record.object("systemPayload"));
        let own = |id| Fact::Subagent { parent: session.clone(), name: format!("agent-{id}") };
        let facts = [
            Some(Fact::Agent("qwen-code")),
            record.owned(&["agentId"]).filter(|_| record.is_true("isSidechain")).map(own),
            session.clone().map(Fact::WrittenIn),
            record.object("forkedFrom").owned(&["sessionId"]).map(Fact::Parent),
            record.owned(&["cwd"]).map(Fact::Folder),
            record.owned(&["gitBranch"]).map(Fact::Branch),
            self.time(record).map(Fact::Time),
            Fact::title(TitleRank::Chosen, &payload.text("customTitle")),
        ];
        facts.into_iter().flatten().collect()
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["\"usageMetadata\""], usage))
    }
}

fn prompt(record: &Fields, parts: Json, payload: &Fields) -> Vec<Entry> {
    let is_typed = matches!(&*record.text("provenance"), "" | "real_user")
        && matches!(&*record.text("subtype"), "" | "mid_turn_user_message");
    let typed = payload.first_text(&["displayText"]);
    let mut entries = blocks::decode(Role::User, parts, |text| {
        vec![match text {
            _ if record.is_true("isSidechain") => Entry::aside(labels::DELEGATED, text),
            _ if !is_typed
                || text.starts_with("<system-reminder>")
                || typed.as_ref().is_some_and(|it| it != text) =>
            {
                Entry::aside("Added by Qwen Code", text)
            }
            _ => Entry::message(Role::User, text),
        }]
    });
    let is_missing = is_typed
        && !record.is_true("isSidechain")
        && entries.iter().all(|it| it.role() != Role::User || it.text.is_empty());
    entries.splice(..0, typed.filter(|_| is_missing).map(|text| Entry::message(Role::User, text)));
    entries
}

fn usage(record: &Fields) -> Option<Usage> {
    let tokens = record.has("usageMetadata").then(|| record.object("usageMetadata"))?;
    let keys = ["promptTokenCount", "candidatesTokenCount", "cachedContentTokenCount", ""];
    let usage = usage_with_cache(&tokens, keys, record.owned(&["model"]));
    // Whether the candidates include the thoughts depends on the service. The total always does.
    let output = count(&tokens, "totalTokenCount")
        .saturating_sub(count(&tokens, "promptTokenCount"))
        .max(usage.output);
    Some(Usage { response_id: record.owned(&["uuid"]), output, ..usage })
}
