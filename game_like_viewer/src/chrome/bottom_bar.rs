//! Latest, the reader's position, and Earlier and Newer where scrolling cannot do their job.

use bevy::prelude::{App, Res, ResMut, Resource};
use ringside_components::{
    action::Action,
    anchor::Position,
    direction::Direction::{Earlier, Newer},
    embedding::Features,
    home::HomeVisit,
    layout::Layout,
    live::Live,
    navigation::Navigation,
    replay::ReplayAction,
    review::OpenFile,
    ring::Ring,
    screen::{CssRect, Viewport},
    transcript::OpenTranscript,
    view::Overlay,
};

use super::regions::Regions;
use crate::widget::{AddPanel, Button, Icon, SMALL, Side, TextView, Ui, dot, row, stack};

const WORDED_BUTTON: f32 = 100.0;
const PADDING: f32 = 4.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PositionRoom>().add_summary(summarize).add_panel(draw);
}

/// The room that the buttons leave for the reader's position.
#[derive(Resource, Default)]
pub(super) struct PositionRoom(pub CssRect);

/// What the bar shows of the rows and the link.
#[derive(Resource, Clone, Copy, Default, PartialEq)]
struct BarState {
    following: bool,
    has_turns: bool,
    at_start: bool,
    is_down: bool,
    has_news: bool,
}

fn summarize(
    layout: Res<Layout>,
    live: Res<Live>,
    navigation: Res<Navigation>,
    position: Res<Position>,
    ring: Res<Ring>,
    viewport: Res<Viewport>,
) -> BarState {
    // An empty screen has nothing to scroll.
    let is_stuck = layout.visible().is_empty()
        && navigation.awaited().is_none()
        && !(ring.reaches(Earlier) && ring.reaches(Newer));
    BarState {
        following: *position == Position::Following,
        has_turns: ring.viewed().is_some() && (!ring.is_ordered() || is_stuck),
        at_start: ring.reaches(Earlier) && layout.gap(Earlier, &viewport) > 0,
        is_down: live.is_down,
        has_news: live.has_news,
    }
}

fn draw(
    mut ui: Ui,
    mut room: ResMut<PositionRoom>,
    regions: Res<Regions>,
    state: Res<BarState>,
    file: Res<OpenFile>,
    features: Res<Features>,
    transcript: Res<OpenTranscript>,
    visit: Res<HomeVisit>,
) {
    if visit.is_here() || file.is_some() {
        return;
    }
    let BarState { following, has_turns, at_start, is_down, has_news } = *state;
    let (palette, Regions { bottom_bar, column, compact, .. }) = (ui.palette(), *regions);
    let turns = [
        ("earlier", "Earlier", Icon::Up, (!at_start).then_some(Action::Turn(Earlier))),
        ("newer", "Newer", Icon::Down, (!following).then_some(Action::Turn(Newer))),
    ];
    let turns = turns.map(|(name, label, icon, action)| {
        let button = Button::new(name, label, action).icon(icon);
        if compact { button.node() } else { button.text(label).wide(WORDED_BUTTON) }
    });

    let middle = if is_down {
        let words = TextView::line("Reconnecting…", SMALL, palette.warm).centred();
        words.node().status("link", "Reconnecting to the server")
    } else {
        stack()
    };

    let label = if has_news { "Latest, with new rows" } else { "Latest" };
    let latest = Button::new("latest", label, Action::Latest).icon(Icon::Latest).text("Latest");
    let badge =
        has_news.then(|| dot(14.0, palette.ground).align(1.0, 0.0).child(dot(10.0, palette.warm)));

    let has_offer =
        features.has_list && transcript.summary.is_some() && regions.dock.height() == 0.0;
    let offer = has_offer.then(|| match transcript.can_be_continued() {
        true => Button::worded("continue", "Continue…", Action::Show(Overlay::Continue)),
        false => Button::worded("openReplay", "Replay", Action::Replay(ReplayAction::Open)),
    });

    // On a wide screen the buttons' words line up with the rows.
    let (left, right) = match compact {
        true => (PADDING, PADDING),
        false => (column.min.x - 16.0 - bottom_bar.min.x, bottom_bar.max.x - column.max.x - 5.0),
    };
    let bar = row()
        .padding([PADDING, right, PADDING, left])
        .opaque("bottomBar")
        .rule(Side::Top)
        .children(turns.into_iter().filter(|_| has_turns))
        .children((!has_turns).then(|| stack().width(WORDED_BUTTON).children(offer)))
        .child(middle.grow().behind(|_, rect| room.0 = rect))
        .child(latest.prominent(!following).wide(WORDED_BUTTON).children(badge));
    ui.show(bar, bottom_bar);
}
