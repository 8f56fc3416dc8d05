//! The canvas, the part of it that shows rows, and their two coordinate spaces.
//!
//! Input and chrome speak CSS pixels. Rows are laid out in whole device pixels, which keeps text
//! sharp and positions exact at any pixel ratio.

use bevy::prelude::Resource;
use euclid::{Box2D, Point2D, Scale, Size2D, Vector2D};
use ringside_typeset::{Device, Point, Rect, Size};
use serde::Deserialize;

use crate::direction::{Direction, Ends};

/// The unit of CSS pixels.
pub enum Css {}

/// A point in CSS pixels, from the canvas's top left.
pub type CssPoint = Point2D<f32, Css>;
/// A distance in CSS pixels.
pub type CssVector = Vector2D<f32, Css>;
/// A size in CSS pixels.
pub type CssSize = Size2D<f32, Css>;
/// A rectangle in CSS pixels.
pub type CssRect = Box2D<f32, Css>;

/// The canvas and the reader's system settings.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Screen {
    /// The canvas's size.
    pub size: Size,
    /// Device pixels in a CSS pixel, browser zoom included.
    pub pixel_ratio: f32,
    /// Whether the system asks for a light theme.
    pub prefers_light: bool,
    /// Whether the system asks for no animation.
    pub reduced_motion: bool,
}

impl Default for Screen {
    fn default() -> Self {
        Self {
            size: Size::new(800, 600),
            pixel_ratio: 1.0,
            prefers_light: false,
            reduced_motion: false,
        }
    }
}

impl Screen {
    fn scale(&self) -> Scale<f32, Css, Device> {
        Scale::new(self.pixel_ratio)
    }

    /// The whole canvas.
    pub fn bounds(&self) -> CssRect {
        self.css_rect(Rect::from_size(self.size))
    }

    /// A CSS length in whole device pixels.
    pub fn device(&self, length: f32) -> i32 {
        (length * self.pixel_ratio).round() as i32
    }

    /// The device pixel nearest to a point.
    pub fn device_point(&self, point: CssPoint) -> Point {
        Point::new(self.device(point.x), self.device(point.y))
    }

    /// A rectangle with its edges on device pixels.
    pub fn device_rect(&self, rect: CssRect) -> Rect {
        Rect::new(self.device_point(rect.min), self.device_point(rect.max))
    }

    /// A device length in CSS pixels.
    pub fn css(&self, length: i32) -> f32 {
        length as f32 / self.pixel_ratio
    }

    /// A device rectangle in CSS pixels.
    pub fn css_rect(&self, rect: Rect) -> CssRect {
        rect.to_f32() / self.scale()
    }
}

/// The part of the canvas that the chrome leaves for rows.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    /// The column that rows fill and are clipped to.
    pub column: Rect,
    /// Room above the first held row, where the chrome says what lies beyond it.
    pub head_room: i32,
    /// Room below the last held row.
    pub foot_room: i32,
}

impl Viewport {
    /// The visible height.
    pub fn height(&self) -> i32 {
        self.column.height().max(0)
    }

    /// The room beyond the held rows at one end.
    pub fn room(&self, end: Direction) -> i32 {
        Ends { earlier: self.head_room, newer: self.foot_room }[end]
    }

    /// The y at a share of the visible height.
    pub fn y_at(&self, share: f32) -> i32 {
        (self.height() as f32 * share) as i32
    }
}
