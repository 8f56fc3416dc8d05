//! Where the rows around the reader lie in this frame.

use std::{ops::Range, sync::Arc};

use bevy::prelude::{Entity, Resource};
use ringside_typeset::Point;

use crate::{
    direction::{Direction, Ends},
    page::ObjectInfo,
    screen::Viewport,
};

/// One measured row.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// The row's entity.
    pub entity: Entity,
    /// Its index in the viewed window.
    pub index: usize,
    /// Device pixels from the viewport's top to the row's.
    pub top: i32,
    /// Its height in device pixels.
    pub height: i32,
}

impl Slot {
    /// Where the next row starts.
    pub fn bottom(&self) -> i32 {
        self.top + self.height
    }

    /// The row's top left on the screen.
    pub fn origin(&self, viewport: &Viewport) -> Point {
        Point::new(viewport.column.min.x, viewport.column.min.y + self.top)
    }

    /// A screen point in the row's own coordinates.
    pub fn local(&self, viewport: &Viewport, point: Point) -> Point {
        point - self.origin(viewport).to_vector()
    }
}

/// The measured rows: those on screen and about a screen more on either side.
#[derive(Resource, Default)]
pub struct Layout {
    /// Top first, with no gap and no overlap.
    pub slots: Vec<Slot>,
    /// Which of the slots are on screen.
    pub on_screen: Range<usize>,
    /// Whether the slots run all the way to each end of the viewed window.
    pub exhausts: Ends<bool>,
    /// Which empty space is to be closed by moving the rows.
    pub settling: Settling,
}

/// Which empty space on screen may be closed without any input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Settling {
    /// None, since that would move the text.
    #[default]
    None,
    /// After a jump or a resize: what no page will come unasked to fill.
    Lasting,
    /// After an approximate jump: any, which saves reading a second page.
    Any,
}

impl Layout {
    /// The rows on screen, top first.
    pub fn visible(&self) -> &[Slot] {
        &self.slots[self.on_screen.clone()]
    }

    /// The row on screen that is furthest in a direction.
    pub fn outermost(&self, direction: Direction) -> Option<&Slot> {
        match direction {
            Direction::Earlier => self.visible().first(),
            Direction::Newer => self.visible().last(),
        }
    }

    /// The row on screen that is nearest to `y`, measured from the viewport's top.
    pub fn nearest(&self, y: i32) -> Option<&Slot> {
        self.visible().iter().find(|slot| y < slot.bottom()).or(self.visible().last())
    }

    /// The empty space on screen beyond one end of the viewed window.
    pub fn gap(&self, direction: Direction, viewport: &Viewport) -> i32 {
        match (self.outermost(direction), direction) {
            (None, _) => viewport.height(),
            (Some(first), Direction::Earlier) => first.top.max(0),
            (Some(last), Direction::Newer) => (viewport.height() - last.bottom()).max(0),
        }
    }
}

/// Where the screen is in the current object, which is that of the top row.
#[derive(Resource, Default)]
pub struct ScrollProgress(pub Option<Progress>);

/// The content of a [`ScrollProgress`].
#[derive(Clone, Debug)]
pub struct Progress {
    /// The current object.
    pub object: Arc<ObjectInfo>,

    /// From 0 with the object's start at the screen's top, to 1 with its end at the bottom.
    pub in_object: f32,
    /// The same for the whole transcript, approximately, if it is ordered.
    pub in_transcript: Option<f32>,
}
