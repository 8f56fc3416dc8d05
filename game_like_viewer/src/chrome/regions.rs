//! Divides the canvas between the chrome and the rows.
//!
//! Only the screen's size and the kind of transcript matter here. Whatever comes and goes floats
//! over the rows, so that loading, failing and finding never move the text or a control.

use bevy::prelude::*;
use ringside_components::{
    embedding::Features,
    replay::Replay,
    review::ReviewPlace,
    screen::{CssRect, Screen, Viewport},
    transcript::OpenTranscript,
    view::Overlay,
};
use ringside_systems::{AddToPhase, Phase};

use super::{composer, replay_bar};
use crate::{
    strips::CutStrips,
    widget::{Node, TARGET, Ui, stack},
};

/// Under the last row, for a line about what lies beyond it.
pub(super) const FOOT_ROOM: f32 = 32.0;
const BAR_HEIGHT: f32 = 52.0;
const LIST_WIDTH: f32 = 288.0;
/// From this width on, the list stays at the side.
const SIDEBAR_FROM: f32 = 980.0;
/// The review takes the list's room, unless there is enough for both and the widest column.
const REVIEW_WIDTH: f32 = 380.0;
const BOTH_PANELS_FROM: f32 = 1520.0;
/// Under this width, buttons lose their words.
const COMPACT_UNDER: f32 = 640.0;
/// About 100 characters of body text.
const WIDEST_COLUMN: f32 = 760.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Regions>().add_to_phase(Phase::Arrange, arrange);
}

/// The regions of the chrome.
#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub(super) struct Regions {
    /// The list, at the side or as a drawer.
    pub list: CssRect,
    pub has_sidebar: bool,
    /// The review or a replay's events, if they are beside the rows.
    pub review: CssRect,
    pub compact: bool,
    pub top_bar: CssRect,
    pub bottom_bar: CssRect,
    /// Under the bottom bar: the composer or the replay bar, if there is one.
    pub dock: CssRect,
    /// How much of the stage's foot the queue and the agents' questions covered in the last frame.
    pub cards_height: f32,
    /// Between the bars: the rows, and the rail at their right.
    pub stage: CssRect,
    pub column: CssRect,
}

impl Regions {
    /// The part of the dock that lines up with the rows.
    pub fn dock_content(&self) -> CssRect {
        let mut content = self.dock.inflate(-8.0, 0.0);
        if !self.compact {
            (content.min.x, content.max.x) = (self.column.min.x, self.column.max.x);
        }
        content
    }

    /// Draws the dock's content, and keeps pointers on the dock away from the rows.
    pub fn show_in_dock(&self, ui: &mut Ui, content: Node) {
        ui.show(stack().opaque("dock"), self.dock);
        ui.show(content, self.dock_content());
    }

    /// The room for notices, which stand at its foot.
    pub fn above_cards(&self) -> CssRect {
        let mut room = self.stage;
        room.cut_bottom(self.cards_height + 12.0);
        room
    }
}

fn arrange(
    mut regions: ResMut<Regions>,
    mut overlay: ResMut<Overlay>,
    mut viewport: ResMut<Viewport>,
    features: Res<Features>,
    replay: Res<Replay>,
    review_place: Res<ReviewPlace>,
    screen: Res<Screen>,
    transcript: Res<OpenTranscript>,
) {
    let mut rest = screen.bounds();
    let has_events =
        replay.0.as_ref().is_some_and(|it| it.inspecting) && rest.width() >= SIDEBAR_FROM;
    let has_review = *review_place == ReviewPlace::Beside || has_events;
    let has_sidebar = features.has_list
        && rest.width() >= if has_review { BOTH_PANELS_FROM } else { SIDEBAR_FROM };
    let review = rest.cut_right(if has_review { REVIEW_WIDTH } else { 0.0 });
    let compact = rest.width() < COMPACT_UNDER;
    let list = if has_sidebar {
        rest.cut_left(LIST_WIDTH)
    } else {
        screen.bounds().cut_left((rest.width() - TARGET).min(LIST_WIDTH + TARGET))
    };
    let dock = rest.cut_bottom(match (replay.is_some(), transcript.steered_through().is_some()) {
        (true, _) => replay_bar::HEIGHT,
        (false, true) => composer::HEIGHT,
        (false, false) => 0.0,
    });
    let (top_bar, bottom_bar) = (rest.cut_top(BAR_HEIGHT), rest.cut_bottom(BAR_HEIGHT));
    let stage = rest;

    let (left, right) = if compact { (16.0, 28.0) } else { (28.0, TARGET + 8.0) };
    let centred = (stage.width() - WIDEST_COLUMN) / 2.0;
    rest.cut_left(centred.min(stage.width() - WIDEST_COLUMN - right).max(left));
    let column = rest.cut_left((rest.width() - right).clamp(TARGET, WIDEST_COLUMN));

    let cards_height = regions.cards_height;
    regions.set_if_neq(Regions {
        list,
        has_sidebar,
        review,
        compact,
        top_bar,
        bottom_bar,
        dock,
        cards_height,
        stage,
        column,
    });
    viewport.set_if_neq(Viewport {
        column: screen.device_rect(column),
        head_room: screen.device(TARGET),
        foot_room: screen.device(FOOT_ROOM + regions.cards_height),
    });
    if has_sidebar && *overlay == Overlay::Drawer {
        *overlay = Overlay::None;
    }
}
