//! The rows of one request of a chat: the prompt, and the items of its response.

use std::collections::HashSet;

use ringside_model::{
    edits::asked_edits,
    entry::{Entry, Kind, ToolResult},
    json::{Fields, Json},
    markup::join,
    tools,
};
use ringside_protocol::{Role, last_name};

use crate::providers::common::of_subagent_if;

pub const KINDS: &[&str] = &[
    "",
    "autoModeResolution",
    "clearToPreviousToolInvocation",
    "codeblockUri",
    "command",
    "confirmation",
    "disabledClaudeHooks",
    "elicitation*",
    "extensions",
    "externalEdit",
    "hook",
    "info",
    "inlineReference",
    "markdown*",
    "mcpServersStarting",
    "multiDiffData",
    "notebookEditGroup",
    "planReview",
    "prepareToolInvocation",
    "progress*",
    "pullRequest",
    "questionCarousel",
    "textEditGroup",
    "thinking",
    "toolInvocationSerialized",
    "treeData",
    "undoStop",
    "warning",
    "workspaceEdit",
];
/// How far a tool's output is followed into the tree that it was rendered as.
const DEPTH: u8 = 24;

pub fn decode(request: &Fields) -> Vec<Entry> {
    let (result, items): (_, Vec<_>) =
        (request.object("result"), request.objects("response").collect());
    let metadata = result.object("metadata");
    let raw_calls: Vec<_> =
        metadata.objects("toolCallRounds").flat_map(|round| round.objects("toolCalls")).collect();
    let mut response = Response {
        entries: vec![Entry::message(Role::User, request.object("message").text("text"))],
        raw_calls: raw_calls.into_iter().map(Some).collect(),
        raw_results: metadata.object("toolCallResults"),
        prose: String::new(),
        is_in_edit: false,
        edited: HashSet::new(),
    };
    for (item, number) in items.iter().zip(0..) {
        response.add(item, &format!("{}/{number}", request.text("requestId")));
    }
    let ending = match result.object("errorDetails") {
        error if request.is_true("isCanceled") || error.text("code") == "canceled" => {
            Entry::interrupted()
        }
        error => Entry::message(Role::Error, error.text("message")),
    };
    response.extend([ending]);
    response.entries
}

struct Response<'a> {
    entries: Vec<Entry>,
    /// The calls as the model made them, until an item has been found to stand for each.
    raw_calls: Vec<Option<Fields<'a>>>,
    raw_results: Fields<'a>,
    /// References to files lie in the middle of its sentences.
    prose: String,
    is_in_edit: bool,
    /// The files whose edits a call has shown, so that the editor's account of them is left out.
    edited: HashSet<String>,
}

impl Response<'_> {
    fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) {
        self.entries.push(Entry::message(Role::Assistant, std::mem::take(&mut self.prose).trim()));
        self.entries.extend(entries);
    }

    fn add(&mut self, item: &Fields, id: &str) {
        match &*item.text("kind") {
            "" => {
                let value = item.text("value");
                let closes_edit = std::mem::take(&mut self.is_in_edit);
                self.prose +=
                    if closes_edit { value.trim_start().trim_start_matches('`') } else { &value };
            }
            // An edit stands in a code block of its own, which would be empty without it.
            "codeblockUri" if item.is_true("isEdit") => {
                let last_line = self.prose.trim_end().rfind('\n').map_or(0, |at| at + 1);
                self.is_in_edit = self.prose[last_line..].starts_with("```");
                self.prose.truncate(if self.is_in_edit { last_line } else { self.prose.len() });
            }
            "markdownContent" | "markdownVuln" => {
                self.prose += &item.object("content").text("value");
            }
            "inlineReference" => {
                let target = item.object("inlineReference");
                let name = item
                    .first_text(&["name"])
                    .or_else(|| target.first_text(&["name", "path"]))
                    .unwrap_or_else(|| target.object("uri").text("path"));
                self.prose.extend(["`", last_name(&name), "`"]);
            }
            "thinking" => {
                let value = item.get("value");
                self.extend([Entry::message(
                    Role::Thinking,
                    join(value.items().into_iter().chain([value]).map(Json::text), "\n"),
                )]);
            }
            "warning" => {
                self.extend([Entry::aside("Warning", item.object("content").text("value"))]);
            }
            "toolInvocationSerialized" => {
                let entries = self.tool(item, id);
                self.extend(of_subagent_if(item.has("subAgentInvocationId"), entries));
            }
            "textEditGroup"
                if let Some(path) = item.object("uri").owned(&["fsPath", "path"])
                    && !self.edited.contains(&path) =>
            {
                // It has the new text, and only the place of the old.
                let texts = item
                    .get("edits")
                    .items()
                    .into_iter()
                    .flat_map(Json::items)
                    .map(|it| it.get("text").text());
                let diff = join(texts.map(|text| tools::diff_of("", text.trim_matches('\n'))), "");
                self.extend([
                    tools::edit(id, "edit", &path, diff),
                    Entry::outcome(ToolResult::of(id), ""),
                ]);
            }
            _ => {}
        }
    }

    fn tool(&mut self, item: &Fields, id: &str) -> Vec<Entry> {
        let (name, data, details) =
            (item.text("toolId"), item.object("toolSpecificData"), item.object("resultDetails"));
        // Older versions give the two other ids, and then only the names agree, roughly.
        let plain =
            |name: &str| name.trim_start_matches("copilot_").replace('_', "").to_lowercase();
        let is_same = |raw: &Fields| {
            raw.text("id").split("__vscode").next() == Some(&item.text("toolCallId"))
        };
        let is_alike = |raw: &Fields| plain(&raw.text("name")).starts_with(&plain(&name));
        let find = |test: &dyn Fn(&Fields) -> bool| {
            self.raw_calls.iter().position(|raw| raw.as_ref().is_some_and(test))
        };
        let raw = find(&is_same)
            .or_else(|| find(&is_alike))
            .and_then(|index| self.raw_calls[index].take());

        let told = |key| item.get(key).as_str().unwrap_or_else(|| item.object(key).text("value"));
        let command = data
            .object("commandLine")
            .first_text(&["userEdited", "toolEdited", "original"])
            .or_else(|| data.first_text(&["command"]));
        let call = match (command, &raw) {
            (Some(command), _) => tools::shell(id, &name, &command),
            (_, Some(raw)) => tools::call(id, &raw.text("name"), raw.get("arguments")),
            _ if data.has("rawInput") => tools::call(id, &name, data.get("rawInput")),
            _ => tools::call_with_text(
                id,
                &name,
                &details.first_text(&["input"]).unwrap_or_else(|| told("invocationMessage")),
            ),
        };
        if let Kind::Call(own) = &call.kind {
            self.edited.extend(asked_edits(own, &call.text).into_iter().map(|edit| edit.path));
        }

        let verdict = item.get("isConfirmed");
        if verdict.source() == "false" || matches!(verdict.get("type").source(), "0" | "5") {
            return [vec![call], Entry::refusal(id, "")].concat();
        }
        let mut output = data
            .object("terminalCommandOutput")
            .owned(&["text"])
            .or_else(|| data.owned(&["result"]))
            .unwrap_or_default();
        for source in [
            raw.map_or(Json::NULL, |raw| self.raw_results.get(&raw.text("id"))),
            details.get("output"),
        ] {
            if output.is_empty() {
                gather_text(source, DEPTH, &mut output);
            }
        }
        let result = ToolResult { failed: details.is_true("isError"), ..ToolResult::of(id) }
            .exited(data.object("terminalCommandState").get("exitCode").as_i64());
        vec![
            call,
            Entry::outcome(
                result,
                if output.is_empty() { told("pastTenseMessage").into() } else { output },
            ),
        ]
    }
}

fn gather_text(node: Json, depth: u8, text: &mut String) {
    let (Some(depth), fields) = (depth.checked_sub(1), node.fields()) else { return };
    if fields.get("isText").source() != "false" {
        *text += &node.text();
        let inner = ["content", "value", "node", "children", "text"]
            .map(|key| fields.get(key))
            .into_iter()
            .filter(|it| !it.is_null());
        node.items().into_iter().chain(inner).for_each(|child| gather_text(child, depth, text));
    }
}
