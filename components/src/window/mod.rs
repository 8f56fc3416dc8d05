//! A bounded run of consecutive rows that knows how to go on at either end.

mod live;

use std::{collections::VecDeque, sync::Arc};

use ringside_protocol::{ObjectId, RawRow, limits::WINDOW_ROWS};

pub use self::live::Splice;
use crate::{
    direction::{Direction, Ends},
    page::{HeldPage, HeldRow, ObjectInfo},
    row::SourceKey,
};

/// How far a window has consumed its source in one direction.
#[derive(Clone, Debug)]
pub struct Frontier {
    /// The object that it has reached.
    pub object: Arc<ObjectInfo>,
    /// The boundary between the raw rows inside and outside the window.
    pub row: RawRow,
}

impl Frontier {
    /// Whether going on means entering another object.
    pub fn leaves_object(&self, direction: Direction) -> bool {
        match direction {
            Direction::Earlier => self.row == RawRow(0),
            Direction::Newer => self.row.0 >= self.object.total_rows,
        }
    }

    /// The side of `row` that faces `direction`.
    fn beside(row: &HeldRow, direction: Direction) -> Self {
        let sides = Ends { earlier: row.key.raw_start, newer: row.key.raw_end };
        Self { object: Arc::clone(&row.object), row: sides[direction] }
    }

    fn of_page(page: &HeldPage) -> Ends<Self> {
        let at = |row| Self { object: Arc::clone(&page.object), row };
        Ends { earlier: at(page.range.start), newer: at(page.range.end) }
    }
}

/// How much room a window has for a page.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// The serialized size that the window may reach.
    pub bytes: usize,
    /// How many rows at the far end may give way.
    pub spare_rows: usize,
}

/// What became of a page that was offered to a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    /// The frontier moved, whether or not the page had anything new to show.
    Advanced,
    /// Not one row fits without dropping a row that must stay.
    NoRoom,
    /// The page does not continue the window, so the source has changed underneath it.
    Disjoint,
}

/// Consecutive rows in reading order, within [`WINDOW_ROWS`] and a byte budget.
#[derive(Clone, Debug)]
pub struct RowWindow {
    rows: VecDeque<HeldRow>,
    bytes: usize,
    frontiers: Ends<Frontier>,
}

impl RowWindow {
    /// A window of one page. If the page outweighs `bytes`, the rows at the `kept` end stay.
    pub fn new(page: &HeldPage, kept: Direction, bytes: usize) -> Self {
        let frontiers = Ends::both(Frontier::of_page(page)[kept].clone());
        let mut window = Self { rows: VecDeque::new(), bytes: 0, frontiers };
        window.absorb(page, page.rows.clone(), kept.reversed(), Room { bytes, spare_rows: 0 });
        window
    }

    /// The rows.
    pub fn rows(&self) -> &VecDeque<HeldRow> {
        &self.rows
    }

    /// Their serialized size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// How far the window reaches.
    pub fn frontier(&self, direction: Direction) -> &Frontier {
        &self.frontiers[direction]
    }

    /// The outermost row at one end.
    pub fn outermost(&self, direction: Direction) -> Option<&HeldRow> {
        match direction {
            Direction::Earlier => self.rows.front(),
            Direction::Newer => self.rows.back(),
        }
    }

    /// Where a row is held.
    pub fn index_of(&self, key: &SourceKey) -> Option<usize> {
        self.rows.iter().position(|held| held.key == *key)
    }

    /// Whether a raw row lies between held rows of its object, or in one.
    pub fn covers(&self, object: &ObjectId, row: RawRow) -> bool {
        let mut keys =
            self.rows.iter().map(|held| &held.key).filter(|key| key.object_id == *object);
        keys.clone().next().is_some_and(|first| first.raw_start <= row)
            && keys.next_back().is_some_and(|last| row < last.raw_end)
    }

    /// The row that holds a raw row, else the nearest one in its object.
    pub fn nearest(&self, object: &ObjectId, row: RawRow) -> Option<usize> {
        let in_object = |held: &HeldRow| held.key.object_id == *object;
        let at_or_after = |held: &HeldRow| in_object(held) && held.key.raw_end > row;
        self.rows.iter().position(at_or_after).or_else(|| self.rows.iter().rposition(in_object))
    }

    /// Adds the page beyond one end. Where it does not fit, the far end gives way.
    pub fn extend(&mut self, page: &HeldPage, direction: Direction, room: Room) -> Extension {
        let frontier = &self.frontiers[direction];
        let crosses = frontier.object.id != page.object.id;
        let mut arrivals = page.rows.clone();
        if !crosses {
            // Asked for what follows an object's end, a source answers with the last row again.
            let adjoins = match direction {
                Direction::Earlier => page.range.end == frontier.row,
                Direction::Newer => (page.range.start..=page.range.end).contains(&frontier.row),
            };
            if !adjoins {
                return Extension::Disjoint;
            }
            arrivals.retain(|held| {
                direction == Direction::Earlier || held.key.raw_start >= frontier.row
            });
        }
        if page.object.may_repeat {
            arrivals.retain(|arrival| !self.repeats(arrival));
            let reaches_end = page.range.end.0 == page.object.total_rows;
            let after_boundary = self.outermost(direction).is_some_and(HeldRow::is_boundary);
            match direction {
                _ if after_boundary => {}
                Direction::Earlier if reaches_end => {
                    arrivals.push(HeldRow::boundary_after(&page.object));
                }
                Direction::Newer if crosses => {
                    arrivals.insert(0, HeldRow::boundary_after(&frontier.object));
                }
                _ => {}
            }
        }
        self.learn(&page.object);
        self.absorb(page, arrivals, direction, room)
    }

    /// Takes a page's word for its object, which may have grown since the held rows were read.
    fn learn(&mut self, object: &Arc<ObjectInfo>) {
        let Ends { earlier, newer } = &mut self.frontiers;
        let of_rows = self.rows.iter_mut().map(|held| &mut held.object);
        for known in of_rows.chain([&mut earlier.object, &mut newer.object]) {
            if known.id == object.id && known.total_rows <= object.total_rows {
                *known = Arc::clone(object);
            }
        }
    }

    /// Whether another object has already supplied a row with exactly this role and text.
    fn repeats(&self, arrival: &HeldRow) -> bool {
        self.rows.iter().any(|held| {
            held.row.text == arrival.row.text
                && held.row.role == arrival.row.role
                && held.key.object_id != arrival.key.object_id
        })
    }

    fn absorb(
        &mut self,
        page: &HeldPage,
        mut arrivals: Vec<HeldRow>,
        direction: Direction,
        mut room: Room,
    ) -> Extension {
        if direction == Direction::Earlier {
            arrivals.reverse();
        }
        for (taken, arrival) in arrivals.into_iter().enumerate() {
            while self.rows.len() >= WINDOW_ROWS || self.bytes + arrival.bytes > room.bytes {
                if room.spare_rows == 0 {
                    return if taken == 0 { Extension::NoRoom } else { Extension::Advanced };
                }
                room.spare_rows -= 1;
                self.evict(direction.reversed());
            }
            self.frontiers[direction] = Frontier::beside(&arrival, direction);
            self.bytes += arrival.bytes;
            match direction {
                Direction::Earlier => self.rows.push_front(arrival),
                Direction::Newer => self.rows.push_back(arrival),
            }
        }
        self.frontiers[direction] = Frontier::of_page(page)[direction].clone();
        Extension::Advanced
    }

    fn evict(&mut self, end: Direction) {
        let evicted = match end {
            Direction::Earlier => self.rows.pop_front(),
            Direction::Newer => self.rows.pop_back(),
        };
        if let Some(evicted) = evicted {
            self.bytes -= evicted.bytes;
            self.frontiers[end] = Frontier::beside(&evicted, end.reversed());
        }
    }
}
