//! The ways in which agents store records. Each cuts a session into objects, and leaves what a
//! record means to its provider.
//!
//! Only a [`log`] and rows of [`sqlite`] can be read from any point. Anything else goes through a
//! [`conversion`] into a log.

mod activity;
pub mod conversion;
pub mod document;
pub mod log;
pub mod records;
pub(crate) mod rows;
pub mod sqlite;
