//! What waits at the foot of a workspace: an agent's question, the queued prompts, and what is wrong.

use bevy::prelude::{Res, ResMut};
use ringside_components::{replay::Replay, screen::CssRect, steering::Steering};

use super::{ask, queue, regions::Regions};
use crate::widget::{BODY, Node, TARGET, TextView, Ui, column, space};

const GAP: f32 = 8.0;
/// With less room between the bars, a question covers them. The composer and Stop stay free.
const LOW_STAGE: f32 = 320.0;
/// A taller question scrolls, and leaves some of the rows in view.
const TALLEST_ASK: f32 = 440.0;
/// What led to a question matters more than the queue.
const ROWS_IN_VIEW: f32 = 2.0 * TARGET;

pub(super) fn draw(
    mut ui: Ui,
    mut regions: ResMut<Regions>,
    mut steering: ResMut<Steering>,
    replay: Res<Replay>,
) {
    let mut room = regions.column;
    if replay.is_none() {
        let is_asking = steering.status.as_ref().is_some_and(|status| !status.asks.is_empty());
        if is_asking && room.height() < LOW_STAGE {
            (room.min.y, room.max.y) = (0.0, regions.dock.min.y + GAP);
        }
        let cards = cards(&mut ui, &mut steering, room).into_iter();
        let pile = column().children(cards.flat_map(|card| [space(GAP).at_end(), card.at_end()]));
        let pile = pile.fit_height().align(0.5, 1.0);
        let mut top = room.max.y;
        ui.show(pile.behind(|_, rect| top = rect.min.y), room);
        room.max.y = top;
    }
    // The rows learn in the next frame how much room to leave under the last of them.
    let covered =
        (regions.column.max.y - room.max.y).min(regions.column.height() - TARGET).max(0.0);
    if std::mem::replace(&mut regions.cards_height, covered) != covered {
        ui.request_frame();
    }
}

/// The cards that fit in `room`, from the bottom up.
fn cards<'a>(ui: &mut Ui, steering: &'a mut Steering, room: CssRect) -> Vec<Node<'a>> {
    let Steering { status: Some(status), ask: view, queue_page, .. } = steering else {
        return Vec::new();
    };
    let (palette, width) = (ui.palette(), room.width());
    let problem = status.problem.as_ref().map(|problem| {
        let words = TextView::paragraph(problem, BODY, palette.text).node().pad(14.0, 10.0);
        words.floating("problemCard", palette.border).status("problem", problem.clone())
    });
    let height = |ui: &mut Ui, card: &Option<Node>| {
        card.as_ref().map_or(0.0, |card| card.measure(ui, width).height + GAP)
    };

    // The question comes first, and the queue has what that leaves.
    let spare = room.height() - 2.0 * GAP - height(ui, &problem);
    let ask = ask::card(ui, status, view, width, spare.min(TALLEST_ASK));
    let spare = spare - height(ui, &ask) - if ask.is_some() { ROWS_IN_VIEW } else { 0.0 };
    let queue = queue::card(status, *queue_page, spare, &palette);
    [problem, queue, ask].into_iter().flatten().collect()
}
