//! Noticing that a file has grown, been replaced or gone.
//!
//! It looks again and again instead of asking the system to tell it. That works on every file
//! system, network ones included, and costs nothing while nobody is reading.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use ringside_model::{
    deadline::Deadline,
    error::Result,
    sync::lock,
    transcript::{Object, Transcript},
    undone::Undone,
};
use ringside_protocol::{Cursor, LiveEvent, SessionId};

use crate::{
    feed::{EncodedEvent, Feed, Followed, Joined},
    library::{ChangeMark, SessionHandle},
    page::{Links, Pager},
    registry::Registry,
    rewinds::RewindFinder,
    threads::blocking,
};

const FILE_POLL: Duration = Duration::from_millis(40);
/// A file that is being replaced may be missing or empty for a moment, but not for this many polls.
const FAILED_POLLS: u32 = 12;
/// A file that gains more objects with rows than this at once is shown afresh from its end.
const LEAP_OBJECTS: usize = 2;
/// Objects of mere bookkeeping that one poll steps over. The next goes on from there.
const EMPTY_OBJECTS: usize = 16;

#[derive(Default)]
pub struct Followers(Registry<SessionId, Follower>);

struct Follower {
    id: SessionId,
    session: SessionHandle,
    /// `None` if it cannot have any.
    rewinds: Option<RewindFinder>,
    tail: Mutex<Tail>,
}

/// The last object, the state of the transcript when it was read, and those who were told of it.
struct Tail {
    mark: ChangeMark,
    object: Object,
    undone: Arc<Undone>,
    feed: Feed,
}

impl Followers {
    pub fn follow(
        &self,
        id: &SessionId,
        session: SessionHandle,
        rewinds: &RewindFinder,
    ) -> Result<Arc<dyn Followed>> {
        let follower = self.0.get_or_make(id, || {
            let (mark, transcript) = (session.change_mark()?, session.open(Deadline::start())?);
            let (object, undone, feed) = (transcript.read(None)?, Arc::default(), Feed::default());
            let tail = Mutex::new(Tail { mark, object, undone, feed });
            let rewinds = transcript.may_rewind().then(|| rewinds.clone());
            let follower = Arc::new(Follower { id: id.clone(), session, rewinds, tail });
            tokio::spawn(keep_polling(self.0.clone(), follower.clone()));
            Ok(follower)
        });
        Ok(follower?)
    }
}

async fn keep_polling(registry: Registry<SessionId, Follower>, follower: Arc<Follower>) {
    let mut failures = 0;
    loop {
        tokio::time::sleep(FILE_POLL).await;
        if registry.retire(&follower.id, &follower) {
            return;
        }
        let follower = follower.clone();
        let poll = move || {
            let mut tail = lock(&follower.tail);
            let polled = follower.poll(&mut tail);
            if polled.is_err() && failures >= FAILED_POLLS {
                // This ends the streams. A reader who comes back is told the cause.
                tail.feed = Feed::default();
            }
            polled
        };
        failures = if blocking(poll).await.is_ok() { 0 } else { failures.saturating_add(1) };
    }
}

impl Follower {
    fn poll(&self, tail: &mut Tail) -> Result<()> {
        let mark = self.session.change_mark()?;
        let is_behind = tail.object.next.is_some();
        if mark != tail.mark || is_behind {
            self.read_on(tail)?;
            tail.mark = mark;
        }
        if let Some(undone) = self.rewinds.as_ref().map(|it| it.undone(&self.id, &self.session))
            && undone != tail.undone
        {
            tail.feed.send(&undone.event(&self.id));
            tail.undone = undone;
        }
        Ok(())
    }

    fn read_on(&self, tail: &mut Tail) -> Result<()> {
        let transcript = self.session.open(Deadline::start())?;
        let growth = (!tail.object.may_repeat).then(|| self.growth(&*transcript, &tail.object));
        let (mut events, mut object) = match growth.flatten() {
            Some(growth) => growth,
            None => transcript.read(None).map(|object| (vec![self.snapshot(&object)], object))?,
        };
        // Asked after the reading, this also notices a file that was replaced during it.
        if self.session.is_replaced_since(&tail.object.end_cursor())? {
            self.rewinds.iter().for_each(|rewinds| rewinds.forget(&self.id));
            object = self.session.open(Deadline::start())?.read(None)?;
            events = vec![LiveEvent::Replaced, self.snapshot(&object)];
        }
        tail.feed.advance(&events, &object.end_cursor());
        tail.object = object;
        Ok(())
    }

    /// The rows that differ from those of `sent` or come after them, and the last object that they reach. `None` if they do not simply follow.
    fn growth(
        &self,
        transcript: &dyn Transcript,
        sent: &Object,
    ) -> Option<(Vec<LiveEvent>, Object)> {
        let (mut key, mut known, mut events) = (sent.key.clone(), &sent.entries[..], Vec::new());
        let (mut with_rows, mut empty) = (0, 0);
        while with_rows <= LEAP_OBJECTS {
            let object =
                transcript.read(Some(&key)).ok().filter(|it| it.entries.len() >= known.len())?;
            // Documents and databases change a row in place.
            let is_news = |row: &usize| known.get(*row) != Some(&object.entries[*row]);
            let pages = self.with_pager(&object, |pager| match object.entries.len() {
                0 if key != sent.key => vec![pager.page(Cursor::End)],
                rows => pager.changes((0..rows).filter(is_news)),
            });
            events.extend(pages.into_iter().map(|page| LiveEvent::Rows { page }));
            *(if object.entries.is_empty() { &mut empty } else { &mut with_rows }) += 1;
            let next = object.next.clone().filter(|_| empty < EMPTY_OBJECTS);
            let Some(next) = next else { return Some((events, object)) };
            (key, known) = (next, &[]);
        }
        None
    }

    fn snapshot(&self, object: &Object) -> LiveEvent {
        LiveEvent::Snapshot { page: self.with_pager(object, |pager| pager.page(Cursor::End)) }
    }

    fn with_pager<T>(&self, object: &Object, work: impl FnOnce(Pager) -> T) -> T {
        let links = Links::of(&*self.session, object);
        work(Pager::new(&self.id, object, &object.entries).linking(links))
    }
}

impl Followed for Follower {
    fn join(self: Arc<Self>, cursor: Option<&str>) -> Result<Joined> {
        let mut tail = lock(&self.tail);
        self.poll(&mut tail)?;
        let now = tail.object.end_cursor();
        let mut opening = Vec::new();
        if cursor != Some(&now) {
            if self.session.is_replaced_since(cursor.unwrap_or_default())? {
                opening.push(EncodedEvent::new(&LiveEvent::Replaced, Some(EncodedEvent::MIDWAY)));
            }
            opening.push(EncodedEvent::new(&self.snapshot(&tail.object), Some(&now)));
        }
        if !tail.undone.is_empty() {
            opening.push(EncodedEvent::new(&tail.undone.event(&self.id), None));
        }
        Ok(tail.feed.join(opening))
    }
}
