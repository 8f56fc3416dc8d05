//! Pixels from glyphs.

use cosmic_text::skrifa::{
    FontRef, GlyphId, MetadataProvider,
    instance::{LocationRef, Size},
    outline::{DrawSettings, OutlinePen},
    raw::TableProvider,
};
use zeno::{Command, Fill, Join, PathBuilder, Stroke, Style};

use super::bitmap::Bitmap;
use crate::{Color, fonts::FaceId};

/// Positions within a pixel that a glyph is drawn at.
const PHASES: f32 = 4.0;
const SIZE_STEPS: f32 = 8.0;
const SLANT: f32 = 0.17;

/// All that decides a glyph's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlyphKey {
    pub face: FaceId,
    pub id: u16,
    size: u16,
    phase: u8,
    /// Imitates a bold face.
    pub thicken: bool,
    /// Imitates an italic face.
    pub slant: bool,
}

impl GlyphKey {
    /// The key of a glyph of `size` pixels whose origin is at `x`, and the pixel to draw it at.
    pub fn place(face: FaceId, id: u16, size: f32, x: f32) -> (Self, i32) {
        // Large glyphs would fill the atlas with differences that nobody can see.
        let phases = if size > 28.0 { 1.0 } else { PHASES };
        let x = (x * phases).round() / phases;
        let (size, phase) = ((size * SIZE_STEPS).round() as u16, ((x - x.floor()) * PHASES) as u8);
        (Self { face, id, size, phase, thicken: false, slant: false }, x.floor() as i32)
    }

    pub(super) fn bitmap(self, font: &FontRef) -> Option<Bitmap> {
        if let Some(layers) = self.color_layers(font) {
            let all: Vec<Command> = layers.iter().flat_map(|(path, _)| path).copied().collect();
            let mut bitmap = Bitmap::around(&all[..], Fill::NonZero.into(), None)?;
            for (path, color) in &layers {
                bitmap.draw(&path[..], Fill::NonZero.into(), None, *color);
            }
            return Some(Bitmap { is_colored: true, ..bitmap });
        }
        let path = self.path(font, self.id.into());
        let fill = Style::Fill(Fill::NonZero);
        if !self.thicken {
            return Bitmap::of(&path[..], fill, None).map(darken_edges);
        }
        let stroke = Style::Stroke(*Stroke::new(self.pixels() / 36.0).join(Join::Round));
        let mut bitmap = Bitmap::of(&path[..], stroke, None)?;
        bitmap.draw(&path[..], fill, None, Color::WHITE);
        Some(bitmap)
    }

    fn pixels(self) -> f32 {
        f32::from(self.size) / SIZE_STEPS
    }

    fn path(self, font: &FontRef, id: GlyphId) -> Vec<Command> {
        let slant = if self.slant { SLANT } else { 0.0 };
        let mut sink =
            OutlineSink { path: Vec::new(), shift: f32::from(self.phase) / PHASES, slant };
        let settings = DrawSettings::unhinted(Size::new(self.pixels()), LocationRef::default());
        let drawn = font.outline_glyphs().get(id).map(|glyph| glyph.draw(settings, &mut sink));
        if matches!(drawn, Some(Ok(_))) { sink.path } else { Vec::new() }
    }

    fn color_layers(self, font: &FontRef) -> Option<Vec<(Vec<Command>, Color)>> {
        let table = font.colr().ok()?;
        let colors = font.cpal().ok()?.color_records_array()?.ok()?;
        let layer = |index| {
            let (id, color) = table.v0_layer(index).ok()?;
            let c = colors.get(usize::from(color))?;
            Some((self.path(font, id.into()), Color([c.red, c.green, c.blue, c.alpha])))
        };
        Some(table.v0_base_glyph(self.id.into()).ok()??.filter_map(layer).collect())
    }
}

/// Blending in gamma space thins small text; this gives the weight back.
fn darken_edges(mut bitmap: Bitmap) -> Bitmap {
    for value in &mut bitmap.rgba {
        *value += (u32::from(*value) * u32::from(255 - *value) / 800) as u8;
    }
    bitmap
}

/// Collects an outline, with y growing downward.
struct OutlineSink {
    path: Vec<Command>,
    shift: f32,
    slant: f32,
}

impl OutlineSink {
    fn point(&self, x: f32, y: f32) -> [f32; 2] {
        [x + self.shift + y * self.slant, -y]
    }
}

impl OutlinePen for OutlineSink {
    fn move_to(&mut self, x: f32, y: f32) {
        let to = self.point(x, y);
        self.path.move_to(to);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let to = self.point(x, y);
        self.path.line_to(to);
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        let (control, to) = (self.point(cx, cy), self.point(x, y));
        self.path.quad_to(control, to);
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        let (first, second, to) = (self.point(cx0, cy0), self.point(cx1, cy1), self.point(x, y));
        self.path.curve_to(first, second, to);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
