//! A transport that delays, reorders, repeats, drops and fails.

use std::collections::VecDeque;

use fastrand::Rng;
use ringside_components::{
    fetch::{Answer, Request, RequestResult, Ticket},
    live::Update,
};
use ringside_protocol::{LiveEvent, PageQuery, SessionId};
use ringside_tests::Rig;
use ringside_viewer::wire;

use super::source::Source;

/// Frames until a request that was dropped is given up.
const TIMEOUT: u32 = 30;
pub const FAILURE: &str = "The link failed.";

pub struct Link {
    random: Rng,
    is_faulty: bool,
    pub tells_of_list: bool,
    parcels: Vec<Parcel>,
    /// The answers that have been delivered, and may come again.
    delivered: Vec<(Ticket, RequestResult)>,
    connection: Option<Connection>,
    /// The last stream that ended, with what it had yet to say.
    severed: Option<Connection>,
}

/// An answer on its way. The source may have moved on by the time that it arrives.
struct Parcel {
    ticket: Ticket,
    outcome: RequestResult,
    frames_left: u32,
}

struct Connection {
    ticket: Ticket,
    /// Absent on Home, whose stream tells only of the list.
    source: Option<SessionId>,
    /// Each with the cursor after it.
    events: VecDeque<(LiveEvent, String)>,
    is_dead: bool,
}

impl Link {
    pub fn new(random: Rng) -> Self {
        let (parcels, delivered, connection, severed) = Default::default();
        Self {
            random,
            is_faulty: true,
            tells_of_list: false,
            parcels,
            delivered,
            connection,
            severed,
        }
    }

    /// Ends the faults. Delays stay.
    pub fn mend(&mut self) {
        self.is_faulty = false;
    }

    pub fn is_idle(&self, rig: &Rig) -> bool {
        let is_drained =
            |connection: &Connection| connection.events.is_empty() && !connection.is_dead;
        let open = self.connection.as_ref().filter(|it| is_drained(it)).map(|it| it.ticket);
        rig.pending.is_empty() && rig.stream.as_ref().map(|(ticket, _)| *ticket) == open
    }

    fn fault(&mut self, one_in: u8) -> bool {
        self.is_faulty && self.random.u8(..one_in) == 0
    }

    /// Does what the network does between two frames.
    pub fn carry(&mut self, rig: &mut Rig, sources: &[Source]) {
        for (ticket, request) in &rig.pending {
            if !self.parcels.iter().any(|parcel| parcel.ticket == *ticket) {
                let parcel = self.serve(*ticket, request, rig, sources);
                self.parcels.push(parcel);
            }
        }
        for Parcel { ticket, outcome, .. } in
            self.parcels.extract_if(.., |parcel| parcel.frames_left == 0)
        {
            rig.pending.retain(|(pending, _)| *pending != ticket);
            self.delivered.extend(copy(&outcome).map(|copy| (ticket, copy)));
            rig.viewer.deliver(ticket, outcome);
        }
        self.parcels.iter_mut().for_each(|parcel| parcel.frames_left -= 1);
        if self.fault(10) {
            self.repeat_an_answer(rig);
        }
        self.connect(rig, sources);
        self.stream(rig);
    }

    fn serve(
        &mut self,
        ticket: Ticket,
        request: &Request,
        rig: &Rig,
        sources: &[Source],
    ) -> Parcel {
        if self.fault(30) {
            return Parcel { ticket, outcome: Err(wire::failure(FAILURE)), frames_left: TIMEOUT };
        }
        let mut outcome =
            if self.fault(10) { Err(wire::failure(FAILURE)) } else { rig.backend.answer(request) };
        if let (Request::Page(id, _), Ok(Answer::Page(page))) = (request, &mut outcome) {
            page.stream_cursor = Some(Source::named(id, sources).version.to_string());
        }
        Parcel { ticket, outcome, frames_left: self.random.choice([0, 0, 1, 2, 4, 9]).unwrap() }
    }

    fn repeat_an_answer(&mut self, rig: &mut Rig) {
        if !self.delivered.is_empty() {
            let (ticket, outcome) =
                self.delivered.swap_remove(self.random.usize(..self.delivered.len()));
            rig.viewer.deliver(ticket, outcome);
        }
    }

    /// Delivers what the viewer must ignore: repeats, and answers and events that it has given up.
    pub fn deliver_stale(&mut self, rig: &mut Rig) {
        self.repeat_an_answer(rig);
        for parcel in self.parcels.extract_if(.., |parcel| rig.aborted.contains(&parcel.ticket)) {
            rig.pending.retain(|(pending, _)| *pending != parcel.ticket);
            rig.viewer.deliver(parcel.ticket, parcel.outcome);
        }
        if let Some(Connection { ticket, events, .. }) = self.severed.take() {
            for (event, cursor) in events {
                emit(rig, ticket, &event, &cursor);
            }
        }
    }

    /// As the server does, a new stream starts with a snapshot unless its cursor is current.
    fn connect(&mut self, rig: &mut Rig, sources: &[Source]) {
        let wanted = rig.stream.as_ref().map(|(ticket, _)| *ticket);
        if let Some(ended) = self.connection.take_if(|open| Some(open.ticket) != wanted) {
            self.severed = Some(ended);
        }
        let (None, Some((ticket, request))) = (&self.connection, &rig.stream) else { return };
        let (ticket, mut source, mut events) = (*ticket, None, VecDeque::new());
        if let Request::Stream(id, query) = request {
            let cursor = Source::named(id, sources).version.to_string();
            if query.cursor.as_ref() != Some(&cursor) {
                let page = rig.backend.page(id, PageQuery::default());
                events.push_back((LiveEvent::Snapshot { page }, cursor));
            }
            source = Some(id.clone());
        }
        self.connection = Some(Connection { ticket, source, events, is_dead: false });
        rig.viewer.deliver(ticket, Ok(Answer::Update(Update::Opened, String::new())));
    }

    /// Queues one change of a source, whose last event carries the new cursor.
    pub fn publish(&mut self, source: &Source, events: Vec<LiveEvent>) {
        if let Some(connection) =
            self.connection.as_mut().filter(|it| it.source.as_ref() == Some(&source.id))
        {
            let mut cursors = vec![String::new(); events.len() - 1];
            cursors.push(source.version.to_string());
            connection.events.extend(events.into_iter().zip(cursors));
        }
    }

    /// Queues the news that the list has changed, if the reader is to hear of that.
    pub fn tell_of_list(&mut self) {
        if let Some(connection) = self.connection.as_mut().filter(|_| self.tells_of_list) {
            connection.events.push_back((LiveEvent::List, String::new()));
        }
    }

    /// A stream keeps its order. It may die silently, and drop every event until that is noticed.
    fn stream(&mut self, rig: &mut Rig) {
        let (dies, repeats, count) = (self.fault(25), self.fault(6), self.random.usize(..3));
        let is_noticed = self.random.u8(..4) == 0;
        let Some(connection) = &mut self.connection else { return };
        connection.is_dead |= dies;
        if connection.is_dead {
            if is_noticed {
                rig.drop_stream();
            }
            return;
        }
        for (event, cursor) in connection.events.drain(..count.min(connection.events.len())) {
            for _ in 0..=u8::from(repeats) {
                emit(rig, connection.ticket, &event, &cursor);
            }
        }
    }
}

fn emit(rig: &mut Rig, ticket: Ticket, event: &LiveEvent, cursor: &str) {
    rig.viewer.deliver_event(ticket, &serde_json::to_string(event).unwrap(), cursor).unwrap();
}

fn copy(outcome: &RequestResult) -> Option<RequestResult> {
    match outcome {
        Ok(Answer::Page(page)) => Some(Ok(Answer::Page(page.clone()))),
        Ok(Answer::Locate(place)) => Some(Ok(Answer::Locate(place.clone()))),
        Ok(Answer::Sessions(list)) => Some(Ok(Answer::Sessions(list.clone()))),
        Ok(Answer::History(results)) => Some(Ok(Answer::History(results.clone()))),
        Ok(Answer::Outline(outline)) => Some(Ok(Answer::Outline(outline.clone()))),
        Ok(_) => None,
        Err(error) => Some(Err(error.clone())),
    }
}
