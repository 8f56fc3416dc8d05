//! What lies under the pointer. Coordinates are the row's own.

use std::ops::Range;

use super::Document;
use crate::{
    Point, Rect, Spot, Target,
    geometry::Vector,
    layout::{Drawing, Hotspot, HotspotKind, Overflow, TOUCH_SIZE},
};

/// A drawing where it lies in its row.
#[derive(Clone, Copy)]
pub(super) struct PlacedDrawing<'a> {
    pub index: usize,
    pub start: Spot,
    pub drawing: &'a Drawing,
    pub offset: Vector,
}

impl Document {
    pub(super) fn placed(&self, index: usize) -> Option<PlacedDrawing<'_>> {
        let slot = self.slots.get(index)?;
        let drawing = slot.drawing.as_deref()?;
        let scrolled = drawing.overflow.as_ref().map_or(0, |overflow| self.scroll_of(overflow));
        let start = self.composition.blocks[index].start;
        Some(PlacedDrawing { index, start, drawing, offset: Vector::new(-scrolled, slot.top) })
    }

    pub(super) fn placed_in(&self, ys: Range<i32>) -> impl Iterator<Item = PlacedDrawing<'_>> {
        (self.block_at(ys.start)..=self.block_at(ys.end)).filter_map(|index| self.placed(index))
    }

    /// The caret nearest to a point.
    pub fn spot_at(&self, p: Point) -> Spot {
        let index = self.block_at(p.y);
        let Some(slot) = self.slots.get(index).filter(|_| p.y >= 0) else { return Spot::START };
        let is_under = p.y >= slot.bottom();
        let next_is_nearer = |next: &super::BlockSlot| next.top - p.y < p.y - slot.bottom();
        let index =
            index + usize::from(is_under && self.slots.get(index + 1).is_some_and(next_is_nearer));
        let p = if p.y >= self.height { Point::new(i32::MAX / 2, p.y) } else { p };
        let caret = self.placed(index).and_then(|at| at.drawing.caret_at(shift(p, at.offset)));
        let start = self.composition.blocks[index].start;
        caret.map_or(start, |offset| start.at(offset))
    }

    /// Whether there is selectable text at a point.
    pub fn is_text_at(&self, p: Point) -> bool {
        self.placed(self.block_at(p.y)).is_some_and(|at| {
            at.drawing.text_lines().any(|line| line.bounds.contains(shift(p, at.offset)))
        })
    }

    /// Visits what can be activated between two heights, with its area and accessible name.
    ///
    /// Areas grow to the size of a finger, so neighbours may overlap: see [`Self::target_at`].
    pub fn targets(&self, ys: Range<i32>, visit: &mut dyn FnMut(Rect, &Target, &str)) {
        for (area, hotspot) in self.hotspots(ys) {
            visit(area, self.target_of(hotspot), &hotspot.name);
        }
    }

    /// What a click at a point activates.
    pub fn target_at(&self, p: Point) -> Option<&Target> {
        self.control_at(p).map(|hotspot| self.target_of(hotspot))
    }

    pub(super) fn target_of<'a>(&'a self, hotspot: &'a Hotspot) -> &'a Target {
        hotspot.target.as_ref().unwrap_or_else(|| self.copy_row())
    }

    pub(super) fn control_at(&self, p: Point) -> Option<&Hotspot> {
        let under = self.hotspots(p.y..p.y.saturating_add(1)).filter(|(area, _)| area.contains(p));
        let nearest = under.min_by_key(|(area, hotspot)| {
            let is_outside = (area.center().y - p.y).abs() > hotspot.area.height() / 2;
            (
                is_outside,
                hotspot.kind != HotspotKind::Link,
                area.width(),
                (area.center().y - p.y).abs(),
            )
        });
        nearest.map(|(_, hotspot)| hotspot)
    }

    fn hotspots(&self, ys: Range<i32>) -> impl Iterator<Item = (Rect, &Hotspot)> {
        let finger = self.scale.px(TOUCH_SIZE);
        let near = self.placed_in(ys.start.saturating_sub(finger)..ys.end.saturating_add(finger));
        let all = near.flat_map(move |at| {
            at.drawing.hotspots.iter().map(move |hotspot| {
                let mut area = hotspot.area.translate(at.offset);
                if let Some(Overflow { window, .. }) = &at.drawing.overflow {
                    (area.min.x, area.max.x) =
                        (area.min.x.max(window.start), area.max.x.min(window.end));
                }
                let grow = |side: i32| (finger - side + 1).max(0) / 2;
                if hotspot.kind != HotspotKind::Link {
                    area = area.inflate(grow(area.width()), grow(area.height()));
                }
                (area, hotspot)
            })
        });
        all.filter(move |(area, _)| {
            !area.is_empty() && area.min.y < ys.end && ys.start < area.max.y
        })
    }
}

/// A point in a drawing's coordinates, however far off it is.
fn shift(p: Point, offset: Vector) -> Point {
    Point::new(p.x.saturating_sub(offset.x), p.y.saturating_sub(offset.y))
}
