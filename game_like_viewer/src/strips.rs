//! Cuts strips off a rectangle, for geometry that is worked out in every frame and may not allocate.

use ringside_components::screen::{CssPoint, CssRect};

/// Each cut shrinks the rectangle and gives the strip.
pub(crate) trait CutStrips {
    fn cut_left(&mut self, width: f32) -> Self;
    fn cut_right(&mut self, width: f32) -> Self;
    fn cut_top(&mut self, height: f32) -> Self;
    fn cut_bottom(&mut self, height: f32) -> Self;
    /// A rectangle of the given size in the middle of this one.
    fn centred(&self, width: f32, height: f32) -> Self;
}

impl CutStrips for CssRect {
    fn cut_left(&mut self, width: f32) -> Self {
        let min = self.min;
        self.min.x += width;
        Self::new(min, CssPoint::new(self.min.x, self.max.y))
    }

    fn cut_right(&mut self, width: f32) -> Self {
        let max = self.max;
        self.max.x -= width;
        Self::new(CssPoint::new(self.max.x, self.min.y), max)
    }

    fn cut_top(&mut self, height: f32) -> Self {
        let min = self.min;
        self.min.y += height;
        Self::new(min, CssPoint::new(self.max.x, self.min.y))
    }

    fn cut_bottom(&mut self, height: f32) -> Self {
        let max = self.max;
        self.max.y -= height;
        Self::new(CssPoint::new(self.min.x, self.max.y), max)
    }

    fn centred(&self, width: f32, height: f32) -> Self {
        self.inflate((width - self.width()) / 2.0, (height - self.height()) / 2.0)
    }
}
