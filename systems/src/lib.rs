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
mod find;
mod gauge;
mod layout;
mod library;
mod live;
mod manage;
mod measure;
mod navigation;
mod pages;
mod paint;
mod panel;
mod piece;
mod pointer;
mod prompt;
mod replay;
mod request;
mod row;
mod selection;
mod steering;
mod target;
mod transport;
mod view;

use bevy::prelude::*;
use ringside_components::{self as data, action::Actions, fetch::Fetch};

pub use row::Rows;
pub use selection::selected_text;
pub use transport::{Reply, Transport, ViewportPlugin};

/// The phases of a frame, in order. Each says what holds after it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Events have become motion, selection and [`Actions`], judged by what was on screen.
    Input,
    /// Every action has had its effect or has raised a navigation request.
    Act,
    /// Answers of the current epoch are applied.
    ApplyPages,
    /// Every row of the viewed window has an entity, and no other row has.
    SpawnRows,
    /// The app has set the [`Viewport`](data::screen::Viewport).
    Arrange,
    /// Rows have exact geometry from a screen above the anchor to a screen below the viewport.
    Measure,
    /// Rows have moved by this frame's input alone, and the anchor is on screen.
    RestoreAnchor,
    /// It is known which rows are on screen, and where that is in the transcript.
    Place,
    /// All that is needed has been requested, with at most one page in flight.
    Request,
    /// The visible rows are quads.
    Paint,
    /// The app has drawn its chrome, if it has any.
    Chrome,
    /// Needs that came up in painting are requested, and nothing of the frame is left over.
    Finish,
}

/// Adds the viewport's resources and systems to the [`Update`] schedule, for a host that sets the
/// [`Viewport`](data::screen::Viewport) and serves the [`Fetch`] mailbox itself.
pub fn plugin(app: &mut App) {
    use Phase::*;

    init_resources(app);
    let phases = (
        Input,
        Act,
        ApplyPages,
        SpawnRows,
        Arrange,
        Measure,
        RestoreAnchor,
        Place,
        Request,
        Paint,
        Chrome,
        Finish,
    );
    app.configure_sets(Update, phases.chain()).add_systems(
        Update,
        (
            (pointer::read_input, pointer::hold).chain().in_set(Input),
            (
                access::act,
                target::act,
                view::act,
                manage::act,
                library::act,
                navigation::act,
                live::act,
                replay::act,
                steering::act,
                find::act,
                selection::act,
            )
                .chain()
                .run_if(|actions: Res<Actions>| !actions.is_empty())
                .in_set(Act),
            (
                pages::apply,
                live::receive,
                steering::receive,
                steering::hold_edited,
                manage::receive,
                library::receive,
                find::receive,
                piece::receive,
                assets::receive,
            )
                .chain()
                .in_set(ApplyPages),
            (prompt::hunt, selection::keep_departing, row::sync_entities).chain().in_set(SpawnRows),
            (
                view::set_style,
                anchor::land,
                anchor::unsettle,
                anchor::advance_motion,
                measure::measure_rows,
            )
                .chain()
                .in_set(Measure),
            anchor::restore.in_set(RestoreAnchor),
            (layout::place_rows, gauge::read, selection::follow_hand, panel::scroll)
                .chain()
                .in_set(Place),
            (request::next_page, live::request, replay::request, library::request, find::request)
                .chain()
                .in_set(Request),
            (view::expire_toast, assets::pace, paint::paint_rows).chain().in_set(Paint),
            (assets::request, layout::release_far_rows, pointer::watch_controls, end_frame)
                .chain()
                .in_set(Finish),
        ),
    );
}

fn init_resources(app: &mut App) {
    app.init_resource::<Time>()
        .init_resource::<Actions>()
        .init_resource::<data::anchor::Position>()
        .init_resource::<data::control::Controls>()
        .init_resource::<data::embedding::Colors>()
        .init_resource::<data::embedding::Features>()
        .init_resource::<Fetch>()
        .init_resource::<data::find::Find>()
        .init_resource::<data::gesture::Hand>()
        .init_resource::<data::host::Effects>()
        .init_resource::<data::host::Wake>()
        .init_resource::<data::input::Inputs>()
        .init_resource::<data::layout::Gauge>()
        .init_resource::<data::layout::Layout>()
        .init_resource::<data::library::Library>()
        .init_resource::<data::library::Transcript>()
        .init_resource::<data::live::CachedTail>()
        .init_resource::<data::live::Live>()
        .init_resource::<data::replay::Replay>()
        .init_resource::<data::steering::Steering>()
        .init_resource::<data::motion::Motions>()
        .init_resource::<data::navigation::Navigation>()
        .init_resource::<data::ring::Ring>()
        .init_resource::<data::row::Press>()
        .init_resource::<data::row::RowEntities>()
        .init_resource::<data::row::RowScene>()
        .init_resource::<data::screen::Screen>()
        .init_resource::<data::screen::Viewport>()
        .init_resource::<data::selection::Selected>()
        .init_resource::<data::view::Overlay>()
        .init_resource::<data::view::Preferences>()
        .init_resource::<data::view::Toast>()
        .init_resource::<assets::AwaitedAssets>()
        .init_resource::<manage::AwaitedChanges>()
        .init_resource::<piece::AwaitedPiece>();
}

fn end_frame(mut actions: ResMut<Actions>, mut fetch: ResMut<Fetch>) {
    actions.clear();
    fetch.discard_unclaimed();
}
