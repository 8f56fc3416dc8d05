//! Short Latin text whose numbers change from frame to frame.
//!
//! A [`Label`](crate::Label) would be set afresh for each new number. A readout is put together
//! from words and single digits, which the shaper has cached.

use crate::{
    Brush, Color, Point, Typesetter,
    fonts::{Cut, WordGlyph},
    raster::GlyphKey,
    text::BASELINE_DROP,
};

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(|c: char| c == ' ' || c.is_ascii_digit())
}

impl Typesetter {
    /// The width of a readout whose font size is `size` CSS pixels.
    pub fn readout_width(&mut self, text: &str, size: f32) -> i32 {
        let mut ems = 0.0;
        for piece in pieces(text) {
            let glyphs = self.fonts.shape(Cut::Regular.built_in(), piece, false);
            ems += glyphs.iter().map(|glyph| glyph.advance).sum::<f32>();
        }
        self.scale().px(ems * size)
    }
}

impl Brush<'_> {
    /// One line of text around a point, in the regular face at `size` CSS pixels.
    pub fn readout(&mut self, text: &str, size: f32, centre: Point, color: Color) {
        let (face, em) = (Cut::Regular.built_in(), size * self.typesetter.scale().ratio);
        let mut x = (centre.x - self.typesetter.readout_width(text, size) / 2) as f32;
        let baseline = centre.y + (BASELINE_DROP * em).round() as i32;
        for piece in pieces(text) {
            for &WordGlyph { id, advance, .. } in &*self.typesetter.fonts.shape(face, piece, false)
            {
                let (key, left) = GlyphKey::place(face, id, em, x);
                self.glyph(key, Point::new(left, baseline), color);
                x += advance * em;
            }
        }
    }
}
