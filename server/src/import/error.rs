//! Why an import stops before the end of its input.

use std::io;

use ringside_model::error::{bad_request, too_large};
use ringside_protocol::ApiError;

/// Why reading stopped, as the rest of a sentence about the file.
pub enum ImportError {
    Foreign(String),
    At { place: String, cause: ApiError },
}

impl ImportError {
    pub fn at(place: String, error: io::Error) -> Self {
        let cause = error.downcast().unwrap_or_else(|error| bad_request(error.to_string()));
        Self::At { place, cause }
    }

    /// The same, of a file in an archive.
    pub fn within(self, name: &str) -> Self {
        match self {
            Self::At { place, cause } => Self::At { place: format!("{place} of {name}"), cause },
            Self::Foreign(cause) => Self::Foreign(format!("holds {name}, which {cause}")),
        }
    }
}

/// One line of a log, or one message or conversation of a document. It is held a few times over.
pub const RECORD_BYTES: usize = 32 << 20;

pub fn record_too_large() -> io::Error {
    io::Error::other(too_large(format!("a record is larger than {} MiB", RECORD_BYTES >> 20)))
}
