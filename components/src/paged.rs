//! A list that is read only as far as it is scrolled, and read again without moving.

use ringside_protocol::ApiError;

use crate::{fetch::Pending, scroll::Scroll};

/// The first few items on screen decide where the list stays.
const ANCHORS: usize = 7;

/// An item of a [`Paged`] list.
pub trait Listed: Sized {
    /// Identifies an item from one reading to the next.
    type Key: PartialEq;

    /// Its key.
    fn key(&self) -> Self::Key;

    /// Adds the next answer's items.
    fn append(items: &mut Vec<Self>, more: Vec<Self>) {
        items.extend(more);
    }

    /// Lets a new reading keep something of the one that it replaces.
    fn inherit(_new: &mut [Self], _old: &[Self]) {}
}

/// One answer.
pub struct Batch<Item, About> {
    /// Its items.
    pub items: Vec<Item>,
    /// Where the next starts.
    pub cursor: Option<String>,
    /// What else it says.
    pub about: About,
}

/// The part of a list that has not been read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Rest {
    /// All of it. Any items in hand stay on screen until the first answer replaces them.
    #[default]
    All,
    /// What follows this cursor.
    After(String),
    /// Nothing.
    Nothing,
    /// Unknown, because a request failed with this message.
    Failed(String),
}

/// A list, as far as it has been read.
pub struct Paged<Item, About = ()> {
    /// The items in hand.
    pub items: Vec<Item>,
    /// What the last answer said beside its items.
    pub about: About,
    /// What remains to be read.
    pub rest: Rest,
    /// The request under way.
    pub awaited: Option<Pending<Batch<Item, About>>>,
    /// Whether the server's list may have changed since this one was begun.
    pub is_stale: bool,
    /// A new reading and its cursor. It replaces the items once it reaches past the screen.
    next: Option<(Vec<Item>, Option<String>)>,
}

impl<Item, About: Default> Default for Paged<Item, About> {
    fn default() -> Self {
        let (items, about, rest, awaited, is_stale, next) = Default::default();
        Self { items, about, rest, awaited, is_stale, next }
    }
}

impl<Item: Listed, About> Paged<Item, About> {
    /// Starts over, as for another query.
    pub fn restart(&mut self) {
        (self.rest, self.awaited, self.next) = (Rest::All, None, None);
    }

    /// The cursor of the request that is due, if one is, for a reader who needs so many items.
    pub fn due(&self, needed: usize) -> Option<Option<String>> {
        match (&self.next, &self.rest) {
            _ if self.awaited.is_some() => None,
            (Some((_, cursor)), _) => Some(cursor.clone()),
            (None, rest) if self.is_stale || *rest == Rest::All => Some(None),
            (None, Rest::After(cursor)) if self.items.len() < needed => Some(Some(cursor.clone())),
            _ => None,
        }
    }

    /// Notes the request that was [`due`](Self::due).
    pub fn wait_for(&mut self, pending: Pending<Batch<Item, About>>) {
        if self.next.is_none() && std::mem::take(&mut self.is_stale) && self.rest != Rest::All {
            self.next = Some((Vec::new(), None));
        }
        self.awaited = Some(pending);
    }

    /// Takes in an answer, and keeps the same items on screen unless the list is at its top.
    pub fn take_in(
        &mut self,
        answer: Result<Batch<Item, About>, ApiError>,
        needed: usize,
        scroll: &mut Scroll,
    ) {
        self.awaited = None;
        if self.rest == Rest::All {
            self.items.clear();
            (scroll.item, scroll.offset) = (0, 0.0);
        }
        let (next, Batch { items, cursor, about }) = match (self.next.take(), answer) {
            (next, Ok(batch)) => (next, batch),
            (_, Err(error)) => return self.rest = Rest::Failed(error.message),
        };
        self.about = about;
        if let Some((mut next, _)) = next {
            Item::append(&mut next, items);
            if cursor.is_some() && next.len() < needed {
                return self.next = Some((next, cursor));
            }
            if scroll.item > 0 || scroll.offset > 0.0 {
                scroll.item = same_place(scroll.item, &self.items, &next);
            }
            Item::inherit(&mut next, &self.items);
            self.items = next;
        } else {
            Item::append(&mut self.items, items);
        }
        self.rest = cursor.map_or(Rest::Nothing, Rest::After);
    }

    /// Where an item is.
    pub fn position(&self, key: &Item::Key) -> Option<usize> {
        self.items.iter().position(|item| item.key() == *key)
    }
}

/// The first item to show of a list that replaces another, so that most of those on screen stay there.
pub fn same_place<Item: Listed>(first: usize, old: &[Item], new: &[Item]) -> usize {
    let start_beside = |(below, item): (usize, &Item)| {
        let key = item.key();
        Some(new.iter().position(|other| other.key() == key)?.saturating_sub(below))
    };
    let on_screen = old.iter().skip(first).take(ANCHORS).enumerate();
    let mut starts: Vec<_> = on_screen.filter_map(start_beside).collect();
    starts.sort_unstable();
    starts.get(starts.len() / 2).copied().unwrap_or(first)
}

#[cfg(test)]
mod tests {
    impl super::Listed for char {
        type Key = Self;

        fn key(&self) -> Self {
            *self
        }
    }

    #[test]
    fn the_screen_stays_with_most_of_its_items() {
        let place = |new: &str| {
            let [old, new] = ["abcdefgh", new].map(|it| it.chars().collect::<Vec<_>>());
            new[super::same_place(3, &old, &new)..][1..4].iter().collect::<String>()
        };
        for new in ["abcdefgh", "xyabcdefgh", "dabcefgh", "cdefgh", "abcefgh"] {
            assert_eq!(place(new), "efg", "{new}");
        }
    }
}
