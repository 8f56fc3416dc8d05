//! Locks that keep a panic from spreading.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// One failed request must not fail all later ones, so poisoning is no error.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
