//! Reads the list of transcripts as far as it is scrolled, and opens its first if none is open.

use bevy::prelude::*;
use ringside_components::{
    access::Access,
    action::{Action, Actions},
    embedding::Features,
    fetch::Fetch,
    input::Field,
    list::{ENTRY_HEIGHT, Rest, TranscriptList},
    request::ListSessions,
    scroll::Scrolls,
    transcript::OpenTranscript,
};
use ringside_protocol::SessionsQuery;

use crate::{AddToPhase, Phase, transcript};

/// The list reads on when less than this lies below its visible part, in CSS pixels.
const READ_AHEAD: f32 = 10.0 * ENTRY_HEIGHT;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<TranscriptList>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, (receive, open_newest))
        .add_to_phase(Phase::Request, request);
}

/// Whether the list, and the particulars of the open transcript, should be read again.
pub(crate) fn calls_for_refresh(action: &Action) -> bool {
    matches!(action, Action::RefreshList | Action::Retry | Action::Edit(Field::Filter, _))
}

/// Reads the list again.
pub(crate) fn refresh(list: &mut TranscriptList, scrolls: &Scrolls) {
    // Far down the list, a fresh first page would pull the entries from under the reader.
    if scrolls.distance(TranscriptList::SCROLL, ENTRY_HEIGHT) < READ_AHEAD {
        (list.awaited, list.rest) = (None, Rest::All);
    }
}

fn act(mut list: ResMut<TranscriptList>, mut scrolls: ResMut<Scrolls>, actions: Res<Actions>) {
    for action in actions.iter().filter(|action| calls_for_refresh(action)) {
        if let Action::Edit(Field::Filter, text) = action {
            list.filter.clone_from(text);
            scrolls.rewind(TranscriptList::SCROLL);
        }
        refresh(&mut list, &scrolls);
    }
}

fn receive(mut fetch: ResMut<Fetch>, mut list: ResMut<TranscriptList>) {
    let Some(result) = fetch.collect(&list.awaited) else { return };
    list.awaited = None;
    match result {
        Ok(page) => {
            if list.rest == Rest::All {
                list.entries.clear();
            }
            list.entries.extend(page.sessions);
            list.rest = page.cursor.map_or(Rest::Nothing, Rest::After);
        }
        Err(error) => list.rest = Rest::Failed(error.message),
    }
}

fn open_newest(mut commands: Commands, list: Res<TranscriptList>, transcript: Res<OpenTranscript>) {
    if transcript.id.is_none() {
        let readable = list.entries.iter().find(|entry| entry.problem.is_none());
        if let Some(newest) = readable.or(list.entries.first()) {
            commands.queue(transcript::open(newest.id.clone()));
        }
    }
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut list: ResMut<TranscriptList>,
    access: Res<Access>,
    features: Res<Features>,
    scrolls: Res<Scrolls>,
) {
    let cursor = match &list.rest {
        _ if list.awaited.is_some() || !features.has_list || access.refusal().is_some() => return,
        Rest::All => None,
        Rest::After(cursor) if list.overhang(&scrolls) < READ_AHEAD => Some(cursor.clone()),
        _ => return,
    };
    let q = Some(list.filter.trim().to_owned()).filter(|filter| !filter.is_empty());
    list.awaited = Some(fetch.send(ListSessions(SessionsQuery { q, cursor })));
}
