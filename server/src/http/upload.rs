//! Taking in a request's body, which must neither be too large nor come too slowly.

use std::{
    io::{self, Read},
    time::Duration,
};

use axum::{
    body::{BodyDataStream, Bytes, HttpBody},
    extract::Request,
};
use futures_util::StreamExt;
use ringside_model::error::{Result, bad_request, too_large};
use ringside_protocol::{ApiError, ErrorCode};
use tokio::{
    runtime::Handle,
    time::{Instant, timeout},
};

use super::limiters::{Limiter, Turn};

/// Anything slower uses up the server's patience, so that a trickle cannot keep a turn for ever.
const SLOWEST_BYTES_PER_SECOND: f64 = 4096.0;
/// A body of this size is held without waiting for a turn.
const SMALL_BYTES: usize = 128 << 10;
/// A browser shows a refusal only if it could finish sending, so this much more is thrown away.
const DRAINED_BYTES: usize = 256 << 20;

/// How long a request's headers may take, and its body be silent: by default 30 s. The routes look
/// for it among a request's extensions.
#[derive(Clone, Copy, Debug)]
pub struct Patience(pub Duration);

impl Default for Patience {
    fn default() -> Self {
        Self(Duration::from_secs(30))
    }
}

/// A body that has to keep coming.
struct Paced {
    chunks: BodyDataStream,
    patience: Duration,
    /// What is left of the patience. Waiting spends it, and bytes earn it back.
    credit: Duration,
}

impl Paced {
    async fn next(&mut self) -> Result<Option<Bytes>> {
        let stalled = |_| ApiError::new(ErrorCode::Timeout, "The request's body stopped arriving.");
        let began = Instant::now();
        let chunk = timeout(self.credit, self.chunks.next()).await.map_err(stalled)?;
        let chunk = chunk.transpose().map_err(|_| bad_request("The request's body broke off."))?;
        let length = chunk.as_ref().map_or(0, Bytes::len);
        let earned = Duration::from_secs_f64(length as f64 / SLOWEST_BYTES_PER_SECOND);
        self.credit = (self.credit + earned).saturating_sub(began.elapsed()).min(self.patience);
        Ok(chunk)
    }

    async fn drain(mut self) {
        let mut drained = 0;
        while drained < DRAINED_BYTES
            && let Ok(Some(chunk)) = self.next().await
        {
            drained += chunk.len();
        }
    }
}

pub struct Upload {
    /// `None` once nothing more will come.
    body: Option<Paced>,
    limit: u64,
    received: u64,
    /// Why the body did not arrive whole.
    pub failure: Option<ApiError>,
    /// What [`Read`] has yet to hand on.
    unread: Bytes,
    runtime: Handle,
}

impl Upload {
    /// A body that announces more than `limit` bytes is refused unread.
    pub fn new(request: Request, limit: u64) -> Result<Self> {
        let Patience(patience) = request.extensions().get().copied().unwrap_or_default();
        let announced = request.body().size_hint().lower();
        let chunks = request.into_body().into_data_stream();
        let upload = Self {
            body: Some(Paced { chunks, patience, credit: patience }),
            limit,
            received: 0,
            failure: None,
            unread: Bytes::new(),
            runtime: Handle::current(),
        };
        upload.allow(announced).map(|()| upload)
    }

    fn allow(&self, bytes: u64) -> Result<()> {
        if bytes > self.limit {
            let limit = self.limit >> 20;
            return Err(too_large(format!("The request's body is larger than {limit} MiB.")));
        }
        Ok(())
    }

    async fn next(&mut self) -> Result<Option<Bytes>> {
        let Some(mut body) = self.body.take() else { return Ok(None) };
        let Some(chunk) = body.next().await? else { return Ok(None) };
        self.body = Some(body);
        self.received += chunk.len() as u64;
        self.allow(self.received).map(|()| Some(chunk))
    }

    /// All of the body. A large one comes with its turn in `limiter`, to be kept while it is held.
    pub async fn whole(mut self, limiter: &Limiter) -> Result<(Vec<u8>, Option<Turn>)> {
        let (mut bytes, mut turn) = (Vec::new(), None);
        while let Some(chunk) = self.next().await? {
            if turn.is_none() && bytes.len() + chunk.len() > SMALL_BYTES {
                turn = Some(limiter.turn().await);
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok((bytes, turn))
    }
}

/// For code that blocks.
impl Read for Upload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            if let Some(failure) = &self.failure {
                return Err(io::Error::other(failure.clone()));
            }
            match self.runtime.clone().block_on(self.next()) {
                Ok(Some(chunk)) => self.unread = chunk,
                Ok(None) => return Ok(0),
                Err(failure) => self.failure = Some(failure),
            }
        }
        let length = buffer.len().min(self.unread.len());
        buffer[..length].copy_from_slice(&self.unread.split_to(length));
        Ok(length)
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if let Some(rest) = self.body.take() {
            self.runtime.spawn(rest.drain());
        }
    }
}
