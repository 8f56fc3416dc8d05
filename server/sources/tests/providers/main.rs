//! Providers that only these tests have, over each container, and the facts of those that ship.

#![allow(clippy::unwrap_used, reason = "a failed expectation should fail its test")]

mod database;
mod facts;
mod logs;
mod support;
