//! Applies the answer to the request in flight.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    anchor::{Destination, Landing, Position},
    direction::{
        Direction::{self, Earlier, Newer},
        Ends,
    },
    fetch::Fetch,
    layout::Layout,
    live::Live,
    navigation::{Failure, InFlight, Intent, PageSlot, PendingRead, ReadAhead},
    page::{HeldPage, HeldRow},
    ring::Ring,
    transcript::OpenTranscript,
    view::Toast,
    window::Extension,
};
use ringside_protocol::{
    ApiError, ErrorCode, Location,
    limits::{WINDOW_BYTES, WINDOW_ROWS},
};

use crate::{
    AddToPhase, InitPerTranscript, Phase,
    navigation::{LEAD_IN, Navigator, turned},
    request,
};

/// The rows above an address that give a first scroll upward its room.
const ROOM_ABOVE: usize = 4;

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<Ring>().add_to_phase(Phase::ApplyPages, apply);
}

/// The answer to a [`PendingRead`].
enum Read {
    Page(HeldPage),
    Location(Location),
}

fn collect(fetch: &mut Fetch, request: &InFlight) -> Option<Result<Read, ApiError>> {
    Some(match &request.pending {
        PendingRead::Page(page) => fetch.collect(page)?.map(Read::Page),
        PendingRead::Location(location) => fetch.collect(location)?.map(Read::Location),
    })
}

fn apply(
    mut navigator: Navigator,
    mut fetch: ResMut<Fetch>,
    mut live: ResMut<Live>,
    mut slot: ResMut<PageSlot>,
    mut toast: ResMut<Toast>,
    layout: Res<Layout>,
    time: Res<Time>,
    transcript: Res<OpenTranscript>,
) {
    if slot.taken_by.take_if(|ticket| fetch.has_delivered(*ticket)).is_none() {
        return;
    }
    let (Some(request), Some(session)) = (navigator.navigation.in_flight.take(), &transcript.id)
    else {
        return;
    };
    let Some(result) = collect(&mut fetch, &request) else { return };
    let InFlight { intent, neighbour, newest, .. } = request;

    let neighbour_now = intent.direction().and_then(|end| navigator.ring.beyond(end));
    let sequel = match (result, intent) {
        // The stream has moved the window's end meanwhile, so this page would leave a hole.
        (Ok(_), intent) if neighbour != neighbour_now => Some(intent),
        (Ok(Read::Page(mut page)), intent) => {
            if intent == Intent::Tail {
                // The stream may be ahead of this page or behind it, so it starts again from here.
                live.stream = None;
                (live.cursor, live.retry_at) = (page.stream_cursor.take(), Duration::ZERO);
            }
            if let (Some(_), Some(replayed)) = (&navigator.replay.0, navigator.ring.latest()) {
                page.cut_at(replayed.frontier(Newer));
            }
            let sequel = navigator.apply(&page, intent, &layout);
            navigator.ring.catch_up(newest.as_ref());
            sequel
        }
        (Ok(Read::Location(place)), intent) => {
            let landing =
                if let Intent::Call(_) = intent { Landing::Hit(0..0) } else { Landing::Nearby };
            let destination = Destination { object: place.object_id, row: place.row, landing };
            Some(Intent::Visit { destination, lead_in: LEAD_IN })
        }
        (Err(error), intent) => {
            if let Some(end) = intent.direction() {
                navigator.navigation.read_ahead[end] = ReadAhead::None;
            }
            navigator.ring.bypass_change_detection().distrust_latest();
            // A link of a chain may come back. A slice of a log that was rewritten will not.
            let is_chain = navigator.ring.viewed().is_some() && !navigator.ring.is_ordered();
            if navigator.navigation.wanted.as_ref().is_some_and(Intent::is_jump) {
                // The reader has asked for another place since, and has no use for a Retry.
                None
            } else if error.code == ErrorCode::ObjectNotFound && intent != Intent::Tail && !is_chain
            {
                toast.show("That place is no longer in the transcript.", time.elapsed());
                Some(Intent::Tail)
            } else {
                // Rows from the browser's cache are not for a reader whom the server turns away.
                let is_refusal =
                    matches!(error.code, ErrorCode::NotFound | ErrorCode::Unauthorized);
                if is_refusal && navigator.ring.is_from_cache() {
                    *navigator.ring = Ring::default();
                }
                navigator.navigation.landmark_search = None;
                navigator.navigation.failure = Some(Failure { intent, error });
                None
            }
        }
    };
    if let Some(intent) = sequel {
        request::send(
            intent,
            session,
            &navigator.ring,
            &mut navigator.navigation,
            &mut slot,
            &mut fetch,
        );
    }
}

impl Navigator<'_> {
    /// Puts a page in the ring. Gives the request that must follow, if it was not the right one.
    fn apply(&mut self, page: &HeldPage, intent: Intent, layout: &Layout) -> Option<Intent> {
        let was_blank = self.ring.rows().is_empty();
        match intent {
            Intent::Extend(end) => {
                self.extend(page, end, layout);
                self.step_over(page, end, was_blank);
            }
            Intent::Turn(end) => {
                self.turn_onto(page, end);
                if self.shows_nothing(page) && self.ring.beyond(end).is_some() {
                    self.navigation.wanted.get_or_insert(intent);
                }
            }
            Intent::Tail => {
                // A reader who is already scrolling through the cached tail stays where they are.
                let stays = self.ring.is_from_cache();
                self.ring.show_tail(page);
                if !(stays
                    && matches!(&*self.position, Position::At(at) if self.ring.index_of(&at.key).is_some()))
                {
                    self.jump(Position::Following);
                }
            }
            // Its answer is a place, not a page.
            Intent::Share(_) | Intent::Call(_) => {}
            Intent::Visit { destination, lead_in } => {
                // An address names a line within its row, which must be cut as it was then.
                let is_address = matches!(destination.landing, Landing::Line { .. });
                let is_regrouped = |held: &HeldRow| {
                    is_address
                        && held.key.raw_start < destination.row
                        && destination.row < held.key.raw_end
                };
                let is_out_of_reach = page.range.end <= destination.row;
                if lead_in > 0 && (is_out_of_reach || page.rows.iter().any(is_regrouped)) {
                    return Some(Intent::Visit { destination, lead_in: 0 });
                }
                let above =
                    page.rows.iter().filter(|held| held.key.raw_end <= destination.row).count();
                self.ring.show(page, Earlier);
                self.jump(Position::Arriving(destination));
                // A scroll upward would have nowhere to go.
                if is_address && above < ROOM_ABOVE {
                    self.navigation.read_ahead.earlier = ReadAhead::Ahead;
                }
            }
        }
        // The Home key may have been pressed again while the start was on its way.
        if self.navigation.wanted == Some(Intent::Share(0.0)) && self.ring.reaches(Earlier) {
            self.go_to_first_row();
        }
        None
    }

    /// Whether a page holds only bookkeeping, or undone rows that the window has room to fold.
    /// A chain is never walked unasked, so there every page counts.
    fn shows_nothing(&self, page: &HeldPage) -> bool {
        let has_room = self.ring.viewed().is_some_and(|rows| {
            rows.rows().len() < WINDOW_ROWS / 2 && rows.bytes() < WINDOW_BYTES / 4
        });
        self.ring.is_ordered() && page.rows.iter().all(|held| held.row.undone && has_room)
    }

    /// A page that shows nothing does not count as the one that the reader's action has earned.
    fn step_over(&mut self, page: &HeldPage, end: Direction, was_blank: bool) {
        if self.shows_nothing(page) {
            self.navigation.read_ahead[end] = ReadAhead::Push;
            self.navigation.landmark_search.iter_mut().for_each(|search| search.pages_left += 1);
        } else if was_blank && self.ring.is_ordered() {
            self.navigation.read_ahead[end] = ReadAhead::Fill;
            // The place that a jump led to has no row, and these are the nearest.
            if let (Position::Arriving(_), Some(held)) = (
                &*self.position,
                self.ring.viewed().and_then(|rows| rows.outermost(end.reversed())),
            ) {
                *self.position = Position::in_row(&held.key, turned(end));
            }
        }
    }

    fn jump(&mut self, position: Position) {
        *self.position = position;
        self.navigation.failure = None;
        self.row_scroll.motion.stop();
        self.navigation.read_ahead = Ends::both(ReadAhead::Fill);
        // It was meant for the window that has just been replaced.
        self.navigation.wanted.take_if(|intent| matches!(intent, Intent::Extend(_)));
    }

    fn extend(&mut self, page: &HeldPage, end: Direction, layout: &Layout) {
        let held = self.ring.rows().len();
        let spare_rows = match (layout.outermost(end.reversed()), end) {
            (None, _) => held,
            (Some(slot), Earlier) => held.saturating_sub(slot.index + 1),
            (Some(slot), Newer) => slot.index,
        };
        // Pushing while the page was on its way asked for this page, not for one more.
        let read_ahead = &mut self.navigation.read_ahead[end];
        if *read_ahead == ReadAhead::Push {
            *read_ahead = ReadAhead::None;
        }
        match self.ring.extend(page, end, spare_rows) {
            Extension::Advanced => {}
            // Rows on screen never give way, so the page waits until the reader is at the edge.
            Extension::NoRoom if !layout.exhausts[end] => {
                self.navigation.read_ahead[end] = ReadAhead::None;
            }
            Extension::NoRoom | Extension::Disjoint => self.restart_at(page, end),
        }
    }

    fn turn_onto(&mut self, page: &HeldPage, end: Direction) {
        let outermost = |ring: &Ring| ring.viewed()?.outermost(end).map(|held| held.key.clone());
        let old_edge = outermost(&self.ring);
        let spare_rows = self.ring.rows().len();
        if self.ring.extend(page, end, spare_rows) != Extension::Advanced {
            return self.restart_at(page, end);
        }
        if outermost(&self.ring) != old_edge {
            let edge = old_edge.and_then(|key| self.ring.index_of(&key));
            match edge.and_then(|index| self.ring.rows().get(index + usize::from(end == Newer))) {
                Some(held) => self.jump(Position::in_row(&held.key, turned(end))),
                None => self.restart_at(page, end),
            }
        }
    }

    /// Replaces the window with a page that cannot be joined to it, entering it from the old side.
    fn restart_at(&mut self, page: &HeldPage, end: Direction) {
        self.ring.distrust_latest();
        self.ring.show(page, end.reversed());
        let (row, side) = match end {
            Earlier => (page.range.end, 1.0),
            Newer => (page.range.start, 0.0),
        };
        let landing = Landing::Share { of_row: side, of_screen: side };
        self.jump(Position::Arriving(Destination { object: page.object.id.clone(), row, landing }));
    }
}
