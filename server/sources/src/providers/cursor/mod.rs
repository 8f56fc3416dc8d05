//! Cursor's sessions. The editor's database has all of one, and a transcript only what was said.

mod composers;
mod transcripts;

pub use self::{composers::Composers, transcripts::Transcripts};
