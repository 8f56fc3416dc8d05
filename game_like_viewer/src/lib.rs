//! Ringside's Bevy app: the viewport's systems, the egui chrome around them, and a browser entry.
//!
//! [`Viewer`] is the whole app, with no window, GPU or network of its own. A host queues input,
//! runs a frame, draws the [`Picture`], carries the requests out through [`wire`], and sleeps until
//! something happens. The `browser` module is one such host, and the headless tests are another.
//!
//! This crate knows no agent's log format.

#![allow(clippy::too_many_arguments, reason = "a system's arguments declare what it touches")]

#[cfg(target_arch = "wasm32")]
mod browser;
mod chrome;
mod host_page;
mod mirror;
mod picture;
mod state;
mod strips;
mod viewer;
mod widget;
pub mod wire;

pub use host_page::{FieldPlacement, HostPage};
pub use mirror::{Mirror, MirrorControl, MirrorRow};
pub use picture::{ATLAS_TEXTURE, Picture, image_texture};
pub use state::{AnchorState, Bounds, RowState, State, Stats};
pub use viewer::Viewer;
