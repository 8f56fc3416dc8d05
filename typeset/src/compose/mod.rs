//! From a row to blocks.

mod ansi;
mod builder;
mod listing;
mod markdown;
mod pager;
mod row;
mod sections;
mod tools;

pub use builder::Composition;
pub use row::compose;
pub use sections::{RowContent, Section};
