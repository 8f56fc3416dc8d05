//! Noticing that a file has grown.
//!
//! It looks again and again instead of asking the system to tell it. That works on every file
//! system, network ones included, and costs nothing while nobody is reading.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

use ringside_protocol::{Cursor, LiveEvent, SessionId};

use super::{Feed, Followed, Frame, Joined, registry::Registry};
use crate::{
    blob::Deadline,
    error::Result,
    library::{Library, Source},
    page::Pager,
    threads::{blocking, lock},
    transcript::{Object, Transcript},
};

const FILE_POLL: Duration = Duration::from_millis(40);
/// A file that gains more objects than this at once is shown afresh from its end.
const LEAP_OBJECTS: usize = 2;

#[derive(Default)]
pub struct Followers(Registry<SessionId, Follower>);

struct Follower {
    library: Arc<Library>,
    id: SessionId,
    source: Source,
    feed: Feed,
    tail: Mutex<Tail>,
}

/// The last object, and the state of the file that it was read from.
struct Tail {
    stamp: Stamp,
    object: Object,
}

type Stamp = Option<(u64, Option<SystemTime>)>;

fn stamp(source: &Source) -> Stamp {
    let Source::File(found) = source else { return None };
    found.path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

impl Followers {
    pub fn follow(
        &self,
        library: &Arc<Library>,
        id: &SessionId,
        source: Source,
    ) -> Result<Arc<dyn Followed>> {
        let follower = self.0.get_or_make(id, || {
            let (stamp, object) =
                (stamp(&source), library.open(&source, Deadline::start())?.read(None)?);
            let (library, tail) = (library.clone(), Mutex::new(Tail { stamp, object }));
            let follower =
                Arc::new(Follower { library, id: id.clone(), source, feed: Feed::default(), tail });
            tokio::spawn(keep_polling(self.0.clone(), follower.clone()));
            Ok(follower)
        });
        Ok(follower?)
    }
}

async fn keep_polling(registry: Registry<SessionId, Follower>, follower: Arc<Follower>) {
    loop {
        tokio::time::sleep(FILE_POLL).await;
        if registry.retire(&follower.id, &follower) {
            return;
        }
        let follower = follower.clone();
        // A file that cannot be read just now leaves the picture as it is.
        _ = blocking(move || follower.poll(&mut lock(&follower.tail))).await;
    }
}

impl Follower {
    fn poll(&self, tail: &mut Tail) -> Result<()> {
        let stamp = stamp(&self.source);
        if stamp == tail.stamp {
            return Ok(());
        }
        let transcript = self.library.open(&self.source, Deadline::start())?;
        let has_grown = stamp.zip(tail.stamp).is_some_and(|(now, before)| now.0 > before.0);
        let growth =
            (has_grown && !tail.object.may_repeat).then(|| self.growth(&*transcript, &tail.object));
        let (events, object) = match growth.flatten() {
            Some(growth) => growth,
            None => transcript.read(None).map(|object| (vec![self.snapshot(&object)], object))?,
        };
        self.feed.advance(&events, &object.end_cursor());
        *tail = Tail { stamp, object };
        Ok(())
    }

    /// The rows after those of `sent`, and the new last object. `None` if they do not simply follow.
    fn growth(
        &self,
        transcript: &dyn Transcript,
        sent: &Object,
    ) -> Option<(Vec<LiveEvent>, Object)> {
        let (mut key, mut known, mut events) = (sent.key.clone(), sent.entries.len(), Vec::new());
        for _ in 0..=LEAP_OBJECTS {
            let object = transcript.read(Some(&key)).ok().filter(|it| it.entries.len() >= known)?;
            let pages = self.with_pager(&object, |pager| match object.entries.len() {
                0 if key != sent.key => vec![pager.page(Cursor::End)],
                rows => pager.changes(known..rows),
            });
            events.extend(pages.into_iter().map(|page| LiveEvent::Rows { page }));
            let Some(next) = object.next.clone() else { return Some((events, object)) };
            (key, known) = (next, 0);
        }
        None
    }

    fn snapshot(&self, object: &Object) -> LiveEvent {
        LiveEvent::Snapshot { page: self.with_pager(object, |pager| pager.page(Cursor::End)) }
    }

    fn with_pager<T>(&self, object: &Object, work: impl FnOnce(Pager) -> T) -> T {
        let find_subagent = |name: &str| self.library.relative(&self.source, name);
        work(Pager::new(&self.id, object, &object.entries).linking(&find_subagent))
    }
}

impl Followed for Follower {
    fn join(self: Arc<Self>, cursor: Option<&str>) -> Result<Joined> {
        let mut tail = lock(&self.tail);
        self.poll(&mut tail)?;
        let now = tail.object.end_cursor();
        let snapshot =
            (cursor != Some(&now)).then(|| Frame::new(&self.snapshot(&tail.object), Some(&now)));
        Ok(self.feed.join(snapshot.into_iter().collect()))
    }
}
