//! Cline's sessions: a document of messages, and a manifest beside it.

use std::path::{Path, PathBuf};

use ringside_model::{
    entry::{Entry, ToolResult},
    error::Result,
    facts::Usage,
    json::{Fields, Json, JsonBuf},
    markup::{escape, join, leading_element},
};
use ringside_protocol::Role;

use crate::{
    agent::{Agent, Base, Home},
    containers::{
        conversion::{Convert, Output},
        document::Span,
        log::EarlierLines,
    },
    heading::Heading,
    provider::{ActivityReader, FileRole, Provider, Start},
    providers::{
        blocks,
        common::{
            activity, dated, name_above, of_subagent_if, side_json, unless_known, unquoted,
            usage_with_cache,
        },
    },
    session::SessionFile,
};

const ENDING: &str = ".messages.json";
const FILES: &[&str] = &["*/*.messages.json"];

pub struct Sessions;

impl Provider for Sessions {
    fn name(&self) -> &'static str {
        "Cline sessions"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "cline",
            name: "Cline",
            resume: Some("cline --id"),
            homes: &[
                Home { base: Base::User, folder: ".cline/data/sessions", files: FILES },
                Home { base: Base::Variable("CLINE_DIR"), folder: "data/sessions", files: FILES },
            ],
        }]
    }

    fn belongings(&self, session: &SessionFile) -> Vec<PathBuf> {
        vec![session.path.with_file_name(format!("{}.json", name_above(&session.path, 1)))]
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        let name = name_above(path, 0).strip_suffix(ENDING)?;
        Some(if name.starts_with("agent_") { FileRole::Subagent } else { FileRole::Session })
    }

    fn alias<'a>(&self, stem: &'a str) -> Option<&'a str> {
        stem.strip_suffix(".messages")
    }

    fn conversion(&self, start: &Start) -> Option<Convert> {
        start.is_object_with(&["version", "sessionId", "agent", "messages"]).then_some(convert)
    }

    fn keeps_words(&self) -> bool {
        false
    }

    fn decode(&self, message: &Fields) -> Vec<Entry> {
        let decode_block = |block: Json| {
            let (fields, alone) = (block.fields(), JsonBuf::of([block]));
            match &*fields.text("type") {
                "tool_result" => result(&fields),
                "file" => vec![Entry::aside("Attachment", escape(&fields.text("path")))],
                _ if message.text("role") == "user" && message.is_true("ofSubagent") => {
                    of_subagent_if(true, blocks::decode(Role::User, alone.view(), prompt))
                }
                _ if message.text("role") == "user" => {
                    blocks::decode(Role::User, alone.view(), prompt)
                }
                _ => blocks::plain(Role::Assistant, alone.view()),
            }
        };
        let content = message.get("content");
        let blocks = if content.is_array() { content.items() } else { vec![content] };
        dated(blocks.into_iter().flat_map(decode_block).collect(), self.time(message))
    }

    fn time(&self, message: &Fields) -> Option<i64> {
        message.get("ts").as_time()
    }

    fn unknown_type(&self, message: &Fields) -> Option<String> {
        unless_known(&message.text("role"), &["user", "assistant"])
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["\"metrics\""], |message| {
            let (keys, model) = (
                ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"],
                message.object("modelInfo").owned(&["id"]),
            );
            let response_id = message.owned(&["id"]).map(|id| id + message.get("ts").source());
            message.has("metrics").then(|| Usage {
                response_id,
                ..usage_with_cache(&message.object("metrics"), keys, model)
            })
        }))
    }
}

fn convert(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let session = Span::whole(&*file.blob).members()?;
    // A subagent's file lies in the folder of the session that started it.
    let (own, folder) =
        (name_above(&file.path, 0).trim_end_matches(ENDING), name_above(&file.path, 1));
    let is_subagent = session.text("agent").is_some_and(|agent| agent != "lead") && own != folder;
    session
        .elements("messages")
        .try_for_each(|it| out.copy_with(&it?, "ofSubagent", &is_subagent))?;
    let manifest =
        side_json(&file.side_files(), format!("{}.json", if is_subagent { folder } else { own }));
    Ok(Heading {
        native_id: session
            .text("sessionId")
            .map(|id| if is_subagent { format!("{id}/{own}") } else { id }),
        title: manifest.get("metadata").fields().owned(&["title"]).filter(|_| !is_subagent),
        cwd: manifest.view().fields().owned(&["cwd", "workspace_root"]),
        parent: is_subagent.then(|| folder.into()),
        is_subagent,
        ..Heading::default()
    })
}

fn prompt(text: &str) -> Vec<Entry> {
    let mut typed = text;
    while let Some(wrapper) = leading_element(typed) {
        typed = match wrapper.name {
            "user_input" | "user_command" => wrapper.content,
            "mode_notice" | "file_content" => wrapper.after.trim_start(),
            _ => break,
        };
    }
    vec![Entry::message(Role::User, typed)]
}

/// Each thing that a call asked for has a report: `{query, result, success, error}`.
fn result(block: &Fields) -> Vec<Entry> {
    let (id, content) = (block.text("tool_use_id"), unquoted(block.get("content")));
    let reports =
        if content.view().is_array() { content.view().items() } else { vec![content.view()] };
    let reports: Vec<_> =
        reports.into_iter().map(Json::fields).filter(|it| it.has("success")).collect();
    let result = ToolResult {
        failed: block.is_true("is_error") || reports.iter().any(|it| !it.is_true("success")),
        ..ToolResult::of(&id)
    };
    if reports.is_empty() {
        return vec![blocks::result(result, block.get("content"))];
    }
    let told = reports.iter().map(|it| {
        join(
            [blocks::result(ToolResult::default(), it.get("result")).text, it.text("error").into()],
            "\n",
        )
    });
    let code = reports
        .iter()
        .find_map(|it| it.text("error").rsplit_once("exited with code ")?.1.trim().parse().ok());
    vec![Entry::outcome(result.exited(code), join(told, "\n\n"))]
}
