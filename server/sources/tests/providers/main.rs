//! Providers that only these tests have, over each container, and the facts of those that ship.
#![cfg(test)]

mod database;
mod documents;
mod facts;
mod logs;
mod support;
