//! Styled text, and how it becomes lines of glyphs.

mod math;
mod shape;
mod wrap;

use std::ops::Range;

pub use shape::reads_from_right;
use unicode_segmentation::GraphemeCursor;
pub use wrap::{Align, Flow, set};

use crate::{Target, fonts::Cut, geometry::CssLength, theme::Ink};

/// Ems from the middle of a line down to its baseline, which centres capital letters.
pub const BASELINE_DROP: f32 = 0.36;

/// The size of a text and the distance between its lines, whichever fonts draw it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metrics {
    pub size: CssLength,
    pub leading: CssLength,
}

impl Metrics {
    pub const BODY: Self = Self { size: 15.0, leading: 24.0 };
    pub const SMALL: Self = Self { size: 14.0, leading: 22.0 };
    pub const CODE: Self = Self { size: 13.0, leading: 20.0 };
    pub const BAR: Self = Self { size: 13.5, leading: 20.0 };
    pub const CAPTION: Self = Self { size: 12.0, leading: 18.0 };
}

/// How a run of text is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    pub ink: Ink,
    pub behind: Option<Ink>,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub strike: bool,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Prose,
    Mono,
    /// Monospaced, but a little smaller, to sit among prose.
    InlineMono,
    Superscript,
    /// TeX, with its delimiters.
    Math,
    DisplayMath,
}

impl Look {
    pub fn inked(ink: Ink) -> Self {
        Self { ink, ..Self::default() }
    }

    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub fn formed(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub fn is_math(self) -> bool {
        matches!(self.form, Form::Math | Form::DisplayMath)
    }

    pub fn cut(self) -> Cut {
        match self.form {
            Form::Prose | Form::Superscript if self.bold => Cut::Bold,
            Form::Prose | Form::Superscript if self.italic => Cut::Italic,
            Form::Prose | Form::Superscript => Cut::Regular,
            _ => Cut::Mono,
        }
    }

    /// The size of the run as a share of its text's.
    pub fn relative_size(self) -> f32 {
        match self.form {
            Form::Prose | Form::Mono => 1.0,
            Form::InlineMono | Form::Math | Form::DisplayMath => 0.88,
            Form::Superscript => 0.74,
        }
    }

    /// Blank ems at either end of the run.
    pub fn padding(self) -> f32 {
        if self.form == Form::InlineMono && self.behind.is_some() { 0.3 } else { 0.0 }
    }
}

/// A stretch of a [`Text`] with one look.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub shown: Range<usize>,
    /// Differs in length from `shown` only where markup such as an entity was replaced.
    pub source: Range<u32>,
    pub look: Look,
    pub target: Option<Box<Target>>,
}

impl Run {
    pub fn source_of(&self, shown: usize) -> u32 {
        if shown >= self.shown.end {
            return self.source.end;
        }
        self.source.start.saturating_add((shown - self.shown.start) as u32).min(self.source.end)
    }
}

/// Text as it is shown, which remembers where each part came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub string: String,
    /// They tile `string`, and none is empty.
    pub runs: Vec<Run>,
}

impl Text {
    /// Text that stands for no source.
    pub fn plain(string: &str, look: Look) -> Self {
        Self::default().then(string, look)
    }

    pub fn then(mut self, string: &str, look: Look) -> Self {
        let start = self.string.len() as u32;
        self.push(string, start..start + string.len() as u32, look, None);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.string.is_empty()
    }

    pub fn is_code(&self) -> bool {
        self.runs.first().is_some_and(|run| run.look.form == Form::Mono)
    }

    pub fn push(&mut self, shown: &str, source: Range<u32>, look: Look, target: Option<&Target>) {
        let start = self.string.len();
        self.string.push_str(shown);
        let end = self.string.len();
        match self.runs.last_mut() {
            _ if shown.is_empty() => {}
            Some(last)
                if (last.look, last.source.end) == (look, source.start)
                    && last.target.as_deref() == target
                    && (last.shown.len(), shown.len()) == (last.source.len(), source.len())
                    && !look.is_math() =>
            {
                (last.shown.end, last.source.end) = (end, source.end);
            }
            _ => {
                let target = target.cloned().map(Box::new);
                self.runs.push(Run { shown: start..end, source, look, target });
            }
        }
    }

    /// The index of the run that holds a byte.
    pub fn run_at(&self, shown: usize) -> usize {
        self.runs.partition_point(|run| run.shown.end <= shown)
    }

    pub fn source_of(&self, shown: usize) -> u32 {
        let run = self.runs.get(self.run_at(shown)).or(self.runs.last());
        run.map_or(0, |run| run.source_of(shown))
    }

    /// The source of some shown bytes, without the markup around them.
    pub fn source_range(&self, shown: Range<usize>) -> Range<u32> {
        let start = self.source_of(shown.start);
        let last = self.runs.get(self.run_at(shown.end.saturating_sub(1)));
        start..last.filter(|_| !shown.is_empty()).map_or(start, |run| run.source_of(shown.end))
    }

    /// The first shown byte that comes from `source` or later.
    pub fn shown_of(&self, source: u32) -> usize {
        let index = self.runs.partition_point(|run| run.source.end <= source);
        let Some(run) = self.runs.get(index) else { return self.string.len() };
        let inside = (source.saturating_sub(run.source.start) as usize).min(run.shown.len());
        self.string.floor_char_boundary(run.shown.start + inside)
    }

    /// Appends part of another text, with `restyle` applied to each of its runs.
    pub fn append(
        &mut self,
        other: &Self,
        part: Range<usize>,
        restyle: impl Fn(&Run) -> (Look, Option<Box<Target>>),
    ) {
        let runs = other.runs[other.run_at(part.start)..].iter();
        for run in runs.take_while(|run| run.shown.start < part.end) {
            let shown = run.shown.start.max(part.start)..run.shown.end.min(part.end);
            let source = run.source_of(shown.start)..run.source_of(shown.end);
            let (look, target) = restyle(run);
            self.push(&other.string[shown], source, look, target.as_deref());
        }
    }

    pub fn append_as_is(&mut self, other: &Self, part: Range<usize>) {
        self.append(other, part, |run| (run.look, run.target.clone()));
    }

    /// In ems, without shaping: the width of the widest word, and of the whole on one line.
    pub fn nominal_widths(&self) -> (f32, f32) {
        let (mut widest, mut word, mut whole) = (0f32, 0.0, 0.0);
        for run in &self.runs {
            let (cut, size) = (run.look.cut(), run.look.relative_size());
            let padding = 2.0 * run.look.padding();
            (word, whole) = (word + padding, whole + padding);
            for c in self.string[run.shown.clone()].chars() {
                let width = cut.nominal_width(c) * size;
                whole += width;
                word = if c == ' ' || (width > 1.1 && !c.is_ascii()) { 0.0 } else { word + width };
                widest = widest.max(word);
            }
        }
        (widest, whole)
    }
}

/// Where to cut a text of which only `head` fits: before its last grapheme, which may go on.
///
/// A grapheme that fills all of `head` is cut itself.
pub fn grapheme_cut(head: &str) -> usize {
    let start = GraphemeCursor::new(head.len(), head.len(), true).prev_boundary(head, 0);
    start.ok().flatten().filter(|&start| start > 0).unwrap_or(head.len())
}
