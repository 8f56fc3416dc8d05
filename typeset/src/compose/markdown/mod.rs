//! GitHub Markdown as blocks. The walk has no recursion, so depth cannot exhaust the stack.

mod blocks;
mod inline;
mod links;
mod table;

use std::{cell::OnceCell, mem, ops::Range};

use pulldown_cmark::{Event, Tag};
use ringside_markdown::Prepared;
use rustc_hash::FxHashMap;

pub(super) use self::links::link_bare_addresses;
use self::{blocks::Container, table::TableBuilder};
use super::{Composition, builder::Checkpoint, sections::Extract};
use crate::{
    Spot, Target,
    block::Prose,
    geometry::CssLength,
    limits::MARKDOWN_BLOCKS,
    text::{Align, Form, Look, Metrics, Text},
    theme::Ink,
};

/// How one kind of writer's Markdown is read and set.
#[derive(Clone, Copy)]
pub struct MarkdownStyle {
    metrics: Metrics,
    ink: Ink,
    /// Whether a single newline breaks the line.
    keeps_newlines: bool,
    /// Whether the text may still be arriving.
    pub streams: bool,
}

impl MarkdownStyle {
    pub const REPLY: Self =
        Self { metrics: Metrics::BODY, ink: Ink::Text, keeps_newlines: false, streams: true };
    pub const ERROR: Self = Self { keeps_newlines: true, streams: false, ..Self::REPLY };
    pub const TOOL: Self = Self { metrics: Metrics::SMALL, ..Self::ERROR };
    pub const ASIDE: Self = Self { ink: Ink::Muted, ..Self::TOOL };
    pub const THOUGHT: Self = Self { streams: true, ..Self::ASIDE };

    fn paragraph_gap(self) -> CssLength {
        self.metrics.leading / 2.0
    }
}

struct Walker<'a> {
    out: &'a mut Composition,
    extract: Extract<'a>,
    /// Where `prepared` starts in the extract.
    from: usize,
    prepared: &'a Prepared<'a>,
    style: MarkdownStyle,
    containers: Vec<Container>,
    /// Where the markup of the next block starts.
    block_start: Option<Spot>,
    /// The text of the block being read.
    text: Text,
    metrics: Metrics,
    look: Look,
    target: Option<Target>,
    /// The looks to go back to as inline markup closes.
    outer_looks: Vec<Look>,
    table: Option<TableBuilder>,
    footnotes: OnceCell<FxHashMap<&'a str, usize>>,
}

/// Adds the blocks of an extract from byte `from` on. Returns where to go on if text is appended.
pub(super) fn compose(
    extract: Extract,
    from: usize,
    style: MarkdownStyle,
    out: &mut Composition,
) -> Option<Checkpoint> {
    let source = &extract.text[from..];
    out.bytes_parsed += source.len();
    let prepared = Prepared::new(source, style.streams);
    let first_block = out.blocks.partition_point(|block| block.start < extract.section.start());
    let mut walker = Walker {
        out,
        extract,
        from,
        prepared: &prepared,
        style,
        containers: Vec::new(),
        block_start: None,
        text: Text::default(),
        metrics: style.metrics,
        look: Look::inked(style.ink),
        target: None,
        outer_looks: Vec::new(),
        table: None,
        footnotes: OnceCell::new(),
    };

    // Appended text can change the last block, and join it to the one before.
    let mut checkpoints = [None, None];
    let mut events = prepared.parser().into_offset_iter();
    while let Some((event, range)) = events.next() {
        if walker.out.blocks.len() - first_block >= MARKDOWN_BLOCKS
            && !matches!(event, Event::End(_))
        {
            walker.give_up(range.start);
            break;
        }
        if walker.containers.is_empty() && matches!(event, Event::Start(_)) {
            let before = prepared.text[..range.start].trim_end_matches(' ');
            if before.is_empty() || before.ends_with("\n\n") || before.ends_with("\n\r\n") {
                checkpoints =
                    [checkpoints[1].take(), Some(walker.out.checkpoint_at(from + before.len()))];
            }
            walker.block_start = None;
        }
        walker.event(event, range, &mut events);
    }
    let [settled, last] = checkpoints;
    settled.or(last.filter(|last| last.byte == from)).filter(|_| !has_definitions(source))
}

/// Whether it defines a link or footnote, which changes the meaning of text anywhere else.
pub(super) fn has_definitions(source: &str) -> bool {
    source.contains("]:") && {
        let prepared = Prepared::new(source, true);
        let mut parser = prepared.parser();
        parser.reference_definitions().iter().next().is_some()
            || parser.any(|event| matches!(event, Event::Start(Tag::FootnoteDefinition(_))))
    }
}

type Events<'a> = pulldown_cmark::OffsetIter<'a>;

impl Walker<'_> {
    fn spot(&self, byte: usize) -> Spot {
        self.extract.spot(self.from + byte)
    }

    fn source(&self, range: Range<usize>) -> Range<u32> {
        self.spot(range.start).offset..self.spot(range.end).offset
    }

    /// The source of a range as monospaced text.
    fn verbatim(&self, range: Range<usize>) -> Text {
        let (mut text, look) = (Text::default(), Look::inked(self.style.ink).formed(Form::Mono));
        text.push(self.prepared.slice(range.clone()), self.source(range), look, None);
        text
    }

    fn take_block_start(&mut self, or: u32) -> Spot {
        self.block_start.take().unwrap_or(self.spot(0).at(or))
    }

    fn take_text(&mut self) -> Text {
        links::link_bare_addresses(mem::take(&mut self.text))
    }

    /// Ends the text being read as a block.
    fn flush(&mut self) {
        let text = self.take_text();
        if !text.string.trim().is_empty() {
            let start = self.take_block_start(text.source_of(0));
            let align = if self.out.placement.is_mirrored { Align::Right } else { Align::Start };
            self.out.prose(start, Prose { align, ..Prose::new(text, self.metrics) });
        }
    }

    /// Shows all the rest as source.
    fn give_up(&mut self, byte: usize) {
        self.flush();
        while !self.containers.is_empty() {
            self.end_block(byte);
        }
        let rest = self.verbatim(byte..self.prepared.text.len());
        self.out.prose(self.spot(byte), Prose::new(rest, Metrics::CODE));
    }
}

/// Reads on to the end of the element that just started, showing each event to `visit`.
fn read_element<'a>(events: &mut Events<'a>, mut visit: impl FnMut(Event<'a>, Range<usize>)) {
    let mut depth = 0;
    for (event, range) in events {
        match event {
            Event::End(_) if depth == 0 => return,
            Event::End(_) => depth -= 1,
            Event::Start(_) => depth += 1,
            _ => visit(event, range),
        }
    }
}
