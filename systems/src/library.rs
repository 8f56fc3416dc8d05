//! Reads the list of transcripts as far as it is scrolled, and switches between them.

use std::mem::take;

use bevy::{ecs::system::SystemParam, prelude::*};
use ringside_components::{
    action::{Action, Actions},
    embedding::Features,
    fetch::{Answer, Fetch, Request},
    find::Find,
    host::Address,
    input::Field,
    library::{ENTRY_HEIGHT, Library, Rest, Transcript},
    live::{CachedTail, Live},
    selection::Selected,
    steering::Steering,
};
use ringside_protocol::{SessionId, SessionsQuery};

use crate::navigation::Navigator;

/// The list reads on when less than this lies below its visible part, in CSS pixels.
const READ_AHEAD: f32 = 10.0 * ENTRY_HEIGHT;

/// All that a switch of transcript touches.
#[derive(SystemParam)]
pub(crate) struct Switchboard<'w> {
    pub(crate) fetch: ResMut<'w, Fetch>,
    pub(crate) library: ResMut<'w, Library>,
    pub(crate) transcript: ResMut<'w, Transcript>,
    cached_tail: ResMut<'w, CachedTail>,
    find: ResMut<'w, Find>,
    live: ResMut<'w, Live>,
    selected: ResMut<'w, Selected>,
    navigator: Navigator<'w>,
    steering: ResMut<'w, Steering>,
}

impl Switchboard<'_> {
    /// Leaves the open transcript. Every answer that is still to come for it is dropped, except
    /// that a command's outcome still reaches its draft.
    pub(crate) fn close(&mut self) {
        for awaited in [self.transcript.awaited, self.live.stream, self.find.awaited] {
            self.fetch.abort(awaited);
        }
        *self.transcript = Transcript { rebuilds: self.transcript.rebuilds, ..default() };
        *self.live = Live { hidden: self.live.hidden, ..default() };
        *self.steering = Steering { awaited: take(&mut self.steering.awaited), ..default() };
        *self.find = Find { query: take(&mut self.find.query), ..default() };
        self.selected.0 = None;
        self.navigator.start_over();
    }

    /// Switches to a transcript.
    pub(crate) fn open(&mut self, id: SessionId) {
        self.close();
        if let Some((_, page)) = self.cached_tail.0.take().filter(|(cached, _)| *cached == id) {
            self.navigator.ring.show_cached(&page);
        }
        *self.transcript = Transcript {
            summary: self.library.entries.iter().find(|entry| entry.id == id).cloned(),
            awaited: Some(self.fetch.send(Request::Session(id.clone()))),
            rebuilds: self.transcript.rebuilds + 1,
            id: Some(id),
        };
    }

    /// Reads the list and the open transcript's particulars again.
    pub(crate) fn refresh(&mut self) {
        // Far down the list, a fresh first page would pull the entries from under the reader.
        if self.library.scroll < READ_AHEAD {
            self.fetch.abort(self.library.awaited.take());
            self.library.rest = Rest::All;
        }
        if let (Some(id), None) = (self.transcript.id.clone(), self.transcript.awaited) {
            self.transcript.awaited = Some(self.fetch.send(Request::Session(id)));
        }
    }
}

pub(crate) fn act(mut board: Switchboard, actions: Res<Actions>) {
    for action in actions.iter() {
        if let Action::Restore(Address { object: Some(_), .. }) = action {
            board.cached_tail.0 = None;
        }
        match action {
            Action::Open(id) | Action::Restore(Address { session: Some(id), .. })
                if board.transcript.id.as_ref() != Some(id) =>
            {
                board.navigator.navigation.jumps += u32::from(matches!(action, Action::Open(_)));
                board.open(id.clone());
            }
            Action::Edit(Field::Filter, text) => {
                board.library.filter.clone_from(text);
                board.library.scroll = 0.0;
                board.refresh();
            }
            Action::RefreshList | Action::Retry => board.refresh(),
            _ => {}
        }
    }
}

pub(crate) fn receive(mut board: Switchboard) {
    let Switchboard { fetch, library, transcript, .. } = &mut board;
    // A missing transcript fails its page request too, which is where the error is shown.
    if let Some(outcome) = fetch.collect(transcript.awaited) {
        transcript.awaited = None;
        if let Ok(Answer::Session(summary)) = outcome {
            transcript.summary = Some(summary);
        }
    }

    if let Some(outcome) = fetch.collect(library.awaited) {
        library.awaited = None;
        match outcome {
            Ok(Answer::Sessions(list)) => {
                if library.rest == Rest::All {
                    library.entries.clear();
                }
                library.entries.extend(list.sessions);
                library.rest = list.cursor.map_or(Rest::Nothing, Rest::After);
            }
            Ok(_) => {}
            Err(error) => library.rest = Rest::Failed(error.message),
        }
    }

    if transcript.id.is_none() {
        let readable = library.entries.iter().find(|entry| entry.problem.is_none());
        if let Some(newest) = readable.or(library.entries.first()).map(|entry| entry.id.clone()) {
            board.open(newest);
        }
    }
}

pub(crate) fn request(
    mut fetch: ResMut<Fetch>,
    mut library: ResMut<Library>,
    features: Res<Features>,
) {
    let cursor = match &library.rest {
        _ if library.awaited.is_some() || !features.library || library.refusal().is_some() => {
            return;
        }
        Rest::All => None,
        Rest::After(cursor) if library.overhang() < READ_AHEAD => Some(cursor.clone()),
        _ => return,
    };
    let q = Some(library.filter.trim().to_owned()).filter(|filter| !filter.is_empty());
    library.awaited = Some(fetch.send(Request::Sessions(SessionsQuery { q, cursor })));
}
