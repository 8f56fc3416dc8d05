//! Stacking blocks, with the space and frames around them.

use std::mem;

use super::markdown;
use crate::{
    Spot,
    block::{Bar, Block, Code, Content, Frame, FrameKind, Margins, Marker, Prose},
    geometry::CssLength,
    limits::{BLOCK_BYTES, BLOCK_LINES},
    text::{Text, grapheme_cut},
};

/// A row's blocks and frames, finished or being built.
#[derive(Debug, Default)]
pub struct Composition {
    pub blocks: Vec<Block>,
    /// In the order they were opened, so the outer ones first.
    pub frames: Vec<Frame>,
    pub bytes_parsed: usize,
    pub(super) placement: Placement,
    pub(super) checkpoint: Option<Checkpoint>,
}

/// How the next block will be placed.
#[derive(Clone, Debug, Default)]
pub(super) struct Placement {
    pub margins: Margins,
    pub marker: Option<Marker>,
    pub is_mirrored: bool,
    pub list_depth: u8,
    pub separator: &'static str,
    padding: CssLength,
    /// The largest gap asked for since the last block, or `None` at the top of a frame.
    gap: Option<CssLength>,
    /// Each open frame, and the margins outside it.
    frames: Vec<(usize, Margins)>,
}

/// A place in the body before which appended text can change nothing.
#[derive(Clone, Debug)]
pub(super) struct Checkpoint {
    pub byte: usize,
    blocks: usize,
    frames: usize,
    /// Under the last block, which gains more if it ends the row.
    space_below: CssLength,
    placement: Placement,
}

impl Composition {
    pub(super) fn checkpoint_at(&self, byte: usize) -> Checkpoint {
        let (blocks, frames) = (self.blocks.len(), self.frames.len());
        let space_below = self.blocks.last().map_or(0.0, |last| last.space_below);
        Checkpoint { byte, blocks, frames, space_below, placement: self.placement.clone() }
    }

    /// Goes back to the checkpoint if `grown` is the old body with text appended, or else to the
    /// start. Returns the blocks that this removes.
    pub fn rewind(&mut self, grown: Option<&str>) -> Vec<Block> {
        let holds = |checkpoint: &&Checkpoint| {
            let tail = grown.and_then(|body| body.get(checkpoint.byte..));
            tail.is_some_and(|tail| !markdown::has_definitions(tail))
        };
        let Some(checkpoint) = self.checkpoint.as_ref().filter(holds) else {
            return mem::take(self).blocks;
        };
        let removed = self.blocks.split_off(checkpoint.blocks);
        if let Some(last) = self.blocks.last_mut() {
            last.space_below = checkpoint.space_below;
        }
        self.frames.truncate(checkpoint.frames);
        self.placement = checkpoint.placement.clone();
        removed
    }

    /// Asks for a gap before the next block. Of several, the largest counts.
    pub(super) fn gap(&mut self, gap: CssLength) {
        self.placement.gap = self.placement.gap.map(|asked| asked.max(gap));
    }

    /// Puts exactly this much before the next block.
    pub(super) fn pad_next(&mut self, space: CssLength) {
        self.placement.gap = None;
        self.placement.padding += space;
    }

    pub(super) fn pad_last(&mut self, space: CssLength) {
        if let Some(last) = self.blocks.last_mut() {
            last.space_below += space;
        }
    }

    pub(super) fn push(&mut self, start: Spot, content: Content) {
        let placement = &mut self.placement;
        let has_text = !content.texts().is_empty();
        self.blocks.push(Block {
            start: self.blocks.last().map_or(start, |last| last.start.max(start)),
            space_above: mem::take(&mut placement.padding)
                + placement.gap.replace(0.0).unwrap_or(0.0),
            space_below: 0.0,
            margins: placement.margins,
            marker: placement.marker.take(),
            is_mirrored: placement.is_mirrored,
            list_depth: placement.list_depth,
            separator: if has_text { mem::replace(&mut placement.separator, "\n") } else { "" },
            content,
        });
    }

    pub(super) fn bar(&mut self, start: Spot, bar: Bar) {
        self.push(start, Content::Bar(Box::new(bar)));
    }

    /// Pushes as many blocks as the text needs.
    pub(super) fn prose(&mut self, start: Spot, prose: Prose) {
        let (whole, mut from) = (&prose.text, 0);
        if first_block_len(&whole.string) == whole.string.len() {
            return self.push(start, Content::Prose(prose));
        }
        while from < whole.string.len() {
            let to = from + first_block_len(&whole.string[from..]);
            let mut text = Text::default();
            text.append_as_is(whole, from..to);
            let start = if from == 0 { start } else { start.at(whole.source_of(from)) };
            self.push(start, Content::Prose(Prose { text, ..prose }));
            (from, self.placement.separator) = (to, "");
        }
        self.placement.separator = "\n";
    }

    /// Starts a frame, with `inside` between its sides and its blocks.
    pub(super) fn open(
        &mut self,
        kind: FrameKind,
        top: CssLength,
        inside: Margins,
        code: Option<Code>,
    ) {
        let (placement, first) = (&mut self.placement, self.blocks.len());
        placement.padding += placement.gap.take().unwrap_or(0.0);
        let outer = placement.frames.last().map(|&(index, _)| index);
        placement.frames.push((self.frames.len(), placement.margins));
        let (margins, blocks) = (placement.margins, first..first);
        self.frames.push(Frame {
            kind,
            is_mirrored: placement.is_mirrored,
            outer,
            margins,
            blocks,
            top: placement.padding,
            bottom: 0.0,
            code,
        });
        placement.padding += top;
        placement.margins.left += inside.left;
        placement.margins.right += inside.right;
    }

    pub(super) fn close(&mut self, bottom: CssLength) {
        let Some((index, margins)) = self.placement.frames.pop() else { return };
        let frame = &mut self.frames[index];
        frame.blocks.end = self.blocks.len();
        if let Some(last) = self.blocks[frame.blocks.clone()].last_mut() {
            last.space_below += bottom;
            frame.bottom = last.space_below;
        }
        (self.placement.margins, self.placement.gap) = (margins, Some(0.0));
    }
}

/// Cuts after a line if it can, else after a word, else between graphemes.
fn first_block_len(string: &str) -> usize {
    let head = &string[..string.floor_char_boundary(BLOCK_BYTES)];
    let last_line = head.match_indices('\n').take(BLOCK_LINES).enumerate().last();
    match last_line {
        Some((index, (at, _))) if index + 1 == BLOCK_LINES => at + 1,
        _ if head.len() == string.len() => head.len(),
        Some((_, (at, _))) => at + 1,
        None => head.rfind(' ').map_or_else(|| grapheme_cut(head), |at| at + 1),
    }
}
