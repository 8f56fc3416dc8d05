//! The edits and usage in Codex's records.

use std::collections::HashMap;

use ringside_model::{
    edits::{FileEdit, asked_edits},
    entry::{Entry, Kind},
    facts::{Fact, Usage},
    json::{Fields, Json},
};

use crate::{
    containers::log::EarlierLines,
    provider::ActivityReader,
    providers::common::{count, usage_with_cache},
};

const TURN_CONTEXT: &str = "\"turn_context\"";

/// What earlier records of an object have said, which its edits and usage depend on.
#[derive(Default)]
pub struct Activity {
    /// They are read only if a response comes before any record that names the model.
    earlier: EarlierLines,
    model: Option<String>,
    running_total: Option<[u64; 2]>,
    /// By the id of their call, the edits that neither an event nor a result has confirmed yet.
    proposed: HashMap<String, Vec<FileEdit>>,
}

impl ActivityReader for Activity {
    fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact> {
        let payload = record.object("payload");
        let edits = match (&*record.text("type"), &*payload.text("type")) {
            ("turn_context", _) => {
                self.model = payload.owned(&["model"]);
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

    fn usage_marks(&self) -> &'static [&'static str] {
        &[TURN_CONTEXT, "\"token_count\"", "\"token_usage_record\""]
    }
}

impl Activity {
    pub fn after(earlier: EarlierLines) -> Self {
        Self { earlier, ..Self::default() }
    }

    fn model(&mut self) -> Option<String> {
        if self.model.is_none() {
            let context = std::mem::take(&mut self.earlier).last_containing(TURN_CONTEXT)?;
            self.model = context.get("payload").get("model").some_text().map(Into::into);
        }
        self.model.clone()
    }

    /// Events repeat a response, and report a compaction as one. Only a total that moves counts.
    fn usage(&mut self, report: &Fields, own: &str, total: &str) -> Vec<Fact> {
        let running_total = report.has(total).then(|| {
            ["total_tokens", "output_tokens"].map(|key| count(&report.object(total), key))
        });
        if !report.has(own) || (running_total.is_some() && running_total == self.running_total) {
            return Vec::new();
        }
        self.running_total = running_total;
        let keys =
            ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];
        let model = report.owned(&["model"]).or_else(|| self.model());
        vec![Fact::Usage(Usage {
            response_id: report.owned(&["response_id"]),
            running_total,
            ..usage_with_cache(&report.object(own), keys, model)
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
            let edit = match &*change.text("type") {
                "add" => edit.creating(&change.text("content")),
                "delete" => edit.deleting(&change.text("content")),
                _ => edit.with_diff(&change.text("unified_diff")),
            };
            match change.first_text(&["move_path"]) {
                Some(path) => edit.moving_to(&path).into(),
                None => vec![edit],
            }
        };
        event.object("changes").iter().flat_map(edit).collect()
    }

    /// Older rollouts have no such events, so there a patch counts once its call has succeeded.
    fn confirmed_edits(&mut self, row: &Entry) -> Vec<FileEdit> {
        match &row.kind {
            Kind::Call(call)
                if call.name == "apply_patch" || row.text.starts_with("apply_patch") =>
            {
                self.proposed.insert(call.id.clone(), asked_edits(call, &row.text));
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
