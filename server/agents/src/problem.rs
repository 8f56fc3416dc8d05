//! What went wrong with an agent, in words for the user.

use std::{error::Error, fmt};

use ringside_model::entry::Entry;
use ringside_protocol::Role;

const IS_DOWN: &str = " is down: ";

/// Why an agent cannot be used. It holds no secret and no transcript text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem(pub(crate) String);

impl Problem {
    pub(crate) fn new(words: impl Into<String>) -> Self {
        Self(words.into())
    }

    /// What failed, and the innermost reason, which is the one that a person can act on.
    pub(crate) fn caused(what: &str, error: &dyn Error) -> Self {
        match error.source() {
            Some(cause) => Self::caused(what, cause),
            None => Self(format!("{what}: {error}")),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Error for Problem {}

/// The words that tell of an agent which cannot be used.
pub fn outage_text(agent: &str, problem: &str) -> String {
    format!("{agent}{IS_DOWN}{problem}")
}

/// Whether a row says that.
pub fn is_outage(row: &Entry) -> bool {
    row.role() == Role::Error && row.text.contains(IS_DOWN)
}
