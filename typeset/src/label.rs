//! Text for the chrome, in any script.

use std::{fmt::Write, ops::Range, sync::Arc};

use ringside_protocol::TokenSpan;

use crate::{
    Color, Point, Rect, Scene, Size, Typesetter,
    geometry::rect,
    highlights::span_at,
    layout::{Drawing, Shape},
    limits::BLOCK_BYTES,
    text::{self, Flow, Form, Look, Metrics, Text},
};

/// How a label is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LabelStyle {
    /// The font size in CSS pixels.
    pub size: f32,
    /// Whether it is bold.
    pub bold: bool,
    /// Whether it is monospaced.
    pub mono: bool,
}

/// Set text. Ask for it again each frame: that is cheap, and picks up fonts as they arrive.
#[derive(Clone, Debug)]
pub struct Label {
    drawing: Arc<Drawing>,
    size: Size,
}

impl Label {
    /// The room that it takes.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Where some bytes of its text lie, as far as they are shown: a rectangle for each cluster.
    pub fn areas(&self, bytes: Range<usize>) -> impl Iterator<Item = Rect> {
        let Drawing { lines, carets, .. } = &*self.drawing;
        let clusters = lines
            .iter()
            .flat_map(|line| carets[line.carets.clone()].iter().map(move |it| (line, it)));
        clusters
            .filter(move |(_, it)| {
                bytes.start < it.source.end as usize && (it.source.start as usize) < bytes.end
            })
            .map(|(line, it)| {
                rect(it.xs.start, line.bounds.min.y, it.xs.len() as i32, line.bounds.height())
            })
    }
}

impl Typesetter {
    /// One line, which ends in an ellipsis if it is wider than `max_width`.
    pub fn label(&mut self, text: &str, style: LabelStyle, max_width: i32) -> Label {
        self.cached_label(text, style, max_width, true)
    }

    /// Text wrapped to `max_width`.
    pub fn paragraph(&mut self, text: &str, style: LabelStyle, max_width: i32) -> Label {
        self.cached_label(text, style, max_width, false)
    }

    fn cached_label(&mut self, text: &str, style: LabelStyle, width: i32, one_line: bool) -> Label {
        let text = &text[..text.floor_char_boundary(BLOCK_BYTES)];
        let flags = u8::from(style.bold) | u8::from(style.mono) << 1 | u8::from(one_line) << 2;
        self.label_key.clear();
        // Writing to a string cannot fail.
        _ = write!(self.label_key, "{:x} {flags} {width} {text}", style.size.to_bits());
        if let Some(label) = self.labels.get(&self.label_key) {
            return label;
        }

        let form = if style.mono { Form::Mono } else { Form::Prose };
        let look = Look { bold: style.bold, form, ..Look::default() };
        let text = Text::plain(&text.replace('\n', if one_line { " " } else { "\n" }), look);
        let metrics = Metrics { size: style.size, leading: (style.size * 1.45).round() };
        let flow =
            Flow { one_line, selectable: true, ..Flow::caption(Point::zero(), width, metrics) };
        let mut drawing = Drawing::default();
        let end = text::set(self, &text, flow, &mut drawing);
        let size = Size::new(end.x, end.y.max(self.scale().px(metrics.leading)));
        let label = Label { drawing: Arc::new(drawing), size };
        self.labels.insert(self.label_key.as_str().into(), label.clone());
        label
    }

    /// Paints a label with its top left corner at `origin`.
    pub fn paint_label(
        &mut self,
        label: &Label,
        origin: Point,
        color: Color,
        clip: Rect,
        scene: &mut Scene,
    ) {
        self.paint_code(label, origin, (color, &[]), clip, scene);
    }

    /// The same, with syntax colours for some of its bytes.
    pub fn paint_code(
        &mut self,
        label: &Label,
        origin: Point,
        (color, spans): (Color, &[TokenSpan]),
        clip: Rect,
        scene: &mut Scene,
    ) {
        let palette = self.palette();
        let mut brush = self.brush(origin, clip, scene);
        for glyph in &label.drawing.glyphs {
            brush.glyph(
                glyph.key,
                glyph.origin,
                span_at(spans, glyph.source).map_or(color, |span| palette.ink(span.2.into())),
            );
        }
        for figure in &label.drawing.figures {
            if let Shape::SystemWord(word, origin) = &figure.shape {
                brush.system_word(word, figure.area.min + *origin, color);
            }
        }
    }
}
