//! The stream that keeps the open transcript current.

use std::time::Duration;

use bevy::prelude::Resource;
use ringside_protocol::{
    ApiError, Delta, LiveEvent, ReplayProgress, RowSpan, SessionId, WorkspaceStatus,
};

use crate::{fetch::Pending, page::HeldPage};

/// The one stream, which carries either the live transcript or a replay of it.
#[derive(Resource, Default)]
pub struct Live {
    /// The stream, while it is open.
    pub stream: Option<Pending<(Update, String)>>,
    /// Where it goes on from. Without a cursor it starts with a snapshot.
    pub cursor: Option<String>,
    /// How many streams in a row have ended or gone wrong.
    pub failures: u32,
    /// Whether the link is down, which the reader should know.
    pub is_down: bool,
    /// Why the server would not open the last one, as for a transcript that was deleted.
    pub refusal: Option<ApiError>,
    /// When the last one was opened.
    pub opened_at: Duration,
    /// The earliest time for the next.
    pub retry_at: Duration,
    /// What it last said of rewinds, until that has been taken in.
    pub undone: Option<Vec<RowSpan>>,
    /// Whether rows have come or changed since the reader stopped following.
    pub has_news: bool,
}

/// A [`LiveEvent`] whose pages are ready for a window.
#[expect(missing_docs, reason = "each variant is described by its event")]
pub enum Update {
    /// The server has taken the stream. This comes from the transport, not from an event.
    Opened,
    /// The server has refused it, which the transport tells before the stream ends.
    Refused(ApiError),
    Snapshot(HeldPage),
    Rows(HeldPage),
    Delta(Delta),
    Undone(Vec<RowSpan>),
    Status(WorkspaceStatus),
    Replay(ReplayProgress),
    Replaced,
    List,
}

impl Update {
    /// The update that an event makes. A heartbeat makes none, and so costs no frame.
    pub fn of(event: LiveEvent) -> Option<Self> {
        Some(match event {
            LiveEvent::Snapshot { page } => Self::Snapshot(page.into()),
            LiveEvent::Rows { page } => Self::Rows(page.into()),
            LiveEvent::Delta(delta) => Self::Delta(delta),
            LiveEvent::Status(status) => Self::Status(status),
            LiveEvent::Replay(progress) => Self::Replay(progress),
            LiveEvent::Replaced => Self::Replaced,
            LiveEvent::List => Self::List,
            LiveEvent::Undone { spans } => Self::Undone(spans),
            LiveEvent::Heartbeat => return None,
        })
    }
}

/// The end of a transcript as the browser last saw it, to paint while the real one is on its way.
#[derive(Resource, Default)]
pub struct CachedTail(pub Option<(SessionId, HeldPage)>);
