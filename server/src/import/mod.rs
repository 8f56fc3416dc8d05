//! Copying transcripts into the store, in one pass and in bounded memory.

mod capture;
mod document;
mod drafts;
mod error;
mod file;
mod report;
mod stream;
mod unpack;

pub use self::{file::import_file, report::Foreign, stream::import};
