//! A line of code, with its syntax colours and some words tinted. It wraps.

use ringside_components::screen::{CssRect, CssSize};
use ringside_protocol::DiffLine;
use ringside_typeset::{Color, LabelStyle};

use super::{Node, Ui, node::Widget};

struct CodeLine<'a> {
    line: &'a DiffLine,
    style: LabelStyle,
    tint: Color,
}

/// `tint` goes behind the words that were changed.
pub fn code_line(line: &DiffLine, style: LabelStyle, tint: Color) -> Node<'_> {
    Node::of(CodeLine { line, style, tint })
}

impl Widget for CodeLine<'_> {
    fn size(&self, ui: &mut Ui, room: f32) -> CssSize {
        let label = ui.paragraph(&self.line.text, self.style, room);
        ui.size(&label)
    }

    fn draw(self: Box<Self>, ui: &mut Ui, rect: CssRect) {
        let label = ui.paragraph(&self.line.text, self.style, rect.width());
        for &(start, end) in &self.line.words {
            ui.tint(&label, rect, start as usize..end as usize, self.tint);
        }
        ui.place_code(&label, rect, 0.0, (ui.palette().text, &self.line.spans));
    }
}
