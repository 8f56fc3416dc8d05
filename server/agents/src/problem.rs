//! What went wrong with an agent, in words for the user.

use std::{error::Error, fmt};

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
