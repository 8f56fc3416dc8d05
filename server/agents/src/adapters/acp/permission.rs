//! An agent's request for permission, in words.

use std::collections::BTreeMap;

use ringside_model::json::{Fields, Json, JsonBuf};
use ringside_protocol::Choice;
use serde_json::json;
use similar::TextDiff;

use crate::{
    adapters::ask::{AskDraft, choice},
    recent::Recent,
};

/// What has been said of the latest calls. A request need repeat none of it but the call's id.
#[derive(Default)]
pub struct KnownCalls(Recent<JsonBuf, 32>);

impl KnownCalls {
    pub fn note(&mut self, update: Json) {
        let known = match (&*update.get("sessionUpdate").text(), &*update.get("status").text()) {
            ("tool_call" | "tool_call_update", "completed" | "failed") => JsonBuf::default(),
            ("tool_call", _) => update.into(),
            ("tool_call_update", _) => self.complete(update),
            _ => return,
        };
        self.0.insert(&update.get("toolCallId").text(), known);
    }

    /// A call with the fields that earlier messages gave it.
    pub fn complete(&self, call: Json) -> JsonBuf {
        let known = self.0.get(&call.get("toolCallId").text()).map_or(Json::NULL, JsonBuf::view);
        let inputs = [known, call].map(|it| it.get("rawInput"));
        // A request may repeat only some of the input, such as a command without its folder.
        let input = inputs.iter().all(|input| input.is_object()).then(|| merged(&inputs));
        let input = JsonBuf::of(json!({"rawInput": input}));
        merged(&[known, call, input.view()])
    }
}

/// The members of several objects. Of two with one name, the later counts.
fn merged(objects: &[Json]) -> JsonBuf {
    let objects: Vec<_> = objects.iter().map(|object| object.fields()).collect();
    let members = objects.iter().flat_map(Fields::iter).filter(|(_, value)| !value.is_null());
    JsonBuf::of(members.collect::<BTreeMap<_, _>>())
}

pub fn describe(call: Json, options: Json) -> AskDraft {
    let reach = widest_reach(call.get("rawInput").get("command"));
    let choices = options.items().into_iter().map(|it| option(it, &reach)).collect();
    let mut request = AskDraft { choices, ..AskDraft::default() };
    let (edits, others): (Vec<_>, Vec<_>) =
        call.get("content").items().into_iter().partition(|content| content.get("type") == "diff");

    let input = call.get("rawInput");
    let is_in_a_diff = |name: &str, value: Json| {
        let mut sides =
            edits.iter().flat_map(|edit| ["path", "oldText", "newText"].map(|it| edit.get(it)));
        sides.any(|side| {
            name == "diff" || value.some_text().is_some_and(|text| side.text().contains(&*text))
        })
    };
    request.describe(input, is_in_a_diff);
    request.diffs.extend(edits.into_iter().map(diff));
    let texts = others.into_iter().map(|content| content.get("content").get("text").text());
    let paths =
        call.get("locations").items().into_iter().map(|location| location.get("path").text());
    texts.chain(paths).filter(|line| !line.is_empty()).for_each(|line| request.mention(&line));

    request.title = match call.get("title").some_text() {
        Some(title) if input.get("command") == &*title => "Allow this command?".into(),
        Some(question) if question.ends_with('?') => question.into(),
        _ if call.get("kind") == "edit" => "Allow this edit?".into(),
        title => format!("Allow {}?", title.as_deref().unwrap_or("this")),
    };
    request
}

/// The protocol has no field for how far an "always" reaches, so this says what agents take it for.
fn widest_reach(command: Json) -> String {
    let command = command.text();
    let example = command.split_whitespace().next().map(|program| format!(", such as {program} *"));
    let example = example.unwrap_or_default();
    format!(
        "also allows later requests that the agent takes to be alike{example}. It does not say which."
    )
}

fn option(option: Json, reach: &str) -> Choice {
    let (label, kind) = (option.get("name").text(), option.get("kind").text());
    Choice {
        grants: (kind == "allow_always").then(|| format!("“{label}” {reach}")),
        declines: kind.starts_with("reject"),
        ..choice(&option.get("optionId").text(), &label)
    }
}

fn diff(edit: Json) -> String {
    let (old, new) = (edit.get("oldText").text(), edit.get("newText").text());
    let lines = TextDiff::configure()
        .timeout(std::time::Duration::from_millis(200))
        .diff_lines(&*old, &*new);
    let hunks = lines.unified_diff().missing_newline_hint(false).to_string();
    format!("{}\n{hunks}", edit.get("path").text())
}
