//! Threads for work that blocks.

use ringside_model::error::{Result, unavailable};

/// Runs work that blocks on a thread where it may. A panic there becomes an error.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let finished = tokio::task::spawn_blocking(work).await;
    finished.unwrap_or_else(|_| Err(unavailable("The server failed while it was working.")))
}
