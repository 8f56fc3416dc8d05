//! Reads what Home shows, and keeps it current.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::{Fetch, Pending},
    home::{
        HITS_PER_SESSION, Home, HomeAction, HomeContent, HomeItem, HomeQuery, HomeVisit, Projects,
    },
    host::Wake,
    input::{Input, Inputs},
    live::Update,
    paged::Rest,
    request::{FollowList, ListBookmarks, ListSessions, ReadOverview, SearchHistory},
    scroll::Scrolls,
};
use ringside_protocol::{
    AttentionListing, BookmarksQuery, HistoryQuery, OverviewQuery, SessionState, SessionsQuery,
};

use crate::{AddToPhase, InitPerTranscript, Phase, list::calls_for_refresh, live::TabHidden};

const RETRY: Duration = Duration::from_secs(2);
/// While agents work, the projects are added up again only this often.
const PROJECTS_PAUSE: Duration = Duration::from_secs(6);
/// Before a search is repeated, the server rests so many times as long as it took.
const REST_PER_SEARCH: u32 = 10;

pub(super) fn plugin(app: &mut App) {
    app.init_per_transcript::<ListStream>()
        .add_to_phase(Phase::ApplyPages, (receive, hear))
        .add_to_phase(
            Phase::Request,
            (request, listen, refresh).run_if(|it: Res<HomeVisit>| it.is_here()),
        );
}

/// Tells when the list has changed. In a transcript, its own stream does.
#[derive(Resource, Default)]
struct ListStream {
    stream: Option<Pending<(Update, String)>>,
    retry_at: Duration,
}

/// An agent at work changes the list every second, and a search may take far longer.
#[derive(Default)]
struct Repeat {
    is_wanted: bool,
    /// When the search that is under way began.
    began: Option<Duration>,
    not_before: Duration,
    wants_projects: bool,
    projects_at: Duration,
}

fn refresh(
    mut home: ResMut<Home>,
    mut projects: ResMut<Projects>,
    mut repeat: Local<Repeat>,
    mut wake: ResMut<Wake>,
    actions: Res<Actions>,
    time: Res<Time>,
) {
    let now = time.elapsed();
    if actions.iter().any(calls_for_refresh) {
        (repeat.wants_projects, repeat.is_wanted) = (true, true);
        wake.now();
    }
    let is_busy = home
        .list
        .items
        .iter()
        .filter_map(HomeItem::session)
        .any(|it| it.state == Some(SessionState::Working));
    match repeat.wants_projects {
        true if is_busy && now < repeat.projects_at => wake.at(repeat.projects_at),
        true => {
            (projects.is_stale, repeat.wants_projects) = (true, false);
            repeat.projects_at = now + PROJECTS_PAUSE;
            wake.now();
        }
        false => {}
    }
    let has_failed = matches!(home.list.rest, Rest::Failed(_));
    let is_search = home.query.content() == HomeContent::Hits && !has_failed;
    if is_search && home.list.awaited.is_some() {
        repeat.began.get_or_insert(now);
        return;
    } else if let Some(began) = repeat.began.take() {
        repeat.not_before = now + RETRY.max(now.saturating_sub(began) * REST_PER_SEARCH);
    }
    match repeat.is_wanted {
        true if is_search && now < repeat.not_before => wake.at(repeat.not_before),
        true => {
            (home.list.is_stale, repeat.is_wanted) = (true, false);
            wake.now();
        }
        false => {}
    }
}

fn receive(
    mut fetch: ResMut<Fetch>,
    mut home: ResMut<Home>,
    mut inputs: ResMut<Inputs>,
    mut projects: ResMut<Projects>,
    mut scrolls: ResMut<Scrolls>,
    mut wake: ResMut<Wake>,
) {
    if let Some(answer) = fetch.collect(&projects.awaited) {
        projects.take_in(answer, scrolls.needed(Projects::SCROLL), scrolls.of(Projects::SCROLL));
    }
    let Some(answer) = fetch.collect(&home.list.awaited) else { return };
    let home = &mut *home;
    if home.list.rest == Rest::All {
        (home.content, home.problem) = (home.query.content(), None);
    }
    home.list.take_in(answer, scrolls.needed(Home::SCROLL), scrolls.of(Home::SCROLL));
    home.problem = home.problem.take().or(home.list.about.problem.take());
    if !home.list.items.is_empty() && std::mem::take(&mut home.opens_first) {
        inputs.push(Input::Act(HomeAction::Choose.into()));
        wake.now();
    }
}

fn request(
    mut fetch: ResMut<Fetch>,
    mut home: ResMut<Home>,
    mut projects: ResMut<Projects>,
    mut wake: ResMut<Wake>,
    scrolls: Res<Scrolls>,
    time: Res<Time>,
    visit: Res<HomeVisit>,
) {
    if let Some(cursor) = projects.due(scrolls.needed(Projects::SCROLL)) {
        projects.wait_for(fetch.send_as(ReadOverview(OverviewQuery { cursor })));
    }
    let Some(cursor) = home.list.due(scrolls.needed(Home::SCROLL)).filter(|_| visit.shows_list())
    else {
        return;
    };
    if home.due_at > time.elapsed() {
        return wake.at(home.due_at);
    }
    let HomeQuery { regex, match_case, .. } = home.query;
    let q = Some(home.query.spelled()).filter(|q| !q.trim().is_empty());
    let pending = match home.query.content() {
        HomeContent::Sessions => {
            let attention = Some(AttentionListing::First);
            fetch.send_as(ListSessions(SessionsQuery { q, cursor, attention }))
        }
        HomeContent::Bookmarks => {
            fetch.send_as(ListBookmarks(BookmarksQuery { q, cursor, session_id: None }))
        }
        HomeContent::Hits => {
            let (q, per_session) = (q.unwrap_or_default(), Some(HITS_PER_SESSION as u32));
            fetch.send_as(SearchHistory(HistoryQuery { q, regex, match_case, per_session, cursor }))
        }
    };
    home.list.wait_for(pending);
}

fn hear(
    mut fetch: ResMut<Fetch>,
    mut inputs: ResMut<Inputs>,
    mut list: ResMut<ListStream>,
    mut wake: ResMut<Wake>,
    time: Res<Time>,
) {
    while let Some(event) = fetch.collect(&list.stream) {
        if matches!(event, Err(_) | Ok((Update::Refused(_), _))) {
            *list = ListStream { stream: None, retry_at: time.elapsed() + RETRY };
        }
        // Whatever changed before the stream opened was not told, and its end may be the server's.
        inputs.push(Input::Act(Action::RefreshList));
        wake.now();
    }
}

fn listen(
    mut fetch: ResMut<Fetch>,
    mut list: ResMut<ListStream>,
    mut wake: ResMut<Wake>,
    is_hidden: Res<TabHidden>,
    time: Res<Time>,
) {
    match (&list.stream, is_hidden.0) {
        (Some(_), true) => list.stream = None,
        (None, false) if time.elapsed() < list.retry_at => wake.at(list.retry_at),
        (None, false) => list.stream = Some(fetch.send(FollowList)),
        _ => {}
    }
}
