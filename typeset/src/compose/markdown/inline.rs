//! Markup inside a block.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::{Events, Walker, links, read_element};
use crate::{
    RowIcon, Target,
    block::{Content, ImageBlock, Marker, Prose},
    compose::row::one_line,
    text::{Align, Form, Look},
    theme::Ink,
};

impl Walker<'_> {
    pub(super) fn event(&mut self, event: Event, range: Range<usize>, events: &mut Events) {
        let look = self.look;
        match event {
            Event::Start(Tag::Emphasis) => self.restyle(Look { italic: true, ..look }),
            Event::Start(Tag::Strikethrough) => self.restyle(Look { strike: true, ..look }),
            Event::Start(Tag::Strong) => {
                let ink = if look.ink == Ink::Text { Ink::Strong } else { look.ink };
                self.restyle(Look { ink, ..look.bold() });
            }
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                self.target =
                    links::link_to(&[scheme, &self.prepared.original(&dest_url).0].concat());
                self.restyle(if self.target.is_some() { links::linked(look) } else { look });
            }
            Event::Start(Tag::Image { dest_url, .. }) => self.image(&dest_url, range, events),
            Event::End(
                end @ (TagEnd::Emphasis | TagEnd::Strikethrough | TagEnd::Strong | TagEnd::Link),
            ) => {
                self.look = self.outer_looks.pop().unwrap_or(look);
                self.target.take_if(|_| end == TagEnd::Link);
            }
            Event::Start(tag) => self.start_block(tag, range, events),
            Event::End(_) => self.end_block(range.end),
            Event::Text(text) | Event::Html(text) => self.write(&text, range, look),
            // A table has no other way to break a line.
            Event::InlineHtml(html) if self.table.is_some() && is_break(&html) => {
                self.write("\n", range, look);
            }
            Event::InlineHtml(html) => self.write(&html, range, look),
            Event::Code(code) => {
                let chip = Look { behind: Some(Ink::Chip), bold: false, ..look };
                self.write(&code, range, chip.formed(Form::InlineMono));
            }
            Event::SoftBreak if !self.style.keeps_newlines => self.write(" ", range, look),
            Event::SoftBreak | Event::HardBreak => self.write("\n", range, look),
            Event::InlineMath(_) => self.formula(range, Form::Math),
            Event::DisplayMath(_) if self.table.is_some() => self.formula(range, Form::Math),
            Event::DisplayMath(_) => {
                self.flush();
                self.formula(range, Form::DisplayMath);
                self.flush_formula();
            }
            Event::FootnoteReference(label) => self.footnote_reference(&label, range),
            Event::TaskListMarker(true) => self.mark(RowIcon::CheckedBox, Ink::Accent),
            Event::TaskListMarker(false) => self.mark(RowIcon::Box, Ink::Muted),
            Event::Rule => self.rule(range.start),
        }
    }

    fn restyle(&mut self, look: Look) {
        self.outer_looks.push(self.look);
        self.look = look;
    }

    pub(super) fn mark(&mut self, icon: RowIcon, ink: Ink) {
        self.out.placement.marker = Some(Marker::Icon(icon, ink));
    }

    pub(super) fn write(&mut self, parsed: &str, range: Range<usize>, look: Look) {
        // After a formula or an image, the paragraph goes on without the break that led on from it.
        if self.text.is_empty() && look.form == Form::Prose && parsed.trim().is_empty() {
            return;
        }
        let (shown, start) = self.prepared.original(parsed);
        let source = self.source(start.map_or(range, |start| start..start + shown.len()));
        self.text.push(&shown, source, look, self.target.as_ref());
    }

    /// A formula stays in the text as its source, which is what a copy or an error shows.
    pub(super) fn formula(&mut self, range: Range<usize>, form: Form) {
        let tex = self.prepared.slice(range.clone());
        let is_quoted = self.containers.iter().take(16).any(|container| container.is_quote());
        let tex = if is_quoted { tex.replace("\n>", "  ") } else { tex.to_owned() };
        let (source, look) = (self.source(range), Look::inked(self.look.ink).formed(form));
        self.text.push(&tex.replace(['\n', '\r'], " "), source, look, None);
    }

    pub(super) fn flush_formula(&mut self) {
        let text = self.take_text();
        let start = self.take_block_start(text.source_of(0));
        self.out.gap(8.0);
        self.out.prose(start, Prose { align: Align::Center, ..Prose::new(text, self.metrics) });
        self.out.gap(8.0);
    }

    fn image(&mut self, url: &str, range: Range<usize>, events: &mut Events) {
        let mut description = String::new();
        read_element(events, |event, _| {
            if let Event::Text(text) | Event::Code(text) = event {
                description.push_str(&self.prepared.original(&text).0);
            }
        });
        let url = self.prepared.original(url).0;
        let Some(source) = links::image_at(&url).filter(|_| self.table.is_none()) else {
            let target = links::link_to(&url);
            let look = if target.is_some() { links::linked(self.look) } else { self.look };
            let words = if description.is_empty() { &*url } else { &description };
            return self.text.push(words, self.source(range), look, target.as_ref());
        };
        self.flush();
        let start = self.take_block_start(self.spot(range.start).offset);
        let description = one_line(&description);
        self.out.gap(6.0);
        self.out.push(start, Content::Picture(Box::new(ImageBlock { source, description })));
        self.out.gap(6.0);
    }

    fn footnote_reference(&mut self, label: &str, range: Range<usize>) {
        let text = &self.prepared.text;
        let definitions = self.footnotes.get_or_init(|| {
            let definition = |(at, _)| {
                let rest: &str = &text[at + 2..];
                let end = rest.find(['[', ']']).filter(|&end| rest[end..].starts_with("]:"))?;
                Some((&rest[..end], at))
            };
            text.rmatch_indices("[^").filter_map(definition).collect()
        });
        let target = definitions.get(label).map(|&at| Target::Jump(self.spot(at)));
        let look = Look::inked(Ink::Accent).formed(Form::Superscript);
        let shown = format!("[{}]", self.prepared.original(label).0);
        self.text.push(&shown, self.source(range), look, target.as_ref());
    }
}

fn is_break(html: &str) -> bool {
    matches!(html, "<br>" | "<br/>" | "<br />")
}
