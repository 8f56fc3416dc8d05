//! Connects Ringside to live agents, and turns their events into rows.
//!
//! An adapter tags each event of its agent with an [`Envelope`], and the envelopes of a workspace
//! are its capture. A [`Reducer`] turns each of them into [`Change`]s to rows. It is pure, so a
//! replay is the same call on the same envelopes.
//!
//! This crate knows nothing of the store, the queue or Ringside's routes.

mod capture;
mod change;
mod envelope;
mod json;
mod recent;
mod reducers;
mod report;

pub use capture::{BadCapture, read_batch, read_capture};
pub use change::{Change, Item, RECENT_ITEMS};
pub use envelope::Envelope;
pub use reducers::Reducer;
pub use report::{Bookmark, Report, TurnEnd};
