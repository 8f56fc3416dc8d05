//! The find bar's query and hits.

use std::{collections::HashMap, ops::Range, time::Duration};

use bevy::prelude::{Deref, DerefMut, Resource};
use ringside_protocol::{ObjectId, RawRow, SearchHit, SearchQuery, SearchResults};

use crate::{fetch::Pending, row::SourceKey};

/// The search pauses with this many hits in hand, and goes on when the reader steps past them.
pub const HELD_HITS: usize = 5000;

/// Bytes of a raw row's text that matched.
pub type Mark = (RawRow, Range<u64>);

/// What to look for. It stays from one transcript to the next, and never has a cursor.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct FindQuery(pub SearchQuery);

/// The find bar, and its search of the open transcript.
#[derive(Resource, Default)]
pub struct Find {
    /// Whether it is shown.
    pub open: bool,
    /// Where the next stretch of the search starts.
    pub cursor: Option<String>,
    /// How the search stands.
    pub status: FindStatus,
    /// The request under way.
    pub awaited: Option<Pending<SearchResults>>,
    /// The share of the transcript searched so far.
    pub progress: Option<f64>,
    /// What it found.
    pub hits: Hits,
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
    list: Vec<(ObjectId, Mark)>,
    by_object: HashMap<ObjectId, Vec<Mark>>,
    /// The index of the hit in view.
    pub current: Option<usize>,
    /// How many newer hits were let go to make room.
    pub passed: usize,
}

impl Hits {
    /// The hits.
    pub fn list(&self) -> &[(ObjectId, Mark)] {
        &self.list
    }

    /// The hit in view.
    pub fn in_view(&self) -> Option<&(ObjectId, Mark)> {
        self.list.get(self.current?)
    }

    /// Adds a hit that is earlier than all so far.
    pub fn push(&mut self, hit: SearchHit) {
        let mark = (hit.row, hit.offset..hit.offset.saturating_add(hit.length.into()));
        self.by_object.entry(hit.object_id.clone()).or_default().push(mark.clone());
        self.list.push((hit.object_id, mark));
    }

    /// Lets go of all hits in hand.
    pub fn pass(&mut self) {
        *self = Self { passed: self.passed + self.list.len(), ..Self::default() };
    }

    /// The hits inside one row.
    pub fn in_row(&self, key: &SourceKey) -> &[Mark] {
        let marks = self.by_object.get(&key.object_id).map_or(&[][..], Vec::as_slice);
        let marks = &marks[marks.partition_point(|(row, _)| *row >= key.raw_end)..];
        &marks[..marks.partition_point(|(row, _)| *row >= key.raw_start)]
    }
}
