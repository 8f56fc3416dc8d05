//! The tree that a panel builds: boxes that hold a widget or other boxes.

use ringside_components::screen::{CssRect, CssSize};

use super::{
    Ui,
    layout::{BoxFlow, Length, Rules},
};

/// The content of a [`Node`] that has a size of its own, such as text or a button.
pub trait Widget {
    /// The size that it needs when it may be `room` wide.
    fn size(&self, ui: &mut Ui, room: f32) -> CssSize;

    /// Draws it, and registers its controls.
    fn draw(self: Box<Self>, ui: &mut Ui, rect: CssRect);
}

type Paint<'a> = Box<dyn FnOnce(&mut Ui, CssRect) + 'a>;

/// A box. Along a row or a column it is as long as its content, and otherwise it fills its place.
#[derive(Default)]
pub struct Node<'a> {
    pub(super) rules: Rules,
    pub(super) widget: Option<Box<dyn Widget + 'a>>,
    pub(super) children: Vec<Node<'a>>,
    behind: Vec<Paint<'a>>,
    in_front: Vec<Paint<'a>>,
    clips: bool,
}

/// A box whose children run from left to right.
pub fn row<'a>() -> Node<'a> {
    Node { rules: Rules { flow: BoxFlow::Row, ..Rules::default() }, ..Node::default() }
}

/// A box whose children run from top to bottom.
pub fn column<'a>() -> Node<'a> {
    Node { rules: Rules { flow: BoxFlow::Column, ..Rules::default() }, ..Node::default() }
}

/// A box whose children lie over one another.
pub fn stack<'a>() -> Node<'a> {
    Node::default()
}

/// An empty square, which keeps its neighbours in a row or a column apart.
pub fn space<'a>(length: f32) -> Node<'a> {
    stack().size(length, length)
}

impl<'a> Node<'a> {
    pub(super) fn of(widget: impl Widget + 'a) -> Self {
        Self { widget: Some(Box::new(widget)), ..Self::default() }
    }

    /// Adds a child. Children are drawn, and reached by the Tab key, in the order of adding.
    pub fn child(mut self, child: impl Into<Self>) -> Self {
        self.children.push(child.into());
        self
    }

    /// Adds several children, or an optional one.
    pub fn children(mut self, children: impl IntoIterator<Item: Into<Self>>) -> Self {
        self.children.extend(children.into_iter().map(Into::into));
        self
    }

    /// Fixes its width, padding included.
    pub fn width(mut self, width: f32) -> Self {
        self.rules.width = Length::Fixed(width);
        self
    }

    /// Fixes its height, padding included.
    pub fn height(mut self, height: f32) -> Self {
        self.rules.height = Length::Fixed(height);
        self
    }

    /// Fixes both.
    pub fn size(self, width: f32, height: f32) -> Self {
        self.width(width).height(height)
    }

    /// Makes it as wide as its content, even where it could fill its place.
    pub fn fit_width(mut self) -> Self {
        self.rules.width = Length::Content;
        self
    }

    /// Makes it as high as its content, even where it could fill its place.
    pub fn fit_height(mut self) -> Self {
        self.rules.height = Length::Content;
        self
    }

    /// Gives it an equal share of what the others leave of its row or column.
    pub fn grow(mut self) -> Self {
        self.rules.grows = true;
        self
    }

    /// Packs it against the far end of its row or column, inside those packed there before.
    pub fn at_end(mut self) -> Self {
        self.rules.at_end = true;
        self
    }

    /// Says where it lies in a larger place, from 0 to 1 on each axis. The default is the middle.
    pub fn align(mut self, x: f32, y: f32) -> Self {
        self.rules.align = [x, y];
        self
    }

    /// Keeps its content this far from its left and right sides, and from its top and bottom.
    pub fn pad(self, x: f32, y: f32) -> Self {
        self.padding([y, x, y, x])
    }

    /// Sets the padding at the top, right, bottom and left. With less than none, content overhangs.
    pub fn padding(mut self, padding: [f32; 4]) -> Self {
        self.rules.padding = padding;
        self
    }

    /// Starts another line of its row or column where the children do not fit in one.
    pub fn wrap(mut self) -> Self {
        self.rules.wraps = true;
        self
    }

    /// Cuts off whatever its content draws or registers outside it.
    pub fn clip(self) -> Self {
        Self { clips: true, ..self }
    }

    /// Calls a function with the box's rectangle, before its content is drawn.
    pub fn behind(mut self, paint: impl FnOnce(&mut Ui, CssRect) + 'a) -> Self {
        self.behind.push(Box::new(paint));
        self
    }

    /// Calls a function with the box's rectangle, after its content is drawn.
    pub fn in_front(mut self, paint: impl FnOnce(&mut Ui, CssRect) + 'a) -> Self {
        self.in_front.push(Box::new(paint));
        self
    }

    pub(super) fn draw(self, ui: &mut Ui, rect: CssRect) {
        let inner = self.rules.inner(rect);
        let places = self.place_children(ui, inner);
        let Self { widget, children, behind, in_front, clips, .. } = self;
        let content = |ui: &mut Ui| {
            widget.into_iter().for_each(|widget| widget.draw(ui, inner));
            children.into_iter().zip(places).for_each(|(child, place)| child.draw(ui, place));
        };
        behind.into_iter().for_each(|paint| paint(ui, rect));
        if clips {
            ui.clipped(rect, content);
        } else {
            content(ui);
        }
        in_front.into_iter().for_each(|paint| paint(ui, rect));
    }
}
