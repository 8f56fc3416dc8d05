//! The card of an agent's question. It can be allowed only once all of it has been on screen.

mod text;

use std::ops::Range;

use ringside_components::{
    action::Action,
    direction::Direction::{Earlier, Newer},
    screen::CssSize,
    scroll::Stride,
    steering::{AskView, SteerAction},
};
use ringside_protocol::{Ask, Choice, Steer};

use crate::widget::{
    Button, Icon, Node, SMALL, Side, TARGET, TextView, Ui, column, row, wrap_lines,
};

const PADDING: f32 = 14.0;
const PLAIN_HEADING: f32 = 34.0;
const FOOT_ROOM: f32 = 6.0;
/// A refusal up to this wide fits beside More choices on any screen.
const SHORT_REFUSAL: f32 = 160.0;

/// A question, and whether it can be answered.
#[derive(Clone, Copy)]
pub(super) enum Asked<'a> {
    /// With so many others waiting behind it.
    Now(&'a Ask, usize),
    InReplay(&'a Ask),
}

/// A question, in at most `room` of height. The view learns how much has been read.
pub(super) fn card<'a>(
    ui: &mut Ui,
    asked: Asked<'a>,
    view: &mut AskView,
    width: f32,
    room: f32,
) -> Node<'a> {
    let (Asked::Now(ask, _) | Asked::InReplay(ask)) = asked;
    if view.id != ask.id {
        *view = AskView { id: ask.id.clone(), ..AskView::default() };
        ui.scrolls.rewind(AskView::SCROLL);
    }
    let (palette, text_width) = (ui.palette(), width - 2.0 * PADDING);
    let choices = Choices::new(ui, ask, width, room);
    let notes: Vec<_> = choices.cut_labels.iter().copied().chain(grants(ask)).collect();
    let text = text::paragraphs(ask, &notes, &palette);

    let room = room - choices.height();
    let needed = text.height_from(ui, 0, text_width, room);
    let scrolls = needed > room - PLAIN_HEADING;
    let text_height = if scrolls { (room - TARGET).max(TARGET) } else { needed };
    let shown = text.settle(ui, CssSize::new(text_width, text_height));
    view.is_read |= shown.end;

    let words = match asked {
        Asked::Now(_, others) => heading_words(ask, view, others),
        Asked::InReplay(_) => format!("{} was waiting for an answer", ask.agent),
    };
    let words =
        TextView::line(words.clone(), SMALL, palette.muted).node().status("askHeading", words);
    let mut heading = row().height(PLAIN_HEADING).child(words.grow());
    let mut choices = choices.node(view, matches!(asked, Asked::Now(..)));
    let mut card = column().pad(PADDING, 0.0).floating("askCard", palette.warm);
    if scrolls {
        let page = |direction| Action::ScrollPanel(AskView::SCROLL, direction, Stride::Page);
        let on = Button::new("askOn", "Read on", (!shown.end).then(|| page(Newer)));
        let back = Button::new("askBack", "Read back", (!shown.start).then(|| page(Earlier)));
        heading =
            (heading.height(TARGET).padding([0.0, -Button::INSET, 0.0, 0.0]).rule(Side::Bottom))
                .child(on.icon(Icon::Down).prominent(!view.is_read).node().at_end())
                .child(back.icon(Icon::Up).node().at_end());
        choices = choices.rule(Side::Top);
        card = card.scrolls(AskView::SCROLL, "What the agent asks");
    }
    card.children([heading, text.node().height(text_height), choices]).status("ask", spoken(ask))
}

fn heading_words(ask: &Ask, view: &AskView, others: usize) -> String {
    let words = match view.is_read {
        true => format!("{} asks", ask.agent),
        false => "Read to the end first".into(),
    };
    if others > 0 { format!("{words} · {others} more waiting") } else { words }
}

fn grants(ask: &Ask) -> impl Iterator<Item = &str> {
    ask.choices.iter().filter_map(|choice| choice.grants.as_deref())
}

fn spoken(ask: &Ask) -> String {
    let parts: Vec<_> = [ask.title.as_str(), &ask.detail].into_iter().chain(grants(ask)).collect();
    format!("{} asks: {}", ask.agent, parts.join(" "))
}

/// A question's buttons, in as many lines as they need.
struct Choices<'a> {
    ask: &'a Ask,
    widths: Vec<f32>,
    lines: Vec<Range<usize>>,
    /// With more lines than these, the last one pages through the others.
    most_lines: usize,
    /// The labels that are too long for a button.
    cut_labels: Vec<&'a str>,
}

impl<'a> Choices<'a> {
    fn new(ui: &mut Ui, ask: &'a Ask, card_width: f32, card_room: f32) -> Self {
        let room = card_width - 2.0 * (PADDING - Button::INSET);
        let (mut widths, mut cut_labels) = (Vec::new(), Vec::new());
        for choice in &ask.choices {
            let needed = button(choice, None).node().measure(ui, card_width).width;
            cut_labels.extend((needed > room).then_some(choice.label.as_str()));
            widths.push(needed.min(room));
        }
        let most_lines = ((card_room / 2.0 / TARGET) as usize).max(2);
        Self { ask, lines: wrap_lines(&widths, room), widths, most_lines, cut_labels }
    }

    fn height(&self) -> f32 {
        self.lines.len().min(self.most_lines) as f32 * TARGET + FOOT_ROOM
    }

    fn node(&self, view: &AskView, is_open: bool) -> Node<'a> {
        let has_more = self.lines.len() > self.most_lines;
        let more =
            Button::worded("askMore", "More choices", Action::Steer(SteerAction::PageChoices));
        let pages = self.lines.chunks(self.most_lines - usize::from(has_more));
        let page = pages.clone().nth(view.choice_page % pages.len().max(1)).unwrap_or_default();
        let answer = |index: usize| {
            let choice = &self.ask.choices[index];
            let answer = Steer::Answer { id: self.ask.id.clone(), choice: choice.id.clone() };
            button(choice, (is_open && (view.is_read || choice.declines)).then(|| answer.into()))
                .wide(self.widths[index])
        };
        // Refusing must not wait for the last page.
        let is_on_page = |index: &usize| page.iter().any(|line| line.contains(index));
        let refusal = self.ask.choices.iter().position(|choice| choice.declines);
        let refusal =
            refusal.filter(|index| !is_on_page(index) && self.widths[*index] <= SHORT_REFUSAL);
        let last_line =
            || Button::row().at_end().child(more.node().grow()).children(refusal.map(answer));
        column()
            .height(self.height())
            .padding([2.0, 0.0, FOOT_ROOM - 2.0, 0.0])
            .children(has_more.then(last_line))
            .children(page.iter().map(|line| Button::row().children(line.clone().map(answer))))
    }
}

fn button(choice: &Choice, action: Option<Action>) -> Button {
    Button::worded(format!("answer:{}", choice.id), choice.label.clone(), action).outlined()
}
