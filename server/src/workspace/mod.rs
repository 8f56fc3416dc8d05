//! Workspaces: stored transcripts that agents and clients feed.
//!
//! Each is held once, however many readers it has. An event goes into its `capture`, whose `timeline`
//! turns it into rows at once and whose journal makes it durable soon after. Its `agent_group` holds
//! the connections to the agents, and gives them the prompts of the `queue`.

mod agent_group;
mod agents;
mod capture;
mod merge;
mod queue;
mod running;
mod saved;
mod stop;
mod timeline;
mod workspaces;

pub use self::{
    agents::Agents,
    capture::{Capture, CaptureCheckpoint, Contents, events_of, write_event},
    merge::Merge,
    running::{Standing, Workspace},
    timeline::Timeline,
    workspaces::Workspaces,
};
