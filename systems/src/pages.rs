//! Applies the answer to the request in flight.

use std::time::Duration;

use bevy::prelude::*;
use ringside_components::{
    anchor::{Destination, Landing, Position},
    direction::{
        Direction::{self, Earlier, Newer},
        Ends,
    },
    fetch::{Answer, Fetch},
    layout::Layout,
    library::Transcript,
    live::Live,
    navigation::{Appetite, Failure, InFlight, Intent},
    page::HeldPage,
    ring::Ring,
    view::Toast,
    window::Extension,
};
use ringside_protocol::ErrorCode;

use crate::{
    navigation::{LEAD_IN, Navigator, turned},
    request,
};

pub(crate) fn apply(
    mut navigator: Navigator,
    mut fetch: ResMut<Fetch>,
    mut live: ResMut<Live>,
    mut toast: ResMut<Toast>,
    layout: Res<Layout>,
    time: Res<Time>,
    transcript: Res<Transcript>,
) {
    let ticket = navigator.navigation.in_flight.as_ref().map(|request| request.ticket);
    let Some(outcome) = fetch.collect(ticket) else { return };
    let Some(InFlight { epoch, intent, neighbour, newest, .. }) =
        navigator.navigation.in_flight.take()
    else {
        return;
    };
    let Some(session) = transcript.id.as_ref().filter(|_| epoch == navigator.navigation.epoch)
    else {
        return;
    };

    let neighbour_now = intent.direction().and_then(|end| navigator.ring.beyond(end));
    let sequel = match (outcome, intent) {
        // The stream has moved the window's end meanwhile, so this page would leave a hole.
        (Ok(_), intent) if neighbour != neighbour_now => Some(intent),
        (Ok(Answer::Page(mut page)), intent) => {
            if intent == Intent::Tail {
                // The stream may be ahead of this page or behind it, so it starts again from here.
                fetch.abort(live.stream.take());
                (live.cursor, live.retry_at) = (page.stream_cursor.take(), Duration::ZERO);
            }
            if let (Some(_), Some(replayed)) = (&navigator.replay.0, navigator.ring.latest()) {
                page.cut_at(replayed.frontier(Newer));
            }
            let sequel = navigator.apply(&page, intent, &layout);
            navigator.ring.catch_up(newest.as_ref());
            sequel
        }
        (Ok(Answer::Locate(place)), _) => {
            let destination =
                Destination { object: place.object_id, row: place.row, landing: Landing::Nearby };
            Some(Intent::Visit { destination, lead_in: LEAD_IN })
        }
        (Ok(_), _) => None,
        (Err(error), intent) => {
            if let Some(end) = intent.direction() {
                navigator.navigation.appetite[end] = Appetite::Sated;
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
                navigator.navigation.hunt = None;
                navigator.navigation.failure = Some(Failure { intent, error });
                None
            }
        }
    };
    if let Some(intent) = sequel {
        request::send(intent, session, &navigator.ring, &mut navigator.navigation, &mut fetch);
    }
}

impl Navigator<'_> {
    /// Puts a page in the ring. Gives the request that must follow, if it was not the right one.
    fn apply(&mut self, page: &HeldPage, intent: Intent, layout: &Layout) -> Option<Intent> {
        match intent {
            Intent::Extend(end) => self.extend(page, end, layout),
            Intent::Turn(end) => self.turn_onto(page, end),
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
            Intent::Share(_) => {}
            Intent::Visit { destination, lead_in } => {
                // The lead-in used up the page's bytes before the place was reached.
                if lead_in > 0 && page.range.end <= destination.row {
                    return Some(Intent::Visit { destination, lead_in: 0 });
                }
                self.ring.show(page, Earlier);
                self.jump(Position::Arriving(destination));
            }
        }
        // Home may have been pressed again while the start was on its way.
        if self.navigation.wanted == Some(Intent::Share(0.0)) && self.ring.reaches(Earlier) {
            self.go_to_first_row();
        }
        None
    }

    fn jump(&mut self, position: Position) {
        *self.position = position;
        self.navigation.failure = None;
        self.motions.transcript.stop();
        self.navigation.appetite = Ends::both(Appetite::Fill);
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
        let appetite = &mut self.navigation.appetite[end];
        if *appetite == Appetite::Push {
            *appetite = Appetite::Sated;
        }
        match self.ring.extend(page, end, spare_rows) {
            Extension::Advanced => {}
            // Rows on screen never give way, so the page waits until the reader is at the edge.
            Extension::NoRoom if !layout.exhausts[end] => {
                self.navigation.appetite[end] = Appetite::Sated;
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
