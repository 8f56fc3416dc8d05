//! Heights: exact near the screen, estimated elsewhere.

use std::{mem, ops::Range};

use super::{Document, Staleness};
use crate::{
    Spot, Typesetter,
    block::Block,
    compose::{Section, compose},
    geometry::Scale,
    layout::{self, Drawing},
    limits::{SPARE_BLOCKS, WHOLE_ROW_BYTES},
};

/// What a block costs to set, beyond its text, as bytes of text.
const BLOCK_OVERHEAD: usize = 16;

/// A block's place in its row.
#[derive(Debug, Default)]
pub(super) struct BlockSlot {
    /// Where its content starts, under the space above it.
    pub top: i32,
    pub height: i32,
    pub drawing: Option<Box<Drawing>>,
    /// The cost of this block and all before it.
    cost: usize,
}

impl BlockSlot {
    fn estimated(block: &Block, scale: Scale) -> Self {
        Self { height: layout::estimate(block, scale), ..Self::default() }
    }

    pub fn bottom(&self) -> i32 {
        self.top.saturating_add(self.height)
    }
}

impl Document {
    /// Makes the geometry exact from `above` pixels over the line of `around` to `below` under it.
    ///
    /// A small row is measured whole. When nothing has changed, this neither works nor allocates.
    pub fn measure(&mut self, t: &mut Typesetter, around: Spot, above: i32, below: i32) {
        if mem::replace(&mut self.scale, t.scale()) != self.scale {
            let estimate = |block| BlockSlot::estimated(block, t.scale());
            self.slots = self.composition.blocks.iter().map(estimate).collect();
            self.counts_as_shaped = false;
            self.restack(0);
        }
        let seen = mem::replace(&mut self.arrivals, t.arrivals);
        if seen != t.arrivals {
            for slot in &mut self.slots {
                slot.drawing.take_if(|drawing| drawing.is_provisional || seen < t.last_recovery);
            }
        }
        self.recompose();
        t.work.bytes_parsed += mem::take(&mut self.composition.bytes_parsed) as u64;

        let shaped_before = t.work.blocks_shaped;
        let exact = if self.is_small {
            (0..self.slots.len()).for_each(|index| _ = self.draw(t, index));
            0..self.slots.len()
        } else {
            self.draw_around(t, around, above, below)
        };
        if t.work.blocks_shaped > shaped_before {
            t.work.rows_shaped += u64::from(!mem::replace(&mut self.counts_as_shaped, true));
            self.restack(exact.start);
            self.keep_drawings(exact.start.saturating_sub(SPARE_BLOCKS)..exact.end + SPARE_BLOCKS);
        }
    }

    fn keep_drawings(&mut self, kept: Range<usize>) {
        let drawn = self.drawn.start..self.drawn.end.min(self.slots.len());
        for index in drawn.filter(|index| !kept.contains(index)) {
            self.slots[index].drawing = None;
        }
        self.drawn = kept;
    }

    /// Brings the blocks up to date. Those that come out the same keep their drawings.
    pub(super) fn recompose(&mut self) {
        if self.change == Staleness::None {
            return;
        }
        let mut composition = mem::take(&mut self.composition);
        let body =
            self.source().extract(Section::Body).filter(|_| self.change == Staleness::Appended);
        let old_blocks = composition.rewind(body.map(|body| body.text));
        let kept = composition.blocks.len();
        let mut old = old_blocks.into_iter().zip(self.slots.split_off(kept)).peekable();
        compose(self.source(), &mut composition);
        for block in &composition.blocks[kept..] {
            while old.next_if(|(old, _)| old.start < block.start).is_some() {}
            let same = old.next_if(|(old, _)| old.start == block.start).filter(|(old, _)| {
                (&old.content, old.margins, &old.marker, old.is_mirrored)
                    == (&block.content, block.margins, &block.marker, block.is_mirrored)
            });
            self.slots.push(
                same.map_or_else(|| BlockSlot::estimated(block, self.scale), |(_, slot)| slot),
            );
        }
        (self.composition, self.change) = (composition, Staleness::None);
        // Drawings have moved with their blocks.
        self.drawn = self.drawn.start.min(kept)..self.slots.len();
        self.restack(kept);
    }

    /// Places the blocks from `first` on.
    fn restack(&mut self, first: usize) {
        let (blocks, scale) = (&self.composition.blocks, self.scale);
        let under = |slot: &BlockSlot, block: &Block| {
            slot.bottom().saturating_add(scale.px(block.space_below))
        };
        let before = first.checked_sub(1).map(|index| (&self.slots[index], &blocks[index]));
        let (mut y, mut cost) =
            before.map_or((0, 0), |(slot, block)| (under(slot, block), slot.cost));
        for (slot, block) in self.slots.iter_mut().zip(blocks).skip(first) {
            cost += block.content.text_bytes() + BLOCK_OVERHEAD;
            (slot.top, slot.cost) = (y.saturating_add(scale.px(block.space_above)), cost);
            y = under(slot, block);
        }
        (self.height, self.is_small) = (y, cost <= WHOLE_ROW_BYTES);
    }

    /// Makes sure that a block has a drawing, and returns its height with the space around it.
    fn draw(&mut self, t: &mut Typesetter, index: usize) -> i32 {
        let (slot, block) = (&mut self.slots[index], &self.composition.blocks[index]);
        if slot.drawing.is_none() {
            t.work.blocks_shaped += 1;
            t.work.bytes_shaped += block.content.text_bytes() as u64;
            slot.height = slot.drawing.insert(Box::new(layout::draw(t, block))).height;
        }
        self.scale.px(block.space_above) + slot.height + self.scale.px(block.space_below)
    }

    fn draw_around(
        &mut self,
        t: &mut Typesetter,
        spot: Spot,
        above: i32,
        below: i32,
    ) -> Range<usize> {
        let index = self.block_of(spot);
        self.draw(t, index);
        let slot = &self.slots[index];
        let inside = self.y_of(spot).saturating_sub(slot.top);
        let inside = if spot == Spot::END { slot.height } else { inside.clamp(0, slot.height) };
        let (mut over, mut under) = (inside, slot.height - inside);
        let mut exact = index..index + 1;
        while over <= above && exact.start > 0 {
            exact.start -= 1;
            over = over.saturating_add(self.draw(t, exact.start));
        }
        while under <= below && exact.end < self.slots.len() {
            under = under.saturating_add(self.draw(t, exact.end));
            exact.end += 1;
        }
        exact
    }

    /// The height as last measured.
    pub fn height(&self) -> i32 {
        self.height
    }

    /// The block that holds a spot, or else the last one before it.
    pub(super) fn block_of(&self, spot: Spot) -> usize {
        self.composition.blocks.partition_point(|block| block.start <= spot).saturating_sub(1)
    }

    /// The last block that starts at or above `y`, or else the first.
    pub(super) fn block_at(&self, y: i32) -> usize {
        self.slots.partition_point(|slot| slot.top <= y).saturating_sub(1)
    }

    /// The top of the line that holds a spot. Inside something folded, that is the fold's line.
    pub fn y_of(&self, spot: Spot) -> i32 {
        let index = self.block_of(spot);
        match self.slots.get(index) {
            _ if spot == Spot::END => self.height,
            Some(slot) if spot != Spot::START => {
                let is_inside = self.composition.blocks[index].start.section == spot.section;
                let offset = if is_inside { spot.offset } else { u32::MAX };
                let line = slot.drawing.as_ref().and_then(|drawing| drawing.line_of(offset));
                slot.top.saturating_add(line.map_or(0, |line| line.bounds.min.y))
            }
            _ => 0,
        }
    }

    /// The start of the line at `y`, or of the last one above it.
    pub fn spot_at_y(&self, y: i32) -> Spot {
        let blocks = self.slots.iter().zip(&self.composition.blocks).take(self.block_at(y) + 1);
        let starts = blocks.rev().flat_map(|(slot, block)| {
            let lines = slot.drawing.iter().flat_map(|drawing| drawing.text_lines());
            let over = lines.filter(|line| slot.top.saturating_add(line.bounds.min.y) <= y);
            let lowest = over.reduce(|a, b| if b.bounds.min.y > a.bounds.min.y { b } else { a });
            lowest.map(|line| block.start.at(line.source.start)).into_iter().chain([block.start])
        });
        // A panel's caption has no source of its own, so its start names the line under it.
        starts.into_iter().find(|&spot| self.y_of(spot) <= y).unwrap_or(Spot::START)
    }
}
