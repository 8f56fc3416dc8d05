//! A replay's list of events, and the inspector that shows the current one as it was recorded.

use bevy::prelude::Res;
use ringside_components::{
    action::Action,
    control::ControlKind,
    replay::{Replay, ReplayAction, Replaying},
};
use ringside_typeset::Palette;

use super::regions::Regions;
use crate::widget::{CODE, Node, Side, TARGET, TextView, Ui, VirtualList, column, faded, stack};

const WIDTH: f32 = 400.0;
const INSPECTOR_PADDING: f32 = 14.0;
const CODE_LINE: f32 = 17.0;

pub(super) fn draw(mut ui: Ui, regions: Res<Regions>, replay: Res<Replay>) {
    let Some(replay) = replay.0.as_ref().filter(|replay| replay.inspecting) else { return };
    let room = if regions.review.width() > 0.0 { regions.review } else { regions.stage };
    let (palette, room) = (ui.palette(), room.inflate(-8.0, -8.0));
    let width = room.width().min(WIDTH);
    let inspector = stack()
        .padding([9.0, INSPECTOR_PADDING, 8.0, INSPECTOR_PADDING])
        .rule(Side::Top)
        .child(inspector(replay, width - 2.0 * INSPECTOR_PADDING));
    let card = column()
        .width(width)
        .align(1.0, 0.0)
        .floating("eventsCard", palette.border)
        .child(events(replay, (room.height() / 2.0 / TARGET) as usize, &palette))
        .child(inspector.grow());
    ui.show(card, room);
}

/// The events around the current one. A click goes to an event, which brings its neighbours.
fn events<'a>(replay: &'a Replaying, shown: usize, palette: &Palette) -> Node<'a> {
    let (events, current) = (&replay.progress.events, replay.current());
    let first =
        current.unwrap_or(0).saturating_sub(shown / 2).min(events.len().saturating_sub(shown));
    let items = events.iter().enumerate().skip(first).take(shown).map(|(index, event)| {
        let is_current = Some(index) == current;
        let visit = Action::Replay(ReplayAction::Visit(event.position.clone()));
        let (name, kind) =
            (format!("event:{}", event.position), ControlKind::Toggle(visit, is_current));
        let tint = is_current.then(|| faded(palette.accent, 0.14));
        let ink = if Some(index) > current { palette.muted } else { palette.strong };
        let line = TextView::line(&event.label, CODE, ink).node().height(TARGET).pad(10.0, 0.0);
        line.item(name, event.label.clone(), kind, tint, 0.0)
    });
    column().height(shown as f32 * TARGET + 8.0).pad(4.0, 4.0).children(items)
}

fn inspector(replay: &Replaying, width: f32) -> Node<'_> {
    // The face is monospaced, so lines can be wrapped by counting.
    let columns = ((width / (0.62 * CODE.size)) as usize).max(1);
    let detail = &replay.progress.detail;
    let lines: Vec<_> = detail.lines().flat_map(|line| chunks(line, columns)).collect();
    let list = VirtualList::new(Replaying::SCROLL, lines.len(), move |ui, index| {
        TextView::line(lines[index], CODE, ui.palette().text).node()
    });
    let list =
        list.item_height(CODE_LINE).node().scrolls(Replaying::SCROLL, "The event as recorded");
    if replay.playing { list } else { list.status("detail", detail.clone()) }
}

/// A text in pieces of `length` characters.
fn chunks(mut text: &str, length: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.char_indices().nth(length).map_or(text.len(), |(at, _)| at);
        let chunk;
        (chunk, text) = text.split_at(end);
        (!chunk.is_empty()).then_some(chunk)
    })
}
