//! Requests to see another part of the transcript, and the one that is under way.

use bevy::prelude::Resource;
use ringside_protocol::{ApiError, ObjectId, PageQuery};

use crate::{
    anchor::Destination,
    direction::{Direction, Ends},
    fetch::Ticket,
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
            Self::Tail | Self::Share(_) | Self::Visit { .. } => None,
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
pub enum Appetite {
    /// None.
    #[default]
    Sated,
    /// After a jump: only what fills empty space on the screen.
    Fill,
    /// After scrolling this way: what the reader is about to reach.
    Ahead,
    /// After running into the edge: the next page, whatever it is.
    Push,
}

/// A search for the next prompt that may have to read several pages.
#[derive(Clone, Copy, Debug)]
pub struct PromptHunt {
    /// Which way to look.
    pub direction: Direction,
    /// How many more pages it may read.
    pub pages_left: u32,
}

/// The page request that is under way.
#[derive(Clone, Debug)]
pub struct InFlight {
    /// Claims its answer.
    pub ticket: Ticket,
    /// The epoch in which it was sent.
    pub epoch: u32,
    /// What it is for.
    pub intent: Intent,
    /// The page that it asks for, if that is to be joined to the window.
    pub neighbour: Option<PageQuery>,
    /// The transcript's last object when it was sent, as far as was known.
    pub newest: Option<ObjectId>,
}

/// A page that could not be read.
#[derive(Clone, Debug)]
pub struct Failure {
    /// What Retry tries again.
    pub intent: Intent,
    /// Why it failed.
    pub error: ApiError,
}

/// The single lane through which pages are requested.
#[derive(Resource, Default)]
pub struct Navigation {
    /// What to request once the lane is free. A new target replaces the last.
    pub wanted: Option<Intent>,
    /// The request under way.
    pub in_flight: Option<InFlight>,
    /// Answers to requests of an older epoch change nothing.
    pub epoch: u32,
    /// The error on display.
    pub failure: Option<Failure>,
    /// How much may be read ahead.
    pub appetite: Ends<Appetite>,
    /// A jump to a prompt that is not held yet.
    pub hunt: Option<PromptHunt>,
    /// Counts the jumps that the browser's Back button should undo.
    pub jumps: u32,
    /// Counts the pages requested.
    pub page_requests: u64,
}

impl Navigation {
    /// Asks for a page, in place of any that has not been requested yet.
    pub fn want(&mut self, intent: Intent) {
        self.wanted = Some(intent);
        self.failure = None;
        self.hunt = None;
    }

    /// Abandons all that was wanted or under way.
    pub fn start_epoch(&mut self) {
        self.epoch += 1;
        self.wanted = None;
        self.failure = None;
        self.hunt = None;
        self.appetite = Ends::both(Appetite::Fill);
    }

    /// The intent that the reader is waiting for.
    pub fn awaited(&self) -> Option<&Intent> {
        let current = self.in_flight.as_ref().filter(|request| request.epoch == self.epoch);
        self.wanted.as_ref().or(current.map(|request| &request.intent))
    }
}
