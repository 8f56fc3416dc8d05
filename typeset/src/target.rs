//! Places in a row, and what a click on one asks for.

use std::sync::Arc;

use ringside_protocol::{RawRow, SessionId};

use crate::{ImageId, ImageSource};

/// A place in a row's text, ordered as it reads.
///
/// It names source bytes, so it holds across rewrapping, folding, late fonts and appended text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    /// Which of the row's texts: its body, or one call's input or output.
    pub section: u32,
    /// A byte offset in that text's source.
    pub offset: u32,
}

impl Spot {
    /// The row's very top.
    pub const START: Self = Self { section: 0, offset: 0 };
    /// The row's very bottom.
    pub const END: Self = Self { section: u32::MAX, offset: u32::MAX };

    pub(crate) fn at(self, offset: u32) -> Self {
        Self { offset, ..self }
    }
}

/// Something that opens and closes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// A row that starts as one line.
    Row,
    /// One call of an open tool group.
    Call(u32),
    /// The rows that a rewind took back, of which this is the first.
    Undone,
}

/// How a row stands to rewinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    /// No rewind took it back.
    #[default]
    Stands,
    /// It is the first of some undone rows, and has the line that folds them.
    HeadsUndone {
        /// Whether they are shown.
        is_open: bool,
    },
    /// It is a later one of those.
    Undone {
        /// Whether they are shown.
        is_open: bool,
    },
}

/// What a row's first line says about bookmarks. None of these changes the row's height.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Bookmarking {
    /// Nothing, because the backend keeps none. It then has no raw records to offer either.
    #[default]
    Unavailable,
    /// It offers to make one.
    Unmarked,
    /// It has one, with this note.
    Marked(Arc<str>),
}

/// What a tool group must know of its transcript. None of it changes the group's height.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Surroundings {
    /// The folder that the agent worked in, to which paths are relative.
    pub folder: Option<Arc<str>>,
    /// Whether the agent is at work in it, so that a call with no result is still running.
    pub is_running: bool,
}

/// What activating a part of a row asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Toggle a fold.
    Fold(Fold),
    /// Open an `http`, `https` or `mailto` address.
    Link(Arc<str>),
    /// Copy a listing, or the row's source.
    Copy(Arc<str>),
    /// Copy a text that is only partly here.
    CopyWhole(RawRow),
    /// Fetch and show a piece of a long text.
    Piece {
        /// The raw row whose text it is.
        row: RawRow,
        /// A byte inside the piece.
        offset: u64,
    },
    /// Show an image at full size.
    Image(ImageId, ImageSource),
    /// Allow a remote image.
    LoadImage(Arc<str>),
    /// Ask again for an image that could not be loaded.
    RetryImage(ImageId),
    /// Open a subagent's transcript.
    Subagent(SessionId),
    /// Scroll to a footnote.
    Jump(Spot),
    /// Make or edit the row's bookmark.
    Bookmark,
    /// Show the records that the row was made from.
    Records,
}
