//! The mailbox between systems and the transport. Frames only post and collect; they do no I/O.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use bevy::prelude::Resource;
use ringside_protocol::ApiError;

pub use crate::request::{Answer, Request};
use crate::{http::unreadable, live::Update, request::TypedRequest};

/// Stream events, by their size on the wire, that may wait for a frame.
const INBOX_BYTES: usize = 2 * ringside_protocol::limits::PAGE_BYTES;

/// Names one request to the transport.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(u64);

/// How a request ended.
pub type RequestResult = Result<Answer, ApiError>;

/// An order for the transport.
#[derive(Clone, Debug)]
pub enum Dispatch {
    /// Send the request and [`deliver`](Fetch::deliver) its result, exactly once. A stream
    /// [`offer`](Fetch::offer)s its updates first, and its result is the error that ends it.
    Send(Ticket, Request),
    /// The answer is no longer wanted, so its result may be an early error.
    Abort(Ticket),
}

#[derive(Clone, Default)]
struct Outbox(Arc<Mutex<Vec<Dispatch>>>);

impl Outbox {
    fn lock(&self) -> MutexGuard<'_, Vec<Dispatch>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A request under way, whose answer is a `T`. Dropping it aborts the request, so a request never
/// outlives the state that waits for it.
#[must_use = "dropping it aborts the request"]
pub struct Pending<T> {
    claim: Claim,
    take: fn(Answer) -> Option<T>,
}

impl<T> Pending<T> {
    /// The name by which the transport knows the request.
    pub fn ticket(&self) -> Ticket {
        self.claim.ticket
    }
}

struct Claim {
    ticket: Ticket,
    outbox: Outbox,
    /// Atomic, so that looking for an answer does not count as a change of the state that waits.
    is_over: AtomicBool,
}

impl Drop for Claim {
    fn drop(&mut self) {
        if !*self.is_over.get_mut() {
            self.outbox.lock().push(Dispatch::Abort(self.ticket));
        }
    }
}

/// Requests on their way out and answers on their way in.
#[derive(Resource, Default)]
pub struct Fetch {
    issued: u64,
    outbox: Outbox,
    inbox: VecDeque<(Ticket, RequestResult)>,
    inbox_bytes: usize,
}

impl Fetch {
    /// Posts a request.
    pub fn send<R: TypedRequest>(&mut self, request: R) -> Pending<R::Answer> {
        Pending { claim: self.post(request.into()), take: R::take }
    }

    /// Posts a request whose answer is wanted in another form.
    pub fn send_as<R: TypedRequest, T: From<R::Answer>>(&mut self, request: R) -> Pending<T> {
        Pending { claim: self.post(request.into()), take: |answer| R::take(answer).map(T::from) }
    }

    fn post(&mut self, request: Request) -> Claim {
        self.issued += 1;
        let ticket = Ticket(self.issued);
        self.outbox.lock().push(Dispatch::Send(ticket, request));
        Claim { ticket, outbox: self.outbox.clone(), is_over: AtomicBool::new(false) }
    }

    /// Collects an answer, if one is awaited and has come. A stream has many.
    pub fn collect<'a, T: 'a>(
        &mut self,
        awaited: impl Into<Option<&'a Pending<T>>>,
    ) -> Option<Result<T, ApiError>> {
        let Pending { claim, take } = awaited.into()?;
        Some(self.claim(claim)?.and_then(|answer| take(answer).ok_or_else(unreadable)))
    }

    fn claim(&mut self, claim: &Claim) -> Option<RequestResult> {
        let index = self.inbox.iter().position(|(ticket, _)| *ticket == claim.ticket)?;
        let (_, result) = self.inbox.remove(index)?;
        claim.is_over.store(!matches!(result, Ok(Answer::Update(..))), Ordering::Relaxed);
        Some(result)
    }

    /// Whether a result has come in for this frame, wanted or not.
    pub fn has_delivered(&self, ticket: Ticket) -> bool {
        self.inbox.iter().any(|(delivered, _)| *delivered == ticket)
    }

    /// Drops the answers that nobody waits for any more.
    pub fn discard_unclaimed(&mut self) {
        self.inbox.clear();
        self.inbox_bytes = 0;
    }

    /// For the transport, between frames: the orders posted so far.
    pub fn take_outbox(&mut self) -> Vec<Dispatch> {
        std::mem::take(&mut self.outbox.lock())
    }

    /// For the transport, between frames: hands over a result.
    pub fn deliver(&mut self, ticket: Ticket, result: RequestResult) {
        self.inbox.push_back((ticket, result));
    }

    /// For the transport, between frames: hands over an update of `bytes` on the wire. If frames
    /// have stopped coming it is refused, and the transport should end the stream.
    pub fn offer(&mut self, ticket: Ticket, update: Update, cursor: String, bytes: usize) -> bool {
        self.inbox_bytes += bytes;
        let fits = self.inbox_bytes <= INBOX_BYTES;
        if fits {
            self.deliver(ticket, Ok(Answer::Update(update, cursor)));
        }
        fits
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::CreateWorkspace;

    #[test]
    fn dropping_a_request_aborts_it_unless_it_was_answered() {
        let mut fetch = Fetch::default();
        let (answered, dropped) = (
            fetch.send(CreateWorkspace(Default::default())),
            fetch.send(CreateWorkspace(Default::default())),
        );
        let ticket = dropped.ticket();
        fetch.take_outbox();
        fetch.deliver(answered.ticket(), Ok(Answer::Create("new".into())));
        assert_eq!(fetch.collect(&answered), Some(Ok("new".into())));
        drop((answered, dropped));
        assert!(matches!(fetch.take_outbox()[..], [Dispatch::Abort(it)] if it == ticket));
    }

    #[test]
    fn an_answer_of_another_kind_is_an_error() {
        let mut fetch = Fetch::default();
        let pending = fetch.send(CreateWorkspace(Default::default()));
        fetch.deliver(pending.ticket(), Ok(Answer::Delete(())));
        assert_eq!(fetch.collect(&pending), Some(Err(unreadable())));
    }
}
