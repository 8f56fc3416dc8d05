//! TeX formulas, in pixels and in the fonts at hand.

use std::{sync::Arc, task::Poll};

use ringside_math::{Mark, Segment};
use zeno::Command;

use super::{Form, Look};
use crate::{
    Point, Rect,
    fonts::{Cut, FaceChoice, FaceId, Fonts},
    geometry::rect,
    layout::{Drawing, Glyph, Shape},
    raster::{GlyphKey, Outline},
    theme::Ink,
};

/// TeX's letters are small for their size; this matches them to the text around.
const ENLARGEMENT: f32 = 1.18;

/// A set formula, around the left end of its baseline.
#[derive(Default)]
pub struct PixelFormula {
    pub width: f32,
    pub above: i32,
    pub below: i32,
    pub awaits_font: bool,
    ink: Ink,
    glyphs: Vec<(GlyphKey, Point)>,
    shapes: Vec<(Rect, Shape)>,
}

/// `None` unless `look` says that `source` is TeX, and it is valid and within the limits.
pub fn set(fonts: &mut Fonts, source: &str, look: Look, text_size: f32) -> Option<PixelFormula> {
    let is_display = match look.form {
        Form::Math => false,
        Form::DisplayMath => true,
        _ => return None,
    };
    let em = text_size * ENLARGEMENT;
    let Poll::Ready(set) = (fonts.formulas.0)(without_delimiters(source), is_display) else {
        return Some(PixelFormula { width: em, awaits_font: true, ..PixelFormula::default() });
    };
    let ringside_math::Formula { width, above, below, marks } = set?;
    let [above, below] = [above, below].map(|ems| (ems * em).ceil() as i32);
    let width = (width * em).max(0.0);
    let mut formula =
        PixelFormula { width, above, below, ink: look.ink, ..PixelFormula::default() };
    let whole = |ems: f32| (ems * em).round() as i32;
    for ([x, y], mark) in marks {
        match mark {
            Mark::Glyph { character, in_font, scale } => {
                if let Some((face, id)) = formula.find_glyph(fonts, in_font, character) {
                    let (key, x) = GlyphKey::place(face, id, scale * em, x * em);
                    formula.glyphs.push((key, Point::new(x, whole(y))));
                }
            }
            Mark::Rule([width, height]) => {
                let area = rect(whole(x), whole(y), whole(width).max(1), whole(height).max(1));
                formula.shapes.push((area, Shape::Fill));
            }
            Mark::Path(segments, is_filled) => {
                let commands = segments.into_iter().map(|segment| convert(segment, em)).collect();
                let outline = Arc::new(Outline::new(commands, (!is_filled).then_some(0.06 * em)));
                let area = rect(0, -above, width as i32, above + below);
                let origin = Point::new(whole(x), whole(y));
                formula.shapes.push((area, Shape::Outline(outline, origin - area.min)));
            }
        }
    }
    Some(formula)
}

fn without_delimiters(source: &str) -> &str {
    let pairs = [("$$", "$$"), ("$", "$"), ("\\(", "\\)"), ("\\[", "\\]")];
    let inside = |(open, close)| source.strip_prefix(open)?.strip_suffix(close);
    pairs.into_iter().find_map(inside).unwrap_or(source)
}

fn convert(segment: Segment, em: f32) -> Command {
    let point = |[x, y]: ringside_math::Point| zeno::Point::new(x * em, y * em);
    match segment {
        Segment::Move(to) => Command::MoveTo(point(to)),
        Segment::Line(to) => Command::LineTo(point(to)),
        Segment::Quadratic(by, to) => Command::QuadTo(point(by), point(to)),
        Segment::Cubic(by, then, to) => Command::CurveTo(point(by), point(then), point(to)),
        Segment::Close => Command::Close,
    }
}

impl PixelFormula {
    /// Looks in TeX's own font, then in those for text.
    fn find_glyph(
        &mut self,
        fonts: &mut Fonts,
        in_font: Option<(String, char)>,
        character: char,
    ) -> Option<(FaceId, u16)> {
        if let Some((font, c)) = in_font
            && let Some(face) = FaceId::named(&format!("tex-{}.woff2", font.to_ascii_lowercase()))
        {
            if let Some(id) = fonts.face(face).and_then(|loaded| loaded.glyph_for(c)) {
                return Some((face, id));
            } else if fonts.is_pending(face) {
                self.awaits_font = true;
                return None;
            }
        }
        let c = Some(character).filter(|c| !c.is_whitespace())?;
        let FaceChoice::Face(face) = fonts.choose(c.encode_utf8(&mut [0; 4]), Cut::Regular, false)
        else {
            self.awaits_font = true;
            return None;
        };
        Some((face, fonts.face(face)?.glyph_for(c).unwrap_or(0)))
    }

    /// Draws nothing until all of it can be drawn.
    pub fn draw(&self, origin: Point, drawing: &mut Drawing) {
        if self.awaits_font {
            return;
        }
        let (offset, ink) = (origin.to_vector(), self.ink);
        let place =
            |&(key, at): &(GlyphKey, Point)| Glyph { key, origin: at + offset, ink, source: 0 };
        drawing.glyphs.extend(self.glyphs.iter().map(place));
        for (area, shape) in &self.shapes {
            drawing.add(area.translate(offset), ink, shape.clone());
        }
    }
}
