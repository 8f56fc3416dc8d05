//! How much work runs at once. The rest waits in line, where it costs no thread and next to no memory.

use std::{sync::Arc, time::Duration};

use ringside_model::{
    deadline::Deadline,
    error::{Result, timeout},
};
use ringside_protocol::{
    ApiError, ErrorCode,
    limits::{READ_BUDGET, REQUEST_TIMEOUT},
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::threads::blocking;

/// After a longer wait, the viewer might have given up before the work was done.
const LONGEST_WAIT: Duration = REQUEST_TIMEOUT.saturating_sub(READ_BUDGET);

/// Each kind of work has its own line, so that a store that hangs does not hold up files.
pub struct Limiters {
    pub file_reads: Limiter,
    pub store_reads: Limiter,
    /// Each keeps every core busy for a while.
    pub searches: Limiter,
    /// Writes, and passes over a whole capture. Neither has a deadline.
    pub store_tasks: Limiter,
    pub highlights: Limiter,
    /// Each is held whole, and is many times larger once parsed.
    pub large_bodies: Limiter,
    /// Each may hold a large record.
    pub imports: Limiter,
}

impl Default for Limiters {
    fn default() -> Self {
        let limiter = |width| Limiter(Arc::new(Semaphore::new(width)));
        Self {
            file_reads: limiter(8),
            // A bucket's time goes on waiting, not on work.
            store_reads: limiter(16),
            searches: limiter(4),
            store_tasks: limiter(16),
            highlights: limiter(4),
            large_bodies: limiter(4),
            imports: limiter(2),
        }
    }
}

#[derive(Clone)]
pub struct Limiter(Arc<Semaphore>);

/// A place in a limiter, until it is dropped.
pub struct Turn {
    _permit: OwnedSemaphorePermit,
}

impl Turn {
    /// Does work that blocks. The turn lasts to its end, even if the client leaves.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        blocking(move || {
            let _turn = self;
            work()
        })
        .await
    }
}

impl Limiter {
    /// Waits for as long as it takes.
    pub async fn turn(&self) -> Turn {
        Turn { _permit: self.0.clone().acquire_owned().await.expect("a limiter is never closed") }
    }

    async fn turn_soon(&self) -> Result<Turn> {
        let busy = |_| ApiError::new(ErrorCode::Timeout, "The server is too busy. Try again.");
        tokio::time::timeout(LONGEST_WAIT, self.turn()).await.map_err(busy)
    }

    /// Does work that blocks, to its end.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.turn_soon().await?.run(work).await
    }

    /// Answers within the read budget, even if a read hangs. The deadline stops the work soon after.
    pub async fn within_budget<T: Send + 'static>(
        &self,
        work: impl FnOnce(Deadline) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (turn, deadline) = (self.turn_soon().await?, Deadline::start());
        // In a task of its own, the turn outlasts a client that leaves, but not a read that hangs.
        let finished = tokio::spawn(async move {
            let _turn = turn;
            tokio::time::timeout(READ_BUDGET, blocking(move || work(deadline))).await.ok()
        });
        finished.await.ok().flatten().unwrap_or_else(|| Err(timeout()))
    }
}
