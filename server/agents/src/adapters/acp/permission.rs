//! An agent's request for permission, in words.

use std::collections::BTreeMap;

use ringside_model::json::{Json, JsonBuf};
use ringside_protocol::Choice;
use similar::TextDiff;

use crate::{
    adapters::ask::{Request, choice},
    recent::Recent,
};

/// The protocol has no field for how far such a choice reaches.
const UNSTATED_REACH: &str =
    "also allows later requests that the agent takes to be like this one, without asking again.";

/// What has been said of the latest calls. A request need repeat none of it but the call's id.
#[derive(Default)]
pub struct Calls(Recent<JsonBuf, 32>);

impl Calls {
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
        let (known, given) = (known.fields(), call.fields());
        let fields = known.iter().chain(given.iter()).filter(|(_, value)| !value.is_null());
        JsonBuf::of(fields.collect::<BTreeMap<_, _>>())
    }
}

pub fn describe(call: Json, options: Json) -> Request {
    let choices = options.items().into_iter().map(option).collect();
    let mut request = Request { choices, ..Request::default() };
    let (edits, others): (Vec<_>, Vec<_>) =
        call.get("content").items().into_iter().partition(|content| content.get("type") == "diff");

    let input = call.get("rawInput");
    let is_in_a_diff = |name: &str, value: Json| {
        let mut sides =
            edits.iter().flat_map(|edit| ["path", "oldText", "newText"].map(|it| edit.get(it)));
        sides.any(|side| name == "diff" || side == value)
    };
    request.describe(input, is_in_a_diff);
    request.diffs.extend(edits.into_iter().map(diff));
    let texts = others.into_iter().map(|content| content.get("content").get("text").text());
    let paths =
        call.get("locations").items().into_iter().map(|location| location.get("path").text());
    texts.chain(paths).filter(|line| !line.is_empty()).for_each(|line| request.mention(&line));

    request.title = match call.get("title").some_text() {
        Some(title) if input.get("command") == &*title => "Allow this command?".into(),
        title => format!("Allow {}?", title.as_deref().unwrap_or("this")),
    };
    request
}

fn option(option: Json) -> Choice {
    let (label, kind) = (option.get("name").text(), option.get("kind").text());
    Choice {
        grants: (kind == "allow_always").then(|| format!("“{label}” {UNSTATED_REACH}")),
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
