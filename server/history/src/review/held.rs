//! The objects that have been reviewed, for as long as they hold.

use std::{
    cell::OnceCell,
    collections::HashMap,
    ops::Deref,
    sync::{Arc, Mutex, OnceLock},
    time::{Duration, Instant},
};

use ringside_model::{
    deadline::Deadline,
    error::{Result, bad_request},
    sync::lock,
    transcript::Transcript,
    undone::Undone,
};
use ringside_protocol::{RawRow, SessionId, Share};

use super::{ObjectReview, Reviewer};

/// Beyond this many objects, which take some 30 KB each, the transcripts that are not in use go.
const HELD_OBJECTS: usize = 1024;
const IN_USE: Duration = Duration::from_secs(30);

/// Of one owner, each with the time of its last use.
#[derive(Default)]
pub struct Reviews(Mutex<HashMap<SessionId, (Instant, Arc<Reviewed>)>>);

/// One version of a transcript.
pub struct Reviewed {
    /// `None` if there is no telling when it changes.
    version: Option<u64>,
    pub newest: PlacedObject,
    objects: Mutex<HashMap<String, PlacedObject>>,
    /// It is known once every object has been read.
    pub undone: OnceLock<Undone>,
    pub lacks_facts: bool,
}

/// An object, and where it lies in one version of its transcript.
#[derive(Clone)]
pub struct PlacedObject {
    object: Arc<ObjectReview>,
    pub share: Share,
}

impl PlacedObject {
    pub fn position(&self, row: RawRow) -> f64 {
        self.share.position_of(row.0.into(), self.rows)
    }
}

impl Deref for PlacedObject {
    type Target = ObjectReview;

    fn deref(&self) -> &ObjectReview {
        &self.object
    }
}

impl Reviews {
    fn get(&self, id: &SessionId) -> Option<Arc<Reviewed>> {
        let mut all = lock(&self.0);
        let (used_at, reviewed) = all.get_mut(id)?;
        *used_at = Instant::now();
        Some(reviewed.clone())
    }

    fn insert(&self, id: &SessionId, reviewed: Arc<Reviewed>) {
        let mut all = lock(&self.0);
        if all.values().map(|(_, it)| lock(&it.objects).len()).sum::<usize>() > HELD_OBJECTS {
            all.retain(|_, (used_at, _)| used_at.elapsed() < IN_USE);
        }
        all.insert(id.clone(), (Instant::now(), reviewed));
    }
}

/// Reads the objects of one transcript for one request.
pub struct Reader<'a> {
    source: ObjectSource<'a>,
    pub reviewed: Arc<Reviewed>,
}

struct ObjectSource<'a> {
    reviewer: &'a Reviewer<'a>,
    id: SessionId,
    transcript: OnceCell<Result<Box<dyn Transcript>>>,
}

impl Reviewer<'_> {
    /// A reader of the session itself.
    pub(super) fn open_own(&self) -> Result<Reader<'_>> {
        let id = &self.session.id;
        Reader::new(self, id, self.sessions.content_version(id))
    }

    /// A reader of a subagent's transcript, unless that takes a read for which there is no time.
    pub(super) fn open(&self, id: &SessionId) -> Result<Option<Reader<'_>>> {
        let version = self.sessions.content_version(id);
        let is_held = self.history.reviews.get(id).is_some_and(|it| it.version == version);
        (is_held || self.take_time()).then(|| Reader::new(self, id, version)).transpose()
    }
}

impl<'a> Reader<'a> {
    fn new(reviewer: &'a Reviewer, id: &SessionId, version: Option<u64>) -> Result<Self> {
        let (source, reviews) = (
            ObjectSource { reviewer, id: id.clone(), transcript: OnceCell::new() },
            &reviewer.history.reviews,
        );
        let reviewed = match reviews.get(id) {
            Some(known) if version.is_some() && known.version == version => known,
            known => {
                let known =
                    known.filter(|it| reviewer.sessions.has_only_grown(id, &it.newest.cursor));
                let reviewed = Arc::new(source.renew(known.as_deref(), version)?);
                reviews.insert(id, reviewed.clone());
                reviewed
            }
        };
        Ok(Self { source, reviewed })
    }

    pub fn id(&self) -> &SessionId {
        &self.source.id
    }

    pub fn transcript(&self) -> Result<&dyn Transcript> {
        self.source.transcript()
    }

    /// An object, unless it has to be read and there is no time.
    pub fn object(&self, key: &str) -> Result<Option<PlacedObject>> {
        let held = lock(&self.reviewed.objects).get(key).cloned();
        if held.is_some() || !self.source.reviewer.take_time() {
            return Ok(held);
        }
        let object = self.source.read(Some(key))?;
        lock(&self.reviewed.objects).insert(key.into(), object.clone());
        Ok(Some(object))
    }

    /// The object that a link of another leads to, likewise.
    pub fn follow(&self, link: &Option<String>) -> Result<Option<PlacedObject>> {
        link.as_deref().map_or(Ok(None), |key| self.object(key))
    }
}

impl ObjectSource<'_> {
    fn transcript(&self) -> Result<&dyn Transcript> {
        let opened = self
            .transcript
            .get_or_init(|| self.reviewer.sessions.open(&self.id, Deadline::start()));
        opened.as_deref().map_err(Clone::clone)
    }

    fn read(&self, key: Option<&str>) -> Result<PlacedObject> {
        let Reviewer { sessions, session, .. } = self.reviewer;
        let object = self.transcript()?.read_with_facts(key)?;
        let share = object.share.ok_or_else(|| {
            bad_request(
                "A chain of snapshots is known only one step at a time, so it cannot be reviewed.",
            )
        })?;
        let (calls, is_subagent) =
            (sessions.calls(&self.id, &object), session.subagent || self.id != session.id);
        Ok(PlacedObject {
            object: Arc::new(ObjectReview::new(&self.id, object, calls, is_subagent)),
            share,
        })
    }

    /// Starts on a new version, with the objects of an earlier one that it has only added to.
    fn renew(&self, earlier: Option<&Reviewed>, version: Option<u64>) -> Result<Reviewed> {
        let (newest, mut objects) = (self.read(None)?, HashMap::new());
        if let Some(earlier) = earlier {
            let grown = if earlier.newest.key == newest.key {
                newest.clone()
            } else {
                self.read(Some(&earlier.newest.key))?
            };
            // What lies before it is now a smaller share of the whole.
            let scale = grown.share.start / earlier.newest.share.start.max(f64::MIN_POSITIVE);
            objects.clone_from(&lock(&earlier.objects));
            objects
                .retain(|_, it| it.next.is_some() && it.share.start < earlier.newest.share.start);
            for PlacedObject { share, .. } in objects.values_mut() {
                *share = Share { start: share.start * scale, end: share.end * scale };
            }
            objects.insert(grown.key.clone(), grown);
        }
        objects.insert(newest.key.clone(), newest.clone());
        let (objects, lacks_facts) = (Mutex::new(objects), self.transcript()?.lacks_facts());
        Ok(Reviewed { version, newest, objects, undone: OnceLock::new(), lacks_facts })
    }
}
