//! Copying transcripts into the store, in one pass and in bounded memory.

mod archive;
mod capture;
mod document;
mod drafts;
mod error;
mod file;
mod in_place;
mod report;
mod stream;
mod unpack;

pub use self::{file::import_file, report::Foreign, stream::import};
