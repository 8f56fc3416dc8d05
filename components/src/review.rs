//! The review of the open session: its sums, its outline, and the files that it changed.

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::{
    ChangedFile, Changes, DiffItem, FileDiff, ObjectId, Outline, OutlineItem, RawRow, Review,
    RowLink,
};

use crate::{
    paged::{Batch, Listed, Paged},
    screen::Screen,
    scroll::ScrollKey,
};

/// Where the review is shown.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReviewPlace {
    /// Nowhere.
    #[default]
    Hidden,
    /// In a panel beside the rows.
    Beside,
    /// In a sheet over them.
    Sheet,
}

impl ReviewPlace {
    /// Whether a screen has room for both the rows and the panel.
    pub fn fits_beside(screen: &Screen) -> bool {
        screen.bounds().width() >= 900.0
    }
}

/// Which part of the review is shown. It stays from one transcript to the next.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReviewTab {
    /// What happened, in order.
    #[default]
    Outline,
    /// The files that were edited.
    Changes,
    /// Tokens, cost and context.
    Usage,
}

impl ReviewTab {
    /// All of them, in order.
    pub const ALL: [Self; 3] = [Self::Outline, Self::Changes, Self::Usage];

    /// The name of its list's place in [`Scrolls`](crate::scroll::Scrolls).
    pub const fn scroll(self) -> ScrollKey {
        ScrollKey(match self {
            Self::Outline => "outlineItems",
            Self::Changes => "changedFiles",
            Self::Usage => "sessionUsage",
        })
    }
}

/// What the session adds up to, as far as the server has read it.
#[derive(Resource, Default, PartialEq)]
pub struct Sums {
    /// The last answer.
    pub review: Option<Review>,
    /// Why the last request failed.
    pub problem: Option<String>,
}

/// The part of the outline that is held. It is replaced as the reader moves, and so never grows.
#[derive(Resource, Default)]
pub struct OutlineWindow {
    /// Its items, once there has been an answer.
    pub outline: Option<Outline>,
    /// The index of the item that the reader is at.
    pub current: Option<usize>,
    /// Why the last request failed.
    pub problem: Option<String>,
}

impl Listed for OutlineItem {
    type Key = (ObjectId, RawRow);

    fn key(&self) -> Self::Key {
        (self.object_id.clone(), self.row)
    }
}

/// The files that the session edited.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct ChangedFiles(pub Paged<ChangedFile>);

impl From<Changes> for Batch<ChangedFile, ()> {
    fn from(Changes { files, cursor }: Changes) -> Self {
        Self { items: files, cursor, about: () }
    }
}

impl Listed for ChangedFile {
    type Key = String;

    fn key(&self) -> String {
        self.path.clone()
    }
}

/// The file whose edits are shown in place of the rows, if one is.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct OpenFile(pub Option<FileView>);

/// The content of an [`OpenFile`].
#[derive(Default)]
pub struct FileView {
    /// As the list of changed files spells it.
    pub path: String,
    /// Whether its edits are shown as one diff.
    pub is_net: bool,
    /// Its lines, and whether there is such a diff.
    pub lines: Paged<DiffItem, bool>,
}

impl FileView {
    /// The name of its place in [`Scrolls`](crate::scroll::Scrolls).
    pub const SCROLL: ScrollKey = ScrollKey("diff");
}

impl From<FileDiff> for Batch<DiffItem, bool> {
    fn from(FileDiff { items, has_net, cursor }: FileDiff) -> Self {
        Self { items, cursor, about: has_net }
    }
}

impl Listed for DiffItem {
    type Key = Self;

    fn key(&self) -> Self {
        self.clone()
    }
}

/// The raw row that the reader was last taken to. If it is a call, its heading is highlighted.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct VisitedRow(pub Option<(ObjectId, RawRow)>);

/// What can be done with the review.
#[derive(Clone, Debug, PartialEq)]
pub enum ReviewAction {
    /// Show it or hide it.
    Toggle,
    /// Turn to one of its parts.
    Show(ReviewTab),
    /// Go to a raw row, which may be in a subagent's transcript.
    Visit(RowLink),
    /// Go to the response at a share of the plot of the context.
    SeekContext(f32),
    /// Show the edits to a file.
    OpenFile(String),
    /// Show them as one diff, or one by one.
    SetNet(bool),
    /// Show the rows again.
    CloseFile,
}
