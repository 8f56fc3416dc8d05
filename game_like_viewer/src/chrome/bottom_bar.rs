//! Earlier, Newer and Latest, and where the reader is.

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    anchor::Position,
    control::ControlKind,
    direction::Direction::{Earlier, Newer},
    gesture::Hand,
    layout::{Gauge, Layout},
    live::Live,
    ring::Ring,
    screen::Viewport,
};

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    icon::Icon,
    pen::{Pen, SMALL},
    tracks, words,
};

const WORDED_BUTTON: f32 = 100.0;

pub(super) fn draw(
    mut pen: Pen,
    gauge: Res<Gauge>,
    hand: Res<Hand>,
    layout: Res<Layout>,
    live: Res<Live>,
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
        let button = Button::new(name, label, action).icon(icon);
        match compact {
            true => pen.button(button, bar.cut_left(TARGET)),
            false => pen.button(button.text(label), bar.cut_left(WORDED_BUTTON)),
        }
    }
    let latest_rect = bar.cut_right(WORDED_BUTTON);

    if live.is_down {
        pen.centred_text("Reconnecting…", SMALL, bar, palette.warm);
        pen.control("link", "Reconnecting to the server", bar, ControlKind::Status);
    } else if let Some(reading) = &gauge.0 {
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

    let label = if live.has_news { "Latest, with new rows" } else { "Latest" };
    let latest = Button::new("latest", label, Action::Latest).icon(Icon::Latest);
    pen.button(latest.text("Latest").prominent(!following), latest_rect);
    if live.has_news {
        let badge = { latest_rect }.cut_top(14.0).cut_right(14.0);
        pen.fill(badge, 7.0, palette.ground);
        pen.fill(badge.inflate(-2.0, -2.0), 5.0, palette.warm);
    }
}
