//! Goose's sessions: rows of a database, or in older versions a log each.

use std::path::Path;

use ringside_model::{
    entry::{Entry, ToolResult},
    error::Result,
    facts::{Fact, TitleRank, Usage, UsageKind},
    json::{Fields, Json, JsonBuf},
    tools,
};
use ringside_protocol::Role;

use crate::{
    agent::{Agent, Base, Home},
    containers::{
        log::EarlierLines,
        sqlite::{Schema, is_database},
    },
    heading::Heading,
    provider::{ActivityReader, FileRole, Provider},
    providers::{
        blocks,
        common::{activity, dated, name_above, unless_known, unquoted, usage_with_cache},
    },
    session::HeldSession,
    side_files::SideFiles,
};

const FILES: &[&str] = &["sessions.db", "*.jsonl"];

static SCHEMA: Schema = Schema {
    versions: "SELECT id, printf('%s %s', updated_at, (SELECT max(id) FROM messages WHERE session_id = sessions.id)) AS version \
               FROM sessions WHERE working_dir IS NOT NULL",
    session: "SELECT *, (SELECT created_timestamp FROM messages WHERE session_id = ?1 ORDER BY id DESC LIMIT 1) AS last FROM sessions WHERE id = ?1",
    heading: |row, _| {
        let heading = Heading {
            title: row
                .owned(&["name", "description"])
                .filter(|name| !["CLI Session", "New Chat"].contains(&&**name)),
            cwd: row.owned(&["working_dir"]),
            model: unquoted(row.get("model_config_json")).view().fields().owned(&["model_name"]),
            parent: row.owned(&["parent_session_id"]),
            is_subagent: row.text("session_type") == "sub_agent",
            started_at: row.get("created_at").as_time(),
            ..Heading::default()
        };
        Some((heading, row.first(&["last", "updated_at"]).as_time()))
    },
    // A column that an older `sessions` lacks is taken from here.
    records: "messages AS own, (SELECT NULL AS model_config_json) WHERE session_id = ?1",
    key: "own.id",
    // Where no message has its own usage, the last has the session's.
    record: r#"'{"role":' || json_quote(role) || ',"created":' || json_quote(created_timestamp)
        || ',"content":' || content_json || ',"metadata":' || coalesce(metadata_json, 'null')
        || ',"session":' || (SELECT json_object('model', model_config_json ->> 'model_name', 'usage',
            CASE WHEN own.id = (SELECT max(id) FROM messages WHERE session_id = ?1)
                AND NOT EXISTS (SELECT 1 FROM messages WHERE session_id = ?1 AND instr(metadata_json, '"usage"'))
            THEN json_object('inputTokens', accumulated_input_tokens, 'outputTokens', accumulated_output_tokens) END)
            FROM sessions WHERE id = ?1) || '}'"#,
    keys_per_object: 128,
};

pub struct Goose;

impl Provider for Goose {
    fn name(&self) -> &'static str {
        "Goose sessions"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "goose",
            name: "Goose",
            resume: Some("goose session --resume --session-id"),
            homes: &[
                Home { base: Base::XdgData, folder: "goose/sessions", files: FILES },
                Home { base: Base::Settings, folder: "Block/goose/data/sessions", files: FILES },
                Home { base: Base::Settings, folder: "Block/goose/sessions", files: FILES },
                Home {
                    base: Base::Variable("GOOSE_PATH_ROOT"),
                    folder: "data/sessions",
                    files: FILES,
                },
            ],
        }]
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        (name_above(path, 0) == "sessions.db").then_some(FileRole::Database)
    }

    fn may_hold_sessions(&self, head: &[u8]) -> bool {
        is_database(head)
    }

    fn sessions(&self, database: &Path, only: Option<&str>) -> Result<Vec<HeldSession>> {
        SCHEMA.sessions(&Self, database, only)
    }

    /// Only the header of a log tells it from plain messages.
    fn recognises(&self, record: &Fields) -> bool {
        record.has("working_dir") && record.get("description").is_string() && !record.has("role")
    }

    fn is_record(&self, object: &Fields) -> bool {
        object.has("role") && object.has("created")
    }

    fn keeps_words(&self) -> bool {
        false
    }

    fn decode(&self, message: &Fields) -> Vec<Entry> {
        let (role, is_hidden) = (
            message.text("role"),
            message.object("metadata").get("userVisible").source() == "false",
        );
        let mut entries = Vec::<Entry>::new();
        for block in message.objects("content") {
            for entry in decode_block(
                &block,
                if role == "user" { Role::User } else { Role::Assistant },
                is_hidden,
            ) {
                // A block may be a single token.
                match entries.last_mut().filter(|last| {
                    last.kind == entry.kind
                        && matches!(entry.role(), Role::Thinking | Role::Assistant)
                }) {
                    Some(last) => last.text += &entry.text,
                    None => entries.push(entry),
                }
            }
        }
        dated(entries, self.time(message))
    }

    fn time(&self, message: &Fields) -> Option<i64> {
        message.get("created").as_time()
    }

    fn unknown_type(&self, message: &Fields) -> Option<String> {
        let known = [
            "text",
            "image",
            "document",
            "tool*",
            "thinking",
            "reasoning",
            "redactedThinking",
            "systemNotification",
            "error",
            "actionRequired",
            "frontendToolRequest",
            "contextLengthExceeded",
            "summarizationRequested",
        ];
        message.objects("content").find_map(|block| unless_known(&block.text("type"), &known))
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let title = Fact::title(TitleRank::Generated, &record.text("description"));
        [Some(Fact::Agent("goose")), title, record.owned(&["working_dir"]).map(Fact::Folder)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn describe_side_files(&self, side_files: &SideFiles) -> Vec<Fact> {
        Vec::from_iter(
            side_files
                .path()
                .map(|it| Fact::NativeId(name_above(it, 0).trim_end_matches(".jsonl").into())),
        )
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["\"accumulated_input_tokens\""], |record| {
            let (metadata, session) = (record.object("metadata"), record.object("session"));
            let model = metadata
                .object("inference")
                .owned(&["resolvedModel", "requestedModel"])
                .or_else(|| session.owned(&["model"]));
            let keys = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"];
            let (tokens, keys) = match (metadata.get("usage"), session.get("usage")) {
                _ if record.has("accumulated_input_tokens") => (
                    record.clone(),
                    ["accumulated_input_tokens", "accumulated_output_tokens", "", ""],
                ),
                (tokens, _) | (_, tokens) if tokens.is_object() => (tokens.fields(), keys),
                _ => return None,
            };
            Some(Usage {
                kind: UsageKind::Sum.when(!metadata.has("usage")),
                ..usage_with_cache(&tokens, keys, model)
            })
        }))
    }
}

fn decode_block(block: &Fields, role: Role, is_hidden: bool) -> Vec<Entry> {
    let id = block.text("id");
    vec![match &*block.text("type") {
        "text" if is_hidden => Entry::aside("Added by Goose", block.text("text")),
        "text" => Entry::message(role, block.text("text")),
        "thinking" | "reasoning" => {
            Entry::message(Role::Thinking, block.first(&["thinking", "text"]).text())
        }
        "image" => Entry::message(role, "").with_images(Vec::from_iter(block.owned(&["data"]))),
        "toolRequest" | "frontendToolRequest" => {
            let call = block.object("toolCall").object("value");
            tools::call(&id, &call.text("name"), call.get("arguments"))
        }
        "toolResponse" => return result(&id, &block.object("toolResult")),
        "systemNotification" if block.text("msg").contains("Compaction complete") => {
            Entry::compaction()
        }
        "systemNotification" | "summarizationRequested" => {
            Entry::message(Role::System, block.text("msg"))
        }
        "error" | "contextLengthExceeded" => {
            Entry::message(Role::Error, block.first(&["message", "msg"]).text())
        }
        _ => return Vec::new(),
    }]
}

fn result(id: &str, answer: &Fields) -> Vec<Entry> {
    let value = answer.get("value");
    // A tool may say the same twice: once for the model, and once for the user.
    let is_for_user = |item: &&Json| {
        let audience = item.get("annotations").get("audience").items();
        audience.is_empty() || audience.iter().any(|it| *it == "user")
    };
    let items = if value.is_array() { value } else { value.get("content") }.items();
    let shown: Vec<_> = items.iter().filter(is_for_user).collect();
    let content = if shown.is_empty() { JsonBuf::of(&items) } else { JsonBuf::of(shown) };
    let failed = answer.text("status") == "error" || value.get("isError").is_true();
    let result = ToolResult { failed, ..ToolResult::of(id) }
        .exited(value.get("structuredContent").get("exit_code").as_i64());
    match blocks::result(
        result,
        if answer.has("error") { answer.get("error") } else { content.view() },
    ) {
        entry if entry.text.starts_with("The user has declined to run this tool") => {
            Entry::refusal(id, "")
        }
        entry => vec![entry],
    }
}
