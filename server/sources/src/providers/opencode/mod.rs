//! OpenCode's sessions, and Kilo's, whose records are messages: `{info, parts}`.
//!
//! An export has them so. From a database or the older tree of files they are put together.

mod activity;
mod database;
mod tree;

use std::path::{Path, PathBuf};

use ringside_model::{
    entry::Entry,
    error::Result,
    facts::{Fact, TitleRank},
    json::Fields,
    opencode::{Author, decode_error, decode_part},
    progress::TurnSignal,
    rewinds::{RecordId, TurnMark},
};

use crate::{
    agent::{Agent, Base, Home},
    containers::{conversion::Convert, log::EarlierLines, sqlite::is_database},
    provider::{ActivityReader, FileRole, Provider, Start, TurnReader},
    providers::common::{dated, name_above, undone_if, unless_known},
    session::{HeldSession, SessionFile},
};

const PARTS: &[&str] = &[
    "text",
    "reasoning",
    "file",
    "tool",
    "compaction",
    "subtask",
    "step-start",
    "step-finish",
    "patch",
    "snapshot",
    "agent",
    "retry",
];

pub struct OpenCode;

impl Provider for OpenCode {
    fn name(&self) -> &'static str {
        "OpenCode and Kilo sessions"
    }

    fn agents(&self) -> &'static [Agent] {
        &[
            Agent {
                id: "opencode",
                name: "OpenCode",
                resume: Some("opencode --session"),
                homes: &[
                    Home {
                        base: Base::XdgData,
                        folder: "opencode",
                        files: &["opencode*.db", "storage/session/*/*.json"],
                    },
                    Home { base: Base::Variable("OPENCODE_DB"), folder: "", files: &[] },
                ],
            },
            Agent {
                id: "kilo",
                name: "Kilo",
                resume: Some("kilo --session"),
                homes: &[Home {
                    base: Base::XdgData,
                    folder: "kilo",
                    files: &["kilo*.db", "storage/session/*/*.json"],
                }],
            },
        ]
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        let name = name_above(path, 0);
        match name.rsplit_once('.')? {
            (stem, "db") if stem.starts_with("opencode") || stem.starts_with("kilo") => {
                Some(FileRole::Database)
            }
            (_, "json") => tree::role(path),
            _ => None,
        }
    }

    fn other_files(&self, session: &Path) -> Vec<PathBuf> {
        Vec::from_iter(tree::message_folder(session))
    }

    fn belongings(&self, session: &SessionFile) -> Vec<PathBuf> {
        tree::belongings(session)
    }

    fn conversion(&self, start: &Start) -> Option<Convert> {
        (start.is_object_with(&["id", "time"]) && tree::message_folder(start.path).is_some())
            .then_some(tree::convert)
    }

    fn may_hold_sessions(&self, head: &[u8]) -> bool {
        is_database(head)
    }

    fn sessions(&self, path: &Path, only: Option<&str>) -> Result<Vec<HeldSession>> {
        database::sessions(path, only)
    }

    fn unknown_type(&self, record: &Fields) -> Option<String> {
        record.objects("parts").find_map(|part| unless_known(&part.text("type"), PARTS))
    }

    fn recognises(&self, record: &Fields) -> bool {
        record.get("info").is_object() && record.get("parts").is_array()
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let info = record.object("info");
        let parts = record.objects("parts");
        let mut entries: Vec<_> =
            parts.flat_map(|it| decode_part(Author::of(&info), &it)).collect();
        entries.extend(info.has("error").then(|| decode_error(&info.object("error"))));
        undone_if(record.get("undone").source() == "1", dated(entries, self.time(record)))
    }

    fn turn_signal(&self, record: &Fields) -> Option<TurnSignal> {
        let info = record.object("info");
        let is_complete = info.object("time").has("completed");
        let goes_on = !is_complete || info.text("finish") == "tool-calls";
        (info.text("role") == "assistant" && !info.has("error") && goes_on)
            .then_some(TurnSignal::GoesOn)
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let info = record.object("info");
        let text = |key| info.owned(&[key]);
        let mut facts = vec![Fact::Agent("opencode")];
        if record.has("parts") {
            facts.extend(text("sessionID").map(Fact::WrittenIn));
        } else {
            // Only the export's envelope has a session as its `info`.
            facts.extend(text("id").map(Fact::WrittenIn));
            facts.extend(Fact::title(TitleRank::Generated, &info.text("title")));
            facts.extend(text("directory").map(Fact::Folder));
            facts.extend(text("parentID").map(Fact::Parent));
            facts.extend(info.has("parentID").then_some(Fact::Delegated));
        }
        facts
    }

    fn time(&self, record: &Fields) -> Option<i64> {
        record.object("info").object("time").get("created").as_time()
    }

    fn turn_reader(&self) -> Option<TurnReader> {
        Some(|record, _| {
            let info = record.object("info");
            // An undo leaves its messages in the session until the next prompt is sent.
            Some(match info.object("revert").first_text(&["messageID"]) {
                Some(message) => TurnMark::RevertTo(RecordId::of(&message)),
                None => TurnMark::Prompt { id: Some(RecordId::of(&info.text("id"))), parent: None },
            })
        })
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(Box::new(Self))
    }
}

/// Kilo's files are OpenCode's, in a folder of its own. That lies so many levels above this file.
fn agent_of(path: &Path, levels: usize) -> Option<String> {
    name_above(path, levels).starts_with("kilo").then(|| "kilo".into())
}

/// A session has a title with its date until it gets a real one.
fn real_title(title: Option<String>) -> Option<String> {
    title.filter(|title| {
        !["New session - ", "Child session - "].iter().any(|it| title.starts_with(it))
    })
}
