//! One session as a reviewer wants it: what was asked, what changed, what failed and what it cost.
//!
//! Each object is reduced once to an [`ObjectReview`], and every answer is worked out from those. A
//! request reads only the objects that it needs and has time for, so none waits for the whole of a
//! long log, and a log that grows costs only its new objects.

mod changes;
mod diff;
mod held;
pub(crate) mod items;
mod net_diff;
mod object;
mod outline;
mod summary;
mod whole;
mod words;

use std::{cell::Cell, time::Instant};

use ringside_protocol::SessionSummary;

pub(crate) use self::held::Reviews;
use self::object::ObjectReview;
use crate::{
    find::TIME_PER_REQUEST,
    history::History,
    session::{Description, Sessions},
    usage::Prices,
};

/// Answers one request about one session.
pub struct Reviewer<'a> {
    history: &'a History,
    sessions: &'a dyn Sessions,
    prices: &'a Prices,
    /// What the list knows of the session.
    pub description: &'a Description,
    session: &'a SessionSummary,
    until: Instant,
    /// However slow the source, each request gets one object further.
    has_read: Cell<bool>,
}

impl History {
    /// Starts a request about a session.
    pub fn reviewer<'a>(
        &'a self,
        sessions: &'a dyn Sessions,
        prices: &'a Prices,
        description: &'a Description,
    ) -> Reviewer<'a> {
        self.note_search();
        let (until, has_read) = (Instant::now() + TIME_PER_REQUEST, Cell::new(false));
        Reviewer {
            history: self,
            sessions,
            prices,
            description,
            session: &description.summary,
            until,
            has_read,
        }
    }
}

impl Reviewer<'_> {
    /// Whether one more object may be read.
    fn take_time(&self) -> bool {
        !self.has_read.replace(true) || Instant::now() < self.until
    }
}
