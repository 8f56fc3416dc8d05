//! What an import reports.

use std::fmt::Display;

use ringside_protocol::{ApiError, SessionId};

/// What came of an import. After a failure, the transcripts that were complete by then are kept.
#[derive(Default)]
pub struct Imported {
    pub ids: Vec<SessionId>,
    /// How many transcripts were left out because they had been deleted.
    pub deleted: usize,
    /// What to call each conversation that holds no readable message.
    pub skipped: Vec<String>,
    /// It names the file, the cause, and where the import stopped.
    pub failure: Option<ApiError>,
    /// Set if the failure is that no transcript was found in the file at all.
    pub foreign: Option<Foreign>,
    /// Whether it may give something else although the file is unchanged.
    pub has_other_files: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Foreign {
    /// It holds nothing, or only an agent's bookkeeping.
    Empty,
    /// It is something else.
    Unknown,
    /// It is no valid JSON, so there is no telling what it is.
    Unreadable,
}

impl Imported {
    /// A sentence for each conversation that was skipped in the file with this name.
    pub fn skips(&self, name: impl Display) -> impl Iterator<Item = String> {
        let skipped = self.skipped.iter();
        skipped.map(move |it| format!("{name}: {it} holds no readable message, and was skipped."))
    }
}
