//! Pages of a list whose cursor is the number of items before the page.

use std::ops::Range;

use crate::error::{Result, bad_cursor};

/// The places in a list that one page covers.
pub struct ListPage(Range<usize>);

impl ListPage {
    /// The page of at most `room` items that starts at a cursor, or else the first.
    pub fn at(cursor: Option<&str>, room: usize) -> Result<Self> {
        let start: usize = cursor.map_or(Ok(0), str::parse).map_err(|_| bad_cursor())?;
        Ok(Self(start..start.saturating_add(room)))
    }

    /// The cursor that asks for this page again.
    pub fn cursor(&self) -> String {
        self.0.start.to_string()
    }

    /// The cursor of the next page, unless this one ends a list of `length` items.
    pub fn next_cursor(&self, length: usize) -> Option<String> {
        (self.0.end < length).then(|| self.0.end.to_string())
    }

    /// Its items, out of the whole list.
    pub fn items<I: IntoIterator>(&self, all: I) -> impl Iterator<Item = I::Item> + use<I> {
        all.into_iter().take(self.0.end).skip(self.0.start)
    }
}
