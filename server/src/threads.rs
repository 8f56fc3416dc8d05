//! Threads for work that blocks.

use ringside_model::error::{Result, unavailable};

/// Runs work that blocks on a thread where it may. A panic there becomes an error.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let finished = tokio::task::spawn_blocking(work).await;
    finished.unwrap_or_else(|_| Err(unavailable("The server failed while it was working.")))
}

/// Has glibc keep one heap for each core. Left alone it keeps up to eight times as many, and what
/// a request's thread frees in one of them is of no use to the next, which may get another.
#[allow(unsafe_code, reason = "the allocator has no safe interface")]
pub fn share_heaps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Ok(cores) = (*ringside_model::sync::CORES).try_into() {
        // SAFETY: it takes no pointer, and sets its limit under the allocator's own lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, cores) };
    }
}
