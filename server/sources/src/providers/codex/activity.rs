//! The edits and usage in Codex's records.

use std::collections::HashMap;

use ringside_model::{
    entry::{Entry, Kind},
    facts::{Fact, FileEdit, Usage},
    json::{Fields, Json},
};

use crate::{provider::ActivityReader, providers::blocks::count};

/// What earlier records of an object have said, which its edits and usage depend on.
#[derive(Default)]
pub struct Activity {
    model: Option<String>,
    running_total: Option<u64>,
    /// By the id of their call, the edits that neither an event nor a result has confirmed yet.
    proposed: HashMap<String, Vec<FileEdit>>,
}

impl ActivityReader for Activity {
    fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact> {
        let payload = record.object("payload");
        let edits = match (&*record.text("type"), &*payload.text("type")) {
            ("turn_context", _) => {
                self.model = payload.first_text(&["model"]).map(Into::into);
                Vec::new()
            }
            ("token_usage_record", _) => {
                return self.usage(&payload, "usage", "thread_token_usage");
            }
            ("event_msg", "token_count") => {
                return self.usage(
                    &payload.object("info"),
                    "last_token_usage",
                    "total_token_usage",
                );
            }
            ("event_msg", "patch_apply_end") => self.reported_edits(&payload),
            ("event_msg", "item_completed") => self.reported_edits(&payload.object("item")),
            _ => rows.iter().flat_map(|row| self.confirmed_edits(row)).collect(),
        };
        edits.into_iter().map(Fact::Edit).collect()
    }
}

impl Activity {
    /// Events repeat a response, and report a compaction as one. Only a total that moves counts.
    fn usage(&mut self, report: &Fields, own: &str, total: &str) -> Vec<Fact> {
        let running_total = report.has(total).then(|| count(&report.object(total), "total_tokens"));
        if !report.has(own) || (running_total.is_some() && running_total == self.running_total) {
            return Vec::new();
        }
        self.running_total = running_total;
        let tokens = report.object(own);
        let cache_read = count(&tokens, "cached_input_tokens");
        let cache_write = count(&tokens, "cache_write_input_tokens");
        vec![Fact::Usage(Usage {
            response_id: report.first_text(&["response_id"]).map(Into::into),
            running_total,
            model: report.first_text(&["model"]).map(Into::into).or_else(|| self.model.clone()),
            input: count(&tokens, "input_tokens")
                .saturating_sub(cache_read)
                .saturating_sub(cache_write),
            output: count(&tokens, "output_tokens"),
            cache_read,
            cache_write,
        })]
    }

    /// The edits that an event reports, which take the place of those that its call proposed.
    fn reported_edits(&mut self, event: &Fields) -> Vec<FileEdit> {
        let call_id = event.first_text(&["call_id", "id"]).unwrap_or_default();
        if event.has("changes") {
            self.proposed.remove(&*call_id);
        }
        if !event.is_true("success") && event.text("status") != "completed" {
            return Vec::new();
        }
        let edit = |(path, change): (&str, Json)| {
            let (edit, change) = (FileEdit::new(&call_id, path), change.fields());
            let lines = change.text("content").lines().count() as u64;
            match &*change.text("type") {
                "add" => FileEdit { added: lines, ..edit },
                "delete" => FileEdit { removed: lines, ..edit },
                _ => edit.with_diff(&change.text("unified_diff")),
            }
        };
        event.object("changes").iter().map(edit).collect()
    }

    /// Older rollouts have no such events, so there a patch counts once its call has succeeded.
    fn confirmed_edits(&mut self, row: &Entry) -> Vec<FileEdit> {
        match &row.kind {
            Kind::Call(call)
                if call.name == "apply_patch" || row.text.starts_with("apply_patch") =>
            {
                self.proposed.insert(call.id.clone(), patch_edits(&call.id, &row.text));
                Vec::new()
            }
            Kind::Outcome(result) => {
                let has_applied = !result.failed && row.text.contains("Success.");
                self.proposed.remove(&result.call_id).filter(|_| has_applied).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }
}

fn patch_edits(call_id: &str, patch: &str) -> Vec<FileEdit> {
    let mut edits = Vec::new();
    for line in patch.lines() {
        if let Some((_, path)) = line.strip_prefix("*** ").and_then(|it| it.split_once(" File: ")) {
            edits.push(FileEdit::new(call_id, path));
        } else if let Some(edit) = edits.last_mut() {
            edit.count(line);
        }
    }
    edits
}
