//! The words of a question, in paragraphs that scroll. Nothing in them is cut or left invisible.

use std::fmt::Write;

use ringside_components::steering::AskView;
use ringside_protocol::{Ask, BodyKind};
use ringside_typeset::{Color, LabelStyle, Palette};

use crate::widget::{BODY, CODE, TITLE, TextView, VirtualList};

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

/// `notes` are about the choices, and come last so that they stand beside the buttons.
pub(super) fn paragraphs<'a>(ask: &Ask, notes: &[&str], palette: &Palette) -> VirtualList<'a> {
    let mut all = section(&ask.title, TITLE, |_| palette.strong);
    all.extend(section(&ask.detail, DETAIL, |line| match (ask.kind, line.as_bytes()) {
        (BodyKind::Diff, [b'+', ..]) => palette.inserted(),
        (BodyKind::Diff, [b'-', ..]) => palette.deleted(),
        (BodyKind::Diff, [b'@', b'@', ..]) => palette.muted,
        _ => palette.text,
    }));
    all.extend(notes.iter().flat_map(|note| section(note, BODY, |_| palette.warm)));
    VirtualList::new(AskView::SCROLL, all.len(), move |_, index| {
        let Paragraph { text, style, color, gap_below } = &all[index];
        TextView::paragraph(text.clone(), *style, *color)
            .node()
            .padding([0.0, 0.0, *gap_below, 0.0])
    })
}

fn section(text: &str, style: LabelStyle, color_of: impl Fn(&str) -> Color) -> Vec<Paragraph> {
    let mut paragraphs = Vec::new();
    for line in text.lines() {
        let (color, line) = (color_of(line), visible(line));
        let mut rest = line.as_str();
        loop {
            let text;
            (text, rest) = rest.split_at(rest.floor_char_boundary(PARAGRAPH_BYTES));
            paragraphs.push(Paragraph { text: text.into(), style, color, gap_below: 0.0 });
            if rest.is_empty() {
                break;
            }
        }
    }
    if let Some(last) = paragraphs.last_mut() {
        last.gap_below = SECTION_GAP;
    }
    paragraphs
}

/// Spells out the characters that would draw nothing, or would reorder those around them.
fn visible(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    for character in line.chars() {
        let is_format = matches!(character,
            '\u{AD}' | '\u{61C}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}' | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}');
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
        let shown = super::visible("ls\r\x1B[2K\u{202E}fr- mr\té\u{206A}");
        assert_eq!(shown, "ls<U+000D><U+001B>[2K<U+202E>fr- mr    é<U+206A>");
    }
}
