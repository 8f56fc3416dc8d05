//! Text: one line that is cut short, or a paragraph that wraps.

use std::{borrow::Cow, cell::Cell};

use ringside_components::screen::{CssRect, CssSize};
use ringside_typeset::{Color, Label, LabelStyle};

use super::{Node, Ui, layout::TOLERANCE, node::Widget};

/// Text at the left of its box, halfway down.
pub struct TextView<'a> {
    words: Cow<'a, str>,
    shorter: Vec<String>,
    style: LabelStyle,
    color: Color,
    wraps: bool,
    align: f32,
    /// As it was last set. In a box that was fitted to it, setting it anew could break it otherwise.
    last_set: Cell<Option<Label>>,
}

impl<'a> TextView<'a> {
    /// One line, which ends in an ellipsis if it does not fit.
    pub fn line(words: impl Into<Cow<'a, str>>, style: LabelStyle, color: Color) -> Self {
        let (words, shorter, last_set) = (words.into(), Vec::new(), Cell::new(None));
        Self { words, shorter, style, color, wraps: false, align: 0.0, last_set }
    }

    /// As many lines as it takes.
    pub fn paragraph(words: impl Into<Cow<'a, str>>, style: LabelStyle, color: Color) -> Self {
        Self { wraps: true, ..Self::line(words, style, color) }
    }

    /// Gives a line other wordings, longest first, to try before it is cut.
    pub fn or_shorter(self, shorter: impl IntoIterator<Item = String>) -> Self {
        Self { shorter: shorter.into_iter().collect(), ..self }
    }

    /// Puts it in the middle of its box.
    pub fn centred(self) -> Self {
        Self { align: 0.5, ..self }
    }

    /// Its box, to be sized or decorated.
    pub fn node(self) -> Node<'a> {
        Node::of(self)
    }

    fn set(&self, ui: &mut Ui, width: f32) -> Label {
        let is_fitted = |label: &Label| (ui.size(label).width - width).abs() < TOLERANCE;
        let label = self.last_set.take().filter(is_fitted).unwrap_or_else(|| match self.wraps {
            true => ui.paragraph(&self.words, self.style, width),
            false => {
                let words = self.wording(ui, width);
                ui.line(words, self.style, width)
            }
        });
        self.last_set.set(Some(label.clone()));
        label
    }

    /// The first wording that fits, else the last.
    fn wording(&self, ui: &mut Ui, width: f32) -> &str {
        let mut words = &*self.words;
        for shorter in &self.shorter {
            let uncut = ui.line(words, self.style, 2.0 * width);
            if ui.size(&uncut).width <= width {
                break;
            }
            words = shorter;
        }
        words
    }
}

impl Widget for TextView<'_> {
    fn size(&self, ui: &mut Ui, room: f32) -> CssSize {
        let label = self.set(ui, room);
        ui.size(&label)
    }

    fn draw(self: Box<Self>, ui: &mut Ui, rect: CssRect) {
        let label = self.set(ui, rect.width());
        ui.place(&label, rect, self.align, self.color);
    }
}

impl<'a> From<TextView<'a>> for Node<'a> {
    fn from(text: TextView<'a>) -> Self {
        text.node()
    }
}
