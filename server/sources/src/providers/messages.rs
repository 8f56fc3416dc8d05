//! Plain messages, `{role, text}` or `{role, content}`, which covers OpenAI's, Anthropic's and Gemini's.

use ringside_model::{
    entry::{Entry, ToolResult},
    json::Fields,
    tools,
};
use ringside_protocol::Role;

use super::{blocks, common::dated, gemini_parts};
use crate::{
    opening::{JsonLayout, Opening},
    provider::Provider,
};

const CONTENT: &[&str] = &["content", "text", "parts", "refusal"];
const TIME: &[&str] = &["at", "timestamp", "created_at", "time"];

pub struct Messages;

impl Provider for Messages {
    fn name(&self) -> &'static str {
        "messages with a role and a text or content (OpenAI, Anthropic, Gemini)"
    }

    /// An object around the messages is a document, even on one line.
    fn layout(&self, opening: &Opening) -> Option<JsonLayout> {
        let is_message = opening.has("role") || opening.has("type");
        (opening.has("messages") && !is_message).then_some(JsonLayout::Document)
    }

    fn recognises(&self, record: &Fields) -> bool {
        let is_content = |key: &str| CONTENT.contains(&key) || key == "tool_calls";
        record.first_text(&["role"]).is_some() && record.iter().any(|(key, _)| is_content(key))
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        if !self.recognises(record) {
            return vec![Entry::notice("A record has no role or no text.")];
        }
        let content = record.first(CONTENT);
        let speaker = record.text("role");
        let mut entries = match role(&speaker.trim().to_lowercase()) {
            Some(Role::ToolRun) if gemini_parts::has_responses(record) => {
                blocks::plain(Role::User, content)
            }
            Some(Role::ToolRun) => {
                vec![blocks::result(ToolResult::of(&record.text("tool_call_id")), content)]
            }
            Some(role) => blocks::plain(role, content),
            None => {
                let entries = blocks::plain(Role::System, content).into_iter();
                entries.map(|entry| entry.labelled(&*speaker)).collect()
            }
        };
        if let Some(reasoning) = record.first_text(&["reasoning_content", "reasoning"]) {
            entries.insert(0, Entry::message(Role::Thinking, reasoning));
        }
        let calls =
            record.objects("tool_calls").map(|call| (call.text("id"), call.object("function")));
        let older =
            record.has("function_call").then(|| ("".into(), record.object("function_call")));
        for (id, function) in calls.chain(older) {
            entries.push(tools::call(&id, &function.text("name"), function.get("arguments")));
        }
        dated(entries, self.time(record))
    }

    fn time(&self, record: &Fields) -> Option<i64> {
        record.first(TIME).as_time()
    }
}

fn role(speaker: &str) -> Option<Role> {
    Some(match speaker {
        "user" | "human" => Role::User,
        "assistant" | "model" | "ai" => Role::Assistant,
        "thinking" | "reasoning" => Role::Thinking,
        "tool" | "function" | "tool_run" => Role::ToolRun,
        "system" | "developer" => Role::System,
        "error" => Role::Error,
        "skill_attached" => Role::SkillAttached,
        _ => return None,
    })
}
