//! Transcripts that change: logs that are followed, and workspaces that agents and clients feed.
//!
//! Each is held once, however many readers it has, and tells them what changed through a [`Feed`].
//! In a workspace an event goes into the `capture`, whose `timeline` turns it into rows at once and
//! whose journal makes it durable soon after. The `crew` holds the agents and gives them prompts.

mod agents;
mod capture;
mod crew;
mod feed;
mod follow;
mod list_watch;
mod merge;
mod queue;
mod registry;
mod stop;
mod timeline;
mod workspace;
mod workspaces;

pub use self::{
    agents::Agents,
    capture::{Capture, Checkpoint, Contents, events_of, write_event},
    feed::{Feed, Followed, Frame, Joined},
    follow::Followers,
    list_watch::ListWatchers,
    merge::Merge,
    timeline::Timeline,
    workspace::Workspace,
    workspaces::Workspaces,
};
