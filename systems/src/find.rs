//! Searches the transcript a stretch at a time, and steps between the hits.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions, FindAction},
    anchor::{Destination, Landing},
    direction::Direction,
    fetch::{Answer, Fetch, Request},
    find::{Find, FindStatus, HELD_HITS, Hits},
    host::{Effect, Effects, Wake},
    input::Field,
    library::Transcript,
};

use crate::{Rows, navigation::Navigator};

/// A pause in typing that starts the search.
const TYPING_PAUSE: Duration = Duration::from_millis(180);

pub(crate) fn act(
    mut effects: ResMut<Effects>,
    mut fetch: ResMut<Fetch>,
    mut find: ResMut<Find>,
    mut navigator: Navigator,
    actions: Res<Actions>,
    time: Res<Time>,
) {
    let (find, now) = (&mut *find, time.elapsed());
    for action in actions.iter() {
        match action {
            Action::Edit(Field::Find, text) => {
                find.query.q.clone_from(text);
                restart(find, &mut fetch, now + TYPING_PAUSE);
            }
            Action::Find(FindAction::ToggleRegex) => {
                find.query.regex ^= true;
                restart(find, &mut fetch, now);
            }
            Action::Find(FindAction::ToggleCase) => {
                find.query.match_case ^= true;
                restart(find, &mut fetch, now);
            }
            Action::Find(FindAction::Step(direction)) if find.open => {
                step(find, *direction, &mut fetch, &mut navigator, now);
            }
            Action::Find(FindAction::Open | FindAction::Step(_)) => {
                effects.push(Effect::Focus(Field::Find));
                if !std::mem::replace(&mut find.open, true) {
                    navigator.navigation.jumps += 1;
                }
            }
            Action::Find(FindAction::Cancel) => {
                fetch.abort(find.awaited.take());
                find.status = FindStatus::Paused;
            }
            // The query stays for next time, when Enter searches for it again.
            Action::Find(FindAction::Close) => {
                restart(find, &mut fetch, now);
                (find.open, find.status) = (false, FindStatus::Idle);
            }
            _ => {}
        }
    }
}

fn restart(find: &mut Find, fetch: &mut Fetch, when: Duration) {
    fetch.abort(find.awaited.take());
    find.hits = Hits::default();
    find.query.cursor = None;
    find.progress = None;
    find.status = if find.query.q.is_empty() { FindStatus::Idle } else { FindStatus::Due(when) };
}

fn step(
    find: &mut Find,
    direction: Direction,
    fetch: &mut Fetch,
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
        _ => restart(find, fetch, now),
    }
}

fn show(find: &mut Find, index: usize, navigator: &mut Navigator) {
    if let Some((object, (row, bytes))) = find.hits.list().get(index).cloned() {
        find.hits.current = Some(index);
        navigator.go(Destination { object, row, landing: Landing::Hit(bytes) });
    }
}

pub(crate) fn receive(
    mut fetch: ResMut<Fetch>,
    mut find: ResMut<Find>,
    mut navigator: Navigator,
    rows: Rows,
) {
    let Some(outcome) = fetch.collect(find.awaited) else { return };
    find.awaited = None;
    match outcome {
        Ok(Answer::Search(results)) => {
            results.hits.into_iter().for_each(|hit| find.hits.push(hit));
            find.status = match results.cursor {
                None => FindStatus::Complete,
                Some(_) if find.hits.list().len() >= HELD_HITS => FindStatus::Paused,
                Some(_) => FindStatus::Searching,
            };
            (find.query.cursor, find.progress) = (results.cursor, results.progress);
        }
        Ok(_) => return,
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

pub(crate) fn request(
    mut fetch: ResMut<Fetch>,
    mut find: ResMut<Find>,
    mut wake: ResMut<Wake>,
    time: Res<Time>,
    transcript: Res<Transcript>,
) {
    match find.status {
        FindStatus::Due(when) if when > time.elapsed() => wake.at(when),
        FindStatus::Due(_) | FindStatus::Searching if find.awaited.is_none() => {
            let Some(session) = transcript.id.clone() else { return };
            find.status = FindStatus::Searching;
            find.awaited = Some(fetch.send(Request::Search(session, find.query.clone())));
        }
        _ => {}
    }
}
