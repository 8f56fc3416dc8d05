//! Keeps the list of transcripts current as far as it is scrolled, and picks the first screen.

use bevy::prelude::*;
use ringside_components::{
    access::Access,
    action::{Action, Actions},
    embedding::Features,
    fetch::Fetch,
    home::HomeVisit,
    input::Field,
    list::{FirstScreen, TranscriptList},
    request::ListSessions,
    scroll::Scrolls,
    transcript::OpenTranscript,
};
use ringside_protocol::SessionsQuery;

use crate::{AddToPhase, Phase, home, transcript};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<TranscriptList>()
        .add_to_phase(Phase::Act, act)
        .add_to_phase(Phase::ApplyPages, (receive, show_first_screen))
        .add_to_phase(Phase::Request, request);
}

/// Whether all that the server has said of its transcripts should be read again.
pub(crate) fn calls_for_refresh(action: &Action) -> bool {
    matches!(action, Action::RefreshList | Action::Retry)
}

fn act(mut list: ResMut<TranscriptList>, actions: Res<Actions>) {
    for action in actions.iter() {
        if let Action::Edit(Field::Filter, text) = action {
            list.filter.clone_from(text);
            list.restart();
        } else if calls_for_refresh(action) {
            list.is_stale = true;
        }
    }
}

fn receive(
    mut fetch: ResMut<Fetch>,
    mut list: ResMut<TranscriptList>,
    mut scrolls: ResMut<Scrolls>,
) {
    if let Some(answer) = fetch.collect(&list.awaited) {
        let needed = scrolls.needed(TranscriptList::SCROLL);
        list.take_in(answer, needed, scrolls.of(TranscriptList::SCROLL));
    }
}

fn show_first_screen(
    mut commands: Commands,
    list: Res<TranscriptList>,
    transcript: Res<OpenTranscript>,
    visit: Res<HomeVisit>,
) {
    if transcript.id.is_some() || visit.is_here() {
        return;
    }
    let readable = list.items.iter().find(|entry| entry.problem.is_none());
    if list.about == FirstScreen::Home {
        commands.queue(home::show(None));
    } else if let Some(newest) = readable.or(list.items.first()) {
        commands.queue(transcript::open(newest.id.clone()));
    }
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut list: ResMut<TranscriptList>,
    access: Res<Access>,
    features: Res<Features>,
    scrolls: Res<Scrolls>,
    visit: Res<HomeVisit>,
) {
    if features.has_list
        && access.refusal().is_none()
        && !visit.is_here()
        && let Some(cursor) = list.due(scrolls.needed(TranscriptList::SCROLL))
    {
        let q = Some(list.filter.trim().to_owned()).filter(|filter| !filter.is_empty());
        list.wait_for(fetch.send_as(ListSessions(SessionsQuery { q, cursor, attention: None })));
    }
}
