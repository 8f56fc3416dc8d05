//! The server as its clients meet it: through its routes, and as a command.

#![allow(clippy::unwrap_used, reason = "a failed expectation should fail its test")]

mod bad_input;
mod claude_code;
mod command;
mod gate;
mod list;
mod pages;
mod rich;
mod search;
mod support;
