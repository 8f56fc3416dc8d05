//! Requests to see another part of the transcript, and the one that is under way.

use bevy::prelude::Resource;
use ringside_protocol::{ApiError, Location, ObjectId, PageQuery, SessionId};

use crate::{
    anchor::Destination,
    direction::{Direction, Ends},
    fetch::{Pending, Ticket},
    page::HeldPage,
};

/// A reason to read a page.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// Show the end of the transcript.
    Tail,
    /// Add the page beyond one end of the window, without moving anything.
    Extend(Direction),
    /// Add that page and bring it onto the screen.
    Turn(Direction),
    /// Show the place at a share of the whole transcript.
    Share(f64),
    /// Show the call that started this subagent.
    Call(SessionId),
    /// Show a place, in a page that starts `lead_in` raw rows before it.
    Visit {
        /// The place.
        destination: Destination,
        /// Raw rows to read before it, for a place that lands below the viewport's top.
        lead_in: u32,
    },
}

impl Intent {
    /// The end of the window that the page is added to, unless it replaces the window.
    pub fn direction(&self) -> Option<Direction> {
        match self {
            Self::Extend(direction) | Self::Turn(direction) => Some(*direction),
            Self::Tail | Self::Share(_) | Self::Call(_) | Self::Visit { .. } => None,
        }
    }

    /// Whether its page replaces the window.
    pub fn is_jump(&self) -> bool {
        self.direction().is_none()
    }
}

/// How much unasked reading the reader's last action justifies at one end of the window.
/// Entering another object uses it up, which is why a viewer at rest requests nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReadAhead {
    /// None.
    #[default]
    None,
    /// After a jump: only what fills empty space on the screen.
    Fill,
    /// After scrolling this way: what the reader is about to reach.
    Ahead,
    /// After running into the edge: the next page, whatever it is.
    Push,
}

/// What a key can step through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    /// A prompt.
    Prompt,
    /// A call that failed, or an error.
    Failure,
    /// A call that changed a file.
    Edit,
}

/// A search for the next of them, which may have to read several pages.
#[derive(Clone, Copy, Debug)]
pub struct LandmarkSearch {
    /// What to look for.
    pub landmark: Landmark,
    /// Which way to look.
    pub direction: Direction,
    /// How many more pages it may read.
    pub pages_left: u32,
}

/// The page request that is under way.
pub struct InFlight {
    /// Claims its answer.
    pub pending: PendingRead,
    /// What it is for.
    pub intent: Intent,
    /// The page that it asks for, if that is to be joined to the window.
    pub neighbour: Option<PageQuery>,
    /// The transcript's last object when it was sent, as far as was known.
    pub newest: Option<ObjectId>,
}

/// The two requests that an [`Intent`] can make.
pub enum PendingRead {
    /// For a page.
    Page(Pending<HeldPage>),
    /// For the place whose page is to be read next.
    Location(Pending<Location>),
}

/// A page that could not be read.
#[derive(Clone, Debug)]
pub struct Failure {
    /// What Retry tries again.
    pub intent: Intent,
    /// Why it failed.
    pub error: ApiError,
}

/// The one request for rows that the transport may hold at a time. It outlasts an epoch and a
/// transcript, since an aborted request takes up the slot until the transport says that it is over.
#[derive(Resource, Default)]
pub struct PageSlot {
    /// The request that takes it up.
    pub taken_by: Option<Ticket>,
    /// Counts the pages requested.
    pub page_requests: u64,
}

/// Which rows of the open transcript are wanted. It starts by wanting the tail.
#[derive(Resource)]
pub struct Navigation {
    /// What to request once the [`PageSlot`] is free. A new target replaces the last.
    pub wanted: Option<Intent>,
    /// The request under way.
    pub in_flight: Option<InFlight>,
    /// The error on display.
    pub failure: Option<Failure>,
    /// How much may be read ahead.
    pub read_ahead: Ends<ReadAhead>,
    /// A jump to a landmark that is not held yet.
    pub landmark_search: Option<LandmarkSearch>,
}

impl Default for Navigation {
    fn default() -> Self {
        let (wanted, read_ahead) = (Some(Intent::Tail), Ends::both(ReadAhead::Fill));
        Self { wanted, in_flight: None, failure: None, read_ahead, landmark_search: None }
    }
}

impl Navigation {
    /// Asks for a page, in place of any that has not been requested yet.
    pub fn want(&mut self, intent: Intent) {
        self.wanted = Some(intent);
        self.failure = None;
        self.landmark_search = None;
    }

    /// Abandons all that was wanted or under way, so that no earlier answer can change anything.
    pub fn start_epoch(&mut self) {
        *self = Self { wanted: None, ..Self::default() };
    }

    /// The intent that the reader is waiting for.
    pub fn awaited(&self) -> Option<&Intent> {
        self.wanted.as_ref().or(self.in_flight.as_ref().map(|request| &request.intent))
    }
}
