//! The card of an agent's question. It can be allowed only once all of it has been on screen.

mod text;

use ringside_components::{
    action::Action,
    control::ControlKind,
    direction::Direction::{Earlier, Newer},
    motion::Surface,
    screen::CssRect,
    steering::{AskView, SteerAction},
};
use ringside_protocol::{Ask, Choice, Steer, WorkspaceStatus};

use self::text::AskText;
use super::{
    arrangement::TARGET,
    button::Button,
    cut::Cut,
    icon::Icon,
    pen::{Pen, SMALL},
};

const PADDING: f32 = 14.0;
const PLAIN_HEADING: f32 = 34.0;
const FOOT_ROOM: f32 = 6.0;
/// Buttons look smaller than they are, so their lines reach this far into the padding.
const BUTTON_OVERHANG: f32 = 5.0;

/// A line of choices, each with its width.
type Line<'a> = Vec<(&'a Choice, f32)>;

pub(super) struct AskCard<'a> {
    ask: &'a Ask,
    /// How many questions wait behind it.
    others: usize,
    text: AskText,
    text_height: f32,
    scrolls: bool,
    lines: Vec<Line<'a>>,
    /// With more lines than these, a further one pages through them.
    shown_lines: usize,
}

impl<'a> AskCard<'a> {
    /// Lays the first open question out, in at most `room` of height.
    pub fn new(pen: &mut Pen, status: &'a WorkspaceStatus, width: f32, room: f32) -> Option<Self> {
        let (ask, others) = status.asks.split_first()?;
        let width = width - 2.0 * PADDING;
        let (lines, cut_labels) = flow(pen, &ask.choices, width + 2.0 * BUTTON_OVERHANG);
        let most_lines = ((room / 2.0 / TARGET) as usize).max(2);
        let shown_lines = if lines.len() > most_lines { most_lines - 1 } else { lines.len() };

        let grants = ask.choices.iter().filter_map(|choice| choice.grants.as_deref());
        let notes: Vec<_> = cut_labels.into_iter().chain(grants).collect();
        let text = AskText::new(ask, &notes, &pen.palette(), width);
        let room = room - lines.len().min(most_lines) as f32 * TARGET - FOOT_ROOM;
        let needed = text.height_from(pen, 0, room);
        let scrolls = needed > room - PLAIN_HEADING;
        let text_height = if scrolls { (room - TARGET).max(TARGET) } else { needed };
        let others = others.len() + status.more_asks;
        Some(Self { ask, others, text, text_height, scrolls, lines, shown_lines })
    }

    fn heading_height(&self) -> f32 {
        if self.scrolls { TARGET } else { PLAIN_HEADING }
    }

    fn has_more_lines(&self) -> bool {
        self.lines.len() > self.shown_lines
    }

    pub fn height(&self) -> f32 {
        let lines = self.shown_lines + usize::from(self.has_more_lines());
        self.heading_height() + self.text_height + lines as f32 * TARGET + FOOT_ROOM
    }

    pub fn draw(&self, pen: &mut Pen, card: CssRect, view: &mut AskView) {
        if view.id != self.ask.id {
            *view = AskView { id: self.ask.id.clone(), ..AskView::default() };
        }
        view.height = self.text_height;
        let shows_end = self.text.clamp(pen, view);
        view.is_read |= shows_end;

        let palette = pen.palette();
        pen.floating("askCard", card, palette.warm);
        let mut rest = card.inflate(-PADDING, 0.0);
        let (heading, body) = (rest.cut_top(self.heading_height()), rest.cut_top(self.text_height));
        if self.scrolls {
            pen.control("askText", "", card, ControlKind::Scroller(Surface::Ask));
            pen.fill({ heading }.cut_bottom(1.0), 0.0, palette.border);
            pen.fill({ rest }.cut_top(1.0), 0.0, palette.border);
        }
        self.draw_heading(pen, heading, view, shows_end);
        self.text.draw(pen, body, view);
        pen.control("ask", self.spoken(), card, ControlKind::Status);
        self.draw_choices(
            pen,
            rest.inflate(BUTTON_OVERHANG, 0.0).translate([0.0, 2.0].into()),
            view,
        );
    }

    fn draw_heading(&self, pen: &mut Pen, mut line: CssRect, view: &AskView, shows_end: bool) {
        if self.scrolls {
            line.max.x += BUTTON_OVERHANG;
            let page = |direction| Action::Steer(SteerAction::PageAsk(direction));
            let shows_start = view.paragraph == 0 && view.offset == 0.0;
            let on = Button::new("askOn", "Read on", (!shows_end).then(|| page(Newer)));
            pen.button(on.icon(Icon::Down).prominent(!view.is_read), line.cut_right(TARGET));
            let back = Button::new("askBack", "Read back", (!shows_start).then(|| page(Earlier)));
            pen.button(back.icon(Icon::Up), line.cut_right(TARGET));
        }
        let mut words = match view.is_read {
            true => format!("{} asks", self.ask.agent),
            false => "Read to the end first".into(),
        };
        if self.others > 0 {
            words = format!("{words} · {} more waiting", self.others);
        }
        pen.text(&words, SMALL, line, pen.palette().muted);
        pen.control("askHeading", words, line, ControlKind::Status);
    }

    fn draw_choices(&self, pen: &mut Pen, mut rect: CssRect, view: &AskView) {
        let pages = self.lines.chunks(self.shown_lines.max(1));
        if self.has_more_lines() {
            let more = Action::Steer(SteerAction::PageChoices);
            let line =
                rect.translate([0.0, self.shown_lines as f32 * TARGET].into()).cut_top(TARGET);
            pen.button(Button::worded("askMore", "More choices", more), line);
        }
        for line in pages.clone().nth(view.choice_page % pages.len().max(1)).unwrap_or_default() {
            let mut row = rect.cut_top(TARGET);
            for &(choice, width) in line {
                let answer = Steer::Answer { id: self.ask.id.clone(), choice: choice.id.clone() };
                let action = (view.is_read || choice.declines).then(|| answer.into());
                pen.button(button(choice, action), row.cut_left(width));
            }
        }
    }

    fn spoken(&self) -> String {
        let Ask { agent, title, detail, choices, .. } = self.ask;
        let grants = choices.iter().filter_map(|choice| choice.grants.as_deref());
        let parts: Vec<_> = [title.as_str(), detail].into_iter().chain(grants).collect();
        format!("{agent} asks: {}", parts.join(" "))
    }
}

fn button(choice: &Choice, action: Option<Action>) -> Button {
    Button::worded(format!("answer:{}", choice.id), choice.label.clone(), action).outlined()
}

/// The choices in as many lines as they need, and the labels that are too long for a button.
fn flow<'a>(pen: &mut Pen, choices: &'a [Choice], width: f32) -> (Vec<Line<'a>>, Vec<&'a str>) {
    let (mut lines, mut cut_labels) = (Vec::<Line>::new(), Vec::new());
    for choice in choices {
        let needed = button(choice, None).width(pen);
        cut_labels.extend((needed > width).then_some(choice.label.as_str()));
        match lines.last_mut() {
            Some(line) if line.iter().map(|(_, used)| used).sum::<f32>() + needed <= width => {
                line.push((choice, needed));
            }
            _ => lines.push(vec![(choice, needed.min(width))]),
        }
    }
    (lines, cut_labels)
}
