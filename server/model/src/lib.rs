//! What a transcript is, whichever agent wrote it and wherever it lies.
//!
//! A [`Transcript`](transcript::Transcript) is a chain of objects, and an object is a list of
//! [entries](entry::Entry). Records in files and events of live agents are both read through the
//! one [`json`] view, and decode to those entries.
//!
//! This crate does no I/O. Bytes reach it through a [`Blob`](blob::Blob).

pub mod about;
pub mod blob;
pub mod calls;
pub mod deadline;
pub mod edits;
pub mod entry;
pub mod error;
mod escapes;
pub mod facts;
pub mod hash;
pub mod json;
pub mod markup;
pub mod opencode;
pub mod paging;
pub mod pattern;
pub mod progress;
pub mod rewinds;
pub mod shown;
pub mod sync;
pub mod text;
pub mod tools;
pub mod transcript;
pub mod undone;
