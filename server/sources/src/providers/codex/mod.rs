//! Codex's rollouts.
//!
//! A rollout holds its content twice: as the model's items, and as events for the interface, in one
//! of two dialects. The items are the same in both, so rows come from them wherever they can.

mod activity;
mod events;
pub mod exec;
mod items;

use std::path::Path;

use ringside_model::{
    entry::{Entry, Kind, labels},
    facts::{Fact, TitleRank},
    json::Fields,
    progress::TurnSignal,
    rewinds::TurnMark,
};
use ringside_protocol::Role;

use super::{
    blocks,
    common::{count, dated, unless_known},
};
use crate::{
    agent::{Agent, Base, Home},
    containers::{
        conversion::{Convert, unpack_zstd},
        log::EarlierLines,
    },
    opening::{Compression, compression},
    provider::{ActivityReader, Decoder, FileRole, NameIndex, Provider, Start, TurnReader},
    side_files::SideFiles,
};

const UUID_BYTES: usize = 36;
const FOLDERS: &[&str] = &["sessions", "archived_sessions"];
const NAMES: &str = "session_index.jsonl";

const TYPES: &[&str] = &[
    "compacted",
    "event_msg",
    "inter_agent_communication_metadata",
    "response_item",
    "session_meta",
    "token_usage_record",
    "turn_context",
    "world_state",
];

pub struct Codex;

impl Provider for Codex {
    fn name(&self) -> &'static str {
        "Codex rollouts"
    }

    fn agents(&self) -> &'static [Agent] {
        &[Agent {
            id: "codex",
            name: "Codex",
            resume: Some("codex resume"),
            homes: &[
                Home { base: Base::User, folder: ".codex/sessions", files: &[] },
                Home { base: Base::User, folder: ".codex/archived_sessions", files: &[] },
                Home { base: Base::Variable("CODEX_HOME"), folder: "sessions", files: &[] },
                Home {
                    base: Base::Variable("CODEX_HOME"),
                    folder: "archived_sessions",
                    files: &[],
                },
            ],
        }]
    }

    fn role(&self, path: &Path) -> Option<FileRole> {
        (path.file_name()? == NAMES || path.ends_with(".codex/history.jsonl"))
            .then_some(FileRole::Side)
    }

    /// A rollout's name ends with its id. The first of a thread has the thread's.
    fn alias<'a>(&self, stem: &'a str) -> Option<&'a str> {
        let end = stem.get(stem.len().checked_sub(UUID_BYTES)?..)?;
        end.split('-').map(str::len).eq([8, 4, 4, 4, 12]).then_some(end)
    }

    /// A thread that is reverted goes on in a rollout that is named `…THREAD_ROLLOUT`.
    fn first_log<'a>(&self, stem: &'a str) -> Option<&'a str> {
        self.alias(stem.strip_suffix(self.alias(stem)?)?.strip_suffix('_')?)
    }

    fn name_index(&self, log: &Path) -> Option<NameIndex> {
        let sessions = log.ancestors().find(|it| FOLDERS.iter().any(|name| it.ends_with(name)))?;
        Some(NameIndex { path: sessions.with_file_name(NAMES), id: "id", name: "thread_name" })
    }

    /// Codex packs the rollouts that have lain still for a while.
    fn conversion(&self, start: &Start) -> Option<Convert> {
        let is_packed = compression(start.head) == Some(Compression::Zstd);
        (is_packed && self.name_index(start.path).is_some()).then_some(unpack_zstd)
    }

    fn unknown_type(&self, record: &Fields) -> Option<String> {
        // The first versions wrote items with nothing around them.
        record.has("payload").then(|| unless_known(&record.text("type"), TYPES))?
    }

    fn recognises(&self, record: &Fields) -> bool {
        let kinds = ["session_meta", "response_item", "event_msg", "turn_context"];
        (kinds.contains(&&*record.text("type")) && record.has("payload"))
            || record.text("record_type") == "state"
            || is_bare_header(record)
    }

    fn decode(&self, record: &Fields) -> Vec<Entry> {
        let payload = || record.object("payload");
        let entries = match &*record.text("type") {
            "response_item" if record.object("metadata").is_true("compaction_output") => {
                let summary = blocks::plain(Role::System, payload().get("content")).into_iter();
                summary.map(|entry| entry.labelled(labels::SUMMARY)).collect()
            }
            "response_item" => items::decode(&payload()),
            "event_msg" => events::decode(&payload()),
            "compacted" => vec![Entry::compaction()],
            "session_meta" if forked_from(&payload()).is_some() => {
                vec![Entry::notice("This transcript is a fork. Earlier rows are in its parent.")]
            }
            // The first versions wrote items with nothing around them.
            _ if !record.has("payload") => items::decode(record),
            _ => return Vec::new(),
        };
        dated(entries, self.time(record))
    }

    fn decoder(&self, _: &SideFiles, earlier: EarlierLines) -> Option<Box<dyn Decoder>> {
        Some(Box::new(RolloutDecoder { earlier, is_subagent: None }))
    }

    fn turn_reader(&self) -> Option<TurnReader> {
        Some(turn)
    }

    fn turn_signal(&self, record: &Fields) -> Option<TurnSignal> {
        let payload = record.object("payload");
        match &*payload.text("type") {
            "task_started" | "turn_started" => Some(TurnSignal::GoesOn),
            // The versions that number their records also record each turn's end.
            "message"
                if payload.text("role") == "assistant"
                    && (record.has("ordinal") || payload.text("phase") == "commentary") =>
            {
                Some(TurnSignal::GoesOn)
            }
            "task_complete" | "turn_complete" | "thread_rolled_back" => Some(TurnSignal::Ended),
            _ => None,
        }
    }

    fn describe(&self, record: &Fields) -> Vec<Fact> {
        let mut facts = Vec::from_iter(self.time(record).map(Fact::Time));
        match &*record.text("type") {
            "session_meta" => facts.extend(describe_thread(&record.object("payload"))),
            "event_msg" => {
                let name = record.object("payload").text("thread_name");
                facts.extend(Fact::title(TitleRank::Chosen, &name));
            }
            _ if is_bare_header(record) => facts.extend(describe_thread(record)),
            _ => {}
        }
        facts
    }

    fn activity_reader(&self, earlier: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(Box::new(activity::Activity::after(earlier)))
    }
}

/// In a subagent's rollout, what comes in the user's name is from its parent. Only the header says so.
struct RolloutDecoder {
    earlier: EarlierLines,
    is_subagent: Option<bool>,
}

impl Decoder for RolloutDecoder {
    fn decode(&mut self, record: &Fields) -> Vec<Entry> {
        let is_subagent = |header: &Fields| is_delegated(&header.object("payload"));
        if self.earlier.is_empty() {
            self.is_subagent.get_or_insert_with(|| is_subagent(record));
        }
        let mut entries = Codex.decode(record);
        for entry in entries.iter_mut().filter(|entry| is_prompt(entry)) {
            let look_back =
                || self.earlier.first().is_some_and(|it| is_subagent(&it.view().fields()));
            if *self.is_subagent.get_or_insert_with(look_back) {
                (entry.kind, entry.label) =
                    (Kind::Message(Role::System), Some(labels::DELEGATED.into()));
            }
        }
        entries
    }

    fn needs_context(&self, _: &[u8]) -> bool {
        false
    }
}

fn is_prompt(entry: &Entry) -> bool {
    entry.role() == Role::User && entry.label.is_none()
}

fn turn(record: &Fields, rows: &[Entry]) -> Option<TurnMark> {
    match rows {
        _ if rows.iter().any(is_prompt) => Some(TurnMark::Prompt { id: None, parent: None }),
        [Entry { kind: Kind::Notice(_), .. }] => {
            let event = record.object("payload");
            let is_rollback = event.text("type") == "thread_rolled_back";
            is_rollback.then(|| TurnMark::RollBack(count(&event, "num_turns") as usize))
        }
        _ => None,
    }
}

fn is_bare_header(record: &Fields) -> bool {
    let is_known = |key| ["id", "timestamp", "instructions", "git"].contains(&key);
    record.has("id")
        && record.iter().any(|(key, _)| key == "instructions")
        && record.iter().all(|(key, _)| is_known(key))
}

fn describe_thread(meta: &Fields) -> Vec<Fact> {
    let text = |key| meta.owned(&[key]);
    let mut facts = vec![Fact::Agent("codex")];
    facts.extend(text("cwd").map(Fact::Folder));
    facts.extend(meta.object("git").first_text(&["branch"]).map(|name| Fact::Branch(name.into())));
    facts.extend(is_delegated(meta).then_some(Fact::Delegated));
    let spawn = meta.object("source").object("subagent").object("thread_spawn");
    let spawned_by = spawn.owned(&["parent_thread_id"]);
    let parent = text("parent_thread_id").or(spawned_by).or_else(|| forked_from(meta));
    facts.extend(parent.map(Fact::Parent));
    match reverted_from(meta) {
        // Imported, each rollout of a thread is a transcript of its own.
        Some((base, end)) => facts.extend([
            Fact::NativeId(format!("{} from {end}", meta.text("id"))),
            Fact::Parent(base.clone()),
            Fact::Continues(base, end),
        ]),
        None => facts.extend(text("id").map(Fact::NativeId)),
    }
    facts
}

fn is_delegated(meta: &Fields) -> bool {
    meta.object("source").has("subagent") || meta.has("parent_thread_id")
}

/// The rollout of the same thread that this one goes on from, and how many of its bytes stand.
fn reverted_from(meta: &Fields) -> Option<(String, u64)> {
    let (id, base) = (meta.text("id"), meta.object("history_base"));
    let rollout = base.first_text(&["thread_id"])?;
    // Ids of this kind rise with time, and what a fork goes on from is older than the fork.
    let is_timed = |id: &str| id.len() == UUID_BYTES && id.as_bytes()[14] == b'7';
    let is_later = is_timed(&id) && is_timed(&rollout) && rollout > id;
    let is_own = rollout == id || (is_later && rollout != meta.text("forked_from_id"));
    is_own.then(|| (rollout.into(), count(&base, "end_byte_offset")))
}

fn forked_from(meta: &Fields) -> Option<String> {
    let base = || meta.object("history_base").first_text(&["thread_id"]);
    let parent = meta.first_text(&["forked_from_id"]).or_else(base);
    parent.filter(|_| reverted_from(meta).is_none()).map(Into::into)
}
