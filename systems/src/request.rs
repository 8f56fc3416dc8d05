//! Decides which page to read next, and keeps one request in flight at most.

use bevy::prelude::*;
use ringside_components::{
    direction::Direction,
    fetch::Fetch,
    layout::Layout,
    navigation::{Failure, InFlight, Intent, Navigation, PageSlot, PendingRead, ReadAhead},
    request::{LocateCall, LocateShare, ReadPage},
    ring::Ring,
    screen::Viewport,
    transcript::OpenTranscript,
};
use ringside_protocol::{Cursor, PageQuery, RawRow, SessionId};

use crate::{AddToPhase, Phase};

/// The next page is read when fewer rows than this lie between the screen and the window's edge.
const READ_AHEAD_ROWS: usize = 48;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PageSlot>().add_to_phase(Phase::Request, next_page);
}

fn next_page(
    mut fetch: ResMut<Fetch>,
    mut navigation: ResMut<Navigation>,
    mut slot: ResMut<PageSlot>,
    layout: Res<Layout>,
    ring: Res<Ring>,
    transcript: Res<OpenTranscript>,
    viewport: Res<Viewport>,
) {
    let Some(session) = transcript.id.as_ref().filter(|_| slot.taken_by.is_none()) else { return };
    let is_due = |&end: &Direction| should_read_ahead(end, &navigation, &ring, &layout, &viewport);
    let read_ahead = Direction::BOTH.into_iter().find(is_due).map(Intent::Extend);
    let Some(intent) = navigation.wanted.take().or(read_ahead) else { return };

    if let Some(end) = intent.direction() {
        let crosses = ring.viewed().is_some_and(|rows| rows.frontier(end).leaves_object(end));
        let read_ahead = &mut navigation.read_ahead[end];
        match *read_ahead {
            _ if crosses => *read_ahead = ReadAhead::None,
            ReadAhead::Push => *read_ahead = ReadAhead::Fill,
            _ => {}
        }
        if let (Direction::Earlier, Err(error)) = (end, ring.check_step_back()) {
            return navigation.failure = Some(Failure { intent, error });
        }
    }
    send(intent, session, &ring, &mut navigation, &mut slot, &mut fetch);
}

/// Puts the request for an intent in the slot.
pub(crate) fn send(
    intent: Intent,
    session: &SessionId,
    ring: &Ring,
    navigation: &mut Navigation,
    slot: &mut PageSlot,
    fetch: &mut Fetch,
) {
    let mut page = |query| {
        let pending = fetch.send(ReadPage(session.clone(), query));
        slot.page_requests += 1;
        (pending.ticket(), PendingRead::Page(pending))
    };
    let neighbour = intent.direction().and_then(|end| ring.beyond(end));
    let (ticket, pending) = match &intent {
        Intent::Tail => page(PageQuery::default()),
        Intent::Extend(_) | Intent::Turn(_) => match neighbour.clone() {
            Some(query) => page(query),
            None => return,
        },
        Intent::Share(share) => {
            let pending = fetch.send(LocateShare(session.clone(), *share));
            (pending.ticket(), PendingRead::Location(pending))
        }
        Intent::Call(subagent) => {
            let pending = fetch.send(LocateCall(session.clone(), subagent.clone()));
            (pending.ticket(), PendingRead::Location(pending))
        }
        Intent::Visit { destination, lead_in } => {
            let first = RawRow(destination.row.0.saturating_sub(*lead_in));
            page(PageQuery::new(destination.object.clone(), Cursor::At(first)))
        }
    };
    slot.taken_by = Some(ticket);
    let newest = ring.newest().cloned();
    navigation.in_flight = Some(InFlight { pending, intent, neighbour, newest });
}

/// Whether the page beyond one end should be read without being asked for by name.
fn should_read_ahead(
    end: Direction,
    navigation: &Navigation,
    ring: &Ring,
    layout: &Layout,
    viewport: &Viewport,
) -> bool {
    let read_ahead = navigation.read_ahead[end];
    let failed = navigation.failure.as_ref().map(|failure| failure.intent.direction());
    let Some(window) = ring.viewed() else { return false };
    if read_ahead == ReadAhead::None || failed == Some(Some(end)) || ring.beyond(end).is_none() {
        return false;
    }

    let frontier = window.frontier(end);
    let crosses = frontier.leaves_object(end);
    let has_gap = layout.gap(end, viewport) > viewport.room(end);
    match (read_ahead, layout.outermost(end)) {
        (ReadAhead::Push, _) => true,
        _ if crosses && frontier.object.may_repeat => false,
        (ReadAhead::Ahead, Some(slot)) => {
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
