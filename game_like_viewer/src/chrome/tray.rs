//! What waits at the foot of a workspace: an agent's question, the queued prompts, and what is wrong.

use bevy::prelude::{DetectChangesMut, Res, ResMut};
use ringside_components::{
    control::ControlKind, host::Wake, replay::Replay, screen::CssRect, steering::Steering,
};

use super::{
    arrangement::TARGET,
    ask::AskCard,
    cut::Cut,
    pen::{BODY, Pen},
    queue,
};

const GAP: f32 = 8.0;
/// With less room between the bars, a question covers them. The composer and Stop stay free.
const LOW_STAGE: f32 = 320.0;
/// A taller question scrolls, and leaves some of the rows in view.
const TALLEST_ASK: f32 = 440.0;
/// What led to a question matters more than the queue.
const ROWS_IN_VIEW: f32 = 2.0 * TARGET;

pub(super) fn draw(
    mut pen: Pen,
    mut steering: ResMut<Steering>,
    mut wake: ResMut<Wake>,
    replay: Res<Replay>,
) {
    let column = pen.regions.column;
    let (mut room, mut view) = (column, steering.ask.clone());
    if let Some(status) = steering.status.as_ref().filter(|_| replay.is_none()) {
        if !status.asks.is_empty() && room.height() < LOW_STAGE {
            (room.min.y, room.max.y) = (0.0, pen.regions.dock.min.y + GAP);
        }
        room.cut_top(GAP);
        if let Some(problem) = &status.problem {
            draw_problem(&mut pen, &mut room, problem);
        }
        // The question comes first, and the queue has what that leaves.
        let ask =
            AskCard::new(&mut pen, status, room.width(), (room.height() - GAP).min(TALLEST_ASK));
        let taken = ask.as_ref().map_or(0.0, |ask| ask.height() + GAP + ROWS_IN_VIEW);
        let spare = room.height() - taken - GAP;
        if let Some(height) = queue::height(status, spare) {
            room.cut_bottom(GAP);
            queue::draw(&mut pen, room.cut_bottom(height), status, steering.queue_page);
        }
        if let Some(ask) = ask {
            room.cut_bottom(GAP);
            ask.draw(&mut pen, room.cut_bottom(ask.height()), &mut view);
        }
    }
    steering.reborrow().map_unchanged(|steering| &mut steering.ask).set_if_neq(view);
    // The rows learn in the next frame how much room to leave under the last of them.
    let height = (column.max.y - room.max.y).min(column.height() - TARGET).max(0.0);
    if std::mem::replace(&mut pen.regions.tray_height, height) != height {
        wake.now();
    }
}

fn draw_problem(pen: &mut Pen, room: &mut CssRect, problem: &str) {
    let (palette, label) = (pen.palette(), pen.paragraph(problem, BODY, room.width() - 28.0));
    room.cut_bottom(GAP);
    let card = room.cut_bottom(pen.size(&label).height + 20.0);
    pen.floating("problemCard", card, palette.border);
    pen.place(&label, card.inflate(-14.0, 0.0), 0.0, palette.text);
    pen.control("problem", problem.to_owned(), card, ControlKind::Status);
}
