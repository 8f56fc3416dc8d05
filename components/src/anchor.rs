//! The reader's place. Layout runs outward from it, so nothing elsewhere can move the screen.

use std::ops::Range;

use bevy::prelude::Resource;
use ringside_protocol::{ObjectId, RawRow};
use ringside_typeset::Spot;

use crate::row::SourceKey;

/// Where the reader is.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub enum Position {
    /// At the end of the transcript, wherever that goes.
    #[default]
    Following,
    /// On one line of one row.
    At(Anchor),
    /// About to be at a place whose row is held, or soon will be, but not yet measured.
    Arriving(Destination),
}

impl Position {
    /// The position that is about to be at a place in a held row.
    pub fn in_row(key: &SourceKey, landing: Landing) -> Self {
        Self::Arriving(Destination { object: key.object_id.clone(), row: key.raw_start, landing })
    }
}

/// A line of text and where on the screen it stays.
#[derive(Clone, Debug, PartialEq)]
pub struct Anchor {
    /// The row.
    pub key: SourceKey,
    /// A place in the row's text, so that rewrapping keeps the same words in view.
    pub spot: Spot,
    /// Device pixels from the viewport's top to the top of the spot's line.
    pub y: i32,
}

/// A place in the transcript, held or not.
#[derive(Clone, Debug, PartialEq)]
pub struct Destination {
    /// The object.
    pub object: ObjectId,
    /// The raw row. If no row shows it, the nearest one serves.
    pub row: RawRow,
    /// What part of the row goes where on the screen.
    pub landing: Landing,
}

/// How a row is brought onto the screen.
#[derive(Clone, Debug, PartialEq)]
pub enum Landing {
    /// A line goes to `y`, in CSS pixels from the viewport's top.
    Line {
        /// The line, which is unfolded if need be.
        spot: Spot,
        /// Where its top goes.
        y: f32,
    },
    /// A share of the raw row's height goes to a share of the viewport's.
    Share {
        /// From 0 at the raw row's top to 1 at its bottom.
        of_row: f32,
        /// From 0 at the viewport's top to 1 at its bottom.
        of_screen: f32,
    },
    /// The row goes to the top, or as near to it as leaves the screen full of the page in hand.
    Nearby,
    /// The raw row goes near the top, and if it belongs to a call, that is opened.
    Opened,
    /// These bytes of the raw row's text are unfolded and brought into view, or with none its call's heading.
    Hit(Range<u64>),
}

impl Landing {
    /// The row starts at the viewport's top.
    pub const TOP: Self = Self::top_at(0.0);

    /// The row starts at a share of the viewport's height.
    pub const fn top_at(of_screen: f32) -> Self {
        Self::Share { of_row: 0.0, of_screen }
    }
}
