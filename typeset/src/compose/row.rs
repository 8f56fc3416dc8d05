//! What each role looks like.

use ringside_protocol::{ImageRef, Role, Row};

use super::{
    Composition,
    markdown::{self, MarkdownStyle},
    sections::{RowContent, Section},
    tools, typed,
};
use crate::{
    Bookmarking, Fold, ImageSource, RowIcon, Spot, Standing, Target,
    block::{Bar, BlockButton, Content, FrameKind, ImageBlock, Margins, Time},
    geometry::CssLength,
    text::{Look, Text},
    theme::Ink,
};

/// A longer notice starts folded.
const OPEN_NOTICE_BYTES: usize = 280;
const OPEN_NOTICE_LINES: usize = 3;
/// More than fits on any one line.
const ONE_LINE_BYTES: usize = 400;
const CARD_PADDING: CssLength = 16.0;

/// What surrounds a row's text.
#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Card(FrameKind),
    Reply,
    Notice,
    Folded,
}

/// Builds `out` on from wherever it was rewound to.
pub fn compose(source: RowContent, out: &mut Composition) {
    let row = source.row;
    if let (Standing::HeadsUndone { is_open }, None) = (source.standing, &out.checkpoint) {
        let text = Text::plain("Undone by a rewind", Look::inked(Ink::Warm).bold());
        out.pad_next(10.0);
        out.bar(Spot::START, Bar::control(chevron(is_open), text, Target::Fold(Fold::Undone)));
        if !is_open {
            return;
        }
    }
    let Some(body) = source.extract(Section::Body) else { return tools::compose(source, out) };
    let framing = framing(row);
    if out.checkpoint.is_none() {
        head(source, framing, out);
    }
    if framing == Framing::Folded && !source.is_open(Fold::Row) {
        return;
    }
    if let Some(style) = markdown_style(row.role) {
        let from = out.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.byte);
        out.checkpoint = markdown::compose(body, from, style, out).filter(|_| style.streams);
        out.pager(body);
    } else {
        typed::compose(body, source.is_open(Fold::Row), out);
    }
    out.images(source, &row.images, Section::Images.start());
    match framing {
        Framing::Card(_) => out.close(12.0),
        Framing::Folded => out.close(0.0),
        Framing::Reply | Framing::Notice => {}
    }
    out.pad_last(if framing == Framing::Notice { 3.0 } else { 10.0 });
}

/// `None` for a prompt, which is no Markdown.
fn markdown_style(role: Role) -> Option<MarkdownStyle> {
    match role {
        Role::User => None,
        Role::Assistant => Some(MarkdownStyle::REPLY),
        Role::Error => Some(MarkdownStyle::ERROR),
        Role::Thinking => Some(MarkdownStyle::THOUGHT),
        Role::System | Role::SkillAttached | Role::ToolRun => Some(MarkdownStyle::ASIDE),
    }
}

fn framing(row: &Row) -> Framing {
    let is_short =
        || row.text.len() <= OPEN_NOTICE_BYTES && row.text.lines().count() <= OPEN_NOTICE_LINES;
    match row.role {
        Role::User => Framing::Card(FrameKind::Prompt),
        Role::Error => Framing::Card(FrameKind::Error),
        Role::Assistant => Framing::Reply,
        Role::System if is_short() => Framing::Notice,
        Role::System | Role::Thinking | Role::SkillAttached | Role::ToolRun => Framing::Folded,
    }
}

fn head(source: RowContent, framing: Framing, out: &mut Composition) {
    let row = source.row;
    let header = |title| {
        let bar = Bar::caption(title, 26.0);
        Bar { time: row.at.map(Time::Full), buttons: vec![BlockButton::CopyRow], ..bar }
    };
    match framing {
        Framing::Card(kind) => {
            out.pad_next(if kind == FrameKind::Prompt { 18.0 } else { 8.0 });
            out.open(kind, 7.0, Margins { left: CARD_PADDING, right: 8.0 }, None);
            out.first_bar(source, header(title(source)));
            out.placement.margins.right = CARD_PADDING;
            out.pad_next(0.0);
        }
        // Its line has only its buttons.
        Framing::Reply if row.continues && !row.excerpt => {
            out.first_bar(
                source,
                Bar { buttons: vec![BlockButton::CopyRow], ..Bar::caption(Text::default(), 16.0) },
            );
            out.pad_next(0.0);
        }
        Framing::Reply => {
            out.pad_next(6.0);
            out.first_bar(source, header(title(source)));
            out.pad_next(0.0);
        }
        Framing::Notice => {
            let icons = vec![(RowIcon::Info, Ink::Accent)];
            let bar =
                Bar { icons, time: row.at.map(Time::Clock), ..Bar::caption(title(source), 26.0) };
            out.pad_next(2.0);
            out.first_bar(source, bar);
            out.placement.margins.left += 20.0;
            out.pad_next(0.0);
        }
        Framing::Folded => {
            let (is_open, muted) = (source.is_open(Fold::Row), Look::inked(Ink::Muted));
            let mut text = title(source);
            if !is_open {
                text = text.then("  ", muted).then(&preview(&row.text), muted);
            }
            let bar = Bar::control(chevron(is_open), text, Target::Fold(Fold::Row));
            let buttons = if is_open { vec![BlockButton::CopyRow] } else { Vec::new() };
            out.first_bar(source, Bar { time: row.at.map(Time::Clock), buttons, ..bar });
            if is_open {
                out.open_rail();
            }
        }
    }
}

fn name(role: Role) -> (&'static str, Ink) {
    match role {
        Role::User => ("You", Ink::Accent),
        Role::Assistant => ("Assistant", Ink::Muted),
        Role::Thinking => ("Thinking", Ink::Muted),
        Role::ToolRun => ("Tools", Ink::Muted),
        Role::Error => ("Error", Ink::Error),
        Role::SkillAttached => ("Skill", Ink::Muted),
        Role::System => ("System", Ink::Accent),
    }
}

/// Who speaks in a row, in the words of its header.
pub fn speaker(source: RowContent) -> String {
    title(source).string
}

fn title(source: RowContent) -> Text {
    let (row, (name, ink)) = (source.row, name(source.row.role));
    let (look, muted) = (Look::inked(ink).bold(), Look::inked(Ink::Muted));
    let title = match row.label.as_deref().map(one_line) {
        Some(label) if row.role == Role::System => Text::plain(&label, look),
        Some(label) => Text::plain(name, look).then(" · ", muted).then(&label, muted),
        None => Text::plain(name, look),
    };
    let warnings = [source.is_undone().then_some("Undone"), row.excerpt.then_some("Excerpt")];
    let add = |title: Text, word| title.then(" · ", muted).then(word, Look::inked(Ink::Warm));
    warnings.into_iter().flatten().fold(title, add)
}

pub fn chevron(is_open: bool) -> (RowIcon, Ink) {
    (if is_open { RowIcon::ChevronDown } else { RowIcon::ChevronRight }, Ink::Muted)
}

/// The start of a text, with single spaces for all white space.
pub fn one_line(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(ONE_LINE_BYTES)];
    start.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn preview(markdown: &str) -> String {
    one_line(markdown).replace("**", "").replace('`', "").trim_start_matches(['#', ' ']).to_owned()
}

impl Composition {
    /// Pushes the line that stands for the whole row.
    pub(super) fn first_bar(&mut self, source: RowContent, mut bar: Bar) {
        let note = match source.bookmarking {
            Bookmarking::Unavailable => return self.bar(Spot::START, bar),
            Bookmarking::Unmarked => None,
            Bookmarking::Marked(note) => Some(one_line(note).into()),
        };
        bar.buttons.splice(..0, [BlockButton::Records, BlockButton::Bookmark(note)]);
        self.bar(Spot::START, bar);
    }

    /// Starts the inside of a fold, under its chevron.
    pub(super) fn open_rail(&mut self) {
        self.pad_next(2.0);
        self.placement.margins.left += 7.0;
        self.open(FrameKind::Rail(Ink::Border, 1.0), 0.0, Margins { left: 13.0, right: 0.0 }, None);
    }

    pub(super) fn images(&mut self, source: RowContent, images: &[ImageRef], start: Spot) {
        for (index, &image) in (0..).zip(images) {
            let source = ImageSource::Embedded(source.object.clone(), image);
            let picture = ImageBlock { source, description: String::new() };
            self.gap(8.0);
            self.push(start.at(index), Content::Picture(Box::new(picture)));
        }
    }
}
