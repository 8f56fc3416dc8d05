//! Drawing into a scene.

use zeno::{Command, Fill, PathBuilder};

use super::{
    GlyphKey, Icon, Outline,
    atlas::{Sprite, SpriteKey},
    bitmap::Bitmap,
};
use crate::{
    Color, Point, Quad, Rect, Scene, Texture, Typesetter,
    geometry::{Vector, rect},
};

/// Draws in local coordinates, which `offset` moves into the scene's.
pub struct Brush<'a> {
    pub typesetter: &'a mut Typesetter,
    pub scene: &'a mut Scene,
    pub offset: Vector,
    /// In the scene's coordinates.
    pub clip: Rect,
}

impl Brush<'_> {
    /// The clip in local coordinates.
    pub fn visible(&self) -> Rect {
        self.clip.translate(-self.offset)
    }

    pub fn quad(&mut self, rect: Rect, uv: [f32; 4], color: Color, texture: Texture) {
        let quad = Quad { rect: rect.translate(self.offset), uv, color, texture };
        self.scene.push_clipped(quad, self.clip);
    }

    fn stamp(&mut self, sprite: Option<Sprite>, origin: Point, color: Color) {
        let Some(Sprite { bounds, uv, is_colored }) = sprite else { return };
        let color = if is_colored { Color::WHITE.with_alpha(color.0[3]) } else { color };
        self.quad(bounds.translate(origin.to_vector()), uv, color, Texture::Atlas);
    }

    pub fn glyph(&mut self, glyph: GlyphKey, origin: Point, color: Color) {
        let Typesetter { atlas, fonts, .. } = &mut *self.typesetter;
        let key = SpriteKey::Glyph(glyph);
        fonts.touch(glyph.face);
        let sprite = atlas.get(key).unwrap_or_else(|| {
            let face = fonts.face(glyph.face)?;
            atlas.sprite(key, || glyph.bitmap(&face.font()?))
        });
        self.stamp(sprite, origin, color);
    }

    pub fn icon(&mut self, icon: Icon, square: Rect, color: Color) {
        let side = square.width();
        let sprite =
            self.typesetter.atlas.sprite(SpriteKey::Icon { icon, side }, || icon.bitmap(side));
        self.stamp(sprite, square.min, color);
    }

    pub fn outline(&mut self, outline: &Outline, origin: Point, color: Color) {
        let key = SpriteKey::Outline(outline.key);
        let sprite = self.typesetter.atlas.sprite(key, || outline.bitmap());
        self.stamp(sprite, origin, color);
    }

    pub fn fill(&mut self, area: Rect, color: Color) {
        let square = || Bitmap::of("M0 0H4V4H0Z", Fill::NonZero.into(), None);
        if let Some(sprite) = self.typesetter.atlas.sprite(SpriteKey::Solid, square) {
            let [u, v] = middle(sprite.uv);
            self.quad(area, [u, v, u, v], color, Texture::Atlas);
        }
    }

    pub fn rounded(&mut self, area: Rect, radius: i32, color: Color) {
        let r = self.corners(area, radius, radius, color);
        let Rect { min, max } = area;
        self.fill(rect(min.x + r, min.y, area.width() - 2 * r, r), color);
        self.fill(area.inflate(0, -r), color);
        self.fill(rect(min.x + r, max.y - r, area.width() - 2 * r, r), color);
    }

    /// A line of `thickness` just inside a rounded box.
    pub fn border(&mut self, area: Rect, radius: i32, thickness: i32, color: Color) {
        let r = self.corners(area, radius.max(thickness), thickness, color);
        let Rect { min, max } = area;
        for y in [min.y, max.y - thickness] {
            self.fill(rect(min.x + r, y, area.width() - 2 * r, thickness), color);
        }
        for x in [min.x, max.x - thickness] {
            self.fill(rect(x, min.y + r, thickness, area.height() - 2 * r), color);
        }
    }

    /// Draws the quarters of a ring into the corners, and returns the radius that fitted.
    fn corners(&mut self, area: Rect, radius: i32, thickness: i32, color: Color) -> i32 {
        let radius = radius.min(area.width() / 2).min(area.height() / 2).max(0);
        let thickness = thickness.min(radius);
        let draw = || ring(radius, thickness);
        let key = SpriteKey::Ring { radius, thickness };
        let Some(Sprite { uv, .. }) = self.typesetter.atlas.sprite(key, draw) else { return 0 };
        let [u, v] = middle(uv);
        for (x, u0, u1) in [(area.min.x, uv[0], u), (area.max.x - radius, u, uv[2])] {
            for (y, v0, v1) in [(area.min.y, uv[1], v), (area.max.y - radius, v, uv[3])] {
                self.quad(rect(x, y, radius, radius), [u0, v0, u1, v1], color, Texture::Atlas);
            }
        }
        radius
    }
}

fn middle([u0, v0, u1, v1]: [f32; 4]) -> [f32; 2] {
    [u0.midpoint(u1), v0.midpoint(v1)]
}

fn ring(radius: i32, thickness: i32) -> Option<Bitmap> {
    let side = 2.0 * radius as f32;
    let (mut square, mut path): (Vec<Command>, Vec<Command>) = Default::default();
    square.add_rect([0.0, 0.0], side, side);
    path.add_circle([side / 2.0; 2], radius as f32);
    if thickness < radius {
        path.add_circle([side / 2.0; 2], (radius - thickness) as f32);
    }
    // The square fixes the bounds, which rounding in the curves could shift.
    let mut bitmap = Bitmap::around(&square[..], Fill::NonZero.into(), None)?;
    bitmap.draw(&path[..], Fill::EvenOdd.into(), None, Color::WHITE);
    Some(bitmap)
}

/// Shapes for the chrome, in the same style as those of rows.
impl Typesetter {
    pub(crate) fn brush<'a>(
        &'a mut self,
        origin: Point,
        clip: Rect,
        scene: &'a mut Scene,
    ) -> Brush<'a> {
        Brush { typesetter: self, scene, offset: origin.to_vector(), clip }
    }

    /// Paints an icon into a square.
    pub fn paint_icon(&mut self, icon: Icon, square: Rect, color: Color, scene: &mut Scene) {
        self.brush(Point::zero(), square, scene).icon(icon, square, color);
    }
}
