//! A session as an archive holds it, which is read like the files that it was made of.

use std::{path::Path, sync::Arc};

use ringside_model::{blob::Blob, deadline::Deadline, error::Result};
use ringside_protocol::SessionId;
use serde::{Deserialize, Serialize};

use crate::heading::Heading;

/// The files of one session, under the paths that they had.
pub trait KeptCopy: Send + Sync {
    /// What it is of.
    fn label(&self) -> &CopyLabel;

    /// The path and size of each file.
    fn files(&self) -> Vec<(&Path, u64)>;

    /// One of those.
    fn open(&self, path: &Path, deadline: Deadline) -> Option<Arc<dyn Blob>>;
}

/// What a copy is of. The store keeps it, so its members keep their names.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CopyLabel {
    /// That of the session.
    pub id: SessionId,
    /// Its own file, or its database, with forward slashes.
    pub path: String,
    /// Whether its files are stretches of a database's rows.
    pub is_rows: bool,
    /// Whether it is reached through the call that started it.
    pub is_companion: bool,
    /// The session that it is a subagent or a later log of.
    pub belongs_to: Option<SessionId>,
    /// What was known of it.
    pub heading: Heading,
    /// When it last changed, in milliseconds since the Unix epoch.
    pub updated_at: i64,
    /// The files and folders that were copied with it, whether or not they were there.
    pub belongings: Vec<String>,
    /// The state of all those then. A build that reckons this otherwise only looks at the source again.
    pub version: u64,
    /// The name of the machine that it was on.
    pub machine: String,
    /// The user's own folder there, with forward slashes.
    pub home: String,
    /// What its owner's marks are kept under.
    pub mark_key: SessionId,
}

/// A session that is to be copied.
pub struct Original {
    /// Names it wherever its agent moves it.
    pub key: String,
    /// Without what only the library knows: its machine, home and marks.
    pub label: CopyLabel,
    /// They are opened one by one.
    pub files: Box<dyn Iterator<Item = Result<OriginalFile>>>,
}

/// One file of an [`Original`].
pub struct OriginalFile {
    /// With forward slashes.
    pub path: String,
    /// What it is to the session.
    pub kind: CopiedAs,
    /// Its content.
    pub blob: Arc<dyn Blob>,
}

/// What a file of a copy is. The store keeps it, so its names never change.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CopiedAs {
    /// The file that stands for the session.
    Own,
    /// One that belongs to that.
    Side,
    /// Some rows of a database, or a file without its credentials. Its agent has no use for it.
    Extract,
}

/// A path as a copy spells it, on every system.
pub fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
