//! The time that a request has left for reading.

use std::time::{Duration, Instant};

use ringside_protocol::limits::READ_BUDGET;

use crate::error::{Result, timeout};

/// When a request's reads must stop.
#[derive(Clone, Copy, Debug)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    /// For work that nobody's screen waits for.
    pub const NEVER: Self = Self(None);

    /// The read budget, from now.
    pub fn start() -> Self {
        Self(Some(Instant::now() + READ_BUDGET))
    }

    /// The time that is left, or the error that there is none.
    pub fn remaining(self) -> Result<Duration> {
        let Some(end) = self.0 else { return Ok(Duration::MAX) };
        end.checked_duration_since(Instant::now()).ok_or_else(timeout)
    }
}
