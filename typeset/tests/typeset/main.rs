//! Typesetting from the outside: rows in; geometry, text and pixels out.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod assets;
mod canvas;
mod hostile;
mod looks;
mod reading;
mod rows;
mod scripts;
mod stage;
mod streaming;
