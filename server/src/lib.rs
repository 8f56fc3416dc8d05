//! Ringside's server, which opens AI-agent transcripts of any length at once.
//!
//! A request for a page passes the checks in `http`, and the `library` finds the transcript that it
//! names: in the store, in the demo, or among the sessions that the agents' providers have claimed.
//! Every transcript is a chain of objects. For a log on disk an object is one slice of the file. Its
//! provider decodes the slice's lines to entries, and `page` turns a range of them into display rows.
//! No step looks at more than that one object.
//!
//! The list and the search of all transcripts are an owner's `History`, which the `library` keeps
//! current.
//!
//! What can only be read from its start goes through `import` into the store, once. `follow` notices
//! what changes while it is read, a `workspace` is fed by live agents, and `replay` makes any
//! transcript change again.
//!
//! Reading is blocking code, which a request runs within a deadline.
//!
//! ```
//! # tokio::runtime::Runtime::new().unwrap().block_on(async {
//! use ringside_server::{Config, Server};
//!
//! let demo = Server::open(Config::default()).await.unwrap();
//! let routes: axum::Router = demo.router();
//! # });
//! ```

mod cli;
mod export;
mod feed;
mod follow;
mod highlight;
mod http;
mod image;
mod import;
#[doc(hidden)]
pub mod invariants;
mod library;
mod notes;
mod page;
mod registry;
mod replay;
mod rewinds;
mod server;
mod share;
mod spool;
mod startup;
#[cfg(test)]
mod store_faults;
mod threads;
mod workspace;

pub use cli::run;
pub use http::{Patience, openapi};
pub use ringside_history::Prices;
pub use server::{Config, Server};
