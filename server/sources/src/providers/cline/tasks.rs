//! The tasks of Cline's extension for VS Code, and of Roo's and Kilo's: the messages that its panel showed.
//!
//! They have no ids, so a call and the messages up to the next request to the model make one record.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use ringside_model::{
    edits::FileEdit,
    entry::{Entry, ToolResult, labels},
    error::Result,
    json::{Fields, JsonBuf},
    markup::{data_url, fence_output, join},
    tools,
};
use ringside_protocol::Role;
use serde::Serialize;

use crate::{
    agent::{Agent, Base, Home},
    containers::{
        conversion::{Convert, Output},
        document::Span,
        log::EarlierLines,
    },
    heading::Heading,
    provider::{ActivityReader, FileRole, Provider, Start},
    providers::common::{
        activity, count, dated, name_above, side_json, unless_known, unquoted, usage_beside_cache,
        usage_with_cache,
    },
    session::SessionFile,
};

const NAME: &str = "ui_messages.json";
const SIDE_FILES: [&str; 3] =
    ["api_conversation_history.json", "history_item.json", "task_metadata.json"];
const FILES: &[&str] = &["*/ui_messages.json"];
/// What follows one call is held until the next request, unless it is more than this.
const GROUP_BYTES: usize = 16 << 20;

const KINDS: &[&str] = &[
    "act_mode_respond",
    "api_req_*",
    "auto_approval_*",
    "browser_*",
    "checkpoint_*",
    "clineignore_error",
    "codebase_search_result",
    "command*",
    "compaction",
    "completion_result",
    "condense*",
    "conditional_rules_applied",
    "deleted_api_reqs",
    "diff_error",
    "error*",
    "followup",
    "hook_*",
    "image",
    "info",
    "load_mcp_documentation",
    "mcp_*",
    "mistake_limit_reached",
    "new_task",
    "plan_*",
    "reasoning",
    "resume_*",
    "rooignore_error",
    "shell_integration_*",
    "sliding_window_truncation",
    "subagent*",
    "subtask_result",
    "summarize_task",
    "task*",
    "text",
    "tool",
    "use_*",
    "user_*",
];

pub struct Tasks;

impl Provider for Tasks {
    fn name(&self) -> &'static str {
        "Cline and Roo tasks"
    }

    fn agents(&self) -> &'static [Agent] {
        &[
            Agent {
                id: "cline",
                name: "Cline",
                resume: Some("cline --id"),
                homes: &[
                    Home {
                        base: Base::Editors,
                        folder: "globalStorage/saoudrizwan.claude-dev/tasks",
                        files: FILES,
                    },
                    Home { base: Base::User, folder: ".cline/data/tasks", files: FILES },
                ],
            },
            Agent {
                id: "roo",
                name: "Roo",
                resume: None,
                homes: &[Home {
                    base: Base::Editors,
                    folder: "globalStorage/rooveterinaryinc.roo-cline/tasks",
                    files: FILES,
                }],
            },
            Agent {
                id: "kilo",
                name: "Kilo",
                resume: Some("kilo --session"),
                homes: &[Home {
                    base: Base::Editors,
                    folder: "globalStorage/kilocode.kilo-code/tasks",
                    files: FILES,
                }],
            },
        ]
    }

    fn belongings(&self, session: &SessionFile) -> Vec<PathBuf> {
        SIDE_FILES.map(|name| session.path.with_file_name(name)).into()
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        match name_above(path, 0) {
            NAME => Some(FileRole::SessionOfFolder),
            name if SIDE_FILES.contains(&name) => {
                path.with_file_name(NAME).exists().then_some(FileRole::Side)
            }
            _ => None,
        }
    }

    fn conversion(&self, start: &Start) -> Option<Convert> {
        (start.is_array_with(&["ts", "type"])
            && (start.opening.has("say") || start.opening.has("ask")))
        .then_some(convert)
    }

    fn keeps_words(&self) -> bool {
        false
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let entries = match record.has("call") {
            true => call_and_result(record),
            false => said(record),
        };
        dated(entries, self.time(record))
    }

    fn time(&self, record: &Fields) -> Option<i64> {
        record.get("ts").as_time().or_else(|| record.object("call").get("ts").as_time())
    }

    fn unknown_type(&self, record: &Fields) -> Option<String> {
        (!record.has("call")).then(|| unless_known(&kind(record), KINDS))?
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["\"api_req_started\""], |record| {
            let request =
                (kind(record) == "api_req_started").then(|| unquoted(record.get("text")))?;
            let (tokens, keys) =
                (request.view().fields(), ["tokensIn", "tokensOut", "cacheReads", "cacheWrites"]);
            let model =
                record.object("modelInfo").owned(&["modelId"]).or_else(|| record.owned(&["model"]));
            // Later versions of Roo count the cache as input too, and they name the protocol.
            let includes_cache = tokens.has("apiProtocol")
                && count(&tokens, "tokensIn")
                    >= count(&tokens, "cacheReads").saturating_add(count(&tokens, "cacheWrites"));
            Some(if includes_cache {
                usage_with_cache(&tokens, keys, model)
            } else {
                usage_beside_cache(&tokens, keys, model)
            })
        }))
    }
}

fn kind<'a>(message: &Fields<'a>) -> Cow<'a, str> {
    message.first(&["say", "ask"]).text()
}

/// A call, the messages after it, and the start of the request that took its result to the model.
#[derive(Serialize)]
struct Group {
    call: JsonBuf,
    then: Vec<JsonBuf>,
    next: Option<String>,
}

fn convert(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let (mut heading, mut group, mut bytes) = (heading(file), None::<Group>, 0);
    for (index, span) in Span::whole(&*file.blob).elements().enumerate() {
        let span = span?;
        let message = span.value::<JsonBuf>()?.unwrap_or_default();
        let (fields, size) = (message.view().fields(), message.view().source().len());
        let kind = kind(&fields);
        let (is_call, is_request) =
            (matches!(&*kind, "tool" | "command" | "use_mcp_server"), kind == "api_req_started");
        let request = if is_request {
            unquoted(fields.get("text")).get("request").to_text()
        } else {
            String::new()
        };
        heading.cwd = heading.cwd.or_else(|| {
            Some(request.split_once(" Directory (")?.1.split_once(") Files")?.0.into())
        });

        bytes += size;
        if let Some(group) =
            group.take_if(|_| is_call || is_request || kind.is_empty() || bytes > GROUP_BYTES)
        {
            out.record(&Group {
                next: Some(request[..request.floor_char_boundary(1000)].into()),
                ..group
            })?;
        }
        match &mut group {
            Some(group) => group.then.push(message.clone()),
            None if is_call => {
                (group, bytes) =
                    (Some(Group { call: message.clone(), then: Vec::new(), next: None }), 0);
            }
            None if index == 0 => out.copy_with(&span, "isTask", &true)?,
            None if is_request => out.copy_with(&span, "model", &heading.model)?,
            None => out.copy(&span)?,
        }
    }
    group.iter().try_for_each(|group| out.record(group))?;
    Ok(heading)
}

fn heading(file: &SessionFile) -> Heading {
    let (side_files, id) = (file.side_files(), name_above(&file.path, 1));
    let (item, metadata) =
        (side_json(&side_files, "history_item.json"), side_json(&side_files, "task_metadata.json"));
    let all = match item.view().is_null() {
        true => side_json(&side_files.above().above(), "state/taskHistory.json"),
        false => JsonBuf::default(),
    };
    let item = all
        .view()
        .items()
        .into_iter()
        .find(|it| it.get("id") == id)
        .unwrap_or(item.view())
        .fields();
    let extension = name_above(&file.path, 3);
    Heading {
        agent: ["roo", "kilo"].into_iter().find(|name| extension.starts_with(name)).map(Into::into),
        native_id: (name_above(&file.path, 2) == "tasks").then(|| id.into()),
        cwd: item.owned(&["workspace", "cwdOnTaskInitialization"]),
        model: metadata
            .get("model_usage")
            .items()
            .last()
            .and_then(|it| it.fields().owned(&["model_id"]))
            .or_else(|| item.owned(&["modelId"])),
        parent: item.owned(&["parentTaskId"]),
        is_subagent: item.has("parentTaskId"),
        ..Heading::default()
    }
}

fn said(message: &Fields) -> Vec<Entry> {
    let (text, asked) = (message.text("text"), unquoted(message.get("text")));
    let asked = asked.view().fields();
    let images = || {
        message.get("images").items().into_iter().filter_map(|it| data_url(&it.text())).collect()
    };
    vec![match &*kind(message) {
        kind if message.is_true("isTask") || matches!(kind, "task" | "user_feedback") => {
            Entry::message(Role::User, text).with_images(images())
        }
        "text" | "completion_result" => {
            Entry::message(Role::Assistant, text.trim_end_matches("HAS_CHANGES"))
        }
        "reasoning" => Entry::message(Role::Thinking, message.first(&["reasoning", "text"]).text()),
        "followup" | "plan_mode_respond" | "act_mode_respond" => {
            let choices = asked.first(&["options", "suggest"]).items().into_iter();
            let choices = join(
                choices.map(|it| {
                    format!("- {}", it.as_str().unwrap_or_else(|| it.get("answer").text()))
                }),
                "\n",
            );
            let entry = Entry::message(
                Role::Assistant,
                join(
                    [asked.first_text(&["question", "response"]).unwrap_or(text), choices.into()],
                    "\n\n",
                ),
            );
            match &*kind(message) {
                "followup" => entry.labelled("Question"),
                "plan_mode_respond" => entry.labelled(labels::PLAN),
                _ => entry,
            }
        }
        "error" | "api_req_failed" | "mistake_limit_reached" => Entry::message(Role::Error, text),
        "condense_context" => {
            return vec![
                Entry::compaction(),
                Entry::aside(labels::SUMMARY, message.object("contextCondense").text("summary")),
            ];
        }
        "compaction" | "sliding_window_truncation" => Entry::compaction(),
        "subtask_result" => Entry::aside("Result of a subtask", text),
        "command_output" => Entry::aside("Output", fence_output(&text)),
        "info" => Entry::message(Role::System, text),
        _ => return Vec::new(),
    }]
}

fn call_and_result(group: &Fields) -> Vec<Entry> {
    let message = group.object("call");
    let (id, input) = (message.get("ts").source(), unquoted(message.get("text")));
    let (fields, text) = (input.view().fields(), message.text("text"));
    let (name, path, content) = (fields.text("tool"), fields.text("path"), fields.text("content"));
    let is_edit = matches!(
        &*name,
        "editedExistingFile"
            | "newFileCreated"
            | "appliedDiff"
            | "searchAndReplace"
            | "insertContent"
    );
    let call = match &*kind(&message) {
        "command" => tools::shell(id, "command", text.trim_end_matches("REQ_APP")),
        "use_mcp_server" => tools::call(
            id,
            &join([fields.text("serverName"), fields.text("toolName")], "."),
            fields.get("arguments"),
        ),
        _ if is_edit => tools::edit(id, &name, &path, diff(&content, &fields.text("diff"))),
        _ => {
            tools::call(id, &name, JsonBuf::of(fields.clone().without(&["tool", "content"])).view())
        }
    };

    let is_failure = |kind: &str| {
        kind == "error" || kind.ends_with("_error") || kind == "command_permission_denied"
    };
    let is_output = |it: &Fields| {
        is_failure(&kind(it))
            || matches!(&*kind(it), "command_output" | "mcp_server_response" | "subtask_result")
    };
    let (outputs, others): (Vec<_>, Vec<_>) = group.objects("then").partition(is_output);
    let (next, listed) =
        (group.text("next"), if is_edit || name == "readFile" { "".into() } else { content });
    let refused = next.contains("The user denied this operation");
    let failed = !refused
        && (outputs.iter().any(|it| is_failure(&kind(it)))
            || next.contains("The tool execution failed"));
    let output = join([listed].into_iter().chain(outputs.iter().map(|it| it.text("text"))), "\n");
    let has_ended = group.has("next") || !outputs.is_empty() || message.has("say");
    let result = has_ended
        .then(|| Entry::outcome(ToolResult { failed, refused, ..ToolResult::of(id) }, output));
    [call]
        .into_iter()
        .chain(result)
        .chain(others.iter().flat_map(|it| dated(said(it), it.get("ts").as_time())))
        .collect()
}

/// An edit is a unified diff, blocks to search for and replace, or the whole new text.
fn diff(content: &str, other: &str) -> String {
    let unified =
        [content, other].into_iter().find(|it| it.starts_with("@@ -") || it.contains("\n@@ -"));
    let blocks = || tools::diff_of_blocks(content).or_else(|| tools::diff_of_blocks(other));
    unified
        .map(|it| FileEdit::default().with_diff(it).diff)
        .or_else(blocks)
        .unwrap_or_else(|| tools::diff_of("", content))
}
