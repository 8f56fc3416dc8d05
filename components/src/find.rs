//! The find bar's query and hits.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    time::Duration,
};

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::{ObjectId, RawRow, SearchHit, SearchQuery, SearchResults};

use crate::{
    direction::{Direction, Ends},
    fetch::Pending,
    row::SourceKey,
};

/// The search pauses with this many hits in hand, and goes on when the reader steps past them.
pub const HELD_HITS: usize = 5000;

/// Hits that lie closer together than one of so many parts of the rail share a mark.
pub const RAIL_SLOTS: f64 = 300.0;

/// Bytes of a raw row's text that matched.
pub type HitSpan = (RawRow, Range<u64>);

/// What to look for. It stays from one transcript to the next, and never has a cursor.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct FindQuery(pub SearchQuery);

/// The find bar, and its search of the open transcript.
#[derive(Resource, Default)]
pub struct Find {
    /// Whether it is shown.
    pub open: bool,
    /// Whether its one hit is a result of Home's, which is highlighted without the bar.
    pub is_from_home: bool,
    /// The hit from which the reader has stepped before the search began, and which way.
    pub steps_from: Option<((ObjectId, HitSpan), Direction)>,
    /// Where the search started, unless that was the transcript's end.
    pub from: Option<(ObjectId, RawRow)>,
    /// How far it has come from there in each direction.
    pub sides: Ends<SearchSide>,
    /// The direction in which the reader waits for a hit.
    pub heading: Option<Direction>,
    /// How the search stands.
    pub status: FindStatus,
    /// The request under way, and which way it searches.
    pub awaited: Option<(Pending<SearchResults>, Direction)>,
    /// What it found.
    pub hits: Hits,
}

impl Find {
    /// Whether its hits are highlighted.
    pub fn highlights(&self) -> bool {
        self.open || self.is_from_home
    }

    /// The share of the transcript searched so far, where it is known.
    pub fn progress(&self) -> Option<f64> {
        // Each side counts from the far end, so together they count the transcript once too often.
        let (earlier, newer) = (self.sides.earlier.progress?, self.sides.newer.progress);
        Some(newer.map_or(earlier, |newer| (earlier + newer - 1.0).max(0.0)))
    }

    /// Whether more hits that way could be found and added to those in hand.
    pub fn goes_on(&self, direction: Direction) -> bool {
        !self.sides[direction].is_done && self.hits.passed[direction] == 0
    }
}

/// The search in one direction.
#[derive(Default)]
pub struct SearchSide {
    /// Where its next stretch starts.
    pub cursor: Option<String>,
    /// Whether it has reached the transcript's end that way.
    pub is_done: bool,
    /// What the server last said of it.
    pub progress: Option<f64>,
    /// How many hits it has found.
    pub count: usize,
}

/// How a search stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum FindStatus {
    /// There is nothing to look for.
    #[default]
    Idle,
    /// It starts at this time, unless the reader types on.
    Due(Duration),
    /// It is reading the transcript.
    Searching,
    /// It was cancelled or has enough hits, with more of the transcript to go.
    Paused,
    /// It has read everything.
    Complete,
    /// The server refused it or could not be reached.
    Failed(String),
}

/// The hits in hand, newest first.
#[derive(Default)]
pub struct Hits {
    list: Vec<(ObjectId, HitSpan)>,
    by_object: HashMap<ObjectId, Vec<HitSpan>>,
    /// Which stretches of the transcript have had a hit, for the rail. Each is one of [`RAIL_SLOTS`].
    pub slots: BTreeSet<u16>,
    /// The index of the hit in view.
    pub current: Option<usize>,
    /// How many hits were let go at each end to make room.
    pub passed: Ends<usize>,
}

impl Hits {
    /// One hit, in view.
    pub fn only(object: ObjectId, mark: HitSpan) -> Self {
        let by_object = HashMap::from([(object.clone(), vec![mark.clone()])]);
        Self { list: vec![(object, mark)], by_object, current: Some(0), ..Self::default() }
    }

    /// The hits.
    pub fn list(&self) -> &[(ObjectId, HitSpan)] {
        &self.list
    }

    /// The hit in view.
    pub fn in_view(&self) -> Option<&(ObjectId, HitSpan)> {
        self.list.get(self.current?)
    }

    /// Adds hits beyond one end of those in hand, the nearest first.
    pub fn extend(&mut self, end: Direction, hits: Vec<SearchHit>) {
        self.slots.extend(
            hits.iter().filter_map(|hit| {
                Some((hit.position?.clamp(0.0, 1.0) * RAIL_SLOTS).round() as u16)
            }),
        );
        let mark = |hit: SearchHit| {
            (hit.object_id, (hit.row, hit.offset..hit.offset.saturating_add(hit.length.into())))
        };
        let added: Vec<_> = hits.into_iter().map(mark).collect();
        for (object, mark) in &added {
            let marks = self.by_object.entry(object.clone()).or_default();
            marks.insert(if end == Direction::Newer { 0 } else { marks.len() }, mark.clone());
        }
        if end == Direction::Newer {
            self.current = self.current.map(|index| index + added.len());
            self.list.splice(..0, added.into_iter().rev());
        } else {
            self.list.extend(added);
        }
    }

    /// Lets go of all hits in hand, to go on in a direction.
    pub fn pass(&mut self, toward: Direction) {
        let mut passed = self.passed;
        passed[toward.reversed()] += self.list.len();
        *self = Self { passed, slots: std::mem::take(&mut self.slots), ..Self::default() };
    }

    /// The hits inside one row.
    pub fn in_row(&self, key: &SourceKey) -> &[HitSpan] {
        let marks = self.by_object.get(&key.object_id).map_or(&[][..], Vec::as_slice);
        let marks = &marks[marks.partition_point(|(row, _)| *row >= key.raw_end)..];
        &marks[..marks.partition_point(|(row, _)| *row >= key.raw_start)]
    }
}
