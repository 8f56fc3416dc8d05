//! Pages, and the ways to ask for one.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, RawRow, Row, is_default};

/// The parameters of the `viewport` route.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PageQuery {
    /// The object to read; without it, the newest.
    pub object_id: Option<ObjectId>,
    /// Read backward from here.
    pub before_row: Option<RawRow>,
    /// Read forward from here.
    pub at_row: Option<RawRow>,
}

/// Which raw rows of an object a page examines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    /// The last ones.
    End,
    /// Those that end at this row, newest first.
    Before(RawRow),
    /// Those that start at this row, which is clamped into range.
    At(RawRow),
}

impl PageQuery {
    /// The query for `cursor` in one object.
    pub fn new(object: ObjectId, cursor: Cursor) -> Self {
        let (before_row, at_row) = match cursor {
            Cursor::End => (None, None),
            Cursor::Before(row) => (Some(row), None),
            Cursor::At(row) => (None, Some(row)),
        };
        Self { object_id: Some(object), before_row, at_row }
    }

    /// The cursor, or `None` if the query names both directions.
    pub fn cursor(&self) -> Option<Cursor> {
        match (self.before_row, self.at_row) {
            (None, None) => Some(Cursor::End),
            (Some(row), None) => Some(Cursor::Before(row)),
            (None, Some(row)) => Some(Cursor::At(row)),
            (Some(_), Some(_)) => None,
        }
    }
}

/// The display rows of one range of one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Page {
    /// Always [`PAGE_VERSION`](crate::PAGE_VERSION), which is 1.
    pub version: u32,
    /// The object that was read.
    pub object_id: ObjectId,
    /// In reading order.
    pub rows: Vec<Row>,
    /// The raw rows that the page consumed, shown or not.
    pub source_range: SourceRange,
    /// The `beforeRow` of the page before this one; absent at the object's start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub next_before_row: Option<RawRow>,
    /// The object before this one; absent at the root.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prev_object_id: Option<ObjectId>,
    /// The object after this one, where it is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub next_object_id: Option<ObjectId>,
    /// Whether neighbouring objects may hold the same rows.
    pub may_repeat: bool,
    /// Always false: a page never claims to be the history.
    pub history_complete: bool,
    /// Always true, for the same reason.
    pub incomplete: bool,
    /// Roughly where the object lies in its transcript. Only ordered sources know.
    #[serde(default, skip_serializing_if = "is_default")]
    pub share: Option<Share>,
    /// On a transcript's last page, where its stream goes on from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stream_cursor: Option<String>,
}

/// A half-open range of an object's raw rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SourceRange {
    /// The first raw row.
    pub start: RawRow,
    /// One past the last raw row.
    pub end: RawRow,
    /// The raw rows of this object alone.
    pub total_rows: u32,
}

/// A stretch of a transcript, as fractions from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Share {
    /// Where the stretch starts.
    pub start: f64,
    /// Where it ends.
    pub end: f64,
}

impl Share {
    /// The position of a raw row, in an object that has so many and covers this stretch.
    pub fn position_of(self, row: f64, total_rows: u32) -> f64 {
        self.start + (self.end - self.start) * row / f64::from(total_rows.max(1))
    }

    /// How far into this stretch a position lies, from 0 to 1.
    pub fn depth_of(self, position: f64) -> f64 {
        ((position - self.start) / (self.end - self.start).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    }
}

/// A raw row of a transcript.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(rename_all = "camelCase")]
pub struct Location {
    /// The object.
    pub object_id: ObjectId,
    /// The raw row in it.
    #[serde(default)]
    pub row: RawRow,
}
