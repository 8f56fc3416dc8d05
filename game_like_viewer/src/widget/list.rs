//! A scrolling list that builds only the items on screen.

use ringside_components::{
    screen::{CssRect, CssSize},
    scroll::ScrollKey,
};

use super::{Node, Ui, faded, node::Widget};
use crate::strips::CutStrips;

const SHORTEST_THUMB: f32 = 24.0;

type BuildItem<'a> = Box<dyn Fn(&Ui, usize) -> Node<'a> + 'a>;

/// A list of any length. Its place is an item and an offset into it, so it is never measured whole.
pub struct VirtualList<'a> {
    key: ScrollKey,
    count: usize,
    item: BuildItem<'a>,
    /// That of every item, if they are all alike.
    item_height: Option<f32>,
    has_thumb: bool,
    trailer: Option<Node<'a>>,
}

/// Which ends of a list are on screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShownEnds {
    pub start: bool,
    pub end: bool,
}

impl<'a> VirtualList<'a> {
    /// A list of `count` items, each as high as its content.
    pub fn new(key: ScrollKey, count: usize, item: impl Fn(&Ui, usize) -> Node<'a> + 'a) -> Self {
        Self {
            key,
            count,
            item: Box::new(item),
            item_height: None,
            has_thumb: false,
            trailer: None,
        }
    }

    /// Gives every item one height, so that none has to be built to be scrolled past.
    pub fn item_height(self, height: f32) -> Self {
        Self { item_height: Some(height), ..self }
    }

    /// Shows how far it is scrolled, which needs items of one height.
    pub fn with_thumb(self) -> Self {
        Self { has_thumb: true, ..self }
    }

    /// Puts something after the last item, where the items leave room for it.
    pub fn trailer(self, trailer: Node<'a>) -> Self {
        Self { trailer: Some(trailer), ..self }
    }

    /// Its box, to be sized or decorated.
    pub fn node(self) -> Node<'a> {
        Node::of(self).clip()
    }

    fn height_of(&self, ui: &mut Ui, index: usize, width: f32) -> f32 {
        self.item_height.unwrap_or_else(|| (self.item)(ui, index).measure(ui, width).height)
    }

    /// The height from an item to the end, measured only until it exceeds `enough`.
    pub fn height_from(&self, ui: &mut Ui, first: usize, width: f32, enough: f32) -> f32 {
        let mut height = 0.0;
        for index in first..self.count {
            height += self.height_of(ui, index, width);
            if height > enough {
                break;
            }
        }
        height
    }

    /// Brings its scroll within its items, for a box of this size.
    pub fn settle(&self, ui: &mut Ui, size: CssSize) -> ShownEnds {
        self.reveal(ui, size);
        let scroll = ui.scrolls.of(self.key);
        let (item, offset) = (scroll.item, scroll.offset);
        let (item, wanted) = self.normalized(ui, item.min(self.count), offset, size.width);
        let enough = wanted.max(0.0) + size.height + 1.0;
        let most = self.height_from(ui, item, size.width, enough) - size.height;
        let (item, offset) = self.normalized(ui, item, wanted.min(most), size.width);

        let scroll = ui.scrolls.of(self.key);
        if !(0.0..=most).contains(&wanted) {
            scroll.motion.stop();
        }
        (scroll.item, scroll.offset, scroll.height) = (item, offset.max(0.0), size.height);
        ShownEnds { start: item == 0 && offset <= 0.0, end: wanted.max(0.0) >= most - 0.5 }
    }

    /// Scrolls no further than it takes to show all of the item that was asked for, if one was.
    fn reveal(&self, ui: &mut Ui, size: CssSize) {
        let scroll = ui.scrolls.of(self.key);
        let Some(index) = scroll.revealed.take().filter(|&index| index < self.count) else {
            return;
        };
        let now = (scroll.item, scroll.offset);
        let from_bottom = self.height_of(ui, index, size.width) - size.height;
        let at_bottom = self.normalized(ui, index, from_bottom, size.width);
        let scroll = ui.scrolls.of(self.key);
        if now > (index, 0.0) {
            (scroll.item, scroll.offset) = (index, 0.0);
        } else if now < at_bottom {
            (scroll.item, scroll.offset) = at_bottom;
        }
    }

    /// The same place, named by the item that it lies in, or else by the first or the last.
    fn normalized(
        &self,
        ui: &mut Ui,
        mut item: usize,
        mut offset: f32,
        width: f32,
    ) -> (usize, f32) {
        while offset < 0.0 && item > 0 {
            item -= 1;
            offset += self.height_of(ui, item, width);
        }
        while item + 1 < self.count
            && let height = self.height_of(ui, item, width)
            && offset >= height
        {
            (item, offset) = (item + 1, offset - height);
        }
        (item, offset)
    }

    fn draw_thumb(&self, ui: &mut Ui, mut rect: CssRect, item_height: f32) {
        let (whole, shown) = (self.count as f32 * item_height, rect.height());
        if whole > shown {
            let length = (shown * shown / whole).max(SHORTEST_THUMB);
            let share = ui.scrolls.distance(self.key, item_height) / (whole - shown);
            let mut thumb = rect.cut_right(5.0).cut_left(3.0);
            thumb.min.y += share * (shown - length);
            ui.fill(thumb.cut_top(length), 1.5, faded(ui.palette().muted, 0.5));
        }
    }
}

impl Widget for VirtualList<'_> {
    /// A list takes the height that it is given.
    fn size(&self, _: &mut Ui, room: f32) -> CssSize {
        CssSize::new(room, 0.0)
    }

    fn draw(mut self: Box<Self>, ui: &mut Ui, rect: CssRect) {
        self.settle(ui, rect.size());
        let (scroll, mut rest) = (ui.scrolls.of(self.key), rect);
        rest.min.y -= scroll.offset;
        for index in scroll.item..self.count {
            if rest.min.y >= rect.max.y {
                break;
            }
            let item = (self.item)(ui, index);
            let height = self.item_height.unwrap_or_else(|| item.measure(ui, rect.width()).height);
            ui.show(item, rest.cut_top(height));
        }
        if let Some(trailer) = self.trailer.take() {
            ui.show(trailer.align(0.0, 0.0), rest);
        }
        if let Some(item_height) = self.item_height.filter(|_| self.has_thumb) {
            self.draw_thumb(ui, rect, item_height);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::widget::{space, tests::with_ui};

    const KEY: ScrollKey = ScrollKey("test");
    const SIZE: CssSize = CssSize::new(100.0, 45.0);

    #[test]
    fn a_scroll_stops_at_either_end() {
        let settled = with_ui(|ui| {
            let list = VirtualList::new(KEY, 10, |_, _| space(20.0));
            [50.0, 9000.0, -20.0, -9000.0].map(|distance| {
                ui.scrolls.of(KEY).offset += distance;
                let ShownEnds { start, end } = list.settle(ui, SIZE);
                (ui.scrolls.distance(KEY, 20.0), start, end)
            })
        });
        assert_eq!(
            settled,
            [(50.0, false, false), (155.0, false, true), (135.0, false, false), (0.0, true, false)]
        );
    }

    #[test]
    fn only_the_items_on_screen_are_built() {
        let built = with_ui(|ui| {
            let built = Cell::new(0);
            let list = VirtualList::new(KEY, 1_000_000, |_, _| {
                built.update(|count| count + 1);
                space(20.0)
            });
            ui.scrolls.of(KEY).item = 500_000;
            ui.show(list.item_height(20.0).node(), CssRect::from_size(SIZE));
            built.get()
        });
        assert_eq!(built, 3);
    }
}
