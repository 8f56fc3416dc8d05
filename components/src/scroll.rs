//! Where the chrome's lists are scrolled to.

use bevy::prelude::Resource;

use crate::{action::Action, direction::Direction, motion::Motion};

/// Names a list that scrolls. Any name that no other list has will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScrollKey(pub &'static str);

impl ScrollKey {
    /// The same move in this list, if `action` is a move of the rows that a list can make too.
    pub fn redirect(self, action: &Action) -> Option<Action> {
        let (direction, stride) = match *action {
            Action::ScrollLines(direction) => (direction, Stride::Lines),
            Action::ScrollScreen(direction) => (direction, Stride::Page),
            Action::Start => (Direction::Earlier, Stride::ToEnd),
            Action::Latest => (Direction::Newer, Stride::ToEnd),
            _ => return None,
        };
        Some(Action::ScrollPanel(self, direction, stride))
    }
}

/// How far a key or a button moves a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    /// A few lines.
    Lines,
    /// Nearly the height of its box.
    Page,
    /// As far as it goes.
    ToEnd,
}

/// What a wheel or a finger moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scrolled {
    /// The transcript.
    Rows,
    /// A list of the chrome.
    Panel(ScrollKey),
}

/// The place in one list.
#[derive(Clone, Debug, Default)]
pub struct Scroll {
    /// The first item on screen. Drawing the list brings it back from past the end.
    pub item: usize,
    /// CSS pixels scrolled from that item's top. Drawing the list brings it back into range.
    pub offset: f32,
    /// The height of the list's box when it was last drawn.
    pub height: f32,
    /// An item that drawing the list should bring onto the screen.
    pub revealed: Option<usize>,
    /// Movement that is still to happen.
    pub motion: Motion,
}

/// The place in every list that has been shown or moved.
#[derive(Resource, Default)]
pub struct Scrolls(Vec<(ScrollKey, Scroll)>);

impl Scrolls {
    /// The place in a list, unless it has never been used.
    pub fn get(&self, key: ScrollKey) -> Option<&Scroll> {
        self.0.iter().find(|(known, _)| *known == key).map(|(_, scroll)| scroll)
    }

    /// The place in a list, which starts at its top.
    pub fn of(&mut self, key: ScrollKey) -> &mut Scroll {
        let index = self.0.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            self.0.push((key, Scroll::default()));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    /// How many items a list needs, to fill its box and have some to scroll to.
    pub fn needed(&self, key: ScrollKey) -> usize {
        const LOWEST_ITEM: f32 = 40.0;
        const SPARE_ITEMS: usize = 12;
        let (first, height) = self.get(key).map_or((0, 0.0), |scroll| (scroll.item, scroll.height));
        first.saturating_add((height / LOWEST_ITEM) as usize + SPARE_ITEMS)
    }

    /// How far a list whose items have one height is scrolled, in CSS pixels.
    pub fn distance(&self, key: ScrollKey, item_height: f32) -> f32 {
        self.get(key).map_or(0.0, |scroll| scroll.item as f32 * item_height + scroll.offset)
    }

    /// Takes a list back to its top, as when its content is replaced.
    pub fn rewind(&mut self, key: ScrollKey) {
        let scroll = self.of(key);
        (scroll.item, scroll.offset) = (0, 0.0);
    }

    /// Every place.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Scroll> {
        self.0.iter_mut().map(|(_, scroll)| scroll)
    }
}
