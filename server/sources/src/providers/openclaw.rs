//! OpenClaw's sessions. Their records are Pi's, in files or in a database that also holds credentials.

use std::{path::Path, sync::LazyLock};

use regex::Regex;
use ringside_model::{entry::Entry, error::Result, json::Fields};
use ringside_protocol::Role;

use super::pi::Pi;
use crate::{
    agent::{Agent, Base, Home},
    containers::{
        log::EarlierLines,
        sqlite::{Schema, is_database},
    },
    heading::Heading,
    provider::{ActivityReader, FileRole, Provider, TurnReader},
    providers::common::{name_above, unquoted},
    session::HeldSession,
};

const DATABASE: &str = "openclaw-agent.sqlite";
const FILES: &[&str] = &["*/sessions/*.jsonl", "*/agent/openclaw-agent.sqlite"];

static SCHEMA: Schema = Schema {
    versions: "SELECT session_id AS id, max(seq) || ' ' || count(*) AS version FROM transcript_events GROUP BY session_id",
    session: "SELECT (SELECT event_json FROM transcript_events WHERE session_id = ?1 ORDER BY seq LIMIT 1) AS header, \
              (SELECT created_at FROM transcript_events WHERE session_id = ?1 ORDER BY seq DESC LIMIT 1) AS updated \
              FROM (SELECT NULL AS created_at)",
    heading: |row, _| {
        let header = unquoted(row.get("header"));
        let (cwd, started_at) =
            (header.view().fields().owned(&["cwd"]), header.get("timestamp").as_time());
        Some((Heading { cwd, started_at, ..Heading::default() }, row.get("updated").as_time()))
    },
    records: "transcript_events AS own WHERE session_id = ?1",
    key: "seq",
    // A column that an older table lacks is taken from the query around it.
    record: "(SELECT (SELECT coalesce(event_json, event_zstd) FROM transcript_events WHERE session_id = ?1 AND seq = own.seq) \
             FROM (SELECT NULL AS event_zstd))",
    keys_per_object: 128,
};

pub struct OpenClaw;

impl Provider for OpenClaw {
    fn name(&self) -> &'static str {
        "OpenClaw's database"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "openclaw",
            name: "OpenClaw",
            resume: None,
            homes: &[
                Home { base: Base::User, folder: ".openclaw/agents", files: FILES },
                Home { base: Base::Variable("OPENCLAW_STATE_DIR"), folder: "agents", files: FILES },
            ],
        }]
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        match name_above(path, 0) {
            DATABASE => Some(FileRole::Database),
            name if name.contains(".checkpoint.") || name.ends_with(".trajectory.jsonl") => {
                (name_above(path, 3) == "agents").then_some(FileRole::Side)
            }
            _ => None,
        }
    }

    fn may_hold_sessions(&self, head: &[u8]) -> bool {
        is_database(head)
    }

    fn sessions(&self, database: &Path, only: Option<&str>) -> Result<Vec<HeldSession>> {
        SCHEMA.sessions(&Self, database, only)
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        Pi.decode(record)
    }

    fn unknown_type(&self, record: &Fields) -> Option<String> {
        Pi.unknown_type(record)
    }

    fn turn_reader(&self) -> Option<TurnReader> {
        Pi.turn_reader()
    }

    fn activity_reader(&self, earlier: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Pi.activity_reader(earlier)
    }
}

/// Parts the user's words from what OpenClaw puts before them: who wrote, where and when.
pub fn prompt(text: &str) -> Vec<Entry> {
    static CONTEXT: LazyLock<Regex> = LazyLock::new(|| {
        let block = r"[^\n]*(\(untrusted[^\n]*\):|⟦openclaw:ctx⟧)\n```json\n(?s:.*?)\n```\s*";
        let time = r"\[(Mon|Tue|Wed|Thu|Fri|Sat|Sun) \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\] ";
        Regex::new(&format!("^({block}|{time})+")).expect("the pattern is valid")
    });
    let (context, typed) = text.split_at(CONTEXT.find(text).map_or(0, |found| found.end()));
    vec![
        Entry::aside("Added by OpenClaw", if context.contains("```") { context } else { "" }),
        Entry::message(Role::User, typed),
    ]
}
