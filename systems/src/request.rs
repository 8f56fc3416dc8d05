//! Decides which page to read next, and keeps one request in flight at most.

use bevy::prelude::*;
use ringside_components::{
    direction::Direction,
    fetch::{Fetch, Request},
    layout::Layout,
    library::Transcript,
    navigation::{Appetite, Failure, InFlight, Intent, Navigation},
    ring::Ring,
    screen::Viewport,
};
use ringside_protocol::{Cursor, PageQuery, RawRow, SessionId};

/// The next page is read when fewer rows than this lie between the screen and the window's edge.
const READ_AHEAD_ROWS: usize = 48;

pub(crate) fn next_page(
    mut fetch: ResMut<Fetch>,
    mut navigation: ResMut<Navigation>,
    layout: Res<Layout>,
    ring: Res<Ring>,
    transcript: Res<Transcript>,
    viewport: Res<Viewport>,
) {
    let Some(session) = &transcript.id else { return };
    if let Some(request) = &navigation.in_flight {
        // The lane stays taken until the transport confirms that the old request is over.
        return fetch.abort((request.epoch != navigation.epoch).then_some(request.ticket));
    }

    let hungry = |&end: &Direction| is_hungry(end, &navigation, &ring, &layout, &viewport);
    let read_ahead = Direction::BOTH.into_iter().find(hungry).map(Intent::Extend);
    let Some(intent) = navigation.wanted.take().or(read_ahead) else { return };

    if let Some(end) = intent.direction() {
        let crosses = ring.viewed().is_some_and(|rows| rows.frontier(end).leaves_object(end));
        let appetite = &mut navigation.appetite[end];
        match *appetite {
            _ if crosses => *appetite = Appetite::Sated,
            Appetite::Push => *appetite = Appetite::Fill,
            _ => {}
        }
        if let (Direction::Earlier, Err(error)) = (end, ring.check_step_back()) {
            return navigation.failure = Some(Failure { intent, error });
        }
    }
    send(intent, session, &ring, &mut navigation, &mut fetch);
}

/// Puts the request for an intent in the lane.
pub(crate) fn send(
    intent: Intent,
    session: &SessionId,
    ring: &Ring,
    navigation: &mut Navigation,
    fetch: &mut Fetch,
) {
    let page = |query| Request::Page(session.clone(), query);
    let neighbour = intent.direction().and_then(|end| ring.beyond(end));
    let request = match &intent {
        Intent::Tail => page(PageQuery::default()),
        Intent::Extend(_) | Intent::Turn(_) => match neighbour.clone() {
            Some(query) => page(query),
            None => return,
        },
        Intent::Share(share) => Request::Locate(session.clone(), *share),
        Intent::Visit { destination, lead_in } => {
            let first = RawRow(destination.row.0.saturating_sub(*lead_in));
            page(PageQuery::new(destination.object.clone(), Cursor::At(first)))
        }
    };
    navigation.page_requests += u64::from(matches!(request, Request::Page(..)));
    let (ticket, epoch, newest) = (fetch.send(request), navigation.epoch, ring.newest().cloned());
    navigation.in_flight = Some(InFlight { ticket, epoch, intent, neighbour, newest });
}

/// Whether the page beyond one end should be read without being asked for by name.
fn is_hungry(
    end: Direction,
    navigation: &Navigation,
    ring: &Ring,
    layout: &Layout,
    viewport: &Viewport,
) -> bool {
    let appetite = navigation.appetite[end];
    let failed = navigation.failure.as_ref().map(|failure| failure.intent.direction());
    let Some(window) = ring.viewed() else { return false };
    if appetite == Appetite::Sated || failed == Some(Some(end)) || ring.beyond(end).is_none() {
        return false;
    }

    let frontier = window.frontier(end);
    let crosses = frontier.leaves_object(end);
    let has_gap = layout.gap(end, viewport) > viewport.room(end);
    match (appetite, layout.outermost(end)) {
        (Appetite::Push, _) => true,
        _ if crosses && frontier.object.may_repeat => false,
        (Appetite::Ahead, Some(slot)) => {
            let rows_left = match end {
                Direction::Earlier => slot.index,
                Direction::Newer => window.rows().len() - 1 - slot.index,
            };
            let reader_is_there = window.rows()[slot.index].object.id == frontier.object.id;
            let is_near = layout.exhausts[end] || rows_left < READ_AHEAD_ROWS;
            has_gap || (is_near && reader_is_there)
        }
        _ => has_gap,
    }
}
