//! What the painter draws.

use crate::{Color, ImageId, Rect};

/// Quads from back to front, already clipped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The quads.
    pub quads: Vec<Quad>,
}

/// A textured rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad {
    /// Where it lies.
    pub rect: Rect,
    /// The least x and y, then the greatest, as shares of the texture.
    pub uv: [f32; 4],
    /// Multiplies the texture.
    pub color: Color,
    /// What it samples.
    pub texture: Texture,
}

/// A texture that the painter holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Texture {
    /// Glyphs, icons and corners.
    Atlas,
    /// A loaded image.
    Image(ImageId),
}

impl Scene {
    /// Adds the part of `quad` that lies inside `clip`.
    pub(crate) fn push_clipped(&mut self, quad: Quad, clip: Rect) {
        let Some(rect) = quad.rect.intersection(&clip) else { return };
        if rect == quad.rect {
            return self.quads.push(quad);
        }
        let ([u0, v0, u1, v1], whole) = (quad.uv, quad.rect);
        let u = |x: i32| u0 + (u1 - u0) * (x - whole.min.x) as f32 / whole.width() as f32;
        let v = |y: i32| v0 + (v1 - v0) * (y - whole.min.y) as f32 / whole.height() as f32;
        let uv = [u(rect.min.x), v(rect.min.y), u(rect.max.x), v(rect.max.y)];
        self.quads.push(Quad { rect, uv, ..quad });
    }
}
