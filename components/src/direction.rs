//! The two ways through a transcript.

use std::ops::{Index, IndexMut};

/// A way through a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Toward the start: up the screen.
    Earlier,
    /// Toward the end: down the screen.
    Newer,
}

impl Direction {
    /// Both directions, the likelier one first.
    pub const BOTH: [Self; 2] = [Self::Earlier, Self::Newer];

    /// The sign of a scroll distance in this direction.
    pub fn sign(self) -> f32 {
        match self {
            Self::Earlier => -1.0,
            Self::Newer => 1.0,
        }
    }

    /// The other direction.
    pub fn reversed(self) -> Self {
        match self {
            Self::Earlier => Self::Newer,
            Self::Newer => Self::Earlier,
        }
    }
}

/// One value for each [`Direction`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ends<T> {
    /// The value at the earlier end.
    pub earlier: T,
    /// The value at the newer end.
    pub newer: T,
}

impl<T: Clone> Ends<T> {
    /// The same value at both ends.
    pub fn both(value: T) -> Self {
        Self { earlier: value.clone(), newer: value }
    }
}

impl<T> Index<Direction> for Ends<T> {
    type Output = T;

    fn index(&self, direction: Direction) -> &T {
        match direction {
            Direction::Earlier => &self.earlier,
            Direction::Newer => &self.newer,
        }
    }
}

impl<T> IndexMut<Direction> for Ends<T> {
    fn index_mut(&mut self, direction: Direction) -> &mut T {
        match direction {
            Direction::Earlier => &mut self.earlier,
            Direction::Newer => &mut self.newer,
        }
    }
}
