//! The edits and usage in Claude Code's records.

use ringside_model::{
    entry::{Entry, Kind},
    facts::{Fact, FileEdit, Usage},
    json::{Fields, Json},
};

use crate::{provider::ActivityReader, providers::blocks::count};

pub struct Activity;

impl ActivityReader for Activity {
    fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact> {
        let fact = match (&*record.text("type"), rows.first().map(|row| &row.kind)) {
            ("assistant", _) => usage(&record.object("message")).map(Fact::Usage),
            ("user", Some(Kind::Outcome(result))) if !result.failed && !result.refused => {
                edit(&result.call_id, &record.object("toolUseResult")).map(Fact::Edit)
            }
            _ => None,
        };
        fact.into_iter().collect()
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

fn edit(call_id: &str, details: &Fields) -> Option<FileEdit> {
    let mut edit = FileEdit::new(call_id, &details.first_text(&["filePath"])?);
    if details.text("type") == "create" {
        return Some(edit.with_content(&details.text("content")));
    }
    let lines = details.objects("structuredPatch").flat_map(|hunk| hunk.get("lines").items());
    lines.filter_map(Json::as_str).for_each(|line| edit.count(&line));
    details.has("structuredPatch").then_some(edit)
}
