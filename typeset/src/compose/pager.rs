//! The line under a text that is only partly here.

use super::{Composition, sections::Extract};
use crate::{
    Target,
    block::{Bar, BlockButton},
    text::{Look, Text},
    theme::Ink,
};

impl Composition {
    /// Says how much of a text is shown, and leads to the rest.
    pub(super) fn pager(&mut self, extract: Extract) {
        if extract.is_whole() {
            return;
        }
        let Extract { raw_row: row, start, total_bytes, .. } = extract;
        let piece = |words, offset| BlockButton::Worded(words, Target::Piece { row, offset });
        let buttons = [
            start.checked_sub(1).map(|offset| piece("Back", offset)),
            (extract.end() < total_bytes).then(|| piece("More", extract.end())),
            Some(BlockButton::Worded("Copy all", Target::CopyWhole(row))),
        ];
        let (end, total) = (size(extract.end()), size(total_bytes));
        let words = match start {
            0 => format!("First {end} of {total}"),
            _ => format!("{} to {end} of {total}", size(start)),
        };
        let bar = Bar::caption(Text::plain(&words, Look::inked(Ink::Muted)), 32.0);
        let end = extract.spot(extract.text.len());
        self.pad_next(2.0);
        let buttons = buttons.into_iter().flatten().collect();
        self.bar(end.at(end.offset + 1), Bar { buttons, ..bar });
    }
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} bytes"),
        1024..0x10_0000 => format!("{} KB", (bytes + 512) / 1024),
        _ => {
            let hundredths = bytes.saturating_mul(100) >> 20;
            format!("{}.{:02} MB", hundredths / 100, hundredths % 100)
        }
    }
}
