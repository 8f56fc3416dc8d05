//! The behaviour of Ringside's viewport, as one chain of systems.
//!
//! # A row, from page to pixels
//!
//! The reader scrolls up, and `pointer` adds the distance to the transcript's motion. The screen
//! nears the window's edge, so `request` posts a page request. Between frames the transport sends
//! it and delivers the decoded page. `pages` adds its rows to the ring, and `row` gives each an
//! entity with its source key and an unparsed body.
//!
//! Nothing more happens to the row until it comes within a screen of the viewport. Then `measure`,
//! walking outward from the anchor, has it shaped, once. `anchor` moves all measured rows by the
//! frame's input and by nothing else, `layout` notes which are on screen, and `paint` turns their
//! cached glyphs into quads.
//!
//! An app with a renderer and a backend of its own starts from [`ViewportPlugin`].
//!
//! This crate knows no browser, GPU or wall clock. The host supplies [`Time`], the screen and input.

#![allow(clippy::too_many_arguments, reason = "a system's arguments declare what it touches")]

mod access;
mod anchor;
mod assets;
mod bookmarks;
mod calls;
mod chooser;
mod continuation;
mod find;
mod home;
mod host;
mod landmark;
mod layout;
mod list;
mod live;
mod manage;
mod measure;
mod navigation;
mod next_frame;
mod pages;
mod paint;
mod phase;
mod piece;
mod pointer;
mod progress;
mod records;
mod replay;
mod request;
mod review;
mod rewinds;
mod route;
mod row;
mod scope;
mod scroll;
mod selection;
mod steering;
mod stream;
mod target;
mod transcript;
mod transport;
mod unread;
mod usage;
mod view;
mod voice;

use bevy::prelude::*;
pub use phase::{AddToPhase, Phase};
pub use route::Whereabouts;
pub use row::Rows;
pub use scope::InitPerTranscript;
pub use selection::selected_text;
pub use transport::{Reply, Transport, ViewportPlugin};

/// Adds the viewport's features to the [`Update`] schedule, for a host that sets the
/// [`Viewport`](ringside_components::screen::Viewport) and serves the
/// [`Fetch`](ringside_components::fetch::Fetch) mailbox itself.
///
/// Each feature owns its state. Within a [`Phase`], their systems run in the order of this list.
pub fn plugin(app: &mut App) {
    let features = [
        phase::plugin,
        host::plugin,
        pointer::plugin,
        // These withhold or rewrite actions, so they come before those that obey them.
        access::plugin,
        chooser::plugin,
        target::plugin,
        review::keys_plugin,
        records::keys_plugin,
        view::plugin,
        usage::plugin,
        home::plugin,
        // These may switch transcripts, so they come before all that belongs to one.
        manage::plugin,
        transcript::plugin,
        list::plugin,
        navigation::plugin,
        pages::plugin,
        request::plugin,
        live::plugin,
        replay::plugin,
        continuation::plugin,
        steering::plugin,
        voice::plugin,
        unread::plugin,
        find::plugin,
        bookmarks::plugin,
        records::plugin,
        review::plugin,
        piece::plugin,
        assets::plugin,
        landmark::plugin,
        calls::plugin,
        // It unfolds the rows that an anchor is about to land in.
        rewinds::plugin,
        anchor::plugin,
        measure::plugin,
        layout::plugin,
        progress::plugin,
        // It saves the text of rows before they lose their entities.
        selection::plugin,
        row::plugin,
        scroll::plugin,
        paint::plugin,
    ];
    for feature in features {
        feature(app);
    }
}
