//! The edits and usage in Claude Code's records.

use std::collections::HashMap;

use ringside_model::{
    entry::{Entry, Kind},
    facts::{Fact, FileEdit, Usage},
    json::{Fields, Json},
};

use crate::{provider::ActivityReader, providers::blocks::count};

#[derive(Default)]
pub struct Activity {
    /// The edits that calls have asked for, by call. A subagent's log has no other word of them.
    asked: HashMap<String, FileEdit>,
}

impl ActivityReader for Activity {
    fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact> {
        let fact = match (&*record.text("type"), rows.first().map(|row| &row.kind)) {
            ("assistant", _) => {
                let message = record.object("message");
                let asked = rows.iter().filter_map(|row| asked_edit(&message, row));
                self.asked.extend(asked.map(|edit| (edit.call_id.clone(), edit)));
                usage(&message).map(Fact::Usage)
            }
            ("user", Some(Kind::Outcome(result))) if !result.failed && !result.refused => {
                let made = made_edit(&result.call_id, &record.object("toolUseResult"));
                made.or(self.asked.remove(&result.call_id)).map(Fact::Edit)
            }
            _ => None,
        };
        fact.into_iter().collect()
    }
}

fn asked_edit(message: &Fields, row: &Entry) -> Option<FileEdit> {
    let Kind::Call(call) = &row.kind else { return None };
    let edit = || {
        // The row has the path only as far as its heading shows it.
        let block = message.objects("content").find(|block| block.text("id") == call.id)?;
        Some(FileEdit::new(&call.id, &block.object("input").first_text(&["file_path"])?))
    };
    match &*call.name {
        "Write" => Some(edit()?.with_content(&row.text)),
        "Edit" | "MultiEdit" => {
            let mut edit = edit()?;
            row.text.lines().for_each(|line| edit.count(line));
            Some(edit)
        }
        _ => None,
    }
}

/// Each line of a response repeats its usage, and the count of output grows from line to line.
fn usage(message: &Fields) -> Option<Usage> {
    let model = message.first_text(&["model"]);
    // Claude Code writes some messages itself, such as errors.
    let is_response = message.has("usage") && model.as_deref() != Some("<synthetic>");
    let tokens = message.object("usage");
    is_response.then(|| Usage {
        response_id: message.first_text(&["id"]).map(Into::into),
        running_total: None,
        model: model.map(Into::into),
        input: count(&tokens, "input_tokens"),
        output: count(&tokens, "output_tokens"),
        cache_read: count(&tokens, "cache_read_input_tokens"),
        cache_write: count(&tokens, "cache_creation_input_tokens"),
    })
}

fn made_edit(call_id: &str, details: &Fields) -> Option<FileEdit> {
    let mut edit = FileEdit::new(call_id, &details.first_text(&["filePath"])?);
    if details.text("type") == "create" {
        return Some(edit.with_content(&details.text("content")));
    }
    let lines = details.objects("structuredPatch").flat_map(|hunk| hunk.get("lines").items());
    lines.filter_map(Json::as_str).for_each(|line| edit.count(&line));
    details.has("structuredPatch").then_some(edit)
}
