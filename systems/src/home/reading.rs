//! Reads what Home shows, and keeps it current.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    fetch::Fetch,
    home::{
        HITS_PER_SESSION, Home, HomeAction, HomeContent, HomeItem, HomeQuery, HomeVisit, Projects,
    },
    host::Wake,
    paged::Rest,
    request::{FollowList, ListBookmarks, ListSessions, ReadOverview, SearchHistory},
    scroll::Scrolls,
};
use ringside_protocol::{
    AttentionListing, BookmarksQuery, HistoryQuery, OverviewQuery, SessionState, SessionsQuery,
};

use crate::{
    AddToPhase, InitPerTranscript, Phase, list::calls_for_refresh, live::TabHidden,
    next_frame::NextFrame, stream::RetriedStream,
};

/// A search is not repeated sooner than this.
const SHORTEST_REST: Duration = Duration::from_secs(2);
/// While agents work, the projects are added up again only this often.
const PROJECTS_PAUSE: Duration = Duration::from_secs(6);
/// Before a search is repeated, the server rests so many times as long as it took.
const REST_PER_SEARCH: u32 = 10;

pub(super) fn plugin(app: &mut App) {
    app.init_per_transcript::<ListStream>()
        .add_to_phase(Phase::ApplyPages, (receive, receive_changes))
        .add_to_phase(
            Phase::Request,
            (request, follow_list, refresh).run_if(|it: Res<HomeVisit>| it.is_here()),
        );
}

/// Tells when the list has changed. In a transcript, its own stream does.
#[derive(Resource, Default)]
struct ListStream(RetriedStream);

/// An agent at work changes the list every second, and a search may take far longer.
#[derive(Default)]
struct Refreshes {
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
    mut refreshes: Local<Refreshes>,
    mut wake: ResMut<Wake>,
    actions: Res<Actions>,
    time: Res<Time>,
) {
    let now = time.elapsed();
    if actions.iter().any(calls_for_refresh) {
        (refreshes.wants_projects, refreshes.is_wanted) = (true, true);
        wake.now();
    }
    let is_busy = home
        .list
        .items
        .iter()
        .filter_map(HomeItem::session)
        .any(|it| it.state == Some(SessionState::Working));
    match refreshes.wants_projects {
        true if is_busy && now < refreshes.projects_at => wake.at(refreshes.projects_at),
        true => {
            (projects.is_stale, refreshes.wants_projects) = (true, false);
            refreshes.projects_at = now + PROJECTS_PAUSE;
            wake.now();
        }
        false => {}
    }
    let has_failed = matches!(home.list.rest, Rest::Failed(_));
    let is_search = home.query.content() == HomeContent::Hits && !has_failed;
    if is_search && home.list.awaited.is_some() {
        refreshes.began.get_or_insert(now);
        return;
    } else if let Some(began) = refreshes.began.take() {
        refreshes.not_before = now + SHORTEST_REST.max(now.saturating_sub(began) * REST_PER_SEARCH);
    }
    match refreshes.is_wanted {
        true if is_search && now < refreshes.not_before => wake.at(refreshes.not_before),
        true => {
            (home.list.is_stale, refreshes.is_wanted) = (true, false);
            wake.now();
        }
        false => {}
    }
}

fn receive(
    mut fetch: ResMut<Fetch>,
    mut home: ResMut<Home>,
    mut next_frame: NextFrame,
    mut projects: ResMut<Projects>,
    mut scrolls: ResMut<Scrolls>,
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
        next_frame.act(HomeAction::Choose.into());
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

fn receive_changes(
    mut fetch: ResMut<Fetch>,
    mut next_frame: NextFrame,
    mut list: ResMut<ListStream>,
    time: Res<Time>,
) {
    while list.0.collect(&mut fetch, time.elapsed()).is_some() {
        // Whatever changed before the stream opened was not told, and its end may be the server's.
        next_frame.act(Action::RefreshList);
    }
}

fn follow_list(
    mut fetch: ResMut<Fetch>,
    mut list: ResMut<ListStream>,
    mut wake: ResMut<Wake>,
    is_hidden: Res<TabHidden>,
    time: Res<Time>,
) {
    let follow = (!is_hidden.0).then_some(|| FollowList);
    list.0.keep_open(follow, &mut fetch, &mut wake, time.elapsed());
}
