//! Telling every reader of a transcript the same thing, at the cost of telling one.

use std::sync::Arc;

use ringside_model::error::Result;
use ringside_protocol::LiveEvent;
use tokio::sync::broadcast;

/// A reader that falls this many events behind starts again from a snapshot.
const BACKLOG: usize = 64;

/// An event, ready to send.
#[derive(Clone)]
pub struct EncodedEvent {
    /// Where the stream is after it, if that has changed.
    pub cursor: Option<Arc<str>>,
    pub json: Arc<str>,
}

impl EncodedEvent {
    /// The cursor of an event that no reader can go on from.
    pub const MIDWAY: &str = "-";

    pub fn new(event: &LiveEvent, cursor: Option<&str>) -> Self {
        let json = serde_json::to_string(event).unwrap_or_default();
        Self { cursor: cursor.map(Into::into), json: json.into() }
    }
}

pub struct Feed(broadcast::Sender<EncodedEvent>);

impl Default for Feed {
    fn default() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }
}

impl Feed {
    pub fn has_readers(&self) -> bool {
        self.0.receiver_count() > 0
    }

    pub fn send(&self, event: &LiveEvent) {
        _ = self.0.send(EncodedEvent::new(event, None));
    }

    /// Sends the events that lead to `cursor`. A reader that got only some has no place to go on from.
    pub fn advance(&self, events: &[LiveEvent], cursor: &str) {
        for (event, number) in events.iter().zip(1..) {
            let cursor = if number == events.len() { cursor } else { EncodedEvent::MIDWAY };
            _ = self.0.send(EncodedEvent::new(event, Some(cursor)));
        }
    }

    /// Call it under the lock that changes are sent under, so that none is missed or told twice.
    pub fn join(&self, opening: Vec<EncodedEvent>) -> Joined {
        Joined { opening, changes: self.0.subscribe() }
    }
}

/// What a new reader is told first, and everything after that.
pub struct Joined {
    pub opening: Vec<EncodedEvent>,
    pub changes: broadcast::Receiver<EncodedEvent>,
}

/// A transcript with a stream.
pub trait Followed: Send + Sync {
    /// Opens with a snapshot, unless `cursor` is current. This blocks.
    fn join(self: Arc<Self>, cursor: Option<&str>) -> Result<Joined>;
}
