//! A map that forgets, which is what keeps a reducer's state flat over a turn of any length.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// The values of the last `N` keys to be used. The newest is found first, so a run of deltas to
/// one row costs one comparison each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recent<V, const N: usize>(VecDeque<(String, V)>);

impl<V, const N: usize> Recent<V, N> {
    pub fn get(&self, key: &str) -> Option<&V> {
        self.0.iter().find(|(held, _)| held == key).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut V> {
        self.0.iter_mut().find(|(held, _)| held == key).map(|(_, value)| value)
    }

    pub fn get_or_insert_with(&mut self, key: &str, value: impl FnOnce() -> V) -> &mut V {
        let held = self.0.iter().position(|(held, _)| held == key).and_then(|at| self.0.remove(at));
        self.0.truncate(N - 1);
        self.0.push_front(held.unwrap_or_else(|| (key.into(), value())));
        &mut self.0[0].1
    }

    pub fn insert(&mut self, key: &str, value: V) {
        self.0.retain(|(held, _)| held != key);
        self.get_or_insert_with(key, || value);
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(String, V)> {
        self.0.iter()
    }
}

impl<V, const N: usize> Default for Recent<V, N> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}
