//! Changes to rows that a window already holds, and growth at its end.

use std::sync::Arc;

use ringside_protocol::{
    Delta, RawRow, SourceRange,
    limits::{ROW_TEXT_BYTES, WINDOW_ROWS},
};

use super::{Frontier, Room, RowWindow};
use crate::{
    direction::Direction::{Earlier, Newer},
    page::{HeldPage, HeldRow, serialized_size},
};

/// What a live change did to a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Splice {
    /// It reached the window's end, which is now the end of the change.
    AtEnd,
    /// It lay inside the window, or before it.
    Before,
    /// It does not fit what the window holds, so the window has missed something.
    Apart,
}

impl RowWindow {
    /// Replaces the rows held for a page's range, and takes any that follow the window's end.
    pub fn splice(&mut self, page: &HeldPage, room: Room) -> Splice {
        let (first, last) = (&self.frontiers.earlier, &self.frontiers.newer);
        let (id, SourceRange { mut start, end, .. }) = (&page.object.id, page.range);
        let at_end = if last.object.id == *id {
            if start > last.row {
                return Splice::Apart;
            }
            end >= last.row
        } else {
            let follows =
                page.object.prev.as_ref() == Some(&last.object.id) && !page.object.may_repeat;
            if follows && (start != RawRow(0) || !last.leaves_object(Newer)) {
                return Splice::Apart;
            }
            follows
        };
        if first.object.id == *id {
            start = start.max(first.row);
        }

        let in_object = |held: &HeldRow| held.key.object_id == *id;
        let from = self.rows.iter().position(|held| in_object(held) && held.key.raw_end > start);
        let after_object = self.rows.iter().rposition(in_object).map(|index| index + 1);
        let from = match from.or(after_object) {
            Some(index) => index,
            None if at_end || last.object.id == *id => self.rows.len(),
            // A stream's rows for an object that has a successor change history, and add none.
            None if page.object.next.is_some() => return Splice::Before,
            None => return Splice::Apart,
        };
        let replaced =
            self.rows.range(from..).take_while(|held| in_object(held) && held.key.raw_start < end);
        let arrivals = page.rows.iter().filter(|held| held.key.raw_end > start);
        // Tool groups are cut where pages are, so the two sides may disagree about a group's extent.
        let straddles = |held: &HeldRow| held.key.raw_start < start || held.key.raw_end > end;
        if replaced.clone().any(straddles) || arrivals.clone().any(straddles) {
            return Splice::Apart;
        }

        let to = from + replaced.count();
        let rest = self.rows.split_off(to);
        self.rows.truncate(from);
        self.rows.extend(arrivals.cloned().chain(rest));
        self.learn(&page.object);
        self.bytes = self.rows.iter().map(|held| held.bytes).sum();
        if at_end {
            self.frontiers.newer = Frontier::of_page(page).newer;
        }
        self.trim(room);
        if at_end { Splice::AtEnd } else { Splice::Before }
    }

    /// Appends text to one row. Any part of it that the row has already is skipped.
    pub fn append(&mut self, delta: &Delta, room: Room) -> Splice {
        let is_its_row = |held: &&mut HeldRow| {
            held.key.raw_start == delta.raw_start && held.key.object_id == delta.object_id
        };
        let Some(held) = self.rows.iter_mut().rfind(is_its_row) else {
            let last = &self.frontiers.newer;
            let missed = last.object.id == delta.object_id && delta.raw_start >= last.row;
            return if missed { Splice::Apart } else { Splice::Before };
        };
        let known = held.row.text.len().checked_sub(delta.offset);
        let fresh = known.and_then(|known| delta.text.get(known.min(delta.text.len())..));
        let Some(fresh) = fresh.filter(|fresh| held.row.text.len() + fresh.len() <= ROW_TEXT_BYTES)
        else {
            return Splice::Apart;
        };

        let bytes = serialized_size(&fresh) - r#""""#.len();
        Arc::make_mut(&mut held.row).text.push_str(fresh);
        held.bytes += bytes;
        self.bytes += bytes;
        self.trim(room);
        Splice::Before
    }

    /// Gets back within the limits. If the earlier end has nothing to spare, the window falls behind.
    fn trim(&mut self, mut room: Room) {
        while self.rows.len() > WINDOW_ROWS || self.bytes > room.bytes {
            self.evict(if room.spare_rows > 0 { Earlier } else { Newer });
            room.spare_rows = room.spare_rows.saturating_sub(1);
        }
    }

    /// The last rows of the window's last object, within `bytes`, as a page.
    pub fn last_page(&self, mut bytes: usize) -> HeldPage {
        let Frontier { object, row: end } = self.frontiers.newer.clone();
        let fits = |held: &&HeldRow| {
            bytes = bytes.saturating_sub(held.bytes);
            held.key.object_id == object.id && bytes > 0
        };
        let mut rows: Vec<_> = self.rows.iter().rev().take_while(fits).cloned().collect();
        rows.reverse();
        let start = rows.first().map_or(end, |held| held.key.raw_start);
        let range = SourceRange { start, end, total_rows: object.total_rows };
        HeldPage { object, range, rows, stream_cursor: None }
    }
}
