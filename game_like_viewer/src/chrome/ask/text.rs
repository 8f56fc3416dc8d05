//! The words of a question, in paragraphs that scroll. Nothing in them is cut or left invisible.

use std::fmt::Write;

use ringside_components::{screen::CssRect, steering::AskView};
use ringside_protocol::{Ask, BodyKind};
use ringside_typeset::{Color, Label, LabelStyle, Palette};

use crate::chrome::{
    cut::Cut,
    pen::{BODY, CODE, Pen, TITLE},
};

/// Well within what the typesetter sets as one label.
const PARAGRAPH_BYTES: usize = 3000;
const SECTION_GAP: f32 = 8.0;
const DETAIL: LabelStyle = LabelStyle { size: 12.5, ..CODE };

struct Paragraph {
    text: String,
    style: LabelStyle,
    color: Color,
    gap_below: f32,
}

pub struct AskText {
    paragraphs: Vec<Paragraph>,
    width: f32,
}

impl AskText {
    /// `notes` are about the choices, and come last so that they stand beside the buttons.
    pub fn new(ask: &Ask, notes: &[&str], palette: &Palette, width: f32) -> Self {
        let mut text = Self { paragraphs: Vec::new(), width };
        text.section(&ask.title, TITLE, |_| palette.strong);
        text.section(&ask.detail, DETAIL, |line| match (ask.kind, line.as_bytes()) {
            (BodyKind::Diff, [b'+', ..]) => palette.inserted(),
            (BodyKind::Diff, [b'-', ..]) => palette.deleted(),
            (BodyKind::Diff, [b'@', b'@', ..]) => palette.muted,
            _ => palette.text,
        });
        notes.iter().for_each(|note| text.section(note, BODY, |_| palette.warm));
        text
    }

    fn section(&mut self, text: &str, style: LabelStyle, color_of: impl Fn(&str) -> Color) {
        for line in text.lines() {
            let (color, line) = (color_of(line), visible(line));
            let mut rest = line.as_str();
            loop {
                let text;
                (text, rest) = rest.split_at(rest.floor_char_boundary(PARAGRAPH_BYTES));
                self.paragraphs.push(Paragraph { text: text.into(), style, color, gap_below: 0.0 });
                if rest.is_empty() {
                    break;
                }
            }
        }
        if let Some(last) = self.paragraphs.last_mut() {
            last.gap_below = SECTION_GAP;
        }
    }

    fn set(&self, pen: &mut Pen, index: usize) -> (Label, f32) {
        let Paragraph { text, style, gap_below, .. } = &self.paragraphs[index];
        let label = pen.paragraph(text, *style, self.width);
        let height = pen.size(&label).height + gap_below;
        (label, height)
    }

    /// The height from a paragraph to the end, measured only until it exceeds `enough`.
    pub fn height_from(&self, pen: &mut Pen, first: usize, enough: f32) -> f32 {
        let mut height = 0.0;
        for index in first..self.paragraphs.len() {
            height += self.set(pen, index).1;
            if height > enough {
                break;
            }
        }
        height
    }

    /// Brings the view within the text, and says whether it shows the end.
    pub fn clamp(&self, pen: &mut Pen, view: &mut AskView) -> bool {
        let last = self.paragraphs.len().saturating_sub(1);
        view.paragraph = view.paragraph.min(last);
        let wanted = view.offset.max(0.0) + view.height;
        let most = self.height_from(pen, view.paragraph, wanted + 1.0) - view.height;
        let shows_end = view.offset.max(0.0) >= most - 0.5;
        view.offset = view.offset.min(most);
        while view.offset < 0.0 && view.paragraph > 0 {
            view.paragraph -= 1;
            view.offset += self.set(pen, view.paragraph).1;
        }
        view.offset = view.offset.max(0.0);
        while view.paragraph < last
            && let (_, height) = self.set(pen, view.paragraph)
            && view.offset >= height
        {
            (view.paragraph, view.offset) = (view.paragraph + 1, view.offset - height);
        }
        shows_end
    }

    pub fn draw(&self, pen: &mut Pen, rect: CssRect, view: &AskView) {
        let mut rest = rect;
        rest.min.y -= view.offset;
        pen.clipped(rect, |pen| {
            for (index, paragraph) in self.paragraphs.iter().enumerate().skip(view.paragraph) {
                if rest.min.y >= rect.max.y {
                    break;
                }
                let (label, height) = self.set(pen, index);
                let line = rest.cut_top(height).cut_top(height - paragraph.gap_below);
                pen.place(&label, line, 0.0, paragraph.color);
            }
        });
    }
}

/// Spells out the characters that would draw nothing, or would reorder those around them.
fn visible(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    for character in line.chars() {
        let is_format = matches!(character,
            '\u{AD}' | '\u{61C}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}'
            | '\u{2060}'..='\u{2069}' | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}');
        match character {
            '\t' => shown.push_str("    "),
            _ if is_format || character.is_control() => {
                _ = write!(shown, "<U+{:04X}>", u32::from(character));
            }
            _ => shown.push(character),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_would_hide_or_reorder_text_is_spelt_out() {
        let shown = super::visible("ls\r\x1B[2K\u{202E}fr- mr\té");
        assert_eq!(shown, "ls<U+000D><U+001B>[2K<U+202E>fr- mr    é");
    }
}
