//! All that the viewer holds of a transcript: two windows and a trail of object ids.

use std::collections::VecDeque;

use bevy::prelude::Resource;
use ringside_protocol::{
    ApiError, Cursor, ErrorCode, ObjectId, PageQuery, RawRow,
    limits::{VISITED_OBJECTS, WINDOW_BYTES},
};

use crate::{
    direction::Direction,
    page::{HeldPage, HeldRow},
    row::SourceKey,
    window::{Extension, Room, RowWindow, Splice},
};

/// The latest window's part of the byte budget. The rest still holds the largest page.
const LATEST_BYTES: usize = WINDOW_BYTES / 4;
/// Rows at a stale end that are read again, since they may have been half written.
const REREAD_ROWS: usize = 4;
const VIEWED_BYTES: usize = WINDOW_BYTES - LATEST_BYTES;

/// The viewed window, which is on screen, and the latest one, which makes Latest a swap.
#[derive(Resource, Default)]
pub struct Ring {
    viewed: Option<RowWindow>,
    latest: Option<RowWindow>,
    /// The object that the last tail request gave.
    newest: Option<ObjectId>,
    /// The way back through objects that know only their `prev`, newest first.
    trail: Vec<ObjectId>,
    /// Whether the viewed window has grown at its earlier end.
    grew_earlier: bool,
    /// Whether the source has grown past a viewed window that believes itself to be at the end.
    fell_behind: bool,
    /// Whether an error has cast doubt on the latest window.
    distrusts_latest: bool,
    is_from_cache: bool,
}

impl Ring {
    /// The window on screen, once a page has arrived.
    pub fn viewed(&self) -> Option<&RowWindow> {
        self.viewed.as_ref()
    }

    /// The rows of the window on screen.
    pub fn rows(&self) -> &VecDeque<HeldRow> {
        static NONE: VecDeque<HeldRow> = VecDeque::new();
        self.viewed().map_or(&NONE, RowWindow::rows)
    }

    /// Where a row of the viewed window is held.
    pub fn index_of(&self, key: &SourceKey) -> Option<usize> {
        self.viewed()?.index_of(key)
    }

    /// Both windows, as far as they exist.
    pub fn windows(&self) -> impl Iterator<Item = &RowWindow> {
        self.viewed.iter().chain(&self.latest)
    }

    /// Whether the source's objects have an order that can be sought by share.
    pub fn is_ordered(&self) -> bool {
        self.viewed().is_some_and(|window| window.frontier(Direction::Newer).object.share.is_some())
    }

    /// Whether the viewed window reaches the transcript's start or end.
    pub fn reaches(&self, end: Direction) -> bool {
        let Some(window) = self.viewed() else { return false };
        let object = &window.frontier(end).object;
        // An object of a chain has no `next` either when the reader jumped straight to it.
        let unlinked = object.may_repeat && self.newest.as_ref() != Some(&object.id);
        self.beyond(end).is_none() && !(end == Direction::Newer && unlinked)
    }

    /// Whether the first page was the whole transcript, so that nothing can arrive above it.
    pub fn opened_whole(&self) -> bool {
        !self.grew_earlier && self.reaches(Direction::Earlier)
    }

    /// The request for the page beyond one end of the viewed window.
    pub fn beyond(&self, direction: Direction) -> Option<PageQuery> {
        let frontier = self.viewed()?.frontier(direction);
        let object = &frontier.object;
        let (id, cursor) = match (direction, frontier.leaves_object(direction)) {
            (Direction::Earlier, false) => (&object.id, Cursor::Before(frontier.row)),
            (Direction::Earlier, true) => (object.prev.as_ref()?, Cursor::End),
            (Direction::Newer, false) => (&object.id, Cursor::At(frontier.row)),
            (Direction::Newer, true) if self.has_stale_end() => {
                let last_rows = self.viewed()?.last_page(usize::MAX).rows;
                let first = last_rows.get(last_rows.len().saturating_sub(REREAD_ROWS));
                (&object.id, Cursor::At(first.map_or(frontier.row, |held| held.key.raw_start)))
            }
            (Direction::Newer, true) => {
                let next = object.next.as_ref().or_else(|| self.visited_before(&object.id));
                (next?, Cursor::At(RawRow(0)))
            }
        };
        Some(PageQuery::new(id.clone(), cursor))
    }

    /// Whether the viewed window ends where the transcript did once, and no longer does.
    fn has_stale_end(&self) -> bool {
        let end = self.viewed().map(|window| window.frontier(Direction::Newer));
        self.fell_behind
            && end.is_some_and(|end| {
                end.leaves_object(Direction::Newer)
                    && end.object.next.is_none()
                    && !end.object.may_repeat
            })
    }

    fn visited_before(&self, object: &ObjectId) -> Option<&ObjectId> {
        self.trail.windows(2).find(|pair| pair[1] == *object).map(|pair| &pair[0])
    }

    /// Refuses the next step back along a chain that loops or is too long.
    pub fn check_step_back(&self) -> Result<(), ApiError> {
        let Some(frontier) = self.viewed().map(|window| window.frontier(Direction::Earlier)) else {
            return Ok(());
        };
        let object = &frontier.object;
        let is_new_step = frontier.leaves_object(Direction::Earlier)
            && object.may_repeat
            && self.trail.last() == Some(&object.id);
        let refusal = match &object.prev {
            Some(prev) if is_new_step && self.trail.contains(prev) => {
                "The chain of snapshots loops back on itself here.".to_owned()
            }
            // The trail's first entry is where the reader started, which took no step.
            Some(_) if is_new_step && self.trail.len() > VISITED_OBJECTS => {
                format!(
                    "Ringside follows a chain of snapshots for {VISITED_OBJECTS} steps at most."
                )
            }
            _ => return Ok(()),
        };
        Err(ApiError::new(ErrorCode::Unavailable, refusal))
    }

    /// Shows the transcript's last page and remembers it.
    pub fn show_tail(&mut self, page: &HeldPage) {
        self.remember_tail(page);
        self.trail.clear();
        self.show(page, Direction::Newer);
    }

    /// Makes the transcript's last page the latest window.
    pub fn remember_tail(&mut self, page: &HeldPage) {
        self.newest = Some(page.object.id.clone());
        self.latest = Some(RowWindow::new(page, Direction::Newer, LATEST_BYTES));
        self.distrusts_latest = false;
        let end = self.viewed().map(|window| &window.frontier(Direction::Newer).object.id);
        self.fell_behind |= end != Some(&page.object.id);
    }

    /// Shows a tail that the browser kept, until the real one comes.
    pub fn show_cached(&mut self, page: &HeldPage) {
        self.show(page, Direction::Newer);
        self.is_from_cache = true;
    }

    /// Whether the rows on screen are such a tail.
    pub fn is_from_cache(&self) -> bool {
        self.is_from_cache
    }

    /// The window at the transcript's end, once that has been read.
    pub fn latest(&self) -> Option<&RowWindow> {
        self.latest.as_ref()
    }

    /// Makes a live change to an object in both windows, and tells what it did to each: the latest, then the
    /// viewed, in which `spare_rows` at the earlier end may give way.
    pub fn change(
        &mut self,
        object: &ObjectId,
        spare_rows: usize,
        change: impl Fn(&mut RowWindow, Room) -> Splice,
    ) -> [Splice; 2] {
        let apply = |window: &mut Option<RowWindow>, bytes, spare_rows| {
            window.as_mut().map_or(Splice::Apart, |rows| change(rows, Room { bytes, spare_rows }))
        };
        let latest = apply(&mut self.latest, LATEST_BYTES, usize::MAX);
        // A window that has missed rows must not skip over them into the next object.
        let holds_object = self.rows().iter().rev().any(|held| held.key.object_id == *object);
        let viewed = match self.fell_behind && !holds_object {
            true => Splice::Apart,
            false => apply(&mut self.viewed, VIEWED_BYTES, spare_rows),
        };
        if let Some(latest) = &self.latest {
            self.newest = Some(latest.frontier(Direction::Newer).object.id.clone());
        }
        match (latest, viewed) {
            (_, Splice::AtEnd) => self.fell_behind = false,
            (Splice::AtEnd, Splice::Apart) => self.fell_behind = true,
            _ => {}
        }
        [latest, viewed]
    }

    /// The last object that the stream or a tail page has told of.
    pub fn newest(&self) -> Option<&ObjectId> {
        self.newest.as_ref()
    }

    /// Brings a page that was just read in line with the stream, which may have overtaken it.
    /// Where that cannot be done, its end will be read again.
    pub fn catch_up(&mut self, newest_when_asked: Option<&ObjectId>) {
        let (Some(viewed), Some(latest)) = (&mut self.viewed, &self.latest) else { return };
        let (read, streamed) =
            (viewed.frontier(Direction::Newer), latest.frontier(Direction::Newer));
        if !read.leaves_object(Direction::Newer) || read.object.may_repeat {
            return;
        }
        if read.object.id != streamed.object.id {
            let has_moved_on = newest_when_asked != Some(&streamed.object.id);
            self.fell_behind |= has_moved_on && read.object.next.is_none();
        } else if read.row <= streamed.row {
            let lacks_rows = read.row < streamed.row;
            let room = Room { bytes: VIEWED_BYTES, spare_rows: 0 };
            let has_caught_up = !self.distrusts_latest
                && viewed.splice(&latest.last_page(usize::MAX), room) == Splice::AtEnd;
            self.fell_behind |= lacks_rows && !has_caught_up;
        }
    }

    /// Replaces the viewed window with one page, of which at least the `kept` end fits.
    pub fn show(&mut self, page: &HeldPage, kept: Direction) {
        if !self.trail.contains(&page.object.id) {
            self.trail = vec![page.object.id.clone()];
        }
        self.viewed = Some(RowWindow::new(page, kept, VIEWED_BYTES));
        self.is_from_cache = false;
        (self.grew_earlier, self.fell_behind) = (false, false);
    }

    /// Shows the latest window, if there is one with something to show.
    pub fn swap_to_latest(&mut self) -> bool {
        let usable = |latest: &&RowWindow| !latest.rows().is_empty() && !self.distrusts_latest;
        let Some(latest) = self.latest.as_ref().filter(usable) else { return false };
        self.viewed = Some(latest.clone());
        self.trail = self.newest.iter().cloned().collect();
        (self.grew_earlier, self.fell_behind) = (false, false);
        true
    }

    /// Makes the next Latest ask the source.
    pub fn distrust_latest(&mut self) {
        self.distrusts_latest = true;
    }

    /// Adds a page beyond one end of the viewed window, for which `spare_rows` may give way.
    pub fn extend(
        &mut self,
        page: &HeldPage,
        direction: Direction,
        spare_rows: usize,
    ) -> Extension {
        let rereads = direction == Direction::Newer && self.has_stale_end();
        let Some(viewed) = &mut self.viewed else { return Extension::Disjoint };
        let room = Room { bytes: VIEWED_BYTES, spare_rows };
        self.fell_behind &= direction == Direction::Earlier;
        if direction == Direction::Earlier {
            self.grew_earlier = true;
            if page.object.may_repeat && !self.trail.contains(&page.object.id) {
                self.trail.push(page.object.id.clone());
            }
        }
        match rereads.then(|| viewed.splice(page, room)) {
            Some(Splice::AtEnd | Splice::Before) => Extension::Advanced,
            Some(Splice::Apart) | None => viewed.extend(page, direction, room),
        }
    }
}
