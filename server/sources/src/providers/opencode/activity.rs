//! The edits and usage in OpenCode's messages.

use ringside_model::{
    edits::FileEdit,
    entry::Entry,
    facts::{Fact, Usage},
    json::Fields,
    tools::diff_of,
};
use ringside_protocol::LineCounts;

use super::OpenCode;
use crate::{provider::ActivityReader, providers::common::count};

impl ActivityReader for OpenCode {
    fn read(&mut self, record: &Fields, _rows: &[Entry]) -> Vec<Fact> {
        let edits = record.objects("parts").flat_map(|part| edits(&part)).map(Fact::Edit);
        edits.chain(usage(&record.object("info")).map(Fact::Usage)).collect()
    }

    fn usage_marks(&self) -> &'static [&'static str] {
        &["\"tokens\""]
    }
}

fn usage(info: &Fields) -> Option<Usage> {
    let tokens = info.has("tokens").then(|| info.object("tokens"))?;
    let cache = tokens.object("cache");
    Some(Usage {
        // A fork copies a message under a new id, but with its times.
        response_id: Some(info.get("time"))
            .filter(|it| it.get("completed").as_f64().is_some())
            .map(|time| {
                [time.source(), info.get("tokens").source()].concat().split_whitespace().collect()
            })
            .or_else(|| info.owned(&["id"])),

        model: info.owned(&["modelID"]),
        input: count(&tokens, "input"),
        output: count(&tokens, "output").saturating_add(count(&tokens, "reasoning")),
        cache_read: count(&cache, "read"),
        cache_write: count(&cache, "write"),
        ..Usage::default()
    })
}

fn edits(part: &Fields) -> Vec<FileEdit> {
    let (call_id, state) = (part.text("callID"), part.object("state"));
    let (input, metadata) = (state.object("input"), state.object("metadata"));
    let edit = FileEdit::new(&call_id, &input.text("filePath"));
    let patched = |file: Fields| FileEdit {
        lines: LineCounts { added: count(&file, "additions"), removed: count(&file, "deletions") },
        ..FileEdit::new(&call_id, &file.text("filePath"))
            .with_diff(&file.first(&["patch", "diff"]).text())
    };
    match &*part.text("tool") {
        _ if state.text("status") != "completed" => Vec::new(),
        "edit" if metadata.has("diff") => vec![edit.with_diff(&metadata.text("diff"))],
        "edit" => {
            vec![edit.with_diff(&diff_of(&input.text("oldString"), &input.text("newString")))]
        }
        "write" if metadata.get("exists").source() == "false" => {
            vec![edit.creating(&input.text("content"))]
        }
        "write" => vec![edit.writing(&input.text("content"))],
        "apply_patch" => metadata.objects("files").map(patched).collect(),
        _ => Vec::new(),
    }
}
