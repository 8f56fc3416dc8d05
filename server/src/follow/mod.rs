//! Watching what changes without Ringside's doing: a transcript that is open, and the list.

mod list;
mod transcript;

pub use self::{list::ListWatchers, transcript::Followers};
