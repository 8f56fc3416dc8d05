//! Threads for work that blocks.

use ringside_model::error::{Result, unavailable};

/// Runs work that blocks on a thread where it may. A panic there becomes an error.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let finished = tokio::task::spawn_blocking(work).await;
    finished.unwrap_or_else(|_| Err(unavailable("The server failed while it was working.")))
}

/// Gives the calling thread the lowest priority, where a thread can have its own.
pub fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(19);
}
