//! The edits and usage in Claude Code's records.

use std::collections::HashMap;

use ringside_model::{
    edits::{FileEdit, asked_edits},
    entry::{Entry, Kind},
    facts::{Fact, Usage, UsageKind},
    json::{Fields, Json},
};

use super::rows::is_in_subagent_log;
use crate::{provider::ActivityReader, providers::common::count};

#[derive(Default)]
pub struct Activity {
    /// The edits that calls have asked for, by call. A subagent's log has no other word of them.
    asked: HashMap<String, FileEdit>,
}

impl ActivityReader for Activity {
    fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact> {
        match &*record.text("type") {
            "assistant" => {
                let message = record.object("message");
                let asked = rows.iter().filter_map(|row| asked_edit(&message, row));
                self.asked.extend(asked.map(|edit| (edit.call_id.clone(), edit)));
                Vec::from_iter(usage(record, &message).map(Fact::Usage))
            }
            "user" => {
                rows.iter().filter_map(|row| self.made_edit(record, row)).map(Fact::Edit).collect()
            }
            _ => Vec::new(),
        }
    }

    fn usage_marks(&self) -> &'static [&'static str] {
        &["\"usage\""]
    }
}

impl Activity {
    fn made_edit(&mut self, record: &Fields, row: &Entry) -> Option<FileEdit> {
        let Kind::Outcome(result) = &row.kind else { return None };
        let asked = self.asked.remove(&result.call_id);
        let asked = asked
            .map(|it| if row.text.starts_with("File created") { it.of_new_file() } else { it });
        let reported = result
            .lines
            .and_then(|_| reported_edit(&result.call_id, &record.object("toolUseResult")));
        reported.or(asked).filter(|_| result.has_succeeded())
    }
}

fn asked_edit(message: &Fields, row: &Entry) -> Option<FileEdit> {
    let Kind::Call(call) = &row.kind else { return None };
    let input =
        || Some(message.objects("content").find(|it| it.text("id") == call.id)?.object("input"));
    match &*call.name {
        // The row has the path only as far as its heading shows it.
        "Write" | "Edit" | "MultiEdit" => Some(FileEdit {
            path: input()?.first_text(&["file_path"])?.into(),
            ..asked_edits(call, &row.text).pop()?
        }),
        "NotebookEdit" => {
            let input = input()?;
            Some(
                FileEdit::new(&call.id, &input.first_text(&["notebook_path"])?)
                    .writing(&input.text("new_source")),
            )
        }
        _ => None,
    }
}

/// The edit that the details of a result tell of.
fn reported_edit(call_id: &str, details: &Fields) -> Option<FileEdit> {
    let mut edit = FileEdit::new(call_id, &details.first_text(&["filePath"])?);
    if details.text("type") == "create" {
        return Some(edit.creating(&details.text("content")));
    }
    for hunk in details.objects("structuredPatch") {
        let [a, b, c, d] =
            ["oldStart", "oldLines", "newStart", "newLines"].map(|key| count(&hunk, key));
        edit.push(&if hunk.has("oldStart") {
            format!("@@ -{a},{b} +{c},{d} @@")
        } else {
            "@@".into()
        });
        hunk.get("lines")
            .items()
            .into_iter()
            .filter_map(Json::as_str)
            .for_each(|line| edit.push(&line));
    }
    let before = details.first(&["originalFile", "originalFileContents"]).as_str();
    if let Some(content) = before {
        edit = edit.starting_from(&content);
    }
    details.has("structuredPatch").then_some(edit)
}

/// Each line of a response repeats its usage, and the count of output grows from line to line.
fn usage(record: &Fields, message: &Fields) -> Option<Usage> {
    let model = message.first_text(&["model"]);
    // Claude Code writes some messages itself, such as errors.
    let is_response = message.has("usage") && model.as_deref() != Some("<synthetic>");
    let (tokens, is_sidechain) = (message.object("usage"), record.is_true("isSidechain"));
    let cache_write = count(&tokens, "cache_creation_input_tokens");
    is_response.then(|| Usage {
        response_id: message.owned(&["id"]),
        // A side question repeats its parent's responses, under new requests.
        request_id: record.first_text(&["requestId"]).filter(|_| !is_sidechain).map(Into::into),
        model: model.map(Into::into),
        input: count(&tokens, "input_tokens"),
        output: count(&tokens, "output_tokens"),
        cache_read: count(&tokens, "cache_read_input_tokens"),
        cache_write,
        cache_write_hour: count(&tokens.object("cache_creation"), "ephemeral_1h_input_tokens")
            .min(cache_write),
        is_fast: tokens.text("speed") == "fast",
        kind: UsageKind::Aside.when(is_sidechain && !is_in_subagent_log(record)),
        ..Usage::default()
    })
}
