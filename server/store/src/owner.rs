//! Who transcripts and browsers belong to.

use object_store::path::Path;

/// Holds the keys of all owners' browsers.
pub const BROWSERS_FOLDER: &str = "v1/browsers";

/// Whose something is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Owner {
    /// Whoever started the server. Files that are read in place are theirs.
    #[default]
    Local,
    /// The user with this name.
    User(String),
}

impl Owner {
    pub(crate) fn browsers_folder(&self) -> Path {
        match self {
            Self::Local => format!("{BROWSERS_FOLDER}/local").into(),
            Self::User(name) => format!("{BROWSERS_FOLDER}/users/{name}").into(),
        }
    }
}
