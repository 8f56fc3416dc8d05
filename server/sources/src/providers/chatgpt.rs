//! ChatGPT's exports, whose records are whole conversations: trees of messages.

use std::{collections::HashMap, sync::LazyLock};

use regex::{Captures, Regex};
use ringside_model::{
    entry::{Entry, ToolResult},
    facts::{Fact, TitleRank},
    json::{Fields, Json},
    markup::{escape, join},
    tools,
};
use ringside_protocol::Role;

use super::common::dated;
use crate::{
    agent::Agent,
    opening::{JsonLayout, Opening},
    provider::Provider,
};

/// Opens most of the markers in a reply.
pub const MARKER_START: char = '\u{E200}';

pub(super) struct ChatGpt;

impl Provider for ChatGpt {
    fn name(&self) -> &'static str {
        "ChatGPT exports"
    }

    fn agents(&self) -> &'static [Agent] {
        const { &[Agent::named("chatgpt", "ChatGPT")] }
    }

    /// A conversation is a document, even on one line.
    fn layout(&self, opening: &Opening) -> Option<JsonLayout> {
        let is_message = opening.has("role") || opening.has("type");
        (opening.has("mapping") && !is_message).then_some(JsonLayout::Document)
    }

    fn recognises(&self, record: &Fields) -> bool {
        let mut keys = record.iter().map(|(key, _)| key);
        record.get("mapping").is_object() && keys.any(|key| key == "current_node" || key == "title")
    }

    fn record_is_transcript(&self) -> bool {
        true
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let mapping = record.object("mapping");
        let mut nodes: HashMap<_, _> =
            mapping.iter().map(|(id, node)| (id, node.fields())).collect();
        let current = record.first_text(&["current_node"]).filter(|id| nodes.contains_key(&**id));
        let mut next = current.unwrap_or_else(|| newest_leaf(&mapping).into());
        let mut branch = Vec::new();
        // Taking each node out of the tree ends a loop of parents.
        while let Some(node) = nodes.remove(&*next) {
            next = node.text("parent");
            branch.push(node.object("message"));
        }
        let entries = |it: &Fields| dated(message(it), it.get("create_time").as_time());
        branch.iter().rev().flat_map(entries).collect()
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let id = record.first_text(&["conversation_id", "id"]);
        let mut facts = vec![Fact::Agent("chatgpt")];
        facts.extend(id.map(|id| Fact::NativeId(id.into())));
        facts.extend(Fact::title(TitleRank::Generated, &record.text("title")));
        facts
    }
}

fn newest_leaf<'a>(mapping: &'a Fields) -> &'a str {
    let nodes = mapping.iter().map(|(id, node)| (id, node.fields()));
    let newest = nodes.max_by_key(|(_, node)| {
        let is_leaf = node.get("children").items().is_empty();
        (is_leaf, node.object("message").get("create_time").as_time())
    });
    newest.map_or("", |(id, _)| id)
}

fn message(message: &Fields) -> Vec<Entry> {
    if message.object("metadata").is_true("is_visually_hidden_from_conversation") {
        return Vec::new();
    }
    let content = message.object("content");
    let recipient = message.first_text(&["recipient"]).filter(|recipient| recipient != "all");
    let text = text(&content);
    let entry = match (&*message.object("author").text("role"), recipient) {
        ("tool", _) => Entry::outcome(ToolResult::default(), text),
        ("assistant", Some(tool)) => tools::call_with_text("", &tool, &text),
        ("assistant", None) if content.has("thoughts") => Entry::message(Role::Thinking, text),
        ("assistant", None) => Entry::message(Role::Assistant, without_markers(&text)),
        ("user", _) => Entry::message(Role::User, text),
        _ => Entry::message(Role::System, text),
    };
    let has_image =
        content.objects("parts").any(|it| it.text("content_type") == "image_asset_pointer");
    let missing =
        has_image.then(|| Entry::notice("An image here is a separate file of the export."));
    let attached = message.object("metadata").objects("attachments").filter_map(|file| {
        let is_image = has_image && file.text("mime_type").starts_with("image/");
        let name = file.first_text(&["name"]).filter(|_| !is_image)?;
        Some(Entry::aside("Attachment", escape(&name)))
    });
    [entry].into_iter().chain(attached).chain(missing).collect()
}

fn text(content: &Fields) -> String {
    let part =
        |part: Json<'_>| part.as_str().unwrap_or_else(|| part.fields().text("text")).into_owned();
    let parts = content.get("parts").items().into_iter().map(part);
    let thoughts = content.objects("thoughts").map(|thought| thought.text("content").into());
    let others = ["title", "url", "text", "result"].map(|key| content.text(key).into());
    join(parts.chain(thoughts).chain(others), "\n\n")
}

/// Markers stand for what only ChatGPT's own page can show. Those that name something leave its name.
pub fn without_markers(text: &str) -> String {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            "【[0-9:]+†[^】]{0,200}】|\u{E200}([^\u{E200}\u{E201}]*)\u{E201}|[\u{E203}-\u{E206}]",
        )
        .expect("the pattern is valid")
    });
    let name = |marker: &Captures| {
        let mut parts = marker.get(1)?.as_str().split('\u{E202}');
        let (kind, first, second) = (parts.next()?, parts.next()?, parts.next());
        match (kind, second) {
            ("url", Some(url)) if url.starts_with("http") => Some(format!("[{first}]({url})")),
            ("url" | "link_title" | "video", _) => Some(first.into()),
            _ if kind.ends_with("entity") => Some(Json::parse(first)?.items().get(1)?.to_text()),
            _ => None,
        }
    };
    MARKER.replace_all(text, |marker: &Captures| name(marker).unwrap_or_default()).into()
}
