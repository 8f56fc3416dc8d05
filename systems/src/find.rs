//! Searches the transcript a stretch at a time, and steps between the hits.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions, FindAction},
    anchor::{Destination, Landing},
    direction::Direction,
    fetch::Fetch,
    find::{Find, FindQuery, FindStatus, HELD_HITS, Hits},
    host::{Effect, Effects, Wake},
    input::Field,
    request::SearchTranscript,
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
            Action::Find(FindAction::Step(direction)) if find.open => {
                step(find, *direction, &query, &mut navigator, now);
            }
            Action::Find(FindAction::Open | FindAction::Step(_)) => {
                effects.push(Effect::Focus(Field::Find));
                if !std::mem::replace(&mut find.open, true) {
                    jumps.0 += 1;
                }
            }
            Action::Find(FindAction::Cancel) => {
                find.awaited = None;
                find.status = FindStatus::Paused;
            }
            // The query stays for next time, when Enter searches for it again.
            Action::Find(FindAction::Close) => {
                restart(find, &query, now);
                (find.open, find.status) = (false, FindStatus::Idle);
            }
            _ => {}
        }
    }
}

fn restart(find: &mut Find, query: &FindQuery, when: Duration) {
    find.awaited = None;
    find.hits = Hits::default();
    find.cursor = None;
    find.progress = None;
    find.status = if query.q.is_empty() { FindStatus::Idle } else { FindStatus::Due(when) };
}

fn step(
    find: &mut Find,
    direction: Direction,
    query: &FindQuery,
    navigator: &mut Navigator,
    now: Duration,
) {
    let (count, current) = (find.hits.list().len(), find.hits.current.unwrap_or(0));
    let holds_all = find.status == FindStatus::Complete && find.hits.passed == 0;
    match (direction, &find.status) {
        (Direction::Earlier, _) if current + 1 < count => show(find, current + 1, navigator),
        (Direction::Newer, _) if current > 0 => show(find, current - 1, navigator),
        (Direction::Earlier, _) if holds_all => show(find, 0, navigator),
        (Direction::Newer, _) if holds_all => show(find, count.saturating_sub(1), navigator),
        (Direction::Earlier, FindStatus::Paused) => {
            find.hits.pass();
            find.status = FindStatus::Searching;
        }
        (_, FindStatus::Searching | FindStatus::Paused) => {}
        _ => restart(find, query, now),
    }
}

fn show(find: &mut Find, index: usize, navigator: &mut Navigator) {
    if let Some((object, (row, bytes))) = find.hits.list().get(index).cloned() {
        find.hits.current = Some(index);
        navigator.go(Destination { object, row, landing: Landing::Hit(bytes) });
    }
}

fn receive(mut fetch: ResMut<Fetch>, mut find: ResMut<Find>, mut navigator: Navigator, rows: Rows) {
    let Some(result) = fetch.collect(&find.awaited) else { return };
    find.awaited = None;
    match result {
        Ok(results) => {
            results.hits.into_iter().for_each(|hit| find.hits.push(hit));
            find.status = match results.cursor {
                None => FindStatus::Complete,
                Some(_) if find.hits.list().len() >= HELD_HITS => FindStatus::Paused,
                Some(_) => FindStatus::Searching,
            };
            (find.cursor, find.progress) = (results.cursor, results.progress);
        }
        Err(error) => return find.status = FindStatus::Failed(error.message),
    }

    if find.hits.current.is_none() {
        // Starting from a hit that is already on screen keeps the reader's place.
        let on_screen = find.hits.list().iter().position(|(object, (row, _))| {
            rows.visible().any(|(_, key, _)| {
                key.object_id == *object && (key.raw_start..key.raw_end).contains(row)
            })
        });
        show(&mut find, on_screen.unwrap_or(0), &mut navigator);
    }
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut find: ResMut<Find>,
    mut wake: ResMut<Wake>,
    query: Res<FindQuery>,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    match find.status {
        FindStatus::Due(when) if when > time.elapsed() => wake.at(when),
        FindStatus::Due(_) | FindStatus::Searching if find.awaited.is_none() => {
            let Some(session) = transcript.id.clone() else { return };
            let query = SearchQuery { cursor: find.cursor.clone(), ..query.0.clone() };
            find.status = FindStatus::Searching;
            find.awaited = Some(fetch.send(SearchTranscript(session, query)));
        }
        _ => {}
    }
}
