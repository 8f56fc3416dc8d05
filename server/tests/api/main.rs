//! The server as its clients meet it: through its routes, and as a command.

#![allow(clippy::unwrap_used, reason = "a failed expectation should fail its test")]
#![cfg_attr(windows, allow(unused, reason = "the tests that need a Unix shell are left out"))]

mod bad_input;
mod browsers;
mod cases;
mod chains;
mod claude_code;
mod command;
#[cfg(unix)]
mod continuing;
mod export;
#[cfg(unix)]
mod folders;
mod follow;
mod formats;
mod gate;
mod history;
mod imports;
mod invariants;
mod list;
mod load;
mod manual;
mod owners;
mod pages;
mod released_store;
mod replay;
#[cfg(unix)]
mod restarts;
mod rewinds;
mod rich;
mod s3;
mod search;
mod served;
#[cfg(unix)]
mod sources;
#[cfg(unix)]
mod steering;
mod stream;
mod subagents;
mod summaries;
mod support;
#[cfg(unix)]
mod terminal;
mod updates;
mod websocket;
mod workspaces;
