//! The replay bar, its event list and its inspector.

use bevy::prelude::{Res, ResMut};
use ringside_components::{
    action::Action,
    control::ControlKind,
    motion::Surface,
    replay::{Replay, ReplayAction, Replaying, SPEEDS},
    screen::CssRect,
    steering::Steering,
};

use super::{
    arrangement::TARGET,
    button::Button,
    composer,
    cut::Cut,
    icon::Icon,
    pen::{CODE, Pen, RADIUS, SMALL, faded},
    tracks,
};

pub(super) const HEIGHT: f32 = 2.0 * TARGET + 4.0;
const PANEL_WIDTH: f32 = 400.0;
const CODE_LINE: f32 = 17.0;

pub(super) fn draw(mut pen: Pen, mut replay: ResMut<Replay>, steering: Res<Steering>) {
    let Some(replay) = &mut replay.0 else { return };
    let (palette, dock) = (pen.palette(), pen.regions.dock);
    pen.control("dock", "", dock, ControlKind::Panel);

    let mut content = pen.regions.dock_content();
    let timeline = content.cut_top(TARGET);
    tracks::timeline(&mut pen, timeline);
    let events = &replay.progress.events;
    let current =
        events.iter().position(|event| Some(&event.position) == replay.progress.position.as_ref());
    let time = current.and_then(|index| events[index].at).map(|at| pen.press.format_time(at));
    let caption = time.map_or("Replay".to_owned(), |time| format!("Replay · {time}"));
    pen.text(&caption, SMALL, { timeline }.cut_top(24.0), palette.muted);

    let mut row = content.cut_top(TARGET).inflate(5.0, 0.0);
    let act = Action::Replay;
    let (label, icon) = if replay.playing { ("Pause", Icon::Pause) } else { ("Play", Icon::Play) };
    let speed = format!("{}x", SPEEDS[replay.speed]);
    for button in [
        Button::new("play", label, act(ReplayAction::TogglePlay)).icon(icon).prominent(true),
        Button::new("step", "Step", act(ReplayAction::Step)).icon(Icon::Step),
        Button::new("speed", format!("Speed: {speed}"), act(ReplayAction::CycleSpeed)).text(speed),
        Button::new("instant", "Play it all at once", act(ReplayAction::Seek(1.0)))
            .icon(Icon::Skip),
    ] {
        pen.button(button, row.cut_left(TARGET));
    }
    let mut buttons = row.cut_right(76.0 + TARGET);
    let list =
        Button::toggle("events", "Events", act(ReplayAction::ToggleEvents), replay.inspecting);
    pen.button(list.text("Events"), buttons.cut_left(76.0));
    let close = Button::new("replayClose", "End the replay", act(ReplayAction::Close));
    pen.button(close.icon(Icon::Close), buttons);

    if steering.is_working() {
        pen.button(composer::stop_button(&steering), row.cut_right(68.0));
    }

    if replay.inspecting {
        let mut stage = pen.regions.stage.inflate(-8.0, -8.0);
        let mut card = stage.cut_right(stage.width().min(PANEL_WIDTH));
        pen.floating("eventsCard", card, palette.border);
        let list = card.cut_top((card.height() / 2.0 / TARGET).floor() * TARGET + 8.0);
        event_list(&mut pen, list.inflate(-4.0, -4.0), replay, current);
        pen.fill(card.cut_top(1.0), 0.0, palette.border);
        inspector(&mut pen, card.inflate(-14.0, -8.0), replay);
    }
}

/// The events around the current one. A click goes to an event, which brings its neighbours.
fn event_list(pen: &mut Pen, mut rect: CssRect, replay: &Replaying, current: Option<usize>) {
    let (palette, events) = (pen.palette(), &replay.progress.events);
    let shown = (rect.height() / TARGET).round() as usize;
    let first =
        current.unwrap_or(0).saturating_sub(shown / 2).min(events.len().saturating_sub(shown));
    for (index, event) in events.iter().enumerate().skip(first).take(shown) {
        let (row, is_current) = (rect.cut_top(TARGET), Some(index) == current);
        let kind = ControlKind::Toggle(
            Action::Replay(ReplayAction::Visit(event.position.clone())),
            is_current,
        );
        let hovered =
            pen.control(format!("event:{}", event.position), event.label.clone(), row, kind);
        if is_current || hovered {
            pen.fill(
                row,
                RADIUS,
                if is_current { faded(palette.accent, 0.14) } else { palette.hover },
            );
        }
        let ink = if Some(index) > current { palette.muted } else { palette.strong };
        pen.text(&event.label, CODE, row.inflate(-10.0, 0.0), ink);
    }
}

/// The current event as it was recorded.
fn inspector(pen: &mut Pen, rect: CssRect, replay: &mut Replaying) {
    pen.control("inspector", "", rect, ControlKind::Scroller(Surface::Inspector));
    // The face is monospaced, so lines can be wrapped by counting.
    let columns = ((rect.width() / (0.62 * CODE.size)) as usize).max(1);
    let lines: Vec<Vec<char>> =
        replay.progress.detail.lines().map(|line| line.chars().collect()).collect();
    let wrapped: Vec<_> = lines.iter().flat_map(|line| line.chunks(columns)).collect();
    replay.most_scroll = wrapped.len() as f32 * CODE_LINE - rect.height();

    let (first, ink) = ((replay.scroll / CODE_LINE) as usize, pen.palette().text);
    let mut rest = rect.translate([0.0, first as f32 * CODE_LINE - replay.scroll].into());
    pen.clipped(rect, |pen| {
        for line in wrapped.iter().skip(first).take((rect.height() / CODE_LINE) as usize + 2) {
            pen.text(&String::from_iter(*line), CODE, rest.cut_top(CODE_LINE), ink);
        }
    });
    if !replay.playing {
        pen.control("detail", replay.progress.detail.clone(), rect, ControlKind::Status);
    }
}
