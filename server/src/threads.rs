//! Locks and blocking work that keep a panic from spreading.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::{Result, unavailable};

/// One failed request must not fail all later ones, so poisoning is no error.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs work that blocks on a thread where it may. A panic there becomes an error.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let finished = tokio::task::spawn_blocking(work).await;
    finished.unwrap_or_else(|_| Err(unavailable("The server failed while it was working.")))
}
