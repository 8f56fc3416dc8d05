//! The texts of a row, and which part of each is at hand.

use ringside_protocol::{ObjectId, Piece, RawRow, Row, ToolBody};

use crate::{Bookmarking, Fold, Spot, Standing, Surroundings};

/// The parts of a row, which [`Spot::section`] numbers in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Header,
    Body,
    Images,
    Call(u32),
    Input(u32),
    Output(u32),
    Attachments(u32),
}

impl Section {
    pub fn of(spot: Spot) -> Self {
        let call = (spot.section / 4).saturating_sub(1);
        match (spot.section, spot.section % 4) {
            (0, _) => Self::Header,
            (1, _) => Self::Body,
            (2 | 3, _) => Self::Images,
            (_, 0) => Self::Call(call),
            (_, 1) => Self::Input(call),
            (_, 2) => Self::Output(call),
            (_, _) => Self::Attachments(call),
        }
    }

    pub fn start(self) -> Spot {
        let section = match self {
            Self::Header => 0,
            Self::Body => 1,
            Self::Images => 2,
            Self::Call(call) => 4 * call + 4,
            Self::Input(call) => 4 * call + 5,
            Self::Output(call) => 4 * call + 6,
            Self::Attachments(call) => 4 * call + 7,
        };
        Spot { section, offset: 0 }
    }

    /// The folds that must be open to show it.
    pub fn folds(self) -> impl Iterator<Item = Fold> {
        let call = match self {
            Self::Input(call) | Self::Output(call) | Self::Attachments(call) => Some(call),
            Self::Header | Self::Body | Self::Images | Self::Call(_) => None,
        };
        (self != Self::Header).then_some(Fold::Row).into_iter().chain(call.map(Fold::Call))
    }
}

/// A row, and what the reader has done to it.
#[derive(Clone, Copy)]
pub struct RowContent<'a> {
    pub object: &'a ObjectId,
    pub row: &'a Row,
    pub open: &'a [Fold],
    pub pieces: &'a [(RawRow, Piece)],
    pub standing: Standing,
    pub bookmarking: &'a Bookmarking,
    pub surroundings: &'a Surroundings,
}

/// The part of a raw row's text that is at hand.
#[derive(Clone, Copy)]
pub struct Extract<'a> {
    pub section: Section,
    pub raw_row: RawRow,
    pub text: &'a str,
    pub start: u64,
    pub total_bytes: u64,
}

impl Extract<'_> {
    pub fn end(self) -> u64 {
        self.start.saturating_add(self.text.len() as u64)
    }

    pub fn is_whole(self) -> bool {
        self.start == 0 && self.end() >= self.total_bytes
    }

    /// The spot of a byte of `text`.
    pub fn spot(self, byte: usize) -> Spot {
        let start = self.start.min(u64::from(u32::MAX).saturating_sub(self.text.len() as u64 + 1));
        self.section.start().at((start + byte.min(self.text.len()) as u64) as u32)
    }
}

impl<'a> RowContent<'a> {
    pub fn is_open(self, fold: Fold) -> bool {
        match (fold, self.standing) {
            (Fold::Undone, Standing::HeadsUndone { is_open }) => is_open,
            _ => self.open.contains(&fold),
        }
    }

    pub fn is_undone(self) -> bool {
        self.standing != Standing::Stands
    }

    pub fn body(self, section: Section) -> Option<&'a ToolBody> {
        match section {
            Section::Input(call) => self.row.calls.get(call as usize)?.input.as_ref(),
            Section::Output(call) => self.row.calls.get(call as usize)?.output.as_ref(),
            _ => None,
        }
    }

    pub fn extract(self, section: Section) -> Option<Extract<'a>> {
        let row = self.row;
        let (raw_row, text, total_bytes) = if section == Section::Body && row.calls.is_empty() {
            (row.raw_start, &row.text, row.total_bytes.unwrap_or(0))
        } else {
            self.body(section).map(|body| (body.row, &body.preview, body.total_bytes))?
        };
        Some(match self.pieces.iter().find(|(owner, _)| *owner == raw_row) {
            Some((_, Piece { text, start, total_bytes, .. })) => {
                Extract { section, raw_row, text, start: *start, total_bytes: *total_bytes }
            }
            None => Extract { section, raw_row, text, start: 0, total_bytes },
        })
    }

    pub fn extracts(self) -> impl Iterator<Item = Extract<'a>> {
        let calls =
            (0..self.row.calls.len() as u32).flat_map(|n| [Section::Input(n), Section::Output(n)]);
        [Section::Body].into_iter().chain(calls).filter_map(move |section| self.extract(section))
    }
}
