//! From clusters to lines in a drawing.

use std::ops::Range;

use unicode_bidi::{Level, ParagraphBidiInfo};

use super::{
    BASELINE_DROP, Form, Look, Metrics, Text,
    shape::{Cluster, ClusterKind, ShapedLine, shape},
};
use crate::{
    Point, Typesetter,
    fonts::Cut,
    geometry::{Scale, Vector, rect},
    layout::{Caret, Drawing, Glyph, Line, Shape},
    raster::GlyphKey,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    /// The side that the text starts from.
    #[default]
    Start,
    Left,
    Center,
    Right,
}

/// The room that a text flows into.
#[derive(Clone, Copy)]
pub struct Flow {
    pub origin: Point,
    pub width: i32,
    pub metrics: Metrics,
    pub align: Align,
    /// Ends the text with an ellipsis where it would wrap.
    pub one_line: bool,
    pub selectable: bool,
}

impl Flow {
    pub fn new(origin: Point, width: i32, metrics: Metrics) -> Self {
        Self { origin, width, metrics, align: Align::Start, one_line: false, selectable: true }
    }

    pub fn caption(origin: Point, width: i32, metrics: Metrics) -> Self {
        let wrapped = Self::new(origin, width, metrics);
        Self { align: Align::Left, one_line: true, selectable: false, ..wrapped }
    }
}

/// Adds `text` to a drawing, and returns the far corner of what it covers.
pub fn set(t: &mut Typesetter, text: &Text, flow: Flow, drawing: &mut Drawing) -> Point {
    let scale = t.scale();
    let size = flow.metrics.size * scale.ratio;
    let mut setter = Setter { text, flow, scale, size, drawing, end: flow.origin };
    let mut start = 0;
    for line in text.string.split_terminator('\n') {
        let mut shaped = shape(&mut t.fonts, text, start..start + line.len(), size);
        setter.drawing.is_provisional |= shaped.awaits_font;
        let mut next = 0;
        loop {
            let indent =
                if next == 0 { 0 } else { hanging_indent(text, &shaped.clusters, flow.width) };
            (setter.flow.origin.x, setter.flow.width) =
                (flow.origin.x + indent, flow.width - indent);
            let count = fill_line(&mut shaped.clusters[next..], setter.flow.width as f32);
            if flow.one_line && count < shaped.clusters.len() {
                let shortened = ellipsise(text, &shaped.clusters, flow.width as f32 - size);
                // Without a limit on the width, this cannot come back here.
                let unlimited = Flow { width: i32::MAX, align: Align::Left, ..flow };
                return set(t, &shortened, unlimited, setter.drawing);
            }
            setter.line(&shaped, next..next + count, start);
            next += count;
            if flow.one_line {
                return setter.end;
            } else if next == shaped.clusters.len() {
                break;
            }
        }
        start += line.len() + 1;
    }
    setter.end
}

/// Wrapped code goes on a little to the right of where its line began, and so keeps its shape.
fn hanging_indent(text: &Text, clusters: &[Cluster], width: i32) -> i32 {
    let blank = clusters
        .iter()
        .take_while(|cluster| matches!(cluster.body, ClusterKind::Space | ClusterKind::Tab));
    let indent: f32 = blank.take(64).map(|cluster| cluster.advance).sum();
    match clusters.last() {
        Some(last) if text.is_code() && indent > 0.0 => {
            ((indent + 2.0 * last.advance) as i32).min(width / 3)
        }
        _ => 0,
    }
}

/// How many clusters go on the next line: at least one. It also gives tabs their widths.
fn fill_line(clusters: &mut [Cluster], width: f32) -> usize {
    let (mut x, mut last_break) = (0.0, None);
    for (index, cluster) in clusters.iter_mut().enumerate() {
        if cluster.may_break && index > 0 {
            last_break = Some(index);
        }
        if matches!(cluster.body, ClusterKind::Tab) && cluster.advance > 0.0 {
            cluster.advance -= (x + 0.5) % cluster.advance - 0.5;
        }
        x += cluster.advance;
        if x > width + 0.5 && index > 0 && !matches!(cluster.body, ClusterKind::Space) {
            return last_break.unwrap_or(index);
        }
    }
    clusters.len()
}

fn ellipsise(text: &Text, clusters: &[Cluster], room: f32) -> Text {
    let mut x = 0.0;
    let kept = clusters.iter().take_while(|cluster| {
        x += cluster.advance;
        x <= room
    });
    let end = text.string[..kept.last().map_or(0, |cluster| cluster.shown.end)].trim_end().len();
    let mut shortened = Text::default();
    shortened.append_as_is(text, 0..end);
    let ink = text.runs[text.run_at(end.saturating_sub(1))].look.ink;
    let rest = text.source_range(end..text.string.len());
    shortened.push("…", rest, Look::inked(ink), None);
    shortened
}

struct Setter<'a> {
    text: &'a Text,
    flow: Flow,
    scale: Scale,
    size: f32,
    drawing: &'a mut Drawing,
    end: Point,
}

impl Setter<'_> {
    fn line(&mut self, shaped: &ShapedLine, range: Range<usize>, hard_line_start: usize) {
        let clusters = &shaped.clusters[range];
        let shown = clusters.first().map_or(hard_line_start, |first| first.shown.start)
            ..clusters.last().map_or(hard_line_start, |last| last.shown.end);
        let hanging =
            clusters.iter().rev().take_while(|c| matches!(c.body, ClusterKind::Space)).count();
        let inked = &clusters[..clusters.len() - hanging];
        let width: f32 = inked.iter().map(|cluster| cluster.advance).sum();
        let slack = (self.flow.width as f32 - width).max(0.0);
        let indent = match self.flow.align {
            Align::Center => (slack / 2.0).round(),
            Align::Right => slack,
            Align::Start if shaped.is_rtl => slack,
            Align::Start | Align::Left => 0.0,
        };
        let left = self.flow.origin.x as f32 + indent;
        let (above, below) = self.extent(inked);
        let (top, baseline) = (self.end.y, self.end.y + above);
        let (first_glyph, first_caret) = (self.drawing.glyphs.len(), self.drawing.carets.len());

        let levels: Vec<Level> = inked.iter().map(|cluster| cluster.level).collect();
        let order = ParagraphBidiInfo::reorder_visual(&levels);
        let mut x = left;
        for group in order.chunk_by(|&a, &b| inked[a].run == inked[b].run) {
            let end = group.iter().fold(x, |x, &index| x + inked[index].advance);
            let xs = x.round() as i32..end.round() as i32;
            self.decorate(inked[group[0]].run, xs, top..baseline + below, baseline);
            for &index in group {
                self.cluster(shaped, &inked[index], x, baseline);
                x += inked[index].advance;
            }
        }

        self.end = Point::new(self.end.x.max(x.ceil() as i32), baseline + below);
        self.drawing.lines.push(Line {
            bounds: rect(left as i32, top, width.ceil() as i32, above + below),
            source: self.text.source_range(shown.clone()),
            glyphs: first_glyph..self.drawing.glyphs.len(),
            carets: first_caret..self.drawing.carets.len(),
            selectable: self.flow.selectable,
            text: self.text.string[shown].into(),
        });
    }

    /// Pixels above and below the baseline. Only formulas make a line taller.
    fn extent(&self, clusters: &[Cluster]) -> (i32, i32) {
        let leading = self.scale.px(self.flow.metrics.leading).max(1);
        let above = (leading as f32 / 2.0 + BASELINE_DROP * self.size).round() as i32;
        clusters.iter().fold((above, leading - above), |(above, below), cluster| {
            let ClusterKind::Formula(formula) = &cluster.body else { return (above, below) };
            let air = self.scale.px(2.0);
            (above.max(formula.above + air), below.max(formula.below + air))
        })
    }

    fn cluster(&mut self, shaped: &ShapedLine, cluster: &Cluster, x: f32, baseline: i32) {
        let run = &self.text.runs[cluster.run];
        let source = run.source_of(cluster.shown.start)..run.source_of(cluster.shown.end);
        match &cluster.body {
            ClusterKind::Glyphs(face, glyphs) => {
                let look = run.look;
                let lift = if look.form == Form::Superscript { 0.34 * self.size } else { 0.0 };
                for &(id, [dx, dy]) in &shaped.glyphs[glyphs.clone()] {
                    let size = self.size * look.relative_size();
                    let (mut key, x) = GlyphKey::place(*face, id, size, x + dx);
                    key.thicken = look.bold && face.cut() != Cut::Bold;
                    key.slant = look.italic && face.cut() != Cut::Italic;
                    let origin = Point::new(x, baseline + (dy - lift).round() as i32);
                    let glyph = Glyph { key, origin, ink: look.ink, source: source.start };
                    self.drawing.glyphs.push(glyph);
                }
            }
            ClusterKind::Formula(formula) => {
                formula.draw(Point::new(x.round() as i32, baseline), self.drawing);
            }
            ClusterKind::System(word) => {
                let em = i32::from(word.size);
                let area =
                    rect(x.round() as i32, baseline - em, cluster.advance as i32 + 1, 2 * em);
                self.drawing.add(
                    area,
                    run.look.ink,
                    Shape::SystemWord(word.clone(), Vector::new(0, em)),
                );
            }
            ClusterKind::Space | ClusterKind::Tab | ClusterKind::Blank => {}
        }
        if self.flow.selectable {
            let xs = x.round() as i32..(x + cluster.advance).round() as i32;
            self.drawing.carets.push(Caret { source, xs, is_rtl: cluster.level.is_rtl() });
        }
    }

    /// Adds the background, rules and link of one run's part of a line.
    fn decorate(&mut self, run: usize, xs: Range<i32>, ys: Range<i32>, baseline: i32) {
        let run = &self.text.runs[run];
        let (look, hairline) = (run.look, self.scale.hairline());
        let ems = |ems: f32| (ems * self.size).round() as i32;
        let band = |top, height| rect(xs.start, top, xs.end - xs.start, height);
        let whole = band(ys.start, ys.end - ys.start);
        match look.behind {
            Some(ink) if look.form == Form::InlineMono => {
                let chip = band(baseline - ems(0.98), ems(1.32));
                self.drawing.add(chip, ink, Shape::Rounded(self.scale.px(4.0)));
            }
            Some(ink) => self.drawing.add(whole, ink, Shape::Fill),
            None => {}
        }
        for (drawn, drop) in [(look.underline, 0.16), (look.strike, -0.33)] {
            if drawn {
                self.drawing.add(band(baseline + ems(drop), hairline), look.ink, Shape::Fill);
            }
        }
        if let Some(target) = &run.target {
            self.drawing.link(whole, target, &self.text.string[run.shown.clone()]);
        }
    }
}
