//! What Ringside asks of whoever knows one agent.

use std::path::{Path, PathBuf};

use ringside_model::{
    entry::Entry, error::Result, facts::Fact, json::Fields, progress::TurnSignal, rewinds::TurnMark,
};

use crate::{
    agent::Agent,
    containers::{conversion::Convert, log::EarlierLines},
    opening::{JsonLayout, Opening},
    session::{FileClaim, HeldSession, SessionFile},
    side_files::SideFiles,
};

/// Knows one agent. A log of JSON lines needs only [`name`](Self::name),
/// [`recognises`](Self::recognises) and [`decode`](Self::decode).
pub trait Provider: Sync {
    /// What people call the things that it reads, in the plural.
    fn name(&self) -> &'static str;

    /// The agents that write them.
    fn agents(&self) -> &'static [Agent] {
        &[]
    }

    /// What a file is to this agent, if its path alone says so.
    fn role(&self, _path: &Path) -> Option<FileRole> {
        None
    }

    /// The files and folders, besides its own, that change when a session which has a role does.
    fn other_files(&self, _session: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The files and folders, besides its own, that a copy of a session needs. They need not exist.
    fn belongings(&self, _session: &SessionFile) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What to keep of one of those, if all of it may hold credentials.
    fn extract(&self, _file: &SessionFile) -> Option<Vec<u8>> {
        None
    }

    /// After how many days the agent deletes a session, going by the settings beside a usual folder of its own.
    fn days_kept(&self, _folder: &SideFiles) -> Option<f64> {
        None
    }

    /// The folder that would hold the logs of a log's subagents. `stem` is its path without endings.
    fn subagent_folder(&self, _stem: &Path) -> Option<PathBuf> {
        None
    }

    /// What other sessions call the file with this stem, if the agent names its files so.
    fn alias<'a>(&self, _stem: &'a str) -> Option<&'a str> {
        None
    }

    /// The alias of a session's first log, if the log with this stem is a later one of that session.
    fn first_log<'a>(&self, _stem: &'a str) -> Option<&'a str> {
        None
    }

    /// Where the agent keeps the name of the session in this log, if that is not in the log.
    fn name_index(&self, _log: &Path) -> Option<NameIndex> {
        None
    }

    /// How a file that opens like this is laid out, if it is this agent's.
    fn layout(&self, _opening: &Opening) -> Option<JsonLayout> {
        None
    }

    /// How to make a log of a file, if it is this agent's and can only be read from its start.
    fn conversion(&self, _start: &Start) -> Option<Convert> {
        None
    }

    /// Takes a file that is read in place, but not as a log.
    fn claim(&self, _sample: &Sample) -> Result<Option<FileClaim>> {
        Ok(None)
    }

    /// Whether a file that starts so may be a [`FileRole::Database`] under another name.
    fn may_hold_sessions(&self, _head: &[u8]) -> bool {
        false
    }

    /// The sessions in a [`FileRole::Database`]. With `only`, all but the one of that native id may be left out.
    fn sessions(&self, _database: &Path, _only: Option<&str>) -> Result<Vec<HeldSession>> {
        Ok(Vec::new())
    }

    /// Whether this record shows that its log or document is this agent's.
    fn recognises(&self, _record: &Fields) -> bool {
        false
    }

    /// Whether an object after damage on a line is a record, and not a part of the damaged one.
    fn is_record(&self, object: &Fields) -> bool {
        self.recognises(object)
    }

    /// Whether each record is a transcript of its own, so that the file has to be imported.
    fn record_is_transcript(&self) -> bool {
        false
    }

    /// Whether its files repeat a part of a session that the agent keeps whole elsewhere.
    fn is_excerpt(&self) -> bool {
        false
    }

    /// The raw rows of a record that is read alone. Blank ones are dropped afterwards.
    ///
    /// Search skips a record in which the words of a query do not occur. So this may drop and
    /// reorder text and add white space and ASCII punctuation, but it never joins two words, and
    /// words of its own go in a label or in an [`Entry::notice`].
    fn decode(&self, _record: &Fields) -> Vec<Entry> {
        Vec::new()
    }

    /// False if [`decode`](Self::decode) does join words or add its own, so that search decodes every record.
    fn keeps_words(&self) -> bool {
        true
    }

    /// The type of a record, if it is one that this provider does not know.
    fn unknown_type(&self, _record: &Fields) -> Option<String> {
        None
    }

    /// A decoder for one object, if rows depend on earlier records or on side files. It takes the
    /// place of [`decode`](Self::decode).
    fn decoder(&self, _side_files: &SideFiles, _earlier: EarlierLines) -> Option<Box<dyn Decoder>> {
        None
    }

    /// When a record was written, in milliseconds since the Unix epoch.
    fn time(&self, record: &Fields) -> Option<i64> {
        record.get("timestamp").as_time()
    }

    /// Finds the turns, if the agent can take any back.
    fn turn_reader(&self) -> Option<TurnReader> {
        None
    }

    /// Whether a record says that its turn goes on, or that it is over.
    fn turn_signal(&self, _record: &Fields) -> Option<TurnSignal> {
        None
    }

    /// What a record says about the session as a whole. The list asks this of many, so it is cheap.
    fn describe(&self, _record: &Fields) -> Vec<Fact> {
        Vec::new()
    }

    /// What the files beside a log say about its session. It is asked again when the log changes.
    fn describe_side_files(&self, _side_files: &SideFiles) -> Vec<Fact> {
        Vec::new()
    }

    /// A reader of edits and usage for one object. Pages and searches never ask for one.
    fn activity_reader(&self, _earlier: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        None
    }
}

/// Turns the records of one object into rows, in their order. An import counts as one object.
pub trait Decoder {
    /// The raw rows of the next record. Blank ones are dropped afterwards.
    fn decode(&mut self, record: &Fields) -> Vec<Entry>;

    /// False if [`Provider::decode`] gives every word of the rows of these lines, each read alone.
    /// Search can then skip those that lack the words of its query.
    fn needs_context(&self, _lines: &[u8]) -> bool {
        true
    }
}

/// What a record, which has decoded to these rows, says about the order of turns.
pub type TurnReader = fn(&Fields, &[Entry]) -> Option<TurnMark>;

/// A file of JSON lines that name sessions. The last line about a session stands.
#[derive(Clone)]
pub struct NameIndex {
    /// Where it lies. It need not exist.
    pub path: PathBuf,
    /// The member that holds a session's native id.
    pub id: &'static str,
    /// The member that holds its name.
    pub name: &'static str,
}

/// Finds what the records of one object say beyond their rows, in their order.
pub trait ActivityReader {
    /// The edits and usage in the next record, which has decoded to `rows`.
    fn read(&mut self, record: &Fields, rows: &[Entry]) -> Vec<Fact>;

    /// Every record that bears on usage has one of these in its source. Where only usage is wanted,
    /// the other records are passed over, and these come without their rows.
    fn usage_marks(&self) -> &'static [&'static str];
}

/// What a file is to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// It may be a session, though its name has none of the usual endings.
    Session,
    /// The same, and others know it by the name of its folder.
    SessionOfFolder,
    /// It may be the log of a subagent of a log in the same folder.
    Subagent,
    /// It holds many sessions.
    Database,
    /// It belongs to a session that another file stands for, and is not listed.
    Side,
}

/// The start of a file, or of a stream.
pub struct Start<'a> {
    /// Its path, or only its name.
    pub path: &'a Path,
    /// Its first bytes.
    pub head: &'a [u8],
    /// The JSON that those open with.
    pub opening: &'a Opening,
}

impl Start<'_> {
    /// Whether it opens with an object that has all these keys.
    pub fn is_object_with(&self, keys: &[&str]) -> bool {
        !self.opening.is_array && keys.iter().all(|key| self.opening.has(key))
    }

    /// Whether it opens with an array, whose first object has all these keys.
    pub fn is_array_with(&self, keys: &[&str]) -> bool {
        self.opening.is_array && keys.iter().all(|key| self.opening.has(key))
    }

    /// Whether its first bytes hold this text.
    pub fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(self.head, text.as_bytes()).is_some()
    }
}

/// A file that no provider has claimed yet.
pub struct Sample<'a> {
    /// The file, for a provider that has to read more of it.
    pub file: &'a SessionFile,
    /// Its first bytes.
    pub head: &'a [u8],
    /// The JSON that those open with.
    pub opening: &'a Opening,
    /// How that JSON is laid out.
    pub layout: JsonLayout,
}
