//! The parts of a row, before any width or font is known. Lengths are in CSS pixels.

use std::{ops::Range, slice, sync::Arc};

use ringside_protocol::SessionId;

use crate::{
    ImageSource, RowIcon, Spot, Target,
    geometry::CssLength,
    highlights::Listing,
    text::{Align, Metrics, Text},
    theme::Ink,
};

/// Something of bounded size that takes the whole width. Blocks stack in the order of `start`.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub start: Spot,
    pub space_above: CssLength,
    pub space_below: CssLength,
    pub margins: Margins,
    /// Drawn in the left margin of the first line.
    pub marker: Option<Marker>,
    /// Whether it lies in a list or quote that reads from the right, so that its marker is there.
    pub is_mirrored: bool,
    /// How many lists lie around it.
    pub list_depth: u8,
    /// What goes between the text before and this block's, in a copy.
    pub separator: &'static str,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Margins {
    pub left: CssLength,
    pub right: CssLength,
}

impl Margins {
    /// The margin on the side that lines start from.
    pub fn leading(&mut self, is_mirrored: bool) -> &mut CssLength {
        if is_mirrored { &mut self.right } else { &mut self.left }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Marker {
    Icon(RowIcon, Ink),
    Number(Box<str>),
}

impl Marker {
    /// What stands for it in a copy.
    pub fn text(&self) -> &str {
        match self {
            Self::Icon(RowIcon::CheckedBox, _) => "- [x]",
            Self::Icon(RowIcon::Box, _) => "- [ ]",
            Self::Icon(..) => "-",
            Self::Number(number) => number,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Prose(Prose),
    Bar(Box<Bar>),
    TableRow(TableRow),
    Picture(Box<ImageBlock>),
    Rule,
}

impl Content {
    /// The texts that can be selected.
    pub fn texts(&self) -> &[Text] {
        match self {
            Self::Prose(prose) => slice::from_ref(&prose.text),
            Self::Bar(bar) if bar.selectable => slice::from_ref(&bar.text),
            Self::TableRow(row) => &row.cells,
            Self::Bar(_) | Self::Picture(_) | Self::Rule => &[],
        }
    }

    pub fn text_bytes(&self) -> usize {
        self.texts().iter().map(|text| text.string.len()).sum()
    }
}

/// Wrapped text: a paragraph, a heading, a formula, or some lines of a listing.
#[derive(Clone, Debug, PartialEq)]
pub struct Prose {
    pub text: Text,
    pub metrics: Metrics,
    pub align: Align,
    /// Whether it is a diff, whose changed lines are tinted from edge to edge.
    pub is_diff: bool,
}

impl Prose {
    pub fn new(text: Text, metrics: Metrics) -> Self {
        Self { text, metrics, align: Align::Start, is_diff: false }
    }
}

/// One line of icons, text and buttons: a header, a fold, a pager.
#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub height: CssLength,
    pub metrics: Metrics,
    pub icons: Vec<(RowIcon, Ink)>,
    pub text: Text,
    /// The bytes of the text that are the folders of a path. They give way to the file's name.
    pub folders: Range<usize>,
    pub selectable: bool,
    pub time: Option<Time>,
    /// What a click anywhere on it does.
    pub target: Option<Target>,
    pub buttons: Vec<BlockButton>,
}

impl Bar {
    pub fn caption(text: Text, height: CssLength) -> Self {
        Self {
            height,
            metrics: Metrics::CAPTION,
            icons: Vec::new(),
            text,
            folders: 0..0,
            selectable: false,
            time: None,
            target: None,
            buttons: Vec::new(),
        }
    }

    pub fn control(icon: (RowIcon, Ink), text: Text, target: Target) -> Self {
        let (icons, target) = (vec![icon], Some(target));
        Self { metrics: Metrics::BAR, icons, target, ..Self::caption(text, 28.0) }
    }
}

/// A moment, in milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    /// Date and time, after the text.
    Full(i64),
    /// Only the time, at the far end, where there is room.
    Clock(i64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum BlockButton {
    /// Copies the row's Markdown, which a streaming row should not have to clone for every delta.
    CopyRow,
    Copy(Target),
    Worded(&'static str, Target),
    Subagent(SessionId),
    /// With the note, if the row has a bookmark.
    Bookmark(Option<Arc<str>>),
    Records,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableRow {
    pub table: Arc<Table>,
    pub cells: Vec<Text>,
    pub is_head: bool,
}

/// What a table's rows share.
#[derive(Debug, PartialEq)]
pub struct Table {
    pub start: Spot,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub align: Align,
    /// From the widest word to the widest cell, in ems.
    pub ems: Range<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ImageBlock {
    pub source: ImageSource,
    pub description: String,
}

/// Something drawn behind or beside a range of blocks.
#[derive(Clone, Debug)]
pub struct Frame {
    pub kind: FrameKind,
    /// Whether a rail is on the right.
    pub is_mirrored: bool,
    /// The index of the frame around it.
    pub outer: Option<usize>,
    pub margins: Margins,
    pub blocks: Range<usize>,
    /// From the top of the first block's space.
    pub top: CssLength,
    /// From the bottom of the last block's content.
    pub bottom: CssLength,
    /// The code inside, to be coloured.
    pub code: Option<Code>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameKind {
    Prompt,
    Error,
    Panel,
    /// A line down the left side, of this thickness.
    Rail(Ink, CssLength),
}

#[derive(Clone, Debug)]
pub struct Code {
    pub listing: Arc<Listing>,
    /// The listing as one text, which maps source bytes to its own.
    pub text: Text,
}
