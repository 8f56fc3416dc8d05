//! The row as text: selecting, copying and finding. None of it needs shaping.

use std::ops::Range;

use ringside_protocol::{RawRow, Role};
use unicode_segmentation::UnicodeSegmentation;

use super::{Document, Staleness};
use crate::{
    Spot, Standing,
    block::Block,
    compose::{Composition, Section, compose, speaker},
    text::Text,
};

/// Where some bytes of a raw row's text are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reveal {
    /// Here.
    At(Range<Spot>),
    /// In a piece that has to be fetched and shown first.
    NeedsPiece,
    /// Not in this row.
    Missing,
}

impl Document {
    /// Opens the folds over some bytes of a raw row's whole text. No bytes stand for a call's heading.
    pub fn reveal(&mut self, row: RawRow, bytes: Range<u64>) -> Reveal {
        let Some(extract) = self.source().extracts().find(|extract| extract.raw_row == row) else {
            return Reveal::Missing;
        };
        if let (0, Section::Input(call)) = (bytes.end, extract.section) {
            let heading = self.heading_of(call);
            self.unfold_to(heading);
            return Reveal::At(heading..heading);
        }
        let spot =
            |byte: u64| extract.spot(usize::try_from(byte - extract.start).unwrap_or(usize::MAX));
        let reveal = if (extract.start..extract.end()).contains(&bytes.start) {
            Reveal::At(spot(bytes.start)..spot(bytes.end.max(bytes.start)))
        } else if bytes.start < extract.total_bytes {
            Reveal::NeedsPiece
        } else {
            return Reveal::Missing;
        };
        self.unfold_to(extract.spot(0).at(u32::try_from(bytes.end).unwrap_or(u32::MAX - 1)));
        reveal
    }

    /// The raw row and the byte of a spot, if it lies in a piece that is not shown.
    pub fn missing_piece(&self, spot: Spot) -> Option<(RawRow, u64)> {
        let (extract, byte) = (self.source().extract(Section::of(spot))?, u64::from(spot.offset));
        // The line under a piece stands just past its end.
        let is_shown = (extract.start..=extract.end() + 1).contains(&byte);
        (!is_shown && byte < extract.total_bytes).then_some((extract.raw_row, byte))
    }

    /// Who speaks, in the words of the row's header.
    pub fn speaker(&self) -> String {
        speaker(self.source())
    }

    /// The word around a spot, for a double click.
    pub fn word_at(&mut self, spot: Spot) -> Range<Spot> {
        self.expand(spot, |text, at| {
            let words = text.string.split_word_bound_indices();
            let word =
                words.take_while(|&(start, word)| start < at || (start == at && word != "\n"));
            word.last().map_or(at..at, |(start, word)| start..start + word.len())
        })
    }

    /// The paragraph, table cell or line of code around a spot, for a triple click.
    pub fn paragraph_at(&mut self, spot: Spot) -> Range<Spot> {
        self.expand(spot, |text, at| {
            let string = &text.string;
            if !text.is_code() {
                return 0..string.len();
            }
            let start = string[..at].rfind('\n').map_or(0, |newline| newline + 1);
            start..string[at..].find('\n').map_or(string.len(), |newline| at + newline)
        })
    }

    fn expand(&mut self, spot: Spot, around: fn(&Text, usize) -> Range<usize>) -> Range<Spot> {
        self.recompose();
        let block = self.composition.blocks.get(self.block_of(spot));
        let texts =
            block.filter(|block| block.start.section == spot.section).map(|b| b.content.texts());
        let texts = texts.unwrap_or_default().iter().filter(|text| !text.is_empty());
        let nearest = texts.reduce(|a, b| if b.source_of(0) <= spot.offset { b } else { a });
        let Some(text) = nearest else { return spot..spot };
        let source = text.source_range(around(text, text.shown_of(spot.offset)));
        spot.at(source.start)..spot.at(source.end)
    }

    /// The text as shown, without markup, headers, buttons or what is folded away. That of a prompt
    /// is as it was typed, and whole.
    pub fn text_between(&self, range: Range<Spot>) -> String {
        if self.standing == (Standing::HeadsUndone { is_open: false }) {
            return String::new();
        } else if let (Role::User, Some(typed)) =
            (self.row.role, self.source().extract(Section::Body))
        {
            let Range { start, end } = within(&range, typed.spot(0));
            let byte = |at: u32| {
                typed.text.floor_char_boundary(at.saturating_sub(typed.spot(0).offset) as usize)
            };
            return typed.text.get(byte(start)..byte(end)).unwrap_or_default().into();
        }
        let mut fresh = Composition::default();
        let composition = if self.change == Staleness::None {
            &self.composition
        } else {
            compose(self.source(), &mut fresh);
            &fresh
        };
        let mut copy = String::new();
        let blocks =
            &composition.blocks[..composition.blocks.partition_point(|it| it.start < range.end)];
        // Words out of one item are no list.
        let with_markers = blocks.last().is_some_and(|last| range.start < last.start);
        for block in blocks {
            copy_block(block, &range, with_markers, &mut copy);
        }
        copy
    }
}

/// The source bytes of a section that lie in a range.
pub(super) fn within(range: &Range<Spot>, section: Spot) -> Range<u32> {
    let clamp = |spot: Spot| spot.clamp(section.at(0), section.at(u32::MAX)).offset;
    clamp(range.start)..clamp(range.end)
}

fn copy_block(block: &Block, range: &Range<Spot>, with_markers: bool, copy: &mut String) {
    let source = within(range, block.start);
    // Some blocks end in a newline of their own.
    let ends_line = copy.ends_with('\n');
    let mut separator = block
        .separator
        .strip_prefix('\n')
        .filter(|_| ends_line)
        .unwrap_or(block.separator)
        .to_owned();
    let mut marker = block.marker.as_ref().filter(|_| with_markers);
    for text in block.content.texts() {
        let shown = text.shown_of(source.start)..text.shown_of(source.end);
        if !shown.is_empty() {
            if !copy.is_empty() {
                copy.push_str(&separator);
            }
            if let Some(marker) = marker.take().filter(|_| shown.start == 0) {
                let indent = "   ".repeat(usize::from(block.list_depth).saturating_sub(1));
                copy.extend([&indent, marker.text(), " "]);
            }
            copy.push_str(&text.string[shown]);
            separator.clear();
        }
        separator.push('\t');
    }
}
