//! A rig that runs the real viewer against the real server, with no window, GPU, socket or clock.
//!
//! Tests drive it with input events and manual time, decide when each answer arrives, and read
//! back what a reader would see. The rig checks the viewer's invariants after every frame.

#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod backend;
mod canvas;
mod gestures;
mod invariants;
mod log;
mod rig;

pub use backend::Backend;
pub use log::Log;
pub use rig::{DESKTOP, FRAME, PHONE, Rig, screen};
