//! A bounded cache that is looked up by text.

use std::mem;

use rustc_hash::FxHashMap;

/// Keeps two generations. When the young one fills, the old one goes, except what was used since.
pub struct TextCache<V> {
    young: FxHashMap<Box<str>, V>,
    old: FxHashMap<Box<str>, V>,
    generation_size: usize,
}

impl<V: Clone> TextCache<V> {
    pub fn new(generation_size: usize) -> Self {
        Self { young: FxHashMap::default(), old: FxHashMap::default(), generation_size }
    }

    pub fn get(&mut self, key: &str) -> Option<V> {
        if let Some(value) = self.young.get(key) {
            return Some(value.clone());
        }
        let (key, value) = self.old.remove_entry(key)?;
        self.insert(key, value.clone());
        Some(value)
    }

    pub fn insert(&mut self, key: Box<str>, value: V) {
        if self.young.len() >= self.generation_size {
            mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young.insert(key, value);
    }

    pub fn clear(&mut self) {
        self.young.clear();
        self.old.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_is_in_use_and_no_more_than_two_generations() {
        let mut cache = TextCache::new(4);
        cache.insert("busy".into(), 0);
        for n in 1..100 {
            cache.insert(n.to_string().into(), n);
            assert_eq!(cache.get("busy"), Some(0));
            assert!(cache.young.len() + cache.old.len() <= 8);
        }
        assert_eq!(cache.get("1"), None);
    }
}
