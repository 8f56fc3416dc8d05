//! TeX formulas, as glyphs, rules and paths.
//!
//! Lengths are in ems, from the left end of the baseline, and y grows downward. The metrics are
//! built in, so a formula has its final size before its fonts come.

use ratex_font::{FontId, katex_ttf_glyph_char};
use ratex_layout::{LayoutOptions, layout, to_display_list, validate_layout};
use ratex_types::{display_item::DisplayItem, math_style::MathStyle, path_command::PathCommand};
use serde::{Deserialize, Serialize};

/// The longest source.
const SOURCE_BYTES: usize = 2 << 10;
/// The most marks in one formula, so that macros cannot multiply the work of painting it.
const MARKS: usize = 4096;
/// The furthest that anything lies from a formula's origin.
const REACH: f64 = 200.0;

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

/// An x and a y.
pub type Point = [f32; 2];

/// A formula that has been set.
#[derive(Serialize, Deserialize)]
pub struct Formula {
    /// Its advance.
    pub width: f32,
    /// How far it reaches above the baseline.
    pub above: f32,
    /// How far it reaches below.
    pub below: f32,
    /// All that is drawn.
    pub marks: Vec<(Point, Mark)>,
}

/// Something that is drawn at a point.
#[derive(Serialize, Deserialize)]
pub enum Mark {
    /// A character.
    Glyph {
        /// What it stands for.
        character: char,
        /// The name of one of TeX's fonts, and the character that has its shape there.
        in_font: Option<(String, char)>,
        /// Its size.
        scale: f32,
    },
    /// A filled box of this width and height.
    Rule(Point),
    /// A line, and whether what it encloses is filled.
    Path(Vec<Segment>, bool),
}

/// A step of a path, with its control points and then its end.
#[derive(Serialize, Deserialize)]
#[expect(missing_docs, reason = "they are those of every vector format")]
pub enum Segment {
    Move(Point),
    Line(Point),
    Quadratic(Point, Point),
    Cubic(Point, Point, Point),
    Close,
}

/// `None` unless `tex` is valid and within the limits.
pub fn set(tex: &str, is_display: bool) -> Option<Formula> {
    if tex.len() > SOURCE_BYTES || DEFINITIONS.iter().any(|command| tex.contains(command)) {
        return None;
    }
    let style = if is_display { MathStyle::Display } else { MathStyle::Text };
    let options = LayoutOptions { style, ..LayoutOptions::default() };
    let root = layout(&ratex_parser::parse(tex).ok()?, &options);
    validate_layout(&root).ok()?;
    let list = to_display_list(&root);
    let size = [list.width, list.height, list.depth];
    let is_sane = size.iter().all(|ems| ems.abs() <= REACH);
    (is_sane && (1..=MARKS).contains(&list.items.len())).then_some(())?;
    let [width, above, below] = size.map(|ems| ems as f32);
    let marks = list.items.iter().filter_map(|item| mark(item, list.height)).collect();
    Some(Formula { width, above, below, marks })
}

fn mark(item: &DisplayItem, baseline: f64) -> Option<(Point, Mark)> {
    // A rule or glyph can be pushed any distance out of its formula's box.
    let within_reach = |x: f64, y: f64| [x, y].map(|ems| ems.clamp(-REACH, REACH) as f32);
    let (x, y, mark) = match *item {
        DisplayItem::GlyphPath { x, y, scale, ref font, char_code, .. } => {
            let shape = FontId::parse(font).map(|id| katex_ttf_glyph_char(id, char_code));
            let (character, in_font) =
                (char::from_u32(char_code)?, shape.map(|it| (font.clone(), it)));
            (x, y, Mark::Glyph { character, in_font, scale: scale as f32 })
        }
        DisplayItem::Line { x, y, width, thickness, .. } => {
            (x, y - thickness / 2.0, Mark::Rule(within_reach(width, thickness)))
        }
        DisplayItem::Rect { x, y, width, height, .. } => {
            (x, y, Mark::Rule(within_reach(width, height)))
        }
        DisplayItem::Path { x, y, ref commands, fill, .. } => {
            (x, y, Mark::Path(commands.iter().map(segment).collect(), fill))
        }
    };
    Some((within_reach(x, y - baseline), mark))
}

fn segment(command: &PathCommand) -> Segment {
    let point = |x: f64, y: f64| [x as f32, y as f32];
    match *command {
        PathCommand::MoveTo { x, y } => Segment::Move(point(x, y)),
        PathCommand::LineTo { x, y } => Segment::Line(point(x, y)),
        PathCommand::QuadTo { x1, y1, x, y } => Segment::Quadratic(point(x1, y1), point(x, y)),
        PathCommand::CubicTo { x1, y1, x2, y2, x, y } => {
            Segment::Cubic(point(x1, y1), point(x2, y2), point(x, y))
        }
        PathCommand::Close => Segment::Close,
    }
}
