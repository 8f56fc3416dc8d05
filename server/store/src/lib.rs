//! Ringside's own store, in a folder or an S3 bucket. `docs/store.md` describes its format.
//!
//! It asks nothing of its backend but whole, atomic, create-only writes. All of it blocks.

mod adoption;
mod aliases;
mod archive;
mod backend;
mod browsers;
mod delete;
mod folder;
mod importer;
mod journal;
mod lease;
mod lineage;
mod listing;
mod location;
mod manifest;
mod marks;
mod namespace;
mod owner;
mod put;
mod receipts;
mod revisions;
mod rows;
mod secret;
mod segments;
mod stored;
mod summary;
mod sweep;
mod update;
mod users;
mod workspace;
mod writer;

pub use self::{
    archive::{Archive, StoredCopy},
    backend::Store,
    browsers::{BrowserKey, BrowserRecord},
    importer::{Finished, ImportReason, Importer},
    journal::{Commit, Journal},
    lease::Lease,
    listing::Listed,
    manifest::WorkingFolder,
    marks::{Mark, Marks, StoredBookmark},
    namespace::{Namespace, is_stored_id},
    owner::Owner,
    receipts::Receipt,
    secret::new_secret,
    stored::Stored,
    workspace::WorkspaceDraft,
    writer::Writer,
};
