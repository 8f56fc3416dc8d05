//! OpenCode's exports, whose records are messages: `{info, parts}`.

use ringside_model::{
    edits::FileEdit,
    entry::Entry,
    facts::{Fact, TitleRank, Usage},
    json::Fields,
    opencode::{Author, decode_error, decode_part},
    rewinds::{RecordId, TurnMark},
};

use ringside_protocol::LineCounts;

use super::blocks::{count, dated};
use crate::{
    containers::log::EarlierLines,
    provider::{ActivityReader, Provider, TurnReader},
};

pub struct OpenCodeExports;

impl Provider for OpenCodeExports {
    fn name(&self) -> &'static str {
        "OpenCode exports"
    }

    fn recognises(&self, record: &Fields) -> bool {
        record.get("info").is_object() && record.get("parts").is_array()
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let info = record.object("info");
        let parts = record.objects("parts");
        let mut entries: Vec<_> =
            parts.flat_map(|it| decode_part(Author::of(&info), &it)).collect();
        entries.extend(info.has("error").then(|| decode_error(&info.object("error"))));
        dated(entries, self.time(record))
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let info = record.object("info");
        let text = |key| info.first_text(&[key]).map(String::from);
        let mut facts = vec![Fact::Agent("opencode")];
        if record.has("parts") {
            facts.extend(text("sessionID").map(Fact::WrittenIn));
        } else {
            // Only the export's envelope has a session as its `info`.
            facts.extend(text("id").map(Fact::WrittenIn));
            facts.extend(Fact::title(TitleRank::Generated, &info.text("title")));
            facts.extend(text("directory").map(Fact::Folder));
            facts.extend(text("parentID").map(Fact::Parent));
            facts.extend(info.has("parentID").then_some(Fact::Delegated));
        }
        facts
    }

    fn time(&self, record: &Fields) -> Option<i64> {
        record.object("info").object("time").get("created").as_time()
    }

    fn turn_reader(&self) -> Option<TurnReader> {
        Some(|record, _| {
            let info = record.object("info");
            // An undo leaves its messages in the session until the next prompt is sent.
            Some(match info.object("revert").first_text(&["messageID"]) {
                Some(message) => TurnMark::RevertTo(RecordId::of(&message)),
                None => TurnMark::Prompt { id: Some(RecordId::of(&info.text("id"))), parent: None },
            })
        })
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(Box::new(Self))
    }
}

impl ActivityReader for OpenCodeExports {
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
        response_id: info.first_text(&["id"]).map(Into::into),

        model: info.first_text(&["modelID"]).map(Into::into),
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
        "edit" => vec![edit.with_diff(&metadata.text("diff"))],
        "write" if metadata.get("exists").source() == "false" => {
            vec![edit.creating(&input.text("content"))]
        }
        "write" => vec![edit.writing(&input.text("content"))],
        "apply_patch" => metadata.objects("files").map(patched).collect(),
        _ => Vec::new(),
    }
}
