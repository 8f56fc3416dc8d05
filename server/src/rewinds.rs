//! Finding, in the background, the rewinds that reach from one object of a log into an earlier one.
//!
//! A page has the marks of its own object at once. The others take a pass over the whole log, which
//! no reader waits for: pages get what is known so far, and streams tell of the rest.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use ringside_history::priority::Priority;
use ringside_model::{
    deadline::Deadline,
    sync::lock,
    undone::{Pass, Undone},
};
use ringside_protocol::SessionId;

use crate::library::{ChangeMark, SessionHandle};

/// The logs whose pass is remembered, so that it goes on from where it was when they grow.
const LOGS: usize = 32;
/// A pass waits this long, for the first paint or for more of a burst of writes.
const PAUSE: Duration = Duration::from_millis(150);

/// The logs that were read last, the latest first.
#[derive(Clone, Default)]
pub struct RewindFinder(Arc<Mutex<VecDeque<(SessionId, SharedRewinds)>>>);

type SharedRewinds = Arc<Mutex<KnownRewinds>>;

struct KnownRewinds {
    undone: Arc<Undone>,
    /// The state of the log when the last pass began.
    mark: Option<ChangeMark>,
    /// It is away while a thread reads on.
    pass: Option<Pass>,
}

impl RewindFinder {
    /// What is known so far. If the log has changed, more is looked for.
    pub fn undone(&self, id: &SessionId, session: &SessionHandle) -> Arc<Undone> {
        let (shared, mark) = (self.known(id), session.change_mark().ok());
        let mut known = lock(&shared);
        if known.mark != mark
            && let Some(pass) = known.pass.take()
        {
            known.mark = mark;
            let (shared, session) =
                (shared.clone(), session.in_background().unwrap_or(session.clone()));
            thread::spawn(move || read_on(pass, &session, &shared));
        }
        known.undone.clone()
    }

    /// Drops what was known of a log that has been replaced.
    pub fn forget(&self, id: &SessionId) {
        lock(&self.0).retain(|(known, _)| known != id);
    }

    fn known(&self, id: &SessionId) -> SharedRewinds {
        let mut logs = lock(&self.0);
        let held = logs.iter().position(|(known, _)| known == id).and_then(|at| logs.remove(at));
        let fresh =
            || KnownRewinds { undone: Arc::default(), mark: None, pass: Some(Pass::default()) };
        let known = held.map_or_else(|| Arc::new(Mutex::new(fresh())), |(_, known)| known);
        logs.truncate(LOGS - 1);
        logs.push_front((id.clone(), known.clone()));
        known
    }
}

fn read_on(mut pass: Pass, session: &SessionHandle, shared: &SharedRewinds) {
    Priority::Background.take();
    thread::sleep(PAUSE);
    let is_wanted = || Arc::strong_count(shared) > 1;
    let read = |pass: &mut Pass| pass.read_on(&*session.peek(Deadline::NEVER)?, is_wanted);
    if session.is_replaced_since(&pass.cursor).unwrap_or(true) || read(&mut pass).is_err() {
        pass = Pass::default();
        // A log that cannot be read says so on its pages.
        _ = read(&mut pass);
    }
    let (undone, mut known) = (pass.undone(), lock(shared));
    if *known.undone != undone {
        known.undone = Arc::new(undone);
    }
    known.pass = Some(pass);
}
