//! The bookmarks of the open transcript.

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::{Bookmark, BookmarkList, Location, ObjectId, RawRow};

use crate::{
    paged::{Batch, Listed, Paged},
    row::SourceKey,
};

/// All of them, the latest first.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Bookmarks(pub Paged<Bookmark>);

impl Bookmarks {
    /// The bookmark on any of a row's raw rows.
    pub fn on(&self, key: &SourceKey) -> Option<&Bookmark> {
        self.items.iter().find(|it| key.holds(&it.object_id, it.row))
    }
}

impl From<BookmarkList> for Batch<Bookmark, ()> {
    fn from(list: BookmarkList) -> Self {
        Self { items: list.bookmarks, cursor: list.cursor, about: () }
    }
}

impl Listed for Bookmark {
    type Key = (ObjectId, RawRow);

    fn key(&self) -> Self::Key {
        (self.object_id.clone(), self.row)
    }
}

/// A bookmark in its dialog.
#[derive(Clone, Debug, PartialEq)]
pub struct BookmarkDraft {
    /// Its raw row.
    pub at: Location,
    /// The start of that row, so that the reader sees which one is meant.
    pub excerpt: String,
    /// As typed so far.
    pub note: String,
    /// Whether the row has a bookmark already.
    pub exists: bool,
}

/// What can be done with bookmarks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BookmarkAction {
    /// Open the dialog for the row of the match in view, else for the first that starts on screen.
    Here,
    /// Keep the one in the dialog.
    Save,
    /// Remove the one in the dialog.
    Remove,
}
