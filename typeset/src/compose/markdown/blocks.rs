//! Markup that makes or holds blocks.

use std::{mem, ops::Range};

use pulldown_cmark::{BlockQuoteKind, CodeBlockKind, Event, HeadingLevel, Tag};

use super::{Events, TableBuilder, Walker, read_element};
use crate::{
    RowIcon,
    block::{Bar, Content, FrameKind, Margins, Marker},
    compose::{
        listing::{Coloring, Panel},
        row::one_line,
    },
    geometry::CssLength,
    limits::NESTING,
    text::{Form, Look, Metrics, Text, reads_from_right},
    theme::{Hue, Ink},
};

/// How far into a list or quote its first letter is looked for.
const DIRECTION_BYTES: usize = 256;

/// An element that has started and not yet ended.
#[derive(Clone, Copy)]
pub enum Container {
    Paragraph,
    Heading,
    Quote { is_framed: bool, was_mirrored: bool },
    List { number: Option<u64>, indent: CssLength, was_mirrored: bool },
    Item,
    Footnote { indent: CssLength },
    Table,
    TableRow,
    Cell,
}

impl Container {
    pub fn is_quote(self) -> bool {
        matches!(self, Self::Quote { .. })
    }
}

impl Walker<'_> {
    pub(super) fn start_block(&mut self, tag: Tag, range: Range<usize>, events: &mut Events) {
        if self.table.is_none() {
            self.flush();
        }
        let start = self.spot(range.start);
        self.block_start.get_or_insert(start);
        let container = match tag {
            Tag::CodeBlock(kind) => return self.code(&kind, events),
            Tag::HtmlBlock => return self.html(events),
            Tag::Heading { level, .. } => self.heading(level),
            Tag::BlockQuote(kind) => self.quote(kind, range),
            Tag::List(number) => self.list(number, range),
            Tag::Item => self.item(),
            Tag::FootnoteDefinition(label) => self.footnote(&label),
            Tag::Table(alignments) => {
                self.separate();
                self.table = TableBuilder::new(&alignments, self.prepared.slice(range.clone()));
                if self.table.is_none() {
                    read_element(events, |_, _| {});
                    let text = self.verbatim(range);
                    return self.panel("Too large for a table", text, Coloring::AsIs);
                }
                Container::Table
            }
            Tag::TableHead | Tag::TableRow => {
                let start = self.take_block_start(start.offset);
                self.table.iter_mut().for_each(|table| table.row(start));
                self.look.bold = tag == Tag::TableHead;
                Container::TableRow
            }
            Tag::TableCell => {
                self.block_start = None;
                Container::Cell
            }
            _ => {
                self.separate();
                Container::Paragraph
            }
        };
        self.containers.push(container);
    }

    pub(super) fn end_block(&mut self, end: usize) {
        let Some(container) = self.containers.pop() else { return };
        if let Container::Cell = container {
            let text = self.take_text();
            return self.table.as_mut().map_or((), |table| table.cell(text));
        }
        self.flush();
        match container {
            Container::Heading => {
                (self.metrics, self.look) = (self.style.metrics, Look::inked(self.style.ink));
                self.out.pad_next(6.0);
                self.out.placement.separator = "\n\n";
                return;
            }
            Container::Item => return self.place_marker(end),
            Container::TableRow | Container::Cell => return self.look.bold = false,
            Container::Quote { is_framed, was_mirrored } => {
                if is_framed {
                    self.out.close(2.0);
                }
                self.out.placement.is_mirrored = was_mirrored;
            }
            Container::List { indent, .. } | Container::Footnote { indent } => {
                self.place_marker(end);
                let placement = &mut self.out.placement;
                *placement.margins.leading(placement.is_mirrored) -= indent;
                if let Container::List { was_mirrored, .. } = container {
                    placement.is_mirrored = was_mirrored;
                    placement.list_depth -= u8::from(indent > 0.0);
                }
                if matches!(self.containers.last(), Some(Container::Item)) {
                    return;
                }
            }
            Container::Table => {
                self.table.take().into_iter().for_each(|table| table.finish(self.out));
            }
            Container::Paragraph => {}
        }
        self.separate();
    }

    /// Sets the next block apart from the last.
    fn separate(&mut self) {
        let in_item = matches!(self.containers.last(), Some(Container::Item));
        self.out.gap(if in_item { 8.0 } else { self.style.paragraph_gap() });
        self.out.placement.separator = if in_item { "\n" } else { "\n\n" };
    }

    fn may_indent(&self) -> bool {
        let indents = |container: &&Container| !matches!(container, Container::Item);
        self.containers.iter().filter(indents).nth(NESTING - 1).is_none()
    }

    fn indent(&mut self, wanted: CssLength) -> CssLength {
        let indent = if self.may_indent() { wanted } else { 0.0 };
        let placement = &mut self.out.placement;
        *placement.margins.leading(placement.is_mirrored) += indent;
        indent
    }

    /// Takes the direction of the list or quote in `range`. Returns the direction around it.
    fn take_direction(&mut self, range: Range<usize>) -> bool {
        let source = self.prepared.slice(range);
        let start = source[..source.floor_char_boundary(DIRECTION_BYTES)].replacen("[x]", "", 1);
        let is_rtl = !start.is_ascii() && reads_from_right(start.split('`').step_by(2));
        mem::replace(&mut self.out.placement.is_mirrored, is_rtl)
    }

    /// Gives a marker that no block has taken a line of its own.
    fn place_marker(&mut self, end: usize) {
        if self.out.placement.marker.is_some() {
            let start = self.take_block_start(self.spot(end).offset);
            self.out.bar(start, Bar::caption(Text::default(), self.metrics.leading));
        }
    }

    fn heading(&mut self, level: HeadingLevel) -> Container {
        let (larger, taller) = match level {
            HeadingLevel::H1 => (7.0, 6.0),
            HeadingLevel::H2 => (4.0, 4.0),
            HeadingLevel::H3 => (1.5, 2.0),
            HeadingLevel::H4 | HeadingLevel::H5 | HeadingLevel::H6 => (0.0, 0.0),
        };
        let Metrics { size, leading } = self.style.metrics;
        self.metrics = Metrics { size: size + larger, leading: leading + taller };
        let ink = if self.style.ink == Ink::Text { Ink::Strong } else { self.style.ink };
        self.look = Look::inked(ink).bold();
        self.separate();
        self.out.gap(18.0 + taller);
        Container::Heading
    }

    fn quote(&mut self, alert: Option<BlockQuoteKind>, range: Range<usize>) -> Container {
        let alert = alert.map(|kind| match kind {
            BlockQuoteKind::Note => ("Note", RowIcon::Info, Ink::Hue(Hue::Blue)),
            BlockQuoteKind::Tip => ("Tip", RowIcon::Check, Ink::Accent),
            BlockQuoteKind::Important => ("Important", RowIcon::Info, Ink::Hue(Hue::Magenta)),
            BlockQuoteKind::Warning => ("Warning", RowIcon::Warning, Ink::Hue(Hue::Yellow)),
            BlockQuoteKind::Caution => ("Caution", RowIcon::Warning, Ink::Warm),
        });
        self.place_marker(0);
        self.separate();
        let (is_framed, was_mirrored) = (self.may_indent(), self.take_direction(range));
        if is_framed {
            let rail = FrameKind::Rail(alert.map_or(Ink::Border, |(.., ink)| ink), 3.0);
            let mut inside = Margins::default();
            *inside.leading(self.out.placement.is_mirrored) = 16.0;
            self.out.open(rail, 2.0, inside, None);
        }
        if let Some((title, icon, ink)) = alert {
            let bar = Bar::caption(Text::plain(title, Look::inked(ink).bold()), 24.0);
            let start = self.take_block_start(0);
            self.out.bar(start, Bar { icons: vec![(icon, ink)], metrics: Metrics::SMALL, ..bar });
            self.out.pad_next(2.0);
        }
        Container::Quote { is_framed, was_mirrored }
    }

    fn list(&mut self, number: Option<u64>, range: Range<usize>) -> Container {
        if self.containers.len() < 2 * NESTING {
            self.place_marker(range.start);
        }
        if !matches!(self.containers.last(), Some(Container::Item)) {
            self.separate();
        }
        // Room for one more digit than the first number has, so a growing list stays in place.
        let digits = number.map(|first| first.max(1).ilog10() + 2);
        let was_mirrored = self.take_direction(range);
        let indent = self.indent(digits.map_or(24.0, |digits| 11.0 + 9.5 * digits as CssLength));
        self.out.placement.list_depth += u8::from(indent > 0.0);
        Container::List { number, indent, was_mirrored }
    }

    fn item(&mut self) -> Container {
        self.out.gap(4.0);
        if let Some(Container::List { number: Some(number), .. }) = self.containers.last_mut() {
            self.out.placement.marker = Some(Marker::Number(format!("{number}.").into()));
            *number += 1;
        } else {
            self.mark(
                if self.containers.len() > 2 { RowIcon::Ring } else { RowIcon::Bullet },
                Ink::Muted,
            );
        }
        Container::Item
    }

    fn footnote(&mut self, label: &str) -> Container {
        let label = format!("[{}]", one_line(&self.prepared.original(label).0));
        let ems = Text::plain(&label, Look::default()).nominal_widths().1;
        self.separate();
        self.out.placement.marker = Some(Marker::Number(label.into()));
        Container::Footnote {
            indent: self.indent((ems * self.metrics.size).min(96.0).ceil() + 8.0),
        }
    }

    pub(super) fn rule(&mut self, byte: usize) {
        self.flush();
        let start = self.take_block_start(self.spot(byte).offset);
        self.out.gap(18.0);
        self.out.push(start, Content::Rule);
        self.out.gap(18.0);
    }

    /// Reads the text of an element that holds nothing else.
    fn literal(&mut self, look: Look, events: &mut Events) {
        read_element(events, |event, range| {
            if let Event::Text(text) | Event::Html(text) = event {
                let (shown, _) = self.prepared.original(&text);
                self.text.push(&shown, self.source(range), look, None);
            }
        });
    }

    fn html(&mut self, events: &mut Events) {
        self.separate();
        self.literal(self.look, events);
        self.flush();
        self.separate();
    }

    fn code(&mut self, kind: &CodeBlockKind, events: &mut Events) {
        let info = if let CodeBlockKind::Fenced(info) = kind { &**info } else { "" };
        let language = info.split([' ', ',', '{', ':']).next().unwrap_or(info);
        self.literal(Look::default().formed(Form::Mono), events);
        let text = mem::take(&mut self.text);
        if language == "math" && !text.is_empty() {
            let look = Look::inked(self.look.ink).formed(Form::DisplayMath);
            let source = text.source_range(0..text.string.len());
            self.text.push(&text.string.replace('\n', " "), source, look, None);
            return self.flush_formula();
        }
        self.separate();
        let caption = if language.is_empty() { "text" } else { language };
        self.panel(caption, text, Coloring::of(language));
    }

    fn panel(&mut self, caption: &str, text: Text, coloring: Coloring) {
        self.place_marker(0);
        let start = self.take_block_start(text.source_of(0));
        self.out.panel(Panel { start, caption, text, coloring, copy: None });
        self.separate();
    }
}
