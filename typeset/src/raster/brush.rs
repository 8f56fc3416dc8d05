//! Drawing into a scene.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use zeno::{Command, Fill, PathBuilder};

use super::{
    GlyphKey, Outline, RowIcon,
    atlas::{Sprite, SpriteKey},
    bitmap::Bitmap,
};
use crate::{
    Color, Point, Quad, Rect, Scene, SystemWord, Texture, Typesetter,
    geometry::{Vector, rect},
};

/// Adds quads to a [`Scene`]. It allocates only for a sprite that it has not drawn before.
pub struct Brush<'a> {
    pub(crate) typesetter: &'a mut Typesetter,
    pub(crate) scene: &'a mut Scene,
    /// Moves the local coordinates that it draws in into the scene's.
    pub(crate) offset: Vector,
    /// In the scene's coordinates.
    pub(crate) clip: Rect,
}

impl Brush<'_> {
    /// The clip in local coordinates.
    pub(crate) fn visible(&self) -> Rect {
        self.clip.translate(-self.offset)
    }

    pub(crate) fn quad(&mut self, rect: Rect, uv: [f32; 4], color: Color, texture: Texture) {
        let quad = Quad { rect: rect.translate(self.offset), uv, color, texture };
        self.scene.push_clipped(quad, self.clip);
    }

    fn stamp(&mut self, sprite: Option<Sprite>, origin: Point, color: Color) {
        let Some(Sprite { bounds, uv, is_colored }) = sprite else { return };
        let color = if is_colored { Color::WHITE.with_alpha(color.0[3]) } else { color };
        self.quad(bounds.translate(origin.to_vector()), uv, color, Texture::Atlas);
    }

    pub(crate) fn glyph(&mut self, glyph: GlyphKey, origin: Point, color: Color) {
        let Typesetter { atlas, fonts, .. } = &mut *self.typesetter;
        let key = SpriteKey::Glyph(glyph);
        let sprite = atlas.get(key).unwrap_or_else(|| {
            let face = fonts.face(glyph.face)?;
            atlas.sprite(key, || glyph.bitmap(&face.font()?))
        });
        self.stamp(sprite, origin, color);
    }

    pub(crate) fn icon(&mut self, icon: RowIcon, square: Rect, color: Color) {
        let side = square.width();
        let sprite =
            self.typesetter.atlas.sprite(SpriteKey::Icon { icon, side }, || icon.bitmap(side));
        self.stamp(sprite, square.min, color);
    }

    pub(crate) fn outline(&mut self, outline: &Outline, origin: Point, color: Color) {
        let key = SpriteKey::Outline(outline.key);
        let sprite = self.typesetter.atlas.sprite(key, || outline.bitmap());
        self.stamp(sprite, origin, color);
    }

    pub(crate) fn system_word(&mut self, word: &SystemWord, origin: Point, color: Color) {
        let Typesetter { atlas, fonts, .. } = &mut *self.typesetter;
        let key = SpriteKey::SystemWord(FxBuildHasher.hash_one(word));
        let sprite = atlas.sprite(key, || Bitmap::of_system_word(fonts.system?, word));
        self.stamp(sprite, origin, color);
    }

    /// A plain box.
    pub fn fill(&mut self, area: Rect, color: Color) {
        self.quad(area, [0.0; 4], color, Texture::Atlas);
    }

    /// A box with round corners.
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
        let [u, v] = [uv[0].midpoint(uv[2]), uv[1].midpoint(uv[3])];
        for (x, u0, u1) in [(area.min.x, uv[0], u), (area.max.x - radius, u, uv[2])] {
            for (y, v0, v1) in [(area.min.y, uv[1], v), (area.max.y - radius, v, uv[3])] {
                self.quad(rect(x, y, radius, radius), [u0, v0, u1, v1], color, Texture::Atlas);
            }
        }
        radius
    }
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

impl Typesetter {
    /// A brush that draws from `origin` of a scene, and only inside `clip`.
    pub fn brush<'a>(&'a mut self, origin: Point, clip: Rect, scene: &'a mut Scene) -> Brush<'a> {
        Brush { typesetter: self, scene, offset: origin.to_vector(), clip }
    }
}
