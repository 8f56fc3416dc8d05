//! Earlier, Newer and Latest, with room between them for the reader's position.

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    control::ControlKind,
    direction::Direction::{Earlier, Newer},
};

use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    icon::Icon,
    pen::{Pen, SMALL},
    situation::Situation,
    tracks,
};

const WORDED_BUTTON: f32 = 100.0;

pub(super) fn draw(mut pen: Pen, situation: Res<Situation>) {
    let Situation { following, at_start, has_rail, is_down, has_news, .. } = *situation;
    let (palette, compact) = (pen.palette(), pen.regions.compact);
    let mut bar = pen.regions.bottom_bar;
    pen.control("bottomBar", "", bar, ControlKind::Panel);
    pen.fill({ bar }.cut_top(1.0), 0.0, palette.border);
    bar = bar.inflate(-4.0, -4.0);
    if !compact {
        let column = pen.regions.column.inflate(16.0, 0.0);
        (bar.min.x, bar.max.x) = (column.min.x, column.max.x - 11.0);
    }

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

    pen.regions.position = bar;
    if is_down {
        pen.centred_text("Reconnecting…", SMALL, bar, palette.warm);
        pen.control("link", "Reconnecting to the server", bar, ControlKind::Status);
    } else if has_rail && compact {
        tracks::rail(&mut pen, bar.inflate(-8.0, 0.0));
    }

    let label = if has_news { "Latest, with new rows" } else { "Latest" };
    let latest = Button::new("latest", label, Action::Latest).icon(Icon::Latest);
    pen.button(latest.text("Latest").prominent(!following), latest_rect);
    if has_news {
        let badge = { latest_rect }.cut_top(14.0).cut_right(14.0);
        pen.fill(badge, 7.0, palette.ground);
        pen.fill(badge.inflate(-2.0, -2.0), 5.0, palette.warm);
    }
}
