//! Saying on a terminal how far long work has come.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Work that is over sooner than this shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(400);

pub struct Spinner {
    bar: ProgressBar,
    began: Instant,
}

impl Spinner {
    pub fn new(doing: &'static str) -> Self {
        let style = ProgressStyle::with_template("{spinner} {msg} {prefix}");
        let bar = ProgressBar::new_spinner()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
            .with_message(doing)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, began: Instant::now() }
    }

    /// With the share that is done, if that is known.
    pub fn show(&self, share: Option<f64>) {
        if self.began.elapsed() >= QUIET_TIME {
            self.bar.set_prefix(share.map(|it| format!("{:.0}%", 100.0 * it)).unwrap_or_default());
            self.bar.tick();
        }
    }

    /// Keeps it out of the way of something that is printed.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        if self.began.elapsed() < QUIET_TIME { print() } else { self.bar.suspend(print) }
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
