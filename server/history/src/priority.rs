//! Threads that give way to readers.

use std::{panic::resume_unwind, thread};

/// How readily a thread gives way. Only Linux lets each thread have its own priority.
#[derive(Clone, Copy)]
pub enum Priority {
    /// It is as small as a page, and as much waited for.
    Page = 0,
    /// It has a deadline, which it must meet on a busy machine too.
    Find = 3,
    /// Somebody waits for it, but a page comes first.
    Search = 8,
    /// Nobody waits for it.
    Background = 19,
}

impl Priority {
    /// Gives it to the calling thread, for good.
    pub fn take(self) {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(self as i32);
    }

    /// Does `work` on a thread of its own.
    pub fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        thread::scope(|scope| join(scope.spawn(|| self.then(work))))
    }

    /// Does `work` on each of some threads at once, and gives all that they return.
    pub fn run_on<T: Send>(self, threads: usize, work: impl Fn() -> Vec<T> + Sync) -> Vec<T> {
        thread::scope(|scope| {
            let running: Vec<_> = (0..threads).map(|_| scope.spawn(|| self.then(&work))).collect();
            running.into_iter().flat_map(join).collect()
        })
    }

    fn then<T>(self, work: impl FnOnce() -> T) -> T {
        self.take();
        work()
    }
}

fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
