//! Whole device pixels, and the way to them from CSS pixels.

use crate::Theme;

/// The coordinate space of the canvas's own pixels.
#[derive(Debug)]
pub enum Device {}

/// A position in device pixels.
pub type Point = euclid::Point2D<i32, Device>;
/// An extent in device pixels.
pub type Size = euclid::Size2D<i32, Device>;
/// A half-open box in device pixels.
pub type Rect = euclid::Box2D<i32, Device>;
pub(crate) type Vector = euclid::Vector2D<i32, Device>;

/// A length in CSS pixels.
pub(crate) type CssLength = f32;

pub(crate) fn rect(x: i32, y: i32, width: i32, height: i32) -> Rect {
    Rect::new(Point::new(x, y), Point::new(x + width, y + height))
}

/// What every row is set for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// The width of the row column, in device pixels.
    pub width: i32,
    /// Device pixels in one CSS pixel.
    pub pixel_ratio: f32,
    /// The colours.
    pub theme: Theme,
}

impl Default for Style {
    fn default() -> Self {
        Self { width: 760, pixel_ratio: 1.0, theme: Theme::default() }
    }
}

impl Style {
    pub(crate) fn scale(self) -> Scale {
        let ratio = if self.pixel_ratio.is_nan() { 1.0 } else { self.pixel_ratio };
        Scale { width: self.width.clamp(1, 1 << 16), ratio: ratio.clamp(0.1, 16.0) }
    }
}

/// The part of a [`Style`] that moves text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    pub width: i32,
    pub ratio: f32,
}

impl Scale {
    pub fn px(self, length: CssLength) -> i32 {
        (length * self.ratio).round() as i32
    }

    /// The thinnest line that looks the same at any ratio.
    pub fn hairline(self) -> i32 {
        (self.ratio as i32).max(1)
    }

    /// Whether this is a phone's column, where there are fingers and no hover.
    pub fn is_narrow(self) -> bool {
        self.width < self.px(480.0)
    }
}
