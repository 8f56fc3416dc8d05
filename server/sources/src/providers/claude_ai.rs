//! Claude.ai's exports, whose records are whole conversations.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;
use ringside_model::{
    entry::Entry,
    facts::{Fact, TitleRank},
    json::Fields,
    markup::{escape, fence, fence_output, join},
};
use ringside_protocol::Role;

use crate::{
    agent::Agent,
    opening::{JsonLayout, Opening},
    provider::Provider,
    providers::{
        blocks,
        common::{dated, undone_if},
    },
};

pub struct ClaudeAi;

impl Provider for ClaudeAi {
    fn name(&self) -> &'static str {
        "Claude.ai exports"
    }

    fn agents(&self) -> &'static [Agent] {
        const { &[Agent::named("claude-ai", "Claude.ai")] }
    }

    /// A conversation is a document, even on one line.
    fn layout(&self, opening: &Opening) -> Option<JsonLayout> {
        opening.has("chat_messages").then_some(JsonLayout::Document)
    }

    fn recognises(&self, record: &Fields) -> bool {
        record.get("chat_messages").is_array()
    }

    fn record_is_transcript(&self) -> bool {
        true
    }

    /// The messages that an edit or a retry has left behind are marked as undone.
    fn decode(&self, conversation: &Fields) -> Vec<Entry> {
        let messages: Vec<_> = conversation.objects("chat_messages").collect();
        let mut parents: HashMap<_, _> = messages
            .iter()
            .map(|it| (it.text("uuid"), it.first_text(&["parent_message_uuid"])))
            .collect();
        let is_tree = parents.values().filter(|it| it.is_some()).count() + 1 >= messages.len();
        let mut next = conversation
            .first_text(&["current_leaf_message_uuid"])
            .filter(|id| parents.contains_key(id))
            .or_else(|| Some(messages.last()?.text("uuid")));
        while let Some(parent) = next.and_then(|id| parents.remove(&id)) {
            next = parent;
        }
        let rows = |it: &Fields| {
            undone_if(
                is_tree && parents.contains_key(&it.text("uuid")),
                dated(message(it), it.get("created_at").as_time()),
            )
        };
        messages.iter().flat_map(rows).collect()
    }

    fn describe(&self, conversation: &Fields) -> Vec<Fact> {
        let facts = [
            Some(Fact::Agent("claude-ai")),
            conversation.owned(&["uuid"]).map(Fact::NativeId),
            conversation.owned(&["model"]).map(Fact::Model),
            Fact::title(TitleRank::Generated, &conversation.text("name")),
        ];
        facts.into_iter().flatten().collect()
    }
}

fn message(message: &Fields) -> Vec<Entry> {
    let content =
        message.get(if message.objects("content").next().is_some() { "content" } else { "text" });
    let mut entries = match &*message.text("sender") {
        "human" => blocks::plain(Role::User, content),
        _ => blocks::decode(Role::Assistant, content, |text| {
            vec![Entry::message(Role::Assistant, with_code_blocks(text.trim_start()))]
        }),
    };
    let attached = |file: Fields| {
        Entry::aside(
            "Attachment",
            join(
                [escape(&file.text("file_name")), fence_output(&file.text("extracted_content"))],
                "\n\n",
            ),
        )
    };
    entries.extend(message.objects("attachments").chain(message.objects("files")).map(attached));
    entries
}

/// Older replies hold their artifacts, and the thoughts before those, in tags.
fn with_code_blocks(text: &str) -> String {
    static TAGGED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)<antArtifact(?:[^>]*language="(\w+)")?[^>]*>(.*?)</antArtifact>|<antThinking>(.*?)</antThinking>"#).expect("the pattern is valid")
    });
    let shown = |found: &regex::Captures| match [1, 2, 3]
        .map(|group| found.get(group).map_or("", |it| it.as_str()))
    {
        [language, code, ""] => format!("\n{}\n", fence(code, language)),
        [.., thought] => format!("\n> {}\n", thought.trim().replace('\n', "\n> ")),
    };
    TAGGED.replace_all(text, shown).into()
}
