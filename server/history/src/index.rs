//! Passing over the objects in which a pattern cannot match.

use std::{
    cell::Cell,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use ringside_protocol::SessionId;
use serde::{Deserialize, Serialize};

use crate::{
    cache::Cache,
    digest::{Digest, ObjectDigest},
    grams::{GramFilter, Needs},
};

/// The filters that are held in memory, by all owners together. The others are read for each search.
const HELD_BYTES: usize = 40 << 20;
static BYTES_HELD: AtomicUsize = AtomicUsize::new(0);

/// Stands for a filter in the cache.
#[derive(Serialize, Deserialize)]
pub struct FilterSlot {
    checksum: u32,
    #[serde(skip)]
    held: OnceLock<GramFilter>,
}

impl FilterSlot {
    pub fn of(filter: &GramFilter) -> Self {
        Self { checksum: crc32fast::hash(&filter.0), held: OnceLock::new() }
    }

    fn hold(&self, filter: GramFilter) {
        let bytes = filter.0.len();
        if BYTES_HELD.load(Relaxed) + bytes <= HELD_BYTES && self.held.set(filter).is_ok() {
            BYTES_HELD.fetch_add(bytes, Relaxed);
        }
    }
}

impl Drop for FilterSlot {
    fn drop(&mut self) {
        BYTES_HELD.fetch_sub(self.held.get().map_or(0, |filter| filter.0.len()), Relaxed);
    }
}

/// The filters of one transcript, for one pattern.
pub struct Index<'a> {
    pub id: &'a SessionId,
    pub digest: Arc<Digest>,
    /// Whether the transcript has grown since. Its newest object is then not what it was.
    pub has_grown: bool,
    pub needs: &'a Needs,
    pub cache: &'a Cache,
    /// Whether filters are worth holding for the next search.
    pub holds: bool,
    /// Set once the cache turns out to lack one.
    pub is_damaged: Cell<bool>,
}

impl Index<'_> {
    fn rules_out(&self, object: &ObjectDigest) -> bool {
        let Some(slot) = &object.filter else { return false };
        if let Some(filter) = slot.held.get() {
            return !self.needs.may_be_in(filter);
        }
        let Ok(filter) = self.cache.filter(self.id, &object.key, slot.checksum) else {
            return false;
        };
        let Some(filter) = filter else {
            self.is_damaged.set(true);
            return false;
        };
        let rules_out = !self.needs.may_be_in(&filter);
        if self.holds {
            slot.hold(filter);
        }
        rules_out
    }

    /// The first object from this one on that may match, where no key is the newest. `None` if
    /// there is no such object.
    pub fn candidate(&self, key: Option<&str>, forward: bool) -> Option<Option<String>> {
        let objects = &self.digest.objects;
        let start = match key {
            Some(key) => objects.iter().position(|object| *object.key == *key),
            None => Some(0).filter(|_| !self.has_grown && !objects.is_empty()),
        };
        let Some(start) = start else { return Some(key.map(Into::into)) };
        let may_match =
            |&index: &usize| (index == 0 && self.has_grown) || !self.rules_out(&objects[index]);
        let (found, beyond) = match forward {
            true => ((0..=start).rfind(may_match), None),
            false => ((start..objects.len()).find(may_match), self.digest.rest.as_ref()),
        };
        found.map(|index| &objects[index].key).or(beyond).map(|key| Some(key.to_string()))
    }
}
