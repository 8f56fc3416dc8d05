//! A stream that carries no rows, and so can be opened again without a cursor.

use std::time::Duration;

use ringside_components::{
    fetch::{Fetch, Pending},
    host::Wake,
    live::Update,
    request::TypedRequest,
};

const RETRY: Duration = Duration::from_secs(2);

/// It is opened again a moment after each failure.
#[derive(Default)]
pub(crate) struct RetriedStream {
    pending: Option<Pending<(Update, String)>>,
    retry_at: Duration,
}

/// The stream has failed, or the server has refused it.
pub(crate) struct Ended;

impl RetriedStream {
    /// Keeps the stream open while there is a `request` for it, and closes it otherwise.
    pub(crate) fn keep_open<R: TypedRequest<Answer = (Update, String)>>(
        &mut self,
        request: Option<impl FnOnce() -> R>,
        fetch: &mut Fetch,
        wake: &mut Wake,
        now: Duration,
    ) {
        match request {
            None => self.pending = None,
            Some(_) if self.pending.is_some() => {}
            Some(_) if now < self.retry_at => wake.at(self.retry_at),
            Some(request) => self.pending = Some(fetch.send(request())),
        }
    }

    /// The next event that has come in for this frame.
    pub(crate) fn collect(
        &mut self,
        fetch: &mut Fetch,
        now: Duration,
    ) -> Option<Result<Update, Ended>> {
        Some(match fetch.collect(&self.pending)? {
            Err(_) | Ok((Update::Refused(_), _)) => {
                (self.pending, self.retry_at) = (None, now + RETRY);
                Err(Ended)
            }
            Ok((update, _)) => Ok(update),
        })
    }
}
