//! What an owner has noted of transcripts: stars, titles and bookmarks.
//!
//! Each mark is an object of its own, so that two servers never undo each other's.

use object_store::{PutMode, path::Path};
use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request},
    hash::digest,
};
use ringside_protocol::{RawRow, SessionId, limits::NOTE_CHARACTERS};
use serde::{Deserialize, Serialize};

use crate::{
    backend::{decode, encode},
    manifest::{Title, checked_title},
    namespace::Namespace,
};

pub(crate) const MARKS: &str = "marks";

/// One thing that an owner has noted of a transcript.
pub enum Mark {
    /// It is starred.
    Star,
    /// It is not in the store, and is shown under this title.
    Title(String),
    /// One of its rows is marked.
    Bookmark(StoredBookmark),
}

/// A marked row.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredBookmark {
    /// The id that its transcript had when it was saved.
    pub session: SessionId,
    /// The key of its object.
    pub object: String,
    /// Its raw row.
    pub row: RawRow,
    /// What the owner wrote.
    pub note: String,
    /// The start of the row's text.
    pub excerpt: String,
    /// In milliseconds since the Unix epoch.
    pub saved_at: i64,
}

/// The marks of one transcript.
pub struct Marks {
    namespace: Namespace,
    key: SessionId,
}

impl Namespace {
    /// The marks that are kept under a key, which for a stored transcript is its id.
    pub fn marks_of(&self, key: &SessionId) -> Marks {
        Marks { namespace: self.clone(), key: key.clone() }
    }

    /// Every mark, with its key.
    pub fn marks(&self, deadline: Deadline) -> Result<Vec<(SessionId, Mark)>> {
        let objects = self.store.read_all(&self.path(MARKS), deadline)?;
        let marks = objects.iter().filter_map(|(path, bytes)| {
            let mark = match path.extension()? {
                "star" => Ok(Mark::Star),
                "title" => decode(bytes).map(|Title { title }| Mark::Title(title)),
                "bookmark" => decode(bytes).map(Mark::Bookmark),
                _ => return None,
            };
            let mark = mark.inspect_err(|error| tracing::warn!("{path} is left out. {error}"));
            Some((key_of(path)?.into(), mark.ok()?))
        });
        Ok(marks.collect())
    }
}

impl Marks {
    fn path(&self, ending: &str) -> Path {
        self.namespace.path(MARKS).join(format!("{}.{ending}", self.key))
    }

    fn bookmark_path(&self, object: &str, row: RawRow) -> Path {
        self.path(&format!("{}-{row}.bookmark", digest(object.as_bytes(), 16)))
    }

    fn put(&self, path: &Path, content: impl Serialize) -> Result<()> {
        self.namespace.store.put(path, encode(content), PutMode::Overwrite).map(drop)
    }

    /// Stars the transcript, or takes its star away.
    pub fn set_starred(&self, is_starred: bool) -> Result<()> {
        match is_starred {
            true => self.put(&self.path("star"), serde_json::Map::new()),
            false => self.namespace.store.delete(vec![self.path("star")]),
        }
    }

    /// Gives a title to a transcript that is not in the store.
    pub fn set_title(&self, title: &str) -> Result<()> {
        self.put(&self.path("title"), Title { title: checked_title(title)? })
    }

    /// Marks a row, in place of any bookmark that it has.
    pub fn set_bookmark(&self, bookmark: &StoredBookmark) -> Result<()> {
        if bookmark.note.chars().count() > NOTE_CHARACTERS {
            return Err(bad_request(format!("A note has at most {NOTE_CHARACTERS} characters.")));
        }
        self.put(&self.bookmark_path(&bookmark.object, bookmark.row), bookmark)
    }

    /// Removes a row's bookmark, if it has one.
    pub fn remove_bookmark(&self, object: &str, row: RawRow) -> Result<()> {
        self.namespace.store.delete(vec![self.bookmark_path(object, row)])
    }

    pub(crate) fn remove_all(&self) -> Result<()> {
        let store = &self.namespace.store;
        let all = store.list(&self.namespace.path(MARKS), Deadline::NEVER)?.0;
        let paths = all.into_iter().map(|object| object.location);
        store.delete(paths.filter(|path| key_of(path) == Some(self.key.as_str())).collect())
    }
}

fn key_of(path: &Path) -> Option<&str> {
    path.filename()?.split('.').next()
}
