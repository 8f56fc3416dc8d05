//! Scrolling the tables and formulas that are wider than their row.

use std::ops::Range;

use super::{Document, pointer::PlacedDrawing};
use crate::{
    Point, Rect, Spot,
    geometry::{CssLength, rect},
    layout::Overflow,
};

const THUMB_THICKNESS: CssLength = 4.0;
/// How far above and below a thumb a press takes hold of it.
const THUMB_REACH: CssLength = 7.0;
/// The room that is left beside a hit.
const HIT_MARGIN: CssLength = 32.0;

impl Document {
    pub(super) fn scroll_of(&self, overflow: &Overflow) -> i32 {
        let known = self.scrolls.iter().find(|(owner, _)| *owner == overflow.owner);
        known.map_or(0, |&(_, scrolled)| scrolled.min(overflow.excess))
    }

    fn scroll_by(&mut self, overflow: &Overflow, dx: i32) {
        let scrolled = self.scroll_of(overflow).saturating_add(dx).clamp(0, overflow.excess);
        self.scrolls.retain(|(owner, _)| *owner != overflow.owner);
        self.scrolls.push((overflow.owner, scrolled));
    }

    /// Scrolls all that is wide between two heights rightward by `dx`. False if there is none.
    pub fn scroll_sideways(&mut self, ys: Range<i32>, dx: i32) -> bool {
        let placed = self.placed_in(ys.start..ys.end - 1);
        let within = placed.filter(|it| ys.start < self.slots[it.index].bottom());
        let mut wide: Vec<_> = within.filter_map(|it| it.drawing.overflow.clone()).collect();
        wide.dedup_by_key(|overflow| overflow.owner);
        wide.iter().for_each(|overflow| self.scroll_by(overflow, dx));
        !wide.is_empty()
    }

    /// Scrolls so that some measured text is in sight, if it lies in something wide.
    pub fn scroll_sideways_to(&mut self, spots: Range<Spot>) {
        let Some(placed) = self.placed(self.block_of(spots.start)) else { return };
        let (bytes, carets) = (spots.start.offset..spots.end.offset, &placed.drawing.carets);
        let xs =
            carets.iter().filter(|it| it.source.start < bytes.end && bytes.start < it.source.end);
        let xs = xs.map(|it| it.xs.clone()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let Some((overflow, xs)) = placed.drawing.overflow.clone().zip(xs) else { return };
        let (margin, window) = (self.scale.px(HIT_MARGIN), &overflow.window);
        let beyond_end = xs.end + placed.offset.x + margin - window.end;
        let beyond_start = xs.start + placed.offset.x - margin - window.start;
        self.scroll_by(&overflow, beyond_end.max(0).min(beyond_start));
    }

    /// The thumb under a block, if it is the last of something wide.
    pub(super) fn thumb(&self, placed: PlacedDrawing) -> Option<Rect> {
        let Overflow { owner, window, excess } = placed.drawing.overflow.as_ref()?;
        let next = self.placed(placed.index + 1).and_then(|next| next.drawing.overflow.as_ref());
        let (room, thickness) = (window.end - window.start, self.scale.px(THUMB_THICKNESS));
        let share = |length: i32| (length as f32 * room as f32 / (room + excess) as f32) as i32;
        let top = placed.offset.y + placed.drawing.height - thickness;
        let thumb = rect(window.start + share(-placed.offset.x), top, share(room), thickness);
        next.is_none_or(|next| next.owner != *owner).then_some(thumb)
    }

    /// Takes hold of the bar at a point, and brings its thumb there. Gives the height of what it
    /// scrolls, and how far that moves for each pixel of the thumb.
    pub fn grab_thumb(&mut self, p: Point) -> Option<(i32, f32)> {
        let reach = self.scale.px(THUMB_REACH);
        let (thumb, overflow) = self.placed_in(p.y - reach..p.y).find_map(|placed| {
            let thumb =
                self.thumb(placed).filter(|it| it.inflate(0, reach).y_range().contains(&p.y))?;
            Some((thumb, placed.drawing.overflow.clone().filter(|it| it.window.contains(&p.x))?))
        })?;
        let gain = 1.0 + overflow.excess as f32 / overflow.window.len().max(1) as f32;
        if !thumb.x_range().contains(&p.x) {
            self.scroll_by(&overflow, ((p.x - thumb.center().x) as f32 * gain) as i32);
        }
        Some((thumb.min.y, gain))
    }
}
