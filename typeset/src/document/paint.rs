//! From drawings to quads.

use std::{ops::Range, ptr};

use ringside_protocol::{RawRow, Role};

use super::{Document, pointer::PlacedDrawing, reading::within};
use crate::{
    BEHIND_IMAGES, Color, Fold, Palette, Point, Rect, RowIcon, Scene, Spot, Target, Texture,
    Typesetter,
    block::{Code, Frame, FrameKind},
    compose::{Section, folded_length},
    geometry::rect,
    highlights::span_at,
    layout::{self, Drawing, Figure, Hotspot, HotspotKind, ICON_SIZE, Line, Overflow, Shape},
    raster::Brush,
    theme::Ink,
};

/// What is drawn over a row for the moment.
#[derive(Clone, Debug, Default)]
pub struct Marks<'a> {
    /// The selected part of this row.
    pub selection: Option<Range<Spot>>,
    /// Find hits, as bytes of raw rows' whole texts.
    pub hits: &'a [(RawRow, Range<u64>)],
    /// The hit that the reader is at.
    pub current_hit: Option<(RawRow, Range<u64>)>,
    /// The pointer, in the row's coordinates.
    pub pointer: Option<Point>,
    /// The button that has just copied.
    pub copied: Option<&'a Target>,
}

struct RowPainter<'a> {
    document: &'a Document,
    marks: &'a Marks<'a>,
    palette: &'a Palette,
    brush: Brush<'a>,
    hovered: Option<&'a Hotspot>,
}

impl Document {
    /// Adds the lines inside `clip` to a scene, and asks for the colours and images they need.
    pub fn paint(
        &mut self,
        t: &mut Typesetter,
        origin: Point,
        clip: Rect,
        marks: &Marks,
        scene: &mut Scene,
    ) {
        let palette = &t.palette();
        let hovered = marks.pointer.and_then(|pointer| self.control_at(pointer));
        let brush = t.brush(origin, clip, scene);
        let ys = brush.visible().y_range();
        let mut painter = RowPainter { document: self, marks, palette, brush, hovered };
        let blocks = self.block_at(ys.start)..self.block_at(ys.end) + 2;
        let frames = &self.composition.frames;
        let opened_above = frames.partition_point(|frame| frame.blocks.start < blocks.start);
        painter.frame_and_outer(opened_above.checked_sub(1));
        for frame in
            frames[opened_above..].iter().take_while(|frame| frame.blocks.start < blocks.end)
        {
            painter.frame(frame);
        }
        for placed in self.placed_in(ys) {
            painter.block(placed);
            (painter.brush.offset, painter.brush.clip) = (origin.to_vector(), clip);
            if let Some(overflow) = &placed.drawing.overflow {
                painter.overflow_hint(placed, overflow);
            }
        }
    }

    fn code_of(&self, block: usize) -> Option<&Code> {
        let frames = &self.composition.frames;
        let innermost =
            frames[..frames.partition_point(|frame| frame.blocks.start <= block)].last()?;
        innermost.code.as_ref().filter(|_| innermost.blocks.contains(&block))
    }
}

impl<'a> RowPainter<'a> {
    /// It recurses no deeper than quotes may indent.
    fn frame_and_outer(&mut self, index: Option<usize>) {
        if let Some(frame) = index.map(|index| &self.document.composition.frames[index]) {
            self.frame_and_outer(frame.outer);
            self.frame(frame);
        }
    }

    fn frame(&mut self, frame: &Frame) {
        let (Document { slots, composition, scale, .. }, p) = (self.document, self.palette);
        let slots = &slots[frame.blocks.clone()];
        let (Some(first), Some(last)) = (slots.first(), slots.last()) else { return };
        let top =
            first.top - scale.px(composition.blocks[frame.blocks.start].space_above - frame.top);
        let xs = layout::span(frame.margins, *scale);
        let area =
            rect(xs.start, top, xs.end - xs.start, last.bottom() + scale.px(frame.bottom) - top);
        let (radius, fill, outline) = match frame.kind {
            FrameKind::Prompt => (12.0, Ink::Raised, Ink::Border),
            FrameKind::Error => (12.0, Ink::ErrorWash, Ink::ErrorOutline),
            FrameKind::Panel => (8.0, Ink::Panel, Ink::Border),
            FrameKind::Rail(ink, thickness) => {
                let thickness = scale.px(thickness).max(1);
                let x = if frame.is_mirrored { xs.end - thickness } else { xs.start };
                let line = rect(x, top, thickness, area.height());
                return self.brush.fill(line, p.ink(ink));
            }
        };
        self.brush.rounded(area, scale.px(radius), p.ink(fill));
        self.brush.border(area, scale.px(radius), scale.hairline(), p.ink(outline));
    }

    fn block(&mut self, placed: PlacedDrawing<'a>) {
        let drawing = placed.drawing;
        if let Some(Overflow { window, .. }) = &drawing.overflow {
            let Brush { clip, offset, .. } = &mut self.brush;
            clip.min.x = clip.min.x.max(offset.x + window.start);
            clip.max.x = clip.max.x.min(offset.x + window.end);
        }
        self.brush.offset += placed.offset;
        let visible = self.brush.visible();
        drawing.hotspots.iter().for_each(|hotspot| self.hotspot(hotspot));
        for figure in drawing.figures.iter().filter(|figure| figure.area.intersects(&visible)) {
            self.figure(figure);
        }

        // Stacked marks and tall scripts reach a little out of their lines.
        let near = visible.inflate(0, self.document.scale.px(6.0));
        let is_near =
            |line: &&Line| line.bounds.min.y < near.max.y && near.min.y < line.bounds.max.y;
        let code = self.document.code_of(placed.index).map(|code| {
            let Typesetter { highlights, frame, needs, .. } = &mut *self.brush.typesetter;
            (&code.text, highlights.spans(&code.listing, *frame, needs))
        });
        for line in drawing.lines.iter().filter(is_near) {
            self.mark_line(placed, line);
            let code = code.as_ref().filter(|_| line.selectable);
            for glyph in &drawing.glyphs[line.glyphs.clone()] {
                let span = code
                    .and_then(|(text, spans)| span_at(spans, text.shown_of(glyph.source) as u32));
                let ink = span.map_or(glyph.ink, |span| span.2.into());
                self.brush.glyph(glyph.key, glyph.origin, self.palette.ink(ink));
            }
        }
    }

    fn figure(&mut self, &Figure { area, ink, ref shape }: &Figure) {
        let (brush, color) = (&mut self.brush, self.palette.ink(ink));
        match shape {
            Shape::Fill => brush.fill(area, color),
            Shape::Rounded(radius) => brush.rounded(area, *radius, color),
            Shape::Border(radius) => {
                brush.border(area, *radius, self.document.scale.hairline(), color);
            }
            Shape::Icon(icon) => brush.icon(*icon, area, color),
            Shape::Outline(outline, origin) => brush.outline(outline, area.min + *origin, color),
            Shape::Image(id, source) if brush.typesetter.show_image(*id, source) => {
                brush.fill(area, BEHIND_IMAGES);
                brush.quad(area, [0.0, 0.0, 1.0, 1.0], Color::WHITE, Texture::Image(*id));
            }
            Shape::Image(..) => brush.fill(area, color),
            Shape::SystemWord(word, origin) => brush.system_word(word, area.min + *origin, color),
        }
    }

    fn hotspot(&mut self, hotspot: &'a Hotspot) {
        let (document, p) = (self.document, self.palette);
        let (scale, area) = (document.scale, hotspot.area);
        let is_hovered = self.hovered.is_some_and(|hovered| ptr::eq(hovered, hotspot));
        if is_hovered && hotspot.kind != HotspotKind::Picture {
            self.brush.rounded(area, scale.px(6.0), p.ink(Ink::Chip));
        }
        if let Some(is_current) =
            self.heading_hit(hotspot).or_else(|| self.hides_hit(hotspot).then_some(false))
        {
            self.brush.rounded(area, scale.px(6.0), p.hit(is_current));
        }
        let row_is_hovered =
            self.marks.pointer.is_some_and(|at| (0..document.height).contains(&at.y));
        let is_offered = row_is_hovered || scale.is_narrow();
        let has_copied = || self.marks.copied == Some(document.target_of(hotspot));
        let ink = match (is_hovered, scale.is_narrow()) {
            (true, _) => p.strong,
            (false, true) => p.muted.with_alpha(175),
            (false, false) => p.muted,
        };
        let (icon, ink) = match hotspot.kind {
            HotspotKind::Copy if self.marks.copied.is_some() && has_copied() => {
                (RowIcon::Check, p.accent)
            }
            HotspotKind::Copy if is_offered || hotspot.target.is_some() => (RowIcon::Copy, ink),
            HotspotKind::Offer(icon) if is_offered => (icon, ink),
            _ => return,
        };
        let side = scale.px(ICON_SIZE);
        let inset = (area.width() - side) / 2;
        self.brush.icon(icon, rect(area.min.x + inset, area.min.y + inset, side, side), ink);
    }

    /// Whether a hit in the heading of a call is the current one, if the heading has one.
    fn heading_hit(&self, hotspot: &Hotspot) -> Option<bool> {
        let call = match (&hotspot.target, &self.document.row.calls[..]) {
            (Some(Target::Fold(Fold::Row)), [call]) => call,
            (Some(Target::Fold(Fold::Call(index))), calls) => calls.get(*index as usize)?,
            _ => return None,
        };
        let row = call.input.as_ref()?.row;
        let own = self.hits().filter(|((hit_row, bytes), _)| *hit_row == row && bytes.is_empty());
        own.map(|(_, is_current)| is_current).max()
    }

    fn hides_hit(&self, hotspot: &Hotspot) -> bool {
        let (source, Some(Target::Fold(fold))) = (self.document.source(), &hotspot.target) else {
            return false;
        };
        let is_prompt = source.row.role == Role::User && *fold == Fold::Row;
        let shown =
            is_prompt.then(|| folded_length(&source.row.text)).flatten().unwrap_or(0) as u64;
        let is_hit =
            |raw_row| self.hits().any(|((row, bytes), _)| *row == raw_row && bytes.end >= shown);
        self.hits().next().is_some()
            && !source.is_open(*fold)
            && source.extracts().any(|text| {
                let is_under = *fold == Fold::Undone || text.section.folds().any(|it| it == *fold);
                is_under && is_hit(text.raw_row)
            })
    }

    /// Each hit, and whether it is the current one.
    fn hits(&self) -> impl Iterator<Item = (&'a (RawRow, Range<u64>), bool)> + use<'a> {
        let current = self.marks.current_hit.as_ref();
        let others = self.marks.hits.iter().filter(move |&hit| Some(hit) != current);
        others.map(|hit| (hit, false)).chain(current.map(|hit| (hit, true)))
    }

    fn mark_line(&mut self, placed: PlacedDrawing, line: &Line) {
        if let Some(extract) = self.document.source().extract(Section::of(placed.start)) {
            for ((_, bytes), is_current) in
                self.hits().filter(|((row, _), _)| *row == extract.raw_row)
            {
                let [start, end] =
                    [bytes.start, bytes.end].map(|at| u32::try_from(at).unwrap_or(u32::MAX));
                self.tint(placed.drawing, line, start..end, self.palette.hit(is_current));
            }
        }
        if let Some(selection) = &self.marks.selection {
            self.tint(
                placed.drawing,
                line,
                within(selection, placed.start),
                self.palette.selection,
            );
        }
    }

    /// Tints the clusters that come from some source bytes. In mixed directions they are apart.
    fn tint(&mut self, drawing: &Drawing, line: &Line, bytes: Range<u32>, color: Color) {
        let overlaps =
            |source: &Range<u32>| source.start.max(bytes.start) < source.end.min(bytes.end);
        if !overlaps(&line.source) {
            return;
        }
        let carets = &drawing.carets[line.carets.clone()];
        for group in carets.chunk_by(|a, b| overlaps(&a.source) == overlaps(&b.source)) {
            if overlaps(&group[0].source) {
                let (left, right) = (group[0].xs.start, group[group.len() - 1].xs.end);
                self.brush
                    .fill(rect(left, line.bounds.min.y, right - left, line.bounds.height()), color);
            }
        }
    }

    /// Shades each side that hides something, and puts a scroll thumb under the last block.
    fn overflow_hint(&mut self, placed: PlacedDrawing, Overflow { window, excess, .. }: &Overflow) {
        const STEPS: i32 = 8;
        let (scale, muted) = (self.document.scale, self.palette.muted);
        let (scrolled, top, height) = (-placed.offset.x, placed.offset.y, placed.drawing.height);
        let step = scale.px(2.0);
        for n in 0..STEPS {
            let shade = muted.with_alpha(((STEPS - n) * (STEPS - n)) as u8);
            if scrolled > 0 {
                self.brush.fill(rect(window.start + n * step, top, step, height), shade);
            }
            if scrolled < *excess {
                self.brush.fill(rect(window.end - (n + 1) * step, top, step, height), shade);
            }
        }
        if let Some(thumb) = self.document.thumb(placed) {
            self.brush.rounded(thumb, thumb.height() / 2, muted);
        }
    }
}
