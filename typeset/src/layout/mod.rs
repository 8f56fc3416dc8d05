//! From a block to a drawing.

mod bar;
mod drawing;
mod picture;
mod table;

use std::ops::Range;

pub use drawing::{Caret, Drawing, Figure, Glyph, Hotspot, HotspotKind, Line, Overflow, Shape};

use crate::{
    Point, Typesetter,
    block::{Block, Content, Margins, Marker, Prose},
    geometry::{CssLength, Scale, rect},
    text::{self, Align, Flow, Look, Metrics, Text},
    theme::{Hue, Ink},
};

/// Between a listing's text and the edge of its panel.
pub const PANEL_PADDING: CssLength = 12.0;
/// The least height of anything that a finger should hit.
pub const TOUCH_SIZE: CssLength = 44.0;
pub const ICON_SIZE: CssLength = 16.0;

/// The pixels between the margins, which give way when they would leave too few.
pub fn span(margins: Margins, scale: Scale) -> Range<i32> {
    let fifths =
        if margins.right > 3.0 * margins.left.max(PANEL_PADDING) { [1, 3] } else { [3, 1] };
    let [left, right] = fifths.map(|fifths| scale.width * fifths / 5);
    scale.px(margins.left).min(left)..scale.width - scale.px(margins.right).min(right)
}

pub fn draw(t: &mut Typesetter, block: &Block) -> Drawing {
    let (scale, mut drawing) = (t.scale(), Drawing::default());
    let xs = span(block.margins, scale);
    drawing.height = match &block.content {
        Content::Prose(prose) => draw_prose(t, block, prose, &mut drawing),
        Content::Bar(bar) => bar::draw(t, bar, xs.clone(), &mut drawing),
        Content::TableRow(row) => table::draw(t, row, xs.clone(), &mut drawing),
        Content::Picture(picture) => picture::draw(t, picture, xs.clone(), &mut drawing),
        Content::Rule => {
            let line = rect(xs.start, 0, xs.end - xs.start, scale.hairline());
            drawing.add(line, Ink::Border, Shape::Fill);
            line.height()
        }
    };
    if let Some(marker) = &block.marker {
        draw_marker(t, marker, block, xs, &mut drawing);
    }
    drawing
}

/// The height of a block's content, guessed without shaping.
pub fn estimate(block: &Block, scale: Scale) -> i32 {
    let width = span(block.margins, scale).len().max(1) as f32 / scale.ratio;
    let lines = |string: &str, metrics: Metrics| {
        let per_line = (width / (0.53 * metrics.size)).max(1.0) as usize;
        let count: usize = string.lines().map(|line| line.len().div_ceil(per_line).max(1)).sum();
        count.max(1) as i32 * scale.px(metrics.leading).max(1)
    };
    match &block.content {
        Content::Prose(prose) => lines(&prose.text.string, prose.metrics),
        Content::Bar(bar) => bar::height(bar, scale),
        Content::TableRow(_) => scale.px(36.0),
        Content::Picture(_) => scale.px(200.0),
        Content::Rule => scale.hairline(),
    }
}

fn draw_prose(t: &mut Typesetter, block: &Block, prose: &Prose, drawing: &mut Drawing) -> i32 {
    let scale = t.scale();
    let xs = span(block.margins, scale);
    let flow = Flow::new(Point::new(xs.start, 0), xs.end - xs.start, prose.metrics);
    let end = text::set(t, &prose.text, Flow { align: prose.align, ..flow }, drawing);
    if prose.is_diff {
        let reach = scale.px(PANEL_PADDING) - scale.hairline();
        for Line { bounds, source, .. } in &drawing.lines {
            let run = prose.text.runs.get(prose.text.run_at(prose.text.shown_of(source.start)));
            if let Some(Ink::Hue(hue @ (Hue::Red | Hue::Green))) = run.map(|run| run.look.ink) {
                let area =
                    rect(xs.start, bounds.min.y, flow.width, bounds.height()).inflate(reach, 0);
                drawing.figures.push(Figure { area, ink: Ink::Wash(hue), shape: Shape::Fill });
            }
        }
    }
    let excess = end.x - xs.end;
    if excess > 1 {
        drawing.overflow = Some(Overflow { owner: block.start, window: xs, excess });
        return end.y + scale.px(8.0);
    }
    end.y
}

fn draw_marker(
    t: &mut Typesetter,
    marker: &Marker,
    block: &Block,
    xs: Range<i32>,
    drawing: &mut Drawing,
) {
    let scale = t.scale();
    let metrics =
        if let Content::Prose(prose) = &block.content { prose.metrics } else { Metrics::BODY };
    let leading = scale.px(metrics.leading);
    let middle = drawing.lines.first().map_or(leading / 2, |line| line.bounds.center().y);
    match marker {
        Marker::Icon(icon, ink) => {
            let side = scale.px(ICON_SIZE);
            let away = scale.px(23.0);
            let x = if block.is_mirrored { xs.end + away - side } else { xs.start - away };
            let area = rect(x, middle - side / 2, side, side);
            drawing.add(area, *ink, Shape::Icon(*icon));
        }
        Marker::Number(number) => {
            let (room, align, direction) = match block.is_mirrored {
                true => (xs.end + scale.px(6.0)..scale.width, Align::Left, "\u{200f}"),
                false => (0..xs.start - scale.px(6.0), Align::Right, ""),
            };
            let origin = Point::new(room.start, middle - leading / 2);
            let flow = Flow::caption(origin, room.end - room.start, metrics);
            let text = Text::plain(&[direction, number].concat(), Look::inked(Ink::Muted));
            text::set(t, &text, Flow { align, ..flow }, drawing);
        }
    }
}
