//! Gives every node its rectangle.
//!
//! Widths flow down the tree and heights come back up, so text is set at the width that it gets and
//! at no trial widths. Nothing shrinks: what does not fit overflows.

use std::ops::Range;

use ringside_components::screen::{CssPoint, CssRect, CssSize};

use super::{Node, Ui};

/// Absorbs the rounding of sums of lengths, in CSS pixels.
pub(super) const TOLERANCE: f32 = 0.01;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum BoxFlow {
    #[default]
    Stack,
    Row,
    Column,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Length {
    /// That of the content along a row or a column, and that of the place otherwise.
    #[default]
    Auto,
    Content,
    Fixed(f32),
}

/// How a node lies in its parent, and how its children lie in it.
pub(super) struct Rules {
    pub width: Length,
    pub height: Length,
    pub grows: bool,
    pub at_end: bool,
    pub align: [f32; 2],
    pub flow: BoxFlow,
    pub wraps: bool,
    /// Top, right, bottom and left.
    pub padding: [f32; 4],
}

impl Default for Rules {
    fn default() -> Self {
        let (width, height, grows, at_end, flow, wraps, padding) = Default::default();
        Self { width, height, grows, at_end, align: [0.5; 2], flow, wraps, padding }
    }
}

impl Rules {
    /// A rectangle less the padding.
    pub fn inner(&self, rect: CssRect) -> CssRect {
        let [top, right, bottom, left] = self.padding;
        CssRect::new(rect.min + CssSize::new(left, top), rect.max - CssSize::new(right, bottom))
    }
}

impl BoxFlow {
    /// Turns a width and a height into lengths along and across the flow, and back.
    fn orient(self, [a, b]: [f32; 2]) -> [f32; 2] {
        if self == Self::Column { [b, a] } else { [a, b] }
    }
}

impl Node<'_> {
    /// The size that it needs when it may be `room` wide.
    pub fn measure(&self, ui: &mut Ui, room: f32) -> CssSize {
        let Rules { width, height, padding: [top, right, bottom, left], .. } = self.rules;
        let mut padded = |width: f32| {
            self.content_size(ui, width - left - right) + CssSize::new(left + right, top + bottom)
        };
        match (width, height) {
            (Length::Fixed(width), Length::Fixed(height)) => CssSize::new(width, height),
            (Length::Fixed(width), _) => CssSize::new(width, padded(width).height),
            (_, Length::Fixed(height)) => CssSize::new(padded(room).width, height),
            _ => padded(room),
        }
    }

    fn width_in(&self, ui: &mut Ui, room: f32) -> f32 {
        if let Length::Fixed(width) = self.rules.width {
            width
        } else {
            self.measure(ui, room).width
        }
    }

    fn height_in(&self, ui: &mut Ui, room: f32) -> f32 {
        if let Length::Fixed(height) = self.rules.height {
            height
        } else {
            self.measure(ui, room).height
        }
    }

    fn content_size(&self, ui: &mut Ui, room: f32) -> CssSize {
        let own = self.widget.as_ref().map_or(CssSize::zero(), |widget| widget.size(ui, room));
        let mut size = CssSize::zero();
        if self.rules.flow == BoxFlow::Row {
            let widths = self.lengths(ui, CssSize::new(room, 0.0));
            for line in self.lines(&widths, room) {
                size.width = size.width.max(widths[line.clone()].iter().sum());
                size.height += self.thickness(ui, line, &widths, room);
            }
        } else {
            for child in &self.children {
                let child = child.measure(ui, room);
                let below = if self.rules.flow == BoxFlow::Column { size.height } else { 0.0 };
                size = size.max(CssSize::new(child.width, below + child.height));
            }
        }
        size.max(own)
    }

    /// The length of each child along the flow.
    fn lengths(&self, ui: &mut Ui, inner: CssSize) -> Vec<f32> {
        let length = |child: &Node| match self.rules.flow {
            _ if child.rules.grows => 0.0,
            BoxFlow::Column => child.height_in(ui, inner.width),
            _ => child.width_in(ui, inner.width),
        };
        let mut lengths: Vec<_> = self.children.iter().map(length).collect();
        let spare = self.rules.flow.orient(inner.to_array())[0] - lengths.iter().sum::<f32>();
        let growers = self.children.iter().filter(|child| child.rules.grows).count();
        for (length, _) in lengths.iter_mut().zip(&self.children).filter(|(_, it)| it.rules.grows) {
            *length = spare.max(0.0) / growers as f32;
        }
        lengths
    }

    fn lines(&self, lengths: &[f32], room: f32) -> Vec<Range<usize>> {
        wrap_lines(lengths, if self.rules.wraps { room } else { f32::INFINITY })
    }

    /// The room that a line of children needs across the flow.
    fn thickness(&self, ui: &mut Ui, line: Range<usize>, lengths: &[f32], width: f32) -> f32 {
        let across = |index: usize| match self.rules.flow {
            BoxFlow::Column => self.children[index].width_in(ui, width),
            _ => self.children[index].height_in(ui, lengths[index]),
        };
        line.map(across).fold(0.0, f32::max)
    }

    /// Its rectangle in the place that it is given.
    pub(super) fn place_in(&self, ui: &mut Ui, place: CssRect) -> CssRect {
        let Rules { width, height, align: [x, y], .. } = self.rules;
        let width =
            if width == Length::Auto { place.width() } else { self.width_in(ui, place.width()) };
        let height =
            if height == Length::Auto { place.height() } else { self.height_in(ui, width) };
        let offset = CssSize::new((place.width() - width) * x, (place.height() - height) * y);
        CssRect::from_origin_and_size(place.min + offset, CssSize::new(width, height))
    }

    /// The rectangles of its children, given the one inside its padding.
    pub(super) fn place_children(&self, ui: &mut Ui, inner: CssRect) -> Vec<CssRect> {
        let flow = self.rules.flow;
        if flow == BoxFlow::Stack {
            return self.children.iter().map(|child| child.place_in(ui, inner)).collect();
        }
        let lengths = self.lengths(ui, inner.size());
        let ([first, mut near], [last, far]) =
            (flow.orient(inner.min.to_array()), flow.orient(inner.max.to_array()));
        let mut places = Vec::with_capacity(self.children.len());
        for line in self.lines(&lengths, last - first) {
            let thickness = match self.rules.wraps {
                true => self.thickness(ui, line.clone(), &lengths, inner.width()),
                false => far - near,
            };
            let mut free = first..last;
            for (child, &length) in self.children[line.clone()].iter().zip(&lengths[line]) {
                let start = take(&mut free, length, child.rules.at_end);
                let origin = CssPoint::from(flow.orient([start, near]));
                let size = CssSize::from(flow.orient([length, thickness]));
                places.push(child.place_in(ui, CssRect::from_origin_and_size(origin, size)));
            }
            near += thickness;
        }
        places
    }
}

/// Takes a length off one end of a range, and tells where it starts.
fn take(free: &mut Range<f32>, length: f32, at_end: bool) -> f32 {
    if at_end {
        free.end -= length;
        free.end
    } else {
        let start = free.start;
        free.start += length;
        start
    }
}

/// Divides things of these lengths into lines no longer than `room`. A longer one stands alone.
pub fn wrap_lines(lengths: &[f32], room: f32) -> Vec<Range<usize>> {
    let (mut lines, mut used) = (Vec::<Range<usize>>::new(), 0.0);
    for (index, length) in lengths.iter().enumerate() {
        used += length;
        match lines.last_mut() {
            Some(line) if used <= room + TOLERANCE => line.end += 1,
            _ => {
                lines.push(index..index + 1);
                used = *length;
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::widget::{column, row, space, stack, tests::with_ui};

    /// Each child's left, top, width and height in a box of 100 by 50.
    fn places(node: fn() -> Node<'static>) -> Vec<[f32; 4]> {
        with_ui(move |ui| {
            let (node, rect) = (node(), CssRect::from_size(CssSize::new(100.0, 50.0)));
            let places = node.place_children(ui, node.rules.inner(rect));
            places.iter().map(|it| [it.min.x, it.min.y, it.width(), it.height()]).collect()
        })
    }

    #[test]
    fn growers_share_what_both_ends_of_a_row_leave() {
        let node = || {
            let growers = [stack().grow(), stack().grow()];
            row()
                .pad(5.0, 10.0)
                .child(space(10.0).at_end())
                .child(stack().width(20.0))
                .children(growers)
        };
        let grown = [[25.0, 10.0, 30.0, 30.0], [55.0, 10.0, 30.0, 30.0]];
        assert_eq!(
            places(node),
            [[85.0, 20.0, 10.0, 10.0], [5.0, 10.0, 20.0, 30.0], grown[0], grown[1]]
        );
    }

    #[test]
    fn a_column_wraps_into_another() {
        let node = || column().wrap().children([20.0, 25.0, 20.0].map(|it| stack().size(30.0, it)));
        assert_eq!(
            places(node),
            [[0.0, 0.0, 30.0, 20.0], [0.0, 20.0, 30.0, 25.0], [30.0, 0.0, 30.0, 20.0]]
        );
    }

    #[test]
    fn a_box_fits_the_lines_that_its_row_wraps_into() {
        let node = || {
            let lines = row().wrap().pad(1.0, 1.0).children([40.0, 20.0, 40.0].map(space));
            stack().child(lines.fit_height().align(0.0, 0.0))
        };
        assert_eq!(places(node), [[0.0, 0.0, 100.0, 82.0]]);
    }
}
