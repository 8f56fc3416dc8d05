//! From one hard line of text to clusters of glyphs, in reading order.

use std::ops::Range;

use unicode_bidi::{Direction, Level, ParagraphBidiInfo, get_base_direction_full};
use unicode_linebreak::linebreaks;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::{
    Form, Look, Text, grapheme_cut,
    math::{self, PixelFormula},
};
use crate::{
    SystemWord,
    fonts::{Cut, FaceChoice, FaceId, Fonts, WordGlyph},
    limits::{CLUSTER_GLYPHS, WORD_BYTES},
};

/// The width of a monospaced character, in ems.
const CELL: f32 = 0.6;
/// The most that the host draws as one word, which has to fit in a sprite.
const SYSTEM_WORD_BYTES: usize = 54;

/// The smallest part of a line that can be selected or wrapped.
pub struct Cluster {
    pub shown: Range<usize>,
    pub run: usize,
    pub advance: f32,
    pub level: Level,
    /// Whether a line may start here.
    pub may_break: bool,
    pub body: ClusterKind,
}

pub enum ClusterKind {
    Space,
    Tab,
    Glyphs(FaceId, Range<usize>),
    Formula(Box<PixelFormula>),
    System(Box<SystemWord>),
    /// A control character, or text whose font is on its way.
    Blank,
}

/// A glyph's id, and its offset in pixels from the cluster's left end on the baseline.
pub type PlacedGlyph = (u16, [f32; 2]);

#[derive(Default)]
pub struct ShapedLine {
    pub clusters: Vec<Cluster>,
    pub glyphs: Vec<PlacedGlyph>,
    pub is_rtl: bool,
    pub awaits_font: bool,
}

struct Shaper<'a> {
    fonts: &'a mut Fonts,
    text: &'a Text,
    size: f32,
    japanese: bool,
    shaped: ShapedLine,
}

/// A stretch with one look and one direction, and no place to break inside it.
#[derive(Clone, Copy)]
struct Item {
    run: usize,
    look: Look,
    level: Level,
}

/// Shapes `line`, a range of `text` without a newline, at `size` pixels.
pub fn shape(fonts: &mut Fonts, text: &Text, line: Range<usize>, size: f32) -> ShapedLine {
    let string = &text.string[line.clone()];
    // Code reads from the left, whatever its first letter is.
    let is_code = text.is_code();
    let ordered = (!string.is_ascii()).then(|| with_code_as_letters(text, line.clone()));
    let bidi = ordered.as_ref().map(|(string, is_rtl)| {
        ParagraphBidiInfo::new(
            string,
            Some(if *is_rtl && !is_code { Level::rtl() } else { Level::ltr() }),
        )
    });
    let bidi = bidi.filter(ParagraphBidiInfo::has_rtl);
    let level_at = |at: usize| bidi.as_ref().map_or(Level::ltr(), |b| b.levels[at - line.start]);
    let japanese = string.chars().any(|c| ('\u{3041}'..='\u{30fa}').contains(&c));
    let mut shaper = Shaper { fonts, text, size, japanese, shaped: ShapedLine::default() };
    shaper.shaped.is_rtl = bidi.as_ref().is_some_and(|bidi| bidi.paragraph_level.is_rtl());

    let mut breaks = linebreaks(string).map(|(at, _)| line.start + at).peekable();
    let mut at = line.start;
    while at < line.end {
        let mut may_break = false;
        while let Some(passed) = breaks.next_if(|&next| next <= at) {
            may_break = passed == at;
        }
        let index = text.run_at(at);
        let run = &text.runs[index];
        let item = Item { run: index, look: run.look, level: level_at(at) };
        let first = shaper.shaped.clusters.len();
        if run.shown.start == at && run.shown.end <= line.end && shaper.formula(item) {
            at = run.shown.end;
        } else {
            let limit = breaks.peek().map_or(line.end, |&next| next).min(run.shown.end);
            let limit = at + shaped_at_once(&text.string[at..limit]);
            let end = (at..limit).find(|&next| level_at(next) != item.level).unwrap_or(limit);
            let end = text.string.ceil_char_boundary(end);
            shaper.item(item, at..end);
            at = end;
        }
        if let Some(cluster) = shaper.shaped.clusters.get_mut(first) {
            cluster.may_break = may_break;
        }
    }
    shaper.pad_runs();
    shaper.shaped
}

/// A line as the bidirectional algorithm should see it, and whether it reads from the right. Inline
/// code counts as one Latin word, so that its brackets stay with it, and decides no direction.
fn with_code_as_letters(text: &Text, line: Range<usize>) -> (String, bool) {
    let runs = text.runs[text.run_at(line.start)..].iter();
    let parts = runs.take_while(|run| run.shown.start < line.end).map(|run| {
        let part = &text.string[run.shown.start.max(line.start)..run.shown.end.min(line.end)];
        (part, run.look.form == Form::InlineMono && part.is_ascii())
    });
    let letters =
        |(part, is_code): (&str, bool)| if is_code { "a".repeat(part.len()) } else { part.into() };
    let words = parts.clone().filter(|(_, is_code)| !is_code).map(|(part, _)| part);
    (parts.map(letters).collect(), reads_from_right(words))
}

/// Whether the first letter in these texts is of a script that reads from the right.
pub fn reads_from_right<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let mut directions = texts.map(get_base_direction_full);
    directions.find(|direction| *direction != Direction::Mixed) == Some(Direction::Rtl)
}

/// How many bytes of a word go to the shaper together. A mark stays with its letter.
fn shaped_at_once(word: &str) -> usize {
    let head = &word[..word.floor_char_boundary(WORD_BYTES)];
    if head.len() == word.len() { head.len() } else { grapheme_cut(head) }
}

impl Shaper<'_> {
    fn em(&self, item: Item) -> f32 {
        self.size * item.look.relative_size()
    }

    fn push(&mut self, item: Item, shown: Range<usize>, advance: f32, body: ClusterKind) {
        let (run, level) = (item.run, item.level);
        self.shaped.clusters.push(Cluster { shown, run, advance, level, may_break: false, body });
    }

    /// False unless the run is TeX that can be set.
    fn formula(&mut self, item: Item) -> bool {
        let shown = self.text.runs[item.run].shown.clone();
        let source = &self.text.string[shown.clone()];
        let Some(formula) = math::set(self.fonts, source, item.look, self.size) else {
            return false;
        };
        self.shaped.awaits_font |= formula.awaits_font;
        self.push(item, shown, formula.width, ClusterKind::Formula(Box::new(formula)));
        true
    }

    /// Splits an item where its face changes.
    fn item(&mut self, item: Item, range: Range<usize>) {
        let (string, cut) = (&self.text.string[range.clone()], item.look.cut());
        let word = string.trim_end_matches(' ');
        let is_plain = word.bytes().all(|byte| byte.is_ascii_graphic());
        let rest = if is_plain { range.start + word.len() } else { range.start };
        let mut open = is_plain.then_some((cut.built_in(), range.start));
        for (at, grapheme) in self.text.string[rest..range.end].grapheme_indices(true) {
            let shown = rest + at..rest + at + grapheme.len();
            let is_drawn = !grapheme.starts_with(|c: char| c == ' ' || is_invisible(c));
            let choice = is_drawn.then(|| self.fonts.choose(grapheme, cut, self.japanese));
            if let Some((face, start)) =
                open.take_if(|open| choice != Some(FaceChoice::Face(open.0)))
            {
                self.word(item, face, start..shown.start);
            }
            let (ems, body) = match choice {
                Some(FaceChoice::Face(face)) => {
                    open.get_or_insert((face, shown.start));
                    continue;
                }
                Some(FaceChoice::System) => {
                    self.system_grapheme(item, range.start, shown);
                    continue;
                }
                Some(FaceChoice::Pending) => {
                    self.shaped.awaits_font = true;
                    let cell = if cut == Cut::Mono { CELL } else { 0.5 };
                    (cell * grapheme.width() as f32, ClusterKind::Blank)
                }
                None if grapheme == "\t" => (4.0 * cut.nominal_width(' '), ClusterKind::Tab),
                None if grapheme.starts_with(char::is_whitespace) && grapheme != "\r" => {
                    (cut.nominal_width(' '), ClusterKind::Space)
                }
                None => (0.0, ClusterKind::Blank),
            };
            self.push(item, shown, ems * self.em(item), body);
        }
        if let Some((face, start)) = open {
            self.word(item, face, start..range.end);
        }
    }

    /// The host shapes whole words, so a grapheme joins those before it in its item.
    fn system_grapheme(&mut self, item: Item, item_start: usize, mut shown: Range<usize>) {
        let joins = |last: &mut Cluster| {
            matches!(last.body, ClusterKind::System(_))
                && last.shown.start >= item_start
                && shown.end - last.shown.start <= SYSTEM_WORD_BYTES
        };
        shown.start =
            self.shaped.clusters.pop_if(joins).map_or(shown.start, |last| last.shown.start);
        let (text, size) = (self.text.string[shown.clone()].into(), self.em(item).round() as u16);
        let word = SystemWord { text, size, bold: item.look.bold };
        let advance = self.fonts.system.map_or(0.0, |fonts| (fonts.measure)(&word));
        self.push(item, shown, advance, ClusterKind::System(Box::new(word)));
    }

    fn word(&mut self, item: Item, face: FaceId, range: Range<usize>) {
        let word = &self.text.string[range.clone()];
        let glyphs = self.fonts.shape(face, word, item.level.is_rtl());
        let mut groups: Vec<&[WordGlyph]> = glyphs.chunk_by(|a, b| a.start == b.start).collect();
        groups.sort_by_key(|group| group[0].start);
        let em = self.em(item);
        for (index, group) in groups.iter().enumerate() {
            let start = usize::from(group[0].start);
            let end = groups.get(index + 1).map_or(word.len(), |next| next[0].start.into());
            let group = &group[..group.len().min(CLUSTER_GLYPHS)];
            let natural: f32 = group.iter().map(|glyph| glyph.advance).sum();
            let advance = if item.look.cut() == Cut::Mono && face.cut() != Cut::Mono {
                fit_to_cells(&word[start..end], natural)
            } else {
                natural
            };
            let (first, mut left) = (self.shaped.glyphs.len(), (advance - natural) / 2.0);
            for glyph in group {
                let [x, y] = glyph.offset;
                self.shaped.glyphs.push((glyph.id, [(left + x) * em, -y * em]));
                left += glyph.advance;
            }
            let body = ClusterKind::Glyphs(face, first..self.shaped.glyphs.len());
            self.push(item, range.start + start..range.start + end, advance * em, body);
        }
    }

    /// Widens the outer clusters of inline code, to make room for its background.
    fn pad_runs(&mut self) {
        for clusters in self.shaped.clusters.chunk_by_mut(|a, b| a.run == b.run) {
            let padding = self.text.runs[clusters[0].run].look.padding() * self.size;
            let [left, right] = [0, clusters.len() - 1];
            clusters[left].advance += padding;
            clusters[right].advance += padding;
            if let ClusterKind::Glyphs(_, glyphs) = &clusters[left].body {
                self.shaped.glyphs[glyphs.clone()].iter_mut().for_each(|(_, [x, _])| *x += padding);
            }
        }
    }
}

fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// Keeps a terminal's columns straight, except in scripts whose letters join or stack.
fn fit_to_cells(cluster: &str, natural: f32) -> f32 {
    let joins =
        cluster.starts_with(|c| matches!(c, '\u{590}'..='\u{1fff}' | '\u{fb1d}'..='\u{fefc}'));
    if joins { natural } else { CELL * cluster.width() as f32 }
}
