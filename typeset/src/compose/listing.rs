//! Monospaced text on a panel: code, diffs and terminal output.

use std::sync::Arc;

use super::Composition;
use crate::{
    Spot, Target,
    block::{Bar, BlockButton, Code, FrameKind, Margins, Prose},
    highlights::Listing,
    layout::PANEL_PADDING,
    text::{Look, Metrics, Text},
    theme::{Hue, Ink},
};

const CAPTION_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Coloring<'a> {
    /// The text has its colours already, or none.
    AsIs,
    Diff,
    Language(&'a str),
}

impl<'a> Coloring<'a> {
    pub fn of(language: &'a str) -> Self {
        match language {
            "" | "text" | "txt" | "plain" | "plaintext" => Self::AsIs,
            "diff" | "patch" => Self::Diff,
            _ if language.len() > CAPTION_BYTES => Self::AsIs,
            _ => Self::Language(language),
        }
    }
}

pub struct Panel<'a> {
    pub start: Spot,
    pub caption: &'a str,
    pub text: Text,
    pub coloring: Coloring<'a>,
    /// What the copy button does, if the text is not all there is to copy.
    pub copy: Option<Target>,
}

impl Composition {
    pub(super) fn panel(&mut self, Panel { start, caption, text: whole, coloring, copy }: Panel) {
        let mut text = Text::default();
        let shown = whole.string.strip_suffix('\n').unwrap_or(&whole.string);
        if coloring == Coloring::Diff {
            color_diff(&whole, shown, &mut text);
        } else {
            text.append_as_is(&whole, 0..shown.len());
        }
        let code = match coloring {
            Coloring::Language(language) if !shown.is_empty() => {
                Some(Code { listing: Arc::new(Listing::new(language, shown)), text: text.clone() })
            }
            _ => None,
        };
        self.open(FrameKind::Panel, 2.0, Margins { left: PANEL_PADDING, right: 4.0 }, code);
        let caption = &caption[..caption.floor_char_boundary(CAPTION_BYTES)];
        let buttons = vec![BlockButton::Copy(copy.unwrap_or_else(|| Target::Copy(shown.into())))];
        let header = Bar::caption(Text::plain(caption, Look::inked(Ink::Muted)), 30.0);
        self.bar(start, Bar { buttons, ..header });
        self.placement.margins.right += PANEL_PADDING - 4.0;
        if !text.is_empty() {
            let (start, is_diff) = (start.at(text.source_of(0)), coloring == Coloring::Diff);
            self.prose(start, Prose { is_diff, ..Prose::new(text, Metrics::CODE) });
        }
        self.close(if shown.is_empty() { 2.0 } else { 11.0 });
    }
}

fn color_diff(whole: &Text, shown: &str, colored: &mut Text) {
    let mut at = 0;
    for line in shown.split_inclusive('\n') {
        let ink = match line.as_bytes() {
            [b'+', ..] => Ink::Hue(Hue::Green),
            [b'-', ..] => Ink::Hue(Hue::Red),
            [b'@', b'@', ..] | [b'\\', ..] => Ink::Muted,
            _ => Ink::Text,
        };
        colored.append(whole, at..at + line.len(), |run| (Look { ink, ..run.look }, None));
        at += line.len();
    }
}
