//! The real app against the real server, headless. One binary, because linking Bevy is slow.

#![allow(clippy::unwrap_used, reason = "a failure in a helper is a failed test")]

mod allocating;
mod bookkeeping;
mod bookmarks;
mod chains;
mod embedding;
mod faults;
mod fidelity;
mod finding;
mod following;
mod home;
mod paging;
mod rendering;
mod replaying;
mod reviewing;
mod rewinds;
mod scrolling;
mod selecting;
mod simulation;
mod steering;
mod subagents;
mod tables;
mod usage;

use ringside_tests::Log;

/// Seven objects of about 40 turns each.
fn long_log() -> Log {
    Log::of_turns(295, 22_000)
}
