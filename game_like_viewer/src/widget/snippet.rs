//! One line of text with a match marked in it.

use ringside_components::screen::{CssRect, CssSize};
use ringside_typeset::{Color, Label, LabelStyle};

use super::{Node, Ui, node::Widget};

/// What stands before a match takes at most this share of a line that has to be cut.
const LEAD_SHARE: f32 = 0.4;

struct Snippet<'a> {
    parts: [&'a str; 3],
    style: LabelStyle,
    color: Color,
}

/// The words before a match, the match and the rest. Both ends give way to the match.
pub fn snippet(parts: [&str; 3], style: LabelStyle, color: Color) -> Node<'_> {
    Node::of(Snippet { parts, style, color })
}

impl Snippet<'_> {
    /// The line, and the length of what stands before the match in it.
    fn set(&self, ui: &mut Ui, width: f32) -> (Label, usize) {
        let ([before, marked, after], mut lead) = (self.parts, self.parts[0].to_owned());
        let mut width_of = |text: &str| {
            let uncut = ui.line(text, self.style, 2.0 * width);
            ui.size(&uncut).width
        };
        let room = (width - width_of(&format!("{marked}{after}"))).max(width * LEAD_SHARE);
        // Scripts without spaces are cut at any character.
        let mut words =
            before.split_inclusive(|it: char| !it.is_alphanumeric() || it.len_utf8() > 2);
        while width_of(&lead) > room && words.next().is_some() {
            lead = std::iter::once("…").chain(words.clone()).collect();
        }
        (ui.line(&format!("{lead}{marked}{after}"), self.style, width), lead.len())
    }
}

impl Widget for Snippet<'_> {
    fn size(&self, ui: &mut Ui, room: f32) -> CssSize {
        let (label, _) = self.set(ui, room);
        ui.size(&label)
    }

    fn draw(self: Box<Self>, ui: &mut Ui, rect: CssRect) {
        let (label, start) = self.set(ui, rect.width());
        ui.tint(&label, rect, start..start + self.parts[1].len(), ui.palette().hit(true));
        ui.place(&label, rect, 0.0, self.color);
    }
}
