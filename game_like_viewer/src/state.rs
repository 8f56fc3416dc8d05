//! What is on screen, as `window.ringside.state()` reports it. All lengths are CSS pixels.

use std::collections::BTreeMap;

use bevy::prelude::*;
use ringside_components::{
    anchor::Position,
    control::Controls,
    home::{Home, HomeVisit},
    list::TranscriptList,
    navigation::{Navigation, PageSlot},
    paged::Rest,
    ring::Ring,
    row::{Press, SourceKey},
    screen::{CssRect, Screen, Viewport},
    transcript::{OpenTranscript, Rebuilds},
    usage::Usage,
    window::RowWindow,
};
use ringside_protocol::{ObjectId, RawRow, Role, SessionId};
use ringside_systems::Rows;
use ringside_typeset::Standing;
use serde::Serialize;

use crate::chrome::Errors;

/// What is on screen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    /// Whether Home's list, the transcript's first page, or the reason for there being none, is shown.
    pub ready: bool,
    /// Whether Home or its screen of usage is shown, and no transcript.
    pub home: bool,
    /// The open transcript.
    pub session_id: Option<SessionId>,
    /// Whether the view follows the transcript's end.
    pub follow_latest: bool,
    /// Whether a page, or on Home an answer, is on its way.
    pub loading: bool,
    /// The error on display.
    pub error: Option<String>,
    /// The top row, and how far into it the viewport starts.
    pub anchor: Option<AnchorState>,
    /// The visible rows, top first.
    pub rows: Vec<RowState>,
    /// The column that rows are drawn in.
    pub viewport: Bounds,
    /// The controls that are shown, by name.
    pub controls: BTreeMap<String, Bounds>,
    /// Counters.
    pub stats: Stats,
}

/// The reader's place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AnchorState {
    /// The row's object.
    pub object_id: ObjectId,
    /// Its first raw row.
    pub raw_start: RawRow,
    /// From the row's top down to the viewport's.
    pub offset: f64,
}

/// A visible row.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RowState {
    /// Its identity.
    #[serde(flatten)]
    pub key: SourceKey,
    /// Its role.
    pub role: Role,
    /// Its Markdown source.
    pub text: String,
    /// Whether a rewind took it back. Folded, only the first such row is here, as one line.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub undone: bool,
    /// From the canvas's top down to the row's.
    pub top: f64,
    /// Its height. In a huge row, the parts that have never been near the screen are estimated.
    pub height: f64,
}

/// A rectangle, from the canvas's top left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the fields are those of a DOMRect")]
pub struct Bounds {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl From<CssRect> for Bounds {
    fn from(rect: CssRect) -> Self {
        Self { x: rect.min.x, y: rect.min.y, width: rect.width(), height: rect.height() }
    }
}

/// Counters that show the cost of the viewer to be bounded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    /// Frames drawn.
    pub frames: u64,
    /// Entities that are rows.
    pub row_entities: usize,
    /// Rows in both windows.
    pub resident_rows: usize,
    /// Their serialized size.
    pub resident_bytes: usize,
    /// Pages requested.
    pub page_requests: u64,
    /// Times that a row was shaped.
    pub rows_shaped: u64,
    /// Times that the whole view was built.
    pub rebuilds: u64,
    /// The size of the Wasm memory; 0 outside a browser.
    pub wasm_bytes: usize,
    /// Glyphs in the atlas.
    pub glyphs_cached: u64,
    /// The size of the loaded fonts.
    pub font_bytes: u64,
    /// The size of the images' textures.
    pub image_bytes: u64,
}

pub(crate) fn read(
    controls: Res<Controls>,
    errors: Errors,
    (home, usage): (Res<Home>, Res<Usage>),
    keys: Query<&SourceKey>,
    list: Res<TranscriptList>,
    navigation: Res<Navigation>,
    position: Res<Position>,
    typesetter: Res<Press>,
    page_slot: Res<PageSlot>,
    rebuilds: Res<Rebuilds>,
    ring: Res<Ring>,
    rows: Rows,
    screen: Res<Screen>,
    transcript: Res<OpenTranscript>,
    viewport: Res<Viewport>,
    visit: Res<HomeVisit>,
) -> State {
    // A row can be millions of pixels tall, which f32 cannot hold to the pixel.
    let css = |length: i32| f64::from(length) / f64::from(screen.pixel_ratio);
    let error = errors.message();
    let has_nothing = transcript.id.is_none() && list.rest == Rest::Nothing;
    let caches = typesetter.stats();
    let (rest, is_awaited) = match *visit {
        HomeVisit::Usage => (&usage.table.rest, usage.table.awaited.is_some()),
        _ => (&home.list.rest, home.list.awaited.is_some()),
    };
    State {
        ready: match visit.is_here() {
            true => *rest != Rest::All,
            false => ring.viewed().is_some() || error.is_some() || has_nothing,
        },
        home: visit.is_here(),
        session_id: transcript.id.clone(),
        follow_latest: *position == Position::Following,
        loading: match visit.is_here() {
            true => *rest == Rest::All || is_awaited,
            false => transcript.id.is_some() && navigation.awaited().is_some(),
        },
        error: error.map(str::to_owned),
        anchor: rows.visible().next().map(|(slot, key, _)| AnchorState {
            object_id: key.object_id.clone(),
            raw_start: key.raw_start,
            offset: css(-slot.top),
        }),
        rows: (rows.visible())
            .map(|(slot, key, body)| RowState {
                key: key.clone(),
                role: body.row().role,
                text: body.row().text.clone(),
                undone: body.standing() != Standing::Stands,
                top: css(slot.origin(&viewport).y),
                height: css(slot.height),
            })
            .collect(),
        viewport: screen.css_rect(viewport.column).into(),
        controls: (controls.reachable().iter())
            .filter(|control| control.is_operable())
            .map(|control| (control.name.to_string(), control.rect.into()))
            .collect(),
        stats: Stats {
            row_entities: keys.iter().len(),
            resident_rows: ring.windows().map(|window| window.rows().len()).sum(),
            resident_bytes: ring.windows().map(RowWindow::bytes).sum(),
            page_requests: page_slot.page_requests,
            rows_shaped: caches.rows_shaped,
            rebuilds: rebuilds.0,
            glyphs_cached: caches.glyphs_cached,
            font_bytes: caches.font_bytes,
            image_bytes: caches.image_bytes,
            ..Stats::default()
        },
    }
}
