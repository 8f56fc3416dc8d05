//! Holds the part of the outline that is near the reader, or near where its list is scrolled to.

use bevy::prelude::*;
use ringside_components::{
    action::Actions,
    anchor::Position,
    fetch::{Fetch, Pending},
    paged::{Listed, same_place},
    request::ReadOutline,
    review::{OutlineWindow, ReviewPlace, ReviewTab, Sums, VisitedRow},
    scroll::{Scroll, ScrollKey, Scrolls},
    transcript::OpenTranscript,
};
use ringside_protocol::{ObjectId, Outline, OutlineQuery, RawRow, Review};

use crate::{AddToPhase, InitPerTranscript, Phase, Rows, list::calls_for_refresh};

const SCROLL: ScrollKey = ReviewTab::Outline.scroll();
/// More is read once the screen is this many items from the start of those in hand.
const SPARE_ITEMS: usize = 8;
/// The items that are shown beyond the current one, as the reader moves towards them.
const LOOK_AHEAD: usize = 2;

type SourcePlace = (ObjectId, RawRow);

pub(super) fn plugin(app: &mut App) {
    let is_shown = |place: Res<ReviewPlace>, tab: Res<ReviewTab>| {
        *place != ReviewPlace::Hidden && *tab == ReviewTab::Outline
    };
    app.init_per_transcript::<OutlineWindow>()
        .init_per_transcript::<OutlineReading>()
        .add_to_phase(Phase::Act, retry)
        .add_to_phase(Phase::ApplyPages, receive)
        .add_to_phase(Phase::Request, (follow, request).chain().run_if(is_shown));
}

#[derive(Resource, Default)]
struct OutlineReading {
    awaited: Option<Pending<Outline>>,
    /// Where the reader is, and the item that was last brought onto the screen for them.
    place: Option<SourcePlace>,
    revealed: Option<SourcePlace>,
    /// Whether they have moved to an object that is not in hand.
    has_left: bool,
    /// Whether the list has yet to follow their last move.
    is_behind: bool,
    is_stale: bool,
}

fn retry(mut reading: ResMut<OutlineReading>, actions: Res<Actions>, window: Res<OutlineWindow>) {
    if window.problem.is_some() && actions.iter().any(calls_for_refresh) {
        reading.is_stale = true;
    }
}

fn receive(
    mut fetch: ResMut<Fetch>,
    mut reading: ResMut<OutlineReading>,
    mut scrolls: ResMut<Scrolls>,
    mut window: ResMut<OutlineWindow>,
    sums: Res<Sums>,
) {
    if sums.is_changed() && sums.review.as_ref().is_some_and(Review::is_complete) {
        reading.is_stale = true;
    }
    let Some(answer) = fetch.collect(&reading.awaited) else { return };
    reading.awaited = None;
    match answer {
        Ok(outline) => {
            let scroll = scrolls.of(SCROLL);
            scroll.item = window
                .outline
                .as_ref()
                .map_or(0, |old| same_place(scroll.item, &old.items, &outline.items));
            *window = OutlineWindow { outline: Some(outline), current: None, problem: None };
        }
        Err(error) => window.problem = Some(error.message),
    }
}

fn follow(
    mut reading: ResMut<OutlineReading>,
    mut scrolls: ResMut<Scrolls>,
    mut window: ResMut<OutlineWindow>,
    position: Res<Position>,
    rows: Rows,
    visited: Res<VisitedRow>,
) {
    let Some(place) = reading_place(&position, &rows, &visited) else { return };
    let has_moved = reading.place.as_ref() != Some(&place);
    if !has_moved && !window.is_changed() {
        return;
    }
    let current = window.outline.as_ref().and_then(|outline| current(outline, &place));
    reading.has_left = (has_moved || reading.has_left)
        && window.outline.as_ref().is_none_or(|it| !it.objects.contains(&place.0));
    if window.current != current {
        window.current = current;
    }
    // Items that were read because the list was scrolled must not pull it back.
    reading.is_behind |= has_moved;
    reading.is_stale |= has_moved && window.problem.is_some();
    if let Some((index, Outline { items, .. })) = current.zip(window.outline.as_ref())
        && std::mem::take(&mut reading.is_behind)
        && reading.revealed.replace(items[index].key()) != reading.revealed
    {
        reveal(scrolls.of(SCROLL), index, items.len(), visited.0.as_ref() == Some(&place));
    }
    reading.place = Some(place);
}

/// An item that was clicked stays under the pointer.
fn reveal(scroll: &mut Scroll, index: usize, count: usize, is_visited: bool) {
    scroll.revealed = Some(match index.checked_sub(LOOK_AHEAD) {
        _ if is_visited => index,
        Some(earlier) if earlier > scroll.item => (index + LOOK_AHEAD).min(count - 1),
        earlier => earlier.unwrap_or(0),
    });
}

fn reading_place(position: &Position, rows: &Rows, visited: &VisitedRow) -> Option<SourcePlace> {
    let on_screen = visited
        .as_ref()
        .filter(|(object, row)| rows.visible().any(|(_, key, _)| key.holds(object, *row)));
    let (key, row) = match (on_screen, position) {
        (_, Position::Following) => rows.visible().last().map(|(_, key, _)| (key, key.raw_end))?,
        (Some(place), _) => return Some(place.clone()),
        (None, _) => rows
            .visible()
            .find(|(slot, ..)| slot.bottom() > rows.viewport.head_room)
            .map(|(_, key, _)| (key, key.raw_start))?,
    };
    Some((key.object_id.clone(), row))
}

/// The index of the last item that is not past a place.
fn current(Outline { items, objects, .. }: &Outline, (object, row): &SourcePlace) -> Option<usize> {
    let index_of = |object: &ObjectId| objects.iter().position(|held| held == object);
    let place = (Some(index_of(object)?), *row);
    let passed = items.partition_point(|item| (index_of(&item.object_id), item.row) <= place);
    passed.checked_sub(1).or((!items.is_empty()).then_some(0))
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut reading: ResMut<OutlineReading>,
    scrolls: Res<Scrolls>,
    transcript: Res<OpenTranscript>,
    window: Res<OutlineWindow>,
) {
    let (Some(id), Some((place, _)), None) = (&transcript.id, &reading.place, &reading.awaited)
    else {
        return;
    };
    let (first, is_settled) =
        scrolls.get(SCROLL).map_or((0, false), |it| (it.item, it.revealed.is_none()));
    let around = match &window.outline {
        _ if window.problem.is_some() && !reading.is_stale => None,
        _ if reading.has_left => Some(place),
        Some(Outline { items, .. }) if reading.is_stale => {
            Some(items.get(first).map_or(place, |item| &item.object_id))
        }
        Some(Outline { objects, has_earlier: true, .. }) if is_settled && first < SPARE_ITEMS => {
            objects.first()
        }
        Some(Outline { objects, items, cursor: Some(_), .. })
            if is_settled && items.len() < scrolls.needed(SCROLL) =>
        {
            objects.last()
        }
        _ => None,
    };
    if let Some(around) = around.cloned() {
        let query = OutlineQuery { around: Some(around), cursor: None };
        (reading.awaited, reading.is_stale) =
            (Some(fetch.send(ReadOutline(id.clone(), query))), false);
    }
}
