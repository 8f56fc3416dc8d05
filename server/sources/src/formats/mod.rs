//! The formats of agents' logs. Each is one file, and one line in [`LOG_FORMATS`].
//!
//! Search skips a record in which the words of a query do not occur. So a format may drop and
//! reorder text and add white space and [`PUNCTUATION`](ringside_model::pattern::PUNCTUATION), but it never joins two words, and words of
//! its own go in a label or in an [`Entry::notice`].

pub mod blocks;
mod chatgpt;
mod claude_code;
mod codex;
mod gemini;
mod messages;
mod opencode;
pub mod records;
pub mod ringside;
pub mod sniff;

use ringside_protocol::Role;

pub use self::messages::Messages;
use ringside_model::{
    entry::{Entry, Kind},
    json::Fields,
    text::{TITLE_BYTES, one_line, title_of},
};

/// In the order in which they are tried.
pub const LOG_FORMATS: &[&dyn LogFormat] = &[
    &claude_code::ClaudeCode,
    &codex::Codex,
    &opencode::OpenCode,
    &chatgpt::ChatGpt,
    &ringside::Ringside,
    &Messages,
];

/// A format whose records are JSON objects that can each be understood alone. They may be the lines
/// of a log or the elements of an array.
pub trait LogFormat: Sync {
    /// What people call it.
    fn name(&self) -> &'static str;

    /// Whether this record shows that its log has this format.
    fn recognises(&self, record: &Fields) -> bool;

    /// Whether each record is a transcript of its own, so that the file has to be imported.
    fn record_is_transcript(&self) -> bool {
        false
    }

    /// The record's raw rows. Blank ones are dropped afterwards.
    fn decode(&self, record: &Fields) -> Vec<Entry>;

    /// Notes what the record says about the transcript as a whole.
    fn describe(&self, _record: &Fields, _about: &mut About) {}
}

/// The format that a record belongs to.
pub fn recognise(record: &Fields) -> Option<&'static dyn LogFormat> {
    LOG_FORMATS.iter().copied().find(|format| format.recognises(record))
}

/// What a transcript says about itself.
#[derive(Clone, Debug, Default)]
pub struct About {
    title: Option<(TitleRank, String)>,
    pub project: Option<String>,
    /// Whose ids the next two are. Stored ids come from it, so its spelling never changes.
    pub agent: Option<&'static str>,
    /// What every version of the source calls this transcript, and no other.
    pub native_id: Option<String>,
    /// What the source calls the transcript that started this one, or that it was forked from.
    pub parent: Option<String>,
    pub is_subagent: bool,
}

/// Where a title comes from, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TitleRank {
    FirstRow,
    FirstPrompt,
    Summary,
    Generated,
    Chosen,
}

impl About {
    pub fn title(&self) -> Option<&str> {
        self.title.as_ref().map(|(_, title)| title.as_str())
    }

    /// The title, unless it is only the start of a row.
    pub fn given_title(&self) -> Option<&str> {
        self.title().filter(|_| self.title.as_ref().is_some_and(|it| it.0 > TitleRank::FirstPrompt))
    }

    /// The native id of a subagent, whose name is unique only within its session.
    pub fn subagent_id(session: &str, name: &str) -> String {
        format!("{session}/{name}")
    }

    /// Of equals the last title wins, and the first prompt.
    pub fn offer_title(&mut self, rank: TitleRank, title: &str) {
        let wins = self.title.as_ref().is_none_or(|&(held, _)| {
            rank > held || (rank == held && rank > TitleRank::FirstPrompt)
        });
        if wins && !title.trim().is_empty() {
            self.title = Some((rank, title_of(title)));
        }
    }

    /// Whether an early row could still improve the title.
    pub fn wants_rows(&self) -> bool {
        self.title.as_ref().is_none_or(|&(rank, _)| rank < TitleRank::FirstPrompt)
    }

    pub fn offer_row(&mut self, entry: &Entry) {
        match entry.kind {
            Kind::Message(Role::User) => self.offer_title(TitleRank::FirstPrompt, &entry.text),
            Kind::Message(Role::System) => self.offer_title(TitleRank::FirstRow, &entry.text),
            _ => {}
        }
    }

    /// Takes the project's name from the first working folder, as any system spells it.
    pub fn offer_folder(&mut self, path: &str) {
        let name = || path.rsplit(['/', '\\']).find(|name| !name.is_empty());
        self.project = self.project.take().or_else(|| Some(one_line(name()?, TITLE_BYTES)));
    }
}

/// Gives every entry of a record the record's time.
fn dated(mut entries: Vec<Entry>, at: Option<i64>) -> Vec<Entry> {
    for entry in &mut entries {
        entry.at = entry.at.or(at);
    }
    entries
}
