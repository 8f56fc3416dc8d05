//! A block in device pixels, with colours by name.

use std::{ops::Range, sync::Arc};

use crate::{
    ImageId, ImageSource, Point, Rect, RowIcon, Spot, SystemWord, Target,
    geometry::Vector,
    raster::{GlyphKey, Outline},
    theme::Ink,
};

/// Its x is the row's, and its y starts at the top of the block's content.
#[derive(Debug, Default)]
pub struct Drawing {
    pub height: i32,
    pub lines: Vec<Line>,
    pub glyphs: Vec<Glyph>,
    pub carets: Vec<Caret>,
    /// Behind the glyphs.
    pub figures: Vec<Figure>,
    pub hotspots: Vec<Hotspot>,
    pub overflow: Option<Overflow>,
    /// Whether a font or image that arrives could change it.
    pub is_provisional: bool,
}

#[derive(Debug)]
pub struct Line {
    pub bounds: Rect,
    pub source: Range<u32>,
    pub glyphs: Range<usize>,
    /// From left to right.
    pub carets: Range<usize>,
    pub selectable: bool,
    pub text: Box<str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Glyph {
    pub key: GlyphKey,
    pub origin: Point,
    pub ink: Ink,
    pub source: u32,
}

/// Where one cluster lies on its line.
#[derive(Debug)]
pub struct Caret {
    pub source: Range<u32>,
    pub xs: Range<i32>,
    pub is_rtl: bool,
}

#[derive(Debug)]
pub struct Figure {
    pub area: Rect,
    pub ink: Ink,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Fill,
    Rounded(i32),
    Border(i32),
    Icon(RowIcon),
    /// With its origin, from the area's corner.
    Outline(Arc<Outline>, Vector),
    Image(ImageId, ImageSource),
    /// With its origin, likewise.
    SystemWord(Box<SystemWord>, Vector),
}

#[derive(Debug)]
pub struct Hotspot {
    pub area: Rect,
    /// `None` copies the row's Markdown.
    pub target: Option<Target>,
    pub name: Box<str>,
    pub kind: HotspotKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HotspotKind {
    Link,
    /// Lights up under the pointer.
    Button,
    /// Shows its own icon, and a tick once it has copied.
    Copy,
    /// Shows this icon, while the pointer is on its row.
    Offer(RowIcon),
    Picture,
}

/// Content wider than its block, which scrolls sideways.
#[derive(Clone, Debug)]
pub struct Overflow {
    /// Blocks with the same owner scroll together.
    pub owner: Spot,
    pub window: Range<i32>,
    pub excess: i32,
}

impl Drawing {
    pub fn add(&mut self, area: Rect, ink: Ink, shape: Shape) {
        self.figures.push(Figure { area, ink, shape });
    }

    pub fn hotspot(&mut self, kind: HotspotKind, area: Rect, target: Option<Target>, name: &str) {
        self.hotspots.push(Hotspot { area, target, name: name.into(), kind });
    }

    /// Adds a link, or goes on with the one that ends where it starts.
    pub fn link(&mut self, area: Rect, target: &Target, name: &str) {
        match self.hotspots.last_mut() {
            Some(last)
                if last.target.as_ref() == Some(target)
                    && last.area.max == Point::new(area.min.x, area.max.y) =>
            {
                last.area.max = area.max;
                last.name = [&last.name, name].concat().into();
            }
            _ => self.hotspot(HotspotKind::Link, area, Some(target.clone()), name),
        }
    }

    pub fn text_lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.selectable)
    }

    /// The line that holds a source byte, or else the last one before it.
    pub fn line_of(&self, source: u32) -> Option<&Line> {
        let earlier = self.text_lines().take_while(|line| line.source.start <= source);
        earlier.reduce(|a, b| if b.source.start > a.source.start { b } else { a })
    }

    /// The source byte of the caret nearest to a point.
    pub fn caret_at(&self, p: Point) -> Option<u32> {
        let gap = |at: i32, from: i32, to: i32| {
            from.saturating_sub(at).max(at.saturating_sub(to - 1)).max(0)
        };
        let line = self.text_lines().min_by_key(|Line { bounds: b, .. }| {
            (gap(p.y, b.min.y, b.max.y), gap(p.x, b.min.x, b.max.x))
        })?;
        let carets = &self.carets[line.carets.clone()];
        let Some(caret) = carets.iter().find(|caret| p.x < caret.xs.end).or(carets.last()) else {
            return Some(line.source.start);
        };
        let is_left = p.x < caret.xs.start.midpoint(caret.xs.end);
        Some(if is_left == caret.is_rtl { caret.source.end } else { caret.source.start })
    }
}
