//! The chats in Cursor's database. Its other table and its other keys hold credentials, and are never read.

use std::path::Path;

use ringside_model::{
    entry::{Entry, ToolResult},
    error::Result,
    facts::Usage,
    json::{Fields, Json},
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
        common::{activity, dated, name_above, unless_known, unquoted, usage_beside_cache},
    },
    session::HeldSession,
};

static SCHEMA: Schema = Schema {
    // A row that is written again gets a new number, so no value has to be read.
    versions: "SELECT substr(key, 14) AS id, rowid AS version FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'",
    session: "SELECT CAST(value AS TEXT) AS composer FROM cursorDiskKV WHERE key = 'composerData:' || ?1",
    heading: |row, _| {
        let composer = unquoted(row.get("composer"));
        let composer = composer.view().fields();
        let parent = composer.object("subagentInfo").owned(&["parentComposerId"]);
        let heading = Heading {
            title: composer.owned(&["name"]),
            cwd: composer.object("workspaceIdentifier").object("uri").owned(&["fsPath", "path"]),
            model: composer
                .object("modelConfig")
                .owned(&["modelName"])
                .filter(|name| name != "default"),
            is_subagent: parent.is_some(),
            parent,
            started_at: composer.get("createdAt").as_time(),
            ..Heading::default()
        };
        let has_messages = ["fullConversationHeadersOnly", "conversation"]
            .iter()
            .any(|key| composer.objects(key).next().is_some());
        has_messages.then(|| (heading, composer.first(&["lastUpdatedAt", "createdAt"]).as_time()))
    },
    // The oldest chats hold their messages themselves.
    records: "cursorDiskKV AS composer, json_each(CAST(composer.value AS TEXT), iif(json_array_length(CAST(composer.value AS TEXT), '$.conversation'), \
              '$.conversation', '$.fullConversationHeadersOnly')) AS header WHERE composer.key = 'composerData:' || ?1",
    key: "header.key",
    record: "coalesce((SELECT value FROM cursorDiskKV WHERE key = 'bubbleId:' || ?1 || ':' || (header.value ->> 'bubbleId')), header.value)",
    keys_per_object: 64,
};

pub struct Composers;

impl Provider for Composers {
    fn name(&self) -> &'static str {
        "Cursor's database"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "cursor",
            name: "Cursor",
            resume: Some("cursor-agent --resume"),
            homes: &[Home {
                base: Base::Settings,
                folder: "Cursor/User/globalStorage",
                files: &["state.vscdb"],
            }],
        }]
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        // VS Code and each workspace have a database of this name too, without any chat.
        (name_above(path, 0) == "state.vscdb"
            && name_above(path, 2) != "workspaceStorage"
            && !name_above(path, 3).contains("Code"))
        .then_some(FileRole::Database)
    }

    fn may_hold_sessions(&self, head: &[u8]) -> bool {
        is_database(head)
    }

    fn sessions(&self, database: &Path, only: Option<&str>) -> Result<Vec<HeldSession>> {
        SCHEMA.sessions(&Self, database, only)
    }

    fn decode(&self, bubble: &Fields) -> Vec<Entry> {
        let role = if bubble.get("type").source() == "1" { Role::User } else { Role::Assistant };
        let mut entries = vec![
            Entry::message(Role::Thinking, bubble.object("thinking").text("text")),
            Entry::message(role, bubble.text("text")),
            Entry::message(Role::Error, bubble.object("errorDetails").text("message")),
        ];
        entries.extend(
            Some(bubble.object("toolFormerData"))
                .filter(|it| it.has("name"))
                .map(|it| tool(&it))
                .unwrap_or_default(),
        );
        dated(entries, self.time(bubble))
    }

    fn time(&self, bubble: &Fields) -> Option<i64> {
        bubble.get("createdAt").as_time()
    }

    fn unknown_type(&self, bubble: &Fields) -> Option<String> {
        unless_known(bubble.get("type").source(), &["1", "2"])
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["\"tokenCount\""], |bubble| {
            let usage = usage_beside_cache(
                &bubble.object("tokenCount"),
                ["inputTokens", "outputTokens", "", ""],
                bubble.object("modelInfo").owned(&["modelName"]),
            );
            (usage.input > 0 || usage.output > 0)
                .then(|| Usage { response_id: bubble.owned(&["bubbleId"]), ..usage })
        }))
    }
}

fn tool(tool: &Fields) -> Vec<Entry> {
    let (id, [raw, parameters, answer, error]) = (
        tool.text("toolCallId"),
        ["rawArgs", "params", "result", "error"].map(|key| unquoted(tool.get(key))),
    );
    let input = if raw.view().fields().iter().next().is_some() { &raw } else { &parameters };
    let call = tools::call(&id, &tool.text("name"), input.view());

    // A call that failed or was refused may still be called completed.
    let (status, more, fields) =
        (tool.text("status"), tool.object("additionalData"), answer.view().fields());
    let refused = tool.text("userDecision") == "rejected"
        || more.text("status") == "rejected"
        || fields.is_true("rejected");
    let failed = !refused && (status == "error" || more.text("status") == "error");
    if !refused && !failed && status != "completed" {
        return vec![call];
    }
    let subagent = more.owned(&["subagentComposerId"]).or_else(|| fields.owned(&["agentId"]));
    let result = ToolResult { failed, refused, subagent, ..ToolResult::of(&id) }
        .exited(fields.first(&["exitCodeV2", "exitCode"]).as_i64().filter(|_| !refused));
    let output = [
        error.get("clientVisibleErrorMessage"),
        fields.first(&["output", "contents"]),
        answer.view(),
    ]
    .into_iter()
    .find(|it| !it.is_null());
    vec![call, blocks::result(result, output.unwrap_or(Json::NULL))]
}
