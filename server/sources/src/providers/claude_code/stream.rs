//! What `claude -p --output-format stream-json` prints. It has the log's messages, but not the prompt.

use ringside_model::{
    entry::Entry,
    facts::{Fact, Usage, UsageKind},
    json::{Fields, Json},
    markup::join,
    progress::TurnSignal,
};
use ringside_protocol::Role;

use super::{ClaudeCode, activity::Activity};
use crate::{
    containers::log::EarlierLines,
    provider::{ActivityReader, Provider},
    providers::common::{count, unless_known, usage_beside_cache},
};

const TOTALS: &str = "\"modelUsage\"";
const TYPES: &[&str] = &[
    "system",
    "user",
    "assistant",
    "result",
    "rate_limit_event",
    "stream_event",
    "tool_progress",
    "tool_use_summary",
    "auth_status",
];

pub struct ClaudeStream;

impl Provider for ClaudeStream {
    fn name(&self) -> &'static str {
        "the output of `claude -p`"
    }

    fn recognises(&self, record: &Fields) -> bool {
        let is_own = record.has("message") || record.has("subtype") || record.has("uuid");
        record.has("session_id")
            && !record.has("sessionId")
            && is_own
            && self.unknown_type(record).is_none()
    }

    fn is_excerpt(&self) -> bool {
        true
    }

    fn turn_signal(&self, record: &Fields) -> Option<TurnSignal> {
        (record.text("type") == "result").then_some(TurnSignal::Ended)
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        if record.text("type") != "result" || !record.is_true("is_error") {
            return ClaudeCode.decode(&as_in_log(record));
        }
        let said = join(
            [record.text("result")]
                .into_iter()
                .chain(record.get("errors").items().into_iter().map(Json::text)),
            "\n",
        );
        vec![Entry::message(
            Role::Error,
            if said.is_empty() { record.text("subtype") } else { said.into() },
        )]
    }

    fn unknown_type(&self, record: &Fields) -> Option<String> {
        unless_known(&record.text("type"), TYPES)
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let facts = [
            Some(Fact::Agent("claude-code")),
            record.owned(&["session_id"]).map(Fact::NativeId),
            record.owned(&["cwd"]).map(Fact::Folder),
            record.owned(&["model"]).map(Fact::Model),
        ];
        facts.into_iter().flatten().collect()
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(Box::new(StreamActivity { edits: Activity::default() }))
    }
}

/// The same record, under the names that the log has for its members.
fn as_in_log<'a>(record: &Fields<'a>) -> Fields<'a> {
    let is_sidechain = if record.has("parent_tool_use_id") { Json::TRUE } else { Json::NULL };
    record
        .clone()
        .with("toolUseResult", record.get("tool_use_result"))
        .with("isSidechain", is_sidechain)
        .with("isMeta", record.get("isSynthetic"))
}

/// A line's own count of output is partial, so only the totals at the end of each turn are taken.
struct StreamActivity {
    edits: Activity,
}

impl ActivityReader for StreamActivity {
    fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact> {
        if !record.has("modelUsage") {
            let mut facts = self.edits.read(&as_in_log(record), rows);
            facts.retain(|fact| matches!(fact, Fact::Edit(_)));
            return facts;
        }
        let hour =
            count(&record.object("usage").object("cache_creation"), "ephemeral_1h_input_tokens");
        let own_writes = count(&record.object("usage"), "cache_creation_input_tokens");
        let priced = |it: Usage| {
            Fact::Usage(Usage {
                cache_write_hour: if it.cache_write == own_writes { hour } else { 0 },
                ..it
            })
        };
        totals(record).into_iter().map(priced).collect()
    }

    fn usage_marks(&self) -> &'static [&'static str] {
        &[TOTALS]
    }
}

/// They cover the earlier runs of a session that was resumed, too.
fn totals(result: &Fields) -> Vec<Usage> {
    let keys = ["inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
    result
        .object("modelUsage")
        .iter()
        .map(|(model, it)| Usage {
            response_id: Some(format!("{} {model}", result.text("session_id"))),
            kind: UsageKind::Sum,
            ..usage_beside_cache(&it.fields(), keys, Some(model.into()))
        })
        .collect()
}
