//! Selected text, which may span rows and outlive them.

use std::ops::Range;

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_typeset::Spot;

use crate::{
    direction::{Direction, Ends},
    row::SourceKey,
};

/// The most text that a selection keeps of rows that have left the window.
pub const DEPARTED_BYTES: usize = 8 << 20;

/// The selection, if there is one.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Selected(pub Option<Selection>);

/// What a selection grows by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Granularity {
    /// After a click.
    Character,
    /// After a double click or a long press.
    Word,
    /// After a triple click.
    Paragraph,
}

/// A character, word or paragraph at one end of a selection.
#[derive(Clone, Debug, PartialEq)]
pub struct SelectionEnd {
    /// Its row.
    pub key: SourceKey,
    /// Its text.
    pub spots: Range<Spot>,
}

/// Everything from one end to the other.
#[derive(Clone, Debug)]
pub struct Selection {
    /// Where it began.
    pub pivot: SelectionEnd,
    /// Where the pointer took it.
    pub reach: SelectionEnd,
    /// What it grows by.
    pub granularity: Granularity,
    /// The selected text of rows that have left the window at either end.
    pub departed: Ends<String>,
}

/// A selection in terms of the window's indices.
#[derive(Clone, Debug, PartialEq)]
pub struct Extent {
    /// The first row and where in it the selection starts.
    pub start: (usize, Spot),
    /// The last row and where in it the selection ends.
    pub end: (usize, Spot),
    /// The side of the pivot on which the pointer is.
    pub toward: Direction,
}

impl Selection {
    /// A selection whose two ends are the same.
    pub fn new(end: SelectionEnd, granularity: Granularity) -> Self {
        Self { pivot: end.clone(), reach: end, granularity, departed: Ends::default() }
    }

    /// Whether nothing is selected yet, as after a plain click.
    pub fn is_empty(&self) -> bool {
        self.pivot == self.reach && self.pivot.spots.is_empty() && self.departed == Ends::default()
    }

    /// Resolves the ends, given a way to find their rows.
    pub fn extent(&self, index_of: impl Fn(&SourceKey) -> Option<usize>) -> Option<Extent> {
        let resolve = |end: &SelectionEnd| {
            index_of(&end.key).map(|index| (index, end.spots.start)..(index, end.spots.end))
        };
        let (pivot, reach) = (resolve(&self.pivot)?, resolve(&self.reach)?);
        Some(Extent {
            start: pivot.start.min(reach.start),
            end: pivot.end.max(reach.end),
            toward: if reach.start < pivot.start { Direction::Earlier } else { Direction::Newer },
        })
    }
}

impl Extent {
    /// The selected part of one row.
    pub fn within(&self, index: usize) -> Option<Range<Spot>> {
        let start = self.start.max((index, Spot::START));
        let end = self.end.min((index, Spot::END));
        (start < end).then_some(start.1..end.1)
    }
}
