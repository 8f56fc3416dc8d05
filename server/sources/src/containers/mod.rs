//! The ways in which agents store records. Each cuts a session into objects, and leaves what a
//! record means to its provider.

mod activity;
pub mod document;
pub mod log;
pub mod patch_log;
pub mod records;
pub mod sqlite;
