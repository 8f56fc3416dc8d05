//! From a row to blocks.

mod ansi;
mod builder;
mod call_line;
mod listing;
mod markdown;
mod pager;
mod row;
mod sections;
mod tools;
mod typed;

pub use builder::Composition;
pub use row::{compose, speaker};
pub use sections::{RowContent, Section};
pub use typed::folded_length;
