//! Connects Ringside to live agents, and turns their events into rows.
//!
//! Follow one word of a reply. An [`AgentConfig`] has started an adapter, steered through its [`Agent`].
//! The adapter hears the word in an event of the agent's protocol, tags that with an [`Envelope`]
//! and sends it on as a [`Report`]. The workspace adds the envelope to its capture and gives it to
//! its [`Reducer`], which answers with a [`Change`]: append this text to that row. Reducers are
//! pure, so a replay is the same call on the same envelopes.
//!
//! This crate knows nothing of the store, the queue or Ringside's routes.

mod adapters;
mod agent;
mod call;
mod capture;
mod change;
mod config;
mod envelope;
mod problem;
mod recent;
mod reducers;
mod report;
mod trim;

pub use adapters::OpenAsks;
pub use agent::{Agent, Canceller};
pub use call::{Call, FromUser, ToUser};
pub use capture::{BadCapture, read_batch, read_capture};
pub use change::{Change, RECENT_ENTRIES};
pub use config::{AgentConfig, Assignment, Env, RemoteSession};
pub use envelope::Envelope;
pub use problem::{Problem, is_outage, outage_text};
pub use reducers::Reducer;
pub use report::{Errand, Report, ResumePoint, TurnEnd};
