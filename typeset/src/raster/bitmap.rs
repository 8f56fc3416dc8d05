//! Pixels from paths.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use zeno::{Command, Fill, Mask, PathData, Stroke, Style, Transform};

use crate::{Color, Rect, SystemFonts, SystemWord, geometry::rect, limits::SPRITE_SIDE};

/// Premultiplied pixels with a clear border, which keeps a sprite's neighbours from bleeding in.
pub struct Bitmap {
    /// Relative to the origin of what it shows.
    pub bounds: Rect,
    pub rgba: Vec<u8>,
    /// Whether it has colours of its own, and must not be tinted.
    pub is_colored: bool,
}

impl Bitmap {
    /// A clear bitmap large enough for `path`, unless that is empty or too large.
    pub fn around(path: impl PathData, style: Style, transform: Option<Transform>) -> Option<Self> {
        let area = zeno::bounds(path, style, transform);
        let limit = 2.0 * SPRITE_SIDE as f32;
        let [x0, y0, x1, y1] = [area.min.x, area.min.y, area.max.x, area.max.y];
        if ![x0, y0, x1, y1].iter().all(|edge| edge.abs() < limit) || x1 <= x0 || y1 <= y0 {
            return None;
        }
        let (x, y) = (x0.floor() as i32, y0.floor() as i32);
        let bounds = rect(x, y, x1.ceil() as i32 - x, y1.ceil() as i32 - y).inflate(1, 1);
        let fits = bounds.width().max(bounds.height()) <= SPRITE_SIDE;
        fits.then(|| Self { bounds, rgba: vec![0; 4 * bounds.area() as usize], is_colored: false })
    }

    /// A word in white, with room for marks that reach out of its line.
    pub fn of_system_word(fonts: SystemFonts, word: &SystemWord) -> Option<Self> {
        let (em, advance) = (i32::from(word.size), (fonts.measure)(word) as i32);
        let bounds = rect(-em / 2, -3 * em / 2, (advance + em).min(SPRITE_SIDE), 5 * em / 2);
        let rgba: Vec<_> = (fonts.draw)(word, bounds).into_iter().flat_map(|it| [it; 4]).collect();
        (rgba.len() == 4 * bounds.area() as usize).then_some(Self {
            bounds,
            rgba,
            is_colored: false,
        })
    }

    /// `path` in white.
    pub fn of(
        path: impl PathData + Copy,
        style: Style,
        transform: Option<Transform>,
    ) -> Option<Self> {
        let mut bitmap = Self::around(path, style, transform)?;
        bitmap.draw(path, style, transform, Color::WHITE);
        Some(bitmap)
    }

    pub fn draw(
        &mut self,
        path: impl PathData,
        style: Style,
        transform: Option<Transform>,
        color: Color,
    ) {
        let (origin, size) = (self.bounds.min.to_f32(), self.bounds.size().to_u32());
        let transform =
            transform.unwrap_or(Transform::IDENTITY).then_translate(-origin.x, -origin.y);
        let mut mask = vec![0; size.area() as usize];
        Mask::new(path)
            .style(style)
            .transform(Some(transform))
            .size(size.width, size.height)
            .render_into(&mut mask, None);
        let opaque = color.with_alpha(255).0;
        for (pixel, coverage) in self.rgba.chunks_exact_mut(4).zip(mask) {
            let alpha = u32::from(coverage) * u32::from(color.0[3]) / 255;
            for (under, over) in pixel.iter_mut().zip(opaque) {
                *under =
                    ((u32::from(over) * alpha + u32::from(*under) * (255 - alpha)) / 255) as u8;
            }
        }
    }
}

/// A free-form shape in device pixels, such as the root sign of a formula.
#[derive(Debug)]
pub struct Outline {
    commands: Vec<Command>,
    stroke: Option<f32>,
    pub key: u64,
}

impl Outline {
    pub fn new(commands: Vec<Command>, stroke: Option<f32>) -> Self {
        let bits = |point: &zeno::Point| [point.x.to_bits(), point.y.to_bits()];
        let points = commands.iter().flat_map(|command| match command {
            Command::MoveTo(p) | Command::LineTo(p) => [bits(p); 3],
            Command::QuadTo(a, p) => [a, a, p].map(bits),
            Command::CurveTo(a, b, p) => [a, b, p].map(bits),
            Command::Close => [[0; 2]; 3],
        });
        let key = FxBuildHasher.hash_one((points.collect::<Vec<_>>(), stroke.map(f32::to_bits)));
        Self { commands, stroke, key }
    }

    pub(super) fn bitmap(&self) -> Option<Bitmap> {
        let style = self.stroke.map_or(Fill::NonZero.into(), |width| Stroke::new(width).into());
        Bitmap::of(&self.commands[..], style, None)
    }
}
