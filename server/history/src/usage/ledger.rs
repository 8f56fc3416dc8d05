//! The responses of a whole transcript. Reading them decodes no row, so it is many times quicker
//! than making a digest, and is done only on request.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Instant,
};

use ringside_model::{deadline::Deadline, error::Result, sync::lock, transcript::Transcript};
use ringside_protocol::SessionId;
use serde::{Deserialize, Serialize};

use super::Responses;
use crate::{
    history::History,
    session::{Sessions, Source},
    table::Item,
};

/// The responses of a transcript's newest objects, or of all.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// The state of the content that it is of.
    version: u64,
    /// The newest object then, and where the transcript's stream was.
    newest: String,
    cursor: String,
    objects: HashMap<String, LedgerObject>,
    pub is_complete: bool,
    pub lacks_facts: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct LedgerObject {
    prev: Option<String>,
    /// They stay encoded, in half the room, until they are counted.
    responses: Vec<u8>,
}

/// The ledgers that the cache has not taken. Without them, a long count would start over with each request.
#[derive(Default)]
pub struct Ledgers(Mutex<HashMap<SessionId, Arc<Ledger>>>);

impl Ledger {
    /// Those of each object, oldest first.
    pub fn responses(&self) -> impl Iterator<Item = Responses> {
        let earlier = |object: &&LedgerObject| self.objects.get(object.prev.as_ref()?);
        let objects: Vec<_> =
            std::iter::successors(self.objects.get(&self.newest), earlier).collect();
        objects.into_iter().rev().filter_map(|object| postcard::from_bytes(&object.responses).ok())
    }

    /// Reads the newest object and those that are missing, until a time.
    fn read_on(&mut self, transcript: &dyn Transcript, until: Option<Instant>) -> Result<()> {
        self.objects.remove(&self.newest);
        (self.is_complete, self.lacks_facts) = (false, transcript.lacks_facts());
        let (mut key, mut reads) = (None::<String>, 0);
        loop {
            let prev = match key.as_ref().and_then(|key| self.objects.get(key)) {
                Some(known) => known.prev.clone(),
                // The newest alone would be no step forward.
                None if reads > 1 && until.is_some_and(|until| Instant::now() > until) => {
                    return Ok(());
                }
                None => {
                    let object = transcript.read_usage(key.as_deref())?;
                    if key.is_none() {
                        (self.newest, self.cursor) = (object.key.clone(), object.end_cursor());
                    }
                    // The objects of a chain repeat one another, and have no usage.
                    let prev = object.prev.filter(|_| !object.may_repeat);
                    let responses =
                        postcard::to_allocvec(&Responses::of(&object.facts)).unwrap_or_default();
                    self.objects.insert(object.key, LedgerObject { prev: prev.clone(), responses });
                    reads += 1;
                    prev
                }
            };
            if prev.is_none() {
                self.is_complete = true;
                return Ok(());
            }
            key = prev;
        }
    }
}

impl History {
    /// A transcript's ledger, as far as there is time to read it, and whether it has changed.
    pub(super) fn ledger(
        &self,
        sessions: &dyn Sessions,
        item: &Item,
        until: Option<Instant>,
    ) -> Result<(Arc<Ledger>, bool)> {
        let (id, version) = (&item.id, item.version.content);
        let held = lock(&self.ledgers.0).get(id).cloned();
        let known =
            held.or_else(|| postcard::from_bytes(&self.cache.ledger(id)?).ok().map(Arc::new));
        let known =
            known.filter(|it| it.version == version || sessions.has_only_grown(id, &it.cursor));
        let mut ledger = match known {
            Some(known) if known.version == version && known.is_complete => {
                return Ok((known, false));
            }
            _ if until.is_some_and(|until| Instant::now() > until) => {
                return Ok((Arc::default(), false));
            }
            known => known.map(Arc::unwrap_or_clone).unwrap_or_default(),
        };
        item.wait_until_settled();
        ledger.read_on(&*sessions.open(id, Deadline::NEVER)?, until)?;
        Ok((Arc::new(Ledger { version, ..ledger }), true))
    }

    /// Saves ledgers that have changed, with the descriptions of their transcripts.
    pub(super) fn keep_ledgers(
        &self,
        sessions: &dyn Sessions,
        mut changed: Vec<(Arc<Item>, Arc<Ledger>)>,
    ) {
        changed.retain(|(item, _)| item.source != Source::Demo);
        let encoded = changed
            .iter()
            .map(|(item, ledger)| (&item.id, postcard::to_allocvec(&**ledger).unwrap_or_default()));
        let is_saved = changed.is_empty() || self.cache.save_ledgers(encoded).is_ok();
        self.save_descriptions(sessions, changed.iter().map(|(item, _)| item.clone()));
        let mut held = lock(&self.ledgers.0);
        for (item, ledger) in changed {
            _ = if is_saved { held.remove(&item.id) } else { held.insert(item.id.clone(), ledger) };
        }
        held.retain(|id, _| self.table().get(id).is_some());
    }
}
