//! Finding the agents' own sessions, and reading them in place.
//!
//! This crate knows nothing of the store, of live agents or of HTTP.

pub mod catalog;
pub mod chain;
pub mod disk;
pub mod formats;
pub mod log;
