//! Things that are made on first use, shared while they are in use, and then let go.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex},
};

use ringside_model::{error::Result, sync::lock};

/// Each key has a lock of its own, so that a slow start holds up only those who wait for it.
type Slot<V> = Arc<Mutex<Option<Arc<V>>>>;

pub struct Registry<K, V>(Arc<Mutex<HashMap<K, Slot<V>>>>);

impl<K, V> Default for Registry<K, V> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K, V> Clone for Registry<K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: Clone + Eq + Hash, V> Registry<K, V> {
    pub fn get_or_make(&self, key: &K, make: impl FnOnce() -> Result<Arc<V>>) -> Result<Arc<V>> {
        let slot = lock(&self.0).entry(key.clone()).or_default().clone();
        let mut held = lock(&slot);
        let value = held.take().map_or_else(make, Ok)?;
        Ok(held.insert(value).clone())
    }

    /// The value, if it is ready. This never waits for one that is being made.
    pub fn get(&self, key: &K) -> Option<Arc<V>> {
        lock(&self.0).get(key)?.try_lock().ok()?.clone()
    }

    /// All that are ready, likewise.
    pub fn ready(&self) -> Vec<Arc<V>> {
        lock(&self.0).values().filter_map(|slot| slot.try_lock().ok()?.clone()).collect()
    }

    pub fn take(&self, key: &K) -> Option<Arc<V>> {
        let slot = lock(&self.0).remove(key)?;
        lock(&slot).take()
    }

    pub fn take_all(&self) -> Vec<Arc<V>> {
        let slots = std::mem::take(&mut *lock(&self.0));
        slots.values().filter_map(|slot| lock(slot).take()).collect()
    }

    /// Lets `value` go if nobody has it but the registry and the caller.
    pub fn retire(&self, key: &K, value: &Arc<V>) -> bool {
        let mut slots = lock(&self.0);
        let is_asked_for = slots.get(key).is_some_and(|slot| Arc::strong_count(slot) > 1);
        let is_unused = !is_asked_for && Arc::strong_count(value) <= 2;
        if is_unused {
            slots.remove(key);
        }
        is_unused
    }
}
