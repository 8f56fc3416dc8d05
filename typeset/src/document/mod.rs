//! One row, from its source to the screen.

mod dump;
mod measure;
mod paint;
mod pointer;
mod reading;
mod sideways;

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

pub use paint::Marks;
pub use reading::Reveal;
use ringside_protocol::{ObjectId, Piece, RawRow, Role, Row, ToolCall};

use self::measure::BlockSlot;
use crate::{
    Bookmarking, Fold, Spot, Standing, Surroundings, Target,
    compose::{Composition, RowContent, Section, folded_length},
    geometry::Scale,
    limits::ROW_PIECES,
};

/// One whole row: its spacing, header, body, folds and buttons. Rows stack with no gap.
///
/// Changes take effect at the next [`measure`](Self::measure); until then the old geometry holds.
#[derive(Debug)]
pub struct Document {
    object: ObjectId,
    row: Arc<Row>,
    open: Vec<Fold>,
    pieces: Vec<(RawRow, Piece)>,
    standing: Standing,
    bookmarking: Bookmarking,
    surroundings: Surroundings,
    /// How far each wide table or formula is scrolled.
    scrolls: Vec<(Spot, i32)>,
    copy_row: OnceLock<Target>,

    composition: Composition,
    change: Staleness,
    /// One for each block.
    slots: Vec<BlockSlot>,
    /// No slot outside it has a drawing.
    drawn: Range<usize>,
    height: i32,
    scale: Scale,
    arrivals: u64,
    is_small: bool,
    counts_as_shaped: bool,
}

/// How the blocks are out of date, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Staleness {
    None,
    Appended,
    Any,
}

impl Document {
    /// Parses nothing yet.
    pub fn new(object: ObjectId, row: Arc<Row>) -> Self {
        Self {
            object,
            row,
            open: Vec::new(),
            pieces: Vec::new(),
            standing: Standing::Stands,
            bookmarking: Bookmarking::Unavailable,
            surroundings: Surroundings::default(),
            scrolls: Vec::new(),
            copy_row: OnceLock::new(),
            composition: Composition::default(),
            change: Staleness::Any,
            slots: Vec::new(),
            drawn: 0..0,
            height: 0,
            scale: Scale { width: 1, ratio: 1.0 },
            arrivals: 0,
            is_small: true,
            counts_as_shaped: false,
        }
    }

    /// The row that it shows.
    pub fn row(&self) -> &Arc<Row> {
        &self.row
    }

    /// Takes new content for the same row. Folds stay, and only changed blocks are shaped again.
    pub fn update(&mut self, row: Arc<Row>) {
        let (old, new) = (&*self.row, &*row);
        let same_header =
            (old.role, old.at, old.excerpt, old.continues, &old.label, old.calls.len())
                == (new.role, new.at, new.excerpt, new.continues, &new.label, new.calls.len());
        let is_appended = same_header && starts_with(&new.text, &old.text);
        let change = if is_appended { Staleness::Appended } else { Staleness::Any };
        self.change = self.change.max(change);
        self.row = row;
        self.copy_row.take();
        self.counts_as_shaped = false;
    }

    /// How it stands to rewinds.
    pub fn standing(&self) -> Standing {
        self.standing
    }

    /// Says how it stands to rewinds, which depends on the rows around it.
    pub fn set_standing(&mut self, standing: Standing) {
        if std::mem::replace(&mut self.standing, standing) != standing {
            self.change = Staleness::Any;
        }
    }

    /// What it says about bookmarks.
    pub fn bookmarking(&self) -> &Bookmarking {
        &self.bookmarking
    }

    /// Changes what it says about bookmarks.
    pub fn set_bookmarking(&mut self, bookmarking: Bookmarking) {
        (self.bookmarking, self.change) = (bookmarking, Staleness::Any);
    }

    /// Says where its calls were made, and whether they may still be running.
    pub fn set_surroundings(&mut self, surroundings: &Surroundings) {
        if !self.row.calls.is_empty() && self.surroundings != *surroundings {
            (self.surroundings, self.change) = (surroundings.clone(), Staleness::Any);
        }
    }

    /// Opens or closes a tool group with all its calls.
    pub fn set_calls_open(&mut self, open: bool) {
        let count = self.row.calls.len() as u32;
        if count > 0 {
            self.open = (0..count).map(Fold::Call).chain([Fold::Row]).filter(|_| open).collect();
            self.change = Staleness::Any;
        }
    }

    /// Opens the call that a raw row belongs to, and gives its heading. Any other row gives its top.
    pub fn open_call(&mut self, row: RawRow) -> Spot {
        let has_row =
            |call: &ToolCall| call.input.iter().chain(&call.output).any(|body| body.row == row);
        let Some(index) = self.row.calls.iter().position(has_row) else { return Spot::START };
        self.unfold_to(Section::Input(index as u32).start());
        self.heading_of(index as u32)
    }

    /// A lone call has no heading but its group's.
    fn heading_of(&self, call: u32) -> Spot {
        if self.row.calls.len() == 1 { Spot::START } else { Section::Call(call).start() }
    }

    /// Frees the parsed and shaped text. Folds and the last height stay.
    pub fn release(&mut self) {
        (self.composition, self.slots) = Default::default();
        self.copy_row.take();
        self.change = Staleness::Any;
        self.counts_as_shaped = false;
    }

    /// Opens or closes a fold.
    pub fn toggle(&mut self, fold: Fold) {
        let open = !self.is_open(fold);
        self.set_open(fold, open);
        // A lone call opens with its group, and should stay open when a second call arrives.
        if fold == Fold::Row && self.row.calls.len() == 1 {
            self.set_open(Fold::Call(0), open);
        }
    }

    /// Whether a fold is open.
    pub fn is_open(&self, fold: Fold) -> bool {
        self.source().is_open(fold)
    }

    /// Opens the folds that hide a spot.
    pub fn unfold_to(&mut self, spot: Spot) {
        let shows_anyway = self.row.role == Role::User
            && folded_length(&self.row.text).is_none_or(|shown| (spot.offset as usize) < shown);
        if spot != Spot::END && !shows_anyway {
            Section::of(spot).folds().for_each(|fold| self.set_open(fold, true));
        }
    }

    fn set_open(&mut self, fold: Fold, open: bool) {
        if self.is_open(fold) != open {
            self.open.retain(|&other| other != fold);
            self.open.extend(open.then_some(fold));
            self.change = Staleness::Any;
        }
    }

    /// Shows a piece of a raw row's text in place of whatever part of it was shown.
    pub fn show_piece(&mut self, row: RawRow, piece: Piece) {
        self.pieces.retain(|(other, _)| *other != row);
        if self.pieces.len() == ROW_PIECES {
            self.pieces.remove(0);
        }
        self.pieces.push((row, piece));
        self.change = Staleness::Any;
    }

    fn source(&self) -> RowContent<'_> {
        RowContent {
            object: &self.object,
            row: &self.row,
            open: &self.open,
            pieces: &self.pieces,
            standing: self.standing,
            bookmarking: &self.bookmarking,
            surroundings: &self.surroundings,
        }
    }

    fn copy_row(&self) -> &Target {
        self.copy_row.get_or_init(|| match self.row.excerpt {
            true => Target::CopyWhole(self.row.raw_start),
            false => Target::Copy(self.row.text.as_str().into()),
        })
    }
}

/// Compares in wide steps, since WebAssembly's `memcmp` takes a byte at a time.
fn starts_with(text: &str, prefix: &str) -> bool {
    let Some(start) = text.as_bytes().get(..prefix.len()) else { return false };
    let ((words, rest), (other_words, other_rest)) =
        (start.as_chunks(), prefix.as_bytes().as_chunks());
    let difference = |(a, b): (&[u8; 8], &[u8; 8])| u64::from_ne_bytes(*a) ^ u64::from_ne_bytes(*b);
    words.iter().zip(other_words).map(difference).fold(0, |all, bits| all | bits) == 0
        && rest == other_rest
}
