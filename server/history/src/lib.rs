//! All of one owner's transcripts: one list in memory, and one search.
//!
//! Whoever holds the transcripts offers each as a [`Candidate`], which costs no read. The
//! [`History`] keeps them in order, and reads of each only what a request turns out to need: its
//! date, then its [`Description`], then its rows.
//!
//! In the background, each is read whole into a digest, which has its counts and, for each object,
//! a filter of the few letters at a time that occur in it. A search passes over the objects whose
//! filter rules its query out, and reads the others as it would without one. So the cache that keeps
//! all this between runs can only save time.
//!
//! Usage is read on request into a ledger for each transcript, which the cache keeps too. A
//! [`Reviewer`] reads one session for its outline, changes and cost, and keeps that in memory.
//!
//! This crate knows no agent, no store and no HTTP. It reaches transcripts through [`Sessions`].

mod attention;
mod cache;
mod catch_up;
mod digest;
mod filters;
mod find;
mod grams;
mod history;
mod index;
mod list;
mod overview;
pub mod priority;
mod review;
mod search;
mod session;
mod snippet;
mod table;
mod undone_hits;
mod usage;
mod worktree;

pub use self::{
    attention::{Reports, Steered, WAITING_TIME},
    cache::Cache,
    history::History,
    list::{Listing, WordFilter},
    review::{Reviewer, items::prompt_rows},
    session::{Candidate, Description, Label, Sessions, Source, Tier, Version},
    usage::{Prices, UsageRequest},
};
