//! TeX formulas. Their metrics are built in, so a formula has its final size before its fonts come.

use std::sync::Arc;

use ratex_font::{FontId, katex_ttf_glyph_char};
use ratex_layout::{LayoutOptions, layout, to_display_list, validate_layout};
use ratex_types::{
    display_item::{DisplayItem, DisplayList},
    math_style::MathStyle,
    path_command::PathCommand,
};
use zeno::Command;

use super::{Form, Look};
use crate::{
    Point, Rect,
    fonts::{Cut, FaceChoice, FaceId, Fonts},
    geometry::rect,
    layout::{Drawing, Glyph, Shape},
    limits::{MATH_BYTES, MATH_EMS, MATH_ITEMS},
    raster::{GlyphKey, Outline},
    theme::Ink,
};

/// TeX's letters are small for their size; this matches them to the text around.
const ENLARGEMENT: f32 = 1.18;

/// Macros can multiply a short source without bound.
const DEFINITIONS: [&str; 9] = [
    "\\def",
    "\\gdef",
    "\\edef",
    "\\xdef",
    "\\let",
    "\\futurelet",
    "newcommand",
    "providecommand",
    "DeclareMathOperator",
];

/// A set formula, around the left end of its baseline.
#[derive(Default)]
pub struct Formula {
    pub width: f32,
    pub above: i32,
    pub below: i32,
    pub awaits_font: bool,
    ink: Ink,
    glyphs: Vec<(GlyphKey, Point)>,
    shapes: Vec<(Rect, Shape)>,
}

/// `None` unless `look` says that `source` is TeX, and it is valid and within the limits.
pub fn set(fonts: &mut Fonts, source: &str, look: Look, text_size: f32) -> Option<Formula> {
    let style = match look.form {
        Form::Math => MathStyle::Text,
        Form::DisplayMath => MathStyle::Display,
        _ => return None,
    };
    let list = typeset(without_delimiters(source), style)?;
    let em = text_size * ENLARGEMENT;
    let px = |ems: f64| ems as f32 * em;
    let mut formula = Formula {
        width: px(list.width).max(0.0),
        above: px(list.height).ceil() as i32,
        below: px(list.depth).ceil() as i32,
        ink: look.ink,
        ..Formula::default()
    };
    // A rule or glyph can be pushed any distance out of its formula's box.
    let whole = |ems: f64| px(ems.clamp(-MATH_EMS, MATH_EMS)).round() as i32;
    let down = |y: f64| whole(y - list.height);
    for item in &list.items {
        match *item {
            DisplayItem::GlyphPath { x, y, scale, ref font, char_code, .. } => {
                if let Some((face, id)) = formula.find_glyph(fonts, font, char_code) {
                    let (key, x) =
                        GlyphKey::place(face, id, px(scale), px(x.clamp(-MATH_EMS, MATH_EMS)));
                    formula.glyphs.push((key, Point::new(x, down(y))));
                }
            }
            DisplayItem::Line { x, y, width, thickness, .. } => {
                let top = down(y - thickness / 2.0);
                let area = rect(whole(x), top, whole(width), whole(thickness).max(1));
                formula.shapes.push((area, Shape::Fill));
            }
            DisplayItem::Rect { x, y, width, height, .. } => {
                let area = rect(whole(x), down(y), whole(width).max(1), whole(height).max(1));
                formula.shapes.push((area, Shape::Fill));
            }
            DisplayItem::Path { x, y, ref commands, fill, .. } => {
                let commands = commands.iter().map(|command| convert(*command, em)).collect();
                let outline = Outline::new(commands, (!fill).then_some(0.06 * em));
                let origin = Point::new(whole(x), down(y));
                let area =
                    rect(0, -formula.above, formula.width as i32, formula.above + formula.below);
                formula.shapes.push((area, Shape::Outline(Arc::new(outline), origin - area.min)));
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

fn typeset(tex: &str, style: MathStyle) -> Option<DisplayList> {
    if tex.len() > MATH_BYTES || DEFINITIONS.iter().any(|command| tex.contains(command)) {
        return None;
    }
    let nodes = ratex_parser::parse(tex).ok()?;
    let root = layout(&nodes, &LayoutOptions { style, ..LayoutOptions::default() });
    validate_layout(&root).ok()?;
    let list = to_display_list(&root);
    let is_sane = [list.width, list.height, list.depth].iter().all(|ems| ems.abs() <= MATH_EMS);
    (is_sane && (1..=MATH_ITEMS).contains(&list.items.len())).then_some(list)
}

fn convert(command: PathCommand, em: f32) -> Command {
    let point = |x: f64, y: f64| zeno::Point::new(x as f32 * em, y as f32 * em);
    match command {
        PathCommand::MoveTo { x, y } => Command::MoveTo(point(x, y)),
        PathCommand::LineTo { x, y } => Command::LineTo(point(x, y)),
        PathCommand::QuadTo { x1, y1, x, y } => Command::QuadTo(point(x1, y1), point(x, y)),
        PathCommand::CubicTo { x1, y1, x2, y2, x, y } => {
            Command::CurveTo(point(x1, y1), point(x2, y2), point(x, y))
        }
        PathCommand::Close => Command::Close,
    }
}

impl Formula {
    /// Looks in TeX's own font, then in those for text.
    fn find_glyph(&mut self, fonts: &mut Fonts, font: &str, code: u32) -> Option<(FaceId, u16)> {
        let file = format!("tex-{}.woff2", font.to_ascii_lowercase());
        if let (Some(face), Some(font)) = (FaceId::named(&file), FontId::parse(font)) {
            let c = katex_ttf_glyph_char(font, code);
            if let Some(id) = fonts.face(face).and_then(|loaded| loaded.glyph_for(c)) {
                return Some((face, id));
            } else if fonts.is_pending(face) {
                self.awaits_font = true;
                return None;
            }
        }
        let c = char::from_u32(code).filter(|c| !c.is_whitespace())?;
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
