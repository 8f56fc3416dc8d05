//! Reducers against written events, and adapters against servers and programs on loopback.

#![allow(clippy::unwrap_used)]

#[cfg(unix)]
mod acp;
mod capture;
mod events;
#[cfg(unix)]
mod opencode;
mod properties;
mod realtime;
mod reducers;
#[cfg(unix)]
mod rig;
mod rows;
mod run;
