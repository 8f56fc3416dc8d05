//! What waits at the foot of a workspace: an agent's question, the queued prompts, and what is wrong.

use bevy::prelude::{Res, ResMut};
use ringside_components::{
    action::Action, replay::Replay, steering::Steering, transcript::OpenTranscript, voice::Voice,
};
use ringside_protocol::Continuation;
use ringside_typeset::Palette;

use super::{
    ask::{self, Asked},
    draft_cards, queue,
    regions::Regions,
};
use crate::widget::{BODY, Button, Node, TARGET, TextView, Ui, column, row, space};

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
    transcript: Res<OpenTranscript>,
    voice: Res<Voice>,
) {
    let (mut room, palette) = (regions.column, ui.palette());
    let (shows_status, width) =
        (replay.is_none() && transcript.steered_through().is_some(), room.width());
    let mut view = steering.ask.clone();
    let status = steering.status.as_ref().filter(|_| shows_status);
    let asked = match &replay.0 {
        Some(replay) => replay.progress.ask.as_ref().map(Asked::InReplay),
        None => status
            .and_then(|it| Some(Asked::Now(it.asks.first()?, it.asks.len() - 1 + it.more_asks))),
    };
    if asked.is_some() && room.height() < LOW_STAGE {
        (room.min.y, room.max.y) = (0.0, regions.dock.min.y + GAP);
    }
    let continuation = transcript.summary.as_ref().and_then(|it| it.continuation.as_ref());
    let small = [
        voice.map(|microphone| draft_cards::microphone(microphone, &palette)),
        status.and_then(|_| draft_cards::commands(&steering, room.height() / 2.0, &palette)),
        status.and_then(|_| draft_cards::images(&steering, &palette)),
        match status.and_then(|it| it.problem.as_ref()) {
            Some(words) => Some(problem(words, &palette)),
            None => status
                .and(continuation)
                .filter(|it| it.is_ahead)
                .map(|it| missing_reply(it, &palette)),
        },
    ];
    let height = |ui: &mut Ui, card: &Option<Node>| {
        card.as_ref().map_or(0.0, |card| card.measure(ui, width).height + GAP)
    };

    // The question comes first, and the queue has what that leaves.
    let spare = room.height() - 2.0 * GAP - small.iter().map(|it| height(&mut ui, it)).sum::<f32>();
    let ask =
        asked.map(|asked| ask::card(&mut ui, asked, &mut view, width, spare.min(TALLEST_ASK)));
    let spare = spare - height(&mut ui, &ask) - if ask.is_some() { ROWS_IN_VIEW } else { 0.0 };
    let queue = status.and_then(|status| queue::card(status, steering.queue_page, spare, &palette));
    let cards = small.into_iter().chain([queue, ask]).flatten();
    let pile = column().children(cards.flat_map(|card| [space(GAP).at_end(), card.at_end()]));
    let mut top = room.max.y;
    ui.show(pile.fit_height().align(0.5, 1.0).behind(|_, rect| top = rect.min.y), room);
    (room.max.y, steering.ask) = (top, view);

    // The rows learn in the next frame how much room to leave under the last of them.
    let covered =
        (regions.column.max.y - room.max.y).min(regions.column.height() - TARGET).max(0.0);
    if std::mem::replace(&mut regions.cards_height, covered) != covered {
        ui.request_frame();
    }
}

fn problem<'a>(words: &'a str, palette: &Palette) -> Node<'a> {
    let card = TextView::paragraph(words, BODY, palette.text).node().pad(14.0, 10.0);
    card.floating("problemCard", palette.border).status("problem", words.to_owned())
}

fn missing_reply<'a>(continuation: &Continuation, palette: &Palette) -> Node<'a> {
    const WORDS: &str = "The agent did not write its reply to this log.";
    let show = Button::worded("showReply", "Show it", Action::Open(continuation.workspace.clone()));
    row()
        .padding([2.0, 2.0, 2.0, 14.0])
        .floating("problemCard", palette.border)
        .child(
            TextView::paragraph(WORDS, BODY, palette.text).node().grow().status("problem", WORDS),
        )
        .child(show.outlined())
}
