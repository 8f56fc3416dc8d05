//! Searches the transcript outward from the reader's place, a stretch at a time, and steps between the hits.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions, FindAction},
    anchor::{Destination, Landing, Position},
    direction::Direction::{self, Earlier, Newer},
    fetch::Fetch,
    find::{Find, FindQuery, FindStatus, HELD_HITS},
    host::{Effect, Effects, Wake},
    input::Field,
    request::SearchTranscript,
    ring::Ring,
    route::Jumps,
    transcript::OpenTranscript,
};
use ringside_protocol::SearchQuery;

use crate::{AddToPhase, InitPerTranscript, Phase, Rows, navigation::Navigator};

/// A pause in typing that starts the search.
const TYPING_PAUSE: Duration = Duration::from_millis(180);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<FindQuery>()
        .init_per_transcript::<Find>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, receive)
        .add_to_phase(Phase::Request, request);
}

fn act(
    mut effects: ResMut<Effects>,
    mut find: ResMut<Find>,
    mut jumps: ResMut<Jumps>,
    mut navigator: Navigator,
    mut query: ResMut<FindQuery>,
    actions: Res<Actions>,
    time: Res<Time>,
) {
    let (find, now) = (&mut *find, time.elapsed());
    for action in actions.iter() {
        match action {
            Action::Edit(Field::Find, text) => {
                query.q.clone_from(text);
                restart(find, &query, now + TYPING_PAUSE);
            }
            Action::Find(FindAction::ToggleRegex) => {
                query.regex ^= true;
                restart(find, &query, now);
            }
            Action::Find(FindAction::ToggleCase) => {
                query.match_case ^= true;
                restart(find, &query, now);
            }
            Action::Find(FindAction::Step(direction)) => {
                let is_from_home = std::mem::take(&mut find.is_from_home);
                let from = find.hits.in_view().filter(|_| is_from_home).cloned();
                if !std::mem::replace(&mut find.open, true) {
                    effects.push(Effect::Focus(Field::Find));
                    jumps.0 += 1;
                }
                step(find, *direction, &query, &mut navigator, now);
                find.steps_from = from.map(|hit| (hit, *direction));
            }
            Action::Find(FindAction::Open) => {
                effects.push(Effect::Focus(Field::Find));
                // The query is still there, and Enter searches for it again.
                if !find.open {
                    *find = Find { open: true, ..Find::default() };
                    jumps.0 += 1;
                }
            }
            Action::Find(FindAction::Cancel) => {
                find.awaited = None;
                find.status = FindStatus::Paused;
            }
            // The hits stay, for a step to go on from.
            Action::Find(FindAction::Close) => (find.open, find.awaited) = (false, None),
            _ => {}
        }
    }
}

fn restart(find: &mut Find, query: &FindQuery, when: Duration) {
    let status = if query.q.is_empty() { FindStatus::Idle } else { FindStatus::Due(when) };
    *find = Find { open: find.open, status, ..Find::default() };
}

fn step(
    find: &mut Find,
    direction: Direction,
    query: &FindQuery,
    navigator: &mut Navigator,
    now: Duration,
) {
    let (count, current) = (find.hits.list().len(), find.hits.current.unwrap_or(0));
    let holds_all = find.status == FindStatus::Complete && find.hits.passed == Default::default();
    match (direction, &find.status) {
        (Earlier, _) if current + 1 < count => show(find, current + 1, navigator),
        (Newer, _) if current > 0 => show(find, current - 1, navigator),
        (Earlier, _) if holds_all => show(find, 0, navigator),
        (Newer, _) if holds_all => show(find, count.saturating_sub(1), navigator),
        (_, FindStatus::Paused) if find.goes_on(direction) => {
            find.hits.pass(direction);
            (find.heading, find.status) = (Some(direction), FindStatus::Searching);
        }
        (_, FindStatus::Searching | FindStatus::Paused) if find.hits.passed[direction] == 0 => {}
        _ => restart(find, query, now),
    }
}

fn show(find: &mut Find, index: usize, navigator: &mut Navigator) {
    if let Some((object, (row, bytes))) = find.hits.list().get(index).cloned() {
        (find.hits.current, find.heading) = (Some(index), None);
        navigator.go(Destination { object, row, landing: Landing::Hit(bytes) });
    }
}

fn receive(
    mut fetch: ResMut<Fetch>,
    mut find: ResMut<Find>,
    mut navigator: Navigator,
    query: Res<FindQuery>,
    rows: Rows,
    time: Res<Time>,
) {
    let Some(result) = fetch.collect(find.awaited.as_ref().map(|(pending, _)| pending)) else {
        return;
    };
    let Some((_, direction)) = find.awaited.take() else { return };
    let results = match result {
        Ok(results) => results,
        Err(error) => return find.status = FindStatus::Failed(error.message),
    };
    find.sides.newer.is_done |= !results.placed;
    let side = &mut find.sides[direction];
    (side.is_done, side.progress) = (results.cursor.is_none(), results.progress);
    (side.cursor, side.count) = (results.cursor, side.count + results.hits.len());
    find.hits.extend(direction, results.hits);

    let can_go_on = Direction::BOTH.into_iter().any(|side| find.goes_on(side));
    find.status = match find.sides.earlier.is_done && find.sides.newer.is_done {
        true => FindStatus::Complete,
        false if can_go_on && find.hits.list().len() < HELD_HITS => FindStatus::Searching,
        false => FindStatus::Paused,
    };
    let place_of = |hit| find.hits.list().iter().position(|other| other == hit);
    if let Some((index, step_direction)) =
        find.steps_from.as_ref().and_then(|(hit, direction)| Some((place_of(hit)?, *direction)))
    {
        (find.hits.current, find.steps_from) = (Some(index), None);
        step(&mut find, step_direction, &query, &mut navigator, time.elapsed());
    } else if find.hits.current.is_none() {
        find.steps_from = None;
        // Starting from a hit that is already on screen keeps the reader's place.
        let on_screen = find.hits.list().iter().position(|(object, (row, _))| {
            rows.visible().any(|(_, key, _)| key.holds(object, *row))
        });
        let last = find.hits.list().len().saturating_sub(1);
        let index = if direction == Newer { last } else { on_screen.unwrap_or(0) };
        show(&mut find, index, &mut navigator);
    }
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut find: ResMut<Find>,
    mut wake: ResMut<Wake>,
    position: Res<Position>,
    query: Res<FindQuery>,
    ring: Res<Ring>,
    rows: Rows,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    let Some(session) = transcript.id.clone().filter(|_| find.open) else { return };
    match find.status {
        FindStatus::Due(when) if when > time.elapsed() => return wake.at(when),
        FindStatus::Due(_) => {
            // A chain cannot be read forward, so it is searched from its end.
            let is_in_history = *position != Position::Following && ring.is_ordered();
            let bottom = rows.visible().last().filter(|_| is_in_history);
            find.from = bottom.map(|(_, key, _)| (key.object_id.clone(), key.raw_end));
            find.sides.newer.is_done = find.from.is_none();
            (find.heading, find.status) = (Some(Earlier), FindStatus::Searching);
        }
        FindStatus::Searching if find.awaited.is_none() => {}
        _ => return,
    }
    let sides = Direction::BOTH.into_iter().filter(|&side| find.goes_on(side));
    let urgency = |&side: &Direction| (find.heading != Some(side), find.sides[side].count);
    let Some(side) = sides.min_by_key(urgency) else { return };
    let (object_id, row) = find.from.clone().unzip();
    let (cursor, forward) = (find.sides[side].cursor.clone(), side == Newer);
    let query = SearchQuery { object_id, row, forward, cursor, ..query.0.clone() };
    find.awaited = Some((fetch.send(SearchTranscript(session, query)), side));
}
