//! Reads the list of transcripts as far as it is scrolled, and switches between them.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    anchor::Position,
    fetch::{Answer, Fetch, Request},
    host::{Address, Wake},
    input::Field,
    library::{ENTRY_HEIGHT, Library, Rest, Transcript},
    motion::Motions,
    navigation::Intent,
    ring::Ring,
    screen::Screen,
};
use ringside_protocol::{SessionId, SessionsQuery};

use crate::navigation::Navigator;

/// The list reads on when less than this lies below its visible part, in CSS pixels.
const READ_AHEAD: f32 = 10.0 * ENTRY_HEIGHT;

pub(crate) fn act(
    mut fetch: ResMut<Fetch>,
    mut library: ResMut<Library>,
    mut navigator: Navigator,
    mut transcript: ResMut<Transcript>,
    actions: Res<Actions>,
) {
    for action in actions.iter() {
        match action {
            Action::Open(id) | Action::Restore(Address { session: Some(id), .. })
                if transcript.id.as_ref() != Some(id) =>
            {
                navigator.navigation.jumps += u32::from(matches!(action, Action::Open(_)));
                open(id, &mut transcript, &mut navigator, &mut fetch);
            }
            Action::Edit(Field::Filter, text) => {
                library.filter.clone_from(text);
                library.scroll = 0.0;
                reread(&mut library, &mut fetch);
            }
            // Far down the list, a fresh first page would pull the entries from under the reader.
            Action::RefreshList | Action::Retry if library.scroll < READ_AHEAD => {
                reread(&mut library, &mut fetch);
            }
            _ => {}
        }
    }
}

fn open(id: &SessionId, transcript: &mut Transcript, navigator: &mut Navigator, fetch: &mut Fetch) {
    fetch.abort(transcript.awaited);
    let awaited = Some(fetch.send(Request::Session(id.clone())));
    let rebuilds = transcript.rebuilds + 1;
    *transcript = Transcript { id: Some(id.clone()), summary: None, awaited, rebuilds };
    *navigator.ring = Ring::default();
    *navigator.position = Position::Following;
    navigator.navigation.start_epoch();
    navigator.navigation.want(Intent::Tail);
}

fn reread(library: &mut Library, fetch: &mut Fetch) {
    fetch.abort(library.awaited.take());
    library.rest = Rest::All;
}

pub(crate) fn receive(
    mut fetch: ResMut<Fetch>,
    mut library: ResMut<Library>,
    mut navigator: Navigator,
    mut transcript: ResMut<Transcript>,
) {
    // A missing transcript fails its page request too, which is where the error is shown.
    if let Some(Ok(Answer::Session(summary))) = fetch.settle(&mut transcript.awaited) {
        transcript.summary = Some(summary);
    }

    match fetch.settle(&mut library.awaited) {
        Some(Ok(Answer::Sessions(list))) => {
            if library.rest == Rest::All {
                library.entries.clear();
            }
            library.entries.extend(list.sessions);
            library.rest = list.cursor.map_or(Rest::Nothing, Rest::After);
        }
        Some(Err(error)) => library.rest = Rest::Failed(error.message),
        _ => {}
    }

    if transcript.id.is_none() {
        let readable = library.entries.iter().find(|entry| entry.problem.is_none());
        if let Some(newest) = readable.or(library.entries.first()) {
            open(&newest.id, &mut transcript, &mut navigator, &mut fetch);
        } else if navigator.ring.viewed().is_some() {
            *navigator.ring = Ring::default();
        }
    }
}

pub(crate) fn scroll(
    mut library: ResMut<Library>,
    mut motions: ResMut<Motions>,
    mut wake: ResMut<Wake>,
    screen: Res<Screen>,
    time: Res<Time>,
) {
    let step = motions.list.advance(time.delta(), screen.pixel_ratio, i32::MAX);
    let wanted = library.scroll + screen.css(step);
    library.scroll = wanted.min(library.scroll + library.overhang()).max(0.0);
    if library.scroll != wanted {
        motions.list.stop();
    }
    if motions.list.is_moving() {
        wake.now();
    }
}

pub(crate) fn request(mut fetch: ResMut<Fetch>, mut library: ResMut<Library>) {
    let cursor = match &library.rest {
        _ if library.awaited.is_some() => return,
        Rest::All => None,
        Rest::After(cursor) if library.overhang() < READ_AHEAD => Some(cursor.clone()),
        _ => return,
    };
    let q = Some(library.filter.trim().to_owned()).filter(|filter| !filter.is_empty());
    library.awaited = Some(fetch.send(Request::Sessions(SessionsQuery { q, cursor })));
}
