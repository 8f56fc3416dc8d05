//! An agent's request for permission, in words.

use ringside_protocol::Choice;
use serde_json::{Map, Value};
use similar::TextDiff;

use crate::{
    adapters::ask::{Request, choice},
    json::Lenient,
    recent::Recent,
};

/// The protocol has no field for how far such a choice reaches.
const UNSTATED_REACH: &str =
    "also allows later requests that the agent takes to be like this one, without asking again.";

/// What has been said of the latest calls. A request need repeat none of it but the call's id.
#[derive(Default)]
pub struct Calls(Recent<Map<String, Value>, 32>);

impl Calls {
    pub fn note(&mut self, update: &Value) {
        let id = update["toolCallId"].text();
        let known = match (update["sessionUpdate"].text(), update["status"].text()) {
            ("tool_call" | "tool_call_update", "completed" | "failed") => Map::new(),
            ("tool_call", _) => merged(Map::new(), update),
            ("tool_call_update", _) => self.complete(update),
            _ => return,
        };
        self.0.insert(id, known);
    }

    /// A call with the fields that earlier messages gave it.
    pub fn complete(&self, call: &Value) -> Map<String, Value> {
        merged(self.0.get(call["toolCallId"].text()).cloned().unwrap_or_default(), call)
    }
}

fn merged(mut known: Map<String, Value>, update: &Value) -> Map<String, Value> {
    let given = update.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    known.extend(given.map(|(name, value)| (name.clone(), value.clone())));
    known
}

pub fn describe(call: &Value, options: &Value) -> Request {
    let choices = options.items().iter().map(option).collect();
    let mut request = Request { choices, ..Request::default() };
    let (edits, others): (Vec<_>, Vec<_>) =
        call["content"].items().iter().partition(|content| content["type"] == "diff");

    let mut input = call["rawInput"].clone();
    if let (Value::Object(fields), false) = (&mut input, edits.is_empty()) {
        let is_in = |edit: &&Value, value: &Value| {
            ["path", "oldText", "newText"].iter().any(|side| edit[side] == *value)
        };
        fields.retain(|name, value| name != "diff" && !edits.iter().any(|it| is_in(it, value)));
    }
    request.describe(&input);
    request.diffs.extend(edits.into_iter().map(diff));
    let texts = others.into_iter().map(|content| content["content"]["text"].text());
    let paths = call["locations"].items().iter().map(|location| location["path"].text());
    texts.chain(paths).filter(|line| !line.is_empty()).for_each(|line| request.mention(line));

    request.title = match call["title"].some_text() {
        Some(title) if input["command"] == title => "Allow this command?".into(),
        title => format!("Allow {}?", title.unwrap_or("this")),
    };
    request
}

fn option(option: &Value) -> Choice {
    let (label, kind) = (option["name"].text(), option["kind"].text());
    Choice {
        grants: (kind == "allow_always").then(|| format!("“{label}” {UNSTATED_REACH}")),
        declines: kind.starts_with("reject"),
        ..choice(option["optionId"].text(), label)
    }
}

fn diff(edit: &Value) -> String {
    let lines = TextDiff::configure()
        .timeout(std::time::Duration::from_millis(200))
        .diff_lines(edit["oldText"].text(), edit["newText"].text());
    let hunks = lines.unified_diff().missing_newline_hint(false).to_string();
    format!("{}\n{hunks}", edit["path"].text())
}
