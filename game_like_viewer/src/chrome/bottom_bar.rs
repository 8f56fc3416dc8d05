//! Earlier, Newer and Latest, and where the reader is.

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    anchor::Position,
    control::ControlKind,
    direction::Direction::{Earlier, Newer},
    gesture::Hand,
    layout::{Gauge, Layout},
    ring::Ring,
    screen::Viewport,
};

use super::{
    arrangement::TARGET,
    icon::Icon,
    pen::{Button, Cut, Pen, SMALL},
    tracks, words,
};

const WORDED_BUTTON: f32 = 100.0;

pub(super) fn draw(
    mut pen: Pen,
    gauge: Res<Gauge>,
    hand: Res<Hand>,
    layout: Res<Layout>,
    position: Res<Position>,
    ring: Res<Ring>,
    viewport: Res<Viewport>,
) {
    let (palette, compact) = (pen.palette(), pen.regions.compact);
    let mut bar = pen.regions.bottom_bar;
    pen.control("bottomBar", "", bar, ControlKind::Panel);
    pen.fill({ bar }.cut_top(1.0), 0.0, palette.border);
    bar = bar.inflate(-4.0, -4.0);
    if !compact {
        let column = pen.regions.column.inflate(16.0, 0.0);
        (bar.min.x, bar.max.x) = (column.min.x, column.max.x - 11.0);
    }

    let following = *position == Position::Following;
    let at_start = ring.reaches(Earlier) && layout.gap(Earlier, &viewport) > 0;
    let turns = [
        ("earlier", "Earlier", Icon::Up, (!at_start).then_some(Action::Turn(Earlier))),
        ("newer", "Newer", Icon::Down, (!following).then_some(Action::Turn(Newer))),
    ];
    for (name, label, icon, action) in turns {
        let button = Button::new(name, label, action).icon(icon).text((!compact).then_some(label));
        pen.button(button, bar.cut_left(if compact { TARGET } else { WORDED_BUTTON }));
    }
    let latest_rect = bar.cut_right(WORDED_BUTTON);

    if let Some(reading) = &gauge.0 {
        match reading.in_transcript {
            Some(share) if compact => {
                let rail = bar.inflate(-8.0, 0.0);
                tracks::rail(&mut pen, rail, share, &hand);
                let caption = { rail }.cut_top(20.0);
                pen.centred_text(&words::share_of_all(share), SMALL, caption, palette.muted);
            }
            share => {
                let parts = [Some(words::rows_in_part(reading)), share.map(words::share_of_all)];
                let status = parts.into_iter().flatten().collect::<Vec<_>>().join("  ·  ");
                pen.centred_text(&status, SMALL, bar, palette.muted);
            }
        }
    }

    let latest = Button::new("latest", "Latest", Action::Latest).icon(Icon::Latest);
    pen.button(latest.text("Latest").prominent(!following), latest_rect);
}
